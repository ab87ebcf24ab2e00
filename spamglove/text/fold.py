"""The first pass: bytes and HTML entities become plain, lower-case characters."""

from functools import cache
from html import unescape
from html.entities import name2codepoint
from typing import NamedTuple

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.lanes import LANES, first_bit, matches
from spamglove.text import characters
from spamglove.text.characters import (
    CHAR_BITS,
    CLASS,
    DISGUISED,
    END,
    INVISIBLE,
    LETTER,
    MARK,
    OTHER_ALPHABET,
    UNSEEN,
)
from spamglove.text.texts import Texts
from spamglove.text.trie import ROOT, VALUE, build_trie, step

_AMPERSAND, _HASH, _SEMICOLON, _ZERO, _A, _X = b"&#;0ax"
_NOT_PLAIN = (_AMPERSAND, _AMPERSAND), (128, 255)
_LONGEST_ENTITY = 10
_ONE_CHAR = (1 << CHAR_BITS) - 1
# HTML reads the references 128 to 159 as cp1252.
_LEGACY_REFERENCES = np.array([ord(unescape(f"&#{code};")) for code in range(128, 160)])


class Folded(NamedTuple):
    """The characters of a batch. An END character, 0, stands before and after every message."""

    chars: np.ndarray
    traits: np.ndarray
    origins: np.ndarray  # each character's byte offset in its message
    offsets: np.ndarray  # each message's first character


class _Tables(NamedTuple):
    """What `spamglove.text.characters` knows, and the trie of HTML entities."""

    traits: np.ndarray
    folded: np.ndarray
    lookalikes: np.ndarray
    accent_pairs: np.ndarray
    accented: np.ndarray
    entities: np.ndarray


def fold(texts: Texts) -> Folded:
    """Decode, drop invisible characters, and fold case, styles and look-alike letters."""
    size = len(texts.data) + len(texts) + 1
    chars, origins, traits = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, "B")
    offsets, twins = np.empty(len(texts) + 1, np.int64), np.zeros(size, np.uint8)
    data, out = np.frombuffer(texts.data, np.uint8), Folded(chars, traits, origins, offsets)
    while _fold(data, texts.offsets, _tables(), out, twins):
        unseen = np.unique(chars[: offsets[-1]][traits[: offsets[-1]] == UNSEEN])
        characters.learn(unseen.tolist())
    used = offsets[-1]
    return Folded(chars[:used], traits[:used], origins[:used], offsets)


@cache
def _tables() -> _Tables:
    entities = build_trie({**name2codepoint, "apos": ord("'")})
    by_character = characters.TRAITS, characters.FOLDED, characters.LOOKALIKE
    return _Tables(*by_character, *characters.compositions(), entities)


@helper
def _decode(data: np.ndarray, i: int) -> tuple[np.int64, int]:
    """The character at byte `i`, and where the next one starts."""
    lead = np.int64(data[i])
    if lead < 0x80:
        return lead, i + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    char = lead & (0x7F >> size)
    for k in range(1, size):
        char = char << 6 | data[i + k] & 0x3F
    return char, i + size


@helper
def _entity(data: np.ndarray, start: int, end: int, entities: np.ndarray) -> tuple[int, int]:
    """What the entity after an ampersand stands for and where it ends, or the ampersand."""
    numeric = start + 1 < end and data[start] == _HASH
    base = 16 if numeric and data[start + 1] | 32 == _X else 10
    state, char = ROOT, 0
    for i in range(start + numeric + (base == 16), min(end, start + _LONGEST_ENTITY)):
        if data[i] == _SEMICOLON:
            if 128 <= char < 160:
                char = _LEGACY_REFERENCES[char - 128]
            if 0 < char < 0xD800 or 0xE000 <= char < 0x110000:
                return char, i + 1
            break
        if numeric:
            digit = data[i] - _ZERO if 0 <= data[i] - _ZERO <= 9 else (data[i] | 32) - _A + 10
            if not 0 <= digit < base:
                break
            char = char * base + digit
        else:
            state = step(entities, state, data[i])
            char = entities[state, VALUE]
    return _AMPERSAND, start


@helper
def _census(
    chars: np.ndarray, traits: np.ndarray, twins: np.ndarray, start: int
) -> tuple[int, int, int, int]:
    """A word's end, and its numbers of Latin, look-alike and plainly foreign letters."""
    end, latin, alike, foreign = start, 0, 0, 0
    while traits[end] & CLASS == LETTER:
        if traits[end] & OTHER_ALPHABET:
            alike += twins[end] != 0
            foreign += twins[end] == 0
        else:
            latin += chars[end] < 128
        end += 1
    return end, latin, alike, foreign


