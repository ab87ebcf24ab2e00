"""Messages as rows of word indices, for sequence models."""

from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator, map_tokens
from spamglove.estimators.embedding import MeanEmbedding, Vectors
from spamglove.model.pooling import find_rows
from spamglove.text.keys import MISSING
from spamglove.text.tokens import SYMBOL, Tokens

PADDING, UNKNOWN, FIRST_WORD = range(3)


class Sequences(TransformerMixin, TextEstimator):
    """Word indices, padded at the end or cut to `length`, as int64 of shape (messages, length).

    Index 0 is padding, and 1 an unknown word.

    Parameters
    ----------
    vectors : WordVectors, str, path or GloVe
        As for `MeanEmbedding`.
    length : int, default=50
        The words kept of each message.
    cleaning : {"markers", "plain"}, default="markers"
        Whether links and numbers leave a marker, or nothing.

    Attributes
    ----------
    words_ : list of str
        The word with each index.
    embedding_matrix_ : ndarray of shape (len(words_), dim)
        The vector of each index.

    Examples
    --------
    >>> from spamglove import WordVectors
    >>> vectors = WordVectors(["win", "cash"], [[1, 0], [0, 1]])
    >>> Sequences(vectors, length=4).fit_transform(["win big cash"]).tolist()
    [[2, 1, 3, 0]]
    """

    def __init__(self, vectors: Vectors, *, length: int = 50, cleaning: str = "markers") -> None:
        self.vectors = vectors
        self.length = length
        self.cleaning = cleaning

    def fit(self, X: Messages, y: object = None) -> Self:
        """Index the vectors."""
        self._embedding = MeanEmbedding(self.vectors, cleaning=self.cleaning).fit(X)
        vectors = self._embedding.vectors_
        self.words_ = ["<padding>", "<unknown>", *vectors.words]
        self.embedding_matrix_ = np.pad(vectors.matrix, ((FIRST_WORD, 0), (0, 0)))
        return self

    def transform(self, X: Messages) -> np.ndarray:
        """One row for each message."""
        check_is_fitted(self)
        return np.concatenate(map_tokens(self._indices, self._embedding.cleaner_, X))

    def _indices(self, batch: Tokens) -> np.ndarray:
        stems, endings = find_rows(batch, self._embedding.index_)
        kept = np.column_stack([batch.kinds != SYMBOL, endings != MISSING]).ravel()
        rows = np.column_stack([stems, endings]).ravel()[kept]
        rows = np.where(rows == MISSING, UNKNOWN, rows + FIRST_WORD)
        messages = batch.messages.repeat(2)[kept]
        places = np.arange(len(messages)) - messages.searchsorted(messages)
        indices, fits = np.full((len(batch), self.length), PADDING, np.int64), places < self.length
        indices[messages[fits], places[fits]] = rows[fits]
        return indices
