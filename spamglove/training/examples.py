"""Cleaned messages with their labels and weights: what a head is fitted on."""

from dataclasses import dataclass

import numpy as np

from spamglove.text.tokens import Tokens


@dataclass(frozen=True)
class Examples:
    """`spam` and `weights` have an entry for each message of `tokens`."""

    tokens: Tokens
    spam: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.spam)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.tokens.select(rows), self.spam[rows], self.weights[rows])
