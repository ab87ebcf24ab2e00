"""Turn a stream of bytes into text, without holding more than a chunk of it."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from spamglove.errors import InputError
from spamglove.messages.limits import LONGEST_MESSAGE, check_record
from spamglove.messages.source import Source

CHUNK_BYTES = 1 << 19
_STEP = 1 << 16


def text_chunks(stream: Any, source: Source) -> Iterator[str]:
    """The text, as soon as it arrives, with every kind of line ending as a line feed."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decoded(stream, source):
        if "\r" in text or newlines.getstate()[1]:
            text = newlines.decode(text)
        if text := text.removeprefix("\ufeff"):
            yield text


def whole_lines(chunks: Iterable[str], shorten: bool = False) -> Iterator[str]:
    """Chunks that end with a line feed. `shorten` drops the rest of a line that is too long."""
    rest = ""
    for chunk in chunks:
        cut = chunk.rfind("\n") + 1
        if cut:
            yield rest + chunk[:cut]
            rest = chunk[cut:]
        elif not shorten or len(rest) <= LONGEST_MESSAGE:
            rest += chunk
            check_record(len(rest))
    if rest:
        yield rest + "\n"


def _decoded(stream: Any, source: Source) -> Iterator[str]:
    """ASCII says nothing of a file's encoding, so the sample starts near its first other byte."""
    encoding, chunk = source.options.encoding, b""
    while not encoding and (chunk := stream.read1(CHUNK_BYTES)):
        if chunk.isascii() and b"\0" not in chunk[:4]:
            yield chunk.decode()
        else:
            chunk += b"" if b"\n" in chunk[-2:] else stream.readline(_STEP)  # whole characters
            starts = (i for i in range(0, len(chunk), _STEP) if not chunk[i : i + _STEP].isascii())
            encoding = _detect(chunk[next(starts, 0) :], source)
    if encoding:
        decoder = _decoder(encoding)
        for data in chain([chunk], iter(partial(stream.read1, CHUNK_BYTES), b""), [None]):
            text = decoder.decode(data or b"", final=data is None)
            if "\ufffd" in text:  # a file may hold that character itself
                replaced = text.count("\ufffd") - (data or b"").count("\ufffd".encode())
                source.count("unreadable characters, shown as \ufffd", replaced)
            yield text


def _detect(sample: bytes, source: Source) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, prefer_superset=True)
    if not (encoding := found["encoding"]):
        raise InputError(
            f"{source.name} is not text but {found['mime_type']}; "
            "give the messages as text, CSV, JSON, Excel or an unencrypted phone backup"
        )
    if not encoding.lower().startswith("utf-8"):
        source.notes.on_guess(
            f"{source.name} is read as {encoding}; if its letters look wrong, give --encoding"
        )
    return encoding


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; try utf-8, utf-16 or cp1252") from None
    return codecs.getincrementaldecoder(encoding)("replace")
