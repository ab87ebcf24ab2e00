"""Turn a classifier's held-out decisions into probabilities, a threshold and an unsure band."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from spamglove.model.policy import Cutoffs, Policy, probabilities
from spamglove.training.dataset import Dataset
from spamglove.training.splits import Split

BLOCKED_HAM_COST = 2  # in missed spam
_CANDIDATES = np.linspace(-4, 6, 201)  # margins
_SOFTNESS = 0.6  # in margin; a few messages near the threshold should not decide where it goes
_ERRORS_IN_BAND = 2 / 3
_WIDEST_BAND, _NARROWEST_BAND = (0.1, 0.97), (0.4, 0.8)


def calibrate_on_splits(
    decide: Callable[[Split], np.ndarray],
    dataset: Dataset,
    splits: Sequence[Split],
    max_false_positive_rate: float | None = None,
) -> Policy:
    """`decide` fits on a split's training side, and gives its decisions on the other."""
    decisions = np.vstack([decide(split) for split in splits])
    held_out = dataset[np.concatenate([split.held_out for split in splits])]
    return calibrate(decisions, held_out.spam, held_out.weights, max_false_positive_rate)


def calibrate(
    decisions: np.ndarray,
    spam: np.ndarray,
    weights: np.ndarray,
    max_false_positive_rate: float | None = None,
) -> Policy:
    """The threshold minimises cost or, given a rate, is the lowest that blocks no more ham."""
    slope, offset = _platt(decisions[:, 0], spam, weights)
    cutoffs = _cutoffs(slope * decisions[:, 0] + offset, spam, weights, max_false_positive_rate)
    slopes, offsets = np.array([[0, slope]]), np.array([0, offset])
    return Policy(("ham", "spam"), ("spam",), slopes, offsets, cutoffs)


def _platt(decisions: np.ndarray, spam: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Logistic regression on Platt's softened labels, which stay finite on separable data."""
    spams, hams, weights = spam.sum(), (~spam).sum(), weights / weights.mean()
    targets = np.where(spam, (spams + 1) / (spams + 2), 1 / (hams + 2))
    fitted = LogisticRegression(C=1e4).fit(
        np.tile(decisions, 2)[:, None],
        np.repeat([1, 0], len(spam)),
        np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    slope, offset = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    # Held-out decisions on a handful of messages can point the wrong way by chance.
    return (slope, offset) if slope > 0 else (1.0, 0.0)


def _cutoffs(
    margins: np.ndarray, spam: np.ndarray, weights: np.ndarray, rate: float | None
) -> Cutoffs:
    scores = probabilities(margins)

    def quantile(chosen: np.ndarray, share: float) -> float:
        options = {"weights": weights[chosen], "method": "inverted_cdf"}
        return float(np.quantile(scores[chosen], share, **options))  # type: ignore[call-overload]

    threshold = _cheapest(margins, spam, weights) if rate is None else quantile(~spam, 1 - rate)
    missed, blocked = spam & (scores <= threshold), ~spam & (scores > threshold)
    low = quantile(missed, 1 - _ERRORS_IN_BAND) if missed.any() else 1
    high = quantile(blocked, _ERRORS_IN_BAND) if blocked.any() else 0
    low = min(threshold, float(np.clip(low, _WIDEST_BAND[0], _NARROWEST_BAND[0])))
    high = max(threshold, float(np.clip(high, _NARROWEST_BAND[1], _WIDEST_BAND[1])))
    return Cutoffs(threshold, low, high)


def _cheapest(margins: np.ndarray, spam: np.ndarray, weights: np.ndarray) -> float:
    signs, prices = np.where(spam, -1, 1) / _SOFTNESS, weights * np.where(spam, 1, BLOCKED_HAM_COST)
    costs = [prices @ probabilities(signs * (margins - candidate)) for candidate in _CANDIDATES]
    return float(probabilities(_CANDIDATES[np.argmin(costs)]))
