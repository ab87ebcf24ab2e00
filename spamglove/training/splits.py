"""Split a dataset so that no group has messages on both sides."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from spamglove.errors import InputError
from spamglove.training.dataset import Dataset
from spamglove.training.labels import check_both_classes

_INNER_FOLDS = 4
_LEAST_OF_A_CLASS = 3
_ENOUGH_HELD_OUT = 4000  # messages; more would cost time and hardly move the calibration


class Split(NamedTuple):
    """The rows on each side."""

    training: np.ndarray
    held_out: np.ndarray


def grouped_folds(dataset: Dataset, folds: int, seed: int) -> list[Split]:
    """Splits that hold each message out once, with the classes spread evenly."""
    check_both_classes(dataset.spam)
    for name, side in (("spam", dataset.spam), ("ham", ~dataset.spam)):
        if (found := len(np.unique(dataset.groups[side]))) < folds:
            raise InputError(
                f"{folds} folds need {folds} {name} messages that are not near-copies of each "
                f"other, but there are {found}; give more messages or fewer folds"
            )
    return folds_of_any(dataset, folds, seed)


def folds_of_any(dataset: Dataset, folds: int, seed: int) -> list[Split]:
    """The same, for messages of one class too. With fewer groups than folds, there are fewer."""
    if folds < 2:
        raise InputError(f"cross-validation needs at least 2 folds, not {folds}")
    fold_of = _deal(dataset, folds, seed)
    return [
        Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of)
    ]


def leave_sources_out(dataset: Dataset, sources: Iterable[str]) -> list[Split]:
    """A split that holds each source out whole. Its copies elsewhere are on neither side."""
    return [hold_out(dataset, dataset.sources == source) for source in sources]


def hold_out(dataset: Dataset, chosen: np.ndarray) -> Split:
    """Hold out the mask `chosen`, and train on the groups that it does not touch."""
    touched = np.isin(dataset.groups, dataset.groups[chosen])
    return Split(np.flatnonzero(~touched), np.flatnonzero(chosen))


def calibration_folds(dataset: Dataset, seed: int, folds: int = _INNER_FOLDS) -> list[Split]:
    """Folds to calibrate on: no more of them than the rarer class allows."""
    rarer = min(len(np.unique(dataset.groups[side])) for side in (dataset.spam, ~dataset.spam))
    return grouped_folds(dataset, max(2, min(folds, rarer)), seed)


def just_enough(
    splits: list[Split], counted: np.ndarray, enough: float = _ENOUGH_HELD_OUT
) -> list[Split]:
    """The first splits that together hold out enough of the messages in the mask `counted`."""
    held_out = np.cumsum([counted[split.held_out].sum() for split in splits])
    return splits[: np.searchsorted(held_out, enough) + 1]


def _deal(dataset: Dataset, folds: int, seed: int) -> np.ndarray:
    """Each message's fold."""
    spam, groups = dataset.spam, pd.factorize(dataset.groups)[0]
    spam_counts, sizes = np.bincount(groups, spam), np.bincount(groups)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Spam, then mixed, then ham groups, by category and largest first, dealt round like cards.
    makeup = (spam_counts < sizes).astype(int) + (spam_counts == 0)
    categories = pd.factorize(dataset.categories)[0][np.unique(groups, return_index=True)[1]]
    order = order[np.lexsort((-sizes[order], categories[order], makeup[order]))]
    fold_of = np.empty(len(sizes), np.int64)
    fold_of[order] = np.arange(len(order)) % folds
    return np.asarray(fold_of[groups])


def with_fewer_labels(dataset: Dataset, split: Split, size: int, seed: int) -> Split:
    """Train on about `size` rows, in the classes' proportions, and none a copy of another."""
    rows = np.random.default_rng([seed, len(split.training)]).permutation(split.training)
    chosen = []
    for members in (dataset.spam[rows], ~dataset.spam[rows]):
        own = rows[members]
        own = own[np.sort(np.unique(dataset.groups[own], return_index=True)[1])]
        chosen.append(own[: max(_LEAST_OF_A_CLASS, round(size * members.mean()))])
    return Split(np.concatenate(chosen), split.held_out)
