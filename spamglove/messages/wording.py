"""The wording of messages, as sets that near-copies mostly share."""

from functools import cache

import numpy as np

from spamglove.hashing import MULTIPLIER, mixed
from spamglove.jit import kernel
from spamglove.messages.similarity import ItemSets, distinct_items
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.tokens import DISGUISED, HAS_DIGIT, LINK, SYMBOL, Tokens

_DATE_WORDS = """jan feb mar apr may jun jul aug sep sept oct nov dec january february march april
june july august september october november december mon tue tues wed thu thur thurs fri sat sun
monday tuesday wednesday thursday friday saturday sunday today tomorrow am pm st nd rd th"""


def wordings(tokens: Tokens, also_varying: np.ndarray | bool = False) -> ItemSets:
    """Each message's words and word pairs, with any link, number or date as one same word."""
    items, offsets = np.empty(2 * len(tokens.kinds), np.uint32), np.zeros(len(tokens) + 1, np.int64)
    may_vary = (_date_words().find(tokens.keys) != MISSING) | also_varying
    _wording(tokens.offsets, tokens.kinds, tokens.flags, tokens.keys, may_vary, items, offsets)
    return distinct_items(items, offsets)


@cache
def _date_words() -> KeyIndex:
    return KeyIndex(word_keys(_DATE_WORDS.split()))


@kernel
def _wording(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    may_vary: np.ndarray,
    items: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """List each word and each pair of words. A run of links, numbers and dates is one word."""
    n = 0
    for message in range(len(message_offsets) - 1):
        previous = np.uint64(0)
        for token in range(message_offsets[message], message_offsets[message + 1]):
            varies = kinds[token] >= LINK or may_vary[token]
            varies |= flags[token] & (HAS_DIGIT | DISGUISED) == HAS_DIGIT
            key = MULTIPLIER if varies else keys[token]
            if kinds[token] != SYMBOL and key != previous:
                items[n] = key >> np.uint64(32)
                items[n + 1] = mixed(previous * MULTIPLIER, key) >> np.uint64(32)
                n, previous = n + 2, key
        offsets[message + 1] = n
