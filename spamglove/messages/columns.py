"""Decide which column holds the text, the label, the sender, the date and the like."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spamglove.errors import InputError
from spamglove.messages.labels import is_spam
from spamglove.messages.source import Block, ReadOptions, Source

TEXT_NAMES = frozenset(
    "text texts message messages body sms content msg v2 messagetext smstext messagebody smsbody "
    "textmessage messagecontent smsmessage".split()
)
_LABEL_NAMES = frozenset(
    "label labels class category target spam isspam v1 type y classification verdict".split()
)
# In order of preference.
SENDER_NAMES = tuple(
    """sender senderid from fromnumber sendernumber originator address phonenumber phone
    number""".split()
)
_DATE_NAMES = ("date", "messagedate", "sentdate", "datesent", "timestamp", "datetime", "time")
_CONTACT_NAMES = ("contactname", "sendername", "displayname")
KNOWN_NAMES = TEXT_NAMES | _LABEL_NAMES | {*SENDER_NAMES, *_DATE_NAMES, "id", "direction"}

# The columns that an export is known by. The first tells which messages were not received.
_EXPORTS = {
    ("direction",): "outbound.*|outgoing|out|sent|notification",  # Twilio
    ("type", "messagedate"): "outgoing|sent|notification",  # iMazing
    ("type", "address", "body"): "[2-6]|sent|draft|outbox|failed|queued",  # Android
    ("isfromme",): "1|true",  # Apple
}
_SAMPLE = 200
_FLAG = re.compile(r"\s*[\w.-]{0,12}\s*", re.ASCII)
_PROSE = re.compile(r"[^\W\d]{2}\W* [^\W\d]+\W* \w")


class Roles(NamedTuple):
    """The index of each column that has a part to play, and the directions that are not read."""

    text: int
    label: int | None
    sender: int | None
    date: int | None
    contact: int | None
    direction: int | None
    not_received: re.Pattern[str]


def plain_name(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name).lower()


def holds_labels(values: Sequence[str]) -> bool:
    """Whether most values are labels; an odd one out is then reported by its row."""
    filled = [value for value in values[:_SAMPLE] if value.strip()]
    return 2 * sum(is_spam(value) is not None for value in filled) > len(filled)


def clearly_holds_labels(values: Sequence[str], options: ReadOptions) -> bool:
    """Unless labels are required, "yes" and "no" are more likely the start of a message."""
    if options.labels != "required":
        values = ["?" if plain_name(v) in ("yes", "no") else v for v in values[:_SAMPLE]]
    return holds_labels(values)


def named_columns(names: Sequence[str], given: str) -> list[int]:
    """The columns that an option names: exactly, else loosely, else by number."""
    return (
        [i for i, name in enumerate(names) if name.strip() == given]
        or [i for i, name in enumerate(names) if plain_name(name) == plain_name(given)]
        or [i for i in range(len(names)) if given == str(i + 1)]
    )


def find_roles(block: Block, source: Source) -> Roles:
    """Find the columns by their usual names; where that is ambiguous, say what to do."""
    names, options = [plain_name(name) for name in block.names], source.options

    def first(wanted: Sequence[str]) -> int | None:
        return next((names.index(name) for name in wanted if name in names), None)

    export = next((fields for fields in _EXPORTS if set(fields) <= set(names)), ())
    direction = first(export[:1])
    sender = first((*SENDER_NAMES, "handle", "id") if "isfromme" in export else SENDER_NAMES)
    texts = _text_columns(block, names, options, trust_names=bool(export) or source.is_stream)
    text = _choose("text", options.text_column, texts, block, source)
    label = None
    if options.labels != "ignored":
        found = _label_columns(block, names, text, direction, options.labels == "required")
        if found or options.label_column or options.labels == "required":
            label = _choose("label", options.label_column, found, block, source)
    not_received = re.compile(_EXPORTS.get(export, ""), re.IGNORECASE)
    direction = None if direction == label else direction
    contact = first(_CONTACT_NAMES) if export else None
    return Roles(text, label, sender, first(_DATE_NAMES), contact, direction, not_received)


def _choose(what: str, given: str | None, found: list[int], block: Block, source: Source) -> int:
    if given is not None:
        found = named_columns(block.names, str(given))
    if len(found) == 1:
        return found[0]
    if given is not None:
        problem = f": there is no one column {given!r}"
    elif what == "label" and not found:
        problem = " has no labels"
    else:
        problem = f": the {what} column is not clear"
    listed = ", ".join(repr(name[:40]) for name in block.names[:30])
    raise InputError(
        f"{source.name}{problem} among {listed}; give a name or number with --{what}-column"
    )


def _text_columns(
    block: Block, names: list[str], options: ReadOptions, trust_names: bool
) -> list[int]:
    named = [i for i, name in enumerate(names) if name in TEXT_NAMES]
    if not named:
        others = [i for i, name in enumerate(names) if name not in (*SENDER_NAMES, *_DATE_NAMES)]
        unlabelled = [i for i in others if not clearly_holds_labels(block.column(i), options)]
        return others if len(names) == 1 else unlabelled
    # A column called "sms" may only say whether one was sent, beside the one with the sentences.
    if not trust_names and all(map(_FLAG.fullmatch, block.column(named[0])[:_SAMPLE])):
        unknown = (i for i, name in enumerate(names) if name not in KNOWN_NAMES)
        named += [i for i in unknown if any(map(_PROSE.search, block.column(i)[:_SAMPLE]))]
    return named


def _label_columns(
    block: Block, names: list[str], text: int, direction: int | None, required: bool
) -> list[int]:
    """The likeliest columns. Unless labels are `required`, only ones that clearly hold them."""
    holding = [i for i in range(len(names)) if i != text and holds_labels(block.column(i))]
    worded = [i for i in holding if _says_spam_or_ham(block.column(i))]
    # An export's own 1 means "received", not "spam".
    usable = [i for i in range(len(names)) if i != text and (i != direction or i in worded)]
    named = [i for i in usable if names[i] in _LABEL_NAMES and (required or i in holding)]
    # Unnamed, 1 and 0 could be any flag, unless nothing else stands beside the text.
    lone = [i for i in usable if i in holding] if required and len(names) == 2 else []
    plain = [i for i in named if names[i] == "label"]
    return plain or [i for i in named if i in holding] or worded or lone or named


def _says_spam_or_ham(values: Sequence[str]) -> bool:
    return any(value.strip().lower() in ("spam", "ham") for value in values[:_SAMPLE])
