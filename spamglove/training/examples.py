"""Cleaned messages with their classes and weights: what a head is fitted on."""

from dataclasses import dataclass

import numpy as np

from spamglove.messages.labels import is_spam
from spamglove.text.tokens import Tokens


@dataclass(frozen=True)
class Examples:
    """`labels` and `weights` have an entry for each message of `tokens`."""

    tokens: Tokens
    labels: np.ndarray  # numbers into `classes`
    weights: np.ndarray
    classes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        tokens = self.tokens.select(rows)
        return Examples(tokens, self.labels[rows], self.weights[rows], self.classes)

    @property
    def spam(self) -> np.ndarray:
        """Whether each message is spam."""
        return np.asarray(np.array([is_spam(name) for name in self.classes])[self.labels])

    @property
    def class_weights(self) -> np.ndarray:
        """A row for each class, with the weights of its own messages and 0 for the others."""
        return np.asarray(self.weights * (self.labels == np.arange(len(self.classes))[:, None]))
