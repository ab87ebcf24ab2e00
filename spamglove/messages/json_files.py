"""JSON and JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from spamglove.errors import InputError
from spamglove.messages.columns import Block
from spamglove.messages.limits import LARGEST_JSON, LimitError

_BLOCK_RECORDS = 4000
# Numbers keep their spelling: they may be codes or phone numbers.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode


def json_lines(chunks: Iterable[str], source: str) -> Iterator[list[Any]]:
    """The values in each chunk of whole lines."""
    done = 0
    for chunk in chunks:
        lines, values = chunk.split("\n")[:-1], []
        for number, line in enumerate(lines, done + 1):
            if line.strip():
                values.append(_parse(line, source, number))
        done += len(lines)
        yield values


def json_document(chunks: Iterable[str], source: str) -> Iterator[list[Any]]:
    """The records of a list, of an object's one list, of an object of columns, or of lines."""
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk)
        if (size := size + len(chunk)) > LARGEST_JSON:
            raise LimitError(f"it is over {LARGEST_JSON:,} characters; save it as JSON Lines")
    text = "".join(parts).strip()
    del parts
    first, _, rest = text.partition("\n")
    if not text or (first.startswith("{") and first.rstrip().endswith("}") and rest):
        records = list(chain.from_iterable(json_lines([text + "\n"], source)))
    else:
        records = _records(_parse(text, source, 1))
    for start in range(0, len(records), _BLOCK_RECORDS):
        yield records[start : start + _BLOCK_RECORDS]


def record_blocks(batches: Iterable[list[Any]], source: str) -> Iterator[Block]:
    """Columns from objects, or from bare strings. A key that has been seen stays a column."""
    names: dict[str, None] = {}
    for values in filter(None, batches):
        records = [{"text": value} if isinstance(value, str) else value for value in values]
        if not all(isinstance(record, dict) for record in records):
            raise InputError(f'{source}: expected strings, or objects such as {{"text": "..."}}')
        names.update(dict.fromkeys(chain.from_iterable(records)))
        columns = ([record.get(name) for record in records] for name in names)
        yield Block(list(names), [[v if type(v) is str else _cell(v) for v in c] for c in columns])


def _parse(text: str, source: str, first_line: int) -> Any:
    try:
        return _decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        line, reason = getattr(error, "lineno", 1), getattr(error, "msg", "nested too deeply")
        raise InputError(
            f"{source}, line {first_line + line - 1}: not valid JSON ({reason}); "
            "mend it, or name the real format with --input-format"
        ) from error


def _records(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    tables = [value for value in lists if value and isinstance(value[0], dict)]
    if len(tables or lists) == 1:
        return (tables or lists)[0]
    columns = [list(c.values()) if isinstance(c, dict) else c for c in document.values()]
    if all(isinstance(column, list) for column in columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return [document]


def _cell(value: object) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False)
