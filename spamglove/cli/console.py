"""What commands print: results on standard output, and everything else on standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, TYPE_CHECKING

from spamglove.files import atomic_write
from spamglove.messages.source import Notes
from spamglove.messages.terminal import printable
from spamglove.progress import Progress

if TYPE_CHECKING:
    import pandas as pd


def say(message: str) -> None:
    """One line on standard error."""
    print(printable(message).replace("\n", " "), file=sys.stderr, flush=True)


@contextmanager
def telling_notes() -> Iterator[Notes]:
    """Notes for a reader. Its guesses and columns are told at once, and its counts at the end."""
    say_once = cache(say)
    notes = Notes(
        on_guess=lambda guess: say_once(f"Note: {guess}"),
        on_column=lambda name: say_once(f"Text column: {name[:100]!r}"),
    )
    yield notes
    for what, count in (+notes.counts).items():
        say(f"Note: {what}: {count:,}")


def print_json(result: object) -> None:
    """One JSON object."""
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(table: "pd.DataFrame", labels: int = 1) -> None:
    """A table whose first `labels` columns are names and the rest figures. No cell is ever cut."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=None, pad_edge=False)
    for index, name in enumerate(table.columns):
        shown.add_column(Text(printable(str(name))), justify="left" if index < labels else "right")
    for row in table.itertuples(index=False):
        shown.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=10_000).print(shown)
    print()


@contextmanager
def writing(output: str | None) -> Iterator[Callable[[bytes], object]]:
    """A function that writes to the file, atomically, or at once to standard output."""
    if output and output != "-":
        with atomic_write(output) as stream:
            yield stream.write
        return
    out: IO[bytes] = sys.stdout.buffer
    on_terminal = out.isatty()

    def write(data: bytes) -> None:
        out.write(printable(data.decode()).encode() if on_terminal else data)
        out.flush()

    yield write


@contextmanager
def progress_bars(log: bool = False) -> Iterator[Progress]:
    """A bar for each stage at a terminal. Elsewhere, with `log`, a line for each finished step."""
    if not sys.stderr.isatty():
        yield (
            lambda stage, done, note: (
                say(f"{stage} {done:.0%} {note}") if log and (done == 1 or "loss" in note) else None
            )
        )
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description:<17}",
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        "{task.fields[note]}",
    )
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bars:

        def report(stage: str, done: float | None, note: str) -> None:
            if stage not in tasks:
                for earlier in tasks.values():
                    bars.update(earlier, total=1, completed=1)
                tasks[stage] = bars.add_task(stage, total=None if done is None else 1, note=note)
            bars.update(tasks[stage], completed=done or 0, note=note)

        yield report
