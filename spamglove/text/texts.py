"""A batch of texts in the layout that the kernels read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import overload

import numpy as np

from spamglove.errors import InputTypeError

_STARTS_SPACE = bytes({chr(code).encode()[0] for code in range(0x3001) if chr(code).isspace()})


@dataclass(frozen=True)
class Texts(Sequence[str]):
    """Valid UTF-8 texts laid end to end: text `i` is `data[offsets[i]:offsets[i + 1]]`."""

    data: bytes
    offsets: np.ndarray

    @classmethod
    def of(cls, texts: "Iterable[str] | Texts") -> "Texts":
        """Pack strings. A lone surrogate, which UTF-8 cannot hold, becomes `?`."""
        if isinstance(texts, Texts):
            return texts
        if isinstance(texts, str | bytes):
            raise InputTypeError("expected a list of messages, not one string; write [text]")
        if getattr(texts, "ndim", 1) != 1 or isinstance(texts, Mapping):
            raise InputTypeError(
                "expected one column of messages, not a table; write table['text']"
            )
        try:
            strings = list(texts)
            whole = "".join(strings)
        except TypeError as error:
            raise InputTypeError(
                "every message must be a string; replace missing ones by ''"
            ) from error
        offsets = np.zeros(len(strings) + 1, np.int64)
        if whole.isascii():
            data, sizes = whole.encode(), map(len, strings)
        else:
            encoded = [text.encode("utf-8", "replace") for text in strings]
            data, sizes = b"".join(encoded), map(len, encoded)
        np.cumsum(np.fromiter(sizes, np.int64, len(strings)), out=offsets[1:])
        return cls(data, offsets)

    @classmethod
    def of_lines(cls, lines: bytes) -> "Texts":
        """Split valid UTF-8 in which every line ends with a line feed."""
        ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n"))
        offsets = np.zeros(len(ends) + 1, np.int64)
        np.subtract(ends, np.arange(len(ends)), out=offsets[1:])
        return cls(lines.replace(b"\n", b""), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Texts": ...
    def __getitem__(self, index: int | slice) -> "str | Texts":
        if isinstance(index, slice):  # without a step
            first, last, _ = index.indices(len(self))
            bounds = self.offsets[first : max(first, last) + 1]
            return Texts(self.data[bounds[0] : bounds[-1]], bounds - bounds[0])
        return self.data[self.offsets[index] : self.offsets[index + 1]].decode()

    def __iter__(self) -> Iterator[str]:
        return (self.data[start:end].decode() for start, end in pairwise(self.offsets.tolist()))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The length of each text in bytes."""
        return self.offsets[1:] - self.offsets[:-1]

    def rows_starting_with(self, first_bytes: bytes) -> np.ndarray:
        """The rows of the texts that start with one of these bytes."""
        wanted, filled = np.zeros(256, bool), np.flatnonzero(self.sizes)
        wanted[list(first_bytes)] = True
        return filled[wanted[np.frombuffer(self.data, np.uint8)[self.offsets[filled]]]]

    def blank(self) -> np.ndarray:
        """Whether each text holds nothing but white space."""
        blank = self.sizes == 0
        for row in self.rows_starting_with(_STARTS_SPACE).tolist():
            blank[row] = self[row].isspace()
        return np.asarray(blank)

    def select(self, keep: np.ndarray) -> "Texts":
        """The texts where the mask `keep` is true."""
        sizes = self.sizes
        data = self.data
        if sizes[~keep].any():
            data = np.frombuffer(data, np.uint8)[np.repeat(keep, sizes)].tobytes()
        return Texts(data, np.concatenate([[0], np.cumsum(sizes[keep])]))

    def shortened(self, indices: list[int], length: int = 0) -> "Texts":
        """The same texts, with these ones cut to `length` characters."""
        if not indices:
            return self
        cut = set(indices)
        return Texts.of(text[:length] if i in cut else text for i, text in enumerate(self))

    def batches(self, size: int = 1 << 19) -> "list[Texts]":
        """Cut into batches of about `size` bytes, so that each pass over one stays in cache."""
        if len(self.data) <= size:
            return [self]
        cuts = np.searchsorted(self.offsets, np.arange(0, len(self.data), size))
        bounds = np.unique(np.append(cuts, len(self)))
        return [self[first:last] for first, last in pairwise(bounds)]
