"""Texts to and from pyarrow, whose strings have the same layout.

Arrays are made from buffers because `pa.array` would import pandas, which takes half a second.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from spamglove.text.texts import Texts


def as_array(strings: Sequence[str]) -> pa.Array:
    """The strings; without a copy, if they are `Texts` already."""
    texts = Texts.of(strings)
    buffers = [None, pa.py_buffer(texts.offsets), pa.py_buffer(texts.data)]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def spells_plainly(kind: pa.DataType) -> bool:
    """Whether `as_texts` takes values of this type: strings, and whole numbers."""
    return kind in (pa.string(), pa.large_string()) or bool(pa.types.is_integer(kind))


def as_texts(array: pa.Array) -> Texts:
    """Each value as a text, and a missing one as an empty text."""
    if array.type != pa.large_string():
        array = array.cast(pa.large_string())
    if array.null_count:
        array = array.fill_null(as_array([""])[0])
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    return Texts(data[bounds[0] : bounds[-1]].to_pybytes(), bounds - bounds[0])


def is_utf8(data: bytes) -> bool:
    """Whether these are whole, valid characters. It takes a tenth of the time of decoding them."""
    try:
        as_array(Texts(data, np.array([0, len(data)], np.int64))).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
