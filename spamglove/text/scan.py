"""Cut folded characters into words, numbers, links and symbols."""

from functools import cache

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.text import characters, links, tokens
from spamglove.text.characters import CLASS, CURRENCY, DIGIT, LETTER, MARK, SPACE, UNSPACED, UPPER
from spamglove.text.fold import Folded
from spamglove.text.tokens import AMOUNT, DIGITS, EMAIL, LINK, PHONE, SYMBOL, WORD
from spamglove.text.trie import COLUMN, ROOT, VALUE, build_trie

_CURRENCIES = """aed aud bdt brl btc cad chf cny dollar dollars eur euro euros gbp ghs hkd idr inr
jpy kes ksh lkr mxn myr ngn nzd php pkr pln pound pounds rm rmb rp rs rub rupees sar sgd tk tsh
tzs ugx usd usdt vnd zar"""
# Too like words to count unless they touch the number: "150p", "R50", "N2,000".
_SHORT_CURRENCIES = "n p r ppm"
_APART, _TOUCHING = 1, 2
_BLANK, _DOT, _COMMA, _DASH, _PLUS, _OPEN, _CLOSE, _APOSTROPHE, _AT, _DOLLAR = b" .,-+()'@$"


def scan(folded: Folded, link_rows: np.ndarray, markers: bool) -> tokens.Tokens:
    """Find the tokens; their keys are left to fill. Spaced-out letters are joined in place."""
    size = len(folded.chars)
    offsets = np.empty(len(folded.offsets), np.int64)
    kinds, flags = np.empty(size, np.uint8), np.empty(size, np.uint8)
    spans, places = np.empty((size, 2), np.int32), np.empty((size, 2), np.int32)
    n = _scan(*folded, link_rows, _currencies(), markers, offsets, kinds, flags, spans, places)
    keys, link_rows = np.empty(n, np.uint64), link_rows if markers else link_rows[:0]
    return tokens.Tokens(
        offsets, kinds[:n], flags[:n], keys, spans[:n], places[:n], folded.chars, link_rows
    )


@cache
def _currencies() -> np.ndarray:
    apart = dict.fromkeys(_CURRENCIES.split(), _APART)
    return build_trie(apart | dict.fromkeys(_SHORT_CURRENCIES.split(), _TOUCHING))


@helper
def _digits_end(traits: np.ndarray, i: int, limit: int) -> int:
    while i < limit and traits[i] & CLASS == DIGIT:
        i += 1
    return i


@helper
def _number_end(chars: np.ndarray, traits: np.ndarray, start: int, limit: int) -> int:
    """The end of a number such as 1,250.00."""
    end = _digits_end(traits, start, limit)
    for _ in range(5):
        if end == start or end + 1 >= limit or chars[end] not in (_DOT, _COMMA):
            break
        if traits[end + 1] & CLASS != DIGIT:
            break
        end = _digits_end(traits, end + 1, limit)
    return end


@helper
def _currency(
    chars: np.ndarray, traits: np.ndarray, i: int, limit: int, names: np.ndarray
) -> tuple[int, int]:
    """The end of the currency's sign or name at `i`, and how near it must stand; 0 if none."""
    if i < limit and traits[i] & CLASS == CURRENCY:
        return i + 1, _APART
    state = ROOT
    while state and i < limit and traits[i] & CLASS == LETTER:
        state = names[state, COLUMN[min(chars[i], 127)]]
        i += 1
    return i, names[state, VALUE]


@helper
def _amount_end(
    chars: np.ndarray, traits: np.ndarray, start: int, limit: int, names: np.ndarray
) -> int:
    """The end of the amount of money at `start`, or `start`."""
    number_end = _number_end(chars, traits, start, limit)
    if number_end > start:
        gap = chars[number_end] == _BLANK
        end, reach = _currency(chars, traits, number_end + gap, limit, names)
        priced = reach == _APART or (reach == _TOUCHING and not gap)
        # In "2 £5 tickets" the sign belongs to the second number.
        return end if priced and traits[end] & CLASS != DIGIT else start
    i, reach = _currency(chars, traits, start, limit, names)
    if reach == _APART:
        i += chars[i] == _DOT
        i += chars[i] == _BLANK
    end = _number_end(chars, traits, i, limit) if reach else i
    if reach == _TOUCHING and (end - i < 2 or traits[end] & CLASS == LETTER):
        return start
    return end if end > i else start


