"""Averaged word vectors as features."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from spamglove.choices import POOLINGS, WEIGHTINGS
from spamglove.errors import InputError, check_choice
from spamglove.estimators.base import Messages, TextEstimator, map_tokens
from spamglove.files import StrPath
from spamglove.model.pooling import find_rows
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING
from spamglove.text.texts import Texts
from spamglove.text.tokens import WORD, Tokens
from spamglove.training.embedding import Embedding
from spamglove.training.words import fit_cleaner
from spamglove.vectors.combine import lower_cased
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from spamglove.estimators.glove import GloVe

Vectors: TypeAlias = "StrPath | WordVectors | GloVe"


class MeanEmbedding(TransformerMixin, TextEstimator):
    """Each message's word vectors as one float32 row: by default their mean.

    Unknown words stay out of the mean, and a message with no known word gives zeros.

    Parameters
    ----------
    vectors : WordVectors, str, path or GloVe
        A name or a path goes to `load_vectors`. A `GloVe` is trained in `fit`.
    pooling : {"mean", "root"}, default="mean"
        "root" sums the distinct words and divides by the root of their weight. It keeps markers out
        of the sum, and adds a column for the length and one for the presence of each marker.
    weighting : {"mean", "tfidf", "evidence"}, default="mean"
        Whether words weigh the same, or more if they were rare in `fit`, or more if its classes
        used them differently.
    standardise : bool, default=False
        Centre and scale the columns on the messages of `fit`, as the filter does.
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
        pooling: str = "mean",
        weighting: str = "mean",
        standardise: bool = False,
        cleaning: str = "markers",
        repair: bool = False,
    ) -> None:
        self.vectors = vectors
        self.pooling = pooling
        self.weighting = weighting
        self.standardise = standardise
        self.cleaning = cleaning
        self.repair = repair

    def fit(self, X: Messages, y: Iterable[object] | None = None) -> Self:
        """Index the vectors, and learn any weights and scaling. Only "evidence" needs `y`."""
        check_choice("pooling", self.pooling, POOLINGS)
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
        with_markers = self.pooling == "root" and self.cleaning == "markers"
        embedding = Embedding.of(self.vectors_, self.pooling, with_markers)
        embedding = embedding.weighted(self.weighting, tokens, self._class_weights(y, len(texts)))
        if self.standardise:
            embedding = embedding.standardised(tokens, np.ones(len(texts)))
        self._embedding, self.weights_ = embedding, embedding.pooling.weights[: len(self.vectors_)]
        self.index_ = embedding.pooling.words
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
        return np.array([f"meanembedding{k}" for k in range(len(self._embedding.spread))], object)

    def _needs_no_data(self) -> bool:
        learns = self.weighting != "mean" or self.repair or self.standardise
        return not learns and not hasattr(self.vectors, "fit")

    def _class_weights(self, y: Iterable[object] | None, count: int) -> np.ndarray:
        if self.weighting != "evidence":
            return np.ones((1, count))
        if y is None or len(labels := list(y)) != count:
            raise InputError('weighting="evidence" needs one label for each message')
        classes, numbers = np.unique(np.array(labels, str), return_inverse=True)
        return np.asarray(numbers == np.arange(len(classes))[:, None], float)

    def _means(self, batch: Tokens) -> np.ndarray:
        return self._embedding.features(batch).astype(np.float32)
