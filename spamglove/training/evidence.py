"""How differently the two sides of a contest use each feature, as naive Bayes measures it."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from spamglove.model.layout_2 import FAMILIES, SLOTS
from spamglove.model.slots import FIRST_NGRAM
from spamglove.training.classes import Contest

# Chosen on real corpora that were left out of the fit.
FAMILY_WEIGHTS = {
    "characters": 1.2,
    "words": 1.2,
    "pairs": 2.2,
    "channels": 1.0,
    "shapes": 0.8,
    "structure": 0.18,
    "glove": 0.025,
}
_VOTES = {"characters": 0.12, "words": 2.0, "pairs": 1.1, "channels": 0.25, "shapes": 0.2}
_VOTE_WITH_CHAT = 0.13  # of the usual vote, or the words of harmless padding would outvote a scam
_LEAST_EVIDENCE = 0.7
_PRIOR_COUNT = 0.6


def without_empty_columns(matrix: sparse.csr_matrix) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The matrix of the columns that some row uses, and their numbers. Most slots stay empty."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    columns, places = np.flatnonzero(used), np.empty(len(used), np.int32)
    places[columns] = np.arange(len(columns))
    parts = matrix.data, places[matrix.indices], matrix.indptr
    return sparse.csr_matrix(parts, (matrix.shape[0], len(columns))), columns


def count_features(matrix: sparse.csr_matrix, class_weights: np.ndarray) -> np.ndarray:
    """For each class, the weight of its messages that have each feature.

    `class_weights` has a row for each class, and a column for each of the matrix's first rows.
    """
    rows = class_weights.shape[1]
    indices, bounds = matrix.indices[: matrix.indptr[rows]], matrix.indptr[: rows + 1]
    present = sparse.csr_matrix((np.ones(len(indices)), indices, bounds), (rows, matrix.shape[1]))
    return np.asarray(class_weights @ present)


class Evidence:
    """Scales features by family, and n-grams also by their log ratio between the two sides.

    The classifier's penalty then falls hardest on the n-grams that say little. `columns` gives
    the slot of each column of `counts`; those past the slots are the mean vector's.
    """

    def __init__(
        self,
        counts: np.ndarray,
        columns: np.ndarray,
        contest: Contest,
        family_weights: Mapping[str, float],
    ) -> None:
        is_ngram = (columns >= FIRST_NGRAM) & (columns < SLOTS)
        sides = np.stack(
            [counts[side].sum(axis=0) for side in (contest.negative, contest.positive)]
        )
        totals = sides.sum(axis=1, keepdims=True, where=is_ngram) + 1
        negative, positive = sides / (totals / totals.sum()) + _PRIOR_COUNT
        log_ratios = np.log(positive / negative)
        firsts, chosen = FAMILIES | {"glove": SLOTS}, FAMILY_WEIGHTS | dict(family_weights)
        families = np.searchsorted(list(firsts.values()), columns, side="right") - 1
        weights = np.array([chosen[name] for name in firsts])
        votes = np.array([_VOTES.get(name, 0) if chosen[name] else 0 for name in firsts])
        self._scales = weights[families] * np.where(
            is_ngram, np.abs(log_ratios) + _LEAST_EVIDENCE, 1
        )
        self._votes = votes[families] * log_ratios * (_VOTE_WITH_CHAT if contest.has_chat else 1)

    def scaled(self, matrix: sparse.csr_matrix) -> sparse.csr_matrix:
        """The matrix to fit on, in the float64 that the classifiers would convert it to."""
        values = matrix.data * self._scales[matrix.indices]
        return sparse.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)

    def unscaled_weights(self, fitted: np.ndarray) -> np.ndarray:
        """A classifier's weights for the features as they were, plus naive Bayes' own.

        A classifier stops once it has a few cues that separate its training set. Naive Bayes lets
        every word vote, which holds up better on messages from other senders.
        """
        return np.asarray(fitted * self._scales + self._votes)
