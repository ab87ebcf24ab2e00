"""spamglove vectors train"""

from pathlib import Path
from typing import Any

import click

from spamglove.choices import CLEANINGS, DEVICES
from spamglove.cli import options
from spamglove.cli.console import progress_bars, say
from spamglove.cli.outputs import guard_outputs
from spamglove.glove.settings import Resources, Settings, parse_size
from spamglove.threads import available_threads


@click.command()
@click.argument("corpus")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUT",
    help="Stanford's text format; word2vec's for .vec and .bin.",
)
@click.option(
    "--dim", type=int, help=f"Numbers in each vector.  [default: {Settings.dim}, or as in --init]"
)
@click.option("--window", default=Settings.window, help="Words on each side that count as context.")
@click.option("--min-count", default=Settings.min_count, help="Leave out rarer words.")
@click.option("--x-max", default=Settings.x_max, help="The count at which a pair gets full weight.")
@click.option("--alpha", default=Settings.alpha, help="The exponent of the weights.")
@click.option("--epochs", default=Settings.epochs, help="Passes over the counts, in all.")
@click.option("--learning-rate", default=Settings.learning_rate, help="AdaGrad's first step.")
@options.seed_option
@click.option("--cleaning", type=click.Choice(CLEANINGS), default="markers")
@click.option("--init", metavar="NAME|PATH", help="Start from these vectors, to adapt them.")
@click.option("--resume", is_flag=True, help="Continue from OUT.checkpoint.")
@click.option("--threads", type=int, help="[default: every core]")
@click.option("--memory", default="2GB", metavar="SIZE", help="The most that the process may use.")
@click.option("--device", type=click.Choice(DEVICES), default="cpu")
def train(
    corpus: str,
    output: str,
    dim: int | None,
    cleaning: str,
    init: str | None,
    resume: bool,
    threads: int | None,
    memory: str,
    device: str,
    **settings: Any,
) -> None:
    """Train GloVe vectors on a text file, plain or compressed.

    A context window stops at the end of a line. OUT.checkpoint is written as training goes on.

    \b
    Example:
      spamglove vectors train wikipedia.txt.xz -o wiki.txt --dim 100 --memory 4GB
    """
    from spamglove.glove.corpus import pieces_of_file
    from spamglove.glove.trainer import train_glove
    from spamglove.text.cleaner import corpus_cleaner
    from spamglove.vectors.load import load_vectors

    is_device = Path(output).exists() and not Path(output).is_file()
    checkpoint = None if is_device else f"{output}.checkpoint"
    guard_outputs([output, checkpoint], [corpus, init])
    resources = Resources(
        available_threads() if threads is None else threads, parse_size(memory), device
    )
    start = load_vectors(init) if init else None
    if dim is None:
        dim = start.dim if start else Settings.dim
    with progress_bars(log=True) as progress:
        vectors, losses = train_glove(
            pieces_of_file(corpus),
            Settings(dim, **settings),
            resources,
            cleaner=corpus_cleaner(cleaning),
            init=start,
            checkpoint=Path(checkpoint) if checkpoint else None,
            resume=resume,
            progress=progress,
        )
    vectors.save(output)
    say(
        f"Wrote {len(vectors):,} vectors to {output}"
        + (f"; the last loss was {losses[-1]:.4f}" if losses else "")
    )
