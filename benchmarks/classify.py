"""`spamglove classify` against fastText's command line, whole process against whole process."""

import csv
import json
import shutil
import sys
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

from benchmarks.generate import messages
from benchmarks.harness import SPAMGLOVE, Inputs, Run, fastest, run, table
from benchmarks.peers import train_fasttext
from spamglove import shipped_messages

_MESSAGES, _FORMAT_MESSAGES = 3_000_000, 300_000


def classify(inputs: Inputs) -> None:
    """Three million distinct lines; ten times that; other formats; and one message."""
    lines, output = inputs.scratch / "messages.txt", inputs.scratch / "out.csv"
    peer = ["fasttext", "predict-prob", train_fasttext(shipped_messages(), inputs.scratch), lines]
    with lines.open("w", encoding="utf-8") as out:
        out.writelines(f"{text}\n" for _, text in messages(_MESSAGES))
    ours = [*SPAMGLOVE, "classify", "-o", output]
    run([*ours, inputs.uci])  # compiles
    turns = [(run(peer, stdout=output), run([*ours, lines])) for _ in range(3)]
    theirs, own = (min(runs) for runs in zip(*turns, strict=True))
    print(
        f"{lines.stat().st_size / _MESSAGES:.0f} bytes a message; the best of three turns each.\n"
    )
    table(
        ["Program", "Seconds", "Messages a second", "Speed", "Peak MB"],
        (
            (
                name,
                f"{r.seconds:.1f}",
                _rate(r, _MESSAGES),
                f"{theirs.seconds / r.seconds:.2f}x",
                f"{r.megabytes:.0f}",
            )
            for name, r in (
                ("`fasttext predict-prob`, words only", theirs),
                ("`spamglove classify`", own),
            )
        ),
    )
    larger = run([*ours, _repeated(lines, 10)])
    print(f"Ten times the lines: {larger.seconds:.0f} s and {larger.megabytes:.0f} MB.\n")
    files, rows = _write_formats(lines, inputs.scratch), []
    for path in files:
        small, large = (run([*ours, _repeated(path, times)]) for times in (1, 10))
        rows.append(
            (
                path.suffix,
                _rate(large, 10 * _FORMAT_MESSAGES),
                f"{small.megabytes:.0f}",
                f"{large.megabytes:.0f}",
            )
        )
    table(["Input", "Messages a second", "Peak MB, 300,000", "Peak MB, 3 million"], rows)
    commands = {
        '`spamglove classify --text "..."`': [*SPAMGLOVE, "classify", "--text", "Lunch at 12?"],
        '`python -c "import sklearn.svm"`': [sys.executable, "-c", "import sklearn.svm"],
    }
    table(
        ["Command", "Seconds"],
        ((name, f"{fastest(c, 5).seconds:.2f}") for name, c in commands.items()),
    )


def _rate(done: Run, count: int) -> str:
    return f"{round(count / done.seconds, -3):,.0f}"


def _write_formats(lines: Path, folder: Path) -> list[Path]:
    """The bodies of the same messages in each streamed format."""
    with lines.open(encoding="utf-8") as source:
        texts = [line[:-1] for line in islice(source, _FORMAT_MESSAGES)]
    paths = [folder / f"body.{suffix}" for suffix in ("txt", "csv", "jsonl", "xml")]
    paths[0].write_text("\n".join(texts) + "\n", "utf-8")
    with paths[1].open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(enumerate(texts))
    paths[2].write_text(
        "".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in enumerate(texts)), "utf-8"
    )
    fields = 'address="+15555550100" type="1" date="1700000000000"'
    paths[3].write_text("".join(f"<sms {fields} body={quoteattr(t)} />\n" for t in texts), "utf-8")
    return paths


def _repeated(body: Path, times: int) -> Path:
    for old in body.parent.glob("whole.*"):
        old.unlink()
    head, tail = {".csv": (b"id,text\n", b""), ".xml": (b"<smses>\n", b"</smses>\n")}.get(
        body.suffix, (b"", b"")
    )
    with body.with_stem("whole").open("wb") as out:
        out.write(head)
        for _ in range(times):
            with body.open("rb") as source:
                shutil.copyfileobj(source, out)
        out.write(tail)
    return body.with_stem("whole")
