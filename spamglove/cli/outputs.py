"""Guard a command's output files: none replaces an input, or is less private than one."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from spamglove.errors import InputError
from spamglove.files import STANDARD_INPUT, corrections_path
from spamglove.vectors.download import NAMES, downloaded

_OF_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def guard_outputs(outputs: Sequence[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse a bad output before any long work starts, and keep new files private if need be."""
    named = [Path(output) for output in outputs if output]
    if len(set(map(os.path.realpath, named))) < len(named):
        raise click.UsageError("two outputs have the same name")
    read = list(_statuses(filter(None, inputs)))
    for output in named:
        check_writable(output)
        if _is_corrections_file(output):
            raise InputError(f"{output} holds your corrections; choose another name for the output")
        if output.is_file() and any(os.path.samestat(output.stat(), status) for status in read):
            raise InputError(f"{output} is also an input; choose another name for the output")
    with suppress(OSError):
        if not named and any(os.path.samestat(os.stat(1), status) for status in read):
            raise InputError("standard output is also an input; send it to another file")
    if any(map(_is_private, read)):
        usual = os.umask(_OF_OTHERS)
        os.umask(usual | _OF_OTHERS)
        click.get_current_context().call_on_close(partial(os.umask, usual))


def check_writable(path: Path) -> None:
    """Refuse a file that cannot be written."""
    folder = path.resolve().parent
    if path.is_dir() or not folder.is_dir():
        raise InputError(f"cannot write {path}: name a file in a folder that exists")
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied; choose another place")


def _is_corrections_file(output: Path) -> bool:
    return output.resolve() == corrections_path().resolve()


def _statuses(inputs: Iterable[str]) -> Iterator[os.stat_result]:
    """Of each file that is read, also as standard input, by a name, or from inside an archive."""
    for name in inputs:
        path = (name in NAMES and downloaded(name)) or Path(name)
        places: list[Path | int] = [0] if name == STANDARD_INPUT else [path, *path.parents]
        for place in places:
            with suppress(OSError):
                if stat.S_ISREG((status := os.stat(place)).st_mode):
                    yield status


def _is_private(status: os.stat_result) -> bool:
    return not status.st_mode & stat.S_IROTH
