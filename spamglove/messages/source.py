"""What every reader is given, and what it gives back."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

BLOCK_ROWS = 8000
NO_TEXT_NOTE = "messages without text, such as photos, skipped"
LEAST_FOR_PYARROW = 50_000  # bytes in a chunk; for fewer, it is not worth starting


@dataclass(frozen=True)
class ReadOptions:
    """How to read message files. By default everything is found from the file."""

    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None  # a name, or a number from 1
    label_column: str | None = None
    include_sent: bool = False
    labels: str = "ignored"  # or "optional", or "required"
    keep_columns: bool = False
    survive_bad_lines: bool = False  # in a stream, which cannot be mended and read again
    most_unpacked: int | None = None  # bytes


@dataclass
class Notes:
    """What the user should know of a reading.

    `counts` tallies what was skipped or mended. A stream may never end, so a guess goes to
    `on_guess`, and the name of a column of texts to `on_column`, at once. `on_names` gets all the
    columns' names, before one is chosen.
    """

    on_guess: Callable[[str], object] = lambda guess: None
    on_column: Callable[[str], object] = lambda name: None
    on_names: Callable[[list[str]], object] = lambda names: None
    counts: Counter[str] = field(default_factory=Counter)

    def warn_of_counts(self) -> None:
        """A warning for each count, which the command line prints as a note."""
        for what, count in (+self.counts).items():
            warnings.warn(f"{what}: {count:,}", stacklevel=3)


@dataclass(frozen=True)
class Source:
    """A file that is being read."""

    name: str
    options: ReadOptions = field(default_factory=ReadOptions)
    notes: Notes = field(default_factory=Notes)
    is_stream: bool = False

    def count(self, what: str, number: int = 1) -> None:
        """Tally something that was skipped or mended."""
        self.notes.counts[what] += number


class Fault(NamedTuple):
    """Why a record has no text to score, and what to show in its place."""

    reason: str
    shown: str


@dataclass
class Block:
    """Consecutive records of a file. A column is made only when it is asked for, by its index.

    `faults` takes the index of the column of texts. `skipped` lists records that are no messages.
    """

    names: list[str]
    size: int
    column: Callable[[int], Sequence[str]]
    faults: Callable[[int], dict[int, Fault]] = lambda index: {}
    skipped: Sequence[int] = ()
