"""The messages in an iPhone's sms.db or a Mac's chat.db."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from spamglove.messages.android import iso_date
from spamglove.messages.database import Database
from spamglove.messages.source import NO_TEXT_NOTE, Source

_REACTIONS = range(1000, 4000)  # stickers, then reactions that are added, and taken back
_ATTACHMENT = "\ufffc"
_SECONDS_TO_2001 = 978_307_200
_LEAST_NANOSECONDS = 10**11  # before iOS 11, dates count seconds
# In a typedstream, the text is the first string. Its length is a byte, or a mark and 2 or 4 bytes.
_STRING = re.compile(rb"NSString.{0,16}?\x01\+(?:\x81(..)|\x82(....)|(.))", re.DOTALL)


def fits(database: Database) -> bool:
    """Whether this is Apple's store."""
    return {"text", "is_from_me"} <= database.columns("message")


def records(
    database: Database, contact_of: Callable[[str], str] | None, source: Source
) -> Iterator[dict[str, Any]]:
    """Each message, in the order in which they were stored."""
    senders = dict(database.rows("handle", rowid="INTEGER", id="TEXT"))
    rows = database.rows(
        "message",
        subject="TEXT",
        text="TEXT",
        attributedBody="BLOB",
        handle_id="INTEGER",
        date="INTEGER",
        is_from_me="INTEGER",
        item_type="INTEGER",
        associated_message_type="INTEGER",
    )
    for subject, text, archived, handle, date, is_from_me, item_type, association in rows:
        if item_type or (association or 0) in _REACTIONS:
            source.count("reactions and group events skipped")
            continue
        body = (text or _archived_text(archived, source)).replace(_ATTACHMENT, " ").strip()
        if not (text := "\n".join(filter(None, [subject, body]))):
            source.count(NO_TEXT_NOTE)
            continue
        sender = senders.get(handle) or ""
        contact = {"contact_name": contact_of(sender)} if contact_of else {}
        direction = "1" if is_from_me else "0"
        yield {
            "text": text,
            "sender": sender,
            "date": _date(date),
            "is_from_me": direction,
            **contact,
        }


def _archived_text(archived: bytes | None, source: Source) -> str:
    if not (found := _STRING.search(archived or b"")):
        source.count("messages whose text could not be read", bool(archived))
        return ""
    size = int.from_bytes(found[1] or found[2] or found[3], "little")
    return found.string[found.end() : found.end() + size].decode(errors="replace")


def _date(ticks: int | None) -> str:
    if not ticks:
        return ""
    return iso_date(_SECONDS_TO_2001 + (ticks // 10**9 if ticks >= _LEAST_NANOSECONDS else ticks))
