"""Find the correction, if any, that each message is a copy of."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spamglove.corrections.signatures import signatures
from spamglove.corrections.store import Correction
from spamglove.messages.similarity import band_keys, cosines
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING, KeyIndex, span_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens

LEAST_COSINE = 0.8
_BANDS, _ROWS = 16, 4


class Matches(NamedTuple):
    """Messages, and the correction that each one matches."""

    messages: np.ndarray
    corrections: np.ndarray


class CopyIndex:
    """Corrections by their exact text and by MinHash bands. Where two collide, the later wins."""

    def __init__(self, corrections: Sequence[Correction], cleaner: Cleaner) -> None:
        newest_first = corrections[::-1]
        self.spam = np.array([correction.label == "spam" for correction in newest_first])
        self._numbers = {item.text: number for number, item in enumerate(newest_first)}
        self._salt = np.uint64(secrets.randbits(64))
        texts = Texts.of(self._numbers)
        self._exact = KeyIndex(_byte_keys(texts))
        self._wordings, contacts = signatures(texts, cleaner(texts), self._salt)
        # A ham correction is filed under its contacts too, so no other number or link can find it.
        keys = band_keys(self._wordings, _BANDS, _ROWS) ^ np.where(
            self.spam, np.uint64(0), contacts
        )
        self._bands = KeyIndex()
        numbers = self._bands.add(keys.T.ravel())
        self._owners = np.unique(numbers, return_index=True)[1] // _BANDS

    def exact(self, texts: Texts) -> Matches:
        """Messages that are a corrected text, apart from white space around it."""
        data, filled = np.frombuffer(texts.data, np.uint8), texts.sizes > 0
        suspect = self._exact.find(_byte_keys(texts)) != MISSING
        for edge in (texts.offsets[:-1], texts.offsets[1:] - 1):
            suspect[filled] |= data[edge[filled]].view(np.int8) <= ord(" ")  # or not ASCII
        found = (
            (row, self._numbers.get(texts[row].strip())) for row in np.flatnonzero(suspect).tolist()
        )
        return Matches(
            *np.array([pair for pair in found if pair[1] is not None], np.int64).reshape(-1, 2).T
        )

    def near(self, texts: Texts, tokens: Tokens) -> Matches:
        """Messages that are near-copies, each with its nearest correction."""
        wordings, contacts = signatures(texts, tokens, self._salt)
        keys = band_keys(wordings, _BANDS, _ROWS)
        found = self._bands.find(np.concatenate([keys, keys ^ contacts], axis=None))
        hits = np.flatnonzero(found != MISSING)
        pairs = np.sort(hits % len(texts) << 32 | self._owners[found[hits]])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        pairs = np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])
        nearness = cosines(wordings, self._wordings, pairs)
        pairs, nearness = pairs[nearness >= LEAST_COSINE], nearness[nearness >= LEAST_COSINE]
        pairs = pairs[np.lexsort((-nearness, pairs[:, 0]))]
        return Matches(*pairs[np.diff(pairs[:, 0], prepend=-1) > 0].T)


def _byte_keys(texts: Texts) -> np.ndarray:
    char_spans = np.column_stack([texts.offsets[:-1], texts.offsets[1:]])
    return span_keys(np.frombuffer(texts.data, np.uint8), char_spans)
