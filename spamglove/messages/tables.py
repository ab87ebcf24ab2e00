"""Excel workbooks and Parquet files.

Their libraries spell out every shared string and empty cell, so a few bytes can ask for gigabytes.
They therefore run in a process of their own, which is ended if it grows too large.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from operator import itemgetter
from typing import IO, Any

from spamglove.errors import InputError
from spamglove.messages.grid import grid_blocks
from spamglove.messages.header import Grid, find_header
from spamglove.messages.limits import LimitError
from spamglove.messages.source import Block, Source

_FREE_MEMORY = 400_000_000  # bytes
_MEMORY_A_BYTE = 60  # of the file; a workbook of short cells takes about 25
_SECONDS_BETWEEN_LOOKS = 0.01


def excel_blocks(file: IO[bytes], source: Source) -> Iterator[Block]:
    """The sheets that name a text column or, if none does, every sheet."""
    headless: list[list[Grid]] = []
    any_headed = False
    for _, sheet in groupby(_unpacked(file, "excel", source), itemgetter(0)):
        batches = map(itemgetter(1), sheet)
        head = next(batches)
        if find_header(head, source.options) is None:
            headless.append([head, *batches])
        else:
            any_headed = True
            yield from grid_blocks(chain([head], batches), ",", source)
    if any_headed:
        source.count("sheets with no text column skipped", len(headless))
    else:
        for kept in headless:
            yield from grid_blocks(kept, ",", source)


def parquet_blocks(file: IO[bytes], source: Source) -> Iterator[Block]:
    """Stream a Parquet file."""
    for names, columns in _unpacked(file, "parquet", source):
        if columns:
            yield Block(names, len(columns[0]), columns.__getitem__)


def _unpacked(file: IO[bytes], format: str, source: Source) -> Iterator[Any]:
    most = source.options.most_unpacked or 0
    memory = _FREE_MEMORY + (0 if most else _MEMORY_A_BYTE * os.fstat(file.fileno()).st_size)
    command = [sys.executable, "-P", "-m", "spamglove.messages.unpack_table", format, str(most)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        command, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        assert process.stdout
        threading.Thread(target=_end_above, args=(process, memory), daemon=True).start()
        try:
            while isinstance(item := pickle.load(process.stdout), tuple):
                yield item
        except (EOFError, pickle.UnpicklingError):
            raise LimitError(
                f"it needs over {memory // 10**6:,} MB of memory, out of proportion to its size; "
                "delete any far-off cells, or save it as CSV"
            ) from None
        finally:
            process.kill()
    if isinstance(item, LimitError):
        raise item
    if item:
        kind = "a whole Parquet file" if format == "parquet" else "a readable workbook"
        raise InputError(f"{source.name} is not {kind} ({item}); save it again")


def _end_above(process: subprocess.Popen[bytes], memory: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(process.pid)
        while process.poll() is None and watched.memory_info().rss < memory:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    process.kill()
