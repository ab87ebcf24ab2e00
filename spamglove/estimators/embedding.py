"""Averaged word vectors as features."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from spamglove.errors import InputError
from spamglove.estimators.base import Messages, TextEstimator, fit_cleaner, map_tokens
from spamglove.scoring.pooling import find_rows, pool
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import WORD, Tokens
from spamglove.vectors.combine import lower_cased
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

WEIGHTINGS = ("mean", "tfidf")


class MeanEmbedding(TransformerMixin, TextEstimator):
    """The mean of each message's word vectors, as float32 of shape (messages, dim).

    `vectors` is a `WordVectors`, a path or name for `load_vectors`, or a `GloVe` to train in `fit`.
    Unknown words stay out of the mean, and a message with no known word gives zeros. With `repair`,
    misspellings are read as the training words they stand for.
    """

    def __init__(
        self,
        vectors: Any,
        *,
        weighting: str = "mean",
        cleaning: str = "markers",
        repair: bool = False,
    ) -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.cleaning = cleaning
        self.repair = repair

    def fit(self, X: Messages, y: Any = None) -> Self:
        """Index the vectors and, for `tfidf`, learn each word's inverse document frequency."""
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"weighting is {self.weighting!r}; choose 'mean' or 'tfidf'")
        texts, vectors = Texts.of(X), self.vectors
        if hasattr(vectors, "fit"):
            vectors = clone(vectors).fit(texts).vectors_
        self.vectors_ = lower_cased(
            vectors if isinstance(vectors, WordVectors) else load_vectors(vectors)
        )
        self.cleaner_ = fit_cleaner(texts, self.cleaning) if self.repair else Cleaner(self.cleaning)
        self.index_ = KeyIndex(word_keys(self.vectors_.words))
        self.weights_ = np.ones(len(self.vectors_), np.float32)
        if self.weighting == "tfidf":
            rows = np.concatenate(map_tokens(self._rows_once_a_message, self.cleaner_, texts))
            self.weights_ += np.log(
                (1 + len(texts)) / (1 + np.bincount(rows, minlength=len(self.vectors_)))
            )
        return self

    def transform(self, X: Messages) -> np.ndarray:
        """One row for each message."""
        if not hasattr(self, "vectors_") and self._needs_no_data():
            self.fit([])
        check_is_fitted(self, "vectors_")
        return np.concatenate(map_tokens(self._means, self.cleaner_, X))

    def coverage(self, X: Messages) -> float:
        """The share of the words in these messages that have a vector."""
        check_is_fitted(self, "vectors_")

        def known(batch: Tokens) -> np.ndarray:
            return find_rows(batch, self.index_).stems[batch.kinds == WORD] != MISSING

        found = np.concatenate(map_tokens(known, self.cleaner_, X))
        return float(found.mean()) if len(found) else 0.0

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the output columns."""
        check_is_fitted(self, "vectors_")
        return np.array([f"meanembedding{k}" for k in range(self.vectors_.dim)], object)

    def _needs_no_data(self) -> bool:
        return self.weighting == "mean" and not self.repair and not hasattr(self.vectors, "fit")

    def _means(self, batch: Tokens) -> np.ndarray:
        rows = find_rows(batch, self.index_)
        return pool(rows, batch.offsets, self.vectors_.matrix, self.weights_)[0].astype(np.float32)

    def _rows_once_a_message(self, batch: Tokens) -> np.ndarray:
        rows, messages = np.concatenate(find_rows(batch, self.index_)), np.tile(batch.messages, 2)
        return np.unique((messages << 32 | rows)[rows != MISSING]) & 0xFFFFFFFF
