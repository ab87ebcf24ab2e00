"""Feature layout 1: n-grams that run across words, and links by how they are spelled.

Models store a weight for each slot, so nothing here may change what a text hashes to.
"""

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.model import slots as slot
from spamglove.model.slots import FIRST_NGRAM, Slots, chained, emit, top_bits
from spamglove.text import links, tokens
from spamglove.text.tokens import EMAIL, LINK, SYMBOL, WORD, Tokens

LEAST_KNOWN_SHARE, MOST_LETTERS_COUNTED = 1 / 3, 1  # of a message's words, for it to be familiar
_CHAR_BITS, _WORD_BITS, _SHAPE_BITS = 19, 18, 15
_FIRST_WORD = FIRST_NGRAM + (1 << _CHAR_BITS)
_FIRST_SHAPE = _FIRST_WORD + (1 << _WORD_BITS)
SLOTS = _FIRST_SHAPE + (1 << _SHAPE_BITS)
_NGRAMS_A_CHAR, _MOST_A_TOKEN = 4, 6
_LINK_FLAGS = 18
_KIND_SLOTS, _DISGUISE_SLOT = 32, 48
_CASE = tokens.CAPITALISED | tokens.SHOUTED
_BLANK = ord(" ")


def hash_features(batch: Tokens, link_flags: np.ndarray, word_rows: np.ndarray) -> Slots:
    """Each feature counts once in a message, for the token in which it first ends.

    Its n-grams run across words, so `word_rows` are of no use here.
    """
    count = len(batch.kinds)
    most = _NGRAMS_A_CHAR * (len(batch.chars) + count) + _MOST_A_TOKEN * count
    slots = np.empty(most + (_LINK_FLAGS + 3) * len(batch.links), np.uint32)
    offsets = np.zeros(count + 1, np.int64)
    arrays = batch.offsets, batch.kinds, batch.flags, batch.keys, batch.char_spans, batch.chars
    _hash_features(*arrays, batch.links, link_flags, np.zeros(SLOTS, np.uint8), slots, offsets)
    return Slots(slots[: offsets[-1]], offsets, batch.offsets, np.diff(offsets[batch.offsets]))


@helper
def _word_slot(key: np.uint64) -> np.int64:
    return _FIRST_WORD + top_bits(key, _WORD_BITS)


@helper
def _emit_link(slots: np.ndarray, n: int, chars: np.ndarray, row: np.ndarray, flags: int) -> int:
    """Append a link's flags, one by one and together, and then its suffix and its domain."""
    for bit in range(_LINK_FLAGS):
        if flags >> bit & 1:
            n = emit(slots, n, bit)
    n = emit(slots, n, slot.combination_slot(flags & (1 << _LINK_FLAGS) - 1))
    n = emit(slots, n, _word_slot(slot.domain_key(chars, row[links.SUFFIX], row[links.PATH])))
    return emit(slots, n, _word_slot(slot.domain_key(chars, row[links.NAME], row[links.PATH])))


@helper
def _new_stamp(seen: np.ndarray, message: int) -> int:
    """The mark that this message leaves in `seen`, which is cleared only when marks run out."""
    if message and message % 255 == 0:
        for i in range(len(seen)):
            seen[i] = 0
    return message % 255 + 1


@helper
def _drop_repeats(slots: np.ndarray, offsets: np.ndarray, seen: np.ndarray, stamp: int) -> int:
    """Keep each slot of one message once, mend its tokens' `offsets`, and return the new end."""
    start = kept = offsets[0]
    for token in range(1, len(offsets)):
        for i in range(start, offsets[token]):
            found = slots[np.uint64(i)]
            slots[np.uint64(kept)] = found
            kept += seen[found] != stamp  # a branch would be mispredicted
            seen[found] = stamp
        start, offsets[token] = offsets[token], kept
    return kept


@kernel
def _hash_features(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    link_rows: np.ndarray,
    link_flags: np.ndarray,
    seen: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Fill `slots` with each token's characters, words, shapes and structure."""
    n, link = 0, 0
    for message in range(len(message_offsets) - 1):
        window = slot.first_window()
        last_word, last_shape, last_shapes = np.uint64(0), np.uint64(0), np.uint64(0)
        first, stop = message_offsets[message], message_offsets[message + 1]
        for token in range(first, stop):
            start, end, kind, key = (
                char_spans[token, 0],
                char_spans[token, 1],
                kinds[token],
                keys[token],
            )
            spaced = token + 1 == stop or char_spans[token + 1, 0] > end
            if kind in (LINK, EMAIL):
                n = _emit_link(slots, n, chars, link_rows[link], link_flags[link])
                end = min(end, link_rows[link, links.PATH] + 1)  # the rest is mostly random
                link += 1
            for i in range(start, end + spaced):
                char = _BLANK if i == end else chars[np.uint64(i)]
                window, ngrams = slot.slide(window, char)
                for k in range(_NGRAMS_A_CHAR):
                    n = emit(
                        slots, n, FIRST_NGRAM + np.int64(ngrams[k] >> np.uint64(64 - _CHAR_BITS))
                    )
            if kind != SYMBOL:
                n = emit(slots, n, _word_slot(key))
                n = emit(slots, n, _word_slot(chained(last_word, 1) ^ key))
                last_word = key
            shape = np.uint64(1 + (flags[token] & _CASE)) if kind == WORD else key
            n = emit(slots, n, _FIRST_SHAPE + top_bits(chained(last_shape, shape), _SHAPE_BITS))
            n = emit(slots, n, _FIRST_SHAPE + top_bits(chained(last_shapes, shape), _SHAPE_BITS))
            last_shape, last_shapes = shape, chained(last_shape, shape)
            if kind > SYMBOL:
                n = emit(slots, n, _KIND_SLOTS + kind)
            if flags[token] & tokens.DISGUISED:
                n = emit(slots, n, _DISGUISE_SLOT)
            offsets[token + 1] = n
        n = _drop_repeats(slots, offsets[first : stop + 1], seen, _new_stamp(seen, message))
