"""The container of every format: a compressed `.npz` whose array `head` holds JSON."""

import json
import zipfile
from importlib import resources
from pathlib import Path
from typing import IO

import numpy as np

from spamglove.errors import InputError
from spamglove.files import StrPath, atomic_write
from spamglove.model.model import Model
from spamglove.model.storage import format_1, format_2

_READERS = {1: format_1.read, 2: format_2.read}
_LARGEST_MODEL = 8 * 10**9  # bytes, unpacked
_FREE_BYTES, _MOST_EXPANSION = 30 * 10**6, 100  # a small model's weights are nearly all zero


def shipped_model_path() -> Path:
    """Where the shipped model is installed."""
    return Path(str(resources.files("spamglove.models") / "default.npz"))


def save_model(model: Model, path: StrPath) -> None:
    """Write the model atomically, in the newest format."""
    head, arrays = format_2.write(model)
    with atomic_write(path) as stream:
        np.savez_compressed(stream, head=np.array(json.dumps(head)), **arrays)


def load_model(path: StrPath | None = None) -> Model:
    """Open a model file of any released format, or the shipped model."""
    source = shipped_model_path() if path is None else Path(path)
    with source.open("rb") as stream:
        return read_model(stream, source)


def read_model(stream: IO[bytes], source: Path) -> Model:
    """Like `load_model`, for a file that is open."""
    try:
        _check_size(stream)
        arrays = np.load(stream, allow_pickle=False)
        head = json.loads(str(arrays["head"]))
        if read := _READERS.get(head["format"]):
            return read(head, arrays)
    except Exception as error:  # zipfile, NumPy and json raise a dozen kinds on junk
        raise InputError(
            f"{source} is not a spamglove model, or is damaged ({error}); train it again"
        ) from error
    raise InputError(f"{source} has model format {head['format']!r}; upgrade spamglove to open it")


def _check_size(stream: IO[bytes]) -> None:
    unpacked = sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
    if unpacked > min(_LARGEST_MODEL, _FREE_BYTES + _MOST_EXPANSION * stream.seek(0, 2)):
        raise ValueError("it unpacks to too much")
    stream.seek(0)
