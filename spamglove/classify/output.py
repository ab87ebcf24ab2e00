"""Write records as CSV or JSON Lines, a batch of columns at a time. Text always stays text."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from spamglove.errors import InputError
from spamglove.messages.formulas import defused
from spamglove.model.verdicts import Choices
from spamglove.text.texts import Texts


class RawJson(list[str]):
    """A column whose values are JSON already."""


Column = Texts | Sequence[str] | Choices | np.ndarray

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
    arrays = [_array(column, for_json=False) for column in columns.values()]
    table, sink = pa.Table.from_arrays(arrays, list(columns)), pa.BufferOutputStream()
    options = pa.csv.WriteOptions(include_header=False)
    pa.csv.write_csv(table if keep is None else table.filter(_numbers(keep)), sink, options)
    return bytes(sink.getvalue().to_pybytes())


def to_json_lines(columns: Mapping[str, Column], keep: np.ndarray | None = None) -> bytes:
    """One object a line, with every text exact."""
    parts, before = [], "{"
    for name, column in columns.items():
        quote = "" if isinstance(column, np.ndarray | RawJson) else '"'
        values = _array(column, for_json=True).cast(pa.large_string())
        if values.null_count:
            values = pc.coalesce(values, _scalar("null"))
        parts += [_scalar(f"{before}{json.dumps(name)}:{quote}"), values]
        before = f"{quote},"
    lines = pc.binary_join_element_wise(*parts, _scalar(before[:-1] + "}\n"), _scalar(""))
    lines = lines if keep is None else lines.filter(_numbers(keep))
    if not len(lines):
        return b""
    _, offsets, data = lines.buffers()
    return bytes(data[: np.frombuffer(offsets, np.int64)[len(lines)]].to_pybytes())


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


def _array(column: Column, for_json: bool) -> pa.Array:
    if isinstance(column, np.ndarray):
        return _numbers(_rounded(column))
    if isinstance(column, Choices):
        return _array(column.values, for_json).take(_numbers(column.codes.astype(np.int32)))
    texts = Texts.of(column)
    if not for_json:
        return _strings(defused(texts))
    return _strings(texts) if isinstance(column, RawJson) else _json_escaped(texts)


# Arrays are made from buffers because pa.array would import pandas, which takes half a second.
def _numbers(values: np.ndarray) -> pa.Array:
    """An array in which NaN is missing."""
    present = None
    if values.dtype.kind == "f" and (missing := np.isnan(values)).any():
        present = pa.py_buffer(np.packbits(~missing, bitorder="little"))
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [present, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _strings(texts: Texts) -> pa.Array:
    buffers = [None, pa.py_buffer(texts.offsets), pa.py_buffer(texts.data)]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def _scalar(text: str) -> pa.Scalar:
    return _strings(Texts.of([text]))[0]


def _json_escaped(texts: Texts) -> pa.Array:
    array, data = _strings(texts), np.frombuffer(texts.data, np.uint8)
    for code in [*b'\\"', *np.unique(data[data < 32]).tolist()]:
        if code in texts.data:
            array = pc.replace_substring(array, chr(code), json.dumps(chr(code))[1:-1])
    return array
