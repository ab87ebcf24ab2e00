"""Text for the trainer, in pieces of bounded size."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spamglove.files import StrPath, open_binary
from spamglove.messages.decoding import CHUNK_BYTES, text_chunks
from spamglove.messages.source import Notes, Source
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens


class Piece(NamedTuple):
    """Some lines of a corpus. A context window never reaches past the end of a line."""

    lines: Texts | Tokens  # as tokens if they are cleaned already
    continues: bool = False  # the last line goes on in the next piece


def pieces_of_texts(texts: Iterable[str] | Texts) -> Iterator[Piece]:
    """A corpus with one line for each text."""
    return map(Piece, Texts.of(texts).batches())


def pieces_of_file(path: StrPath) -> Iterator[Piece]:
    """A text file, plain or compressed, whose lines may be of any length."""
    source, rest = Source(str(path), notes=Notes(on_guess=warnings.warn)), b""
    with open_binary(Path(path)) as stream:
        for chunk in text_chunks(stream, source):
            chunk = rest + chunk
            cut = chunk.rfind(b"\n") + 1 or chunk.rfind(b" ") + 1
            cut = cut or (len(chunk) if len(chunk) >= CHUNK_BYTES else 0)
            chunk, rest = chunk[:cut], chunk[cut:]
            if chunk:
                yield _piece(chunk)
    if rest:
        yield _piece(rest)
    source.notes.warn_of_counts()


def _piece(text: bytes) -> Piece:
    continues = not text.endswith(b"\n")
    return Piece(Texts.of_lines(text + b"\n" if continues else text), continues)
