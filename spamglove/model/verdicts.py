"""What a filter says of a batch of messages, and the fields that this gives each record."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from spamglove.messages.labels import CATEGORIES

CATEGORY_NAMES = ("", *CATEGORIES)
# Records have these after all their other fields, those of the input too.
LAST_FIELDS = ("category", "fraud_score")


@dataclass(frozen=True)
class Choices:
    """A column of a few repeated strings: row `i` is `values[codes[i]]`."""

    values: Sequence[str]
    codes: np.ndarray

    def tolist(self) -> list[str]:
        """The string of each row."""
        return [self.values[code] for code in self.codes.tolist()]


@dataclass
class Verdicts:
    """One entry for each message.

    Attributes
    ----------
    margins, scores : ndarray of float
        The log-odds and the probability of what is blocked.
    spam, unsure : ndarray of bool
        Whether the message is blocked, and whether a person should look at it.
    fraud_scores : ndarray of float
        The probability of fraud; NaN for a model of two labels.
    likeliest : ndarray of shape (messages, 2)
        The likeliest category if the message passes, and if it is blocked, in `CATEGORY_NAMES`.
    decided_by : dict
        The reason, by row, where something other than the model decided.
    """

    margins: np.ndarray
    scores: np.ndarray
    spam: np.ndarray
    unsure: np.ndarray
    fraud_scores: np.ndarray
    likeliest: np.ndarray
    decided_by: dict[int, str]

    @classmethod
    def joined(cls, parts: Sequence["Verdicts"]) -> "Verdicts":
        """The verdicts of consecutive batches as one."""
        if len(parts) == 1:
            return parts[0]
        decided_by: dict[int, str] = {}
        start = 0
        for part in parts:
            decided_by |= {start + row: reason for row, reason in part.decided_by.items()}
            start += len(part.spam)
        return cls(
            np.concatenate([part.margins for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.spam for part in parts]),
            np.concatenate([part.unsure for part in parts]),
            np.concatenate([part.fraud_scores for part in parts]),
            np.concatenate([part.likeliest for part in parts]),
            decided_by,
        )

    @property
    def categories(self) -> np.ndarray:
        """The likeliest category on the side of each label, in `CATEGORY_NAMES`."""
        return np.where(self.spam, self.likeliest[:, 1], self.likeliest[:, 0])

    def overrule(self, rows: np.ndarray, spam: bool | np.ndarray, reason: str | list[str]) -> None:
        """Give these rows a sure label. Their scores stay the model's."""
        self.spam[rows], self.unsure[rows] = spam, False
        reasons = repeat(reason) if isinstance(reason, str) else reason
        self.decided_by.update(zip(rows.tolist(), reasons, strict=False))

    def leave_unscored(self, row: int, reason: str) -> None:
        """Pass a message as unsure, at even odds."""
        self.margins[row], self.scores[row], self.fraud_scores[row] = 0, 0.5, np.nan
        self.spam[row], self.unsure[row], self.likeliest[row] = False, True, 0
        self.decided_by[row] = f"not scored: {reason}"

    def fields(self) -> dict[str, np.ndarray | Choices]:
        """The verdicts as the columns of records. Every interface builds its records from these."""
        reasons = {reason: code for code, reason in enumerate(["", *{*self.decided_by.values()}])}
        codes = np.zeros(len(self.spam), np.int32)
        codes[list(self.decided_by)] = [reasons[reason] for reason in self.decided_by.values()]
        return {
            "label": Choices(("ham", "spam"), self.spam),
            "score": self.scores,
            "unsure": self.unsure,
            "decided_by": Choices(list(reasons), codes),
            "category": Choices(CATEGORY_NAMES, self.categories),
            "fraud_score": self.fraud_scores,
        }

    def columns(self) -> dict[str, np.ndarray | list[str]]:
        """The fields with their strings spelled out, as a DataFrame takes them."""
        return {
            name: column.tolist() if isinstance(column, Choices) else column
            for name, column in self.fields().items()
        }
