"""The program that `spamglove.messages.tables` runs: a workbook or Parquet in, pickled rows out.

It starts for each file, so it imports little.
"""

import pickle
import sys
from collections.abc import Iterator, Sequence
from typing import IO, Any

from spamglove.messages.limits import LimitError, check_columns, check_expansion
from spamglove.messages.source import BLOCK_ROWS


def _workbook(stream: IO[bytes]) -> Iterator[tuple[Any, list[list[str]]]]:
    """Batches of rows, each with the name of its sheet."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(stream)
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name).to_python()
        for start in range(0, len(rows), BLOCK_ROWS):
            yield name, [list(map(_cell, row)) for row in rows[start : start + BLOCK_ROWS]]


def _parquet(stream: IO[bytes]) -> Iterator[tuple[Any, list[Sequence[str]]]]:
    """Batches of columns, each with their names."""
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    check_columns(len(table.schema_arrow))
    for batch in table.iter_batches(BLOCK_ROWS, use_threads=False):
        batch.validate(full=True)  # that strings are UTF-8
        yield batch.schema.names, list(map(_column, batch.columns))


def _column(array: Any) -> Sequence[str]:
    from spamglove.messages.arrow import as_texts, spells_plainly

    return as_texts(array) if spells_plainly(array.type) else list(map(_cell, array.to_pylist()))


def _size(cells: Any) -> int:
    return len(cells) + (sum(map(len, cells)) if isinstance(cells, list) else len(cells.data))


def _cell(value: object) -> str:
    if type(value) is str:
        return value
    if isinstance(value, float) and value.is_integer():  # Excel stores every number as a float
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def main(format: str, most_unpacked: int) -> None:
    """Write each batch, and last None or the error."""
    stream, out = sys.stdin.buffer, sys.stdout.buffer
    packed, unpacked = stream.seek(0, 2), 0
    stream.seek(0)
    try:
        for batch in _parquet(stream) if format == "parquet" else _workbook(stream):
            unpacked += sum(map(_size, batch[1]))
            check_expansion(packed, unpacked, most_unpacked)
            pickle.dump(batch, out)
        pickle.dump(None, out)
    except LimitError as error:
        pickle.dump(error, out)
    except MemoryError:
        return
    except BaseException as error:  # a panic in calamine is no Exception
        pickle.dump(ValueError(str(error)), out)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
