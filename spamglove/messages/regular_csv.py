"""Parse regular CSV with pyarrow, twenty times faster than the csv module.

pyarrow is lenient where the csv module is strict, so it only gets what both read alike: rows of
one width, with quotes only around cells and doubled inside them.
"""

import codecs
import csv
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from spamglove.messages.arrow import as_texts
from spamglove.messages.grid import Columns
from spamglove.messages.limits import MOST_COLUMNS

_QUOTE, _NEWLINE = b'"\n'


class RegularRows(NamedTuple):
    """The whole rows at the start of a chunk."""

    columns: Columns
    size: int  # in bytes
    lines: int
    row_like: np.ndarray  # the rows of several lines in which each line could be a row


def regular_rows(chunk: bytes, separator: str, quoted: bool) -> RegularRows | None:
    """The rows in a chunk of whole lines, or None unless they are regular."""
    if chunk.startswith(codecs.BOM_UTF8) or not separator.isascii() or separator in '"\0':
        return None
    data = np.frombuffer(chunk, np.uint8)
    quotes = np.flatnonzero(data == _QUOTE) if quoted else np.empty(0, np.int64)
    line_ends = np.flatnonzero(data == _NEWLINE) + 1
    row_lines = np.flatnonzero(quotes.searchsorted(line_ends) % 2 == 0)  # each row's last line
    if not len(row_lines) or not _stand_at_edges(quotes, data, separator):
        return None
    line_ends = line_ends[: row_lines[-1] + 1]
    first_row = chunk[: line_ends[row_lines[0]]].decode()
    cells = next(csv.reader([first_row], delimiter=separator, quotechar='"' if quoted else None))
    # pyarrow pads an empty line to a row, so far more cells than bytes would take memory.
    if not 0 < len(cells) <= min(MOST_COLUMNS, len(chunk) / len(row_lines)):
        return None
    try:
        table = _parsed(pa.py_buffer(chunk)[: line_ends[-1]], len(cells), separator, quoted)
    except pa.ArrowInvalid:
        return None
    columns = Columns([as_texts(column.chunk(0)) for column in table.columns])
    row_like = _row_like(data, line_ends, row_lines, separator, len(cells))
    return RegularRows(columns, int(line_ends[-1]), len(line_ends), row_like)


def _stand_at_edges(quotes: np.ndarray, data: np.ndarray, separator: str) -> bool:
    """Whether each quote opens a cell, closes one, or is half of a doubled quote."""
    may_adjoin = np.zeros(256, bool)
    may_adjoin[[_QUOTE, _NEWLINE, ord(separator)]] = True
    # Before the first byte, the index wraps round to the last line feed.
    before, after = data[quotes[::2] - 1], data[quotes[1::2] + 1]
    return bool(may_adjoin[before].all() and may_adjoin[after].all())


def _parsed(rows: pa.Buffer, width: int, separator: str, quoted: bool) -> pa.Table:
    names = list(map(str, range(width)))
    return pa.csv.read_csv(
        rows,
        pa.csv.ReadOptions(use_threads=False, block_size=rows.size + 1, column_names=names),
        pa.csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pa.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
        ),
    )


def _row_like(
    data: np.ndarray, line_ends: np.ndarray, row_lines: np.ndarray, separator: str, width: int
) -> np.ndarray:
    if len(row_lines) == len(line_ends):
        return np.empty(0, np.int64)
    separators = np.flatnonzero(data == ord(separator)).searchsorted(line_ends)
    has_text = np.diff(line_ends, prepend=0) > len('""\n')
    too_narrow = has_text & (np.diff(separators, prepend=0) < width - 1)
    narrow_lines = np.diff(np.cumsum(too_narrow)[row_lines], prepend=0)
    return np.flatnonzero((np.diff(row_lines, prepend=-1) > 1) & (narrow_lines == 0))
