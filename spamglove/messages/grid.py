"""Rows of cells, from CSV or a spreadsheet, to named columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from spamglove.errors import InputError
from spamglove.messages.columns import TEXT_NAMES, named_columns, plain_name
from spamglove.messages.formulas import is_own_table, restored
from spamglove.messages.header import Grid, filled, names_and_start
from spamglove.messages.limits import check_columns
from spamglove.messages.source import BLOCK_ROWS, Block, Source
from spamglove.text.texts import Texts

_HEAD_ROWS = 300


@dataclass(frozen=True)
class Columns:
    """Rows of one width, held by column."""

    texts: list[Texts]

    def __len__(self) -> int:
        return len(self.texts[0])

    def __getitem__(self, rows: slice) -> "Columns":
        return Columns([column[rows] for column in self.texts])

    def row(self, index: int) -> list[str]:
        """The cells of one row."""
        return [column[index] for column in self.texts]

    def rows(self) -> Grid:
        """The cells of every row."""
        return list(map(list, zip(*self.texts, strict=True)))

    def has_empty_row(self) -> bool:
        """Whether a row holds nothing but spaces."""
        suspects = np.flatnonzero(self.texts[0].blank()).tolist()
        return not all(filled(self.row(index)) for index in suspects)


def grid_blocks(
    batches: Iterable[Grid | Columns], separator: str, source: Source
) -> Iterator[Block]:
    """Skip empty rows and titles, find the header, and join back texts that spilled."""
    batches = iter(batches)
    for opening in batches:
        head, below = _head_and_rest(opening)
        check_columns(max(map(len, head[:1]), default=0))
        if any(map(filled, head)):
            break
        _without_empty(head, source)
    else:
        return
    names, start = names_and_start(head, source)
    check_columns(width := len(names))
    _without_empty(head[:start], source)
    if given := source.options.text_column:
        texts = named_columns(names, str(given))
    else:
        texts = [i for i, name in enumerate(names) if plain_name(name) in TEXT_NAMES]
    text, done = texts[0] if texts else width - 1, 0
    # Empty cells at the end are padding, but in a lone column they are a text's last commas.
    padded = width > 1 or len(head[max(start - 1, 0)]) > 1
    is_own = is_own_table(names)

    def blocks(batch: Grid | Columns) -> Iterator[Block]:
        nonlocal done
        if isinstance(batch, Columns):
            if len(batch.texts) == width and not batch.has_empty_row():
                done += len(batch)
                yield Block(names, len(batch), batch.texts.__getitem__)
                return
            batch = batch.rows()
        for first in range(0, len(batch), BLOCK_ROWS):
            rows = _without_empty(batch[first : first + BLOCK_ROWS], source)
            if set(map(len, rows)) != {width}:
                for number, row in enumerate(rows, done + 1):
                    while padded and len(row) > width and not row[-1]:
                        row.pop()
                    _fit(row, width, text, separator, number, source)
            done += len(rows)
            yield Block(names, len(rows), partial(_column, rows))

    for block in chain.from_iterable(map(blocks, chain([head[start:], below], batches))):
        yield replace(block, column=partial(_restored_column, block)) if is_own else block


def _head_and_rest(batch: Grid | Columns) -> tuple[Grid, Grid | Columns]:
    """Rows to find the header in, and the others."""
    if not isinstance(batch, Columns):
        return batch, []
    if batch.has_empty_row():
        return batch.rows(), []
    return batch[:_HEAD_ROWS].rows(), batch[_HEAD_ROWS:]


def _column(rows: Grid, index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def _restored_column(block: Block, index: int) -> Sequence[str]:
    return list(map(restored, block.column(index)))


def _without_empty(rows: Grid, source: Source) -> Grid:
    kept = [row for row in rows if row and (row[0].strip() or filled(row))]
    source.count("empty rows skipped", len(rows) - len(kept))
    return kept


def _fit(
    row: list[str], width: int, text: int, separator: str, number: int, source: Source
) -> None:
    if len(row) > width and text == width - 1:
        row[text:] = [separator.join(row[text:])]
        source.count("texts joined back from extra columns")
    elif len(row) > width or len(row) <= text:
        raise InputError(
            f"{source.name}, row {number} has {len(row)} fields where others have {width}; put "
            "quotes around texts that hold the separator or a line break, or use "
            "--input-format lines"
        )
