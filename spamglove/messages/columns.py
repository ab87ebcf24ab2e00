"""Decide which column holds the text, the label, the sender and the date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from spamglove.errors import InputError
from spamglove.messages.labels import is_spam

TEXT_NAMES = frozenset(
    "text texts message messages body sms content msg v2 messagetext smstext messagebody smsbody "
    "textmessage messagecontent smsmessage".split()
)
LABEL_NAMES = frozenset(
    "label labels class category target spam isspam v1 type y classification verdict".split()
)
# In order of preference.
_SENDER_NAMES = ("sender", "senderid", "from", "address", "phonenumber", "phone", "number")
_DATE_NAMES = ("date", "messagedate", "sentdate", "datesent", "timestamp", "datetime", "time")
_NOT_RECEIVED = ("outbound", "outgoing", "sent", "notification")
_SAMPLE = 200


@dataclass(frozen=True)
class ReadOptions:
    """How to read message files. By default everything is found from the file."""

    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None  # a name, or a number from 1
    label_column: str | None = None
    include_sent: bool = False
    labelled: bool = False  # a label column is required


@dataclass
class Block:
    """Consecutive records of a file, by column."""

    names: list[str]
    columns: list[Sequence[str]]


@dataclass(frozen=True)
class Roles:
    """The index of each column that has a part to play."""

    text: int
    label: int | None
    sender: int | None
    date: int | None
    direction: int | None


def plain_name(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name).lower()


def holds_labels(values: Sequence[str]) -> bool:
    """Whether most values are labels; an odd one out is then reported by its row."""
    filled = [value for value in values[:_SAMPLE] if value.strip()]
    return 2 * sum(is_spam(value) is not None for value in filled) > len(filled)


def was_received(direction: str) -> bool:
    """Whether a direction or type value marks a message that came in."""
    return not direction.strip().lower().startswith(_NOT_RECEIVED)


def find_roles(block: Block, options: ReadOptions, source: str) -> Roles:
    """Find the columns by their usual names; where that is ambiguous, say what to do."""
    names = [plain_name(name) for name in block.names]

    def choose(what: str, given: str | None, found: list[int]) -> int:
        if given is not None:
            found = [i for i, name in enumerate(block.names) if name.strip() == given]
            found = found or [i for i, name in enumerate(names) if name == plain_name(given)]
            found = found or [i for i in range(len(names)) if given == str(i + 1)]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(repr(name) for name in block.names[:30])
        problem = (
            f"there is no one column {given!r}" if given else f"the {what} column is not clear"
        )
        raise InputError(
            f"{source}: {problem} among {listed}; give its name or number with --{what}-column"
        )

    def first(wanted: Sequence[str]) -> int | None:
        return next((names.index(name) for name in wanted if name in names), None)

    labels = [i for i, column in enumerate(block.columns) if holds_labels(column)]
    texts = [i for i, name in enumerate(names) if name in TEXT_NAMES]
    others = [i for i in range(len(names)) if i not in labels or len(names) == 1]
    others = [i for i in others if names[i] not in (*_SENDER_NAMES, *_DATE_NAMES)]
    text = choose("text", options.text_column, texts or others)
    label = None
    if options.labelled:
        named = [i for i, name in enumerate(names) if name in LABEL_NAMES]
        plain = [i for i in named if names[i] == "label"]
        # Unnamed, 1 and 0 could be any flag, unless nothing else stands beside the text.
        worded = [i for i in labels if len(names) == 2 or _has_word(block.columns[i])]
        found = plain or [i for i in named if i in labels] or worded or named
        label = choose("label", options.label_column, [i for i in found if i != text])
    # "Type" means the direction only in iMazing's exports.
    direction = first(["direction", "type"] if "messagedate" in names else ["direction"])
    return Roles(text, label, first(_SENDER_NAMES), first(_DATE_NAMES), direction)


def _has_word(values: Sequence[str]) -> bool:
    return any(value.strip().lower() in ("spam", "ham") for value in values[:_SAMPLE])
