"""A record for each campaign of a log."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamglove.campaigns.dates import in_seconds
from spamglove.campaigns.log import Log
from spamglove.model.verdicts import CATEGORY_NAMES


def summarise(log: Log) -> pa.Table:
    """`messages`, `senders`, `domains`, `first`, `last`, `label`, `category` and `example`."""
    messages, groups = log.messages, log.groups
    sizes, spam = np.bincount(groups), messages["spam"].to_numpy()
    is_spam = 2 * np.bincount(groups, spam) > sizes
    on_side, categories = spam == is_spam[groups], messages["category"].to_numpy()
    votes = [np.bincount(groups, on_side & (categories == k)) for k in range(len(CATEGORY_NAMES))]
    category = np.argmax(votes, axis=0)
    is_typical = on_side & (categories == category[groups])
    seconds, links = _seconds(messages), log.links
    return pa.table(
        {
            "messages": sizes,
            "senders": _commonest_first(messages["sender"], groups, len(sizes)),
            "domains": _commonest_first(
                links["domain"], groups[links["message"].to_numpy()], len(sizes)
            ),
            "first": messages["date"].take(least_of_each(groups, seconds)),
            "last": messages["date"].take(least_of_each(groups, -seconds)),
            "label": pa.array(["ham", "spam"]).take(is_spam.astype(np.int8)),
            "category": pa.array(CATEGORY_NAMES).take(category),
            "example": log.texts(least_of_each(groups, ~is_typical)),
        }
    )


def least_of_each(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group, the first of its rows with the least value. NaN is the greatest."""
    order = np.lexsort((values, groups))
    return order[np.flatnonzero(np.diff(groups[order], prepend=-1))]


def _seconds(messages: pa.Table) -> np.ndarray:
    """Each message's time. Dates that cannot be read are taken to be in the order of the file."""
    seconds = np.full(len(messages), np.nan)
    dated = np.flatnonzero(pc.not_equal(messages["date"], "").to_numpy())
    dates = messages.select(["source", "date"]).take(dated).to_pandas().set_axis(dated)
    for _, own in dates.groupby("source", observed=True)["date"]:
        read = in_seconds(own)
        seconds[own.index] = own.index if np.isnan(read).all() else read
    return seconds


def _commonest_first(values: pa.ChunkedArray, groups: np.ndarray, count: int) -> pa.Array:
    """For each group, the list of its different values, without the empty one."""
    filled = pc.not_equal(values, "")
    encoded = values.filter(filled).combine_chunks().dictionary_encode()
    distinct = max(len(encoded.dictionary), 1)
    pairs = groups[filled.to_numpy()] * distinct + encoded.indices.to_numpy()
    pairs, times = np.unique(pairs, return_counts=True)
    owners, codes = np.divmod(pairs[np.lexsort((-times, pairs // distinct))], distinct)
    offsets = np.searchsorted(owners, np.arange(count + 1))
    return pa.LargeListArray.from_arrays(offsets, encoded.dictionary.take(codes))
