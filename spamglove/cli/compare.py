"""spamglove compare"""

import json
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from spamglove.choices import COMPARED_CLASSIFIERS, COMPARED_FEATURES, CUSTOM
from spamglove.cli import options
from spamglove.cli.console import print_json, print_table, progress_bars, say
from spamglove.cli.outputs import guard_outputs
from spamglove.cli.results import write_reports
from spamglove.messages.source import Notes
from spamglove.messages.terminal import printable

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.experiment_options
@click.option(
    "--features",
    type=click.Choice(COMPARED_FEATURES),
    multiple=True,
    help="Only rows with these features. May be repeated.",
)
@click.option(
    "--classifier",
    "classifiers",
    type=click.Choice(COMPARED_CLASSIFIERS),
    multiple=True,
    help="Only rows with this classifier. May be repeated.",
)
@click.option("--baselines", is_flag=True, help="Add counts, TF-IDF, LSA, word2vec and fastText.")
@click.option("--lstm", is_flag=True, help="Add a small LSTM.")
@click.option("--test", metavar="FILE", help="Also train on everything, and judge by this file.")
@options.labelled_options
@options.scheduler_option
def compare(
    files: Sequence[str],
    vectors: Sequence[str],
    corpus: str | None,
    folds: int,
    seed: int,
    report: str | None,
    plots: str | None,
    features: Sequence[str],
    classifiers: Sequence[str],
    as_json: bool,
    baselines: bool,
    lstm: bool,
    test: str | None,
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Set custom against pretrained vectors, and classifiers against each other.

    With no file, it uses the shipped messages. With no --vectors, it sets custom vectors against
    glove.6B.50d if that has been downloaded.

    \b
    Example:
      spamglove compare mine.csv --vectors custom --vectors glove.6B.50d --report out.html
    """
    from spamglove.evaluation import comparison, tables
    from spamglove.messages.folders import list_sources

    guard_outputs([report], [*list_sources(files, Notes()), *vectors, corpus, test])
    messages = options.labelled_messages(files, False, reading)
    tested = options.labelled_messages([test], False, reading) if test else None
    settings: dict[str, Any] = {
        "corpus": corpus,
        "folds": folds,
        "seed": seed,
        "scheduler": scheduler,
    }
    vectors = list(dict.fromkeys(vectors)) or _default_vectors()
    with progress_bars() as progress:
        result = comparison.compare(
            messages,
            vectors,
            features=features,
            classifiers=classifiers,
            baselines=baselines,
            lstm=lstm,
            test=tested,
            progress=progress,
            **settings,
        )
    start = shlex.join(["spamglove", "train", *files]) + options.reader_arguments(reading)
    command = f"{start} {result.command}"
    if as_json:
        curve = json.loads(result.curve.to_json(orient="records"))
        print_json(
            {
                "messages": len(messages),
                "answers": result.answers,
                "differences": result.differences.to_dict("records"),
                "rows": _nested(result.rows),
                "learning_curve": curve,
                "advice": result.advice,
                "command": command,
            }
        )
    else:
        if result.answers:
            print("Custom or pretrained?", *map(printable, result.answers), "", sep="\n")
            print_table(tables.differences(result.differences), labels=3)
        print(f"{result.basis} Cost is 2 x blocked + missed.\n")
        print_table(tables.candidates(result.rows), labels=3)
        if not result.curve.empty:
            print("F1 by the number of labelled messages:\n")
            print_table(tables.curve(result.curve), labels=3)
        print(f"{result.advice}\n  {command}", flush=True)
    write_reports(result, report, plots)


def _default_vectors() -> list[str]:
    from spamglove.vectors.download import NAMES, downloaded

    found = [name for name in NAMES if downloaded(name)][:1]
    if not found:
        say(
            "Note: to compare with pretrained vectors, first run: "
            f"spamglove vectors download {NAMES[0]}"
        )
    return [CUSTOM, *found]


def _nested(rows: "pd.DataFrame") -> list[dict[str, Any]]:
    """The rows with their figures under `metrics`, and under `test` for the second corpus."""
    own = ["vectors", "features", "classifier", "f1_low", "f1_high", "differs_from_best"]
    own += ["recommended", "coverage", "train_seconds", "messages_a_second"]
    nested = []
    for row in json.loads(rows.to_json(orient="records")):
        entry = {name: row.pop(name) for name in own}
        test = {
            name.removeprefix("test_"): row.pop(name)
            for name in list(row)
            if name.startswith("test_")
        }
        nested.append(entry | {"metrics": row} | ({"test": test} if test else {}))
    return nested
