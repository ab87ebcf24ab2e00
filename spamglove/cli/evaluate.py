"""spamglove evaluate"""

from collections.abc import Sequence
from typing import Any

import click

from spamglove.cli import options
from spamglove.cli.console import print_json, say
from spamglove.cli.results import print_summary


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.scoring_options
@click.option("--include-seen", is_flag=True, help="Also score messages that the model trained on.")
@options.json_option
@options.labelled_options
def evaluate(
    files: Sequence[str],
    model: str | None,
    block: str,
    threshold: float | None,
    include_seen: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score a model on labelled messages, at a few thresholds. Corrections are not applied.

    \b
    Example:
      spamglove evaluate labelled.csv --model mine.npz
    """
    from spamglove.evaluation import validation
    from spamglove.evaluation.metrics import by_threshold
    from spamglove.model.scorer import Scorer

    scorer = Scorer.load(model, block, threshold)
    messages = options.labelled_messages(files, False, reading)
    result = validation.evaluate(scorer, messages, include_seen=include_seen)
    options.say_model(model, scorer)
    used = scorer.policy.blocking.threshold
    summary = result.summary | {"by_threshold": by_threshold(result.predictions, used)}
    if result.unclear:
        say(f"Note: plain spam left out, as it may or may not be fraud: {result.unclear:,}")
    if as_json:
        print_json(summary | {"threshold": used, "excluded": result.excluded})
    else:
        print_summary(summary, "Scored")
        print(f"Excluded as training messages or near-copies of them: {result.excluded:,}")
