"""Write vectors in the formats that other tools read."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from spamglove.choices import VECTOR_FORMATS
from spamglove.errors import InputError, check_choice
from spamglove.files import DECOMPRESSORS, StrPath, atomic_write, format_suffix
from spamglove.threads import ordered_map
from spamglove.vectors.word_vectors import WordVectors

_BY_SUFFIX = {".vec": "word2vec", ".bin": "binary"}
_NUMBERS_AT_ONCE = 200_000


def write_vectors(vectors: WordVectors, path: StrPath, format: str | None = None) -> None:
    """Write atomically, compressed if the suffix says so. Every number reads back exactly."""
    path = Path(path)
    format = format or _BY_SUFFIX.get(format_suffix(path), "glove")
    check_choice("the format", format, VECTOR_FORMATS)
    spaced = next((word for word in vectors if " " in word), None) if format != "glove" else None
    if spaced is not None:
        raise InputError(f"{format} files cannot hold the word {spaced!r}; use the glove format")
    step = max(1, _NUMBERS_AT_ONCE // vectors.dim)
    parts = (slice(start, start + step) for start in range(0, len(vectors), step))
    compress = DECOMPRESSORS.get(path.suffix.lower())
    with atomic_write(path) as raw, compress(raw, "wb") if compress else nullcontext(raw) as stream:
        if format != "glove":
            stream.write(f"{len(vectors)} {vectors.dim}\n".encode())
        stream.writelines(ordered_map(partial(_lines, vectors, format == "binary"), parts))


def _lines(vectors: WordVectors, binary: bool, part: slice) -> bytes:
    rows = vectors.matrix[part]
    if not np.isfinite(rows).all():
        raise InputError(f"{vectors.name} holds numbers that are not finite, and was not saved")
    numbers = [row.astype("<f4").tobytes() for row in rows] if binary else _as_text(rows)
    lines = zip(vectors.words[part], numbers, strict=True)
    return b"".join(b"%b %b\n" % (word.encode(), row) for word, row in lines)


def _as_text(rows: np.ndarray) -> list[bytes]:
    # from_buffers, because pa.array imports pandas.
    columns = [
        pa.Array.from_buffers(pa.float32(), len(rows), [None, pa.py_buffer(column)])
        for column in np.ascontiguousarray(rows.T)
    ]
    sink = pa.BufferOutputStream()
    options = pa.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    pa.csv.write_csv(pa.Table.from_arrays(columns, [""] * len(columns)), sink, options)
    return list(sink.getvalue().to_pybytes().splitlines())
