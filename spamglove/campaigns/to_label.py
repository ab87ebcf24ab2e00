"""Choose the messages whose labels would teach the most."""

import numpy as np
import pyarrow as pa
from scipy import sparse

from spamglove.campaigns.log import Log
from spamglove.campaigns.summary import least_of_each
from spamglove.choices import MOST_TO_LABEL
from spamglove.errors import InputError
from spamglove.messages.arrow import as_array, as_texts
from spamglove.messages.formulas import TO_LABEL_NAMES
from spamglove.messages.wording import wordings
from spamglove.model.verdicts import CATEGORY_NAMES
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts

_CANDIDATES_A_CHOICE = 10
_LEAST_DOUBT = 0.01  # a model can be sure and wrong, and a large campaign is then costly
_SIZE_POWER, _UNLIKENESS_POWER = 0.5, 2


def choose_to_label(log: Log, count: int) -> pa.Table:
    """One message each from up to `count` campaigns that are large, unsure and unlike each other.

    The best comes first. The columns are an empty `label`, `text`, the campaign's size in
    `copies`, and the model's `guess`.
    """
    if not (isinstance(count, int | np.integer) and 1 <= count <= MOST_TO_LABEL):
        raise InputError(f"cannot choose {count!r} messages; ask for 1 to {MOST_TO_LABEL:,}")
    doubts, sizes = log.messages["doubt"].to_numpy(), np.bincount(log.groups)
    mean_doubts = np.bincount(log.groups, doubts) / sizes
    worth = sizes**_SIZE_POWER * np.where(mean_doubts > 0, mean_doubts + _LEAST_DOUBT, 0)
    groups = np.argsort(-worth, kind="stable")[: _CANDIDATES_A_CHOICE * count]
    rows = least_of_each(log.groups, -doubts)[groups]
    texts = log.texts(rows)
    order = _unlike_each_other(as_texts(texts), worth[groups], count)
    chosen = log.messages.take(rows[order])
    guesses = [
        CATEGORY_NAMES[category] or ("spam" if spam else "ham")
        for category, spam in zip(
            chosen["category"].to_pylist(), chosen["spam"].to_pylist(), strict=True
        )
    ]
    columns = as_array([""] * len(order)), texts.take(order), sizes[groups[order]]
    return pa.table([*columns, as_array(guesses)], list(TO_LABEL_NAMES))


def _unlike_each_other(texts: Texts, worth: np.ndarray, count: int) -> np.ndarray:
    """Take the worthiest in turn. Each choice lowers the worth of those that resemble it."""
    items, offsets = wordings(Cleaner()(texts))
    distinct, columns = np.unique(items, return_inverse=True)
    sizes = np.diff(offsets)
    values = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes)
    by_text = sparse.csr_array((values, columns, offsets), (len(texts), len(distinct)))
    by_item, chosen = by_text.T.tocsr(), []
    nearest, is_open = np.zeros(len(texts)), np.ones(len(texts), bool)
    for _ in range(min(count, len(texts))):
        best = np.where(is_open, worth * (1 - nearest) ** _UNLIKENESS_POWER, -1).argmax()
        nearest = np.maximum(nearest, (by_text[[best]] @ by_item).toarray()[0])
        is_open[best] = False
        chosen.append(best)
    return np.array(chosen, np.int64)
