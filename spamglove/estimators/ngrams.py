"""Hashed n-grams and link structure as features."""

from functools import partial
from typing import Self

from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator, map_tokens
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.training.features import ngram_matrix
from spamglove.training.knowledge import installed_reputation
from spamglove.training.words import fit_cleaner


class HashedNgrams(TransformerMixin, TextEstimator):
    """The hybrid's n-grams and link structure, as a sparse float32 row for each message.

    `spamglove.model.layout_2.FAMILIES` says which columns hold what.

    Parameters
    ----------
    cleaning : {"markers", "plain"}, default="markers"
        Whether links and numbers leave a marker, or nothing.

    Attributes
    ----------
    cleaner_ : Cleaner
        Repairs misspellings towards the words that occurred twice in `fit`.

    Examples
    --------
    >>> rows = HashedNgrams().fit_transform(["Claim at prize-desk.top", ""])
    >>> rows.shape[0], rows[1].nnz
    (2, 0)
    """

    def __init__(self, *, cleaning: str = "markers") -> None:
        self.cleaning = cleaning

    def fit(self, X: Messages, y: object = None) -> Self:
        """Learn the words that misspellings are repaired towards."""
        self.cleaner_, _ = fit_cleaner(Cleaner().lex_all(Texts.of(X)), self.cleaning)
        self._reputation = installed_reputation()
        return self

    def transform(self, X: Messages) -> sparse.csr_matrix:
        """One row for each message."""
        check_is_fitted(self)
        rows = partial(ngram_matrix, reputation=self._reputation)
        return sparse.vstack(map_tokens(rows, self.cleaner_, X), format="csr")
