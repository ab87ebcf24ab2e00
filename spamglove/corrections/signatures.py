"""What makes one message a copy of another: its wording, and the ways to answer it."""

from functools import cache

import numpy as np

from spamglove.hashing import MULTIPLIER, mixed, mixed_span
from spamglove.jit import kernel
from spamglove.messages.similarity import ItemSets, distinct_items
from spamglove.text import domains, hosts, links
from spamglove.text.keys import KeyIndex, word_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import (
    AMOUNT,
    DIGITS,
    DISGUISED,
    EMAIL,
    HAS_DIGIT,
    LINK,
    PHONE,
    SYMBOL,
    WORD,
    Tokens,
)

_PLAIN, _DATE, _CALLING, _REFERENCE = range(4)
_ROLES = {
    _DATE: """jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june
        july august september october november december mon tue tues wed thu thur thurs fri sat sun
        monday tuesday wednesday thursday friday saturday sunday today tomorrow
        am pm st nd rd th""",
    _CALLING: """call calling ring dial phone ph tel mob mobile contact helpline hotline text txt
        sms whatsapp reach llame llama ligue appelez chiama bel""",
    _REFERENCE: "code otp pin passcode ref reference refno order txn transaction utr id tracking",
}
_CALLING_REACH, _REFERENCE_REACH = 4, 2  # in words
_PATH_SAYS_WHO = domains.SHORTENER | domains.CHAT | domains.PAGES
_AS_TYPED = hosts.EMAIL | hosts.PUNYCODE
_DOT, _ZERO, _NINE = b".09"


def signatures(texts: Texts, tokens: Tokens, salt: np.uint64) -> tuple[ItemSets, np.ndarray]:
    """Each message's words and word pairs, with any code, amount or date as one same word, and a
    hash of its phone numbers, hosts and shortened links. A secret `salt` stops forged collisions.
    """
    index, roles = _role_table()
    items, offsets = np.empty(2 * len(tokens.kinds), np.uint32), np.zeros(len(tokens) + 1, np.int64)
    contacts, token_roles = np.zeros(len(tokens), np.uint64), roles[index.find(tokens.keys)]
    _wording(tokens.offsets, tokens.kinds, tokens.flags, tokens.keys, token_roles, items, offsets)
    arrays = (
        tokens.offsets,
        tokens.kinds,
        tokens.char_spans,
        tokens.byte_spans,
        tokens.chars,
        tokens.links,
    )
    _contacts(
        *arrays, token_roles, np.frombuffer(texts.data, np.uint8), texts.offsets, salt, contacts
    )
    return distinct_items(items, offsets), contacts


@cache
def _role_table() -> tuple[KeyIndex, np.ndarray]:
    role_of = {word: role for role, words in _ROLES.items() for word in words.split()}
    return KeyIndex(word_keys(list(role_of))), np.array([*role_of.values(), _PLAIN], np.uint8)


@kernel
def _wording(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    roles: np.ndarray,
    items: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """List each word and each pair of words. A run of codes, amounts and dates is one word."""
    n = 0
    for message in range(len(message_offsets) - 1):
        previous = np.uint64(0)
        for token in range(message_offsets[message], message_offsets[message + 1]):
            varies = kinds[token] >= AMOUNT or roles[token] == _DATE
            varies |= flags[token] & (HAS_DIGIT | DISGUISED) == HAS_DIGIT
            key = MULTIPLIER if varies else keys[token]
            if kinds[token] != SYMBOL and key != previous:
                items[n] = key >> np.uint64(32)
                items[n + 1] = mixed(previous * MULTIPLIER, key) >> np.uint64(32)
                n, previous = n + 2, key
        offsets[message + 1] = n


@kernel
def _contacts(
    message_offsets: np.ndarray,
    kinds: np.ndarray,
    char_spans: np.ndarray,
    byte_spans: np.ndarray,
    chars: np.ndarray,
    link_rows: np.ndarray,
    roles: np.ndarray,
    data: np.ndarray,
    byte_offsets: np.ndarray,
    salt: np.uint64,
    contacts: np.ndarray,
) -> None:
    """Hash each message's links and numbers to call, in order."""
    link = 0
    for message in range(len(contacts)):
        key, calling, reference = salt, 0, 0
        first, last = message_offsets[message], message_offsets[message + 1]
        base = byte_offsets[message]
        for token in range(first, last):
            kind, start, end = kinds[token], char_spans[token, 0], char_spans[token, 1]
            if kind in (LINK, EMAIL):
                row, link = link_rows[link], link + 1
                # As typed, because a short link's case matters and a folded host is another host.
                if row[links.FACTS] & _PATH_SAYS_WHO or row[links.FORM] & _AS_TYPED:
                    key = mixed_span(
                        key, data, base + byte_spans[token, 0], base + byte_spans[token, 1]
                    )
                else:
                    key = mixed_span(key, chars, row[links.HOST], row[links.PATH])
            elif kind in (PHONE, DIGITS):
                if calling > 0 or (reference <= 0 and (kind == PHONE or end - start >= 7)):
                    for i in range(start, end):
                        key = mixed(key, chars[i]) if _ZERO <= chars[i] <= _NINE else key
            elif kind == WORD:
                calling = _CALLING_REACH if roles[token] == _CALLING else calling - 1
                reference = _REFERENCE_REACH if roles[token] == _REFERENCE else reference - 1
            elif kind == SYMBOL and chars[start] == _DOT and first < token < last - 1:
                # "pay.help" was not taken for a link, but a phone may make one of it.
                touching = char_spans[token - 1, 1] == start and char_spans[token + 1, 0] == end
                if touching and kinds[token + 1] == WORD and kinds[token - 1] == WORD:
                    key = mixed_span(key, chars, char_spans[token - 1, 0], char_spans[token + 1, 1])
        contacts[message] = key
