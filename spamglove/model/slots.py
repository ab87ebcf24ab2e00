"""Hashed features as lists of slots, whichever layout made them, and the sums of their weights."""

from typing import NamedTuple

import numpy as np

from spamglove.hashing import MULTIPLIER
from spamglove.jit import helper, kernel

# N-grams take the slots below FIRST_STRUCTURE, and are scaled down by their message's length.
FIRST_STRUCTURE = 819_200
_STRUCTURE_BITS = 13
SLOTS = FIRST_STRUCTURE + (1 << _STRUCTURE_BITS)
_PRIOR_FEATURES = 150  # so that one word cannot weigh too much in a very short message
_BLANK, _ZERO = b" 0"


class SlotWeights(NamedTuple):
    """A row for each slot, and a column for each decision.

    The n-grams' are whole numbers of their column's step, as int8: scoring waits on memory, and
    these stay in cache. A model from format 1 has float32, and steps of 1.
    """

    ngrams: np.ndarray
    steps: np.ndarray
    structure: np.ndarray


class Slots(NamedTuple):
    """Token `t` brings the features `slots[offsets[t]:offsets[t + 1]]`."""

    slots: np.ndarray
    offsets: np.ndarray
    messages: np.ndarray  # each message's first token

    def scales(self) -> np.ndarray:
        """The value of each n-gram, by message. Structure always has the value 1."""
        counts = np.diff(self.offsets[self.messages])
        return np.asarray(1 / np.sqrt(counts + _PRIOR_FEATURES))

    def message_sums(self, weights: SlotWeights) -> np.ndarray:
        """Each message's features times their weights."""
        return self._sums(weights, self.offsets[self.messages], self.scales())

    def token_sums(self, weights: SlotWeights) -> np.ndarray:
        """Each token's part of `message_sums`."""
        return self._sums(weights, self.offsets, np.repeat(self.scales(), np.diff(self.messages)))

    def _sums(self, weights: SlotWeights, bounds: np.ndarray, scales: np.ndarray) -> np.ndarray:
        sums = np.empty((len(scales), len(weights.steps)))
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
def combination_slot(key: int | np.integer) -> np.int64:
    """A slot in the upper half of structure, whose lower half is numbered by hand."""
    return FIRST_STRUCTURE + (1 << _STRUCTURE_BITS - 1) + top_bits(key, _STRUCTURE_BITS - 1)


@helper
def without_digit(char: int) -> int:
    """The character, with every digit read as 0."""
    return _ZERO if np.uint32(char - _ZERO) < 10 else char


@helper
def domain_key(chars: np.ndarray, start: int, end: int) -> np.uint64:
    """The hash of a domain or a suffix."""
    key = MULTIPLIER
    for i in range(start, end):
        key = chained(key, without_digit(chars[i]))
    return key


# The hashes of the 1- to 4-grams that end at the last character.
Window = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


@helper
def first_window() -> Window:
    """The window at the start of a text: just after a blank."""
    return np.uint64(_BLANK) * MULTIPLIER, np.uint64(1), np.uint64(2), np.uint64(3)


@helper
def slide(window: Window, char: int) -> tuple[Window, Window]:
    """The next window, and the hashes of the 2- to 5-grams that end with `char`."""
    code = np.uint64(without_digit(char))
    two, three = (window[0] + code) * MULTIPLIER, (window[1] + code) * MULTIPLIER
    four, five = (window[2] + code) * MULTIPLIER, (window[3] + code) * MULTIPLIER
    return (code * MULTIPLIER, two, three, four), (two, three, four, five)


@helper
def new_stamp(seen: np.ndarray, message: int) -> int:
    """The mark that this message leaves in `seen`, which is cleared only when marks run out."""
    if message and message % 255 == 0:
        for i in range(len(seen)):
            seen[i] = 0
    return message % 255 + 1


@kernel
def _sum_weights(
    slots: np.ndarray, bounds: np.ndarray, scales: np.ndarray, weights: SlotWeights, sums: np.ndarray
) -> None:
    """For each run of slots and each column, add up the weights, with the n-grams' scaled.

    It takes four columns at a time, so that a slot's row is fetched once and the sums overlap.
    """
    ngrams, steps, structure = weights
    last = len(steps) - 1
    for first in range(0, last + 1, 4):
        a, b = np.uint64(first), np.uint64(min(first + 1, last))
        c, d = np.uint64(min(first + 2, last)), np.uint64(min(first + 3, last))
        for run in range(len(scales)):
            # Whole numbers for int8 weights, which add up faster.
            sum_a = sum_b = sum_c = sum_d = ngrams[0, 0] * np.int64(0)
            rest_a = rest_b = rest_c = rest_d = 0.0
            for i in range(bounds[run], bounds[run + 1]):
                slot = slots[np.uint64(i)]
                if slot < FIRST_STRUCTURE:
                    sum_a, sum_b = sum_a + ngrams[slot, a], sum_b + ngrams[slot, b]
                    sum_c, sum_d = sum_c + ngrams[slot, c], sum_d + ngrams[slot, d]
                else:
                    row = structure[slot - FIRST_STRUCTURE]
                    rest_a, rest_b = rest_a + row[a], rest_b + row[b]
                    rest_c, rest_d = rest_c + row[c], rest_d + row[d]
            sums[run, a] = sum_a * steps[a] * scales[run] + rest_a
            sums[run, b] = sum_b * steps[b] * scales[run] + rest_b
            sums[run, c] = sum_c * steps[c] * scales[run] + rest_c
            sums[run, d] = sum_d * steps[d] * scales[run] + rest_d
