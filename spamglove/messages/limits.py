"""How large input may be. Each limit is far above what phones and gateways produce."""

import io
from typing import IO, Any

from spamglove.errors import InputError

LONGEST_MESSAGE = 100_000  # bytes; the longest chained SMS has about 39,000 characters
LONGEST_RECORD = 20_000_000  # bytes in one CSV row, JSON line or XML element
LARGEST_JSON = 500_000_000  # characters in a JSON document, which is read whole
MOST_COLUMNS = 2000
_FREE_EXPANSION = 50_000_000  # bytes
_MOST_EXPANSION = 200  # times; message files shrink about 3 to 20 times
_FREE_JSON_VALUES = 2_000_000
_LEAST_CHARACTERS_A_VALUE = 6


class LimitError(InputError):
    """Input is past a limit. The reader adds the file and the row."""


def check_expansion(packed: int, unpacked: int, most: int | None = None) -> None:
    """Refuse data that unpacks out of all proportion, or to over `most` bytes."""
    if unpacked > max(_FREE_EXPANSION, _MOST_EXPANSION * packed):
        raise LimitError(
            f"it unpacks to more than {_MOST_EXPANSION} times its size; "
            "if it is sound, unpack it first or save it as CSV"
        )
    if most and unpacked > most:
        raise LimitError(f"it unpacks to more than {most:,} bytes; use: spamglove classify FILE")


def check_record(length: int) -> None:
    """Refuse a record that does not end."""
    if length > LONGEST_RECORD:
        raise LimitError(f"a record is longer than {LONGEST_RECORD:,} bytes; is it closed?")


def check_columns(count: int) -> None:
    """Refuse a table that is too wide."""
    if count > MOST_COLUMNS:
        raise LimitError(f"it has over {MOST_COLUMNS:,} columns or keys; keep the ones you need")


def check_json(text: str) -> None:
    """Refuse JSON like `[{},{},...]`, which takes 25 times its size in memory once parsed."""
    if len(text) > _FREE_JSON_VALUES:
        values = sum(map(text.count, ",[{"))
        if values > max(_FREE_JSON_VALUES, len(text) / _LEAST_CHARACTERS_A_VALUE):
            raise LimitError(f"the JSON has over {_FREE_JSON_VALUES:,} values too short for texts")


class BoundedExpansion(io.RawIOBase):
    """A decompressed stream that stops once it has expanded too far."""

    def __init__(self, stream: IO[bytes], packed: IO[bytes], most: int | None) -> None:
        self._stream, self._packed, self._most = stream, packed, most

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        check_expansion(self._packed.tell(), self._stream.tell(), self._most)
        buffer[: len(data)] = data
        return len(data)
