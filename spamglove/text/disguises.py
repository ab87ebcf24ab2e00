"""Undo the ways in which a text is made to read differently to a person and to a filter."""

import re

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.lanes import places
from spamglove.text import domains
from spamglove.text.characters import CLASS, DIGIT, DISGUISED, END, LETTER, SPACE, SYMBOL, UPPER
from spamglove.text.fold import Folded
from spamglove.text.hosts import LONGEST_HOST
from spamglove.text.texts import Texts
from spamglove.text.trie import NOWHERE, ROOT, VALUE, step

_OVERRIDE = tuple("\u202e".encode())  # a phone shows what follows it from right to left
_OVERRIDDEN = re.compile(b"(?<=%b)[ -~]+" % bytes(_OVERRIDE))
_DOTLESS_I, _I = map(ord, "ıi")
_TURKISH = tuple(map(ord, "çğöşüə"))

_BLANK, _DOT, _DASH, _SLASH, _COLON, _D, _O, _T = b" .-/:dot"
_IDEOGRAPHIC_DOT = ord("。")
_OPENERS, _CLOSERS = tuple(b"[({"), tuple(b"])}")
# How a dot was written, from no sign of a link to a sure one.
_NO_DOT, _ENDS_SENTENCE, _SPACED, _MARKED = range(4)


def as_displayed(texts: Texts) -> Texts:
    """The texts with Latin letters under a right-to-left override turned round."""
    if not _has_override(np.frombuffer(texts.data, np.uint8)):
        return texts
    starts, ends = texts.offsets[:-1].tolist(), texts.offsets[1:].tolist()
    parts = (texts.data[start:end] for start, end in zip(starts, ends, strict=True))
    turned = (_OVERRIDDEN.sub(lambda run: run[0][::-1], part) for part in parts)
    return Texts(b"".join(turned), texts.offsets)


def undo_disguises(folded: Folded, table: domains.Domains) -> None:
    """Dot the i of "verıfy", and close up "usps-fee[.]top" and "usps-fee dot top", in place."""
    _undo(folded, table.trie)


@kernel
def _has_override(data: np.ndarray) -> bool:
    """Search for the override's bytes without a branch, many times faster than `in` does."""
    found = False
    for i in range(len(data) - 2):
        found |= (
            (data[i] == _OVERRIDE[0])
            & (data[i + 1] == _OVERRIDE[1])
            & (data[i + 2] == _OVERRIDE[2])
        )
    return found


@helper
def _mark_suspects(chars: np.ndarray, traits: np.ndarray, suspects: np.ndarray) -> None:
    """Mark where a dot may be disguised, or a dotless i follows. It has no branch, for speed."""
    for i in range(len(chars) - 3):
        before, char, second, third = chars[i], chars[i + 1], chars[i + 2], chars[i + 3]
        bracket = (char == _OPENERS[0]) | (char == _OPENERS[1]) | (char == _OPENERS[2])
        spelled = (char == _BLANK) & (second == _D) & (third == _O)
        spaced = (before == _BLANK) | ((second == _BLANK) & (traits[i + 3] & UPPER == 0))
        dot = ((char == _DOT) & spaced) | (char == _IDEOGRAPHIC_DOT)
        suspects[i + 1] = dot | bracket | spelled | (second == _DOTLESS_I)


@helper
def _dot_the_is(chars: np.ndarray, traits: np.ndarray, at: int) -> int:
    """Read each dotless i of a message as a disguised i, unless it is Turkish. Returns its end."""
    first, end, turkish = at, at, False
    while traits[first - 1] != END:
        first -= 1
    while traits[end] != END:
        end += 1
    for i in range(first, end):
        turkish |= chars[i] in _TURKISH
    for i in range(first, end):
        if chars[i] == _DOTLESS_I and not turkish:
            chars[i], traits[i] = _I, traits[i] | DISGUISED
    return end


@helper
def _in_label(chars: np.ndarray, traits: np.ndarray, i: int) -> bool:
    return bool(chars[i] < 128 and (DIGIT <= traits[i] & CLASS <= LETTER or chars[i] == _DASH))


@helper
def _spells_dot(chars: np.ndarray, i: int) -> bool:
    return bool(chars[i] == _D and chars[i + 1] == _O and chars[i + 2] == _T)


