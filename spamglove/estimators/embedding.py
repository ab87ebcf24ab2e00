"""Averaged word vectors as features."""

from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from spamglove.choices import WEIGHTINGS
from spamglove.errors import check_choice
from spamglove.estimators.base import Messages, TextEstimator, map_tokens
from spamglove.model.pooling import find_rows
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import WORD, Tokens
from spamglove.training.features import mean_vectors
from spamglove.training.recipe import VectorSource
from spamglove.training.words import fit_cleaner, word_weights
from spamglove.vectors.combine import lower_cased
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from spamglove.estimators.glove import GloVe

Vectors: TypeAlias = "VectorSource | GloVe"


class MeanEmbedding(TransformerMixin, TextEstimator):
    """The mean of each message's word vectors, as float32 of shape (messages, dim).

    Unknown words stay out of the mean, and a message with no known word gives zeros.

    Parameters
    ----------
    vectors : WordVectors, str, path or GloVe
        A name or a path goes to `load_vectors`. A `GloVe` is trained in `fit`.
    weighting : {"mean", "tfidf"}, default="mean"
        Whether words that were rare in `fit` weigh more.
    cleaning : {"markers", "plain"}, default="markers"
        Whether links and numbers leave a marker, or nothing.
    repair : bool, default=False
        Read misspellings as the words from `fit` that they stand for.

    Attributes
    ----------
    vectors_ : WordVectors
        The vectors in use, for lower-case words.
    weights_ : ndarray of shape (words,)
        Each word's weight in the mean.

    Examples
    --------
    >>> vectors = WordVectors(["win", "cash"], [[1, 0], [0, 1]])
    >>> MeanEmbedding(vectors).transform(["WIN cash today!", ""]).tolist()
    [[0.5, 0.5], [0.0, 0.0]]
    """

    def __init__(
        self,
        vectors: Vectors,
        *,
        weighting: str = "mean",
        cleaning: str = "markers",
        repair: bool = False,
    ) -> None:
        self.vectors = vectors
        self.weighting = weighting
        self.cleaning = cleaning
        self.repair = repair

    def fit(self, X: Messages, y: object = None) -> Self:
        """Index the vectors and, for `tfidf`, learn each word's inverse document frequency."""
        check_choice("weighting", self.weighting, WEIGHTINGS)
        texts, vectors = Texts.of(X), self.vectors
        if isinstance(vectors, BaseEstimator):
            vectors = clone(vectors).fit(texts).vectors_
        self.vectors_ = lower_cased(
            vectors if isinstance(vectors, WordVectors) else load_vectors(vectors)
        )
        self.cleaner_ = Cleaner(self.cleaning)
        lexed = self.cleaner_.lex_all(texts)
        if self.repair:
            self.cleaner_, tokens = fit_cleaner(lexed, self.cleaning)
        else:
            tokens = self.cleaner_.finish(lexed)
        self.index_ = KeyIndex(word_keys(self.vectors_.words))
        self.weights_ = word_weights(self.weighting, self.index_, tokens, np.ones(len(tokens)))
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

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The names of the output columns."""
        check_is_fitted(self, "vectors_")
        return np.array([f"meanembedding{k}" for k in range(self.vectors_.dim)], object)

    def _needs_no_data(self) -> bool:
        return self.weighting == "mean" and not self.repair and not hasattr(self.vectors, "fit")

    def _means(self, batch: Tokens) -> np.ndarray:
        means = mean_vectors(batch, self.index_, self.vectors_.matrix, self.weights_)
        return means.astype(np.float32)
