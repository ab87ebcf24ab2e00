"""Turn a classifier's held-out decisions into probabilities, a threshold and an unsure band."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from spamglove.scoring.model import Calibration
from spamglove.scoring.scorer import probabilities

BLOCKED_HAM_COST = 2  # in missed spam
_CANDIDATES = np.linspace(-4, 6, 201)  # margins
_SOFTNESS = 0.6  # in margin; a few messages near the threshold should not decide where it goes
_ERRORS_IN_BAND = 2 / 3
_WIDEST_BAND, _NARROWEST_BAND = (0.1, 0.97), (0.4, 0.8)


def calibrate(
    decisions: np.ndarray, spam: np.ndarray, max_false_positive_rate: float | None = None
) -> Calibration:
    """The threshold minimises cost or, given a rate, is the lowest that blocks no more ham."""
    slope, offset = _platt(decisions, spam)
    margins = slope * decisions + offset
    scores = probabilities(margins)
    if max_false_positive_rate is None:
        threshold = float(probabilities(_cheapest(margins, spam)))
    else:
        threshold = float(np.quantile(scores[~spam], 1 - max_false_positive_rate, method="higher"))
    missed, blocked = scores[spam & (scores <= threshold)], scores[~spam & (scores > threshold)]
    low = np.quantile(missed, 1 - _ERRORS_IN_BAND) if len(missed) else 1
    high = np.quantile(blocked, _ERRORS_IN_BAND) if len(blocked) else 0
    low = min(threshold, float(np.clip(low, _WIDEST_BAND[0], _NARROWEST_BAND[0])))
    high = max(threshold, float(np.clip(high, _NARROWEST_BAND[1], _WIDEST_BAND[1])))
    return Calibration(slope, offset, threshold, low, high)


def _platt(decisions: np.ndarray, spam: np.ndarray) -> tuple[float, float]:
    """Logistic regression on Platt's softened labels, which stay finite on separable data."""
    spams, hams = spam.sum(), (~spam).sum()
    targets = np.where(spam, (spams + 1) / (spams + 2), 1 / (hams + 2))
    fitted = LogisticRegression(C=1e4).fit(
        np.tile(decisions, 2)[:, None],
        np.repeat([1, 0], len(spam)),
        np.concatenate([targets, 1 - targets]),
    )
    slope, offset = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    # Held-out decisions on a handful of messages can point the wrong way by chance.
    return (slope, offset) if slope > 0 else (1.0, 0.0)


def _cheapest(margins: np.ndarray, spam: np.ndarray) -> np.ndarray:
    signs, prices = np.where(spam, -1, 1) / _SOFTNESS, np.where(spam, 1, BLOCKED_HAM_COST)
    costs = [prices @ probabilities(signs * (margins - candidate)) for candidate in _CANDIDATES]
    return np.asarray(_CANDIDATES[np.argmin(costs)])
