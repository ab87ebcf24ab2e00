"""Open one source in the format that its suffix names."""

import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from spamglove.choices import INPUT_FORMATS
from spamglove.errors import InputError, check_choice
from spamglove.files import DECOMPRESSORS, format_suffix, unpacking
from spamglove.messages import android, delimited, json_files, tables
from spamglove.messages.columns import Block, ReadOptions
from spamglove.messages.decoding import CHUNK_BYTES, text_chunks
from spamglove.messages.limits import LONGEST_MESSAGE, BoundedExpansion, check_record
from spamglove.text.texts import Texts

BY_SUFFIX = {f".{name}": name for name in ("csv", "tsv", "json", "jsonl", "xml", "zip", "parquet")}
BY_SUFFIX |= {".ndjson": "jsonl", ".tab": "tsv"}
BY_SUFFIX |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel")
_EXPORT_MEMBER = "messages.ndjson"


def read_blocks(
    raw: IO[bytes], source: str, options: ReadOptions, notes: Counter[str]
) -> Iterator[Block | Texts]:
    """A source's records: named columns, or for plain lines just the texts."""
    path = Path(source)
    format = options.format or BY_SUFFIX.get(format_suffix(path))
    if format:
        check_choice("the input format", format, INPUT_FORMATS)
    decompress = DECOMPRESSORS.get(path.suffix.lower())
    stream: Any = BoundedExpansion(decompress(raw), raw) if decompress else raw
    with unpacking(source):
        if format in ("zip", "excel", "parquet"):
            yield from _container_blocks(stream, format, source, options, notes)
        else:
            chunks = text_chunks(stream, source, options.encoding)
            yield from _text_blocks(chunks, format, source, options, notes)


def _container_blocks(
    stream: Any, format: str, source: str, options: ReadOptions, notes: Counter[str]
) -> Iterator[Block]:
    if isinstance(stream, BoundedExpansion) or not stream.seekable():
        stream = io.BytesIO(b"".join(iter(lambda: stream.read1(CHUNK_BYTES), b"")))
    if format == "excel":
        yield from tables.excel_blocks(stream, source, options, notes)
    elif format == "parquet":
        yield from tables.parquet_blocks(stream, source)
    else:
        archive = zipfile.ZipFile(stream)
        if (
            _EXPORT_MEMBER not in archive.namelist()
            or archive.getinfo(_EXPORT_MEMBER).flag_bits & 1
        ):
            raise InputError(f"{source} holds no readable {_EXPORT_MEMBER}; unpack it first")
        chunks = _whole_lines(
            text_chunks(BoundedExpansion(archive.open(_EXPORT_MEMBER), stream), source)
        )
        yield from android.export_blocks(json_files.json_lines(chunks, source), source)


def _text_blocks(
    chunks: Iterator[str],
    format: str | None,
    source: str,
    options: ReadOptions,
    notes: Counter[str],
) -> Iterator[Block | Texts]:
    if format == "xml":
        return android.xml_blocks(chunks, source)
    if format == "json":
        return json_files.record_blocks(json_files.json_document(chunks, source), source)
    chunks = _whole_lines(chunks, shorten=format in (None, "lines"))
    if format == "jsonl":
        is_export = Path(source).name == _EXPORT_MEMBER
        to_blocks = android.export_blocks if is_export else json_files.record_blocks
        return to_blocks(json_files.json_lines(chunks, source), source)
    if format is None:
        first = next(chunks, "")
        format = "tsv" if delimited.reads_as_labelled(first, options) else "lines"
        chunks = chain([first], chunks)
    if format == "lines":
        return (Texts.of_lines(chunk.encode()) for chunk in chunks)
    return delimited.delimited_blocks(
        chunks, "," if format == "csv" else "\t", source, options, notes
    )


def _whole_lines(chunks: Iterable[str], shorten: bool = False) -> Iterator[str]:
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
