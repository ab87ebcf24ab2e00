"""Objects, from JSON or a phone's backup, to named columns."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from spamglove.errors import InputError
from spamglove.messages import android
from spamglove.messages.columns import SENDER_NAMES, TEXT_NAMES, plain_name
from spamglove.messages.limits import check_columns
from spamglove.messages.source import BLOCK_ROWS, Block, Fault, Source

if TYPE_CHECKING:
    from spamglove.messages.regular_json import RegularObjects

_TELEGRAM_KEY = "text_entities"
_Keys = dict[str, None]  # in the order they were first seen


class Parsed(NamedTuple):
    """Objects that pyarrow has parsed, and how to get them as Python's values all the same."""

    objects: "RegularObjects"
    values: Callable[[], list[Any]]


def object_blocks(batches: Iterable[list[Any] | Parsed], source: Source) -> Iterator[Block]:
    """Columns from objects, or from bare strings. A key that has been seen stays a column."""
    keys: _Keys = {}
    for batch in batches:
        if isinstance(batch, Parsed):
            if block := _parsed_block(batch, keys, source):
                yield block
                continue
            batch = batch.values()
        for start in range(0, len(batch), BLOCK_ROWS):
            yield _block(batch[start : start + BLOCK_ROWS], keys, source)


def _block(values: list[Any], keys: _Keys, source: Source) -> Block:
    records = [value if type(value) is dict else _as_object(value) for value in values]
    keys.update(dict.fromkeys(chain.from_iterable(records)))
    if _TELEGRAM_KEY in keys:
        raise InputError(
            f"{source.name} is a Telegram export, which does not mark the received "
            "messages; give their texts as CSV"
        )
    reports = []
    if android.may_be_export(keys):
        reports = [i for i, record in enumerate(records) if android.is_report(record)]
        source.count("delivery reports skipped", len(reports))
        records = list(map(android.as_sms, records))
        keys.update(dict.fromkeys(chain.from_iterable(records)))
    check_columns(len(keys))
    for synonyms in _synonyms(keys, source):
        _share_values(records, synonyms)
    names = list(keys) or ["text"]
    column = partial(_column, records, names)
    faults = partial(_faults, values, records, names, source.is_stream)
    return Block(names, len(records), column, faults, reports)


def _parsed_block(parsed: Parsed, keys: _Keys, source: Source) -> Block | None:
    """What `_block` would give, or None where it has more to do than to list the values."""
    objects = parsed.objects
    all_keys = keys | dict.fromkeys(objects.keys)
    if _TELEGRAM_KEY in all_keys or android.may_be_export(all_keys):
        return None
    has_gaps = not objects.complete or len(objects.keys) < len(all_keys)
    if has_gaps and (source.is_stream or _synonyms(all_keys, source)):
        return None
    keys.update(all_keys)
    check_columns(len(keys))
    names, slow = list(keys), cache(lambda: _block(parsed.values(), all_keys, source))

    def column(index: int) -> Sequence[str]:
        return objects.texts(names[index]) if objects.spells(names[index]) else slow().column(index)

    return Block(names, objects.size, column)


def _synonyms(keys: _Keys, source: Source) -> list[list[str]]:
    """The groups of keys that stand for one another."""
    meanings = (SENDER_NAMES, TEXT_NAMES) if source.is_stream else (SENDER_NAMES,)
    groups = ([key for key in keys if plain_name(key) in names] for names in meanings)
    return [group for group in groups if len(group) > 1]


def _share_values(records: list[dict[str, Any]], synonyms: list[str]) -> None:
    """Where one record says "from" and the next "sender", each column gets both."""
    for record in records:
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
