"""JSON and JSON Lines, to lists of values."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from spamglove.errors import InputError
from spamglove.messages.android import is_exported
from spamglove.messages.columns import TEXT_NAMES, plain_name
from spamglove.messages.limits import LARGEST_JSON, LimitError, check_json
from spamglove.messages.objects import Parsed
from spamglove.messages.source import LEAST_FOR_PYARROW, Fault, Source

_SAMPLE_LINES = 20
_WRAPPERS = ("data", "result", "results", "response", "items")
_END_OF_OBJECT = re.compile(r'": ?\S.{0,1000}\}\s*\Z')
# Numbers keep their spelling: they may be codes or phone numbers.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False
).decode


def reads_as_json_lines(sample: str, source: Source) -> bool:
    """Whether at least half of the lines are objects, and not just one that wraps the messages."""
    lines = [line for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    values = [_line(line, 1, source, lenient=True) for line in lines if line.startswith("{")]
    objects = [value for value in values if isinstance(value, dict)]
    if source.is_stream and len(lines) == 1 and not objects:  # joined in the middle of a line
        return not lines[0].startswith(("[", "{")) and bool(_END_OF_OBJECT.search(lines[0]))
    if len(lines) == len(objects) == 1:
        return _records(objects[0], source) == objects
    return 2 * len(objects) >= len(lines) > 0 and not lines[0].startswith("[")


def json_lines(chunks: Iterable[bytes], source: Source) -> Iterator[list[Any] | Parsed]:
    """The values in each chunk of whole lines. In a stream, a bad line gives a `Fault`."""
    done = 0
    for chunk in chunks:
        values, objects = partial(_lines, chunk, done + 1, source), None
        if len(chunk) >= LEAST_FOR_PYARROW:
            from spamglove.messages.regular_json import regular_objects

            objects = regular_objects(chunk)
        yield Parsed(objects, values) if objects else values()
        done += objects.size if objects else chunk.count(b"\n")


def _lines(chunk: bytes, first: int, source: Source) -> list[Any]:
    numbered = enumerate(chunk.decode().split("\n")[:-1], first)
    return [_line(line, n, source, source.is_stream) for n, line in numbered if line.strip()]


def json_document(chunks: Iterable[str], source: Source) -> Iterator[list[Any]]:
    """The records of a list, of an object's one list, or of an object of columns."""
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk)
        if (size := size + len(chunk)) > LARGEST_JSON:
            raise LimitError(f"it is over {LARGEST_JSON:,} characters; save it as JSON Lines")
    text = "".join(parts)
    del parts
    yield _records(_line(text, 1, source, lenient=False), source)


def _line(text: str, number: int, source: Source, lenient: bool) -> Any:
    check_json(text)
    try:
        return _decode(text)
    except (json.JSONDecodeError, RecursionError) as error:
        if lenient:
            return Fault("not valid JSON", text)
        line, reason = getattr(error, "lineno", 1), getattr(error, "msg", "nested too deeply")
        raise InputError(
            f"{source.name}, line {number + line - 1}: not valid JSON ({reason}); "
            "mend it, or name the real format with --input-format"
        ) from error


def _records(document: Any, source: Source) -> list[Any]:
    if not isinstance(document, dict) or is_exported(document):
        return document if isinstance(document, list) else [document]
    given = source.options.text_column
    wanted = {plain_name(str(given))} if given else TEXT_NAMES

    def has_text(record: dict[str, Any]) -> bool:
        return any(plain_name(key) in wanted and type(v) is str for key, v in record.items())

    is_message = has_text(document) and "message" not in document
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [value for value in lists.values() if value and isinstance(value[0], dict)]
    for key in [key for key in _WRAPPERS if key in document and not is_message]:
        if isinstance(document[key], dict) or document[key] == []:
            inner = _records(document[key], source)
            if not inner or (isinstance(inner[0], dict) and has_text(inner[0])):
                return inner
    if has_text(document):  # one message, unless that is an API's status beside the real ones
        tables = [table for table in tables if has_text(table[0])]
        return tables[0] if len(tables) == 1 else [document]
    if len(tables) == 1:
        return tables[0]
    if len(lists) == 1:
        ((key, values),) = lists.items()
        if not values or len(document) == 1 or plain_name(key) in wanted:
            return values
    columns = [list(c.values()) if isinstance(c, dict) else c for c in document.values()]
    if all(isinstance(column, list) for column in columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return [document]
