"""Lay corrections and sender rules over a model's verdicts. The scores stay the model's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from spamglove.corrections.copies import CopyIndex
from spamglove.corrections.senders import SenderRules
from spamglove.corrections.store import Correction
from spamglove.model.scorer import Scored, Scorer
from spamglove.text.texts import Texts

_NO_ROWS = np.zeros(0, np.int64)


class CorrectedScorer:
    """A scorer, with the corrections and rules of one moment.

    The first that applies decides: an allowed sender, a correction of this very text, a blocked
    sender, a correction of a near-copy, the model.
    """

    def __init__(
        self, scorer: Scorer, corrections: Sequence[Correction] = (), rules: Mapping[str, str] = {}
    ) -> None:
        self.scorer, self._senders = scorer, SenderRules(rules)
        # Copies are told by their links and numbers, which plain cleaning drops.
        self._cleaner = replace(scorer.model.encoder.cleaner, cleaning="markers")
        self._copies = CopyIndex(corrections, self._cleaner) if corrections else None

    def score_batch(self, texts: Texts, senders: Sequence[str] | None = None) -> Scored:
        """The model's result on one batch, with its verdicts overruled where a rule applies."""
        scored = self.scorer.score_batch(texts)
        texts, features, verdicts = scored
        allowed, blocked = self._ruled_rows(senders)
        # From the weakest to the strongest, each overwriting the last.
        if self._copies:
            has_markers = self.scorer.model.encoder.cleaner.cleaning == "markers"
            tokens = features.tokens if has_markers else self._cleaner(texts)
            rows, found = self._copies.near(texts, tokens)
            verdicts.overrule(rows, self._copies.spam[found], "correction of a near-copy")
        if len(blocked):
            verdicts.overrule(blocked, True, "blocked sender")
        if self._copies:
            rows, found = self._copies.exact(texts)
            verdicts.overrule(rows, self._copies.spam[found], "correction")
        if len(allowed):
            suspicious = verdicts.spam[allowed]  # senders can be forged
            verdicts.overrule(allowed, False, "allowed sender")
            verdicts.unsure[allowed] = suspicious
        return scored

    def _ruled_rows(self, senders: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows whose sender is allowed, and those whose sender is blocked."""
        if senders is None or not self._senders:
            return _NO_ROWS, _NO_ROWS
        rule_of = {sender: self._senders.rule_for(sender) for sender in set(senders)}
        rules = np.array([rule_of[sender] for sender in senders], object)
        return np.flatnonzero(rules == "allow"), np.flatnonzero(rules == "block")
