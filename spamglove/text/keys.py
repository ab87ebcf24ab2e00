"""Words as 64-bit keys: hashing them, and looking them up.

Models store these keys, so a change to the hash is a change to the model format.
"""

import sys
from collections.abc import Sequence
from functools import cache

import numpy as np

from spamglove.hashing import mixed, mixed_span
from spamglove.jit import helper, kernel
from spamglove.lanes import any_match, eight_bytes, places, prefetch_all
from spamglove.text import tokens
from spamglove.text.tokens import DIGITS, LINK, LONGEST_DIGITS, WORD, Tokens

MISSING, _DISPLACED = -1, -2
SEED = np.uint64(0x243F6A8885A308D3)
_LONGEST_RESPELLED = 20
_PACKED_LETTERS = 8
_ALL_BITS, _HIGH_BITS = np.uint64(2**64 - 1), np.uint64(0x8080808080808080)
_SLOTS_A_KEY = 8  # with more keys than this, reading the table in order beats missing the cache
_UNKNOWN_WORD = ((WORD, WORD),)  # a kind without the flag KNOWN
_BEYOND_ASCII = ((128, sys.maxunicode),)
_ONE, _THREE, _L, _I = b"13li"
_LETTER_FOR = np.arange(128, dtype=np.int32)
_LETTER_FOR[list(b"0134578@$")] = list(b"oieastbas")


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


@cache
def marker_keys() -> np.ndarray:
    """The keys of `tokens.MARKERS`."""
    return word_keys(tokens.MARKERS)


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

    def identify(self, batch: Tokens) -> None:
        """Give tokens their keys, reading "fr33" or "fere" as the word here that they stand for."""
        arrays = batch.chars, batch.char_spans, batch.kinds, batch.flags, batch.keys
        _give_keys(marker_keys(), *arrays)
        _find(self._slots, self._keys, self._size, batch.keys, batch.numbers)
        _respell(self._slots, self._keys, self._size > 0, batch.numbers, *arrays)


@helper
def span_key(chars: np.ndarray, start: int, end: int) -> np.uint64:
    """The key of `chars[start:end]`."""
    return mixed_span(SEED, chars, start, end)


@helper
def _packed_key(packed: np.uint64) -> np.uint64:
    """The key of a word whose letters are the bytes of a number, up to the last that is not 0."""
    key = SEED
    for _ in range(_PACKED_LETTERS):
        key = mixed(key, packed & np.uint64(255)) if packed else key
        packed >>= np.uint64(8)
    return key


@helper
def _span(char_spans: np.ndarray, token: int) -> tuple[int, int]:
    return char_spans[token, 0] + 0, char_spans[token, 1] + 0  # as 64-bit numbers


@helper
def _slot(slots: np.ndarray, stored: np.ndarray, key: np.uint64) -> np.uint64:
    """Where `key` is, or would go."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot] != MISSING and stored[np.uint32(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot


@helper
def _has(slots: np.ndarray, stored: np.ndarray, chars: np.ndarray, start: int, end: int) -> bool:
    return bool(slots[_slot(slots, stored, span_key(chars, start, end))] != MISSING)


@helper
def _undo_digits(
    slots: np.ndarray,
    stored: np.ndarray,
    chars: np.ndarray,
    start: int,
    end: int,
    trial: np.ndarray,
) -> bool:
    """Read digits as letters if that gives a known word, or if they are plainly a disguise."""
    size, letters, inside = end - start, 0, False
    for one in (_L, _I):
        letters = 0
        for i in range(size):
            char = chars[start + i]
            trial[i] = one if char == _ONE else _LETTER_FOR[char] if char < 128 else char
            if trial[i] < 97:
                return False
            letters += trial[i] == char
            inside |= i > 1 and trial[i] == char and trial[i - 1] != chars[start + i - 1]
        known = size > 2 and _has(slots, stored, trial, 0, size)
        if known:
            break
    doubled_e = letters > 1 and chars[end - 1] == chars[end - 2] == _THREE
    plain = (inside and letters > 3 and trial[0] == chars[start]) or doubled_e
    if known or plain:
        for i in range(size):
            chars[start + i] = trial[i]
    return known or plain


@helper
def _undo_swap(
    slots: np.ndarray, stored: np.ndarray, chars: np.ndarray, start: int, end: int
) -> None:
    """Swap two neighbouring letters back if that gives a known word."""
    for i in range(end - 2, start - 1, -1):
        chars[i], chars[i + 1] = chars[i + 1], chars[i]
        if _has(slots, stored, chars, start, end):
            return
        chars[i], chars[i + 1] = chars[i + 1], chars[i]


@kernel
def _give_keys(
    markers: np.ndarray,
    chars: np.ndarray,
    char_spans: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Fill `keys`, and flag the words that are ASCII."""
    # Most are short ASCII words. Packed into one number each, they are hashed side by side.
    others = np.empty(len(keys), np.uint8)
    for token in range(len(keys)):
        start, end = _span(char_spans, token)
        size = min(end - start, _PACKED_LETTERS)
        packed = eight_bytes(chars, start) if start + _PACKED_LETTERS <= len(chars) else _HIGH_BITS
        keys[token] = packed = packed & _ALL_BITS >> np.uint64(64 - 8 * size)
        others[token] = (kinds[token] >= LINK) | (end - start > size) | (packed & _HIGH_BITS != 0)
    for token in range(len(keys)):
        keys[token] = _packed_key(keys[token])
        flags[token] |= 0 if others[token] else tokens.ASCII
    for token in places(others, ((1, 1),)):
        start, end = _span(char_spans, token)
        if kinds[token] >= LINK:
            length = min(end - start, LONGEST_DIGITS) - 1 if kinds[token] == DIGITS else 0
            keys[token] = markers[kinds[token] - LINK + length]
        else:
            keys[token] = span_key(chars, start, end)
            flags[token] |= 0 if any_match(chars, start, end, _BEYOND_ASCII) else tokens.ASCII


@kernel
def _respell(
    slots: np.ndarray,
    stored: np.ndarray,
    any_stored: bool,
    numbers: np.ndarray,
    chars: np.ndarray,
    char_spans: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Respell in place the words whose number is MISSING, and flag those that are stored."""
    trial = np.empty(_LONGEST_RESPELLED, np.int32)
    for token in range(len(kinds)):
        flags[token] |= tokens.KNOWN * ((kinds[token] == WORD) & (numbers[token] != MISSING))
    for token in places(kinds | flags & np.uint8(tokens.KNOWN), _UNKNOWN_WORD):
        start, end = _span(char_spans, token)
        if not 2 < end - start <= _LONGEST_RESPELLED:
            continue
        if flags[token] & tokens.HAS_DIGIT:
            if _undo_digits(slots, stored, chars, start, end, trial):
                flags[token] |= tokens.DISGUISED
        elif end - start > 3 and any_stored:  # as often a slip as a disguise, so not flagged
            _undo_swap(slots, stored, chars, start, end)
        keys[token] = span_key(chars, start, end)
        numbers[token] = slots[_slot(slots, stored, keys[token])]
        if numbers[token] != MISSING:
            flags[token] |= tokens.KNOWN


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
        numbers[i] = slots[_slot(slots, stored, keys[i])]
