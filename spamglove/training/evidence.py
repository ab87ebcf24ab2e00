"""How differently two classes use each feature of the hybrid, as naive Bayes measures it."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from spamglove.model.slots import FAMILIES, FIRST_STRUCTURE, SLOTS

# Chosen by cross-validation on the shipped messages.
FAMILY_WEIGHTS = {"characters": 0.8, "words": 2.2, "shapes": 0.7, "structure": 0.25, "glove": 0.04}
_LEAST_EVIDENCE = 0.7
_PRIOR_COUNT = 1.5
_NAIVE_BAYES_VOTE = 0.6


def count_features(matrix: sparse.csr_matrix, spam: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For ham and for spam, the weight of the messages that have each feature."""
    present = sparse.csr_matrix((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
    return np.asarray(np.stack([weights * ~spam, weights * spam]) @ present)


class Evidence:
    """Scales features by family, and n-grams also by their log ratio between the classes.

    The classifier's penalty then falls hardest on the n-grams that say little.
    """

    def __init__(self, counts: np.ndarray, family_weights: Mapping[str, float]) -> None:
        totals = counts[:, :FIRST_STRUCTURE].sum(axis=1, keepdims=True) + 1
        ham, spam = counts / (totals / totals.sum()) + _PRIOR_COUNT
        self._log_ratios = np.log(spam / ham)
        self._scales = np.abs(self._log_ratios) + _LEAST_EVIDENCE
        self._scales[FIRST_STRUCTURE:] = 1
        weights = FAMILY_WEIGHTS | dict(family_weights)
        for family, columns in (FAMILIES | {"glove": slice(SLOTS, None)}).items():
            self._scales[columns] *= weights[family]

    def scaled(self, matrix: sparse.csr_matrix) -> sparse.csr_matrix:
        """The matrix to fit on, in the float64 that the classifiers would convert it to."""
        values = matrix.data * self._scales[matrix.indices]
        return sparse.csr_matrix((values, matrix.indices, matrix.indptr), matrix.shape)

    def unscaled_weights(self, fitted: np.ndarray) -> np.ndarray:
        """A classifier's weights for the features as they were, plus naive Bayes' word weights.

        A classifier stops once it has a few cues that separate its training set. Naive Bayes lets
        every word vote, which holds up better on messages from other senders.
        """
        weights, words = fitted * self._scales, FAMILIES["words"]
        if self._scales[words].all():
            weights[words] += _NAIVE_BAYES_VOTE * self._log_ratios[words]
        return np.asarray(weights)