@helper
def _written_dot(chars: np.ndarray, start: int) -> tuple[int, int]:
    """The end of whatever stands for a dot at `start`, with its blanks, and how it is written."""
    i = start + (chars[start] == _BLANK)
    blank_before, bracketed = i > start, chars[i] in _OPENERS
    i += bracketed
    if chars[i] == _IDEOGRAPHIC_DOT:
        i, style = i + 1, _MARKED
    elif chars[i] == _DOT:
        i, style = i + 1, _SPACED if blank_before else _ENDS_SENTENCE
    elif _spells_dot(chars, i) and (bracketed or (blank_before and chars[i + 3] == _BLANK)):
        i, style = i + 3, _SPACED
    else:
        return start, _NO_DOT
    if bracketed:
        if chars[i] not in _CLOSERS:
            return start, _NO_DOT
        i, style = i + 1, _MARKED
    if chars[i] == _BLANK:
        return i + 1, style
    return i, _NO_DOT if style == _ENDS_SENTENCE else style  # a plain dot needs no undoing


@helper
def _suffix_facts(chars: np.ndarray, start: int, end: int, trie: np.ndarray) -> int:
    state = ROOT
    for i in range(end - 1, start - 1, -1):
        state = step(trie, state, chars[i])
        if state == NOWHERE:
            break
    return trie[state, VALUE] if trie[state, VALUE] & domains.SUFFIX else 0


@helper
def _host_start(chars: np.ndarray, traits: np.ndarray, end: int) -> tuple[int, bool]:
    """Where the host that ends here starts, with any scheme, and whether it is not a plain word."""
    start, compound = end, False
    while end - start < LONGEST_HOST:
        char = chars[start - 1]
        joins = char in (_DOT, _COLON, _SLASH) and chars[start - 2] not in (_DOT, _BLANK, 0)
        if not (joins or _in_label(chars, traits, start - 1)):
            break
        start, compound = start - 1, compound or joins or char == _DASH
    return start, compound


@helper
def _continues_host(
    folded: Folded, suffix: int, name_size: int, compound: bool, style: int, trie: np.ndarray
) -> bool:
    """Whether the word at `suffix` ends a host, rather than starting a sentence."""
    chars, traits, end = folded.chars, folded.traits, suffix
    while _in_label(chars, traits, end):
        end += 1
    facts = _suffix_facts(chars, suffix, end, trie)
    if not facts or traits[end] & CLASS == LETTER:
        return False
    capitalised = traits[suffix] & UPPER and not traits[end - 1] & UPPER
    slashed, country = chars[end] == _SLASH, end - suffix == 2
    if style == _MARKED or (slashed and (compound or style == _SPACED)):
        return True
    if capitalised or facts & domains.WORDLIKE or not (compound or name_size > 3):
        return False
    if style == _ENDS_SENTENCE:
        return not country and bool(slashed or facts & domains.USUAL)
    return compound or (not country and bool(facts & domains.USUAL or traits[end] == END))


@helper
def _close_up_host(folded: Folded, end: int, trie: np.ndarray) -> None:
    """If a host's front ends here, move it up to its suffix, with a dot marked as disguised."""
    chars, traits, origins, _ = folded
    suffix, style = _written_dot(chars, end)
    if style == _NO_DOT or not _in_label(chars, traits, end - 1):
        return
    if style == _ENDS_SENTENCE and traits[suffix] & UPPER:
        return
    start, compound = _host_start(chars, traits, end)
    if not _continues_host(folded, suffix, end - start, compound, style, trie):
        return
    gap, first_origin = suffix - 1 - end, origins[start]
    for k in range(end - 1, start - 1, -1):
        chars[k + gap], traits[k + gap], origins[k + gap] = chars[k], traits[k], origins[k]
    for k in range(start, start + gap):
        chars[k], traits[k], origins[k] = _BLANK, SPACE, first_origin
    chars[suffix - 1], traits[suffix - 1] = _DOT, SYMBOL | DISGUISED


@kernel
def _undo(folded: Folded, trie: np.ndarray) -> None:
    """Look closely at each suspect place, in order."""
    chars, dotted_until = folded.chars, 0
    suspects = np.zeros(len(chars), np.uint8)
    suspects[0] = len(chars) > 2 and chars[1] == _DOTLESS_I
    _mark_suspects(chars, folded.traits, suspects)
    for at in places(suspects, ((1, 1),)):
        if chars[at + 1] == _DOTLESS_I and at >= dotted_until:
            dotted_until = _dot_the_is(chars, folded.traits, at + 1)
        if at > 0:
            _close_up_host(folded, at - (chars[at - 1] == _BLANK), trie)
