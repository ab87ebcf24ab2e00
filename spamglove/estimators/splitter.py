"""Near-duplicate folds for scikit-learn's own searches and scores."""

from collections.abc import Iterable, Iterator

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from spamglove.errors import InputError
from spamglove.estimators.base import Messages
from spamglove.training.dataset import Dataset
from spamglove.training.splits import grouped_folds


class NearDuplicateKFold(BaseCrossValidator):
    """A `cv` that keeps near-duplicates in one fold, with spam and ham spread evenly.

    These are the folds of `cross_validate` and of the commands, for the same seed.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    seed : int, default=0
        Another seed gives other folds.

    Examples
    --------
    >>> texts = ["Win 100 now, call us", "Win 250 now, call us", "Free cash", "hi", "see you"]
    >>> folds = NearDuplicateKFold(2).split(texts, ["spam"] * 3 + ["ham"] * 2)
    >>> [(0 in held_out) == (1 in held_out) for _, held_out in folds]
    [True, True]
    """

    def __init__(self, n_splits: int = 5, *, seed: int = 0) -> None:
        self.n_splits = n_splits
        self.seed = seed

    def split(
        self, X: Messages, y: Iterable[object] | None = None, groups: Iterable[object] | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The training and held-out rows of each fold. Any `groups` stay together too."""
        if y is None:
            raise InputError("the folds are spread by label, so give y")
        dataset = Dataset.of(X, y)
        yield from grouped_folds(
            dataset if groups is None else dataset.joined_by(groups), self.n_splits, self.seed
        )

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """The number of folds."""
        return self.n_splits
