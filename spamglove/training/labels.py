"""Labels in any of their spellings, as the classifiers need them."""

from collections.abc import Iterable
from functools import cache
from itertools import starmap

import numpy as np
import pandas as pd

from spamglove.errors import InputError
from spamglove.messages import labels


def spam_mask(y: Iterable[object]) -> np.ndarray:
    """Whether each label means spam."""
    codes, values = pd.factorize(_as_array(y), use_na_sentinel=False)
    meanings = [labels.is_spam(value) for value in values]
    if None in meanings:
        raise InputError(f"{str(values[meanings.index(None)])!r} is not a label; {labels.ADVICE}")
    return np.asarray(np.array(meanings, bool)[codes])


def categories_of(y: Iterable[object], refinements: Iterable[object] | None = None) -> np.ndarray:
    """The category that each label, or else its refinement, names; empty where neither does."""
    given = _as_array(y)
    pairs = zip(given, given if refinements is None else refinements, strict=True)
    return np.array(list(starmap(cache(labels.category), pairs)), object)


def read_labels(
    y: Iterable[object], count: int, needs_both: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The spam mask, and the two classes: `ham` and `spam`, unless each side has one spelling."""
    given = _as_array(y)
    if given.shape != (count,) or not count:
        raise InputError(f"there are {count} messages and {given.size} labels; give one label each")
    spam, classes = spam_mask(given), pd.unique(given)
    if needs_both:
        check_both_classes(spam)
    is_pair = len(classes) == len(set(spam.tolist())) == 2
    return spam, np.sort(classes) if is_pair else np.array(["ham", "spam"])


def check_both_classes(spam: np.ndarray) -> None:
    """Refuse to train on one class."""
    if spam.all() or not spam.any():
        lacking = "ham" if spam.any() else "spam"
        raise InputError(f"there are no {lacking} messages; training needs both spam and ham")


def spam_is_second(classes: np.ndarray) -> bool:
    """Whether spam is `classes[1]`, as it is for every usual pair of labels."""
    return bool(labels.is_spam(classes[1]))


def _as_array(y: Iterable[object]) -> np.ndarray:
    return np.asarray(y if hasattr(y, "__array__") else list(y))
