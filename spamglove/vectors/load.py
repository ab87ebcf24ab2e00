"""Open vectors from a file, from inside an archive, or by name."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from spamglove.errors import InputError
from spamglove.files import StrPath, open_binary, unpacking
from spamglove.vectors.cache import VectorCache
from spamglove.vectors.download import NAMES, download
from spamglove.vectors.word_vectors import WordVectors


def load_vectors(source: StrPath, *, limit: int | None = None) -> WordVectors:
    """Load GloVe, word2vec or fastText vectors; with `limit`, only that many of the first.

    `source` is a file (plain or compressed), a file inside an archive
    (`glove.6B.zip/glove.6B.50d.txt`), or a name such as `glove.6B.100d`, which downloads once.
    """
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}; give at least 1")
    path, member = _locate(source)
    name = Path(member or path).name.removesuffix(".txt")
    cache = VectorCache(path, member, limit)
    if not (loaded := cache.read(name)):
        loaded = _parse(path, member, limit, name)
        cache.write(*loaded)
    vectors, doubts = loaded
    for doubt in doubts:
        warnings.warn(f"{source}: {doubt}", stacklevel=2)
    return vectors


def _locate(source: StrPath) -> tuple[Path, str | None]:
    path = Path(source).expanduser()
    if path.is_file():
        return path, None
    if str(source) in NAMES:
        found = download(str(source))
        return found, f"{source}.txt" if found.suffix == ".zip" else None
    for archive in path.parents:
        if archive.suffix.lower() == ".zip" and archive.is_file():
            return archive, path.relative_to(archive).as_posix()
    raise InputError(f"{source}: no such vector file; give a path or one of {', '.join(NAMES)}")


@contextmanager
def _open(path: Path, member: str | None) -> Iterator[IO[bytes]]:
    if path.suffix.lower() != ".zip":
        with open_binary(path) as stream:
            yield stream
        return
    with unpacking(path), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if member not in names and (member or len(names) != 1):
            raise InputError(
                f"{path} holds {', '.join(names[:8]) or 'nothing'}; "
                f"name one, as in {path}/{names[0] if names else 'FILE'}"
            )
        with archive.open(member or names[0]) as stream:
            yield stream


def _parse(
    path: Path, member: str | None, limit: int | None, name: str
) -> tuple[WordVectors, list[str]]:
    from spamglove.vectors.parse import parse_vectors

    inner = path / member if member else path
    words: list[str] = []
    doubts: list[str] = []
    numbers = bytearray()  # grows in place, so a large file is never held twice
    with _open(path, member) as stream:
        for more_words, rows in parse_vectors(stream, str(inner), doubts):
            words += more_words
            numbers += rows.tobytes()
            if limit and len(words) >= limit:
                break
    matrix = np.frombuffer(numbers, np.float32).reshape(len(words), -1)
    vectors = WordVectors(words[:limit], matrix[:limit], name)
    repeats = len(vectors) - len(set(vectors.words))
    if repeats:
        first_rows = {word: row for row, word in reversed(list(enumerate(vectors.words)))}
        vectors = vectors.subset(np.sort(list(first_rows.values())))
        doubts.append(f"dropped {repeats:,} repeated words, keeping the first")
    return vectors, doubts
