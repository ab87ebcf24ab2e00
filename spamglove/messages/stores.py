"""The SQLite files in which phones keep their messages, read from a private copy.

SQLite writes beside a file even to read it, and the newest messages may be in its log.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from spamglove.errors import InputError
from spamglove.messages import android_store, apple_store, iphone_backup
from spamglove.messages.database import Database
from spamglove.messages.limits import check_expansion
from spamglove.messages.source import BLOCK_ROWS, Source

_READERS = (apple_store, android_store)
_USUAL_NAMES = ("sms.db", "chat.db", "mmssms.db")
_LOGS = ("-wal", "-journal")
_TRIES = 3
_USES_LOG = slice(18, 20), b"\2\2"  # where the header says so, and how


def is_store(path: Path) -> bool:
    """Whether a file in a folder is a phone's store, and not some other database."""
    if path.name.lower() in _USUAL_NAMES:
        return True
    with suppress(sqlite3.Error), closing(Database(path, immutable=True)) as database:
        return any(reader.fits(database) for reader in _READERS)
    return False


def store_records(stream: IO[bytes], source: Source) -> Iterator[list[Any]]:
    """The messages of a store, as objects."""
    raw = getattr(stream, "raw", None)
    # Not the source's name, which for an upload is whatever the client says.
    is_named = isinstance(getattr(raw, "name", None), str) and stream.seekable()
    path = Path(stream.name).resolve() if is_named else None
    with tempfile.TemporaryDirectory(prefix="spamglove-") as folder:
        copy = Path(folder, "store")
        if path:
            _copy_with_logs(path, copy)
        else:
            _copy_alone(stream, copy, source)
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
        try:
            with closing(Database(copy)) as database:
                yield from _in_lists(_records(database, path, source), size, source)
        except sqlite3.Error as error:
            raise InputError(
                f"{source.name} is cut off or damaged ({error}); copy it again"
            ) from error


def _records(database: Database, path: Path | None, source: Source) -> Iterator[dict[str, Any]]:
    if apple_store.fits(database):
        return apple_store.records(database, iphone_backup.contacts_beside(path), source)
    if android_store.fits(database):
        return android_store.records(database, source)
    raise InputError(
        f"{source.name} is a database, but not a phone's messages; give sms.db, chat.db, "
        "mmssms.db or an iPhone backup's folder, or export the messages as CSV"
    )


def _in_lists(records: Iterable[dict[str, Any]], size: int, source: Source) -> Iterator[list[Any]]:
    """Rows can share one long value, so a small store may hold far more than its size."""
    batch, characters = [], 0
    for record in records:
        characters += sum(len(value) for value in record.values() if isinstance(value, str))
        check_expansion(size, characters, source.options.most_unpacked)
        batch.append(record)
        if len(batch) == BLOCK_ROWS:
            yield batch
            batch = []
    yield batch


def _copy_with_logs(path: Path, copy: Path) -> None:
    """Copy again if the phone's app wrote meanwhile, as the parts would then not fit together."""
    parts = {ending: Path(f"{path}{ending}") for ending in ("", *_LOGS)}
    parts |= iphone_backup.logs_beside(path)
    for _ in range(_TRIES):
        before = _stamps(parts)
        for ending, part in parts.items():
            Path(f"{copy}{ending}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(part, f"{copy}{ending}")
        if _stamps(parts) == before:
            return
    raise InputError(f"{path} keeps changing; close the app that uses it, and try again")


def _stamps(parts: dict[str, Path]) -> list[tuple[int, int]]:
    statuses = (os.stat(part) for part in parts.values() if part.exists())
    return [(status.st_mtime_ns, status.st_size) for status in statuses]


def _copy_alone(stream: IO[bytes], copy: Path, source: Source) -> None:
    with copy.open("w+b") as out:
        shutil.copyfileobj(stream, out)
        out.seek(0)
        place, mark = _USES_LOG
        if out.read(place.stop)[place] == mark:
            source.notes.on_guess(
                f"{source.name} is read alone; its newest messages may be missing, "
                "if they are in a file beside it that ends in -wal"
            )
