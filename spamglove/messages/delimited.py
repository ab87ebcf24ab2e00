"""CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from spamglove.errors import InputError
from spamglove.messages.columns import KNOWN_NAMES, holds_labels, plain_name
from spamglove.messages.grid import Columns, grid_blocks
from spamglove.messages.header import Grid, find_header
from spamglove.messages.labels import is_spam
from spamglove.messages.limits import LONGEST_RECORD
from spamglove.messages.source import LEAST_FOR_PYARROW, Block, ReadOptions, Source
from spamglove.threads import ordered_map

if TYPE_CHECKING:
    from spamglove.messages.regular_csv import RegularRows

_SEPARATORS = ",\t;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')  # Excel's hint
_OPENING_QUOTE = re.compile(rb'"(?<![^\t\n]")')
_THREADS = 2
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 100_000
_SAMPLE_BYTES = 4 * _SAMPLE_CHARACTERS
_PHONE_OR_DATE = re.compile(r"\+?(?:\d[ :/T-]?){7,}|\d+([./-])\d+\1\d+")
_SENDER = re.compile(r"\+\d+|[^\W\d][\w-]{1,19}")
_QUOTE_ADVICE = 'write a quote inside a text as "", or use --input-format lines'


class _Fitness(NamedTuple):
    """What a separator makes of a sample, from the strongest sign to the weakest."""

    wide_header: bool
    labels: bool
    three_columns: bool
    lone_header: bool
    one_width: bool


def delimited_blocks(chunks: Iterator[bytes], usual: str, source: Source) -> Iterator[Block]:
    """Parse chunks of whole lines. `usual` is the separator that wins a tie."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    chunk = next(chunks, b"")
    first = chunk[:_SAMPLE_BYTES].decode(errors="ignore")  # of a character that the cut parts
    if hint := _SEPARATOR_LINE.match(first):
        separator, first, chunk = hint[1], first[hint.end() :], chunk[len(hint[0].encode()) :]
    else:
        separator = max(usual + _SEPARATORS, key=lambda m: _fitness(first, m, source.options))
    chunks = chain([chunk], chunks)
    if separator == "\t":
        return grid_blocks(_tabbed_rows(chunks, source), separator, source)
    line = first.lstrip().partition("\n")[0]
    typed_by_hand = 0 < line.count(separator) == line.count(f"{separator} ")
    spaced = typed_by_hand and any(_fitness(first, separator, source.options))
    return grid_blocks(_quoted_rows(chunks, separator, source, spaced), separator, source)


def reads_as_table(sample: str, options: ReadOptions) -> bool:
    """Whether lines of text are `label<TAB>text`, or start with a header such as `sender,text`."""
    rows = _sample_rows(sample, "\t")
    tabbed = [row for row in rows if len(row) > 1]
    if 2 * len(tabbed) > len(rows):
        return holds_labels([row[0] for row in tabbed]) or find_header(rows, options) is not None
    for separator in _SEPARATORS:
        rows = _sample_rows(sample, separator)
        # Spaces tell "message, phone" in a sentence from a header.
        names = {plain_name(cell) for row in rows[:1] for cell in row if cell == cell.strip()}
        if len(names & KNOWN_NAMES) > 1 and find_header(rows, options) == 0:
            return True
    return False


def _sample_rows(sample: str, separator: str) -> Grid:
    rows: Grid = []
    quoting: Any = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    parsed = csv.reader(
        io.StringIO(sample[:_SAMPLE_CHARACTERS]), delimiter=separator, quoting=quoting
    )
    with suppress(csv.Error):
        rows.extend(islice(filter(any, parsed), _SAMPLE_ROWS))
    return rows


def _fitness(sample: str, separator: str, options: ReadOptions) -> _Fitness:
    rows = _sample_rows(sample, separator)
    header = find_header(rows, options)
    if header is not None and len(rows[header]) == 1:
        return _Fitness(False, False, False, True, False)
    split = [row for row in rows if len(row) > 1]
    labels = any(holds_labels([row[i] for row in split]) for i in (0, -1))
    most_split = 2 * len(split) > len(rows)
    widths = {len(row) for row in rows[rows.index(split[0]) :]} if most_split else set()
    one_width = len(widths) == 1
    three_columns = one_width and min(widths) > 2
    return _Fitness(header is not None, labels and most_split, three_columns, False, one_width)


def _tabbed_rows(chunks: Iterator[bytes], source: Source) -> Iterator[Grid | Columns]:
    """Spreadsheets quote TSV and most programs do not. The first cells that open a quote decide."""
    decided, lines_done = False, 0
    for chunk in chunks:
        if not decided and b'"' in chunk and _OPENING_QUOTE.search(chunk):
            decided = True
            if _uses_quotes(chunk.decode()):
                yield from _quoted_rows(chain([chunk], chunks), "\t", source, False, lines_done)
                return
        if regular := _regular(chunk, "\t", quoted=False):
            lines_done += regular.lines
            yield regular.columns
        else:
            lines = chunk.decode().split("\n")[:-1]
            lines_done += len(lines)
            yield [line.split("\t") for line in lines]