@helper
def _fold_lookalikes(
    chars: np.ndarray, traits: np.ndarray, twins: np.ndarray, first: int, last: int
) -> None:
    """Fold look-alikes in mixed words, and whole words of them in a message that is Latin."""
    all_latin, all_alike, all_foreign, mixed_words = 0, 0, 0, 0
    start = first
    while start < last:
        end, latin, alike, foreign = _census(chars, traits, twins, start)
        all_latin += latin
        all_alike += alike
        all_foreign += foreign
        mixed_words += latin > 0 and alike > 0
        start = end + 1
    latin_message = all_foreign == 0 and (mixed_words > 0 or all_latin >= 3 * all_alike)
    start = first
    while start < last:
        end, latin, alike, foreign = _census(chars, traits, twins, start)
        # In real Russian or Greek, a word that is mostly of that alphabet stays as it is.
        if foreign == 0 and (latin_message or latin >= alike):
            for i in range(start, end):
                if traits[i] & OTHER_ALPHABET:
                    chars[i] = twins[i]
                    traits[i] = traits[i] & ~OTHER_ALPHABET | DISGUISED
        start = end + 1


@helper
def _composed(tables: _Tables, letter: int, accent: int) -> int:
    """The one character that a letter and an accent make, or 0. A binary search."""
    pair = np.int64(letter) << CHAR_BITS | accent
    low, high = 0, len(tables.accent_pairs) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if tables.accent_pairs[middle] < pair else (low, middle)
    return tables.accented[low] if tables.accent_pairs[low] == pair else 0


@helper
def _write_folded(
    tables: _Tables, char: int, trait: int, origin: int, out: Folded, twins: np.ndarray, n: int
) -> int:
    """Write the one to three characters that `char` folds to at `n`, and return their end."""
    packed = char if trait == UNSEEN else tables.folded[char]
    while True:
        out.chars[n], out.traits[n], out.origins[n] = packed & _ONE_CHAR, trait, origin
        twins[n] = tables.lookalikes[char]
        n, packed = n + 1, packed >> CHAR_BITS
        if packed == 0:
            return n
        trait = tables.traits[packed & _ONE_CHAR]


@helper
def _plain_end(data: np.ndarray, i: int, end: int) -> int:
    """The end of the run of ASCII at `i` that holds no entity."""
    while True:
        run = first_bit(matches(data, i, _NOT_PLAIN))
        i += run
        if run < LANES or i >= end:
            return min(i, end)


@helper
def _write_plain(tables: _Tables, plain: np.ndarray, origin: int, out: Folded, n: int) -> None:
    chars, traits, origins = out.chars[n:], out.traits[n:], out.origins[n:]
    for k in range(len(plain)):
        char = plain[k]
        chars[k], traits[k], origins[k] = tables.folded[char], tables.traits[char], origin + k


@kernel
def _fold(
    data: np.ndarray, byte_offsets: np.ndarray, tables: _Tables, out: Folded, twins: np.ndarray
) -> bool:
    """Fill `out`, and `twins` with the Latin letter that each character passes for.

    Returns whether a character was missing from the tables.
    """
    chars, traits, origins, offsets = out
    trait_table = tables.traits
    chars[0], traits[0], origins[0] = 0, END, 0
    n, unseen = 1, False
    for message in range(len(byte_offsets) - 1):
        offsets[message] = n
        first, end = byte_offsets[message], byte_offsets[message + 1]
        i, hidden, other_alphabet = first, False, False
        while i < end:
            origin, plain = i - first, 0 if hidden else _plain_end(data, i, end) - i
            if plain:  # nearly every character
                _write_plain(tables, data[i : i + plain], origin, out, n)
                i, n = i + plain, n + plain
                continue
            char, i = _decode(data, i)
            for _ in range(2):  # text is often escaped twice
                if char == _AMPERSAND:
                    char, i = _entity(data, i, end, tables.entities)
            trait = np.int64(trait_table[char])
            if trait == INVISIBLE:  # ordinary in emoji, Persian and Indic scripts
                hidden = traits[n - 1] & CLASS == LETTER and chars[n - 1] < 128
                continue
            if hidden and trait & CLASS == LETTER:
                trait |= DISGUISED
            hidden = False
            accented = _composed(tables, chars[n - 1], char) if trait == MARK else 0
            if accented:
                chars[n - 1], twins[n - 1] = accented, 0
                continue
            unseen |= trait == UNSEEN
            other_alphabet |= trait & OTHER_ALPHABET != 0
            n = _write_folded(tables, char, trait, origin, out, twins, n)
        chars[n], traits[n], origins[n] = 0, END, end - first
        if other_alphabet:
            _fold_lookalikes(chars, traits, twins, offsets[message], n)
        n += 1
    offsets[len(byte_offsets) - 1] = n
    return unseen
