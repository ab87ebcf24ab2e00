"""Tell a table's header and titles from its messages. In doubt, a row is a message."""

import re
from itertools import islice

from spamglove.messages.columns import (
    KNOWN_NAMES,
    TEXT_NAMES,
    clearly_holds_labels,
    plain_name,
)
from spamglove.messages.labels import is_spam
from spamglove.messages.source import ReadOptions, Source

Grid = list[list[str]]

_HEAD = 30
_MOST_TITLES = 3
_NAME = re.compile(r"\s*(?:#|(?=.*[^\W\d])[\w\s().:#/'\"-]{1,40})\s*")
_NUMBER_OR_DATE = re.compile(r"\s*\d[\d\s.:/TZ+-]*")
_PHONE_NUMBER = re.compile(r"\s*(?:\+|(?=\d{5}))[\d ]+")
_UNNAMED = re.compile(r"\s*|Unnamed: \d+")


def filled(row: list[str]) -> int:
    """The number of cells that hold something."""
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Grid, options: ReadOptions) -> int | None:
    """The index of the row that names the text column, below any title."""
    asked = options.text_column and not str(options.text_column).isdigit()
    wanted = {plain_name(str(options.text_column))} if asked else TEXT_NAMES
    places = list(islice((index for index, row in enumerate(rows) if filled(row)), _HEAD))
    head = [rows[index] for index in places]
    for position, (index, row) in enumerate(zip(places, head, strict=True)):
        above, below = head[:position], head[position + 1 :]
        names = {plain_name(cell) for cell in row if asked or _NAME.fullmatch(cell)}
        if names & {"ham", "spam"} and not _names_flags(row, below) and len(row) > 1:
            return None
        if not names & wanted or any(_outranks(other, row) for other in below[:_MOST_TITLES]):
            continue
        if filled(row) == 1:
            is_header = _heads_one_column(rows, index, above, below, bool(asked))
        else:
            is_header = (_is_wide(below or [row]) or (not above and filled(row) > 2)) and (
                len(names & KNOWN_NAMES) > 1
                or ((asked or _all_names(row)) and all(filled(a) < filled(row) for a in above))
            )
        if is_header:
            return index
    return None


def names_and_start(rows: Grid, source: Source) -> tuple[list[str], int]:
    """The columns' names, and the index of the first row of messages."""
    header = find_header(rows, source.options)
    first = next(index for index, row in enumerate(rows) if filled(row))
    wide = next((index for index, row in enumerate(rows[:_HEAD]) if filled(row) > 1), first)
    body = list(islice(filter(filled, rows[wide:]), 4 * _HEAD))
    if header is None and _heads_unknown_columns(body, source.options):
        header = wide
        if not KNOWN_NAMES.intersection(map(plain_name, body[0])):
            source.notes.on_guess(f"{source.name}: the row {_shown(body[0])} is read as the header")
    alone = filled(rows[first]) == 1 and source.options.labels != "required"
    if header is None and alone and find_header([rows[first]], source.options) == 0:
        header = first  # of one column, whose texts all hold the separator
    if header is not None:
        source.count("title rows skipped", sum(map(bool, map(filled, rows[:header]))))
        names = [name.strip() for name in rows[header]]
        while len(names) > 1 and _UNNAMED.fullmatch(names[-1]):
            names.pop()
        return names, header + 1
    labelled = _is_wide(body) and any(
        clearly_holds_labels(values, source.options) for values in _columns(body)
    )
    start = wide if labelled and is_spam(rows[first][0]) is None else first
    source.count("title rows skipped", sum(map(bool, map(filled, rows[:start]))))
    # The narrowest row has no spilled text in it.
    ends = (
        max(i for i, cell in enumerate(r) if cell.strip()) for r in filter(filled, rows[start:])
    )
    width = max(min(ends) + 1, 2 if labelled else 1)
    if not labelled:
        _tell_doubt(rows[start : start + _MOST_TITLES + 1], width, source)
    return [f"column {i + 1}" for i in range(width)], start


def _outranks(row: list[str], title: list[str]) -> bool:
    """Whether a row is a wider and better header than one above, such as "Message type,SMS"."""
    known, of_title = (KNOWN_NAMES.intersection(map(plain_name, cells)) for cells in (row, title))
    wider = filled(row) > filled(title) > 1 and _all_names(row)
    return wider and len(known) > len(of_title) and not known.isdisjoint(TEXT_NAMES)


def _heads_one_column(rows: Grid, index: int, above: Grid, below: Grid, asked: bool) -> bool:
    """A message can read "SMS", so below other rows it is a header only after a gap of its own."""
    if 2 * sum(filled(row) > 1 for row in below) > len(below) + 1:
        return False
    if not above or asked:
        return True
    neighbours = [filled(row) > 0 for row in rows[index - 1 : index + 2]]
    gaps_below = not all(map(filled, rows[index + 1 : index + len(below) + 1]))
    return len(above) <= _MOST_TITLES and neighbours == [False, True, True] and not gaps_below


def _heads_unknown_columns(body: Grid, options: ReadOptions) -> bool:
    """Whether the first row is names, in any language, above labels, numbers or dates."""
    row, below = body[0], body[1:]
    if filled(row) < 2 or not _is_wide(below) or not _all_names(row):
        return False
    if "ham" in map(plain_name, row):
        return False
    one_style = all(len(cell.split()) < 2 for cell in row) and len({c.islower() for c in row}) == 1
    for name, values in zip(row, _columns(below), strict=False):
        if clearly_holds_labels(values, options):
            heads = is_spam(name) is None
        elif all(map(_PHONE_NUMBER.fullmatch, values)):
            heads = one_style  # a sender can have a name too
        else:
            heads = all(map(_NUMBER_OR_DATE.fullmatch, values))
        if heads or (plain_name(name) in KNOWN_NAMES - TEXT_NAMES and is_spam(name) is None):
            return True
    return False


def _tell_doubt(top: Grid, width: int, source: Source) -> None:
    if width == 1:
        doubtful = [row for row in top if row and plain_name(row[0]) in TEXT_NAMES]
    else:
        doubtful = list(filter(_all_names, top[:1]))
    if doubtful:
        source.notes.on_guess(
            f"{source.name}: the row {_shown(doubtful[0])} is read as a message; "
            "if it is the header, give the column's name with --text-column"
        )


def _shown(row: list[str]) -> str:
    return repr(", ".join(row)[:200])


def _columns(rows: Grid) -> Grid:
    return [[row[i] for row in rows if len(row) > i] for i in range(min(len(rows[0]), _HEAD))]


def _is_wide(rows: Grid) -> bool:
    return 2 * sum(len(row) > 1 for row in rows) > len(rows)


def _all_names(row: list[str]) -> bool:
    return all(_NAME.fullmatch(cell) for cell in row if cell.strip())


def _names_flags(row: list[str], below: Grid) -> bool:
    """Whether "spam" here heads a column of 1 and 0, instead of being a label itself."""
    places = [i for i, cell in enumerate(row) if plain_name(cell) == "spam"]
    values = {plain_name(other[i]) for other in below for i in places if len(other) > i}
    return bool(values) and not values & {"ham", "spam"}
