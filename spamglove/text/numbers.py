"""Where amounts of money and phone numbers end."""

from functools import cache

import numpy as np

from spamglove.jit import helper
from spamglove.text.characters import CLASS, CURRENCY, DIGIT, LETTER
from spamglove.text.trie import ROOT, VALUE, build_trie, step

CURRENCIES = """aed aud bdt brl btc cad chf cny dollar dollars eur euro euros gbp ghs hkd idr inr
jpy kes ksh lkr mxn myr ngn nzd php pkr pln pound pounds rm rmb rp rs rub rupees sar sgd tk tsh
tzs ugx usd usdt vnd zar"""
# Too like words to count unless they touch the number: "150p", "R50", "N2,000".
_SHORT_CURRENCIES = "n p r ppm"
_APART, _TOUCHING = 1, 2
_BLANK, _DOT, _COMMA, _DASH, _PLUS, _OPEN, _CLOSE = b" .,-+()"

_MOST_PHONE_DIGITS = 15
# A number's grouping has a decimal place for the size of each group: 12-05-2024 gives 224.
_DATE_GROUPINGS = (222, 224, 422, 124, 214, 114)
_LOCAL_PHONE_GROUPINGS = (34, 44)


@cache
def currency_trie() -> np.ndarray:
    """The names of currencies, with how near to the number each must stand."""
    apart = dict.fromkeys(CURRENCIES.split(), _APART)
    return build_trie(apart | dict.fromkeys(_SHORT_CURRENCIES.split(), _TOUCHING))


@helper
def digits_end(traits: np.ndarray, i: int, limit: int) -> int:
    """The end of the run of digits at `i`."""
    while i < limit and traits[i] & CLASS == DIGIT:
        i += 1
    return i


@helper
def amount_end(
    chars: np.ndarray, traits: np.ndarray, start: int, limit: int, currencies: np.ndarray
) -> int:
    """The end of the amount of money at `start`, or `start`."""
    number_end = _number_end(chars, traits, start, limit)
    if number_end > start:
        gap = chars[number_end] == _BLANK
        end, reach = _currency(chars, traits, number_end + gap, limit, currencies)
        priced = reach == _APART or (reach == _TOUCHING and not gap)
        # In "2 £5 tickets" the sign belongs to the second number.
        return end if priced and traits[end] & CLASS != DIGIT else start
    i, reach = _currency(chars, traits, start, limit, currencies)
    if reach == _APART:
        i += chars[i] == _DOT
        i += chars[i] == _BLANK
    end = _number_end(chars, traits, i, limit) if reach else i
    if reach == _TOUCHING and (end - i < 2 or traits[end] & CLASS == LETTER):
        return start
    return end if end > i else start


@helper
def phone_end(chars: np.ndarray, traits: np.ndarray, start: int, limit: int) -> int:
    """The end of the phone number at `start`, or `start`. It is read a group of digits a time."""
    international = chars[start] == _PLUS
    least_digits, usual_digits = (7, 12) if international else (9, 10)
    i, end, digits, grouping = start + international, start, 0, 0
    while digits < _MOST_PHONE_DIGITS:
        i += chars[i] == _OPEN
        group_end = digits_end(traits, i, limit)
        size, separator = group_end - i, chars[i - 1]
        stray_digit = size == 1 and digits >= 10 and separator == _BLANK
        if size == 0 or stray_digit or digits + size > _MOST_PHONE_DIGITS:
            break
        digits, grouping = digits + size, grouping * 10 + min(size, 9)
        if not international and _is_date(grouping, separator, chars[group_end]):
            return start
        if digits >= least_digits or grouping in _LOCAL_PHONE_GROUPINGS:
            end = group_end
        i = group_end + (chars[group_end] == _CLOSE)
        if chars[i] == _BLANK and digits >= usual_digits:
            break
        i += chars[i] in (_BLANK, _DASH) or (chars[i] == _DOT and size <= 4)
    return end


@helper
def _is_date(grouping: int, separator: int, following: int) -> bool:
    """Whether three groups are a date: joined by dashes or dots, with no fourth group after."""
    return grouping in _DATE_GROUPINGS and separator in (_DASH, _DOT) and following != separator


@helper
def _number_end(chars: np.ndarray, traits: np.ndarray, start: int, limit: int) -> int:
    """The end of a number such as 1,250.00."""
    end = digits_end(traits, start, limit)
    for _ in range(5):
        if end == start or end + 1 >= limit or chars[end] not in (_DOT, _COMMA):
            break
        if traits[end + 1] & CLASS != DIGIT:
            break
        end = digits_end(traits, end + 1, limit)
    return end


@helper
def _currency(
    chars: np.ndarray, traits: np.ndarray, i: int, limit: int, currencies: np.ndarray
) -> tuple[int, int]:
    """The end of the currency's sign or name at `i`, and how near it must stand; 0 if none."""
    if i < limit and traits[i] & CLASS == CURRENCY:
        return i + 1, _APART
    state = ROOT
    while state and i < limit and traits[i] & CLASS == LETTER:
        state = step(currencies, state, chars[i])
        i += 1
    return i, currencies[state, VALUE]
