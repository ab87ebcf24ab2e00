"""The bodies of requests and responses."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from spamglove.model.explain import Explanation

MOST_MESSAGES = 100_000  # in one request


class Message(BaseModel):
    """One message."""

    text: str
    sender: str = ""


class Messages(BaseModel):
    """Many messages and, optionally, one sender for each."""

    texts: list[str] = Field(max_length=MOST_MESSAGES)
    senders: list[str] | None = None


class Correction(BaseModel):
    """A message and its right label."""

    text: str
    label: Literal["spam", "ham"]


class Verdict(BaseModel):
    """`score` is the model's probability of what is blocked. `decided_by` is empty if it decided.

    `category` is empty, and `fraud_score` null, for a model that was trained on two labels.
    """

    label: Literal["spam", "ham"]
    score: float
    unsure: bool
    decided_by: str
    category: Literal["fraud", "marketing", "notice", "personal", ""]
    fraud_score: float | None


class Explained(Verdict):
    """A verdict with the model's evidence."""

    explanation: Explanation


class Results(BaseModel):
    """Verdicts in the order of the messages."""

    results: list[Verdict]


class Record(Verdict):
    """A verdict on a message of a file; `sender` and `date` are added where the file has them."""

    model_config = ConfigDict(extra="allow")
    source: str
    row: int
    text: str


class Records(BaseModel):
    """A file's verdicts, and a count of whatever the reader skipped or mended."""

    results: list[Record]
    notes: dict[str, int]


class Count(BaseModel):
    """How many corrections were stored or removed."""

    count: int
