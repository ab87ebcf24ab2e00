"""Parse GloVe, word2vec and fastText files, a block of rows at a time."""

import base64
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from spamglove.errors import InputError
from spamglove.threads import ordered_map

ParsedRows = tuple[list[str], np.ndarray]

_BLOCK_BYTES, _SAMPLE_BYTES = 4 << 20, 4096
_LONGEST_LINE = 1 << 20
_LARGEST_DIM = 10_000
_HEADER = re.compile(rb"(\d{1,12}) (\d{1,12})")
_DL4J_HEADER = re.compile(rb"(\d{1,12}) (\d{1,12}) \d+")  # the third number counts documents
_NOT_IN_TEXT = re.compile(rb"[\0-\x08\x80-\xff]")
_NUMBER = re.compile(rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_LINE_END = b" \r\n"


def parse_vectors(stream: IO[bytes], name: str, doubts: list[str]) -> Iterator[ParsedRows]:
    """The words and float32 rows of a file. Stopping early leaves the rest unread.

    Whatever suggests damage, without proving it, is added to `doubts`.
    """
    first = stream.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    second = stream.readline(_LONGEST_LINE)
    in_base64 = bool(_DL4J_HEADER.fullmatch(first.rstrip(_LINE_END))) and second.startswith(b"B64:")
    header = (_DL4J_HEADER if in_base64 else _HEADER).fullmatch(first.rstrip(_LINE_END))
    dim = int(header[2]) if header else _trailing_numbers(_spaced(first).rstrip(_LINE_END))
    if not 0 < dim <= _LARGEST_DIM:
        raise InputError(
            f"{name}, line 1: expected a word and its numbers, found {first[:40]!r}; "
            "give a GloVe, word2vec or fastText .vec file"
        )
    start, line = (second, 2) if header else (first + second, 1)
    first_row = second if header else first
    reads_as_text = _trailing_numbers(_spaced(first_row).rstrip(_LINE_END)) >= dim
    start += stream.read(_SAMPLE_BYTES)
    if not reads_as_text and _NOT_IN_TEXT.search(start):
        blocks = _binary_blocks(stream, start, name, dim)
    else:
        text = _text_blocks(stream, start, line, doubts)
        if _spaced(first_row.strip()) != first_row.strip():
            text = ((line, _spaced(block)) for line, block in text)
        blocks = ordered_map(partial(_parse_text, name, dim), text)
    count = 0
    for words, rows in blocks:
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            raise InputError(f"{name}: the vector of {words[finite.argmin()]!r} is not finite")
        count += len(words)
        yield list(map(_from_base64, words)) if in_base64 else words, rows
    if count == 0 or (header and count != int(header[1])):
        promised = f" of the {int(header[1]):,} its header gives" if header else ""
        raise InputError(f"{name} holds {count:,} vectors{promised}; get the file again")


def _trailing_numbers(line: bytes) -> int:
    fields = line.split(b" ")[1:]
    return next(
        (i for i, field in enumerate(fields[::-1]) if not _NUMBER.fullmatch(field)), len(fields)
    )


def _spaced(lines: bytes) -> bytes:
    """Some programs put tabs between the fields, or line them up with spaces."""
    return re.sub(rb"[ \t]{2,}|\t", b" ", lines)


def _from_base64(word: str) -> str:
    try:
        return base64.b64decode(word.removeprefix("B64:"), validate=True).decode(errors="replace")
    except ValueError:
        return word


def _text_blocks(
    stream: IO[bytes], start: bytes, line: int, doubts: list[str]
) -> Iterator[tuple[int, bytes]]:
    ends_line = True
    while block := b"".join([start, stream.read(_BLOCK_BYTES), stream.readline(_LONGEST_LINE)]):
        yield line, block
        start, ends_line = b"", block.endswith(b"\n")
        line += int(np.count_nonzero(np.frombuffer(block, "B") == ord("\n")))
    if not ends_line:
        doubts.append(f"line {line} has no newline, so the file may be cut off in its last number")


def _parse_text(name: str, dim: int, numbered_block: tuple[int, bytes]) -> ParsedRows:
    first_line, block = numbered_block
    try:
        return _parse_regular(block, dim)
    except pa.ArrowInvalid:  # a word that holds spaces, or a fault to locate
        return _parse_by_line(block, name, dim, first_line)


def _parse_regular(block: bytes, dim: int) -> ParsedRows:
    numbers = [str(column) for column in range(dim)]
    types = {"word": pa.string(), **dict.fromkeys(numbers, pa.float32())}
    if block.endswith((b" \n", b" \r\n")):  # as fastText and word2vec write
        types["nothing"] = pa.null()
    table = pa.csv.read_csv(
        pa.py_buffer(block),
        pa.csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(block) + 1),
        pa.csv.ParseOptions(delimiter=" ", quote_char=False),
        pa.csv.ConvertOptions(column_types=types, null_values=[""] if "nothing" in types else []),
    )
    if any(table[number].null_count for number in numbers):
        raise pa.ArrowInvalid("an empty field")
    rows = np.empty((dim, len(table)), np.float32)
    for row, number in zip(rows, numbers, strict=True):
        row[:] = np.from_dlpack(table[number].combine_chunks())
    return table["word"].to_pylist(), np.ascontiguousarray(rows.T)


def _parse_by_line(block: bytes, name: str, dim: int, first_line: int) -> ParsedRows:
    words, rows = [], []
    for number, line in enumerate(block.split(b"\n"), first_line):
        if not (line := line.rstrip(_LINE_END)):
            continue
        word, *fields = line.rsplit(b" ", dim)
        try:
            if len(fields) < dim or _may_be_a_number_too_many(word, fields):
                raise ValueError
            rows.append([float(field) for field in fields])
        except ValueError:
            start = line.partition(b" ")[0][:40].decode(errors="replace")
            raise InputError(
                f"{name}, line {number}: found {_trailing_numbers(line)} numbers after {start!r}, "
                f"but rows have {dim}; either a word ends in a number, so join its parts, or the "
                "file is cut off or damaged, so get it again"
            ) from None
        words.append(word.decode(errors="replace"))
    with np.errstate(over="ignore"):
        return words, np.array(rows, np.float32).reshape(-1, dim)


def _may_be_a_number_too_many(word: bytes, fields: list[bytes]) -> bool:
    """The 66 of "route 66" is plainly no part of a vector of fractions."""
    last = word.partition(b" ")[2].rpartition(b" ")[2]
    return bool(_NUMBER.fullmatch(last)) and not (last.isdigit() and b"." in fields[0])


def _binary_blocks(
    stream: IO[bytes], start_bytes: bytes, name: str, dim: int
) -> Iterator[ParsedRows]:
    rest = b""
    for more in chain([start_bytes], iter(partial(stream.read, _BLOCK_BYTES), b"")):
        block, start, words, rows = rest + more, 0, [], []
        while 0 <= (space := block.find(b" ", start)) < len(block) - 4 * dim:
            words.append(block[start:space].lstrip(b"\n").decode(errors="replace"))
            start = space + 1 + 4 * dim
            rows.append(block[space + 1 : start])
        rest = block[start:]
        if len(rest) > _LONGEST_LINE:
            break
        yield words, np.frombuffer(b"".join(rows), "<f4").reshape(-1, dim)
    if rest.strip():
        raise InputError(f"{name} ends inside a vector; get the file again")
