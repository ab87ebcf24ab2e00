"""What the benchmarks share: their inputs, timing, and printing."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

SPAMGLOVE = [sys.executable, "-m", "spamglove"]
UCI = Path(__file__).parent.parent / "data" / "uci-sms.tsv"


class Skipped(Exception):
    """A section lacks an input or a peer."""


@dataclass(frozen=True)
class Inputs:
    """The files given on the command line, and a scratch folder."""

    scratch: Path
    uci: Path
    corpora: Path | None
    check: Path | None
    glove: Path | None
    corpus: Path | None
    stanford: Path | None
    plots: Path | None

    def need(self, name: str) -> Path:
        """An input that the section cannot do without."""
        if (path := getattr(self, name)) is None:
            raise Skipped(f"needs --{name}")
        return Path(path)

    def save_plot(self, figure: Any, name: str) -> None:
        """Keep a figure, if a folder for them was given."""
        if self.plots:
            figure.savefig(self.plots / name, dpi=110)


class Run(NamedTuple):
    """A whole process's wall time and peak memory, and what it printed."""

    seconds: float
    megabytes: float
    output: str


def run(command: Sequence[object], stdin: Path | None = None, stdout: Path | None = None) -> Run:
    """Run a command under GNU time, whose memory figure leaves this process out."""
    line = shlex.join(["/usr/bin/time", "-f", "%M", *map(str, command)])
    for sign, path in (("<", stdin), (">", stdout)):
        line += f" {sign} {shlex.quote(str(path))}" if path else ""
    if stdout and stdout.is_file():
        stdout.unlink()  # or the last turn's output would be thrown away on the clock
    start = time.perf_counter()
    done = subprocess.run(line, shell=True, capture_output=True, text=True, errors="replace")
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{line} failed:\n{done.stderr[-2000:]}")
    return Run(seconds, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)


def fastest(command: Sequence[object], times: int = 3, **streams: Path) -> Run:
    """The quickest of a few runs."""
    return min(run(command, **streams) for _ in range(times))


def seconds(work: Callable[[], Any], times: int = 1) -> float:
    """The least time that a call takes."""
    best = float("inf")
    for _ in range(times):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
