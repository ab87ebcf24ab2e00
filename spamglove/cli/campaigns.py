"""spamglove campaigns"""

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from spamglove.choices import MOST_TO_LABEL
from spamglove.cli import options
from spamglove.cli.console import progress_bars, say, telling_notes, writing
from spamglove.cli.outputs import guard_outputs
from spamglove.errors import InputError

_MOST_IN_A_TABLE = 50


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE|FOLDER|-...")
@click.option(
    "--to-label",
    type=click.IntRange(1, MOST_TO_LABEL),
    metavar="N",
    help="Write the N messages most worth labelling instead, as a CSV for `train`.",
)
@options.scoring_options
@options.region_option
@options.no_corrections_option
@options.output_options
@options.reader_options
def campaigns(
    files: Sequence[str],
    to_label: int | None,
    model: str | None,
    block: str,
    threshold: float | None,
    region: str | None,
    no_corrections: bool,
    output_format: str | None,
    output: str | None,
    **reading: Any,
) -> None:
    """Group messages into campaigns, whatever names, codes and hosts vary.

    \b
    Examples:
      spamglove campaigns gateway.csv
      spamglove campaigns gateway.csv --to-label 300 -o labels.csv
    """
    import pyarrow as pa

    from spamglove.campaigns.log import read_log
    from spamglove.campaigns.output import as_records, as_terminal_table
    from spamglove.campaigns.summary import summarise
    from spamglove.campaigns.to_label import choose_to_label
    from spamglove.classify.api import Corrections
    from spamglove.corrections.overrides import CorrectedScorer
    from spamglove.corrections.senders import checked_region
    from spamglove.messages.folders import list_sources
    from spamglove.messages.read import check_not_empty, read_batches
    from spamglove.messages.source import ReadOptions

    pa.set_memory_pool(pa.system_memory_pool())  # its own would not reuse what NumPy has freed
    output = None if output == "-" else output
    format = options.chosen_format(output_format, output, sys.stdout.isatty() and not to_label)
    if to_label and format == "table":
        raise click.UsageError("--to-label writes a file to fill in; leave out --format table")
    with telling_notes() as notes, progress_bars() as progress:
        sources = list_sources(files, notes)
        guard_outputs([output], [*sources, model])
        if to_label and output:
            _keep_labels(output)
        corrections = Corrections(model, block=block, region=region, threshold=threshold)
        corrected = CorrectedScorer(corrections.scorer) if no_corrections else corrections.current()
        options.say_model(model, corrections.scorer)
        how = ReadOptions(**reading)
        batches = chain.from_iterable(read_batches(path, how, notes) for path in sources)
        region = checked_region(region) if no_corrections else corrections.region
        log = read_log(batches, corrected, region, progress)
        check_not_empty(sources, notes)
    table = choose_to_label(log, to_label) if to_label else summarise(log)
    with writing(output) as write:
        if format == "table":
            write(as_terminal_table(table[:_MOST_IN_A_TABLE]))
        else:
            for data in as_records(table, format):
                write(data)
    count = log.groups.max(initial=-1) + 1
    say(f"Messages: {len(log.groups):,}; groups: {count:,}")
    if to_label:
        say("Fill in the labels, and give the file to: train --with-shipped")
    elif format == "table" and count > _MOST_IN_A_TABLE:
        say(f"These are the {_MOST_IN_A_TABLE} largest; --format csv or -o gives them all.")


def _keep_labels(output: str) -> None:
    """Running the same command again must not wipe out an hour of labelling."""
    if Path(output).is_file() and Path(output).stat().st_size:
        raise InputError(f"{output} exists and may hold your labels; remove it, or name another")
