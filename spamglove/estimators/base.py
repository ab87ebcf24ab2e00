"""What the estimators share: they take texts."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.threads import ordered_map

Result = TypeVar("Result")
Messages = Iterable[str] | Texts


class TextEstimator(BaseEstimator):
    """An estimator whose `X` is a list or a Series of strings."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def map_tokens(
    function: Callable[[Tokens], Result], cleaner: Cleaner, texts: Messages
) -> list[Result]:
    """Clean the texts in batches, on threads, and apply `function` to each batch."""
    return list(ordered_map(lambda batch: function(cleaner(batch)), Texts.of(texts).batches()))
