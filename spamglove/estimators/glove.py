"""The GloVe trainer as an estimator."""

import os
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator, fit_cleaner
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.files import StrPath
from spamglove.glove.corpus import pieces_of_file, pieces_of_texts
from spamglove.glove.settings import Resources, Settings
from spamglove.glove.trainer import train_glove
from spamglove.text.texts import Texts
from spamglove.vectors.word_vectors import WordVectors

_BYTES_TO_TRAIN_ON = 25_000_000


class GloVe(TransformerMixin, TextEstimator):
    """Trains `vectors_` on messages; `transform` gives their mean embeddings.

    The defaults suit a few thousand short messages. With `epochs=None` a small corpus gets up to
    100 epochs and a large one as few as 5. `corpus` names a file of more text to train on, and
    `init` gives vectors to adapt, whose length then replaces `dim`.
    """

    def __init__(
        self,
        dim: int = 50,
        *,
        window: int = 30,
        min_count: int = 1,
        x_max: float = 1.0,
        alpha: float = 0.75,
        epochs: int | None = None,
        learning_rate: float = 0.05,
        seed: int = 0,
        cleaning: str = "markers",
        corpus: StrPath | None = None,
        init: WordVectors | None = None,
        threads: int | None = None,
    ) -> None:
        self.dim = dim
        self.window = window
        self.min_count = min_count
        self.x_max = x_max
        self.alpha = alpha
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.seed = seed
        self.cleaning = cleaning
        self.corpus = corpus
        self.init = init
        self.threads = threads

    def fit(self, X: Messages, y: Any = None) -> Self:
        """Learn `vectors_`, and `losses_`, the mean loss of each epoch."""
        texts = Texts.of(X)
        size = len(texts.data) + (os.path.getsize(self.corpus) if self.corpus else 0)
        epochs = min(max(_BYTES_TO_TRAIN_ON // (size + 1), 5), 100)
        settings = Settings(
            dim=self.init.dim if self.init else self.dim,
            window=self.window,
            min_count=self.min_count,
            x_max=self.x_max,
            alpha=self.alpha,
            epochs=epochs if self.epochs is None else self.epochs,
            learning_rate=self.learning_rate,
            seed=self.seed,
        )
        self.vectors_, self.losses_ = train_glove(
            chain(pieces_of_texts(texts), pieces_of_file(self.corpus) if self.corpus else ()),
            settings,
            Resources(threads=self.threads) if self.threads else Resources(),
            cleaner=fit_cleaner(texts, self.cleaning),
            init=self.init,
        )
        self._embedding = MeanEmbedding(self.vectors_, cleaning=self.cleaning).fit([])
        return self

    def transform(self, X: Messages) -> np.ndarray:
        """The mean of each message's word vectors."""
        check_is_fitted(self)
        return self._embedding.transform(X)
