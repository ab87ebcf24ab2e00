"""Blank out HTML tags, and nothing that only looks like one."""

from functools import cache

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.lanes import places, ranges_of
from spamglove.text.characters import CLASS, DIGIT, END, LETTER, SPACE
from spamglove.text.fold import Folded
from spamglove.text.trie import ROOT, VALUE, build_trie, step

# A phone shows "<win cash>" as it is, so only real element names count.
_ELEMENTS = """a abbr article aside b big blockquote body br button caption center cite code dd del
div dl dt em figure font footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe img input ins
label li link main mark marquee meta nav ol option p pre q s script section select small span strike
strong style sub sup svg table tbody td textarea tfoot th thead title tr tt u ul"""
# The UCI collection hides details behind these and "<#>", in its wanted messages only.
_PLACEHOLDERS = "decimal email time url"
_TEXT_ATTRIBUTES = "action alt content href name src style title value"
_STYLE_ATTRIBUTES = "align bgcolor border class color dir face height id lang rel size target width"
_HOLDS_TEXT, _HOLDS_STYLE = 1, 2
_OPENERS = ranges_of("<")
_OPEN, _CLOSE, _SLASH, _EQUALS, _HASH, _BLANK, _COLON, _QUOTE, _APOSTROPHE = b"<>/=# :\"'"


def blank_tags(folded: Folded, keep_text: bool) -> None:
    """Turn tags into spaces, in place. An address in an attribute stays, to be found as a link.

    A phone shows all that a tag holds, so `keep_text` blanks only what is certainly markup.
    """
    starts = places(folded.chars, _OPENERS)
    _blank_tags(folded.chars, folded.traits, starts, _tag_names(), _attribute_names(), keep_text)


@cache
def _attribute_names() -> np.ndarray:
    of_text = dict.fromkeys(_TEXT_ATTRIBUTES.split(), _HOLDS_TEXT)
    return build_trie(of_text | dict.fromkeys(_STYLE_ATTRIBUTES.split(), _HOLDS_STYLE))


@cache
def _tag_names() -> np.ndarray:
    return build_trie(dict.fromkeys(f"{_ELEMENTS} {_PLACEHOLDERS}".split(), 1))


@helper
def _name_end(chars: np.ndarray, traits: np.ndarray, i: int, names: np.ndarray) -> tuple[int, int]:
    """The end of the letters and digits at `i`, and their value among the names."""
    state = ROOT
    while DIGIT <= traits[i] & CLASS <= LETTER:
        state = step(names, state, chars[i])
        i += 1
    return i, names[state, VALUE]


@helper
def _tag_end(chars: np.ndarray, traits: np.ndarray, start: int, names: np.ndarray) -> int:
    """Where the tag at `start` ends, or `start` if there is none."""
    if chars[start + 1] == _HASH and chars[start + 2] == _CLOSE:
        return start + 3
    i, is_element = _name_end(chars, traits, start + 1 + (chars[start + 1] == _SLASH), names)
    if not is_element or not (traits[i] == SPACE or chars[i] in (_SLASH, _CLOSE)):
        return start
    has_words, has_value = False, False
    while chars[i] != _CLOSE:
        if chars[i] == _OPEN or traits[i] == END:  # stopping at the next "<" keeps this linear
            return start
        has_words |= traits[i] != SPACE and chars[i] != _SLASH
        has_value |= chars[i] == _EQUALS
        i += 1
    return i + 1 if has_value or not has_words else start


@helper
def _blank(chars: np.ndarray, traits: np.ndarray, start: int, end: int) -> None:
    for i in range(start, end):
        chars[i], traits[i] = _BLANK, SPACE


@helper
def _blank_all_but_addresses(chars: np.ndarray, traits: np.ndarray, start: int, end: int) -> None:
    """Blank a tag piece by piece, sparing the pieces that hold ":/"."""
    piece, is_address = start, False
    for i in range(start, end):
        ends_piece = traits[i] == SPACE or chars[i] in (_QUOTE, _APOSTROPHE, _CLOSE)
        if ends_piece or (chars[i] == _EQUALS and not is_address):
            _blank(chars, traits, i if is_address else piece, i + 1)
            piece, is_address = i + 1, False
        elif chars[i] == _COLON and chars[i + 1] == _SLASH:
            is_address = True


@helper
def _attribute_end(chars: np.ndarray, traits: np.ndarray, start: int, names: np.ndarray) -> int:
    """The end of the markup in `href="` or `class=big`, or `start` if there is none."""
    i, holds = _name_end(chars, traits, start, names)
    if not holds or chars[i] != _EQUALS:
        return start
    value = i + 1 + (chars[i + 1] in (_QUOTE, _APOSTROPHE))
    value_end, _ = _name_end(chars, traits, value, names)
    inside_word = chars[value_end] == _APOSTROPHE and traits[value_end + 1] & CLASS == LETTER
    closed = chars[value_end] in (_QUOTE, _APOSTROPHE, _CLOSE) and not inside_word
    one_word = closed or (value == i + 1 and traits[value_end] == SPACE)
    return value_end if holds == _HOLDS_STYLE and one_word else value


@helper
def _blank_markup(
    chars: np.ndarray, traits: np.ndarray, start: int, end: int, attributes: np.ndarray
) -> None:
    """Blank a tag's brackets, its name, its attributes' names and quotes, and one-word styles."""
    name_end, _ = _name_end(chars, traits, start + 2, attributes)
    _blank(chars, traits, start, name_end)
    _blank(chars, traits, end - 1 - (chars[end - 2] == _SLASH), end)
    for i in range(name_end, end):
        if traits[i - 1] == SPACE:
            _blank(chars, traits, i, _attribute_end(chars, traits, i, attributes))
        if chars[i] == _QUOTE or (chars[i] == _APOSTROPHE and traits[i + 1] == SPACE):
            _blank(chars, traits, i, i + 1)


@kernel
def _blank_tags(
    chars: np.ndarray,
    traits: np.ndarray,
    starts: np.ndarray,
    names: np.ndarray,
    attributes: np.ndarray,
    keep_text: bool,
) -> None:
    """Blank the tag, if there is one, at each of `starts`."""
    for start in starts:
        end = _tag_end(chars, traits, start, names)
        if keep_text and end > start:
            _blank_markup(chars, traits, start, end, attributes)
        else:
            _blank_all_but_addresses(chars, traits, start, end)
