"""From decisions to verdicts: the classes, their calibration, and what is blocked."""

from dataclasses import astuple, dataclass

import numpy as np

from spamglove.jit import kernel
from spamglove.model.arrays import check_array
from spamglove.model.verdicts import Verdicts


@dataclass(frozen=True)
class Cutoffs:
    """A message is blocked above `threshold`, and unsure from `unsure_low` to `unsure_high`."""

    threshold: float
    unsure_low: float
    unsure_high: float

    def __post_init__(self) -> None:
        if not all(isinstance(score, float) and 0 <= score <= 1 for score in astuple(self)):
            raise ValueError("a threshold is not a probability")


@dataclass(frozen=True)
class Policy:
    """`decisions @ slopes + offsets` are the logarithms of the classes' odds."""

    classes: tuple[str, ...]
    blocked: tuple[str, ...]
    slopes: np.ndarray
    offsets: np.ndarray
    cutoffs: Cutoffs

    def __post_init__(self) -> None:
        check_array("slopes", self.slopes, "<f8", None, len(self.classes))
        check_array("offsets", self.offsets, "<f8", len(self.classes))
        if not set() < set(self.blocked) < set(self.classes):
            raise ValueError("some of the classes must be blocked, and some not")

    @property
    def is_blocked(self) -> np.ndarray:
        """Whether each class is blocked."""
        return np.array([name in self.blocked for name in self.classes])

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
        margins, cutoffs = self.margins(decisions), self.cutoffs
        scores = probabilities(margins)
        unsure = (scores >= cutoffs.unsure_low) & (scores <= cutoffs.unsure_high)
        return Verdicts(margins, scores, scores > cutoffs.threshold, unsure, {})


def probabilities(margins: np.ndarray) -> np.ndarray:
    """The logistic function, without overflow."""
    return np.asarray(1 / (1 + np.exp(np.minimum(-margins, 700))))


def log_odds(logits: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """For each row, the log-odds of the classes in the mask `chosen` against the others."""
    by_class, total = logits.T, np.logaddexp.reduce
    return np.asarray(total(by_class[chosen]) - total(by_class[~chosen]))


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
