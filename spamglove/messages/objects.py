"""Objects, from JSON or a phone's backup, to named columns."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from spamglove.errors import InputError
from spamglove.messages import android
from spamglove.messages.columns import SENDER_NAMES, TEXT_NAMES, plain_name
from spamglove.messages.limits import check_columns
from spamglove.messages.source import BLOCK_ROWS, Block, Fault, Source


def object_blocks(batches: Iterable[list[Any]], source: Source) -> Iterator[Block]:
    """Columns from objects, or from bare strings. A key that has been seen stays a column."""
    keys: dict[str, None] = {}
    for batch in batches:
        for start in range(0, len(batch), BLOCK_ROWS):
            values = batch[start : start + BLOCK_ROWS]
            records = [value if type(value) is dict else _as_object(value) for value in values]
            keys.update(dict.fromkeys(chain.from_iterable(records)))
            if "text_entities" in keys:
                raise InputError(
                    f"{source.name} is a Telegram export, which does not mark the received "
                    "messages; give their texts as CSV"
                )
            reports = []
            if "m_type" in keys or {"address", "type"} <= keys.keys():
                reports = [i for i, record in enumerate(records) if android.is_report(record)]
                source.count("delivery reports skipped", len(reports))
                records = list(map(android.as_sms, records))
                keys.update(dict.fromkeys(chain.from_iterable(records)))
            check_columns(len(keys))
            for group in (SENDER_NAMES, TEXT_NAMES) if source.is_stream else (SENDER_NAMES,):
                _share_values(records, [key for key in keys if plain_name(key) in group])
            names = list(keys) or ["text"]
            column = partial(_column, records, names)
            faults = partial(_faults, values, records, names, source.is_stream)
            yield Block(names, len(records), column, faults, reports)


def _share_values(records: list[dict[str, Any]], synonyms: list[str]) -> None:
    """Where one record says "from" and the next "sender", each column gets both."""
    for record in records if len(synonyms) > 1 else ():
        values = [record[key] for key in synonyms if key in record]
        for key in synonyms if values else ():
            record.setdefault(key, values[0])


def _as_object(value: object) -> dict[str, Any]:
    return {"text": value} if isinstance(value, str) else {}


def _column(records: list[dict[str, Any]], names: list[str], index: int) -> list[str]:
    name = names[index]
    return [v if type(v := record.get(name)) is str else _cell(v) for record in records]


def _faults(
    values: list[Any], records: list[dict[str, Any]], names: list[str], is_stream: bool, index: int
) -> dict[int, Fault]:
    """The records without a text. A file may leave an empty one out, but a stream mixes events."""
    name, faults = names[index], {}
    for row in [row for row, record in enumerate(records) if type(record.get(name)) is not str]:
        value, record = values[row], records[row]
        if isinstance(value, Fault):
            faults[row] = value
        elif not isinstance(value, dict | str):
            faults[row] = Fault('not a string or an object such as {"text": "..."}', _cell(value))
        elif isinstance(record.get(name), dict | list):
            faults[row] = Fault(f"{name!r} holds a list or an object, not a text", _cell(value))
        elif is_stream and name not in record:
            faults[row] = Fault(f"it has no {name!r}", _cell(value))
    return faults


def _cell(value: object) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False)