@helper
def _phone_end(chars: np.ndarray, traits: np.ndarray, start: int, limit: int) -> int:
    """The end of the phone number at `start`, or `start`."""
    international = chars[start] == _PLUS
    i, end = start + international, start
    digits, shape = 0, 0  # the sizes of the groups so far, as decimal places
    while digits < 15:
        i += chars[i] == _OPEN
        group_end = _digits_end(traits, i, limit)
        size = group_end - i
        if (
            size == 0
            or digits + size > 15
            or (digits >= 10 and chars[i - 1] == _BLANK and size < 2)
        ):
            break
        digits, shape = digits + size, shape * 10 + min(size, 9)
        is_date = shape in (222, 224, 422, 124, 214, 114) and chars[i - 1] in (_DASH, _DOT)
        if is_date and not international and chars[group_end] != chars[i - 1]:
            return start
        if digits >= 9 or shape in (34, 44) or (international and digits >= 7):
            end = group_end
        i = group_end + (chars[group_end] == _CLOSE)
        if chars[i] == _BLANK and digits >= 10 + 2 * international:
            break
        i += chars[i] in (_BLANK, _DASH) or (chars[i] == _DOT and size <= 4)
    return end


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
        while i < limit and LETTER <= traits[np.uint64(i)] & CLASS <= MARK:
            i += 1
        if i >= limit or traits[i] <= SPACE:
            return i, flags
        digits_end = _digits_end(traits, i, limit)
        if 0 < digits_end - i <= 2:
            i, flags = digits_end, flags | tokens.HAS_DIGIT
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
    first = traits[start] & CLASS
    if first == LETTER:
        end, flags = _word_end(chars, traits, start, limit)
        # Most words are followed by another, and need no closer look.
        if not flags and end > start + 1 and traits[end] == SPACE and traits[end + 1] != DIGIT:
            return end, WORD, 0
        amount_end = _amount_end(chars, traits, start, limit, currencies)
        return (amount_end, AMOUNT, 0) if amount_end > start else (end, WORD, flags)
    if first in (DIGIT, CURRENCY):
        end = _amount_end(chars, traits, start, limit, currencies)
        if end > start:
            return end, AMOUNT, 0
    if first == DIGIT or chars[start] in (_PLUS, _OPEN):
        end = _phone_end(chars, traits, start, limit)
        if end > start:
            return end, PHONE, 0
    end = start + 1
    if first == DIGIT and (end == limit or traits[end] & CLASS != LETTER):
        return _digits_end(traits, start, limit), DIGITS, 0
    if first == DIGIT:  # "2day", "4u"
        end, flags = _word_end(chars, traits, start, limit)
        return end, WORD, flags
    while end < limit and traits[end] & CLASS == MARK:
        end += 1
    return end, WORD if first == UNSPACED else SYMBOL, 0


@helper
def _is_disguised(traits: np.ndarray, start: int, end: int) -> bool:
    seen = 0
    for i in range(start, end):
        seen |= traits[np.uint64(i)]
    return seen & characters.DISGUISED != 0


@kernel
def _scan(
    chars: np.ndarray,
    traits: np.ndarray,
    origins: np.ndarray,
    char_offsets: np.ndarray,
    link_rows: np.ndarray,
    currencies: np.ndarray,
    markers: bool,
    offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    spans: np.ndarray,
    places: np.ndarray,
) -> int:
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
                kind = EMAIL if link_rows[link, links.FLAGS] & links.EMAIL else LINK
                link += 1
                next_link = link_rows[link, links.START] if link < len(link_rows) else len(chars)
            else:
                end, kind, flag = _token(chars, traits, start, limit, currencies)
            place_end = end
            if end == start + 1 and traits[start] & CLASS == LETTER:
                end = max(end, _spaced_end(chars, traits, start, limit))
                place_end = start + (end - start + 1) // 2
                for i in range(start + 1, end):
                    chars[i] = chars[2 * i - start] if i < place_end else _BLANK
                flag |= tokens.DISGUISED * (place_end - start > 3)  # but "U.S.A" is ordinary
            if any_disguised and _is_disguised(traits, start, end):
                flag |= tokens.DISGUISED
            if kind == WORD and traits[start] & UPPER:
                shouted = end > start + 1 and traits[end - 1] & UPPER
                flag |= tokens.SHOUTED if shouted else tokens.CAPITALISED
            if markers or kind < LINK:
                kinds[n], flags[n] = kind, flag
                spans[n, 0], spans[n, 1] = origins[start], origins[end]
                places[n, 0], places[n, 1] = start, place_end
                n += 1
            start = end + (traits[np.uint64(end)] == SPACE)
    offsets[len(char_offsets) - 1] = n
    return n
