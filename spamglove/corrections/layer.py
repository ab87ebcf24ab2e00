"""Lay corrections and sender rules over a model's verdicts. The scores stay the model's."""

from collections.abc import Mapping, Sequence

import numpy as np

from spamglove.corrections.copies import CopyIndex, Matches
from spamglove.corrections.senders import SenderRules
from spamglove.corrections.store import Correction
from spamglove.scoring.scorer import Scorer, Verdicts
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens


class Judge:
    """A scorer, with the corrections and rules of one moment.

    The first that applies decides: an allowed sender, a correction of this very text, a blocked
    sender, a correction of a near-copy, the model.
    """

    def __init__(
        self, scorer: Scorer, corrections: Sequence[Correction] = (), rules: Mapping[str, str] = {}
    ) -> None:
        self.scorer, self._senders = scorer, SenderRules(rules)
        # Copies are told by their links and numbers, which plain cleaning drops.
        self._cleaner = scorer.cleaner if scorer.model.cleaning == "markers" else Cleaner()
        self._copies = CopyIndex(corrections, self._cleaner) if corrections else None

    def __call__(
        self, texts: Texts, senders: Sequence[str] | None = None
    ) -> tuple[Verdicts, Tokens]:
        """The verdicts on one batch, and the tokens that the model saw."""
        verdicts, tokens = self.scorer.judge(texts)
        rules = np.array([], object)
        if senders is not None and self._senders:
            rule_of = {sender: self._senders.rule_for(sender) for sender in set(senders)}
            rules = np.array([rule_of[sender] for sender in senders], object)
        # From the weakest to the strongest, each overwriting the last.
        if self._copies:
            texts = texts.shortened(list(verdicts.decided_by))
            marked = tokens if self._cleaner is self.scorer.cleaner else self._cleaner(texts)
            self._correct(verdicts, self._copies.near(texts, marked), "correction of a near-copy")
        if len(rules):
            _decide(verdicts, np.flatnonzero(rules == "block"), True, "blocked sender")
        if self._copies:
            self._correct(verdicts, self._copies.exact(texts), "correction")
        if len(rules):
            allowed = np.flatnonzero(rules == "allow")
            suspicious = verdicts.spam[allowed]  # senders can be forged
            _decide(verdicts, allowed, False, "allowed sender")
            verdicts.unsure[allowed] = suspicious
        return verdicts, tokens

    def _correct(self, verdicts: Verdicts, matches: Matches, reason: str) -> None:
        if self._copies and len(matches.messages):
            _decide(verdicts, matches.messages, self._copies.spam[matches.corrections], reason)


def _decide(verdicts: Verdicts, rows: np.ndarray, spam: bool | np.ndarray, reason: str) -> None:
    verdicts.spam[rows], verdicts.unsure[rows] = spam, False
    verdicts.decided_by.update(dict.fromkeys(rows.tolist(), reason))
