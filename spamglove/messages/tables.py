"""Excel workbooks and Parquet files."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import IO

from spamglove.errors import InputError
from spamglove.messages.columns import Block, ReadOptions
from spamglove.messages.grid import find_header, grid_blocks
from spamglove.messages.limits import check_expansion

_BLOCK_ROWS = 4000


def excel_blocks(
    stream: IO[bytes], source: str, options: ReadOptions, notes: Counter[str]
) -> Iterator[Block]:
    """The sheets that name a text column or, if none does, every sheet."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(stream):
            parts = zipfile.ZipFile(stream).infolist()
            check_expansion(sum(p.compress_size for p in parts), sum(p.file_size for p in parts))
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [book.get_sheet_by_name(name).to_python() for name in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{source} is not a readable workbook ({error}); save it again") from error
    grids = [[[_cell(value) for value in row] for row in sheet] for sheet in sheets if sheet]
    headed = [grid for grid in grids if find_header(list(filter(any, grid)), options) is not None]
    notes["sheets with no text column skipped"] += len(grids) - len(headed or grids)
    for grid in headed or grids:
        batches = (grid[start : start + _BLOCK_ROWS] for start in range(0, len(grid), _BLOCK_ROWS))
        yield from grid_blocks(batches, ",", source, options, notes)


def parquet_blocks(stream: IO[bytes], source: str) -> Iterator[Block]:
    """Stream a Parquet file."""
    import pyarrow as pa
    import pyarrow.parquet

    try:
        table = pa.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_expansion(stream.seek(0, 2), sum(group.total_byte_size for group in groups))
        for batch in table.iter_batches(_BLOCK_ROWS):
            columns = (column.to_pylist() for column in batch.columns)
            yield Block(batch.schema.names, [list(map(_cell, column)) for column in columns])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source} is not a whole Parquet file; save it again") from error


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # Excel stores every number as a float
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
