"""One small LSTM on word vectors, as a classifier and as a next-word language model."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeAlias

import numpy as np
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.errors import import_extra
from spamglove.estimators.base import Messages, TextEstimator
from spamglove.estimators.embedding import MeanEmbedding, Vectors
from spamglove.estimators.glove import GloVe
from spamglove.estimators.sequences import FIRST_WORD, PADDING, Sequences
from spamglove.text.cleaner import clean
from spamglove.text.texts import Texts
from spamglove.training.labels import read_labels, spam_is_second
from spamglove.vectors.word_vectors import WordVectors

torch: Any = import_extra("torch", "lstm")
Tensor: TypeAlias = Any  # PyTorch is optional, so its own types cannot be named
_BATCH, _HIDDEN, _DROPOUT, _LEARNING_RATE = 64, 64, 0.25, 0.005
_MOST_WORDS = 20_000
_EPOCHS, _LEAST_STEPS = 5, 150  # by default; a small set needs more epochs to get its steps


class _Network(torch.nn.Module):
    def __init__(self, embeddings: Tensor, outputs: int) -> None:
        super().__init__()
        self.embed = torch.nn.Embedding.from_pretrained(embeddings, freeze=False)
        self.lstm = torch.nn.LSTM(embeddings.shape[1], _HIDDEN, batch_first=True)
        self.drop, self.out = torch.nn.Dropout(_DROPOUT), torch.nn.Linear(_HIDDEN, outputs)

    def forward(self, rows: Tensor) -> Tensor:
        """The state at the start and after each word. Padding also marks the start."""
        return self.drop(self.lstm(self.drop(self.embed(torch.nn.functional.pad(rows, (1, 0)))))[0])


class _LSTM(TextEstimator):
    def __init__(
        self,
        vectors: "Vectors | None" = None,
        *,
        random_start: bool = False,
        epochs: int | None = None,
        seed: int = 0,
    ) -> None:
        self.vectors = vectors
        self.random_start = random_start
        self.epochs = epochs
        self.seed = seed

    def _train(self, texts: Texts, spam: np.ndarray | None) -> Self:
        self.sequences_ = Sequences(self._vocabulary(texts)).fit(texts)
        rows, matrix = self.sequences_.transform(texts), self.sequences_.embedding_matrix_
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            start = (
                torch.randn(matrix.shape)
                if self.random_start
                else torch.tensor(matrix / matrix.std())
            )
            self.network_ = _Network(start, len(matrix) if spam is None else 1)
            optimiser = torch.optim.Adam(self.network_.parameters(), _LEARNING_RATE)
            random = np.random.default_rng(self.seed)
            for _ in range(self.epochs or max(_EPOCHS, _LEAST_STEPS // -(-len(rows) // _BATCH))):
                batches = list(_batches(rows, random.permutation(len(rows))))
                for turn in random.permutation(len(batches)):
                    chosen, batch = batches[turn]
                    optimiser.zero_grad()
                    self._losses(batch, None if spam is None else spam[chosen]).mean().backward()
                    optimiser.step()
        self.network_.eval().requires_grad_(False)
        return self

    def _vocabulary(self, texts: Texts) -> WordVectors:
        """The words that occur twice, so that training meets unknown ones too."""
        source = GloVe(seed=self.seed) if self.vectors is None else self.vectors
        vectors = MeanEmbedding(source).fit(texts).vectors_
        counts = Counter(word for words in clean(texts) for word in words)
        words = [word for word, count in counts.most_common(_MOST_WORDS) if count > 1]
        rows = np.array([vectors.rows.get(word, -1) for word in words], np.int64)
        return WordVectors(words, vectors.matrix[rows] * (rows >= 0)[:, None])

    def _losses(self, batch: Tensor, spam: np.ndarray | None) -> Tensor:
        raise NotImplementedError

    def _rows(self, X: Messages) -> np.ndarray:
        check_is_fitted(self)
        return self.sequences_.transform(X)


class LSTMClassifier(ClassifierMixin, _LSTM):
    """A small LSTM that classifies a message by its first 50 words.

    Parameters
    ----------
    vectors : WordVectors, str, path or GloVe, default=None
        The first embeddings, as for `MeanEmbedding`. By default they are trained on the messages.
    random_start : bool, default=False
        Use only the vectors' length, and start from random numbers.
    epochs : int, default=None
        By default 5, or more on a small set.
    seed : int, default=0
        Seeds the first weights and the order of the batches.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    sequences_ : Sequences
    network_ : torch.nn.Module

    Examples
    --------
    >>> texts, labels = ["see you at home", "win free cash now"] * 20, ["ham", "spam"] * 20
    >>> LSTMClassifier().fit(texts, labels).predict(["win free cash"]).tolist()
    ['spam']
    """

    def fit(self, X: Messages, y: Iterable[object]) -> Self:
        """Train on labelled messages."""
        texts = Texts.of(X)
        spam, self.classes_ = read_labels(y, len(texts))
        return self._train(texts, spam == spam_is_second(self.classes_))

    def decision_function(self, X: Messages) -> np.ndarray:
        """The log-odds of `classes_[1]`."""
        rows = self._rows(X)
        logits = np.empty(len(rows))
        for chosen, batch in _batches(rows, np.arange(len(rows))):
            logits[chosen] = self._logits(batch).numpy()
        return logits

    def predict_proba(self, X: Messages) -> np.ndarray:
        """Each message's probabilities, in the order of `classes_`."""
        return np.asarray(expit(np.outer(self.decision_function(X), [-1, 1])))

    def predict(self, X: Messages) -> np.ndarray:
        """Each message's label."""
        second = self.decision_function(X) > 0
        return np.asarray(self.classes_[second.astype(int)])

    def _logits(self, batch: Tensor) -> Tensor:
        is_padding = torch.nn.functional.pad(batch == PADDING, (1, 0))
        return self.network_.out(
            self.network_(batch).masked_fill(is_padding[..., None], -9).amax(1)
        )[:, 0]

    def _losses(self, batch: Tensor, spam: np.ndarray | None) -> Tensor:
        targets = torch.tensor(spam, dtype=torch.float32)
        return torch.nn.functional.binary_cross_entropy_with_logits(self._logits(batch), targets)


