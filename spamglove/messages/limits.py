"""How large input may be. Each limit is far above what phones and gateways produce."""

from typing import IO

from spamglove.errors import InputError

LONGEST_MESSAGE = 100_000  # bytes; the longest chained SMS has about 39,000 characters
LONGEST_RECORD = 20_000_000  # characters in one CSV row, JSON line or XML element
LARGEST_JSON = 500_000_000  # characters in a JSON document, which is read whole
_FREE_EXPANSION = 50_000_000  # bytes
_MOST_EXPANSION = 200  # times; message files shrink about 3 to 20 times


class LimitError(InputError):
    """Input is past a limit. The reader adds the file and the row."""


def check_expansion(packed: int, unpacked: int) -> None:
    """Refuse data that unpacks out of all proportion."""
    if unpacked > max(_FREE_EXPANSION, _MOST_EXPANSION * packed):
        raise LimitError(
            f"it unpacks to more than {_MOST_EXPANSION} times its size; "
            "if it is sound, unpack it first or save it as CSV"
        )


def check_record(length: int) -> None:
    """Refuse a record that does not end."""
    if length > LONGEST_RECORD:
        raise LimitError(f"a record is longer than {LONGEST_RECORD:,} characters; is it closed?")


class BoundedExpansion:
    """A decompressed stream that stops once it has expanded too far."""

    def __init__(self, stream: IO[bytes], packed: IO[bytes]) -> None:
        self._stream, self._packed, self._unpacked = stream, packed, 0

    def read1(self, size: int) -> bytes:
        """Up to `size` bytes."""
        data = self._stream.read(size)
        self._unpacked += len(data)
        check_expansion(self._packed.tell(), self._unpacked)
        return data
