"""Arrays that stay in memory while there is room, and go to a temporary file after that."""

import tempfile
import threading
from typing import IO, NamedTuple

import numpy as np

from spamglove.errors import InputError


class OnDisk(NamedTuple):
    """Where an array lies in the temporary file."""

    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype


Stored = np.ndarray | OnDisk


class Store:
    """Safe to share between threads. Its file has no name, so nothing can be left behind."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def put(self, array: np.ndarray) -> Stored:
        """Keep a contiguous array, and return what `get` takes."""
        with self._lock:
            if array.nbytes <= self._room:
                self._room -= array.nbytes
                return array
            try:
                self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                offset = self._file.seek(0, 2)
                unwritten = array.reshape(-1).view(np.uint8).data
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
            except OSError as error:
                raise InputError(
                    f"cannot write temporary files in {tempfile.gettempdir()} ({error.strerror}); "
                    "free some space, set TMPDIR to another folder, or allow more memory"
                ) from error
            return OnDisk(offset, array.shape, array.dtype)

    def get(self, stored: Stored, start: int = 0, stop: int | None = None) -> np.ndarray:
        """A stored array, or some of its rows."""
        if isinstance(stored, np.ndarray):
            return stored[start:stop]
        rows = (stored.shape[0] if stop is None else stop) - start
        array = np.empty((rows, *stored.shape[1:]), stored.dtype)
        with self._lock:
            assert self._file is not None
            self._file.seek(stored.offset + start * array[:1].nbytes)
            self._file.readinto(array.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
        return array

    def release(self, stored: Stored) -> None:
        """Give back the room of an array that the caller is about to drop."""
        if isinstance(stored, np.ndarray):
            with self._lock:
                self._room += stored.nbytes
