"""Corrections from Python."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from spamglove.corrections.overrides import CorrectedScorer
from spamglove.corrections.senders import checked_key
from spamglove.corrections.store import Correction, CorrectionStore
from spamglove.errors import InputError
from spamglove.files import StrPath
from spamglove.model.scorer import Scorer
from spamglove.model.verdicts import Verdicts
from spamglove.text.texts import Texts
from spamglove.threads import ordered_map

if TYPE_CHECKING:
    import pandas as pd

    from spamglove.estimators.spam_filter import SpamFilter


class Corrections:
    """A model together with the user's corrections and sender rules, which live apart from it.

    Parameters
    ----------
    model : path, fitted SpamFilter or Scorer, default=None
        By default, the shipped model.
    path : path, default=None
        The SQLite file. By default, the one that the command line uses.
    block : {"spam", "fraud"}, default=None
        What the model blocks. By default as `model` is set, which for a file is "spam".

    Attributes
    ----------
    scorer : Scorer
        The model, without the corrections.

    Examples
    --------
    >>> corrections = Corrections(path="mine.sqlite")
    >>> corrections.learn(["Lunch at 12?"], "spam")
    1
    >>> corrections.classify(["Lunch at 12?"]).loc[0, ["label", "decided_by"]].tolist()
    ['spam', 'correction']
    """

    def __init__(
        self,
        model: "StrPath | SpamFilter | Scorer | None" = None,
        path: StrPath | None = None,
        block: str | None = None,
    ) -> None:
        if model is None or isinstance(model, str | os.PathLike):
            model = Scorer.load(model)
        scorer = model if isinstance(model, Scorer) else model.scorer_
        self.scorer = Scorer(scorer.model, block or scorer.policy.block)
        self._store = CorrectionStore(path)
        self._writes = 0
        self._cached: tuple[object, CorrectedScorer] | None = None

    def learn(self, texts: Iterable[str], label: str) -> int:
        """Correct these texts to `spam` or `ham`. Returns how many distinct texts there were."""
        return self._written(self._store.learn(texts, label))

    def forget(self, texts: Iterable[str]) -> int:
        """Undo the corrections of these texts. Returns how many there were."""
        return self._written(self._store.forget(texts))

    def allow(self, sender: str) -> None:
        """Never call this sender's messages spam."""
        self._written(self._store.set_sender_rule(checked_key(sender), "allow"))

    def block(self, sender: str) -> None:
        """Call this sender's messages spam."""
        self._written(self._store.set_sender_rule(checked_key(sender), "block"))

    def remove(self, sender: str) -> bool:
        """Remove a sender's rule. Returns whether there was one."""
        return bool(self._written(self._store.set_sender_rule(checked_key(sender), None)))

    def table(self) -> "pd.DataFrame":
        """The corrections, oldest first: `text`, `label` and `date`."""
        import pandas as pd

        return pd.DataFrame(self._store.corrections(), columns=Correction._fields)

    def classify(
        self, texts: Iterable[str], senders: Sequence[str] | None = None
    ) -> "pd.DataFrame":
        """The table that `SpamFilter.classify` gives, with `decided_by`."""
        import pandas as pd

        texts = texts if isinstance(texts, pd.Series | list | str) else list(texts)
        return pd.DataFrame({"text": texts, **self.verdicts(texts, senders).columns()})

    def verdicts(self, texts: Iterable[str], senders: Sequence[str] | None = None) -> Verdicts:
        """Like `classify`, as arrays."""
        batches, corrected = Texts.of(texts).batches(), self.current()
        bounds = np.cumsum([0, *map(len, batches)])
        names = None if senders is None else list(map(str, senders))
        if names is not None and len(names) != bounds[-1]:
            raise InputError(
                f"there are {bounds[-1]} texts and {len(names)} senders; give one each"
            )

        def classify_batch(number: int) -> Verdicts:
            own_senders = names[bounds[number] : bounds[number + 1]] if names else None
            return corrected.score_batch(batches[number], own_senders).verdicts

        return Verdicts.joined(list(ordered_map(classify_batch, list(range(len(batches))))))

    def current(self) -> CorrectedScorer:
        """The corrections as they stand now, also after another process has changed them."""
        state = self._store.stamp(), self._writes
        if not self._cached or self._cached[0] != state:
            stored = self._store.corrections(), self._store.sender_rules()
            self._cached = state, CorrectedScorer(self.scorer, *stored)
        return self._cached[1]

    def _written(self, count: int) -> int:
        self._writes += 1  # two writes can fall within one tick of the file's clock
        return count
