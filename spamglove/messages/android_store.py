"""The messages in Android's mmssms.db, with the fields that its exports have."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from spamglove.messages.android import MMS_SENDER, mms_text
from spamglove.messages.database import Database
from spamglove.messages.source import NO_TEXT_NOTE, Source

_MESSAGE_TYPES = ("128", "132")  # sent and received; the rest report on one, or announce it


def fits(database: Database) -> bool:
    """Whether this is Android's store."""
    return {"body", "type"} <= database.columns("sms") or "msg_box" in database.columns("pdu")


def records(database: Database, source: Source) -> Iterator[dict[str, Any]]:
    """Each SMS, and then each MMS."""
    rows = database.rows("sms", body="TEXT", address="TEXT", date="TEXT", type="TEXT")
    for body, address, date, box in rows:
        if body:
            yield {"body": body, "address": address or "", "date": date, "type": box}
        else:
            source.count(NO_TEXT_NOTE)
    yield from _mms_records(database, source)


def _mms_records(database: Database, source: Source) -> Iterator[dict[str, Any]]:
    parts = defaultdict(list)
    for number, seq, ct, text in database.rows(
        "part", mid="TEXT", seq="TEXT", ct="TEXT", text="TEXT"
    ):
        if ct == "text/plain":
            parts[number].append({"seq": seq, "ct": ct, "text": text})
    addresses = database.rows("addr", msg_id="TEXT", address="TEXT", type="TEXT")
    senders = {number: address for number, address, kind in addresses if kind == MMS_SENDER}
    rows = database.rows("pdu", _id="TEXT", sub="TEXT", date="TEXT", msg_box="TEXT", m_type="TEXT")
    for number, subject, date, box, kind in rows:
        if kind not in _MESSAGE_TYPES:
            source.count("reports, and MMS that were never fetched, skipped")
        elif body := mms_text({"sub": _subject(subject), "parts": parts.pop(number, [])}):
            yield {"body": body, "address": senders.get(number) or "", "date": date, "type": box}
        else:
            source.count(NO_TEXT_NOTE)


def _subject(stored: str | None) -> str | None:
    """Android keeps each of a subject's bytes as one character."""
    with suppress(UnicodeError):
        return stored and stored.encode("latin-1").decode()
    return stored
