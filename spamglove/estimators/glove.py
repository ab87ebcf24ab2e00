"""The GloVe trainer as an estimator."""

from dataclasses import fields
from typing import Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.files import StrPath
from spamglove.glove.settings import Settings
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.training.recipe import OwnVectors
from spamglove.training.words import MESSAGE_SETTINGS, fit_cleaner, train_own
from spamglove.vectors.word_vectors import WordVectors


class GloVe(TransformerMixin, TextEstimator):
    """Trains word vectors on messages. The defaults suit a few thousand short ones.

    Parameters
    ----------
    dim : int, default=50
        The numbers in each vector.
    window : int, default=30
        The words on each side that count as context.
    min_count : int, default=1
        Rarer words are left out.
    x_max : float, default=1.0
        The count at which a pair of words gets full weight.
    alpha : float, default=0.75
        The exponent of the weights below `x_max`.
    epochs : int, default=None
        Passes over the counts. By default up to 100 for a small corpus, and 5 for a large one.
    learning_rate : float, default=0.05
        AdaGrad's first step.
    seed : int, default=0
        One seed gives the same vectors on any number of threads.
    cleaning : {"markers", "plain"}, default="markers"
        Whether links and numbers leave a marker, or nothing.
    corpus : path, default=None
        A file of more text to train on.
    init : WordVectors, default=None
        Vectors to adapt, whose length replaces `dim`.
    threads : int, default=None
        By default, one for each core.

    Attributes
    ----------
    vectors_ : WordVectors
    losses_ : list of float
        The mean loss of each epoch.

    Examples
    --------
    >>> glove = GloVe(dim=8).fit(["call me at home", "win cash now"])
    >>> glove.vectors_
    WordVectors('custom', 7 words, 8 dimensions)
    >>> glove.transform(["call now"]).shape
    (1, 8)
    """

    def __init__(
        self,
        dim: int = MESSAGE_SETTINGS.dim,
        *,
        window: int = MESSAGE_SETTINGS.window,
        min_count: int = MESSAGE_SETTINGS.min_count,
        x_max: float = MESSAGE_SETTINGS.x_max,
        alpha: float = MESSAGE_SETTINGS.alpha,
        epochs: int | None = None,
        learning_rate: float = MESSAGE_SETTINGS.learning_rate,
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

    def fit(self, X: Messages, y: object = None) -> Self:
        """Learn `vectors_`, and `losses_`, the mean loss of each epoch."""
        cleaner, tokens = fit_cleaner(Cleaner().lex_all(Texts.of(X)), self.cleaning)
        self.vectors_, self.losses_ = train_own(self.as_source(), cleaner, tokens)
        self._embedding = MeanEmbedding(self.vectors_, cleaning=self.cleaning).fit([])
        return self

    def as_source(self) -> OwnVectors:
        """The parameters, as training takes them."""
        settings = {setting.name: getattr(self, setting.name) for setting in fields(Settings)}
        return OwnVectors(settings, self.corpus, self.init, self.threads)

    def transform(self, X: Messages) -> np.ndarray:
        """The mean of each message's word vectors."""
        check_is_fitted(self)
        return self._embedding.transform(X)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The names of the output columns."""
        check_is_fitted(self)
        return np.array([f"glove{k}" for k in range(self.vectors_.dim)], object)
