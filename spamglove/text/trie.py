"""Name lists that a kernel can walk one character at a time."""

from collections.abc import Mapping

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.text.texts import Texts

NOWHERE, ROOT = 0, 1
VALUE = 0  # the column that holds a name's value in the row of its last character

_ALPHABET = b"abcdefghijklmnopqrstuvwxyz0123456789-.*"
_OTHER = len(_ALPHABET) + 1
# A character beyond ASCII takes five steps: a "*", and then a letter for each four of its bits.
_ESCAPE, _SHIFTS = _OTHER - 1, (12, 8, 4, 0)
_COLUMN = np.full(128, _OTHER, np.uint8)
_COLUMN[list(_ALPHABET)] = _COLUMN[list(_ALPHABET.upper())] = np.arange(1, _OTHER)


def build_trie(values: Mapping[str, int]) -> np.ndarray:
    """A trie of names, which matches ASCII letters in any case."""
    names = Texts.of(name if name.isascii() else "".join(map(_escaped, name)) for name in values)
    trie = np.zeros((len(names.data) + 2, _OTHER + 1), np.int32)
    columns = _COLUMN[np.frombuffer(names.data, np.uint8)]
    return trie[: _insert(columns, names.offsets, np.fromiter(values.values(), np.int32), trie)]


def _escaped(char: str) -> str:
    letters = (chr(_ALPHABET[ord(char) >> shift & 15]) for shift in _SHIFTS)
    return char if char.isascii() else "*" + "".join(letters)


@helper
def step(trie: np.ndarray, state: int, char: int) -> int:
    """The state after one more character. NOWHERE only leads to itself."""
    if char < 128:
        return trie[state, _COLUMN[char]]
    state = trie[state, _ESCAPE]
    for shift in _SHIFTS:
        state = trie[state, 1 + (char >> shift & 15)]
    return state


@kernel
def _insert(columns: np.ndarray, offsets: np.ndarray, values: np.ndarray, trie: np.ndarray) -> int:
    """Add each name to an empty trie, and return the number of rows used."""
    states = ROOT + 1
    for name in range(len(values)):
        state = ROOT
        for i in range(offsets[name], offsets[name + 1]):
            if trie[state, columns[i]] == NOWHERE:
                trie[state, columns[i]] = states
                states += 1
            state = trie[state, columns[i]]
        trie[state, VALUE] = values[name]
    return states
