"""Hashed n-grams and link structure as features."""

from typing import Self

from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.estimators.base import Messages, TextEstimator, map_tokens
from spamglove.model.encoder import LAYOUTS, NEWEST_LAYOUT
from spamglove.model.reputation import installed_reputation
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.training.features import slot_matrix
from spamglove.training.words import fit_cleaner


class HashedNgrams(TransformerMixin, TextEstimator):
    """The hybrid's n-grams and link structure, as a sparse float32 row for each message.

    `spamglove.model.slots.FAMILIES` says which columns hold what.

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
        return sparse.vstack(map_tokens(self._rows, self.cleaner_, X), format="csr")

    def _rows(self, batch: Tokens) -> sparse.csr_matrix:
        return slot_matrix(LAYOUTS[NEWEST_LAYOUT](batch, self._reputation.link_flags(batch)))
