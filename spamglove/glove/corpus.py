"""Text for the trainer, in pieces of bounded size."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spamglove.files import StrPath, open_binary
from spamglove.messages.decoding import text_chunks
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
    with open_binary(Path(path)) as stream:
        for chunk in text_chunks(stream, str(path)):
            continues = not chunk.endswith("\n")
            lines = chunk + "\n" if continues else chunk
            yield Piece(Texts.of_lines(lines.encode()), continues)
