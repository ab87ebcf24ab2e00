"""Texts kept compressed, because a log's take more room than all else, and few are shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from spamglove.classify.cells import Cells
from spamglove.text.texts import Texts

_CODEC = "zstd"


class PackedTexts(NamedTuple):
    """A batch of `Texts`."""

    data: bytes
    offsets: np.ndarray

    @classmethod
    def of(cls, texts: Texts) -> "PackedTexts":
        """Compress the texts."""
        return cls(pa.compress(texts.data, _CODEC, asbytes=True), texts.offsets)

    def unpacked(self) -> Texts:
        """The texts as they were."""
        data = pa.decompress(self.data, int(self.offsets[-1]), _CODEC, asbytes=True)
        return Texts(data, self.offsets)


def take_texts(batches: Sequence[PackedTexts], rows: np.ndarray) -> pa.Array:
    """The texts of these rows, which count on through the batches."""
    sizes = [np.diff(batch.offsets) for batch in batches]
    offsets = np.append(0, np.cumsum(np.concatenate(sizes)[rows]))
    data, order = np.empty(offsets[-1], np.uint8), np.argsort(rows)
    firsts = np.cumsum([0, *map(len, sizes)])
    places = np.split(order, np.searchsorted(rows[order], firsts[1:-1]))
    for batch, first, own in zip(batches, firsts, places, strict=False):
        if len(own):
            Cells.of(batch.unpacked()).take(rows[own] - first).copy_to(data, offsets[own])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(rows), buffers)
