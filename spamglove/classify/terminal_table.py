"""Records as a table for a person at a terminal."""

from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any

import numpy as np

from spamglove.classify.output import Column, to_dicts
from spamglove.messages.terminal import printable_lines

TABLE_HEADER = f"{'row':>7}  {'verdict':<13}  score  category   text\n".encode()
_UNDER_TEXT = " " * TABLE_HEADER.index(b"text")


def to_table(columns: Mapping[str, Column], keep: np.ndarray | None, title: str | None) -> bytes:
    """A line a record, with its reasons below it. The title is left out if there is no record."""
    records = to_dicts(columns)
    if keep is not None:
        records = list(compress(records, keep))
    lines = [f"{title}:"] if title and records else []
    lines += (line for record in records for line in _lines(record))
    return printable_lines(lines)


def _lines(record: dict[str, Any]) -> Iterator[str]:
    verdict = f"{record['label']} (unsure)" if record["unsure"] else record["label"]
    who = ", ".join(filter(None, map(record.get, ("contact", "sender"))))
    text = f"[{who}] {record['text']}" if who else record["text"]
    facts = f"{verdict:<13}  {record['score']:.3f}  {record['category']:<9}"
    yield f"{record['row']:>7}  {facts}  {text}"
    if record["decided_by"]:
        yield f"{_UNDER_TEXT}decided by: {record['decided_by']}"
    if "explanation" in record:
        yield _UNDER_TEXT + record["explanation"]
