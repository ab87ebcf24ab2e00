"""Know a source's format by its content, and by its name only where the content could be either."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

from spamglove.choices import INPUT_FORMATS
from spamglove.errors import InputError, check_choice
from spamglove.files import by_first_bytes, decompressor, format_suffix, unpacking
from spamglove.messages import delimited, iphone_backup, json_files, stores, tables, xml_backup
from spamglove.messages.decoding import CHUNK_BYTES, text_chunks, whole_lines
from spamglove.messages.limits import BoundedExpansion, check_expansion
from spamglove.messages.objects import object_blocks
from spamglove.messages.source import Block, Source
from spamglove.text.texts import Texts

BY_SUFFIX = {f".{name}": name for name in ("csv", "tsv", "json", "jsonl", "xml", "zip", "parquet")}
BY_SUFFIX |= {".ndjson": "jsonl", ".tab": "tsv"}
BY_SUFFIX |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel")
EMPTY_NOTE = "empty files"

_BINARY = {
    rb"PK(\x03\x04|\x05\x06)": "zip",
    rb"PAR1\x15": "parquet",
    rb"\xd0\xcf\x11\xe0": "excel",
    rb"SQLite format 3\0": "sqlite",
    rb"\x37\x7f\x06[\x82\x83]": "sqlite log",
}
_XML = re.compile(r"\s*<(?:\?xml|smses|calls)\s")
_JSON = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*(?:\]\s*\Z|"[^"\n]*"\s*[,\]]))')
_DOCUMENTS = {
    "a PDF": re.compile(r"%PDF-\d"),
    "a web page": re.compile(r"\s*<(?:!doctype html|html[\s>].*\n\s*<)", re.IGNORECASE),
    "an RTF document": re.compile(r"\{\\rtf1"),
}
_CHAT_LINE = re.compile(
    r"\u200e?\[?\d+[./-]\d+[./-]\d+\.?,? \d+[:.]\d\d[^\]\n-]{0,12}(?:\]| -) (.{1,40}: )?"
)
_SAMPLE_LINES = 20


def read_blocks(raw: io.BufferedReader, source: Source) -> Iterator[Block | Texts]:
    """A source's records: named columns, or for plain lines just the texts."""
    given, named = source.options.format, BY_SUFFIX.get(format_suffix(Path(source.name)))
    if given:
        check_choice("the input format", given, INPUT_FORMATS)
    with unpacking(source.name), ExitStack() as files:
        stream = raw
        if decompress := decompressor(stream):
            packed = _on_disk(stream, files)
            unpacked = decompress(packed)
            bounded = BoundedExpansion(unpacked, packed, source.options.most_unpacked)
            stream = io.BufferedReader(bounded, CHUNK_BYTES)
        format = given or by_first_bytes(stream, _BINARY) or named
        iphone_backup.check_not_encrypted(source.name, format)
        if format == "sqlite log":
            raise InputError(f"{source.name} is only a database's log; give the database beside it")
        if format == "sqlite":
            yield from object_blocks(stores.store_records(stream, source), source)
        elif format == "parquet":
            yield from tables.parquet_blocks(_on_disk(stream, files), source)
        elif format == "excel":
            yield from tables.excel_blocks(_on_disk(stream, files), source)
        elif format == "zip":
            yield from _archive_blocks(_on_disk(stream, files), source)
        else:
            yield from _text_blocks(stream, given, named, source)


def _on_disk(stream: io.BufferedReader, files: ExitStack) -> IO[bytes]:
    """The stream as a file that can be read in any order: itself, or a nameless, private copy."""
    if isinstance(stream.raw, io.FileIO) and stream.seekable():
        return stream
    copy = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def _archive_blocks(file: IO[bytes], source: Source) -> Iterator[Block | Texts]:
    archive = zipfile.ZipFile(file)
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        yield from tables.excel_blocks(file, source)
        return
    files = [info for info in archive.infolist() if not info.is_dir()]
    # An export keeps its attachments in data/, and a Mac its own records in __MACOSX/.
    attached = ("data/", "__MACOSX/") if "messages.ndjson" in names else ("__MACOSX/",)
    files = [info for info in files if not info.filename.startswith(attached)]
    formats = {info: BY_SUFFIX.get(Path(info.filename).suffix.lower()) for info in files}
    members = [i for i in files if len(files) == 1 or formats[i] not in (None, *_BINARY.values())]
    # zipfile reads no more than a member's stated size, but bounds its memory only for these two.
    methods = {info.compress_type for info in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
    if not members or methods or any(info.flag_bits & 1 for info in members):
        raise InputError(f"{source.name} holds no readable messages, or is encrypted; unpack it")
    unpacked = sum(info.file_size for info in members)
    check_expansion(file.seek(0, 2), unpacked, source.options.most_unpacked)
    source.count("other files skipped", len(files) - len(members))
    for info in members:
        member = archive.open(info)
        if decompressor(member) or by_first_bytes(member, _BINARY):
            raise InputError(f"{source.name} holds a packed file, {info.filename}; unpack it")
        yield from _text_blocks(member, None, formats[info], source)


def _text_blocks(
    stream: Any, given: str | None, named: str | None, source: Source
) -> Iterator[Block | Texts]:
    chunks = text_chunks(stream, source)
    blank: list[bytes] = []
    for first in chunks:
        if first.strip()[:1].isalnum() or not first.decode().isspace():
            break
        blank.append(first)
    else:
        source.count(EMPTY_NOTE)
        return iter([])
    if b"\n" not in (first if source.is_stream else first[-1:]):
        first += next(chunks, b"\n")  # so that a small file's last line is in the sample
    is_clear = given and given != "json"
    format = given if is_clear else _text_format(first.decode(), given or named, source)
    chunks = chain(blank, [first], chunks)
    if format == "xml":
        return object_blocks(xml_backup.backup_records(map(bytes.decode, chunks), source), source)
    if format == "json":
        return object_blocks(json_files.json_document(map(bytes.decode, chunks), source), source)
    chunks = whole_lines(chunks, shorten=format == "lines")
    if format == "jsonl":
        return object_blocks(json_files.json_lines(chunks, source), source)
    if format == "lines":
        return map(Texts.of_lines, chunks)
    return delimited.delimited_blocks(chunks, "," if format == "csv" else "\t", source)


def _text_format(sample: str, named: str | None, source: Source) -> str:
    if _XML.match(sample):
        return "xml"
    if json_files.reads_as_json_lines(sample, source):
        return "jsonl"
    lines = sample.strip().split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    if _JSON.match(sample) and not (named == "jsonl" and len(lines[0]) > 1 and len(lines) > 1):
        return "json"
    kinds = [kind for kind, start in _DOCUMENTS.items() if start.match(sample)]
    chat = [_CHAT_LINE.match(line) for line in lines]
    if chat[0] and 4 * sum(bool(line and line[1]) for line in chat) >= len(lines):
        kinds.append("a chat exported from WhatsApp, with dates, names and your own replies")
    if kinds:
        raise InputError(
            f"{source.name} is {kinds[0]}; give the messages one a line or as CSV, "
            "or read it as it is with --input-format lines"
        )
    return named or ("tsv" if delimited.reads_as_table(sample, source.options) else "lines")
