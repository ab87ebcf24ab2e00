"""What the hashes share. Models store hashes, so a change here is a change to their format."""

import numpy as np

from spamglove.jit import helper

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads bits well


@helper
def mixed(key: np.uint64, value: int | np.integer) -> np.uint64:
    """The hash `key`, extended by one more value."""
    key = (key ^ np.uint64(value)) * MULTIPLIER
    return key ^ key >> np.uint64(32)


@helper
def mixed_span(key: np.uint64, values: np.ndarray, start: int, end: int) -> np.uint64:
    """The hash `key`, extended by `values[start:end]`."""
    for i in range(start, end):
        key = mixed(key, values[np.uint64(i)])
    return key
