"""The exports of two Android apps: SMS Backup & Restore (XML) and SMS Import / Export (ZIP)."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any
from xml.parsers import expat

from spamglove.errors import InputError
from spamglove.messages.columns import Block
from spamglove.messages.limits import LimitError, check_record

_NAMES = ["text", "sender", "date", "direction"]
_MMS_SENDER = "137"
_ATTACHMENT = re.compile(r'data="[\w+/=&#;]{1000,}', re.ASCII)
_MORE_ATTACHMENT = re.compile(r"[\w+/=&#;]*", re.ASCII)
_REFERENCES = re.compile(
    r"(?:&#(?:5[5-7]\d{3}|[0-8]|1[124-9]|2\d|3[01]|x[dD][89a-fA-F][\da-fA-F]{2});)+"
)


def xml_blocks(chunks: Iterable[str], source: str) -> Iterator[Block]:
    """Stream the messages of a backup, leaving its attachments unread."""
    backup, parser, fed = _Backup(source), expat.ParserCreate(), 0
    parser.StartElementHandler, parser.EndElementHandler = backup.start, backup.end
    parser.EntityDeclHandler = _refuse_entities
    try:
        for chunk in _without_attachments(chunks):
            data = _REFERENCES.sub(_join_surrogates, chunk)
            parser.Parse(data if fed else data.lstrip())
            fed += len(data)
            check_record(fed - parser.CurrentByteIndex)
            if backup.rows:
                yield _block(backup.rows)
                backup.rows = []
        if fed:
            parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(
            f"{source}, line {error.lineno}: {expat.ErrorString(error.code)}; "
            "the backup is cut off or damaged, so export it again"
        ) from error
    if backup.rows:
        yield _block(backup.rows)


def export_blocks(batches: Iterable[list[Any]], source: str) -> Iterator[Block]:
    """The messages among the parsed lines of messages.ndjson."""
    for records in filter(None, batches):
        try:
            yield _block([_exported(record) for record in records])
        except (AttributeError, TypeError) as error:
            raise InputError(
                f"{source} is not an SMS Import / Export file; export it again"
            ) from error


def _exported(record: dict[str, Any]) -> tuple[str, ...]:
    if "m_type" not in record:
        text, sender = record.get("body") or "", record.get("address") or ""
        return _row(text, sender, record.get("date"), 1000, record.get("type"))
    sender = (record.get("__sender_address") or {}).get("address") or ""
    return _row(
        _mms_text(record.get("__parts") or []), sender, record.get("date"), 1, record.get("msg_box")
    )


def _mms_text(parts: list[dict[str, str]]) -> str:
    texts = [part for part in parts if part.get("ct") == "text/plain"]
    texts.sort(key=lambda part: int(seq) if (seq := part.get("seq", "")).isdecimal() else -1)
    return "\n".join(part.get("text") or "" for part in texts)


def _row(
    text: str, sender: str, ticks: str | None, ticks_a_second: int, box: str | None
) -> tuple[str, ...]:
    try:
        date = datetime.fromtimestamp(int(ticks or "") // ticks_a_second, UTC).isoformat()
    except (ValueError, OverflowError, OSError):
        date = ""
    return (
        str(text),
        "" if sender == "null" else str(sender),
        date,
        "inbound" if box in ("1", None) else "outbound",
    )


def _block(rows: list[tuple[str, ...]]) -> Block:
    return Block(_NAMES, list(zip(*rows, strict=True)))


class _Backup:
    """Collects rows from the parser's events."""

    def __init__(self, source: str) -> None:
        self.rows: list[tuple[str, ...]] = []
        self._source, self._opened = source, False
        self._mms: dict[str, str] = {}
        self._parts: list[dict[str, str]] = []

    def start(self, tag: str, fields: dict[str, str]) -> None:
        if not self._opened and tag != "smses":
            raise InputError(
                f"{self._source} starts with <{tag}>, not <smses>; "
                "give a message backup from SMS Backup & Restore"
            )
        self._opened = True
        if tag == "sms":
            text, sender = fields.get("body", ""), fields.get("address", "")
            self.rows.append(_row(text, sender, fields.get("date"), 1000, fields.get("type")))
        elif tag == "mms":
            self._mms, self._parts = fields, []
        elif tag == "part" and fields.get("text", "null") != "null":
            self._parts.append(fields)
        elif tag == "addr" and fields.get("type") == _MMS_SENDER:
            self._mms["address"] = fields.get("address", "")

    def end(self, tag: str) -> None:
        if tag == "mms":
            mms, text = self._mms, _mms_text(self._parts)
            self.rows.append(
                _row(text, mms.get("address", ""), mms.get("date"), 1000, mms.get("msg_box"))
            )


def _refuse_entities(*_: object) -> None:
    raise LimitError("it declares XML entities, which can expand without bound; no backup has them")


def _without_attachments(chunks: Iterable[str]) -> Iterator[str]:
    inside = False
    for chunk in chunks:
        if inside and (more := _MORE_ATTACHMENT.match(chunk)):
            chunk = chunk[more.end() :]
        if chunk:
            pieces = _ATTACHMENT.split(chunk)
            inside = not pieces[-1]
            yield 'data="'.join(pieces)


def _join_surrogates(match: re.Match[str]) -> str:
    """Emoji written as two UTF-16 halves, and control characters, are not legal XML."""
    codes = (code.replace("x", "0x") for code in match[0][2:-1].split(";&#"))
    units = "".join(chr(unit) if (unit := int(code, 0)) >= 32 else " " for code in codes)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
