"""Find the message files in folders."""

import errno
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from spamglove.errors import InputError, InputTypeError
from spamglove.files import STANDARD_INPUT, StrPath, format_suffix
from spamglove.messages import iphone_backup
from spamglove.messages.formats import BY_SUFFIX
from spamglove.messages.source import Notes
from spamglove.messages.stores import is_store

_PLAIN_SUFFIXES = ("", ".txt", ".text")
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


def list_sources(paths: Iterable[StrPath], notes: Notes) -> list[str]:
    """The paths, with each folder replaced by the message files below it, in order."""
    sources = []
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputTypeError(f"{path!r} is not a path; give several as separate arguments")
        path = str(path)
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise FileNotFoundError(errno.ENOENT, "no such file or folder; check the path", path)
        if path == STANDARD_INPUT or not os.path.isdir(path):
            sources.append(path)
            continue
        files = list(_files(Path(path), notes))
        found = [str(file) for file in files if _holds_messages(file, Path(path))]
        if not found:
            raise InputError(f"{path} holds no message files; name the files to read")
        notes.counts["other files skipped"] += len(files) - len(found)
        sources += found
    return sources


def _files(folder: Path, notes: Notes) -> Iterator[Path]:
    """Of an iPhone backup, only its messages; and not the attachments beside a Mac's."""
    if iphone_backup.is_backup(folder):
        yield iphone_backup.store_in(folder)
        return
    attachments = folder / "Attachments" if (folder / "chat.db").exists() else None
    for entry in sorted(folder.iterdir()):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink() and entry != attachments:
            try:
                yield from _files(entry, notes)
            except PermissionError:
                notes.counts["folders that you may not read skipped"] += 1


def _holds_messages(file: Path, folder: Path) -> bool:
    if any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts):
        return False
    if file.suffix.lower() in _DATABASE_SUFFIXES:
        return is_store(file)
    return format_suffix(file) in (*BY_SUFFIX, *_PLAIN_SUFFIXES)
