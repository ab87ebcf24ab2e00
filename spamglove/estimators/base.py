"""What the estimators share: they take texts, and clean them in the same way."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex
from spamglove.text.texts import Texts
from spamglove.text.tokens import WORD, Tokens
from spamglove.threads import ordered_map

Result = TypeVar("Result")
Messages = Iterable[str] | Texts


class TextEstimator(BaseEstimator):
    """An estimator whose `X` is a list or a Series of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def map_tokens(
    function: Callable[[Tokens], Result], cleaner: Cleaner, texts: Messages
) -> list[Result]:
    """Clean the texts in batches, on threads, and apply `function` to each batch."""
    return list(ordered_map(lambda batch: function(cleaner(batch)), Texts.of(texts).batches()))


def fit_cleaner(texts: Messages, cleaning: str) -> Cleaner:
    """A cleaner that repairs misspellings towards the words that occur twice in `texts`."""
    index, counts = KeyIndex(), np.zeros(0, np.int64)
    for keys in map_tokens(lambda batch: batch.keys[batch.kinds == WORD], Cleaner(cleaning), texts):
        numbers = index.add(keys)
        if len(index) > len(counts):
            counts = np.pad(counts, (0, len(index)))
        np.add.at(counts, numbers, 1)
    return Cleaner(cleaning, KeyIndex(index.keys[counts[: len(index)] >= 2]))
