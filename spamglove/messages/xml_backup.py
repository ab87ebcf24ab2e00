"""The XML of SMS Backup & Restore, to lists of objects."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.parsers import expat

from spamglove.errors import InputError
from spamglove.messages.android import MMS_SENDER
from spamglove.messages.limits import LimitError, check_record
from spamglove.messages.source import Source

_NO_NAMES = ("(Unknown)", "null")
_MMS_FIELDS = ("address", "date", "msg_box", "m_type", "sub")
_DEEPEST = 100  # elements inside each other; a backup has four
_ATTACHMENT = re.compile(r'data="[\w+/=&#;]{1000,}', re.ASCII)
_MORE_ATTACHMENT = re.compile(r"[\w+/=&#;]*", re.ASCII)
_ILLEGAL = r"(?:5[5-7]\d{3}|[0-8]|1[124-9]|2\d|3[01]|x[dD][89a-fA-F][\da-fA-F]{2})"
_REFERENCES = re.compile(f"&#{_ILLEGAL};(?:&#{_ILLEGAL};)*")


def backup_records(chunks: Iterable[str], source: Source) -> Iterator[list[Any]]:
    """Stream the messages of a backup, leaving its attachments unread."""
    backup, parser, fed = _Backup(source), expat.ParserCreate(), 0
    parser.StartElementHandler, parser.EndElementHandler = backup.start, backup.end
    parser.EntityDeclHandler = _refuse_entities
    try:
        for chunk in _without_attachments(_whole_references(chunks)):
            data = _REFERENCES.sub(_join_surrogates, chunk)
            parser.Parse(data if fed else data.lstrip())
            fed += len(data)
            check_record(fed - parser.CurrentByteIndex)
            yield backup.records
            backup.records = []
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(
            f"{source.name}, line {error.lineno}: {expat.ErrorString(error.code)}; "
            "the backup is cut off or damaged, so export it again"
        ) from error
    yield backup.records


class _Backup:
    """Collects records from the parser's events."""

    def __init__(self, source: Source) -> None:
        self.records: list[dict[str, Any]] = []
        self._source, self._depth = source, 0
        self._mms: dict[str, Any] = {"parts": []}

    def start(self, tag: str, fields: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 1:
            self._check_root(tag)
        elif self._depth > _DEEPEST:
            raise LimitError(f"its elements are nested over {_DEEPEST} deep; no backup's are")
        elif tag == "sms":
            get = fields.get
            self.records.append(
                {
                    "body": get("body", ""),
                    "address": get("address", ""),
                    "date": get("date"),
                    "type": get("type", "1"),
                    **_contact(fields),
                }
            )
        elif tag == "mms":
            self._mms = {name: fields.get(name) for name in _MMS_FIELDS}
            self._mms |= {"parts": [], **_contact(fields)}
        elif tag == "part" and fields.get("ct") == "text/plain":
            self._mms["parts"].append(fields)
        elif tag == "addr" and fields.get("type") == MMS_SENDER:
            self._mms["address"] = fields.get("address", "")

    def end(self, tag: str) -> None:
        self._depth -= 1
        if tag == "mms":
            self.records.append(self._mms)

    def _check_root(self, tag: str) -> None:
        if tag == "calls":
            self._source.count("call logs skipped")
        elif tag != "smses":
            raise InputError(
                f"{self._source.name} starts with <{tag}>, not <smses>; "
                "give a message backup from SMS Backup & Restore"
            )


def _contact(fields: dict[str, str]) -> dict[str, str]:
    """A group's message names all its members, and so not its sender."""
    if (name := fields.get("contact_name")) is None:
        return {}
    return {"contact_name": "" if name in _NO_NAMES or "~" in fields.get("address", "") else name}


def _refuse_entities(*_: object) -> None:
    raise LimitError("it declares XML entities, which can expand without bound; no backup has them")


def _whole_references(chunks: Iterable[str]) -> Iterator[str]:
    """Chunks that end after a space where there is one, so that none parts an emoji's halves."""
    rest = ""
    for chunk in chunks:
        cut = chunk.rfind(" ") + 1 or len(chunk)
        yield rest + chunk[:cut]
        rest = chunk[cut:]
    yield rest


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
