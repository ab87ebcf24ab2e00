"""Words as 64-bit keys: hashing them, and looking them up.

Models store these keys, so a change to the hash is a change to the model format.
"""

from collections.abc import Sequence

import numpy as np

from spamglove.hashing import mixed_span
from spamglove.jit import helper, kernel
from spamglove.lanes import places
from spamglove.memory import prefetch_all

MISSING, _DISPLACED = -1, -2
SEED = np.uint64(0x243F6A8885A308D3)
Table = tuple[np.ndarray, np.ndarray]  # the number in each slot, and the key of each number
_SLOTS_A_KEY = 8  # with more keys than this, reading the table in order beats missing the cache


def span_keys(chars: np.ndarray, char_spans: np.ndarray) -> np.ndarray:
    """The key of each (start, end) span of code points."""
    keys = np.empty(len(char_spans), np.uint64)
    _span_keys(chars, np.ascontiguousarray(char_spans, np.int32), keys)
    return keys


def word_keys(words: Sequence[str]) -> np.ndarray:
    """The key of each word, as it is spelled."""
    chars = np.frombuffer("".join(words).encode("utf-32-le"), np.int32).copy()
    bounds = np.cumsum([0, *map(len, words)])
    return span_keys(chars, np.column_stack([bounds[:-1], bounds[1:]]))


class KeyIndex:
    """Numbers distinct keys in the order they were first added."""

    def __init__(self, keys: np.ndarray | None = None) -> None:
        self._keys = np.zeros(1, np.uint64)
        self._slots = np.full(2, MISSING, np.int32)
        self._size = 0
        if keys is not None:
            self.add(keys)

    def __len__(self) -> int:
        return self._size

    @property
    def keys(self) -> np.ndarray:
        """The keys, by number."""
        return self._keys[: self._size]

    def add(self, keys: np.ndarray) -> np.ndarray:
        """The number of each key, giving new keys the next ones."""
        if self._size + len(keys) > len(self._keys):
            known, capacity = self.keys, 1 << (self._size + len(keys)).bit_length()
            self._keys = np.empty(capacity, np.uint64)
            self._slots = np.full(2 * capacity, MISSING, np.int32)
            self._size = 0
            self.add(known)
        numbers = np.empty(len(keys), np.int32)
        self._size = _add(self._slots, self._keys, self._size, keys, numbers)
        return numbers

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The number of each key, or MISSING."""
        numbers = np.empty(len(keys), np.int32)
        _find(self._slots, self._keys, self._size, keys, numbers)
        return numbers

    @property
    def table(self) -> Table:
        """What `number_of` takes."""
        return self._slots, self._keys


@helper
def span_key(chars: np.ndarray, start: int, end: int) -> np.uint64:
    """The key of `chars[start:end]`."""
    return mixed_span(SEED, chars, start, end)


@helper
def _slot(slots: np.ndarray, stored: np.ndarray, key: np.uint64) -> np.uint64:
    """Where `key` is, or would go."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot] != MISSING and stored[np.uint32(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@helper
def number_of(table: Table, key: np.uint64) -> int:
    """The number of one key, or MISSING."""
    slots, stored = table
    return slots[_slot(slots, stored, key)]


@kernel
def _span_keys(chars: np.ndarray, char_spans: np.ndarray, keys: np.ndarray) -> None:
    """Hash each span."""
    for i in range(len(keys)):
        keys[i] = span_key(chars, char_spans[i, 0], char_spans[i, 1])


@kernel
def _add(
    slots: np.ndarray, stored: np.ndarray, size: int, keys: np.ndarray, numbers: np.ndarray
) -> int:
    """Number the keys, storing the new ones. Returns how many are stored now."""
    for i in range(len(keys)):
        slot = _slot(slots, stored, keys[i])
        if slots[slot] == MISSING:
            slots[slot], stored[size] = size, keys[i]
            size += 1
        numbers[i] = slots[slot]
    return size


@kernel
def _find(
    slots: np.ndarray, stored: np.ndarray, size: int, keys: np.ndarray, numbers: np.ndarray
) -> None:
    """Look each key up. The first try has no branch, so that many wait for memory at once."""
    if len(keys) > len(slots) // _SLOTS_A_KEY:
        prefetch_all(slots)
        prefetch_all(stored[:size])
    last_slot = np.uint64(len(slots) - 1)
    for i in range(len(keys)):
        number = slots[keys[i] & last_slot]
        is_another = (number != MISSING) & (stored[number] != keys[i])
        numbers[i] = number + is_another * (_DISPLACED - number)
    for i in places(numbers, ((_DISPLACED, _DISPLACED),)):
        numbers[i] = number_of((slots, stored), keys[i])
