"""Thresholds that block at most a given share of the user's own wanted messages.

A new wanted message is as likely to take any rank among `n` held-out ones. So a threshold at the
k-th highest of their scores blocks k / (n + 1) on average, however the scores are spread.
That takes messages to be independent, as only templates are. The rate must also hold when each copy
counts, or the commonest notice could be among the few that are blocked.
"""

import math
from dataclasses import replace

import numpy as np

from spamglove.errors import InputError
from spamglove.model.policy import Policy, log_odds, probabilities
from spamglove.training.dataset import Dataset

_ROUNDING = 1e-9


def wanted_needed(rate: float) -> int:
    """How many different wanted messages can show this rate."""
    return max(1, math.ceil(1 / rate - 1 - _ROUNDING))


def check_rate(dataset: Dataset, rate: float) -> None:
    """Refuse a rate that the user's wanted messages are too few to show."""
    if (found := _count_wanted(dataset)) < wanted_needed(rate):
        lowest = f", or a rate of {math.ceil(1e4 / (found + 1)) / 1e4:g} or more" if found else ""
        raise InputError(
            f"a false-positive rate of {rate:g} needs {wanted_needed(rate):,} wanted messages that "
            f"are not near-copies of each other, but there are {found:,}; give more{lowest}"
        )


def with_rate(policy: Policy, logits: np.ndarray, held_out: Dataset, rate: float) -> Policy:
    """The policy with the lowest thresholds that keep to the rate, by these messages' logits."""
    if not (count := _count_wanted(held_out)):
        return policy
    wanted, blockings = own_wanted(held_out), {}
    share = min(1, (1 - rate) * (count + 1) / count - _ROUNDING)
    for name, blocking in policy.blockings.items():
        scores = probabilities(log_odds(logits[wanted], np.isin(policy.classes, blocking.classes)))
        thresholds = (
            np.quantile(scores, share, weights=weights[wanted], method="inverted_cdf")
            for weights in (held_out.weights, held_out.stands_for)
        )
        blockings[name] = blocking.at(float(max(thresholds)))
    return replace(policy, blockings=blockings)


def own_wanted(dataset: Dataset) -> np.ndarray:
    """The messages that a rate is about."""
    held_out = dataset.calibrates if dataset.calibrates.any() else dataset.own
    return np.asarray(held_out & ~dataset.spam & (dataset.weights > 0))


def _count_wanted(dataset: Dataset) -> int:
    return len(np.unique(dataset.templates[own_wanted(dataset)]))
