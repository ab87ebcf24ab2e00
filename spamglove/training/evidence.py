"""How differently the two sides of a contest use each feature, as naive Bayes measures it."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from spamglove.model.layout_2 import FAMILIES
from spamglove.model.slots import FIRST_STRUCTURE, SLOTS
from spamglove.training.classes import Contest

# Chosen on real corpora that were left out of the fit.
FAMILY_WEIGHTS = {
    "characters": 1.2,
    "words": 1.5,
    "pairs": 2.2,
    "channels": 1.0,
    "shapes": 1.3,
    "structure": 0.14,
    "glove": 0.04,
}
_VOTES = {"characters": 0.12, "words": 2.0, "pairs": 1.1, "channels": 0.25, "shapes": 0.2}
_VOTE_WITH_CHAT = 0.13  # of the usual vote, or the words of harmless padding would outvote a scam
_LEAST_EVIDENCE = 0.7
_PRIOR_COUNT = 0.6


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

    The classifier's penalty then falls hardest on the n-grams that say little.
    """

    def __init__(
        self, counts: np.ndarray, contest: Contest, family_weights: Mapping[str, float]
    ) -> None:
        sides = np.stack(
            [counts[side].sum(axis=0) for side in (contest.negative, contest.positive)]
        )
        totals = sides[:, :FIRST_STRUCTURE].sum(axis=1, keepdims=True) + 1
        negative, positive = sides / (totals / totals.sum()) + _PRIOR_COUNT
        log_ratios = np.log(positive / negative)
        self._scales, self._votes = np.abs(log_ratios) + _LEAST_EVIDENCE, log_ratios
        self._scales[FIRST_STRUCTURE:] = 1
        weights = FAMILY_WEIGHTS | dict(family_weights)
        for family, columns in (FAMILIES | {"glove": slice(SLOTS, None)}).items():
            self._scales[columns] *= weights[family]
            self._votes[columns] *= _VOTES.get(family, 0) if weights[family] else 0
        if contest.has_chat:
            self._votes *= _VOTE_WITH_CHAT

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
