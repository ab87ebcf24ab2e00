"""Campaigns from Python."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from spamglove.campaigns.log import read_log
from spamglove.campaigns.summary import summarise
from spamglove.campaigns.to_label import choose_to_label
from spamglove.classify.api import as_scorer, sender_names
from spamglove.corrections.overrides import CorrectedScorer
from spamglove.corrections.senders import checked_region
from spamglove.errors import InputError
from spamglove.files import StrPath
from spamglove.messages.read import Batch
from spamglove.model.scorer import Scorer
from spamglove.text.texts import Texts

if TYPE_CHECKING:
    from spamglove.estimators.spam_filter import SpamFilter


class Campaigns:
    """Messages grouped by their wording, whatever names, codes and hosts vary.

    Parameters
    ----------
    messages : list or Series of str, or DataFrame
        A table needs `text`. Any of `sender`, `date` and `source` are used too.
    model : path, fitted SpamFilter or Scorer, default=None
        What gives the verdicts. By default, the shipped model. Corrections are not applied.
    region : str, default=None
        The country, such as "GB", of senders' numbers without a country code.

    Attributes
    ----------
    groups : ndarray of int
        For each message, the row of its campaign in `table`.

    Examples
    --------
    >>> texts = [f"Hi {name}, your parcel is held. Pay at {name}-fee.top" for name in ("Al", "Bo")]
    >>> Campaigns(["Lunch at 12?", *texts]).groups.tolist()
    [1, 0, 0]
    """

    def __init__(
        self,
        messages: Iterable[str] | pd.DataFrame,
        model: "StrPath | SpamFilter | Scorer | None" = None,
        region: str | None = None,
    ) -> None:
        corrected = CorrectedScorer(as_scorer(model))
        self._log = read_log(_batches(messages), corrected, checked_region(region))
        self.groups = self._log.groups

    def table(self) -> pd.DataFrame:
        """A row for each campaign, the largest first, as `spamglove campaigns` writes them."""
        summary = summarise(self._log)
        lists = {name: summary[name].to_pylist() for name in ("senders", "domains")}
        return summary.to_pandas().assign(**lists)

    def to_label(self, count: int) -> pd.DataFrame:
        """The messages most worth labelling: an empty `label`, `text`, `copies` and `guess`."""
        return choose_to_label(self._log, count).to_pandas()


def _batches(messages: Iterable[str] | pd.DataFrame) -> Iterable[Batch]:
    """A batch for each run of rows from one source, as each file may write dates its own way."""
    if not isinstance(messages, pd.DataFrame):
        yield Batch.of(messages, "")
        return
    if "text" not in messages:
        raise InputError("the table has no column 'text'; give that, or a list of messages")
    sources = messages.get("source", pd.Series("", messages.index)).fillna("").astype(str)
    for _, rows in messages.groupby((sources != sources.shift()).cumsum().to_numpy()):
        fields: dict[str, Sequence[str]] = {}
        if "sender" in rows:
            fields["sender"] = sender_names(rows["sender"], len(rows))
        if "date" in rows:
            fields["date"] = list(rows["date"].astype(str).where(rows["date"].notna(), ""))
        source = str(rows["source"].iloc[0]) if "source" in rows else ""
        yield Batch(source, np.arange(len(rows)), Texts.of(rows["text"]), fields)
