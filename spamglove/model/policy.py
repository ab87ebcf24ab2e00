"""From decisions to verdicts: the classes, their calibration, and what is blocked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real

import numpy as np

from spamglove.choices import BLOCKS
from spamglove.errors import InputError, check_choice
from spamglove.jit import helper, kernel
from spamglove.messages.labels import CATEGORIES
from spamglove.model.arrays import check_array
from spamglove.model.verdicts import CATEGORY_NAMES, Verdicts


@dataclass(frozen=True)
class Blocking:
    """The score is the probability of `classes`. A message is blocked above `threshold`."""

    classes: tuple[str, ...]
    threshold: float
    unsure_low: float
    unsure_high: float

    def __post_init__(self) -> None:
        cutoffs = self.threshold, self.unsure_low, self.unsure_high
        if not all(isinstance(score, float) and 0 <= score <= 1 for score in cutoffs):
            raise ValueError("a threshold is not a probability")

    def at(self, threshold: float) -> "Blocking":
        """With another threshold, and an unsure band that reaches it."""
        low, high = min(self.unsure_low, threshold), max(self.unsure_high, threshold)
        return Blocking(self.classes, threshold, low, high)


@dataclass(frozen=True)
class Policy:
    """`decisions @ slopes + offsets` are the logarithms of the classes' odds.

    `blockings` has an entry for each value that `block` can take with these classes.
    """

    classes: tuple[str, ...]
    slopes: np.ndarray
    offsets: np.ndarray
    blockings: Mapping[str, Blocking]
    block: str = "spam"

    def __post_init__(self) -> None:
        check_array("slopes", self.slopes, "<f8", None, len(self.classes))
        check_array("offsets", self.offsets, "<f8", len(self.classes))
        if not all(set() < set(b.classes) < set(self.classes) for b in self.blockings.values()):
            raise ValueError("some of the classes must be blocked, and some not")
        check_choice("block", self.block, BLOCKS)
        if self.block not in self.blockings:
            raise InputError(
                f"this model does not tell {self.block} from other spam; "
                "train it with the labels fraud, marketing, notice and personal"
            )

    def with_block(self, block: str) -> "Policy":
        """The same policy, blocking all `spam` or only `fraud`."""
        return self if block == self.block else replace(self, block=block)

    def with_threshold(self, threshold: float | None) -> "Policy":
        """The same policy, blocking above this score if one is given."""
        if threshold is None:
            return self
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise InputError(f"the threshold is {threshold!r}; give a score from 0 to 1")
        return replace(self, blockings={self.block: self.blocking.at(float(threshold))})

    @property
    def blocking(self) -> Blocking:
        """What is blocked now."""
        return self.blockings[self.block]

    @property
    def has_categories(self) -> bool:
        """Whether verdicts can name a category."""
        return any(name in CATEGORIES for name in self.classes)

    @cached_property
    def is_blocked(self) -> np.ndarray:
        """Whether each class is blocked."""
        return np.isin(self.classes, self.blocking.classes)

    def logits(self, decisions: np.ndarray) -> np.ndarray:
        """Each class's log-probability, up to a constant for each message."""
        logits = np.empty((len(decisions), len(self.classes)))
        _calibrate(decisions, self.slopes, self.offsets, logits)
        return logits

    def margins(self, decisions: np.ndarray) -> np.ndarray:
        """The log-odds that each message is of a blocked class."""
        return log_odds(self.logits(decisions), self.is_blocked)

    def verdicts(self, decisions: np.ndarray) -> Verdicts:
        """A verdict for each row of decisions."""
        logits, blocking, count = self.logits(decisions), self.blocking, len(decisions)
        margins, scores, fraud_scores = np.empty((3, count))
        likeliest = np.empty((count, 2), np.int8)
        _summarise(
            logits, self.is_blocked, self._categories, margins, scores, fraud_scores, likeliest
        )
        unsure = (scores >= blocking.unsure_low) & (scores <= blocking.unsure_high)
        spam = scores > blocking.threshold
        return Verdicts(margins, scores, spam, unsure, fraud_scores, likeliest, {})

    @cached_property
    def _categories(self) -> np.ndarray:
        names = (name if name in CATEGORIES else "" for name in self.classes)
        return np.array(list(map(CATEGORY_NAMES.index, names)), np.int8)


_FRAUD = CATEGORY_NAMES.index("fraud")


def shown_threshold(threshold: float) -> str:
    """A threshold with enough decimals to tell how far it is from 0 and from 1."""
    room = min(threshold, 1 - threshold)
    decimals = 2 if room >= 0.1 or not room else 1 - math.floor(math.log10(room))
    return f"{threshold:.{decimals}f}".rstrip("0").removesuffix(".")


def probabilities(margins: np.ndarray) -> np.ndarray:
    """The logistic function, without overflow."""
    return np.asarray(1 / (1 + np.exp(np.minimum(-margins, 700))))


def log_odds(logits: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """For each row, the log-odds of the classes in the mask `chosen` against the others."""
    count, no_categories = len(logits), np.zeros(len(chosen), np.int8)
    margins, scores, fraud_scores = np.empty((3, count))
    likeliest = np.empty((count, 2), np.int8)
    _summarise(logits, chosen, no_categories, margins, scores, fraud_scores, likeliest)
    return np.asarray(margins)


@kernel
def _calibrate(
    decisions: np.ndarray, slopes: np.ndarray, offsets: np.ndarray, logits: np.ndarray
) -> None:
    """A matrix product. BLAS would make its last bits depend on a message's place in the batch."""
    for message in range(len(decisions)):
        for column in range(len(offsets)):
            logit = offsets[column]
            for k in range(len(slopes)):
                logit += decisions[message, k] * slopes[k, column]
            logits[message, column] = logit


@helper
def _side(logits: np.ndarray, is_blocked: np.ndarray, blocked: bool) -> tuple[float, int]:
    """The logarithm of the summed odds of one side's classes, and the likeliest of them."""
    best, rest = -1, 0.0
    for k in range(len(logits)):
        if is_blocked[k] == blocked and (best < 0 or logits[k] > logits[best]):
            best = k
    for k in range(len(logits)):
        if is_blocked[k] == blocked and k != best:
            rest += np.exp(logits[k] - logits[best])
    return logits[best] + np.log1p(rest), best


@kernel
def _summarise(
    logits: np.ndarray,
    is_blocked: np.ndarray,
    categories: np.ndarray,
    margins: np.ndarray,
    scores: np.ndarray,
    fraud_scores: np.ndarray,
    likeliest: np.ndarray,
) -> None:
    """Fill the last four arrays, as `Verdicts` describes them."""
    for message, row in enumerate(logits):
        passed, likeliest_passed = _side(row, is_blocked, False)
        blocked, likeliest_blocked = _side(row, is_blocked, True)
        margins[message] = blocked - passed
        scores[message] = 1 / (1 + np.exp(min(passed - blocked, 700)))
        likeliest[message, 0] = categories[likeliest_passed]
        likeliest[message, 1] = categories[likeliest_blocked]
        fraud_scores[message] = np.nan
        for k in range(len(row)):
            if categories[k] == _FRAUD:  # it is always blocked
                fraud_scores[message] = scores[message] * np.exp(row[k] - blocked)
