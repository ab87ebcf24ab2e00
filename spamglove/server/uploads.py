"""Keep a large upload on disk while it is read."""

import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import IO

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from spamglove.errors import InputError
from spamglove.messages.iphone_backup import CONTACTS_NAME, LOG_NAME, STORE_NAME


@asynccontextmanager
async def on_disk(
    request: Request, log_size: int | None, contacts_size: int
) -> AsyncIterator[IO[bytes]]:
    """The body as a private file. With `log_size`, it is a store, its log, and an address book."""
    with tempfile.TemporaryFile() if log_size is None else _store_of_a_backup() as file:
        async for chunk in request.stream():
            await run_in_threadpool(file.write, chunk)
        if log_size is not None:
            await run_in_threadpool(_move_end, file, contacts_size, CONTACTS_NAME)
            await run_in_threadpool(_move_end, file, log_size, LOG_NAME)
        file.seek(0)
        yield file


@contextmanager
def _store_of_a_backup() -> Iterator[IO[bytes]]:
    """The reader finds the other parts by the names that they have in an iPhone's backup."""
    with (
        tempfile.TemporaryDirectory(prefix="spamglove-") as folder,
        open(Path(folder, STORE_NAME), "w+b") as file,
    ):
        yield file


def _move_end(file: IO[bytes], size: int, name: str) -> None:
    if (start := file.seek(0, 2) - size) < 0:
        raise InputError("log_size and contacts_size add up to more than the body")
    if size:
        file.seek(start)
        with Path(file.name).with_name(name).open("wb") as part:
            copyfileobj(file, part)
        file.truncate(start)
