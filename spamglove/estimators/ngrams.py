"""Hashed n-grams and link structure as features, and the scaling that suits them."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator, fit_cleaner, map_tokens
from spamglove.scoring.features import FAMILIES, FIRST_STRUCTURE, SLOTS, hash_features, ngram_scale
from spamglove.text.tokens import Tokens

# Chosen by cross-validation on the shipped messages.
FAMILY_WEIGHTS = {"characters": 0.8, "words": 2.2, "shapes": 0.7, "structure": 0.25, "glove": 0.04}
_LEAST_EVIDENCE = 0.7
_PRIOR_COUNT = 1.5
_NAIVE_BAYES_VOTE = 0.6


class HashedNgrams(TransformerMixin, TextEstimator):
    """A sparse row for each message; `spamglove.scoring.features` describes the columns."""

    def __init__(self, *, cleaning: str = "markers") -> None:
        self.cleaning = cleaning

    def fit(self, X: Messages, y: Any = None) -> Self:
        """Learn the words that misspellings are repaired towards."""
        self.cleaner_ = fit_cleaner(X, self.cleaning)
        return self

    def transform(self, X: Messages) -> sparse.csr_matrix:
        """One row for each message."""
        check_is_fitted(self)
        return sparse.vstack(map_tokens(_rows, self.cleaner_, X), format="csr")


class EvidenceScaler(TransformerMixin, BaseEstimator):
    """Scales `HashedNgrams` columns, and standardised embedding columns after them, by family.

    An n-gram is also scaled by how differently the classes use it (naive Bayes' log ratio), so that
    the classifier's penalty falls hardest on n-grams that say little.
    """

    def __init__(self, family_weights: dict[str, float] | None = None) -> None:
        self.family_weights = family_weights

    def fit(self, X: sparse.csr_matrix, y: np.ndarray) -> Self:
        """Count the features of each class; `y` is true for spam."""
        self.counts_ = np.zeros((2, X.shape[1]))
        return self.partial_fit(X, y)

    def partial_fit(self, X: sparse.csr_matrix, y: np.ndarray) -> Self:
        """Add more messages to the counts."""
        if not hasattr(self, "counts_"):
            return self.fit(X, y)
        in_spam = np.repeat(np.asarray(y, bool), np.diff(X.indptr))
        self.counts_[0] += np.bincount(X.indices[~in_spam], minlength=X.shape[1])
        self.counts_[1] += np.bincount(X.indices[in_spam], minlength=X.shape[1])
        totals = self.counts_[:, :FIRST_STRUCTURE].sum(axis=1, keepdims=True) + 1
        ham, spam = self.counts_ / (totals / totals.sum()) + _PRIOR_COUNT
        self.log_ratio_ = np.log(spam / ham)
        self.scale_ = np.abs(self.log_ratio_) + _LEAST_EVIDENCE
        self.scale_[FIRST_STRUCTURE:] = 1
        weights = FAMILY_WEIGHTS | (self.family_weights or {})
        for family, columns in (FAMILIES | {"glove": slice(SLOTS, None)}).items():
            self.scale_[columns] *= weights[family]
        return self

    def transform(self, X: sparse.csr_matrix) -> sparse.csr_matrix:
        """The scaled matrix, in the float64 that the classifiers would convert it to."""
        check_is_fitted(self)
        return sparse.csr_matrix((X.data * self.scale_[X.indices], X.indices, X.indptr), X.shape)


def add_naive_bayes_vote(scaler: EvidenceScaler, classifier: Any) -> None:
    """Add naive Bayes' word weights to those of a linear classifier that was fitted after `scaler`.

    A classifier stops once it has a few cues that separate its training set. Naive Bayes lets every
    word vote, which holds up better on messages from other senders.
    """
    words = FAMILIES["words"]
    if scaler.scale_[words].all():
        classifier.coef_[0, words] += (
            _NAIVE_BAYES_VOTE * scaler.log_ratio_[words] / scaler.scale_[words]
        )


def _rows(batch: Tokens) -> sparse.csr_matrix:
    slots, bounds = hash_features(batch).distinct()
    counts = np.diff(bounds)
    values = np.repeat(ngram_scale(counts).astype(np.float32), counts)
    values[slots >= FIRST_STRUCTURE] = 1
    return sparse.csr_matrix((values, slots, bounds), (len(batch), SLOTS))
