"""Near-duplicates: messages made from one template, whatever their digits and links.

Two texts are near-duplicates if the cosine of their character 4-grams is at least 0.7, with case
folded, every digit read as 0 and every link as one character.
"""

import numpy as np

from spamglove.hashing import MULTIPLIER
from spamglove.jit import kernel
from spamglove.messages import similarity
from spamglove.text.tokens import EMAIL, LINK, Tokens

_LEAST_COSINE = 0.7
_BANDS, _ROWS = 32, 3  # finds 99.6% of the pairs at the least cosine
_CHAR_BITS = 16  # four characters fill a window; rarer ones may share a value
_BLANK, _ZERO, _NINE, _ANY_LINK = b" 09\x01"

# A sketch is a byte of each of 32 MinHash values. Models store sketches, so this is their format.
SKETCH_BYTES = 32
_LEAST_EQUAL_BYTES = 18  # the Jaccard index of two sets of one size at the least cosine
_SKETCHES_TRIED = 4


def find_templates(lexed: Tokens) -> np.ndarray:
    """A number for each message, which its near-duplicates share."""

    def index(batch: Tokens) -> tuple[similarity.ItemSets, np.ndarray]:
        sets = _shingles(batch)
        return sets, similarity.band_keys(sets, _BANDS, _ROWS)

    parts, keys = zip(*lexed.map_batches(index), strict=True)
    sizes = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    sets = similarity.ItemSets(np.concatenate([part.items for part in parts]), sizes.cumsum())
    return similarity.near_copy_groups(sets, np.hstack(keys), _LEAST_COSINE)


def sketches(lexed: Tokens) -> np.ndarray:
    """A row of bytes for each message. Near-duplicates agree in most of them."""
    keys = similarity.band_keys(_shingles(lexed), SKETCH_BYTES, 1)
    return np.ascontiguousarray(keys.T >> np.uint64(56), np.uint8)


def has_near_copy(asked: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether each asked sketch is near a known one. Those that share four bytes are compared."""
    found = np.zeros(len(asked), bool)
    if not len(known):
        return found
    for asked_keys, known_keys in zip(asked.view("<u4").T, known.view("<u4").T, strict=True):
        order = np.argsort(known_keys)
        first_matches = np.searchsorted(known_keys[order], asked_keys)
        for further in range(_SKETCHES_TRIED):
            candidates = known[order.take(first_matches + further, mode="clip")]
            found |= np.count_nonzero(candidates == asked, axis=1) >= _LEAST_EQUAL_BYTES
    return found


def _shingles(lexed: Tokens) -> similarity.ItemSets:
    items = np.empty(len(lexed.chars) + len(lexed.kinds), np.uint32)
    offsets = np.zeros(len(lexed) + 1, np.int64)
    _hash_shingles(lexed.offsets, lexed.kinds, lexed.char_spans, lexed.chars, items, offsets)
    return similarity.distinct_items(items, offsets)


@kernel
def _hash_shingles(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    items: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Hash the four characters that end at each one, with one blank wherever tokens are apart."""
    n = 0
    for message in range(len(message_offsets) - 1):
        window, stop = np.uint64(0), message_offsets[message + 1]
        for token in range(message_offsets[message], stop):
            start, end = char_spans[token, 0], char_spans[token, 1]
            spaced = token + 1 == stop or char_spans[token + 1, 0] > end
            is_link = kinds[token] in (LINK, EMAIL)
            size = 1 if is_link else end - start
            for k in range(size + spaced):
                char = _BLANK if k == size else _ANY_LINK if is_link else chars[start + k]
                char = _ZERO if _ZERO <= char <= _NINE else char
                window = window << np.uint64(_CHAR_BITS) ^ np.uint64(char)
                items[n] = (window ^ window >> np.uint64(29)) * MULTIPLIER >> np.uint64(32)
                n += 1
        offsets[message + 1] = n
