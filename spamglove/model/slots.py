"""Hashed features as lists of slots, whichever layout made them, and the sums of their weights."""

from typing import NamedTuple

import numpy as np

from spamglove.hashing import MULTIPLIER
from spamglove.jit import helper, kernel

_CHAR_BITS, _WORD_BITS, _SHAPE_BITS, _STRUCTURE_BITS = 19, 18, 15, 13
_FIRST_WORD = 1 << _CHAR_BITS
_FIRST_SHAPE = _FIRST_WORD + (1 << _WORD_BITS)
FIRST_STRUCTURE = _FIRST_SHAPE + (1 << _SHAPE_BITS)
SLOTS = FIRST_STRUCTURE + (1 << _STRUCTURE_BITS)
FAMILIES = {
    "characters": slice(0, _FIRST_WORD),  # 2- to 5-grams, with every digit read as 0
    "words": slice(_FIRST_WORD, _FIRST_SHAPE),  # 1- and 2-grams, and links' domains
    "shapes": slice(_FIRST_SHAPE, FIRST_STRUCTURE),  # 2- and 3-grams of case and punctuation
    "structure": slice(FIRST_STRUCTURE, SLOTS),  # markers, disguises, and how links are built
}
_PRIOR_FEATURES = 150  # so that one word cannot weigh too much in a very short message
_BLANK, _ZERO = b" 0"


class Slots(NamedTuple):
    """Token `t` brings the features `slots[offsets[t]:offsets[t + 1]]`."""

    slots: np.ndarray
    offsets: np.ndarray
    messages: np.ndarray  # each message's first token

    def scales(self) -> np.ndarray:
        """The value of each n-gram, by message. Structure always has the value 1."""
        counts = np.diff(self.offsets[self.messages])
        return np.asarray(1 / np.sqrt(counts + _PRIOR_FEATURES))

    def message_sums(self, weights: np.ndarray) -> np.ndarray:
        """Each message's features times `weights`, which has a row for each slot."""
        return self._sums(weights, self.offsets[self.messages], self.scales())

    def token_sums(self, weights: np.ndarray) -> np.ndarray:
        """Each token's part of `message_sums`."""
        return self._sums(weights, self.offsets, np.repeat(self.scales(), np.diff(self.messages)))

    def _sums(self, weights: np.ndarray, bounds: np.ndarray, scales: np.ndarray) -> np.ndarray:
        sums = np.empty((len(scales), weights.shape[1]))
        _sum_weights(self.slots, bounds, scales, weights, sums)
        return sums


@helper
def emit(slots: np.ndarray, n: int, slot: int | np.integer) -> int:
    """Append a slot to the `n` so far, and return their new number."""
    slots[np.uint64(n)] = slot
    return n + 1


@helper
def chained(key: np.uint64, value: int | np.integer) -> np.uint64:
    """The hash of a sequence, extended by one more value."""
    return (key * MULTIPLIER >> np.uint64(7)) + np.uint64(value)


@helper
def top_bits(key: int | np.integer, bits: int) -> np.int64:
    """A number of this many bits from any hash."""
    return np.int64(np.uint64(key) * MULTIPLIER >> np.uint64(64 - bits))


@helper
def word_slot(key: np.uint64) -> np.int64:
    """The slot of a word, a pair of words or a domain."""
    return _FIRST_WORD + top_bits(key, _WORD_BITS)


@helper
def shape_slot(key: np.uint64) -> np.int64:
    """The slot of a run of shapes."""
    return _FIRST_SHAPE + top_bits(key, _SHAPE_BITS)


@helper
def combination_slot(key: int | np.integer) -> np.int64:
    """A slot in the upper half of structure, whose lower half is numbered by hand."""
    return FIRST_STRUCTURE + (1 << _STRUCTURE_BITS - 1) + top_bits(key, _STRUCTURE_BITS - 1)


@helper
def without_digit(char: int) -> int:
    """The character, with every digit read as 0."""
    return _ZERO if np.uint32(char - _ZERO) < 10 else char


@helper
def domain_slot(chars: np.ndarray, start: int, end: int) -> np.int64:
    """The slot of a domain or a suffix."""
    key = MULTIPLIER
    for i in range(start, end):
        key = chained(key, without_digit(chars[i]))
    return word_slot(key)


# The hashes of the 1- to 4-grams that end at the last character.
Window = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


@helper
def first_window() -> Window:
    """The window at the start of a text: just after a blank."""
    return np.uint64(_BLANK) * MULTIPLIER, np.uint64(1), np.uint64(2), np.uint64(3)


@helper
def emit_character(slots: np.ndarray, n: int, window: Window, char: int) -> tuple[int, Window]:
    """Append the 2- to 5-grams that end with `char`. Each extends a shorter one in the window."""
    code, shift = np.uint64(without_digit(char)), np.uint64(64 - _CHAR_BITS)
    two, three = (window[0] + code) * MULTIPLIER, (window[1] + code) * MULTIPLIER
    four, five = (window[2] + code) * MULTIPLIER, (window[3] + code) * MULTIPLIER
    n = emit(slots, n, two >> shift)
    n = emit(slots, n, three >> shift)
    n = emit(slots, n, four >> shift)
    n = emit(slots, n, five >> shift)
    return n, (code * MULTIPLIER, two, three, four)


@kernel
def _sum_weights(
    slots: np.ndarray, bounds: np.ndarray, scales: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    """For each run of slots and each column, add up the weights, with the n-grams' scaled."""
    for run in range(len(scales)):
        for column in range(weights.shape[1]):
            ngrams, structure = 0.0, 0.0
            for i in range(bounds[run], bounds[run + 1]):
                slot = slots[np.uint64(i)]
                if slot < FIRST_STRUCTURE:
                    ngrams += weights[slot, np.uint64(column)]
                else:
                    structure += weights[slot, np.uint64(column)]
            sums[run, column] = ngrams * scales[run] + structure
