"""Give tokens their keys, reading "fr33" or "fere" as the known word that they stand for."""

import sys
from functools import cache

import numpy as np

from spamglove.hashing import mixed
from spamglove.jit import helper, kernel
from spamglove.lanes import any_match, eight_bytes, places
from spamglove.text import tokens
from spamglove.text.keys import MISSING, SEED, KeyIndex, Table, number_of, span_key, word_keys
from spamglove.text.tokens import DIGITS, LINK, LONGEST_DIGITS, WORD, Tokens

_LONGEST_RESPELLED = 20
_PACKED_LETTERS = 8
_ALL_BITS, _HIGH_BITS = np.uint64(2**64 - 1), np.uint64(0x8080808080808080)
_UNKNOWN_WORD = ((WORD, WORD),)  # a kind without the flag KNOWN
_BEYOND_ASCII = ((128, sys.maxunicode),)
_ONE, _THREE, _L, _I = b"13li"
_LETTER_FOR = np.arange(128, dtype=np.int32)
_LETTER_FOR[list(b"0134578@$")] = list(b"oieastbas")


def identify(batch: Tokens, known_words: KeyIndex) -> None:
    """Fill the batch's keys and numbers, and respell its words in place."""
    arrays = batch.chars, batch.char_spans, batch.kinds, batch.flags, batch.keys
    _give_keys(_marker_keys(), *arrays)
    batch.numbers[:] = known_words.find(batch.keys)
    _respell(known_words.table, len(known_words) > 0, batch.numbers, *arrays)


@cache
def _marker_keys() -> np.ndarray:
    """The keys of `tokens.MARKERS`."""
    return word_keys(tokens.MARKERS)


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
def _has(known: Table, chars: np.ndarray, start: int, end: int) -> bool:
    return bool(number_of(known, span_key(chars, start, end)) != MISSING)


@helper
def _undo_digits(
    known: Table,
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
        is_known = size > 2 and _has(known, trial, 0, size)
        if is_known:
            break
    doubled_e = letters > 1 and chars[end - 1] == chars[end - 2] == _THREE
    plain = (inside and letters > 3 and trial[0] == chars[start]) or doubled_e
    if is_known or plain:
        for i in range(size):
            chars[start + i] = trial[i]
    return is_known or plain


@helper
def _undo_swap(known: Table, chars: np.ndarray, start: int, end: int) -> None:
    """Swap two neighbouring letters back if that gives a known word."""
    for i in range(end - 2, start - 1, -1):
        chars[i], chars[i + 1] = chars[i + 1], chars[i]
        if _has(known, chars, start, end):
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
    known: Table,
    any_known: bool,
    numbers: np.ndarray,
    chars: np.ndarray,
    char_spans: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
) -> None:
    """Respell in place the words whose number is MISSING, and flag those that are known."""
    trial = np.empty(_LONGEST_RESPELLED, np.int32)
    for token in range(len(kinds)):
        flags[token] |= tokens.KNOWN * ((kinds[token] == WORD) & (numbers[token] != MISSING))
    for token in places(kinds | flags & np.uint8(tokens.KNOWN), _UNKNOWN_WORD):
        start, end = _span(char_spans, token)
        if not 2 < end - start <= _LONGEST_RESPELLED:
            continue
        if flags[token] & tokens.HAS_DIGIT:
            if _undo_digits(known, chars, start, end, trial):
                flags[token] |= tokens.DISGUISED
        elif end - start > 3 and any_known:  # as often a slip as a disguise, so not flagged
            _undo_swap(known, chars, start, end)
        keys[token] = span_key(chars, start, end)
        numbers[token] = number_of(known, keys[token])
        if numbers[token] != MISSING:
            flags[token] |= tokens.KNOWN
