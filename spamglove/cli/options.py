"""Options that several verbs share."""

import shlex
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from spamglove.choices import BLOCKS, INPUT_FORMATS, OUTPUT_FORMATS
from spamglove.cli.console import say, telling_notes

if TYPE_CHECKING:
    import pandas as pd

    from spamglove.model.scorer import Scorer

Command = TypeVar("Command", bound=Callable[..., object])

model_option = click.option(
    "--model", metavar="FILE", help="A model from `train`.  [default: the shipped model]"
)
block_option = click.option(
    "--block",
    type=click.Choice(BLOCKS),
    default="spam",
    help="Call fraud and marketing spam, or fraud alone.",
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Call a message spam above this score.  [default: the model's own]",
)
region_option = click.option(
    "--region",
    metavar="GB",
    help="The country of phone numbers without a country code.  [default: as kept with the rules]",
)
no_corrections_option = click.option(
    "--no-corrections", is_flag=True, help="Ignore corrections and sender rules."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Seed for everything random.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address."
)


def combined(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


# Their names are the fields of ReadOptions.
reader_options = combined(
    click.option(
        "--input-format",
        "format",
        type=click.Choice(INPUT_FORMATS),
        help="[default: found from the file]",
    ),
    click.option(
        "--encoding", metavar="NAME", help="Such as utf-8 or cp1252.  [default: detected]"
    ),
    click.option(
        "--text-column", metavar="NAME", help="The column of messages, by name or number."
    ),
    click.option("--include-sent", is_flag=True, help="Also read the sent messages of an export."),
)
labelled_options = combined(
    reader_options,
    click.option("--label-column", metavar="NAME", help="The column of labels, by name or number."),
)
experiment_options = combined(
    click.option(
        "--vectors",
        multiple=True,
        metavar="custom|NAME|PATH",
        help="Trained on the messages, a name such as glove.6B.50d, or a file. May be repeated.",
    ),
    click.option("--corpus", metavar="FILE", help="Unlabelled text to train vectors on as well."),
    click.option(
        "--folds",
        type=click.IntRange(2),
        default=5,
        metavar="N",
        help="Folds of the cross-validation.",
    ),
    seed_option,
    click.option("--report", metavar="OUT.html", help="Also write a self-contained page."),
    click.option(
        "--plots",
        metavar="FOLDER",
        type=click.Path(file_okay=False, writable=True),
        help="Also save the page's plots, as PNG files.",
    ),
    json_option,
)
scoring_options = combined(model_option, block_option, threshold_option)
output_options = combined(
    click.option(
        "--format",
        "output_format",
        type=click.Choice(OUTPUT_FORMATS),
        help="[default: by the suffix of -o; else a table at a terminal and CSV in a pipe]",
    ),
    click.option("-o", "--output", metavar="OUT", help="Write to this file."),
)


def chosen_format(given: str | None, output: str | None, for_a_person: bool) -> str:
    """The format that was given, or that the output's name or reader calls for."""
    from spamglove.classify.output import format_for

    return given or (format_for(output) if output else "table" if for_a_person else "csv")


def say_model(path: str | None, scorer: "Scorer") -> None:
    """Name the model and its threshold, on standard error."""
    from spamglove.model.policy import shown_threshold

    threshold = shown_threshold(scorer.policy.blocking.threshold)
    say(f"Model: {path or 'the shipped model'}, threshold {threshold}")


def labelled_messages(
    files: Sequence[str], with_shipped: bool, reading: dict[str, Any]
) -> "pd.DataFrame":
    """The messages of the files; of the shipped data too if asked, or if there are no files."""
    import pandas as pd

    from spamglove.messages.corpora import downloaded_corpora
    from spamglove.messages.labelled import read_table
    from spamglove.messages.shipped import shipped_messages
    from spamglove.messages.source import ReadOptions

    with telling_notes() as notes:
        own = read_table(files, ReadOptions(labels="required", **reading), notes) if files else None
    if own is not None and not with_shipped:
        return own
    shipped = shipped_messages(corpora := downloaded_corpora())
    sizes = shipped.groupby("source", sort=False).size()
    used = ", ".join(f"{source} ({size:,})" for source, size in sizes.items())
    lacking = "" if corpora else "; not the shipped model's four real corpora (see: make model)"
    say(f"Shipped data: {used}{lacking}")
    if own is None:
        return shipped
    return pd.concat([own, shipped], ignore_index=True)


def input_files(files: Sequence[str], texts: Sequence[str]) -> Sequence[str]:
    """With neither files nor --text, standard input, unless that is a person at a terminal."""
    if files or texts:
        return files
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError('give a file, a folder, --text "...", or - for standard input')
    return ["-"]


def reader_arguments(reading: dict[str, Any]) -> str:
    """The reader's options as they were typed, for a command that is shown to the user."""
    flags = {
        name: "--" + {"format": "input-format"}.get(name, name).replace("_", "-")
        for name in reading
    }
    return "".join(
        f" {flags[name]}" + ("" if value is True else f" {shlex.quote(value)}")
        for name, value in reading.items()
        if value
    )
