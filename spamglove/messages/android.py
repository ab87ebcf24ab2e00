"""Android's messages, whose fields have the same names in every app's export."""

import time
from collections.abc import Container
from typing import Any

MMS_SENDER = "137"  # as the type of an address
_BOXES = frozenset("123456")  # received, sent, draft, outbox, failed and queued
_REPORTS = ("134", "135", "136")  # an MMS was delivered or read
_LEAST_MILLISECONDS = 10**11  # 1973; a smaller number counts seconds, as an MMS's date does


def may_be_export(keys: Container[str]) -> bool:
    """Whether some records among those with these keys could be exported ones."""
    return "m_type" in keys or ("address" in keys and "type" in keys)


def is_exported(record: dict[str, Any]) -> bool:
    """Whether these are the fields of an SMS or an MMS."""
    if "m_type" in record:
        return True
    has_text = "body" in record or "thread_id" in record  # an empty body may be left out
    return has_text and "address" in record and str(record.get("type")) in _BOXES


def is_report(record: dict[str, Any]) -> bool:
    """Whether this only reports on another message."""
    return record.get("m_type") in _REPORTS


def as_sms(record: dict[str, Any]) -> dict[str, Any]:
    """An exported message with an SMS's `body`, `address` and `type`, and its date in ISO 8601."""
    if not is_exported(record):
        return record
    message = {"body": "", **record, "date": _date(record.get("date"))}
    if "m_type" in record:
        sender = record.get("__sender_address") or record.get("sender_address") or record
        message["address"] = sender.get("address") if isinstance(sender, dict) else sender
        message["body"], message["type"] = mms_text(record), record.get("msg_box")
        if isinstance(sender, dict) and "__display_name" in sender:
            message["__display_name"] = sender["__display_name"]
    if message["address"] == "null":
        message["address"] = ""
    return message


def mms_text(record: dict[str, Any]) -> str:
    """The subject and the text parts."""
    parts = record.get("__parts") or record.get("parts")
    parts = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
    texts = [part for part in parts if part.get("ct") == "text/plain"]
    texts.sort(key=lambda part: str(part.get("seq", "")).zfill(9))
    pieces = [record.get("sub"), *(part.get("text") for part in texts)]
    return "\n".join(str(piece) for piece in pieces if piece and piece != "null")


def iso_date(seconds: int) -> str:
    """Seconds since 1970 in ISO 8601, or empty if they are no date."""
    try:
        return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(seconds))
    except (OverflowError, OSError):
        return ""


def _date(ticks: Any) -> Any:
    try:
        number = int(ticks)
    except (TypeError, ValueError):
        return "" if ticks == "null" else ticks
    return iso_date(number // 1000 if number >= _LEAST_MILLISECONDS else number) or ticks
