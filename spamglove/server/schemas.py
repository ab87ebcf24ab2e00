"""The bodies of requests and responses."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from spamglove.model.explain import Explanation

MOST_MESSAGES = 100_000  # in one request


class Message(BaseModel):
    """One message."""

    text: str
    sender: str | None = None


class ManyTexts(BaseModel):
    """Many messages."""

    texts: list[str] = Field(max_length=MOST_MESSAGES, fail_fast=True)


class Messages(ManyTexts):
    """Many messages and, optionally, one sender for each."""

    senders: Annotated[list[str | None], Field(max_length=MOST_MESSAGES, fail_fast=True)] | None = (
        None
    )


class Correction(BaseModel):
    """A message and its right label."""

    text: str
    label: Literal["spam", "ham"]


class StoredCorrection(Correction):
    """A correction, with when it was made and its number."""

    date: str
    id: int


class Corrections(BaseModel):
    """Some of the corrections, and how many there are."""

    results: list[StoredCorrection]
    count: int


class Forgetting(BaseModel):
    """A corrected text, or the number of a correction as `decided_by` gives it."""

    text: str | None = None
    id: int | None = None

    @model_validator(mode="after")
    def _names_one(self) -> "Forgetting":
        if self.text is None and self.id is None:
            raise ValueError("give text or id")
        return self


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


class Answer(Verdict):
    """A verdict, with the id of the model that gave it."""

    model: str


class Explained(Answer):
    """A verdict with the model's evidence."""

    explanation: Explanation


class Results(BaseModel):
    """Verdicts in the order of the messages."""

    results: list[Answer]
    model: str


class Record(Verdict):
    """A verdict on a message of a file; `sender`, `date` and `contact` are added where given."""

    model_config = ConfigDict(extra="allow")
    source: str
    row: int
    text: str


class Records(BaseModel):
    """A file's verdicts, and what the reader skipped or mended, guessed, and took for the texts."""

    results: list[Record]
    notes: dict[str, int]
    guesses: list[str]
    text_columns: list[str]
    columns: list[str]
    model: str


class Groups(BaseModel):
    """For each message, the number of its campaign. The largest is 0."""

    groups: list[int]


class Count(BaseModel):
    """How many corrections were stored or removed."""

    count: int
