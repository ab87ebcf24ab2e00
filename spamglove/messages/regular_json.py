"""Parse regular JSON Lines with pyarrow: one flat object a line, with the keys of the first few."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.json

from spamglove.messages.arrow import as_texts, spells_plainly
from spamglove.messages.limits import MOST_COLUMNS, check_json
from spamglove.text.texts import Texts

_OPEN, _CLOSE, _NEWLINE = b"{}\n"
_SAMPLE_LINES = 20
_TYPES = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


class RegularObjects:
    """The objects of a chunk, by key."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self.keys: list[str] = table.column_names
        self.size: int = table.num_rows
        self.complete = not any(column.null_count for column in table.columns)

    def spells(self, key: str) -> bool:
        """Whether `texts` has this key's values as the file spells them."""
        return key in self.keys and spells_plainly(self._table.field(key).type)

    def texts(self, key: str) -> Texts:
        """A key's values, empty where an object has none."""
        return as_texts(self._table.column(key).chunk(0))


def regular_objects(chunk: bytes) -> RegularObjects | None:
    """The objects in a chunk of whole lines, or None unless they are regular."""
    data = np.frombuffer(chunk, np.uint8)
    ends = np.flatnonzero(data == _NEWLINE)
    starts = np.append(0, ends[:-1] + 1)
    if (data[starts] != _OPEN).any() or (data[ends - 1] != _CLOSE).any():
        return None
    try:
        schema = _schema(chunk[: ends[:_SAMPLE_LINES][-1]].decode().split("\n"))
        # Far more cells than bytes would be nearly all missing, and still take memory.
        if not schema or len(schema) > min(MOST_COLUMNS, len(chunk) / len(ends)):
            return None
        table = pa.json.read_json(
            pa.py_buffer(chunk),
            pa.json.ReadOptions(use_threads=False, block_size=len(chunk) + 1),
            pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)  # half of an emoji is not UTF-8
    except (ValueError, RecursionError):  # pyarrow's errors are ValueErrors too
        return None
    return RegularObjects(table) if table.num_rows == len(ends) else None


def _schema(lines: list[str]) -> pa.Schema | None:
    """Given the types, pyarrow takes no string for a date. None if a value is not flat."""
    kinds: dict[str, type] = {}
    for line in lines:
        check_json(line)
        for key, value in json.loads(line).items():
            if value is None:
                kinds.setdefault(key, str)
            elif type(value) in _TYPES:
                kinds[key] = type(value)
            else:
                return None
    return pa.schema({key: _TYPES[kind] for key, kind in kinds.items()})
