"""CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from spamglove.errors import InputError
from spamglove.messages.columns import Block, ReadOptions, holds_labels
from spamglove.messages.grid import Grid, find_header, grid_blocks
from spamglove.messages.limits import LONGEST_RECORD

_SEPARATORS = ",\t;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')  # Excel's hint
_SAMPLE_ROWS = 50


def delimited_blocks(
    chunks: Iterator[str], usual: str, source: str, options: ReadOptions, notes: Counter[str]
) -> Iterator[Block]:
    """Parse chunks of whole lines. `usual` is the separator that wins a tie."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))
    first = next(chunks, "")
    if hint := _SEPARATOR_LINE.match(first):
        separator, first = hint[1], first[hint.end() :]
    else:
        separator = max(usual + _SEPARATORS, key=lambda mark: _fitness(first, mark, options))
    quoted = separator != "\t" or _uses_quotes(first)
    line = first.lstrip().partition("\n")[0]
    dialect = {
        "delimiter": separator,
        "quoting": csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        "skipinitialspace": 0
        < line.count(separator)
        == line.count(f"{separator} "),  # typed by hand
    }
    rows = _rows(chain([first], chunks), dialect, source)
    return grid_blocks(rows, separator, source, options, notes)


def reads_as_labelled(sample: str, options: ReadOptions) -> bool:
    """Whether lines of text are `label<TAB>text`, with or without a header."""
    rows = [line.split("\t") for line in sample.split("\n", _SAMPLE_ROWS)[:-1] if line.strip()]
    tabbed = [row for row in rows if len(row) > 1]
    return 2 * len(tabbed) > len(rows) and (
        holds_labels([row[0] for row in tabbed]) or find_header(rows, options) is not None
    )


def _fitness(sample: str, separator: str, options: ReadOptions) -> tuple[bool, bool, bool]:
    """Whether a separator gives a column of labels, a header, and rows of one width."""
    rows: Grid = []
    with suppress(csv.Error):
        quoting: Any = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        parsed = csv.reader(io.StringIO(sample[:100_000]), delimiter=separator, quoting=quoting)
        rows.extend(row for row in islice(parsed, _SAMPLE_ROWS) if any(row))
    header = find_header(rows, options)
    split = [row for row in rows if len(row) > 1]
    labels = any(holds_labels([row[i] for row in split]) for i in (0, -1))
    widths = {len(row) for row in rows}
    if header is not None and len(rows[header]) == 1:
        return False, True, False
    return (
        labels and 2 * len(split) > len(rows),
        header is not None,
        len(widths) == 1 and bool(split),
    )


def _uses_quotes(sample: str) -> bool:
    """Spreadsheets quote TSV; the UCI file does not, and its stray quotes would swallow rows."""
    reader = csv.reader(io.StringIO(sample), delimiter="\t", strict=True)
    try:
        return not any(re.search(r"\n\w+\t", cell) for row in reader for cell in row)
    except csv.Error:
        # A long sample may simply end inside a quoted text.
        return len(sample) > 100_000 and reader.line_num >= sample.count("\n")


def _rows(chunks: Iterator[str], dialect: dict[str, Any], source: str) -> Iterator[Grid]:
    lines_fed, row_start = 0, 0

    def lines() -> Iterator[list[str]]:
        nonlocal lines_fed
        for chunk in chunks:
            fed = io.StringIO(chunk).readlines()
            lines_fed += len(fed)
            yield fed

    reader = csv.reader(chain.from_iterable(lines()), strict=True, **dialect)
    rows: Grid = []
    try:
        for row in reader:
            if not rows:
                batch_end = lines_fed
            rows.append(row)
            row_start = reader.line_num
            if row_start >= batch_end:  # hand over what has arrived before waiting for more
                yield rows
                rows = []
    except csv.Error as error:
        raise InputError(
            f"{source}, line {row_start + 1}: a quote is not closed, or text follows it ({error}); "
            'write a quote inside a text as "", or use --input-format lines'
        ) from error
    yield rows
