"""Blank out HTML tags, and nothing that only looks like one."""

from functools import cache

import numpy as np

from spamglove.jit import helper, kernel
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
_OPEN, _CLOSE, _SLASH, _EQUALS, _HASH, _BLANK, _COLON, _QUOTE, _APOSTROPHE = b"<>/=# :\"'"


def blank_tags(folded: Folded) -> None:
    """Turn tags into spaces, in place. An address in an attribute stays, to be found as a link."""
    _blank_tags(folded.chars, folded.traits, _tag_names())


@cache
def _tag_names() -> np.ndarray:
    return build_trie(dict.fromkeys(f"{_ELEMENTS} {_PLACEHOLDERS}".split(), 1))


@helper
def _tag_end(chars: np.ndarray, traits: np.ndarray, start: int, names: np.ndarray) -> int:
    """Where the tag at `start` ends, or `start` if there is none."""
    if chars[start + 1] == _HASH and chars[start + 2] == _CLOSE:
        return start + 3
    i, state = start + 1 + (chars[start + 1] == _SLASH), ROOT
    while DIGIT <= traits[i] & CLASS <= LETTER:
        state = step(names, state, chars[i])
        i += 1
    if not names[state, VALUE] or not (traits[i] == SPACE or chars[i] in (_SLASH, _CLOSE)):
        return start
    has_words, has_value = False, False
    while chars[i] != _CLOSE:
        if chars[i] == _OPEN or traits[i] == END:  # stopping at the next "<" keeps this linear
            return start
        has_words |= traits[i] != SPACE and chars[i] != _SLASH
        has_value |= chars[i] == _EQUALS
        i += 1
    return i + 1 if has_value or not has_words else start


@kernel
def _blank_tags(chars: np.ndarray, traits: np.ndarray, names: np.ndarray) -> None:
    """Blank each tag piece by piece, sparing the pieces that hold ":/"."""
    for start in range(len(chars)):
        if chars[start] != _OPEN:
            continue
        end = _tag_end(chars, traits, start, names)
        piece, is_address = start, False
        for i in range(start, end):
            if (
                traits[i] == SPACE
                or chars[i] in (_QUOTE, _APOSTROPHE, _CLOSE)
                or (chars[i] == _EQUALS and not is_address)
            ):
                for k in range(i if is_address else piece, i + 1):
                    chars[k], traits[k] = _BLANK, SPACE
                piece, is_address = i + 1, False
            elif chars[i] == _COLON and chars[i + 1] == _SLASH:
                is_address = True
