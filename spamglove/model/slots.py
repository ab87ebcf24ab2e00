"""Hashed features as lists of slots, whichever layout made them, and the sums of their weights."""

from typing import NamedTuple

import numpy as np

from spamglove.hashing import MULTIPLIER
from spamglove.jit import helper, kernel
from spamglove.lanes import LANES, first_bit, matches_before, sum_rows
from spamglove.memory import prefetch

# Structure takes the first slots. N-grams follow, and are scaled down by their message's length.
_STRUCTURE_BITS = 13
FIRST_NGRAM = 1 << _STRUCTURE_BITS
_PRIOR_FEATURES = 150  # so that one word cannot weigh too much in a very short message
_STRUCTURE = ((0, FIRST_NGRAM - 1),)
_BLANK, _ZERO = b" 0"


class SlotWeights(NamedTuple):
    """A row for each slot, and a column for each decision.

    `ngrams` holds int8 numbers of each column's step, because scoring waits on memory. It has a
    row for every slot of its layout, zero for structure, and then one for each word with all of
    that word's own features. A model from format 1 has float32, steps of 1, and no rows for words.
    """

    ngrams: np.ndarray
    steps: np.ndarray
    structure: np.ndarray


class Slots(NamedTuple):
    """Token `t` brings the features `slots[offsets[t]:offsets[t + 1]]`."""

    slots: np.ndarray
    offsets: np.ndarray
    messages: np.ndarray  # each message's first token
    counts: np.ndarray  # each message's features, with all those that a word's slot stands for

    def scales(self) -> np.ndarray:
        """The value of each n-gram, by message. Structure always has the value 1."""
        return np.asarray(1 / np.sqrt(self.counts + _PRIOR_FEATURES))

    def message_sums(self, weights: SlotWeights) -> np.ndarray:
        """Each message's features times their weights."""
        return self._sums(weights, self.offsets[self.messages], self.scales())

    def token_sums(self, weights: SlotWeights) -> np.ndarray:
        """Each token's part of `message_sums`."""
        return self._sums(weights, self.offsets, np.repeat(self.scales(), np.diff(self.messages)))

    def _sums(self, weights: SlotWeights, bounds: np.ndarray, scales: np.ndarray) -> np.ndarray:
        sums = np.empty((len(scales), len(weights.steps)))
        ngrams, steps = weights.ngrams.reshape(-1), tuple(weights.steps.tolist())
        _sum_weights(self.slots, bounds, scales, ngrams, steps, weights.structure, sums)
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
    return (1 << _STRUCTURE_BITS - 1) + top_bits(key, _STRUCTURE_BITS - 1)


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
def _add_structure(
    structure: np.ndarray, width: int, slots: np.ndarray, start: int, end: int, sums: np.ndarray
) -> None:
    for block in range(start, end, LANES):
        mask = matches_before(slots, block, end, _STRUCTURE)
        while mask:
            found, mask = slots[np.uint64(block + first_bit(mask))], mask & mask - 1
            for column in range(width):
                sums[column] += structure[found, column]


@kernel
def _sum_weights(
    slots: np.ndarray,
    bounds: np.ndarray,
    scales: np.ndarray,
    ngrams: np.ndarray,
    steps: tuple[float, ...],
    structure: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each run of slots, add up and scale the n-grams' weights, and add the structure's.

    `ngrams` is flat. The length of a tuple is part of its type, so the width is compiled in.
    """
    width = len(steps)
    for run in range(len(scales)):
        start, end = bounds[run], bounds[run + 1]
        for i in range(end, bounds[min(run + 2, len(scales))]):  # the next run's rows
            prefetch(ngrams, slots[np.uint64(i)] * width)
        totals = sum_rows(ngrams, steps, slots, start, end)
        for column in range(width):
            sums[run, column] = totals[column] * (steps[column] * scales[run])
        _add_structure(structure, width, slots, start, end, sums[run])
