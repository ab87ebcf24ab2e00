"""Corrections from Python."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from spamglove.corrections.overrides import CorrectedScorer
from spamglove.corrections.senders import SenderRules, checked_region
from spamglove.corrections.store import Correction, CorrectionStore
from spamglove.errors import InputError, InputTypeError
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
    region : str, default=None
        The country, such as "GB", of phone numbers without a country code. By default the one kept
        with the rules; `allow`, `block` and `remove` keep this one there.
    threshold : float, default=None
        Block above this score. By default as `model` is set.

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
        region: str | None = None,
        threshold: float | None = None,
    ) -> None:
        scorer = as_scorer(model)
        threshold = scorer.threshold if threshold is None else threshold
        self.scorer = Scorer(scorer.model, block or scorer.policy.block, threshold)
        self._store = CorrectionStore(path)
        self._region, self._writes = checked_region(region), 0
        self._cached: tuple[object, CorrectedScorer] | None = None

    @property
    def region(self) -> str | None:
        """The region that was given, or else the one kept with the rules."""
        return self._region or self._store.region()

    def learn(self, texts: Iterable[str], label: str) -> int:
        """Correct these texts to `spam` or `ham`. Returns how many distinct texts there were."""
        return self._written(self._store.learn(texts, repeat(label)))

    def forget(self, texts: Iterable[str] = (), *, ids: int | Iterable[int] = ()) -> int:
        """Undo the corrections with these texts or numbers. Returns how many there were."""
        return self._written(self._store.forget(texts, ids if isinstance(ids, Iterable) else [ids]))

    def allow(self, sender: str) -> None:
        """Never call this sender's messages spam. A `*` stands for any characters."""
        self._set_rule(sender, "allow")

    def block(self, sender: str) -> None:
        """Call this sender's messages spam. A `*` stands for any characters."""
        self._set_rule(sender, "block")

    def remove(self, sender: str) -> bool:
        """Remove a sender's rule. Returns whether there was one."""
        return self._set_rule(sender, None)

    def stored(self) -> list[Correction]:
        """The corrections, oldest first."""
        return self._store.corrections()

    def table(self) -> "pd.DataFrame":
        """The corrections, oldest first: `text`, `label`, `date` and `id`."""
        import pandas as pd

        return pd.DataFrame(self.stored(), columns=Correction._fields)

    def classify(
        self, texts: Iterable[str], senders: Sequence[object] | None = None
    ) -> "pd.DataFrame":
        """The table that `SpamFilter.classify` gives, with `decided_by`."""
        from spamglove.estimators.frames import verdict_frame

        packed = Texts.of(texts)
        return verdict_frame(packed, self.verdicts(packed, senders), texts)

    def verdicts(
        self, texts: Iterable[str] | Texts, senders: Sequence[object] | None = None
    ) -> Verdicts:
        """Like `classify`, as arrays."""
        batches, corrected = Texts.of(texts).batches(), self.current()
        bounds = np.cumsum([0, *map(len, batches)])
        names = None if senders is None else sender_names(senders, bounds[-1])

        def classify_batch(number: int) -> Verdicts:
            own_senders = names[bounds[number] : bounds[number + 1]] if names else None
            return corrected.score_batch(batches[number], own_senders).verdicts

        return Verdicts.joined(list(ordered_map(classify_batch, list(range(len(batches))))))

    def current(self) -> CorrectedScorer:
        """The corrections as they stand now, also after another process has changed them."""
        state = self._store.stamp(), self._writes
        if not self._cached or self._cached[0] != state:
            rules = self._store.sender_rules()
            senders = SenderRules(rules, self._store.region(), self._region) if rules else None
            self._cached = state, CorrectedScorer(self.scorer, self._store.corrections(), senders)
        return self._cached[1]

    def _set_rule(self, sender: str, rule: str | None) -> bool:
        return bool(self._written(bool(self._store.set_sender_rule(sender, rule, self._region))))

    def _written(self, count: int) -> int:
        self._writes += 1  # two writes can fall within one tick of the file's clock
        return count


def as_scorer(model: "StrPath | SpamFilter | Scorer | None") -> Scorer:
    """The scorer of a model file, of the shipped model, or of a fitted filter."""
    if model is None or isinstance(model, str | os.PathLike):
        return Scorer.load(model)
    return model if isinstance(model, Scorer) else model.scorer_


def sender_names(senders: Sequence[object], count: int) -> list[str]:
    """A missing sender is empty, and a number that pandas holds as a float is its digits."""
    if isinstance(senders, str | bytes | Mapping) or getattr(senders, "ndim", 1) != 1:
        raise InputTypeError("expected a list with one sender for each text; write [sender]")
    names = [sender if isinstance(sender, str) else _digits(sender) for sender in senders]
    if len(names) != count:
        raise InputError(f"there are {count} texts and {len(names)} senders; give one each")
    return names


def _digits(sender: object) -> str:
    if isinstance(sender, bytes):
        raise InputTypeError("every sender must be a string; decode bytes first")
    return str(int(sender)) if isinstance(sender, Real) and math.isfinite(sender) else ""  # type: ignore[call-overload]