def _regular(chunk: bytes, separator: str, quoted: bool) -> "RegularRows | None":
    if len(chunk) < LEAST_FOR_PYARROW:
        return None
    from spamglove.messages.regular_csv import regular_rows

    if found := regular_rows(chunk, separator, quoted):
        doubtful = map(found.columns.row, found.row_like.tolist())
        return None if any(_swallows_rows(row, separator) for row in doubtful) else found
    return None


def _uses_quotes(sample: str) -> bool:
    if len(sample) > _SAMPLE_CHARACTERS and sample.count('"') % 2:
        sample += '"'  # a long sample may simply end inside a quoted text
    try:
        rows = list(csv.reader(io.StringIO(sample), delimiter="\t", strict=True))
    except csv.Error:
        return False
    # Texts seldom hold tabs, so a cell's lines that have as many as a row are rows.
    width = max(map(len, rows))
    for lines in (_lines_of(row, "\t") for row in rows if "\n" in "".join(row)):
        regular = len(lines) > 1 and {len(cells) for cells in lines} == {width} != {1}
        labels = [[is_spam(cell) is not None for cell in cells] for cells in lines]
        if regular and all(cells[0].strip() for cells in lines) and labels[0] == labels[-1]:
            return False
    return True


def _lines_of(row: list[str], separator: str) -> Grid:
    """What a row would be if its quotes were only text."""
    return [line.split(separator) for line in separator.join(row).split("\n") if line]


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether each line of a quoted text starts, or ends, as its own row does."""
    lines = _lines_of(row, separator)
    if len(row) < 2 or len(lines) < 2 or min(map(len, lines)) < len(row):
        return False
    edges = [cells[-1 if "\n" in row[0] else 0].strip() for cells in lines]
    # In a sentence a space follows the comma.
    like_rows = [_SENDER.fullmatch(cells[0]) and cells[1][:1].strip() for cells in lines]
    return (len(lines) > 2 and all(like_rows)) or all(starmap(_of_one_kind, pairwise(edges)))


def _of_one_kind(cell: str, following: str) -> bool:
    return (
        (is_spam(cell) is not None and is_spam(following) is not None)
        or bool(_PHONE_OR_DATE.match(cell) and _PHONE_OR_DATE.match(following))
        or (cell.isdecimal() and len(cell) < 10 and following == str(int(cell) + 1))
    )


def _quoted_rows(
    chunks: Iterator[bytes], separator: str, source: Source, spaced: bool, lines_done: int = 0
) -> Iterator[Grid | Columns]:
    rest = b""  # of a row that goes on in the next chunk

    def tried(chunk: bytes) -> "tuple[bytes, RegularRows | None]":
        return chunk, None if spaced else _regular(chunk, separator, quoted=True)

    # Threads read ahead, which would hold a stream's rows back.
    attempts = map(tried, chunks) if source.is_stream else ordered_map(tried, chunks, _THREADS)
    for chunk, regular in attempts:
        if rest:
            (chunk, regular), rest = tried(rest + chunk), b""
        if regular:
            lines_done, rest = lines_done + regular.lines, chunk[regular.size :]
            yield regular.columns
        else:
            rest_of_file = chain([chunk], (later for later, _ in attempts))
            lines_done += yield from _any_rows(rest_of_file, separator, source, spaced, lines_done)
    yield from _any_rows(iter([rest]), separator, source, spaced, lines_done)


def _any_rows(
    chunks: Iterator[bytes], separator: str, source: Source, spaced: bool, lines_before: int
) -> Generator[Grid, None, int]:
    """Parse until a row ends where a chunk does, and return the number of lines."""
    lines_fed, lines_done = 0, 0

    def lines() -> Iterator[list[str]]:
        nonlocal lines_fed
        for chunk in chunks:
            fed = io.StringIO(chunk.decode()).readlines()
            lines_fed += len(fed)
            yield fed

    reader = csv.reader(
        chain.from_iterable(lines()), delimiter=separator, skipinitialspace=spaced, strict=True
    )
    rows: Grid = []
    try:
        for row in reader:
            if reader.line_num > lines_done + 1 and _swallows_rows(row, separator):
                raise csv.Error("a stray quote swallows the next rows")
            if not rows:
                batch_end = lines_fed
            rows.append(row)
            lines_done = reader.line_num
            if lines_done >= batch_end:  # hand over what has arrived before waiting for more
                yield rows
                rows = []
            if lines_done == lines_fed:
                break
    except csv.Error as error:
        raise InputError(
            f"{source.name}, line {lines_before + lines_done + 1}: "
            f"a quote is not closed where its text ends ({error}); {_QUOTE_ADVICE}"
        ) from error
    if rows:
        yield rows
    return lines_done
