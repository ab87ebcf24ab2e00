"""Cut folded characters into words, numbers, links and symbols."""

from typing import NamedTuple

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.lanes import LANES, any_match, first_bit, matches
from spamglove.text import characters, hosts, links, tokens
from spamglove.text.characters import CLASS, CURRENCY, DIGIT, LETTER, MARK, SPACE, UNSPACED, UPPER
from spamglove.text.fold import Folded
from spamglove.text.numbers import amount_end, currency_trie, digits_end, phone_end
from spamglove.text.tokens import AMOUNT, DIGITS, EMAIL, LINK, PHONE, SYMBOL, WORD

_BLANK, _PLUS, _OPEN, _APOSTROPHE, _AT, _DOLLAR = b" +('@$"
_IN_WORD, _NUMERAL = ((LETTER, MARK),), ((DIGIT, DIGIT),)
_DISGUISED = ((characters.DISGUISED, characters.DISGUISED),)
_NEXT_THREE = 0b111  # the furthest that a number stands from its currency, as in "rs. 5"


class _Found(NamedTuple):
    """The arrays of `Tokens` that scanning fills."""

    offsets: np.ndarray
    kinds: np.ndarray
    flags: np.ndarray
    byte_spans: np.ndarray
    char_spans: np.ndarray


def scan(folded: Folded, link_rows: np.ndarray) -> tokens.Tokens:
    """Find the tokens, without their keys and numbers. Spaced-out letters are joined in place."""
    size = len(folded.chars)
    offsets = np.empty(len(folded.offsets), np.int64)
    kinds, flags = np.empty(size, np.uint8), np.empty(size, np.uint8)
    byte_spans, char_spans = np.empty((size, 2), np.int32), np.empty((size, 2), np.int32)
    n = _scan(
        folded, link_rows, currency_trie(), _Found(offsets, kinds, flags, byte_spans, char_spans)
    )
    keys, numbers = np.empty(n, np.uint64), np.empty(n, np.int32)
    per_token = kinds[:n], flags[:n], keys, numbers, byte_spans[:n], char_spans[:n]
    return tokens.Tokens(offsets, *per_token, folded.chars, folded.offsets, link_rows)


@helper
def _spaced_end(chars: np.ndarray, traits: np.ndarray, start: int, limit: int) -> int:
    """The end of the letters spaced out as in "F R E E" or "f.r.e.e", or `start`."""
    gap = chars[start + 1]
    if not SPACE <= traits[start + 1] <= characters.SYMBOL or gap == _APOSTROPHE:
        return start
    i, letters, capitals = start, 1, traits[start] & UPPER != 0
    while i + 2 < limit and chars[i + 1] == gap and traits[i + 2] & CLASS == LETTER:
        if DIGIT <= traits[i + 3] & CLASS <= MARK or chars[i + 3] == _APOSTROPHE:
            break
        other_gap = traits[i + 3] == characters.SYMBOL and chars[i + 3] != gap
        if other_gap and traits[i + 4] & CLASS == LETTER:
            break
        if traits[i + 2] & UPPER and not traits[i] & UPPER:  # "a F R E E gift"
            break
        i, letters, capitals = i + 2, letters + 1, capitals and traits[i + 2] & UPPER != 0
    # "u r a" is ordinary chat.
    return i + 1 if letters > 3 or (letters == 3 and (capitals or gap != _BLANK)) else start


@helper
def _word_end(chars: np.ndarray, traits: np.ndarray, i: int, limit: int) -> tuple[int, int]:
    """The end of a word and its flags. It may hold short digit runs and signs: "b4", "ca$h"."""
    flags = 0
    while True:
        letters = first_bit(~matches(traits, i, _IN_WORD, CLASS))
        i += letters
        if i >= limit:
            return limit, flags
        if traits[np.uint64(i)] <= SPACE:
            return i, flags
        if letters == LANES:
            continue
        run_end = digits_end(traits, i, limit)
        if 0 < run_end - i <= 2:
            i, flags = run_end, flags | tokens.HAS_DIGIT
        elif (
            chars[i] in (_APOSTROPHE, _AT, _DOLLAR)
            and i + 1 < limit
            and traits[i + 1] & CLASS == LETTER
        ):
            flags |= tokens.HAS_APOSTROPHE if chars[i] == _APOSTROPHE else tokens.HAS_DIGIT
            i += 1
        else:
            return i, flags


