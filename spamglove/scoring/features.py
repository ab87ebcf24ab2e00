"""Hashed features: character and word n-grams, and the structure of what cleaning removed.

Models store a weight for each slot, so a change to these hashes is a change to the model format.
"""

from typing import Any, NamedTuple

import numpy as np

from spamglove.jit import helper, kernel, vector_kernel
from spamglove.text import links, tokens
from spamglove.text.tokens import EMAIL, LINK, SYMBOL, WORD, Tokens

_CHAR_BITS, _WORD_BITS, _SHAPE_BITS, _STRUCTURE_BITS = 19, 18, 15, 13
_FIRST_WORD = 1 << _CHAR_BITS
_FIRST_SHAPE = _FIRST_WORD + (1 << _WORD_BITS)
FIRST_STRUCTURE = _FIRST_SHAPE + (1 << _SHAPE_BITS)
SLOTS = FIRST_STRUCTURE + (1 << _STRUCTURE_BITS)
FAMILIES = {
    "characters": slice(0, _FIRST_WORD),  # 1- to 5-grams, with every digit read as 0
    "words": slice(_FIRST_WORD, _FIRST_SHAPE),  # 1- and 2-grams, and links' domains
    "shapes": slice(_FIRST_SHAPE, FIRST_STRUCTURE),  # 2- and 3-grams of case and punctuation
    "structure": slice(FIRST_STRUCTURE, SLOTS),  # markers, disguises, and how links are built
}

_LONGEST_NGRAM = 5
_PRIOR_FEATURES = 150  # so that one word cannot weigh too much in a very short message
_MOST_A_TOKEN, _MOST_A_LINK = 6, len(links.FLAG_NAMES) + 3
_LINK_FLAGS = len(links.FLAG_NAMES)
_KIND_SLOTS, _DISGUISE_SLOT, _COMBINATION_SLOTS = 32, 48, 1 << _STRUCTURE_BITS - 1
_CASE = tokens.CAPITALISED | tokens.SHOUTED
_MIX = np.uint64(0x9E3779B97F4A7C15)
_BLANK, _ZERO, _NINE = b" 09"


class Features(NamedTuple):
    """Token `t` brings the features `slots[offsets[t]:offsets[t + 1]]`."""

    slots: np.ndarray
    offsets: np.ndarray


def hash_features(batch: Tokens) -> Features:
    """A feature counts once in a message, for the token in which it first ends."""
    count = len(batch.kinds)
    most = _LONGEST_NGRAM * (len(batch.chars) + count) + _MOST_A_TOKEN * count
    slots = np.empty(most + _MOST_A_LINK * len(batch.links) + 1, np.uint32)
    offsets, seen = np.zeros(count + 1, np.int64), np.zeros(SLOTS, np.uint8)
    arrays = batch.offsets, batch.kinds, batch.flags, batch.keys, batch.places, batch.chars
    _hash_features(*arrays, batch.links, seen, slots, offsets)
    return Features(slots[: offsets[-1]], offsets)


def ngram_scale(feature_counts: np.ndarray) -> np.ndarray:
    """The value of each n-gram in a message with this many features. Structure is never scaled."""
    return np.asarray(1 / np.sqrt(feature_counts + _PRIOR_FEATURES))


