"""Rows of cells, from CSV or a spreadsheet, to named columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from spamglove.errors import InputError
from spamglove.messages.columns import (
    LABEL_NAMES,
    TEXT_NAMES,
    Block,
    ReadOptions,
    holds_labels,
    plain_name,
)
from spamglove.messages.labels import is_spam

Grid = list[list[str]]

_HEAD = 30
_UNNAMED = re.compile(r"\s*|Unnamed: \d+")


def find_header(rows: Grid, options: ReadOptions) -> int | None:
    """The index of the row that names the text column, below any title."""
    wanted = TEXT_NAMES
    if options.text_column and not options.text_column.isdigit():
        wanted = frozenset([plain_name(options.text_column)])
    head = rows[:_HEAD]
    single_column = 2 * sum(_filled(row) > 1 for row in head) <= len(head)
    for index, row in enumerate(head):
        names = {plain_name(cell) for cell in row if len(cell) < 100}
        labelled = names & {"ham", "spam"} and not _names_flags(row, head[index + 1 :])
        if labelled:
            return None
        # A title is one cell, and a message can be the word "text".
        titles = all(_filled(above) < 2 for above in head[:index])
        if names & wanted and (
            names & LABEL_NAMES
            or _filled(row) > 2
            or (_filled(row) == 2 and titles)
            or (single_column and index < 4)
        ):
            return index
    return None


def grid_blocks(
    batches: Iterable[Grid], separator: str, source: str, options: ReadOptions, notes: Counter[str]
) -> Iterator[Block]:
    """Skip empty rows and titles, find the header, and join back texts that spilled."""
    filled = (kept for rows in batches if (kept := _without_empty(rows, notes)))
    head = next(filled, None)
    if head is None:
        return
    names, skipped, titles = _names(head, options)
    notes["title rows skipped"] += titles
    width, done = len(names), 0
    texts = [i for i, name in enumerate(names) if plain_name(name) in TEXT_NAMES]
    if options.text_column:
        chosen = plain_name(options.text_column)
        texts = [i for i, name in enumerate(names) if chosen in (plain_name(name), str(i + 1))]
    text = texts[0] if texts else width - 1
    for rows in chain([head[skipped:]], filled):
        if set(map(len, rows)) != {width}:
            for number, row in enumerate(rows, done + 1):
                if len(row) != width:
                    _fit(row, width, text, separator, f"{source}, row {number}", notes)
        done += len(rows)
        if rows:
            yield Block(names, list(zip(*rows, strict=True)))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _without_empty(rows: Grid, notes: Counter[str]) -> Grid:
    kept = [row for row in rows if row and (row[0].strip() or _filled(row))]
    notes["empty rows skipped"] += len(rows) - len(kept)
    return kept


def _names_flags(row: list[str], below: Grid) -> bool:
    """Whether "spam" here heads a column of 1 and 0, instead of being a label itself."""
    words = {plain_name(cell) for other in below for cell in other}
    return bool(below) and "ham" not in map(plain_name, row) and not words & {"ham", "spam"}


def _names(head: Grid, options: ReadOptions) -> tuple[list[str], int, int]:
    """The columns' names, the number of rows before the data, and how many of them are titles."""
    header, titles = find_header(head, options), 0
    if header is None:
        wide = [index for index, row in enumerate(head[:_HEAD]) if _filled(row) > 1]
        body = head[wide[0] :] if wide else head
        labels = [
            i for i in range(len(body[0])) if holds_labels([r[i] for r in body if len(r) > i])
        ]
        titles = wide[0] if labels and wide and is_spam(head[0][0]) is None else 0
        if len(body) > 1 and labels and all(is_spam(body[0][i]) is None for i in labels):
            header = titles  # names that are not known here, above a column of labels
    if header is not None:
        names = head[header]
        while len(names) > 1 and _UNNAMED.fullmatch(names[-1]):
            names = names[:-1]
        return [name.strip() for name in names], header + 1, header
    # The narrowest row has no spilled text in it.
    width = min(max(i for i, cell in enumerate(row) if cell.strip()) for row in head[titles:]) + 1
    if width == 1 and len(head[titles]) > 1 and holds_labels([row[0] for row in head[titles:]]):
        width = 2
    return [f"column {i + 1}" for i in range(width)], titles, titles


def _fit(
    row: list[str], width: int, text: int, separator: str, place: str, notes: Counter[str]
) -> None:
    while len(row) > width and not row[-1]:
        row.pop()
    if len(row) > width and text == width - 1:
        row[text:] = [separator.join(row[text:])]
        notes["texts joined back from extra columns"] += 1
    elif len(row) > width or len(row) <= text:
        raise InputError(
            f"{place} has {len(row)} fields where others have {width}; put quotes around "
            "texts that hold the separator or a line break, or use --input-format lines"
        )
    row += [""] * (width - len(row))
