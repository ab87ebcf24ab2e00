"""Find the correction, if any, that each message is a copy of.

Scams copy real notices and change only the way to answer, so the wording alone decides nothing.
A correction is filed under its wording's MinHash bands together with a claim on its contacts, and
a message finds it only by making the same claim.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spamglove.corrections.contacts import Contacts, read_contacts
from spamglove.corrections.store import Correction
from spamglove.corrections.varying import STAND_INS, first_alike
from spamglove.messages.similarity import band_keys, cosines
from spamglove.messages.wording import wordings
from spamglove.model.encoder import Encoder, Features
from spamglove.text.keys import MISSING, KeyIndex, span_keys
from spamglove.text.texts import Texts

LEAST_COSINE = 0.8
_BANDS, _ROWS = 16, 4
_FEWEST_WORDS = 4  # fewer say too little to know a scam by


class Matches(NamedTuple):
    """Messages, the correction that each one matches, and whether their contacts differ."""

    messages: np.ndarray
    corrections: np.ndarray
    other_contacts: np.ndarray


class _Bands:
    """Which correction is filed under each key. Where two collide, the first wins."""

    def __init__(self, keys: np.ndarray, owners: np.ndarray) -> None:
        self._index = KeyIndex()
        numbers = self._index.add(keys.T.ravel())
        self._owners = owners[np.unique(numbers, return_index=True)[1] // _BANDS]

    def pairs(self, keys: np.ndarray) -> np.ndarray:
        """Each distinct (column of `keys`, correction) that shares a key."""
        found = self._index.find(keys.ravel())
        hits = np.flatnonzero(found != MISSING)
        pairs = np.sort(hits % max(keys.shape[1], 1) << 32 | self._owners[found[hits]])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])


class CopyIndex:
    """Corrections by their exact text and by their wording, newest first."""

    def __init__(self, corrections: Sequence[Correction], encoder: Encoder) -> None:
        self.corrections = corrections[::-1]
        self.spam = np.array([correction.label == "spam" for correction in self.corrections])
        self._encoder = encoder
        # Copies are told by their links and numbers, which plain cleaning drops.
        self._cleaner = replace(encoder.cleaner, cleaning="markers", wary=True)
        self._numbers = {item.text: number for number, item in enumerate(self.corrections)}
        self._texts = Texts.of(self._numbers.keys())
        self._exact = KeyIndex(_byte_keys(self._texts))
        self._tokens = self._cleaner(self._texts)
        self._wordings = wordings(self._tokens)
        self._keys = band_keys(self._wordings, _BANDS, _ROWS)
        self._by_wording = _Bands(self._keys, np.arange(len(corrections)))

    def __getstate__(self) -> dict[str, object]:
        """Claims are hashed with a secret of each process, so that none can be forged."""
        return {name: value for name, value in vars(self).items() if name != "_by_claim"}

    def exact(self, texts: Texts) -> Matches:
        """Messages that are a corrected text, apart from white space around it."""
        data, filled = np.frombuffer(texts.data, np.uint8), texts.sizes > 0
        suspect = self._exact.find(_byte_keys(texts)) != MISSING
        for edge in (texts.offsets[:-1], texts.offsets[1:] - 1):
            suspect[filled] |= data[edge[filled]].view(np.int8) <= ord(" ")  # or not ASCII
        found = (
            (row, self._numbers.get(texts[row].strip())) for row in np.flatnonzero(suspect).tolist()
        )
        pairs = np.array([pair for pair in found if pair[1] is not None], np.int64).reshape(-1, 2)
        return Matches(pairs[:, 0], pairs[:, 1], np.zeros(len(pairs), bool))

    def near(self, texts: Texts, features: Features, known: np.ndarray) -> Matches:
        """Near-copies, apart from the `known` rows, each with its nearest correction.

        One with the message's own contacts comes before any with others.
        """
        tokens, link_flags = features.tokens, features.links.flags
        if not self._encoder.cleaner.marks_every_link:
            tokens = self._cleaner(texts)
            link_flags = self._encoder.reputation.judge(tokens).flags
        own_wordings = wordings(tokens)
        keys = band_keys(own_wordings, _BANDS, _ROWS)
        alike = self._by_wording.pairs(keys)
        alike = alike[cosines(own_wordings, self._wordings, alike) >= LEAST_COSINE]
        rows = np.setdiff1d(alike[:, 0], known)
        if not len(rows):
            return Matches(rows, rows, np.zeros(0, bool))
        firsts = rows[first_alike(list(texts.select(np.isin(np.arange(len(texts)), rows))))]
        distinct = np.unique(firsts)
        contacts = read_contacts(texts, tokens, link_flags, distinct, self._cleaner.known_words)
        claimants, tags, loose = _tagged(distinct, map(_claims_of_message, contacts))
        pairs = self._by_claim.pairs(keys[:, claimants] ^ tags)
        loose, pairs[:, 0] = loose[pairs[:, 0]], claimants[pairs[:, 0]]
        nearness = cosines(own_wordings, self._wordings, pairs)
        order = np.lexsort((pairs[:, 1], -nearness, loose, pairs[:, 0]))
        order = order[nearness[order] >= LEAST_COSINE]
        messages, nearest = np.unique(pairs[order, 0], return_index=True)
        matched = np.isin(firsts, messages)
        best = order[nearest[np.searchsorted(messages, firsts[matched])]]
        return Matches(rows[matched], pairs[best, 1], loose[best])

    @cached_property
    def _by_claim(self) -> _Bands:
        rows = np.arange(len(self.corrections))
        link_flags = self._encoder.reputation.judge(self._tokens).flags
        known_words = self._cleaner.known_words
        contacts = read_contacts(self._texts, self._tokens, link_flags, rows, known_words)
        owners, tags, _ = _tagged(rows, map(_claims_of_correction, contacts, self.spam))
        return _Bands(self._keys[:, owners] ^ tags, owners)


class _Claim(NamedTuple):
    tag: Hashable
    loose: bool = False  # it holds though the contacts differ


def _claims_of_correction(contacts: Contacts, spam: bool) -> Iterator[_Claim]:
    says_enough = contacts.words >= _FEWEST_WORDS
    if not spam or says_enough or contacts.ways or STAND_INS.isdisjoint(contacts.fixed):
        yield _Claim(("all but the harmless parts", contacts.fixed))
    if spam and (says_enough or contacts.ways):
        yield _Claim(_same_ways(contacts))
    if spam and says_enough:
        # A campaign changes its numbers and hosts. The notice that it imitates has a trusted host,
        # or lacks the link or the number that the scam added.
        yield _Claim(_same_kind_of_ways(contacts))
        yield _Claim("an untrusted link")


def _claims_of_message(contacts: Contacts) -> Iterator[_Claim]:
    yield _Claim(("all but the harmless parts", contacts.fixed))
    yield _Claim(_same_ways(contacts))
    yield _Claim(_same_kind_of_ways(contacts), loose=True)
    if contacts.has_untrusted_link:
        yield _Claim("an untrusted link", loose=True)


def _same_ways(contacts: Contacts) -> Hashable:
    """With no link or number, a scam differs from its model by what it asks: "reply with it"."""
    return "the same ways", contacts.ways or contacts.requests


def _same_kind_of_ways(contacts: Contacts) -> Hashable:
    return "the same kind of ways", contacts.hosts, contacts.has_number or contacts.requests


def _tagged(
    rows: np.ndarray, claims: Iterable[Iterable[_Claim]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every claim: its row, its hash, and whether it is loose."""
    listed = zip(rows.tolist(), claims, strict=True)
    found = [(row, hash(claim.tag), claim.loose) for row, own in listed for claim in own]
    owners, tags, loose = np.array(found, np.int64).reshape(-1, 3).T
    return owners, tags.astype(np.uint64), loose.astype(bool)


def _byte_keys(texts: Texts) -> np.ndarray:
    char_spans = np.column_stack([texts.offsets[:-1], texts.offsets[1:]])
    return span_keys(np.frombuffer(texts.data, np.uint8), char_spans)