def sum_weights(slots: np.ndarray, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each run of slots, the sum of its n-grams' weights and of its structure's."""
    sums = np.empty((2, len(bounds) - 1))
    _sum_weights(slots, bounds, weights, sums)
    return sums


@vector_kernel
def _sum_weights(
    slots: np.ndarray, bounds: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    for run in range(len(bounds) - 1):
        total, structure = 0.0, 0.0
        for i in range(bounds[run], bounds[run + 1]):
            slot = slots[np.uint64(i)]
            total += weights[slot]
            structure += weights[slot] if slot >= FIRST_STRUCTURE else 0.0
        sums[0, run], sums[1, run] = total - structure, structure


@helper
def _slot(key: Any, bits: int) -> np.int64:
    return np.int64(np.uint64(key) * _MIX >> np.uint64(64 - bits))


@helper
def _then(key: Any, value: Any) -> np.uint64:
    return (np.uint64(key) * _MIX >> np.uint64(7)) + np.uint64(value)


@helper
def _span_slot(chars: np.ndarray, start: int, end: int) -> np.int64:
    key = _MIX
    for i in range(start, end):
        key = _then(key, _ZERO if _ZERO <= chars[i] <= _NINE else chars[i])
    return _FIRST_WORD + _slot(key, _WORD_BITS)


@helper
def _emit(slots: np.ndarray, n: int, seen: np.ndarray, stamp: int, slot: Any) -> int:
    """Append a slot unless this message already has it, without a branch."""
    slots[np.uint64(n)] = slot
    n += seen[np.uint64(slot)] != stamp
    seen[np.uint64(slot)] = stamp
    return n


@kernel
def _hash_features(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    places: np.ndarray,
    chars: np.ndarray,
    link_rows: np.ndarray,
    seen: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
) -> None:
    n, link = 0, 0
    for message in range(len(message_offsets) - 1):
        stamp = message % 255 + 1
        if stamp == 1 and message:
            seen[:] = 0
        one, two, three, four = np.uint64(_BLANK), np.uint64(1), np.uint64(2), np.uint64(3)
        last_word, last_shape, last_shapes = np.uint64(0), np.uint64(0), np.uint64(0)
        stop = message_offsets[message + 1]
        for token in range(message_offsets[message], stop):
            start, end, kind, key = places[token, 0], places[token, 1], kinds[token], keys[token]
            spaced = token + 1 == stop or places[token + 1, 0] > end
            if kind in (LINK, EMAIL):
                row, link = link_rows[link], link + 1
                end = min(end, row[links.PATH] + 1)  # the rest of a path is mostly random
                for bit in range(_LINK_FLAGS):
                    if row[links.FLAGS] >> bit & 1:
                        n = _emit(slots, n, seen, stamp, FIRST_STRUCTURE + bit)
                combination = _COMBINATION_SLOTS + _slot(row[links.FLAGS], _STRUCTURE_BITS - 1)
                n = _emit(slots, n, seen, stamp, FIRST_STRUCTURE + combination)
                for part in (row[links.SUFFIX], row[links.NAME]):
                    n = _emit(slots, n, seen, stamp, _span_slot(chars, part, row[links.PATH]))
            for i in range(start, end + spaced):
                char = _BLANK if i == end else chars[np.uint64(i)]
                char = _ZERO if _ZERO <= char <= _NINE else char
                five, four, three = _then(four, char), _then(three, char), _then(two, char)
                two, one = _then(one, char), np.uint64(char)
                n = _emit(slots, n, seen, stamp, _slot(one, _CHAR_BITS))
                n = _emit(slots, n, seen, stamp, _slot(two, _CHAR_BITS))
                n = _emit(slots, n, seen, stamp, _slot(three, _CHAR_BITS))
                n = _emit(slots, n, seen, stamp, _slot(four, _CHAR_BITS))
                n = _emit(slots, n, seen, stamp, _slot(five, _CHAR_BITS))
            if kind != SYMBOL:
                for words in (key, _then(last_word, 1) ^ key):
                    n = _emit(slots, n, seen, stamp, _FIRST_WORD + _slot(words, _WORD_BITS))
                last_word = key
            shape = np.uint64(1 + (flags[token] & _CASE)) if kind == WORD else key
            for shapes in (_then(last_shape, shape), _then(last_shapes, shape)):
                n = _emit(slots, n, seen, stamp, _FIRST_SHAPE + _slot(shapes, _SHAPE_BITS))
            last_shape, last_shapes = shape, _then(last_shape, shape)
            if kind > SYMBOL:
                n = _emit(slots, n, seen, stamp, FIRST_STRUCTURE + _KIND_SLOTS + kind)
            if flags[token] & tokens.DISGUISED:
                n = _emit(slots, n, seen, stamp, FIRST_STRUCTURE + _DISGUISE_SLOT)
            offsets[token + 1] = n