class LanguageModel(_LSTM):
    """A small LSTM that predicts each next word.

    Parameters
    ----------
    vectors : WordVectors, str, path or GloVe, default=None
        The first embeddings, as for `MeanEmbedding`. By default they are trained on the messages.
    random_start : bool, default=False
        Use only the vectors' length, and start from random numbers.
    epochs : int, default=None
        By default 5, or more on a small set.
    seed : int, default=0
        Seeds the first weights and the order of the batches.

    Attributes
    ----------
    sequences_ : Sequences
    network_ : torch.nn.Module

    Examples
    --------
    >>> model = LanguageModel().fit(["see you at home", "call me after work"] * 20)
    >>> model.next_words("call me", 1)[0][0]
    'after'
    """

    def fit(self, X: Messages, y: object = None) -> Self:
        """Train on messages."""
        return self._train(Texts.of(X), None)

    def perplexity(self, X: Messages) -> float:
        """Over every word and each message's end. Rare words count as one unknown word."""
        rows = self._rows(X)
        losses = [self._losses(batch, None) for _, batch in _batches(rows, np.arange(len(rows)))]
        return math.exp(torch.cat(losses).mean())

    def next_words(self, text: str, count: int = 5) -> list[tuple[str, float]]:
        """The likeliest words to follow `text`, with their probabilities."""
        ((_, batch),) = _batches(self._rows([" ".join(text.split()[-40:])]), np.zeros(1, int))
        chances = self.network_.out(self.network_(batch)[0, -1]).softmax(0)[FIRST_WORD:]
        best, words = chances.topk(min(count, len(chances))), self.sequences_.words_[FIRST_WORD:]
        return [
            (words[i], p) for i, p in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    def _losses(self, batch: Tensor, spam: np.ndarray | None) -> Tensor:
        pad = torch.nn.functional.pad
        real = pad(batch != PADDING, (1, 0), value=True)
        logits = self.network_.out(self.network_(batch)[real])
        return torch.nn.functional.cross_entropy(logits, pad(batch, (0, 1))[real], reduction="none")


def _batches(rows: np.ndarray, order: np.ndarray) -> Iterator[tuple[np.ndarray, Tensor]]:
    """Batches of messages of like length, so that little time goes on padding."""
    lengths = (rows != PADDING).sum(axis=1)
    order = order[np.argsort(lengths[order] // 8, kind="stable")]
    for start in range(0, len(order), _BATCH):
        chosen = order[start : start + _BATCH]
        yield chosen, torch.tensor(rows[chosen, : lengths[chosen].max()])
