"""Turn held-out decisions into probabilities, thresholds and unsure bands."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from spamglove.messages.labels import is_spam
from spamglove.model.policy import Blocking, Policy, log_odds, probabilities

BLOCKED_HAM_COST = 2  # in missed spam
_CANDIDATES = np.linspace(-4, 6, 201)  # margins
_SOFTNESS = 0.6  # in margin; a few messages near the threshold should not decide where it goes
_ERRORS_IN_BAND = 2 / 3
_WIDEST_BAND, _NARROWEST_BAND = (0.1, 0.97), (0.4, 0.8)


class HeldOut(NamedTuple):
    """Decisions on messages that the heads which made them were not fitted on."""

    decisions: np.ndarray
    labels: np.ndarray  # numbers into the classes
    weights: np.ndarray

    def with_mix(self, shares: np.ndarray) -> "HeldOut":
        """The same messages, weighted so that each class has this share of the whole."""
        totals = np.bincount(self.labels, self.weights, len(shares))
        return self._replace(weights=self.weights * shares[self.labels] / totals[self.labels])


def calibrate(held_out: HeldOut, classes: tuple[str, ...]) -> Policy:
    """Probabilities, and for each choice of what to block the threshold that minimises cost."""
    slopes, offsets = _platt(held_out, len(classes))
    logits = held_out.decisions @ slopes + offsets
    choices = {"spam": tuple(filter(is_spam, classes))}
    if "fraud" in classes:
        choices["fraud"] = ("fraud",)
    blockings = {}
    for name, blocked in choices.items():
        is_blocked = np.isin(classes, blocked)
        truths = is_blocked[held_out.labels], held_out.weights
        cutoffs = _cutoffs(log_odds(logits, is_blocked), *truths)
        blockings[name] = Blocking(blocked, *cutoffs)
    return Policy(classes, slopes, offsets, blockings)


def _platt(held_out: HeldOut, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression on Platt's softened labels, which stay finite on separable data."""
    decisions, labels, weights = held_out
    doubts = 1 / (np.bincount(labels)[labels] + 2)
    is_own = labels == np.arange(classes)[:, None]
    targets = np.where(is_own, 1 - doubts, doubts / (classes - 1))
    fitted = LogisticRegression(C=1e4 if classes == 2 else 1, max_iter=1000).fit(
        np.tile(decisions, (classes, 1)),
        np.repeat(np.arange(classes), len(labels)),
        (targets * weights / weights.mean()).ravel(),
    )
    if classes > 2:
        return np.ascontiguousarray(fitted.coef_.T), fitted.intercept_
    slope, offset = fitted.coef_.item(), fitted.intercept_.item()
    if slope <= 0:  # held-out decisions on a handful of messages can point the wrong way by chance
        slope, offset = 1.0, 0.0
    return np.array([[0, slope]]), np.array([0, offset])


def _cutoffs(
    margins: np.ndarray, spam: np.ndarray, weights: np.ndarray
) -> tuple[float, float, float]:
    """The threshold, and the lower and upper end of the unsure band."""
    scores = probabilities(margins)

    def quantile(chosen: np.ndarray, share: float) -> float:
        found = np.quantile(scores[chosen], share, weights=weights[chosen], method="inverted_cdf")
        return float(found)

    threshold = _cheapest(margins, spam, weights)
    missed, blocked = spam & (scores <= threshold), ~spam & (scores > threshold)
    low = quantile(missed, 1 - _ERRORS_IN_BAND) if missed.any() else 1
    high = quantile(blocked, _ERRORS_IN_BAND) if blocked.any() else 0
    low = min(threshold, float(np.clip(low, _WIDEST_BAND[0], _NARROWEST_BAND[0])))
    high = max(threshold, float(np.clip(high, _NARROWEST_BAND[1], _WIDEST_BAND[1])))
    return threshold, low, high


def _cheapest(margins: np.ndarray, spam: np.ndarray, weights: np.ndarray) -> float:
    signs, prices = np.where(spam, -1, 1) / _SOFTNESS, weights * np.where(spam, 1, BLOCKED_HAM_COST)
    costs = [prices @ probabilities(signs * (margins - candidate)) for candidate in _CANDIDATES]
    return float(probabilities(_CANDIDATES[np.argmin(costs)]))
