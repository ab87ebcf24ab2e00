"""Turn a stream of bytes into text, without holding more than a chunk of it."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from spamglove.errors import InputError

CHUNK_BYTES = 1 << 19
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le"]


def text_chunks(stream: Any, name: str, encoding: str | None = None) -> Iterator[str]:
    """The text, as soon as it arrives, with every kind of line ending as a line feed.

    All the candidate encodings agree on ASCII, so the choice waits for the first other byte.
    """
    decoder, line = _decoder(encoding) if encoding else None, 1
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for chunk in _whole_words(stream):
            if not decoder and (not chunk.isascii() or b"\0" in chunk):
                decoder = _decoder(encoding := _guess_encoding(chunk, name))
            text = decoder.decode(chunk) if decoder else chunk.decode()
            if b"\r" in chunk or newlines.getstate()[1]:
                text = newlines.decode(text)
            if line == 1 and text.count("\0", 0, 200) > 2:
                raise InputError(f"{name} is not text; name its --input-format or its --encoding")
            if text := text.removeprefix("\ufeff"):
                yield text
            line += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        if text := newlines.decode(decoder.decode(b"", True) if decoder else "", final=True):
            yield text
    except UnicodeError as error:
        line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
        raise InputError(
            f"{name}, line {line}: this is not {encoding} text; "
            "save the file as UTF-8, or name its encoding with --encoding"
        ) from error


def _whole_words(stream: Any) -> Iterator[bytes]:
    """Chunks that end after a line or a word where there is one, and so between characters."""
    rest = b""
    while more := stream.read1(CHUNK_BYTES):
        chunk = rest + more
        cut = chunk.rfind(b"\n\0" if b"\0" in chunk[:4] else b"\n") + 1
        if not cut and len(chunk) >= CHUNK_BYTES:
            last = re.search(rb"[^\x80-\xbf][\x80-\xbf]*\Z", chunk[-4:])
            cut = chunk.rfind(b" ") + 1 or len(chunk) - (len(last[0]) if last else 0)
        cut += cut % 2 and chunk[cut : cut + 1] == b"\0"  # the other half of a UTF-16 unit
        if cut:
            yield chunk[:cut]
        rest = chunk[cut:]
    if rest:
        yield rest


def _guess_encoding(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, steps=1, chunk_size=64
    )
    if not matches:
        raise InputError(f"{name} is not UTF-8, UTF-16 or cp1252 text; name its --encoding")
    # The library's own ranking prefers cp1252 for about one short UTF-8 message in twelve.
    best = min(matches, key=lambda m: (not m.bom, "\0" in str(m)[:4], _ENCODINGS.index(m.encoding)))
    return best.encoding


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; try utf-8, utf-16 or cp1252") from None
    return codecs.getincrementaldecoder(encoding)()
