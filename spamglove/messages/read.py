"""The one reader of message files: sources in, batches of messages out."""

import errno
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import IO

import numpy as np

from spamglove.errors import InputError
from spamglove.files import StrPath, format_suffix
from spamglove.messages.columns import Block, ReadOptions, Roles, find_roles, was_received
from spamglove.messages.formats import BY_SUFFIX, read_blocks
from spamglove.messages.limits import LimitError
from spamglove.text.texts import Texts

STANDARD_INPUT = "-"
SENT_NOTE = "sent messages skipped (see --include-sent)"
_PLAIN_SUFFIXES = ("", ".txt", ".text")
_BLANK = np.zeros(256, bool)
_BLANK[list(b" \t\f\v")] = True


@dataclass
class Batch:
    """Consecutive messages of one source."""

    source: str
    rows: np.ndarray  # each record's number in the source, from 1
    texts: Texts
    fields: dict[str, Sequence[str]] = field(default_factory=dict)  # label, sender and date
    others: dict[str, Sequence[str]] = field(default_factory=dict)  # the remaining columns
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


def list_sources(paths: Iterable[StrPath], notes: Counter[str]) -> list[str]:
    """The paths, with each folder replaced by the message files below it, in order."""
    sources = []
    for path in map(str, paths):
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise FileNotFoundError(errno.ENOENT, "no such file or folder; check the path", path)
        if path == STANDARD_INPUT or not os.path.isdir(path):
            sources.append(path)
            continue
        files = [file for file in sorted(Path(path).rglob("*")) if file.is_file()]
        found = [str(file) for file in files if _holds_messages(file.relative_to(path))]
        if not found:
            raise InputError(f"{path} holds no message files; name the files to read")
        notes["other files skipped"] += len(files) - len(found)
        sources += found
    return sources


def read_batches(source: str, options: ReadOptions, notes: Counter[str]) -> Iterator[Batch]:
    """Stream one file, or standard input. `notes` counts whatever is skipped or mended."""
    is_pipe = source == STANDARD_INPUT
    with open(sys.stdin.fileno() if is_pipe else source, "rb", closefd=not is_pipe) as raw:
        yield from read_stream(raw, "stdin" if is_pipe else source, options, notes)


def read_stream(
    raw: IO[bytes], source: str, options: ReadOptions, notes: Counter[str]
) -> Iterator[Batch]:
    """Like `read_batches`, for an open file that is called `source`."""
    done, position, names, roles = 0, 0, None, None
    try:
        for block in read_blocks(raw, source, options, notes):
            if isinstance(block, Texts):
                size, batch = len(block), _of_lines(block, source, options, notes)
            else:
                if block.names != names or roles is None:
                    names, roles = block.names, find_roles(block, options, source)
                size, batch = len(block.columns[0]), _of_block(block, roles, source, options, notes)
            batch.rows += done + 1
            if raw.seekable():
                batch.bytes_read, position = raw.tell() - position, raw.tell()
            done += size
            if len(batch.rows):
                yield batch
        notes["files with no messages"] += not done
    except LimitError as error:
        raise InputError(f"{source}, row {done + 1:,}: {error}") from error


def _holds_messages(file: Path) -> bool:
    hidden = any(part.startswith((".", "~$")) for part in file.parts)
    return not hidden and format_suffix(file) in (*BY_SUFFIX, *_PLAIN_SUFFIXES)


def _of_lines(lines: Texts, source: str, options: ReadOptions, notes: Counter[str]) -> Batch:
    kept = lines.sizes > 0
    first_bytes = np.frombuffer(lines.data, np.uint8)[lines.offsets[:-1][kept]]
    for line in np.flatnonzero(kept)[_BLANK[first_bytes]]:
        kept[line] = not lines[line].isspace()
    if options.labelled and kept.any():
        raise InputError(
            f"{source} has no labels; write each line as label<TAB>text, "
            "or name the file's format with --input-format"
        )
    notes["empty rows skipped"] += int(np.count_nonzero(~kept))
    return Batch(source, np.flatnonzero(kept), lines if kept.all() else lines.select(kept))


def _of_block(
    block: Block, roles: Roles, source: str, options: ReadOptions, notes: Counter[str]
) -> Batch:
    columns, rows = block.columns, np.arange(len(block.columns[0]))
    if roles.direction is not None and not options.include_sent:
        kept = list(map(was_received, columns[roles.direction]))
        notes[SENT_NOTE] += kept.count(False)
        columns, rows = [list(compress(column, kept)) for column in columns], rows[kept]
    named = {"label": roles.label, "sender": roles.sender, "date": roles.date}
    fields = {name: columns[i] for name, i in named.items() if i is not None and i != roles.text}
    others: dict[str, Sequence[str]] = {}
    for i, name in enumerate(block.names):
        if i != roles.text and i not in named.values():
            others[name if name and name not in others else f"column {i + 1}"] = columns[i]
    return Batch(source, rows, Texts.of(columns[roles.text]), fields, others)
