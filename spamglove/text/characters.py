"""What each character is and what it folds to, looked up in Unicode the first time it is met."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

# A character's traits: its class in the low bits, and flags above them.
UNSEEN, END, SPACE, INVISIBLE, SYMBOL, CURRENCY, DIGIT, LETTER, MARK, UNSPACED = range(10)
CLASS = 15
UPPER = 16
DISGUISED = 32
OTHER_ALPHABET = 64  # from an alphabet whose letters can pass for Latin ones

CHAR_BITS = 21
TRAITS = np.zeros(sys.maxunicode + 1, np.uint8)
FOLDED = np.zeros(sys.maxunicode + 1, np.int64)  # up to three characters, the first lowest
LOOKALIKE = np.zeros(sys.maxunicode + 1, np.uint8)  # the ASCII letter it passes for, or 0

_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_ALPHABETS = ("CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU")
_PHONETIC_LETTERS = range(0x250, 0x2B0)
_BLANK_NAME = re.compile(r"VARIATION SELECTOR|GRAPHEME JOINER|HANGUL.* FILLER")
# Styled letters that NFKC leaves alone.
_STYLED_NAME = re.compile(
    r"(?:(?:NEGATIVE|PARENTHESIZED).* LATIN \w+ LETTER|LATIN LETTER SMALL CAPITAL) ([A-Z])"
)
_PLAIN_PUNCTUATION = str.maketrans(
    "\u2018\u2019\u02bc\xb4“”\u2010\u2011\u2013—\u2212", "''''\"\"-----"
)


def learn(code_points: Iterable[int]) -> None:
    """Fill the tables for these characters and for what they fold to."""
    for code_point in code_points:
        char = chr(code_point)
        plain = _unstyled(char)
        folded = plain.lower().replace("i\u0307", "i")
        if len(folded) > min(3, len(char.encode(errors="replace"))):  # folding never lengthens
            plain = folded = char
        learn(ord(part) for part in folded if part != char and not TRAITS[ord(part)])
        traits = _class_of(folded[0])
        if plain.isupper():
            traits |= UPPER
        # Below U+0250 are ordinary signs such as the ordinal in "nº".
        if len(plain) == 1 and plain.isascii() and plain.isalpha() and code_point >= 0x250:
            traits |= DISGUISED
        if _from_other_alphabet(folded[0]):
            traits |= OTHER_ALPHABET
            LOOKALIKE[code_point] = _lookalike(plain[0])
        FOLDED[code_point] = sum(ord(part) << CHAR_BITS * i for i, part in enumerate(folded))
        # Last, because other threads take it as the sign of a full entry.
        TRAITS[code_point] = traits


def _unstyled(char: str) -> str:
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    if styled := _STYLED_NAME.fullmatch(unicodedata.name(char, "")):
        return styled[1].lower() if "SMALL" in styled[0] else styled[1]
    plain = unicodedata.normalize("NFKC", char.translate(_PLAIN_PUNCTUATION))
    # A sign such as ™ would join the word before it.
    return char if len(plain) > 1 and unicodedata.category(char).startswith("S") else plain


def _class_of(char: str) -> int:
    category, name = unicodedata.category(char), unicodedata.name(char, "")
    if char.isspace() or category == "Cc":
        return SPACE
    if category == "Cf" or _BLANK_NAME.search(name):
        return INVISIBLE
    if category.startswith("L"):
        return UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else LETTER
    return {"Nd": DIGIT, "Mn": MARK, "Mc": MARK, "Me": MARK, "Sc": CURRENCY}.get(category, SYMBOL)


def _from_other_alphabet(char: str) -> bool:
    named = unicodedata.name(char, "").startswith(_ALPHABETS)
    return char.isalpha() and (named or ord(char) in _PHONETIC_LETTERS)


def _lookalike(char: str) -> int:
    from confusable_homoglyphs.confusables import confusables_data

    if char == "\u03bc":  # the unit prefix in "5 μg"
        return 0
    # Small letters such as к and т pass for Latin only through their capitals.
    for form in (char, char.upper()):
        for entry in confusables_data.get(form, ()):
            twin = entry["c"]
            if len(twin) == 1 and twin.isascii() and twin.isalpha():
                # Unicode files every upright stroke under "l", capitals too.
                return ord("i" if twin == "l" and form.isupper() else twin.lower())
    return 0


@cache
def compositions() -> tuple[np.ndarray, np.ndarray]:
    """Sorted (letter, accent) pairs and the single letters they make, so that NFD equals NFC."""
    blocks = (range(0xC0, 0x500), range(0x1E00, 0x2000), range(0x3040, 0x3100))
    pairs = {}
    for char in (chr(code_point) for block in blocks for code_point in block):
        parts = unicodedata.decomposition(char).split()
        if len(parts) == 2 and not parts[0].startswith("<") and not char.isupper():
            pairs[int(parts[0], 16) << CHAR_BITS | int(parts[1], 16)] = ord(char)
    pairs[ord("i") << CHAR_BITS | 0x307] = ord("i")
    ordered = sorted(pairs)
    return np.array(ordered, np.int64), np.array([pairs[pair] for pair in ordered], np.int32)


learn(range(128))
