"""Write records as CSV or JSON Lines, a batch of columns at a time. Text always stays text."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spamglove.classify.cells import Cells, Escapes, decimal_cells, joined
from spamglove.errors import InputError
from spamglove.lanes import ranges_of
from spamglove.messages.formulas import defused
from spamglove.model.verdicts import Choices
from spamglove.text.texts import Texts

Column = Sequence[str] | Choices | np.ndarray | Cells  # which are written as they are


class _Dialect(NamedTuple):
    """How a format writes a text between its quotes, and a missing number."""

    escaped: Callable[[Texts], Texts]
    missing: str


_doubled_quotes = Escapes(ranges_of('"'), {ord('"'): '""'})
_JSON_ESCAPES = {code: json.dumps(chr(code))[1:-1] for code in (*range(32), *b'"\\')}
_CSV = _Dialect(lambda texts: _doubled_quotes(defused(texts)), "")
_JSON = _Dialect(Escapes(((0, 31), *ranges_of('"\\')), _JSON_ESCAPES), "null")
_TRUTHS = Cells.of(Texts.of(["false", "true"]))
_SCORE_DECIMALS = 6
_BY_SUFFIX = {".csv": "csv", ".txt": "csv", "": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def format_for(path: str) -> str:
    """`csv` or `jsonl`, by an output file's suffix."""
    if (suffix := Path(path).suffix.lower()) not in _BY_SUFFIX:
        raise InputError(
            f"cannot write {suffix} files; name a .csv or .jsonl file, or give --format"
        )
    return _BY_SUFFIX[suffix]


def csv_header(names: Sequence[str]) -> bytes:
    """The first line of a CSV file."""
    if all(name.isidentifier() for name in names):
        return ",".join(names).encode() + b"\n"
    return to_csv({str(index): [name] for index, name in enumerate(names)})


def to_csv(columns: Mapping[str, Column], keep: np.ndarray | None = None) -> bytes:
    """Rows without a header. An apostrophe goes before text that a spreadsheet would run."""
    return _lines(columns, ["", *[","] * (len(columns) - 1), "\n"], _CSV, keep)


def to_json_lines(columns: Mapping[str, Column], keep: np.ndarray | None = None) -> bytes:
    """One object a line, with every text exact."""
    first, *others = map(json.dumps, columns)
    return _lines(columns, [f"{{{first}:", *(f",{key}:" for key in others), "}\n"], _JSON, keep)


def to_dicts(columns: Mapping[str, Column]) -> list[dict[str, Any]]:
    """One dictionary a record, with the values that JSON Lines would hold."""
    rows = zip(*map(_values, columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _values(column: Column) -> list[Any]:
    if isinstance(column, np.ndarray):
        return [None if value != value else value for value in _rounded(column).tolist()]  # NaN
    return column.tolist() if isinstance(column, Choices) else list(column)


def _rounded(numbers: np.ndarray) -> np.ndarray:
    return numbers.round(_SCORE_DECIMALS) if numbers.dtype.kind == "f" else numbers


def _lines(
    columns: Mapping[str, Column], marks: list[str], dialect: _Dialect, keep: np.ndarray | None
) -> bytes:
    """`marks` stand before, between and after the columns."""
    cells = [_cells(column, dialect) for column in columns.values()]
    if keep is not None:
        kept = np.flatnonzero(keep)
        cells = [column.take(kept) for column in cells]
    quotes = ("" if isinstance(c, np.ndarray | Cells) else '"' for c in columns.values())
    around = zip(marks, pairwise(["", *quotes, ""]), strict=True)
    opening, *endings = (closing + mark + opening for mark, (closing, opening) in around)
    return joined(cells, endings, opening)


def _cells(column: Column, dialect: _Dialect) -> Cells:
    if isinstance(column, Choices):
        return _cells(column.values, dialect).take(column.codes)
    if isinstance(column, Cells):
        return column
    if not isinstance(column, np.ndarray):
        return Cells.of(dialect.escaped(Texts.of(column)))
    if column.dtype == bool:
        return _TRUTHS.take(column)
    decimals = _SCORE_DECIMALS if column.dtype.kind == "f" else 0
    return decimal_cells(column, decimals, dialect.missing)
