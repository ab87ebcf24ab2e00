"""Lay corrections and sender rules over a model's verdicts. The scores stay the model's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from spamglove.corrections.senders import SenderRules
from spamglove.corrections.store import Correction
from spamglove.model.scorer import Scored, Scorer
from spamglove.text.texts import Texts

if TYPE_CHECKING:
    from spamglove.corrections.copies import CopyIndex

NEAR_COPY = "correction of a near-copy"
_NO_ROWS = np.zeros(0, np.int64)


class CorrectedScorer:
    """A scorer, with the corrections and rules of one moment.

    The first that applies decides: an allowed sender, a correction of this very text, a blocked
    sender, a correction of a near-copy, the model.
    """

    def __init__(
        self,
        scorer: Scorer,
        corrections: Sequence[Correction] = (),
        senders: SenderRules | None = None,
    ) -> None:
        self.scorer, self._senders = scorer, senders
        self._copies: CopyIndex | None = None
        if corrections:
            from spamglove.corrections import copies  # whose patterns take a while to compile

            self._copies = copies.CopyIndex(corrections, scorer.model.encoder)

    def score_batch(self, texts: Texts, senders: Sequence[str] | None = None) -> Scored:
        """The model's result on one batch, with its verdicts overruled where a rule applies."""
        scored = self.scorer.score_batch(texts)
        verdicts = scored.verdicts
        allowed, blocked = self._ruled_rows(senders)
        # From the weakest to the strongest, each overwriting the last.
        if self._copies:
            exact = self._copies.exact(scored.texts)
            _overrule_near_copies(self._copies, scored, exact.messages)
        if len(blocked):
            verdicts.overrule(blocked, True, "blocked sender")
        if self._copies:
            verdicts.overrule(exact.messages, self._copies.spam[exact.corrections], "correction")
        if len(allowed):
            suspicious = verdicts.spam[allowed]  # senders can be forged
            verdicts.overrule(allowed, False, "allowed sender")
            verdicts.unsure[allowed] = suspicious
        return scored

    def _ruled_rows(self, senders: Sequence[str] | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows whose sender is allowed, and those whose sender is blocked."""
        if senders is None or self._senders is None:
            return _NO_ROWS, _NO_ROWS
        senders = list(senders)  # which may be packed
        rule_of = {sender: self._senders.rule_for(sender) for sender in set(senders)}
        rules = np.array([rule_of[sender] for sender in senders], object)
        return np.flatnonzero(rules == "allow"), np.flatnonzero(rules == "block")


def _overrule_near_copies(copies: "CopyIndex", scored: Scored, known: np.ndarray) -> None:
    texts, features, verdicts = scored
    rows, found, other_contacts = copies.near(texts, features, known)
    # With another number or host, what the model trusts may be the notice that was imitated.
    doubtful = rows[other_contacts & ~verdicts.spam[rows] & ~verdicts.unsure[rows]]
    reasons = [f"{NEAR_COPY} #{copies.corrections[number].id}" for number in found.tolist()]
    verdicts.overrule(rows, copies.spam[found], reasons)
    verdicts.unsure[doubtful] = True
