"""Where files live, and how they are opened and written."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from spamglove.errors import InputError

StrPath = str | os.PathLike[str]
STANDARD_INPUT = "-"

DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_COMPRESSIONS = {rb"\x1f\x8b": ".gz", rb"BZh\d1AY&SY": ".bz2", rb"\xfd7zXZ": ".xz"}


def by_first_bytes(stream: Any, kinds: dict[bytes, str]) -> str | None:
    """The kind whose pattern a buffered stream starts with. Nothing is consumed."""
    return next((kind for start, kind in kinds.items() if re.match(start, stream.peek(16))), None)


def decompressor(stream: Any) -> Callable[..., Any] | None:
    """What opens a buffered stream, if it is compressed."""
    return DECOMPRESSORS.get(by_first_bytes(stream, _COMPRESSIONS) or "")


def data_folder() -> Path:
    """The folder for downloads and corrections."""
    return Path(os.environ.get("SPAMGLOVE_HOME") or platformdirs.user_data_dir("spamglove"))


def corrections_path() -> Path:
    """The file of the user's corrections and sender rules."""
    return data_folder() / "corrections.sqlite"


def cache_folder() -> Path:
    """The folder for files that can be made again."""
    home = os.environ.get("SPAMGLOVE_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path("spamglove")


@contextmanager
def unpacking(name: StrPath) -> Iterator[None]:
    """Report a damaged archive or compressed file as bad input."""
    try:
        yield
    except (
        EOFError,
        NotImplementedError,
        OSError,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        if getattr(error, "errno", None):  # a real fault of the system, not of the data
            raise
        raise InputError(
            f"{name} is cut off, damaged or encrypted ({error}); get it again"
        ) from error


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for reading, decompressing it if need be."""
    with unpacking(path), open(path, "rb") as stream:
        decompress = decompressor(stream)
        yield decompress(stream) if decompress else stream


@contextmanager
def atomic_write(path: StrPath, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all. A replaced file gains no readers."""
    if Path(path).exists() and not Path(path).is_file():  # /dev/null or a pipe: nothing to replace
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    if target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def format_suffix(path: Path) -> str:
    """The lower-case suffix that names a file's format: `.csv` for `inbox.CSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path).suffix.lower()
