"""`spamglove classify` against fastText's command line, whole process against whole process."""

import csv
import json
import os
import shlex
import shutil
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pandas as pd

from benchmarks.generate import distinct_copies, enciphered, on_one_line, real_messages
from benchmarks.harness import SPAMGLOVE, Inputs, Run, run, table
from benchmarks.peers import train_fasttext
from spamglove import read_messages, shipped_messages

_MESSAGES, _TURNS = 3_000_000, 3
_FAST_SETTING = "-dim 16 -wordNgrams 2 -bucket 200000".split()


def classify(inputs: Inputs) -> None:
    """Three million lines on one core and on two, and then ten times as many."""
    corpora, lines = inputs.need("corpora"), inputs.scratch / "messages.txt"
    model = train_fasttext(shipped_messages(corpora), inputs.scratch, *_FAST_SETTING)
    real = list(real_messages(corpora)["text"])
    unseen = list(on_one_line(read_messages(inputs.need("check") / "study")["text"]))
    kinds = {
        "Real, not in training": distinct_copies(unseen, _MESSAGES),
        "Few known words": enciphered(distinct_copies(real, _MESSAGES)),
        "Real": distinct_copies(real, _MESSAGES),
    }
    _ours(inputs.uci, 1, inputs.scratch / "out")  # compiles

    def rows(kind: str) -> Iterable[list[str]]:
        _write_lines(lines, kinds[kind])
        for kept, cores in product((True, False) if kind == "Real" else (True,), (1, 2)):
            output = inputs.scratch / "out" if kept else Path(os.devnull)
            best = _best_of_turns(
                {
                    "fastText": partial(_fasttext, model, _shares(lines, cores), kept),
                    "spamglove": partial(_ours, lines, cores, output),
                }
            )
            theirs, own = (done.seconds for done in best.values())
            size = f"{lines.stat().st_size / _MESSAGES:.0f}"
            times = f"{theirs:.1f}", f"{own:.1f}", f"{theirs / own:.2f}x"
            title = kind if kept else f"{kind}, output discarded"
            yield [title, size, str(cores), *times, f"{best['spamglove'].megabytes:.0f}"]

    header = ["Messages", "Bytes each", "Cores", "fastText, s", "spamglove, s", "Speed", "Peak MB"]
    table(header, (row for kind in kinds for row in rows(kind)))
    larger = inputs.scratch / "larger.txt"
    with larger.open("wb") as out:
        for _ in range(10):
            with lines.open("rb") as source:
                shutil.copyfileobj(source, out)
    print(f"Ten times the real lines: {_ours(larger, 2, Path(os.devnull)).megabytes:.0f} MB.\n")


def formats(inputs: Inputs) -> None:
    """The same three million real messages in each streamed format."""
    texts = list(distinct_copies(list(real_messages(inputs.need("corpora"))["text"]), _MESSAGES))
    paths = _write_formats(texts, inputs.scratch)
    _ours(inputs.uci, 1, inputs.scratch / "out")
    one, two = (
        _best_of_turns(
            {name: partial(_ours, path, cores, Path(os.devnull)) for name, path in paths.items()}
        )
        for cores in (1, 2)
    )

    def cells(runs: Mapping[str, Run], name: str) -> tuple[str, str]:
        return f"{runs[name].seconds:.1f}", f"{runs[name].seconds / runs['Lines'].seconds:.2f}"

    table(
        ["Input", "One core, s", "Against lines", "Two cores, s", "Against lines", "Peak MB"],
        ((n, *cells(one, n), *cells(two, n), f"{two[n].megabytes:.0f}") for n in paths),
    )


def _best_of_turns(programs: Mapping[str, Callable[[], Run]]) -> dict[str, Run]:
    """Taking turns spreads a machine's slow spells over all the programs."""
    turns = [{name: program() for name, program in programs.items()} for _ in range(_TURNS)]
    return {name: min(turn[name] for turn in turns) for name in programs}


def _pinned(cores: int) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]


def _ours(messages: Path, cores: int, output: Path) -> Run:
    return run([*_pinned(cores), *SPAMGLOVE, "classify", messages], stdout=output)


def _fasttext(model: Path, shares: list[Path], kept: bool) -> Run:
    """Its command uses one core, so each core gets a process and a share of the lines."""
    output = "{}.out" if kept else os.devnull
    command = f"fasttext predict-prob {shlex.quote(str(model))} {{}} > {output}"
    for share in shares:
        Path(f"{share}.out").unlink(missing_ok=True)
    listed = model.with_name("shares.txt")
    listed.write_text("".join(f"{share}\n" for share in shares))
    each = ["xargs", "-P", len(shares), "-I", "{}", "sh", "-c", command]
    return run([*_pinned(len(shares)), *each], stdin=listed)


def _shares(lines: Path, count: int) -> list[Path]:
    every_line = lines.read_bytes().splitlines(keepends=True)
    paths = [lines.with_stem(f"share-{number}") for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(b"".join(every_line[number::count]))
    return paths


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(f"{line}\n" for line in lines)


def _write_formats(texts: list[str], folder: Path) -> dict[str, Path]:
    lines, comma, objects, parquet, backup = (
        folder / f"messages.{suffix}" for suffix in ("txt", "csv", "jsonl", "parquet", "xml")
    )
    _write_lines(lines, texts)
    with comma.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([("id", "text"), *enumerate(texts)])
    _write_lines(objects, (json.dumps({"id": i, "text": text}) for i, text in enumerate(texts)))
    pd.DataFrame({"id": range(len(texts)), "text": texts}).to_parquet(parquet)
    fields = 'address="+15555550100" type="1" date="1700000000000"'
    elements = (f"<sms {fields} body={quoteattr(text)} />" for text in texts)
    _write_lines(backup, ["<smses>", *elements, "</smses>"])
    return {"Lines": lines, "CSV": comma, "JSON Lines": objects, "Parquet": parquet, "XML": backup}
