"""From texts to features, with every list and table that decides them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spamglove.model import layout_1
from spamglove.model.arrays import check_array
from spamglove.model.pooling import WordRows, find_rows, pool
from spamglove.model.reputation import Reputation
from spamglove.model.slots import Slots
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex
from spamglove.text.tokens import Tokens

LAYOUTS = {1: layout_1.hash_features}
NEWEST_LAYOUT = max(LAYOUTS)


class Features(NamedTuple):
    """A batch as a head sees it."""

    tokens: Tokens
    word_rows: WordRows
    word_weights: np.ndarray  # by row
    link_flags: np.ndarray
    hashed: Slots | None

    def message_means(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each message, the weighted mean of its words' rows of `table`, and their weight."""
        return pool(self.word_rows, self.tokens.offsets, table, self.word_weights)

    def token_means(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each token, its row of `table`, and its share of the weight of its message."""
        each_token, messages = np.arange(len(self.tokens.kinds) + 1), self.tokens.messages
        rows, weights = pool(self.word_rows, each_token, table, self.word_weights)
        totals = np.bincount(messages, weights)
        return rows, weights / np.maximum(totals[messages], 1e-30)


@dataclass(frozen=True)
class Encoder:
    """`words` numbers the words that have a vector. Without a `layout` there are no n-grams."""

    cleaner: Cleaner
    reputation: Reputation
    words: KeyIndex
    word_weights: np.ndarray
    layout: int | None

    def __post_init__(self) -> None:
        check_array("word_weights", self.word_weights, "<f4", len(self.words))
        if not (self.word_weights > 0).all():
            raise ValueError("word_weights must be above 0")
        if self.layout is not None and self.layout not in LAYOUTS:
            raise ValueError(f"there is no feature layout {self.layout!r}")

    def encode(self, tokens: Tokens) -> Features:
        """The features of a batch that `cleaner` has read."""
        link_flags = self.reputation.link_flags(tokens)
        hashed = LAYOUTS[self.layout](tokens, link_flags) if self.layout else None
        return Features(
            tokens, find_rows(tokens, self.words), self.word_weights, link_flags, hashed
        )