@helper
def _token(
    chars: np.ndarray, traits: np.ndarray, start: int, limit: int, currencies: np.ndarray
) -> tuple[int, int, int]:
    """The end, kind and flags of the token at `start`."""
    first = traits[np.uint64(start)] & CLASS
    if first == LETTER:
        end, flags = _word_end(chars, traits, start, limit)
        if not flags and not matches(traits, end, _NUMERAL, CLASS) & _NEXT_THREE:
            return end, WORD, 0
        money_end = amount_end(chars, traits, start, limit, currencies)
        return (money_end, AMOUNT, 0) if money_end > start else (end, WORD, flags)
    if first in (DIGIT, CURRENCY):
        end = amount_end(chars, traits, start, limit, currencies)
        if end > start:
            return end, AMOUNT, 0
    if first == DIGIT or chars[start] in (_PLUS, _OPEN):
        end = phone_end(chars, traits, start, limit)
        if end > start:
            return end, PHONE, 0
    end = start + 1
    if first == DIGIT and (end == limit or traits[end] & CLASS != LETTER):
        return digits_end(traits, start, limit), DIGITS, 0
    if first == DIGIT:  # "2day", "4u"
        end, flags = _word_end(chars, traits, start, limit)
        return end, WORD, flags
    while end < limit and traits[end] & CLASS == MARK:
        end += 1
    return end, WORD if first == UNSPACED else SYMBOL, 0


@helper
def _is_disguised(traits: np.ndarray, start: int, end: int) -> bool:
    return any_match(traits, start, end, _DISGUISED, characters.DISGUISED)


@helper
def _join_spaced(chars: np.ndarray, start: int, end: int) -> int:
    """Move every second character to the front, blank the rest, and return the word's new end."""
    word_end = start + (end - start + 1) // 2
    for i in range(start + 1, end):
        chars[i] = chars[2 * i - start] if i < word_end else _BLANK
    return word_end


@helper
def _case_flag(traits: np.ndarray, start: int, end: int) -> int:
    """By arithmetic, because a branch on capitals would be mispredicted."""
    starts_upper = traits[np.uint64(start)] & UPPER != 0
    ends_upper = (end > start + 1) & (traits[np.uint64(end - 1)] & UPPER != 0)
    return starts_upper * (tokens.SHOUTED if ends_upper else tokens.CAPITALISED)


@kernel
def _scan(folded: Folded, link_rows: np.ndarray, currencies: np.ndarray, found: _Found) -> int:
    """Walk each message token by token, taking links as given. Returns the number of tokens."""
    chars, traits, origins, char_offsets = folded
    offsets, kinds, flags, byte_spans, char_spans = found
    n, link = 0, 0
    next_link = link_rows[0, links.START] if len(link_rows) else len(chars)
    for message in range(len(char_offsets) - 1):
        offsets[message] = n
        start, last = char_offsets[message], char_offsets[message + 1] - 1
        any_disguised = _is_disguised(traits, start, last)
        while start < last:
            if traits[np.uint64(start)] == SPACE:
                start += 1
                continue
            limit = min(last, next_link)
            if start == next_link:
                end, flag = np.int64(link_rows[link, links.STOP]), 0
                kind = EMAIL if link_rows[link, links.FORM] & hosts.EMAIL else LINK
                link += 1
                next_link = link_rows[link, links.START] if link < len(link_rows) else len(chars)
            else:
                end, kind, flag = _token(chars, traits, start, limit, currencies)
            place_end = end
            if end == start + 1 and traits[start] & CLASS == LETTER:
                end = max(end, _spaced_end(chars, traits, start, limit))
                place_end = _join_spaced(chars, start, end)
                if place_end - start > 3:  # "U.S.A" is ordinary
                    flag |= tokens.DISGUISED
            if any_disguised and _is_disguised(traits, start, end):
                flag |= tokens.DISGUISED
            if kind == WORD:
                flag |= _case_flag(traits, start, end)
            at = np.uint64(n)
            kinds[at], flags[at] = kind, flag
            byte_spans[at, 0], byte_spans[at, 1] = (
                origins[np.uint64(start)],
                origins[np.uint64(end)],
            )
            char_spans[at, 0], char_spans[at, 1] = start, place_end
            n += 1
            start = end + (traits[np.uint64(end)] == SPACE)
    offsets[len(char_offsets) - 1] = n
    return n
