"""Check a model's arrays. Compiled kernels index with them, and check no bounds."""

from collections.abc import Mapping

import numpy as np

from spamglove.text.keys import KeyIndex


def check_array(name: str, array: np.ndarray, dtype: str, *shape: int | None) -> None:
    """Refuse another type or shape, or a number that is not finite. None stands for any size."""
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise ValueError(f"{name} holds {array.dtype}, not contiguous {np.dtype(dtype)}")
    sizes_fit = (wanted in (None, size) for size, wanted in zip(array.shape, shape, strict=True))
    if array.ndim != len(shape) or not all(sizes_fit):
        raise ValueError(f"{name} has the shape {array.shape}, not {shape}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")


def stored_keys(arrays: Mapping[str, np.ndarray], name: str) -> KeyIndex:
    """An index of the stored keys with this name, in their order."""
    keys = arrays[name]
    check_array(name, keys, "<u8", None)
    index = KeyIndex(keys)
    if len(index) < len(keys):
        raise ValueError(f"{name} repeats a word")
    return index
