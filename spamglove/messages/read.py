"""The one reader of message files: sources in, batches of messages out."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from spamglove.errors import InputError
from spamglove.files import STANDARD_INPUT
from spamglove.messages.columns import TEXT_NAMES, Roles, find_roles, plain_name
from spamglove.messages.decoding import CHUNK_BYTES
from spamglove.messages.formats import EMPTY_NOTE, read_blocks
from spamglove.messages.formulas import is_to_label
from spamglove.messages.limits import LONGEST_MESSAGE, LimitError
from spamglove.messages.source import Block, Notes, ReadOptions, Source
from spamglove.text.texts import Texts

# Columns that say more of a labelled message.
DESCRIPTIONS = ("category", "kind", "country", "language", "pair")
_SHOWN_OF_TOO_LONG = 200
UNLABELLED_NOTE = "rows whose label is not filled in, skipped"


@dataclass
class Batch:
    """Consecutive messages of one source."""

    source: str
    rows: np.ndarray  # each record's number in the source, from 1
    texts: Texts
    fields: dict[str, Sequence[str]] = field(default_factory=dict)  # label, sender, date, contact
    others: dict[str, Sequence[str]] = field(default_factory=dict)  # the remaining columns
    faults: dict[int, str] = field(default_factory=dict)  # why a record cannot be scored
    bytes_read: int = 0

    @classmethod
    def of(cls, texts: Iterable[str], source: str, sender: str | None = None) -> "Batch":
        """Messages that come from no file."""
        packed = Texts.of(texts)
        return cls(
            source,
            np.arange(1, len(packed) + 1),
            packed,
            {"sender": [sender] * len(packed)} if sender else {},
        )

    def shown_texts(self) -> Texts:
        """The texts, with only the start of any that is too long to score."""
        too_long = np.flatnonzero(self.texts.sizes > LONGEST_MESSAGE).tolist()
        return self.texts.shortened(too_long, _SHOWN_OF_TOO_LONG)

    def parts(self, size: int) -> "Iterator[Batch]":
        """The same messages in batches of up to `size`."""
        for first in range(0, len(self.rows), size):
            own = slice(first, first + size)
            yield Batch(
                self.source,
                self.rows[own],
                self.texts[own],
                {name: column[own] for name, column in self.fields.items()},
                {name: column[own] for name, column in self.others.items()},
                {i - first: why for i, why in self.faults.items() if first <= i < first + size},
                0 if first else self.bytes_read,
            )


def check_not_empty(sources: Sequence[object], notes: Notes) -> None:
    """Refuse sources that were read and had nothing at all in them."""
    if notes.counts[EMPTY_NOTE] == len(sources):
        raise no_messages(sources)


def no_messages(sources: Sequence[object]) -> InputError:
    """The error for sources without a message."""
    named = ", ".join(map(str, sources[:3])) or "the list of files"
    return InputError(f"{named} holds no messages; check that it is the right input")


def read_batches(path: str, options: ReadOptions, notes: Notes) -> Iterator[Batch]:
    """Stream one file, or standard input."""
    is_input = path == STANDARD_INPUT
    with io.FileIO(sys.stdin.fileno() if is_input else path, closefd=not is_input) as raw:
        is_stream = options.survive_bad_lines and (is_input or not raw.seekable())
        yield from read_source(
            raw, Source("stdin" if is_input else path, options, notes, is_stream)
        )


def read_source(file: Any, source: Source) -> Iterator[Batch]:
    """Like `read_batches`, for a file that is open."""
    raw, done, position = io.BufferedReader(file, CHUNK_BYTES), 0, 0
    names: list[str] = []
    roles: Roles | None = None
    try:
        for block in read_blocks(raw, source):
            if isinstance(block, Texts):
                size, batch = len(block), _of_lines(block, source)
            elif not block.size:
                continue
            else:
                if roles is None or block.names != names:
                    earlier = names[roles.text] if roles else None
                    names, roles = block.names, _roles(block, source, earlier)
                size, batch = block.size, _of_block(block, roles, source, done)
            batch.rows += done + 1
            if raw.seekable():
                batch.bytes_read, position = raw.tell() - position, raw.tell()
            done += size
            if len(batch.rows):
                yield batch
        source.count("files with no messages", not done)
    except LimitError as error:
        raise InputError(f"{source.name}, row {done + 1:,}: {error}") from error
    finally:
        raw.close()


def _of_lines(lines: Texts, source: Source) -> Batch:
    kept = ~lines.blank()
    if source.options.labels == "required" and kept.any():
        raise InputError(
            f"{source.name} has no labels; write each line as label<TAB>text, "
            "or name the file's format with --input-format"
        )
    source.count("empty rows skipped", int(np.count_nonzero(~kept)))
    return Batch(source.name, np.flatnonzero(kept), lines if kept.all() else lines.select(kept))


def _roles(block: Block, source: Source, earlier: str | None) -> Roles:
    """A stream keeps its `earlier` column of texts, whatever keys a later line brings."""
    if source.is_stream and earlier in block.names and plain_name(earlier or "") in TEXT_NAMES:
        source = replace(source, options=replace(source.options, text_column=earlier))
    source.notes.on_names(block.names)
    roles = find_roles(block, source)
    source.notes.on_column(block.names[roles.text])
    return roles


def _of_block(block: Block, roles: Roles, source: Source, rows_before: int) -> Batch:
    kept = np.ones(block.size, bool)
    kept[list(block.skipped)] = False
    if roles.direction is not None and not source.options.include_sent:
        directions = list(block.column(roles.direction))
        unread = {value for value in set(directions) if roles.not_received.fullmatch(value.strip())}
        sent = kept & np.array([value in unread for value in directions])
        source.count("sent messages skipped (see --include-sent)", int(sent.sum()))
        kept &= ~sent
    if source.options.labels == "required" and roles.label is not None and is_to_label(block.names):
        unlabelled = kept & Texts.of(block.column(roles.label)).blank()
        source.count(UNLABELLED_NOTE, int(unlabelled.sum()))
        kept &= ~unlabelled
    rows = np.flatnonzero(kept)

    def column(index: int) -> Sequence[str]:
        values = block.column(index)
        if len(rows) == block.size:
            return values
        return values.select(kept) if isinstance(values, Texts) else list(compress(values, kept))

    faults = {}
    for row, fault in block.faults(roles.text).items():
        if not source.is_stream:
            place = f"{source.name}, row {rows_before + row + 1:,}"
            raise InputError(f"{place}: {fault.reason}; mend it")
        if kept[row]:
            faults[int(np.searchsorted(rows, row))] = fault
    texts = column(roles.text)
    if faults:
        texts = [faults[i].shown if i in faults else text for i, text in enumerate(texts)]
    named = {
        "label": roles.label,
        "sender": roles.sender,
        "date": roles.date,
        "contact": roles.contact,
    }
    fields = {name: column(i) for name, i in named.items() if i is not None and i != roles.text}
    others: dict[str, Sequence[str]] = {}
    for i in _other_columns(block.names, roles, source.options):
        name = block.names[i]
        others[name if name and name not in others else f"column {i + 1}"] = column(i)
    reasons = {index: fault.reason for index, fault in faults.items()}
    return Batch(source.name, rows, Texts.of(texts), fields, others, reasons)


def _other_columns(names: list[str], roles: Roles, options: ReadOptions) -> list[int]:
    taken = (roles.text, roles.label, roles.sender, roles.date)
    others = [i for i in range(len(names)) if i not in taken]
    if options.keep_columns:
        return others
    return [i for i in others if roles.label is not None and plain_name(names[i]) in DESCRIPTIONS]
