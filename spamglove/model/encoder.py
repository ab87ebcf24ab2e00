"""From texts to features, with every list and table that decides them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spamglove.jit import kernel
from spamglove.model import layout_1, layout_2
from spamglove.model.pooling import Pooling, WordRows, find_rows
from spamglove.model.reputation import JudgedLinks, Reputation
from spamglove.model.slots import Slots
from spamglove.text.cleaner import Cleaner
from spamglove.text.tokens import KNOWN, WORD, Tokens

LAYOUTS = {1: layout_1, 2: layout_2}


class Features(NamedTuple):
    """A batch as a head sees it."""

    tokens: Tokens
    word_rows: WordRows
    pooling: Pooling
    links: JudgedLinks
    hashed: Slots | None

    def pooled(self, table: np.ndarray) -> np.ndarray:
        """For each message, its words' rows of `table` as one."""
        return self.pooling.pooled(self.word_rows, self.tokens.offsets, table)

    def parts(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each token adds to that, and its share of the weight of its message."""
        return self.pooling.parts(self.word_rows, self.tokens.messages, table)


@dataclass(frozen=True)
class Encoder:
    """Without `hashes`, vectors are all there is."""

    cleaner: Cleaner
    reputation: Reputation
    pooling: Pooling
    layout: int
    hashes: bool

    def __post_init__(self) -> None:
        if self.layout not in LAYOUTS:
            raise ValueError(f"there is no feature layout {self.layout!r}")

    def encode(self, tokens: Tokens) -> Features:
        """The features of a batch that `cleaner` has read."""
        links, hashed = self.reputation.judge(tokens), None
        rows = find_rows(tokens, self.pooling.words, self._rows_of_known)
        if self.hashes:
            hashed = LAYOUTS[self.layout].hash_features(tokens, links.flags, rows.stems)
        return Features(tokens, self.pooling.rows(tokens, rows), self.pooling, links, hashed)

    @cached_property
    def _rows_of_known(self) -> np.ndarray:
        return self.pooling.words.find(self.cleaner.known_words.keys)

    def unfamiliar(self, tokens: Tokens) -> np.ndarray:
        """Whether each message is empty, or mostly of words that training hardly saw."""
        shares = np.empty(len(tokens))
        layout = LAYOUTS[self.layout]
        _known_shares(
            tokens.offsets,
            tokens.kinds,
            tokens.flags,
            tokens.char_spans,
            layout.MOST_LETTERS_COUNTED,
            shares,
        )
        return np.asarray(shares < layout.LEAST_KNOWN_SHARE)


@kernel
def _known_shares(
    offsets: np.ndarray,
    kinds: np.ndarray,
    flags: np.ndarray,
    char_spans: np.ndarray,
    most_letters: int,
    shares: np.ndarray,
) -> None:
    """The share of each message's words that are known, by their letters up to `most_letters`."""
    for message in range(len(shares)):
        letters, known = 0, 0
        for token in range(offsets[message], offsets[message + 1]):
            at = np.uint64(token)
            size = min(char_spans[at, 1] - char_spans[at, 0], most_letters)
            letters += size if kinds[at] == WORD else 0
            known += size if flags[at] & KNOWN else 0
        has_tokens = offsets[message + 1] > offsets[message]
        shares[message] = known / letters if letters else has_tokens
