"""Score messages with a model, through compiled kernels alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spamglove.files import StrPath
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.model.encoder import Features
from spamglove.model.model import Model
from spamglove.model.storage.archive import load_model
from spamglove.model.verdicts import Verdicts
from spamglove.text.texts import Texts
from spamglove.threads import ordered_map


class Scored(NamedTuple):
    """A batch as the model read it, with any message that is too long left empty."""

    texts: Texts
    features: Features
    verdicts: Verdicts


class Scorer:
    """A model, ready to score without scikit-learn or pandas. Safe to share between threads.

    Parameters
    ----------
    model : Model
        A trained model. `Scorer.load` opens one from a file.
    block : {"spam", "fraud"}, default="spam"
        Block fraud and marketing, or fraud alone.
    threshold : float, default=None
        Block above this score, in place of the model's own threshold.

    Examples
    --------
    >>> verdicts = Scorer.load().classify(["Lunch at 12?", "You won! Claim at prize-desk.top"])
    >>> verdicts.spam.tolist()
    [False, True]
    """

    def __init__(self, model: Model, block: str = "spam", threshold: float | None = None) -> None:
        self.model, self.threshold = model, threshold
        self.policy = model.policy.with_block(block).with_threshold(threshold)

    @classmethod
    def load(
        cls, path: StrPath | None = None, block: str = "spam", threshold: float | None = None
    ) -> "Scorer":
        """Open a model file, or the shipped model."""
        return cls(load_model(path), block, threshold)

    def classify(self, texts: Iterable[str] | Texts, threads: int | None = None) -> Verdicts:
        """A verdict for each message. It does not depend on the batch or on `threads`.

        A message over 100,000 bytes is not scored: it is ham and unsure, at even odds.
        """
        batches = Texts.of(texts).batches()
        parts = ordered_map(lambda batch: self.score_batch(batch).verdicts, batches, threads)
        return Verdicts.joined(list(parts))

    def margins(self, texts: Iterable[str] | Texts, threads: int | None = None) -> np.ndarray:
        """The log-odds that each message is of a kind that is blocked."""
        return self.classify(texts, threads).margins

    def score_batch(self, texts: Texts) -> Scored:
        """The verdicts on one batch, and the features behind them."""
        too_long: list[int] = []
        if len(texts.data) > LONGEST_MESSAGE:
            too_long = np.flatnonzero(texts.sizes > LONGEST_MESSAGE).tolist()
            texts = texts.shortened(too_long)
        tokens = self.model.encoder.cleaner(texts)
        features = self.model.encoder.encode(tokens)
        verdicts = self.policy.verdicts(self.model.head.decisions(features))
        verdicts.unsure |= self.model.encoder.unfamiliar(tokens)
        for row in too_long:
            verdicts.leave_unscored(row, f"over {LONGEST_MESSAGE:,} bytes")
        return Scored(texts, features, verdicts)
