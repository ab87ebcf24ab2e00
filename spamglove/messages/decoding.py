"""Turn a stream of bytes into UTF-8, without holding more than a chunk of it."""

import codecs
from collections.abc import Iterable, Iterator
from encodings import utf_8, utf_8_sig
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from spamglove.errors import InputError
from spamglove.messages.limits import LONGEST_MESSAGE, check_record
from spamglove.messages.source import LEAST_FOR_PYARROW, Source

CHUNK_BYTES = 1 << 20
_STEP = 1 << 16
_UTF8_DECODERS = utf_8.IncrementalDecoder, utf_8_sig.IncrementalDecoder
_RETURN, _NEWLINE = b"\r\n"


def text_chunks(stream: Any, source: Source) -> Iterator[bytes]:
    """Whole characters, as soon as they arrive, with every kind of line ending as a line feed."""
    after_return = False
    for chunk in filter(None, _as_utf8(stream, source)):
        text = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        if text := _with_line_feeds(text).removeprefix(codecs.BOM_UTF8):
            yield text


def whole_lines(chunks: Iterable[bytes], shorten: bool = False) -> Iterator[bytes]:
    """Chunks that end with a line feed. `shorten` drops the rest of a line that is too long."""
    rest = b""
    for chunk in chunks:
        cut = chunk.rfind(b"\n") + 1
        if cut:
            yield rest + memoryview(chunk)[:cut]
            rest = chunk[cut:]
        elif not shorten or len(rest) <= LONGEST_MESSAGE:
            rest += chunk
            check_record(len(rest))
    if rest:
        yield rest + b"\n"


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    # Removing one byte is ten times faster than replacing two.
    without, data = text.replace(b"\r", b""), np.frombuffer(text, np.uint8)
    pairs = np.count_nonzero((data[:-1] == _RETURN) & (data[1:] == _NEWLINE))
    if pairs == len(text) - len(without):
        return without
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _as_utf8(stream: Any, source: Source) -> Iterator[bytes]:
    """ASCII says nothing of a file's encoding, so the sample starts near its first other byte."""
    encoding, chunk = source.options.encoding, b""
    while not encoding and (chunk := stream.read1(CHUNK_BYTES)):
        if chunk.isascii() and b"\0" not in chunk[:4]:
            yield chunk
        else:
            chunk += b"" if b"\n" in chunk[-2:] else stream.readline(_STEP)  # whole characters
            starts = (i for i in range(0, len(chunk), _STEP) if not chunk[i : i + _STEP].isascii())
            encoding = _detect(chunk[next(starts, 0) :], source)
    if encoding:
        chunks = chain([chunk], iter(partial(stream.read1, CHUNK_BYTES), b""))
        yield from _recoded(chunks, _decoder(encoding), source)


def _recoded(
    chunks: Iterable[bytes], decoder: codecs.IncrementalDecoder, source: Source
) -> Iterator[bytes]:
    is_utf8 = isinstance(decoder, _UTF8_DECODERS)
    for chunk in chain(chunks, [None]):
        data = decoder.getstate()[0] + (chunk or b"")  # with the start of a cut-off character
        if is_utf8 and len(data) >= LEAST_FOR_PYARROW and _is_utf8(data):
            decoder.reset()
            yield data
            continue
        text = decoder.decode(chunk or b"", final=chunk is None)
        if "\ufffd" in text:  # a file may hold that character itself
            replaced = text.count("\ufffd") - data.count("\ufffd".encode())
            source.count("unreadable characters, shown as \ufffd", replaced)
        yield text.encode(errors="replace")


def _is_utf8(data: bytes) -> bool:
    from spamglove.messages.arrow import is_utf8

    return is_utf8(data)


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
