"""spamglove train"""

import shlex
import time
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import click

from spamglove.choices import CLASSIFIERS, CLEANINGS, CUSTOM, FEATURES, WEIGHTINGS
from spamglove.cli import options
from spamglove.cli.console import print_json, progress_bars, say
from spamglove.cli.outputs import check_writable, guard_outputs
from spamglove.cli.results import print_summary, write_reports
from spamglove.errors import InputError
from spamglove.messages.source import Notes


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--with-shipped",
    is_flag=True,
    help="Build on the shipped model; with another recipe, add its messages to the files.",
)
@click.option(
    "--features",
    type=click.Choice(FEATURES),
    default="hybrid",
    help="Word vectors beside n-grams and link structure, or alone.",
)
@click.option("--classifier", type=click.Choice(CLASSIFIERS), default="linear-svm")
@click.option(
    "--cleaning",
    type=click.Choice(CLEANINGS),
    default="markers",
    help="Leave a marker for each link and number, or nothing.",
)
@click.option(
    "--weighting",
    type=click.Choice(WEIGHTINGS),
    help="What words weigh.  [default: evidence with --features glove, else mean]",
)
@click.option(
    "-C",
    "--strength",
    "C",
    type=click.FloatRange(0, min_open=True),
    metavar="X",
    help="How tightly the classifier fits, as scikit-learn's C.  [default: by the classifier]",
)
@click.option("--adapt", is_flag=True, help="Train pretrained vectors further on the messages.")
@click.option(
    "--max-false-positive-rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="RATE",
    help="Block at most this share of your ham, such as 0.01, instead of minimising cost.",
)
@options.experiment_options
@click.option("-o", "--output", metavar="MODEL", help="[default: a new file under ./models/]")
@options.labelled_options
def train(
    files: Sequence[str],
    with_shipped: bool,
    vectors: Sequence[str],
    folds: int,
    report: str | None,
    plots: str | None,
    as_json: bool,
    output: str | None,
    **settings: Any,
) -> None:
    """Cross-validate a filter, train it on everything, and save it.

    With no file, it trains on the shipped messages. Several --vectors are joined.

    \b
    Examples:
      spamglove train
      spamglove train mine.csv --with-shipped -o mine.npz
    """
    from spamglove.estimators.spam_filter import SpamFilter
    from spamglove.evaluation.adapting import try_adapting
    from spamglove.evaluation.tables import thresholds
    from spamglove.evaluation.validation import cross_validate
    from spamglove.messages.folders import list_sources
    from spamglove.model.storage.archive import shipped_model_path

    recipe = {name: settings.pop(name) for name in SpamFilter().get_params() if name in settings}
    spam_filter = SpamFilter(list(vectors) or CUSTOM, **recipe)
    is_shipped_recipe = spam_filter.recipe().is_shipped_recipe  # checked before any file is read
    adapts = spam_filter.with_shipped = with_shipped and bool(files) and is_shipped_recipe
    if output and Path(output).resolve() == shipped_model_path().resolve():
        raise InputError(f"{output} is the shipped model; choose another name, or run: make model")
    guard_outputs([output, report], [*list_sources(files, Notes()), *vectors, recipe["corpus"]])
    if not output:  # find out now, not after training, whether the folder can be written
        check_writable(Path(_new_model_path() if Path("models").exists() else "models"))
    messages = options.labelled_messages(files, with_shipped and not adapts, settings)
    run = try_adapting if adapts else partial(cross_validate, fit_all=True)
    with progress_bars() as progress:
        result = run(spam_filter, messages, folds=folds, progress=progress)
    assert result.model is not None
    output = output or _new_model_path()
    result.model.save(output)
    limits = result.model.scorer_.policy.blocking
    if as_json:
        print_json(result.summary | {"model": output, "threshold": limits.threshold})
    else:
        whose = " your" if files and with_shipped else ""
        print_summary(result.summary, f"{folds}-fold cross-validation on{whose}")
        print(thresholds(limits), flush=True)
    write_reports(result, report, plots)
    say(f"Saved {output}. Use it with:")
    say(f'  spamglove classify --model {shlex.quote(output)} --text "..."')


def _new_model_path() -> str:
    Path("models").mkdir(exist_ok=True)
    stem = time.strftime("spamglove-%Y%m%d-%H%M%S")
    paths = (Path("models", f"{stem}{f'-{number}' if number else ''}.npz") for number in count())
    return str(next(path for path in paths if not path.exists()))
