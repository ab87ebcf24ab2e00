"""spamglove classify"""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import click

from spamglove.choices import OUTCOMES
from spamglove.cli import options
from spamglove.cli.console import progress_bars, say, telling_notes, writing
from spamglove.cli.outputs import guard_outputs
from spamglove.progress import silent


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE|FOLDER|-]...")
@click.option("--text", "texts", multiple=True, help="A message. May be repeated.")
@click.option("--sender", help="Who sent --text, for the sender rules.")
@options.scoring_options
@options.region_option
@click.option("--explain", is_flag=True, help="Give the reason, in words.")
@click.option(
    "--only",
    type=click.Choice(OUTCOMES),
    multiple=True,
    help="Keep one of three sets that do not overlap. May be repeated.",
)
@click.option("--keep-columns", is_flag=True, help="Copy the input's other columns.")
@options.no_corrections_option
@options.output_options
@options.reader_options
@options.scheduler_option
def classify(
    files: Sequence[str],
    texts: Sequence[str],
    sender: str | None,
    model: str | None,
    block: str,
    threshold: float | None,
    region: str | None,
    output_format: str | None,
    explain: bool,
    only: tuple[str, ...],
    keep_columns: bool,
    no_corrections: bool,
    output: str | None,
    scheduler: str | None,
    **reading: Any,
) -> None:
    """Say which messages are spam.

    \b
    Examples:
      spamglove classify --explain --text "You won! Claim at prize-desk.top"
      spamglove classify inbox.csv backups/ -o verdicts.csv
    """
    files = options.input_files(files, texts)
    from spamglove.classify.api import Corrections
    from spamglove.classify.records import Layout
    from spamglove.classify.stream import classify_sources
    from spamglove.corrections.overrides import CorrectedScorer
    from spamglove.messages.folders import list_sources
    from spamglove.messages.read import Batch
    from spamglove.messages.source import ReadOptions

    output = None if output == "-" else output
    at_terminal = not output and sys.stdout.isatty()
    with telling_notes() as notes:
        sources = list_sources(files, notes)
        guard_outputs([output], [*sources, model])
        format = options.chosen_format(output_format, output, at_terminal)
        corrections = Corrections(model, block=block, region=region, threshold=threshold)
        corrected = CorrectedScorer(corrections.scorer) if no_corrections else corrections.current()
        options.say_model(model, corrections.scorer)
        inputs: list[str | Batch] = [Batch.of(texts, "text", sender)] if texts else []
        inputs += sources
        layout = Layout(format, keep_columns, explain, only, name_sources=len(inputs) > 1)
        how = ReadOptions(keep_columns=keep_columns, survive_bad_lines=True, **reading)
        bars = progress_bars() if sources and not at_terminal else nullcontext(silent)
        with writing(output) as write, bars as progress:
            tally = classify_sources(
                inputs, how, corrected, layout, write, notes, progress, scheduler
            )
        counts = {outcome: tally.pop(outcome, 0) for outcome in ("spam", "ham", "unsure")}
        notes.counts.update(tally if sources else {})
    if sources:
        parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
        say(f"Messages: {sum(counts.values()):,} ({parts})")
