"""Messages as rows of word indices, for sequence models."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator, map_tokens
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.scoring.pooling import find_rows
from spamglove.text.keys import MISSING
from spamglove.text.tokens import SYMBOL, Tokens

PADDING, UNKNOWN, FIRST_WORD = range(3)


class Sequences(TransformerMixin, TextEstimator):
    """Word indices, padded at the end or cut to `length`, as int64 of shape (messages, length).

    `vectors` is as for `MeanEmbedding`. Index 0 is padding and 1 an unknown word; `words_[i]` is
    the word with index `i`, and `embedding_matrix_[i]` its vector.
    """

    def __init__(self, vectors: Any, *, length: int = 50, cleaning: str = "markers") -> None:
        self.vectors = vectors
        self.length = length
        self.cleaning = cleaning

    def fit(self, X: Messages, y: Any = None) -> Self:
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
        rows, messages = (
            np.column_stack([stems, endings]).ravel()[kept],
            batch.messages.repeat(2)[kept],
        )
        places = np.arange(len(messages)) - messages.searchsorted(messages)
        indices, fits = np.full((len(batch), self.length), PADDING, np.int64), places < self.length
        indices[messages[fits], places[fits]] = np.where(
            rows == MISSING, UNKNOWN, rows + FIRST_WORD
        )[fits]
        return indices
