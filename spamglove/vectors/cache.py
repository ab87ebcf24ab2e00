"""Parsed vectors kept on disk, so that a second load is a memory map."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from spamglove.files import atomic_write, cache_folder
from spamglove.vectors.word_vectors import WordVectors

_SMALLEST_CACHED = 1 << 20  # bytes; smaller files parse in no time


class VectorCache:
    """The cache entry of one source: a line of JSON, the words, then the matrix."""

    def __init__(self, source: Path, member: str | None, limit: int | None) -> None:
        status = source.stat()
        identity = repr((str(source.resolve()), member, limit)).encode(errors="replace")
        self._path = cache_folder() / "vectors" / hashlib.sha256(identity).hexdigest()[:24]
        self._stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        self._worthwhile = status.st_size >= _SMALLEST_CACHED

    def read(self, name: str) -> tuple[WordVectors, list[str]] | None:
        """The vectors and what the user was told of them, unless the entry is stale."""
        with suppress(OSError, ValueError, KeyError), self._path.open("rb") as stream:
            head = json.loads(stream.readline())
            if head["source"] == self._stamp:
                words = stream.read(head["word_bytes"]).decode().split("\n")
                matrix = np.memmap(
                    stream, "<f4", "r", _aligned(stream.tell()), tuple(head["shape"])
                )
                return WordVectors(words, matrix, name), head["doubts"]
        return None

    def write(self, vectors: WordVectors, doubts: list[str]) -> None:
        """Store the vectors if there is room; loading works without."""
        words = "\n".join(vectors.words).encode()
        if not self._worthwhile or words.count(b"\n") >= len(vectors):
            return
        head = {"source": self._stamp, "shape": vectors.matrix.shape, "word_bytes": len(words)}
        start = json.dumps({**head, "doubts": doubts}).encode() + b"\n" + words
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._path, 0o600) as stream:
                stream.write(start.ljust(_aligned(len(start)), b"\0"))
                stream.write(vectors.matrix.astype("<f4", copy=False).data)


def _aligned(offset: int) -> int:
    return offset + -offset % 64
