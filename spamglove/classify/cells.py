"""Columns as the bytes of their cells, and cells joined into lines."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spamglove.jit import kernel
from spamglove.lanes import Ranges, places
from spamglove.memory import copy
from spamglove.text.texts import Texts

_NUMBER_BYTES = 24
_ZERO, _POINT, _MINUS = b"0.-"


class Cells(NamedTuple):
    """Cell `i` is the `sizes[i]` bytes of `data` from `starts[i]`."""

    data: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, texts: Texts) -> "Cells":
        """A cell for each text."""
        return cls(np.frombuffer(texts.data, np.uint8), texts.offsets[:-1], texts.sizes)

    def take(self, rows: np.ndarray) -> "Cells":
        """These cells, in this order."""
        return Cells(self.data, self.starts.take(rows), self.sizes.take(rows))

    def copy_to(self, out: np.ndarray, places: np.ndarray) -> None:
        """Write each cell at its place."""
        nothing = np.frombuffer(b"", np.uint8)
        _append_cells(nothing, *self, nothing, places.copy(), out)


class Escapes:
    """Replaces the ASCII characters in `ranges`, each by its text in `replacements`."""

    def __init__(self, ranges: Ranges, replacements: Mapping[int, str]) -> None:
        self._ranges = ranges
        self._replacements = Cells.of(Texts.of(replacements.get(code, "") for code in range(128)))

    def __call__(self, texts: Texts) -> Texts:
        data = np.frombuffer(texts.data, np.uint8)
        found = places(data, self._ranges)
        if not len(found):
            return texts
        starts = np.append(0, found + 1)
        between = Cells(data, starts, np.append(found, len(data)) - starts)
        replacements = self._replacements.take(np.append(data[found], ord(" ")))  # none at the end
        growth = np.append(0, np.cumsum(replacements.sizes - 1))
        offsets = texts.offsets + growth[found.searchsorted(texts.offsets)]
        return Texts(joined([between, replacements], ["", ""]), offsets)


def decimal_cells(numbers: np.ndarray, decimals: int, missing: str = "") -> Cells:
    """Rounded numbers of up to 15 digits, without zeros at the end. NaN becomes `missing`."""
    end = len(numbers) * _NUMBER_BYTES
    data = np.empty(end + len(missing), np.uint8)
    data[end:] = list(missing.encode())
    cells = Cells(data, np.full(len(numbers), end), np.full(len(numbers), len(missing)))
    _write_decimals(np.rint(numbers * 10.0**decimals), decimals, *cells)
    data.flags.writeable = False  # as the bytes of texts are, so one kernel serves both
    return cells


def joined(columns: Sequence[Cells], endings: Sequence[str], opening: str = "") -> bytes:
    """For each row: `opening`, and then each column's cell followed by its ending."""
    marks = [np.frombuffer(mark.encode(), np.uint8) for mark in (opening, *endings)]
    sizes = np.full(len(columns[0].sizes), sum(map(len, marks)))
    for column in columns:
        sizes += column.sizes
    out, cursors = np.empty(sizes.sum(), np.uint8), np.cumsum(sizes) - sizes
    before = marks[0]
    for column, after in zip(columns, marks[1:], strict=True):
        _append_cells(before, *column, after, cursors, out)
        before = before[:0]
    return out.tobytes()


@kernel
def _append_cells(
    before: np.ndarray,
    data: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    after: np.ndarray,
    cursors: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write each cell between two marks at its row's cursor, and move the cursor on."""
    for row in range(len(cursors)):
        at = cursors[row]
        if len(before):
            copy(before, 0, len(before), out, at)
        copy(data, starts[row], sizes[row], out, at + len(before))
        at += len(before) + sizes[row]
        copy(after, 0, len(after), out, at)
        cursors[row] = at + len(after)


@kernel
def _write_decimals(
    numbers: np.ndarray, decimals: int, data: np.ndarray, starts: np.ndarray, sizes: np.ndarray
) -> None:
    """Write each whole number over `10**decimals`, backwards from the end of its room."""
    ten = np.uint64(10)
    for row in range(len(numbers)):
        if np.isnan(numbers[row]):
            continue
        rest = np.uint64(abs(numbers[row]))
        start = end = (row + 1) * _NUMBER_BYTES
        for _ in range(decimals):
            start, digit, rest = start - 1, rest % ten, rest // ten
            data[np.uint64(start)] = _ZERO + np.int64(digit)
            end -= (digit == 0) & (end == start + 1)
        if end > start:
            start -= 1
            data[np.uint64(start)] = _POINT
        while True:
            start, digit, rest = start - 1, rest % ten, rest // ten
            data[np.uint64(start)] = _ZERO + np.int64(digit)
            if not rest:
                break
        if numbers[row] < 0:
            start -= 1
            data[np.uint64(start)] = _MINUS
        starts[row], sizes[row] = start, end - start
