"""Which classes a model tells apart, which one each message has, and the contests between them."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

from spamglove.messages.labels import SIDES
from spamglove.model.reputation import Reputation
from spamglove.text.tokens import Tokens
from spamglove.training.dataset import Dataset
from spamglove.training.features import ngram_matrix

TWO_LABELS = ("ham", "spam")
_CHUNK = 20_000
_LEAST_TEMPLATES = 3  # of a category, for it to be told from the other on its side


class Contest(NamedTuple):
    """One binary classifier's task, by the numbers of the classes on each side of it."""

    negative: list[int]
    positive: list[int]
    has_chat: bool

    def sides(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which messages take part, and which of all the messages are positive."""
        return np.isin(labels, self.negative + self.positive), np.isin(labels, self.positive)


def choose_classes(dataset: Dataset) -> tuple[str, ...]:
    """Two labels, unless the messages tell the categories of at least one side apart."""
    classes: list[str] = []
    for side, pair in SIDES.items():
        own = dataset[dataset.spam == (side == "spam")]
        sizes = (len(np.unique(own.templates[own.categories == name])) for name in pair)
        if min(sizes) >= _LEAST_TEMPLATES:
            classes += pair
        else:
            named = set(own.categories)
            classes.append(named.pop() if named in ({pair[0]}, {pair[1]}) else side)
    return tuple(classes) if len(classes) > 2 else TWO_LABELS


def contests(classes: tuple[str, ...]) -> list[Contest]:
    """Each class against each other one; but personal messages against all the rest at once.

    What tells fraud from a notice is learned best from those two alone.
    """
    bulk = [number for number, name in enumerate(classes) if name != "personal"]
    found = [Contest([a], [b], classes[a] == "ham") for a, b in combinations(bulk, 2)]
    if "personal" in classes:
        found.append(Contest([classes.index("personal")], bulk, True))
    return found


def class_numbers(
    dataset: Dataset, tokens: Tokens, classes: tuple[str, ...], reputation: Reputation
) -> np.ndarray:
    """Each message's class. Naive Bayes says which category a plain spam or ham resembles."""
    numbers = np.full(len(dataset), -1)
    for number, name in enumerate(classes):
        members = dataset.spam == (name == "spam") if name in SIDES else dataset.categories == name
        numbers[members] = number

    def chunks(chosen: np.ndarray) -> Iterator[tuple[np.ndarray, sparse.csr_matrix]]:
        for rows in np.array_split(np.flatnonzero(chosen), chosen.sum() // _CHUNK + 1):
            yield rows, ngram_matrix(tokens.select(rows), reputation)

    for side in (dataset.spam, ~dataset.spam):
        known, plain = side & (numbers >= 0), side & (numbers < 0)
        if plain.any():
            guesser = MultinomialNB(alpha=0.01, fit_prior=False)
            for rows, matrix in chunks(known):
                guesser.partial_fit(matrix, numbers[rows], np.unique(numbers[known]))
            for rows, matrix in chunks(plain):
                numbers[rows] = guesser.predict(matrix)
    return numbers
