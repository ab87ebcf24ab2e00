"""Hashed features: character and word n-grams, and the structure of what cleaning removed.

Models store a weight for each slot, so a change to these hashes is a change to the model format.
"""

from typing import Any, NamedTuple

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.text import links, tokens
from spamglove.text.tokens import EMAIL, LINK, SYMBOL, WORD, Tokens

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

_NGRAMS_A_CHAR = 4
_CHAR_SHIFT = np.uint64(64 - _CHAR_BITS)
_PRIOR_FEATURES = 150  # so that one word cannot weigh too much in a very short message
_MOST_A_TOKEN, _MOST_A_LINK = 6, len(links.FLAG_NAMES) + 3
_LINK_FLAGS = len(links.FLAG_NAMES)
_KIND_SLOTS, _DISGUISE_SLOT, _COMBINATION_SLOTS = 32, 48, 1 << _STRUCTURE_BITS - 1
_CASE = tokens.CAPITALISED | tokens.SHOUTED
_NO_AND_YES = np.array([0, 1], np.float32)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_BLANK, _ZERO, _NINE = b" 09"


class Features(NamedTuple):
    """Token `t` brings the features `slots[offsets[t]:offsets[t + 1]]`.

    A feature counts once in a message, for the token in which it first ends.
    """

    slots: np.ndarray
    offsets: np.ndarray
    messages: np.ndarray  # each message's first token

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The slots that count, and each message's share of them."""
        kept, bounds = (
            np.empty(len(self.slots) + 1, np.int32),
            np.zeros(len(self.messages), np.int64),
        )
        _distinct(self.slots, self.offsets[self.messages], np.zeros(SLOTS, np.uint8), kept, bounds)
        return kept[: bounds[-1]], bounds

    def sums(self, weights: np.ndarray, by_token: bool = False) -> np.ndarray:
        """For each message or token: its n-grams' weight, its structure's, and its features."""
        bounds = self.offsets if by_token else self.offsets[self.messages]
        runs = self.messages if by_token else np.arange(len(bounds))
        sums = np.empty((3, len(bounds) - 1))
        _sums(self.slots, bounds, runs, weights, np.zeros(SLOTS, np.uint8), sums)
        return sums


def hash_features(batch: Tokens) -> Features:
    """The features of every token, repeats included."""
    count = len(batch.kinds)
    most = _NGRAMS_A_CHAR * (len(batch.chars) + count) + _MOST_A_TOKEN * count
    slots = np.empty(most + _MOST_A_LINK * len(batch.links), np.uint32)
    offsets = np.zeros(count + 1, np.int64)
    arrays = batch.offsets, batch.kinds, batch.flags, batch.keys, batch.places, batch.chars
    _hash_features(*arrays, batch.links, slots, offsets)
    return Features(slots[: offsets[-1]], offsets, batch.offsets)


def ngram_scale(feature_counts: np.ndarray) -> np.ndarray:
    """The value of each n-gram in a message with this many features. Structure is never scaled."""
    return np.asarray(1 / np.sqrt(feature_counts + _PRIOR_FEATURES))


@helper
def _stamp(seen: np.ndarray, message: int) -> int:
    """The mark that this message leaves in `seen`, which is cleared only when marks run out."""
    if message and message % 255 == 0:
        for slot in range(len(seen)):
            seen[slot] = 0
    return message % 255 + 1


@helper
def _is_new(seen: np.ndarray, slot: int, stamp: int) -> bool:
    new = seen[slot] != stamp
    seen[slot] = stamp
    return bool(new)


@kernel
def _distinct(
    slots: np.ndarray,
    bounds: np.ndarray,
    seen: np.ndarray,
    kept: np.ndarray,
    kept_bounds: np.ndarray,
) -> None:
    n = 0
    for message in range(len(bounds) - 1):
        stamp = _stamp(seen, message)
        for slot in slots[bounds[message] : bounds[message + 1]]:
            kept[np.uint64(n)] = slot
            n += _is_new(seen, slot, stamp)
        kept_bounds[message + 1] = n


@kernel
def _sums(
    slots: np.ndarray,
    bounds: np.ndarray,
    runs: np.ndarray,
    weights: np.ndarray,
    seen: np.ndarray,
    sums: np.ndarray,
) -> None:
    for message in range(len(runs) - 1):
        stamp = _stamp(seen, message)
        for run in range(runs[message], runs[message + 1]):
            ngrams, structure, count = 0.0, 0.0, 0
            for i in range(bounds[run], bounds[run + 1]):
                slot = slots[np.uint64(i)]
                new = _is_new(seen, slot, stamp)
                weight = (
                    weights[slot] * _NO_AND_YES[np.uint8(new)]
                )  # a branch would be mispredicted
                count += new
                if slot < FIRST_STRUCTURE:
                    ngrams += weight
                else:
                    structure += weight
            sums[0, run], sums[1, run], sums[2, run] = ngrams, structure, count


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
def _emit(slots: np.ndarray, n: int, slot: Any) -> int:
    slots[np.uint64(n)] = slot
    return n + 1


@kernel
def _hash_features(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    places: np.ndarray,
    chars: np.ndarray,
    link_rows: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
) -> None:
    n, link = 0, 0
    for message in range(len(message_offsets) - 1):
        one, two, three, four = np.uint64(_BLANK) * _MIX, np.uint64(1), np.uint64(2), np.uint64(3)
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
                        n = _emit(slots, n, FIRST_STRUCTURE + bit)
                combination = _COMBINATION_SLOTS + _slot(row[links.FLAGS], _STRUCTURE_BITS - 1)
                n = _emit(slots, n, FIRST_STRUCTURE + combination)
                for part in (row[links.SUFFIX], row[links.NAME]):
                    n = _emit(slots, n, _span_slot(chars, part, row[links.PATH]))
            for i in range(start, end + spaced):
                char = _BLANK if i == end else chars[np.uint64(i)]
                char = _ZERO if np.uint32(char - _ZERO) < 10 else char
                # Each n-gram's hash extends the shorter one that ended a character ago.
                code = np.uint64(char)
                five, four = (four + code) * _MIX, (three + code) * _MIX
                three, two, one = (two + code) * _MIX, (one + code) * _MIX, code * _MIX
                n = _emit(slots, n, two >> _CHAR_SHIFT)
                n = _emit(slots, n, three >> _CHAR_SHIFT)
                n = _emit(slots, n, four >> _CHAR_SHIFT)
                n = _emit(slots, n, five >> _CHAR_SHIFT)
            if kind != SYMBOL:
                for words in (key, _then(last_word, 1) ^ key):
                    n = _emit(slots, n, _FIRST_WORD + _slot(words, _WORD_BITS))
                last_word = key
            shape = np.uint64(1 + (flags[token] & _CASE)) if kind == WORD else key
            for shapes in (_then(last_shape, shape), _then(last_shapes, shape)):
                n = _emit(slots, n, _FIRST_SHAPE + _slot(shapes, _SHAPE_BITS))
            last_shape, last_shapes = shape, _then(last_shape, shape)
            if kind > SYMBOL:
                n = _emit(slots, n, FIRST_STRUCTURE + _KIND_SLOTS + kind)
            if flags[token] & tokens.DISGUISED:
                n = _emit(slots, n, FIRST_STRUCTURE + _DISGUISE_SLOT)
            offsets[token + 1] = n
