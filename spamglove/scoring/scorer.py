"""Score messages with a model, through compiled kernels alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spamglove.files import StrPath
from spamglove.jit import kernel
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.scoring.features import hash_features, ngram_scale
from spamglove.scoring.model import Model
from spamglove.scoring.pooling import find_rows, pool
from spamglove.scoring.verdicts import Verdicts
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex
from spamglove.text.texts import Texts
from spamglove.text.tokens import KNOWN, WORD, Tokens
from spamglove.threads import ordered_map

TOO_LONG = f"not scored: over {LONGEST_MESSAGE:,} bytes"
_LEAST_KNOWN_SHARE = 1 / 3
_KERNEL_ROWS = 512


class Scored(NamedTuple):
    """A batch as the model read it, with any message that is too long left empty."""

    texts: Texts
    tokens: Tokens
    verdicts: Verdicts


class Scorer:
    """A model, ready to score. Safe to share between threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.cleaner = Cleaner(model.cleaning, KeyIndex(model.known_words))
        self.words = KeyIndex(model.word_keys)

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Scorer":
        """Open a model file, or the shipped model."""
        return cls(Model.load(path))

    def margins(self, texts: Iterable[str] | Texts, threads: int | None = None) -> np.ndarray:
        """The log-odds that each message is spam."""
        batches = Texts.of(texts).batches()
        parts = ordered_map(lambda batch: self._margins(self.cleaner(batch)), batches, threads)
        return np.concatenate(list(parts))

    def classify(self, texts: Iterable[str] | Texts, threads: int | None = None) -> Verdicts:
        """A verdict for each message. It does not depend on the batch or on `threads`."""
        batches = Texts.of(texts).batches()
        parts = ordered_map(lambda batch: self.score_batch(batch).verdicts, batches, threads)
        return Verdicts.joined(list(parts))

    def score_batch(self, texts: Texts) -> Scored:
        """The verdicts on one batch, and the tokens behind them."""
        too_long: list[int] = []
        if len(texts.data) > LONGEST_MESSAGE:
            too_long = np.flatnonzero(texts.sizes > LONGEST_MESSAGE).tolist()
            texts = texts.shortened(too_long)
        tokens, limits = self.cleaner(texts), self.model.calibration
        margins = self._margins(tokens)
        scores = probabilities(margins)
        spam = scores > limits.threshold
        unsure = (scores >= limits.unsure_low) & (scores <= limits.unsure_high)
        _mark_unfamiliar(tokens.offsets, tokens.kinds, tokens.flags, unsure)
        for index in too_long:
            scores[index], spam[index] = 0.5, False
        reasons = dict.fromkeys(too_long, TOO_LONG)
        return Scored(texts, tokens, Verdicts(margins, scores, spam, unsure, reasons))

    def margins_of_means(self, means: np.ndarray) -> np.ndarray:
        """The margins that mean word vectors give, with nothing from n-grams."""
        model = self.model
        if not len(model.support_vectors):
            return model.calibration.margins(means[:, 0] + model.intercept)
        decisions, supports = np.empty(len(means)), model.support_vectors
        for start in range(0, len(means), _KERNEL_ROWS):
            part = means[start : start + _KERNEL_ROWS]
            squares = (part**2).sum(1)[:, None] + (supports**2).sum(1) - 2 * part @ supports.T
            decisions[start : start + len(part)] = (
                np.exp(-model.gamma * squares) @ model.support_weights
            )
        # BLAS sums in an order that depends on the batch, which shows in the last few bits.
        return model.calibration.margins(decisions.round(9) + model.intercept)

    def _margins(self, tokens: Tokens) -> np.ndarray:
        model = self.model
        rows = find_rows(tokens, self.words)
        margins = self.margins_of_means(
            pool(rows, tokens.offsets, model.word_table, model.word_weights)[0]
        )
        if len(model.slot_weights):
            ngrams, structure, sizes = hash_features(tokens).sums(model.slot_weights)
            margins += model.calibration.slope * (ngrams * ngram_scale(sizes) + structure)
        return margins


def probabilities(margins: np.ndarray) -> np.ndarray:
    """The logistic function, without overflow."""
    return np.asarray(1 / (1 + np.exp(np.minimum(-margins, 700))))


@kernel
def _mark_unfamiliar(
    offsets: np.ndarray, kinds: np.ndarray, flags: np.ndarray, unsure: np.ndarray
) -> None:
    """A score means little for an empty message, or one whose words training mostly never saw."""
    for message in range(len(unsure)):
        words, known = 0, 0
        for token in range(offsets[message], offsets[message + 1]):
            words += kinds[token] == WORD
            known += flags[token] & KNOWN != 0
        if known < _LEAST_KNOWN_SHARE * words or offsets[message] == offsets[message + 1]:
            unsure[message] = True
