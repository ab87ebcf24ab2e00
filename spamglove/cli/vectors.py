"""spamglove vectors"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spamglove.choices import MAP_METHODS, VECTOR_FORMATS
from spamglove.cli import options
from spamglove.cli.console import print_json, print_table, say
from spamglove.cli.outputs import guard_outputs
from spamglove.cli.vectors_train import train
from spamglove.errors import InputError
from spamglove.files import atomic_write
from spamglove.messages.terminal import printable
from spamglove.vectors import download as downloads

if TYPE_CHECKING:
    from spamglove.vectors.word_vectors import WordVectors

_source = options.combined(
    click.option(
        "--vectors",
        "source",
        metavar="NAME|PATH",
        help="The vectors.  [default: glove.6B.50d, if downloaded]",
    ),
    click.option(
        "--limit", type=click.IntRange(1), metavar="N", help="Read only the first N words."
    ),
)
_count = click.option(
    "-n", "--count", type=click.IntRange(1), default=10, metavar="N", help="How many to show."
)


@click.group()
def vectors() -> None:
    """Train, fetch and look inside word vectors.

    \b
    Example:
      spamglove vectors analogy man king woman --vectors glove.6B.50d
    """


vectors.add_command(train)


@vectors.command()
@click.argument("name", type=click.Choice(downloads.NAMES), default=downloads.NAMES[0])
def download(name: str) -> None:
    """Fetch Stanford's glove.6B (862 MB, all four sizes) once.

    \b
    Example:
      spamglove vectors download glove.6B.100d
    """
    print(downloads.download(name))


@vectors.command()
@click.argument("source")
@click.argument("output", required=False)
@click.option("-o", "--output", "named_output", metavar="OUT", help="The same as OUTPUT.")
@click.option(
    "--format",
    type=click.Choice(VECTOR_FORMATS),
    help="[default: word2vec for .vec, binary for .bin, else glove]",
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Keep only the first N words.")
def convert(
    source: str, output: str | None, named_output: str | None, format: str | None, limit: int | None
) -> None:
    """Convert to or from the formats that gensim reads.

    \b
    Example:
      spamglove vectors convert glove.6B.50d for-gensim.vec
    """
    if not (output := output or named_output):
        raise click.UsageError("name the output file")
    guard_outputs([output], [source])
    loaded = _load(source, limit)
    loaded.save(output, format)
    say(f"Wrote {len(loaded):,} vectors to {output}")


@vectors.command()
@click.argument("word")
@_source
@_count
def similar(word: str, source: str | None, limit: int | None, count: int) -> None:
    """Show a word's nearest neighbours.

    \b
    Example:
      spamglove vectors similar prize --vectors glove.6B.50d
    """
    _print_words(_load(source, limit).similar(word, count))


@vectors.command()
@click.argument("words", nargs=3, metavar="A B C")
@_source
@_count
def analogy(words: tuple[str, str, str], source: str | None, limit: int | None, count: int) -> None:
    """Answer "A is to B as C is to what?".

    \b
    Example:
      spamglove vectors analogy man king woman --vectors glove.6B.50d
    """
    _print_words(_load(source, limit).analogy(*words, count))


@vectors.command()
@click.argument("corpus")
@click.argument("first")
@click.argument("second")
@click.argument("probes", nargs=-1, required=True)
@click.option("--window", default=15, help="Words on each side that count as context.")
@click.option("--min-count", default=1, help="Leave out rarer words.")
def ratio(corpus: str, first: str, second: str, probes: Sequence[str], **settings: int) -> None:
    """Show how probe words occur beside two words in a corpus.

    \b
    Example:
      spamglove vectors ratio wikipedia.txt ice steam solid gas water fashion
    """
    from spamglove.glove.ratio import cooccurrence_ratios

    table = cooccurrence_ratios(corpus, first, second, probes, **settings)
    shown = table.map(lambda value: f"{value:.3g}" if abs(value) < float("inf") else "-")
    shown.columns = [
        f"near {first}",
        f"near {second}",
        f"P(k|{first})",
        f"P(k|{second})",
        "ratio",
        f"PMI {first}",
        f"PMI {second}",
    ]
    print_table(shown.reset_index(names="probe k"))
    for word, counts in ((first, table["count_first"]), (second, table["count_second"])):
        for probe in counts.index[counts == 0]:
            print(printable(f"{probe!r} never occurs beside {word!r}: its count is 0."))


@vectors.command()
@click.argument("source", required=False)
@click.option("--vectors", "named_source", metavar="NAME|PATH", help="The same as SOURCE.")
@click.option(
    "--questions",
    metavar="FOLDER",
    help="Holds questions-words.txt, wordsim353.tsv and simlex999.txt.  [default: gensim's copies]",
)
@click.option(
    "--analogy-words",
    type=click.IntRange(4),
    default=30_000,
    metavar="N",
    help="Ask and answer among the N commonest words.",
)
@options.json_option
def evaluate(
    source: str | None,
    named_source: str | None,
    questions: str | None,
    analogy_words: int,
    as_json: bool,
) -> None:
    """Score vectors on Google's analogies, WordSim-353 and SimLex-999.

    \b
    Example:
      spamglove vectors evaluate mine.txt
    """
    from spamglove.vectors.evaluate import evaluate_vectors

    scores = evaluate_vectors(_load(source or named_source), questions, analogy_words)
    if as_json:
        print_json({name: asdict(score) for name, score in scores.items()})
        return
    for name, score in scores.items():
        value = "-" if score.value is None else f"{score.value:.3f}"
        measure = "accuracy" if name == "analogies" else "Spearman"
        print(
            f"{name:<11} {measure} {value} on {score.answered:,} of {score.questions:,} questions"
        )


@vectors.command()
@click.argument("words", nargs=-1)
@_source
@click.option(
    "--pair",
    "chains",
    multiple=True,
    metavar="A-B[-C]",
    help="Join these words with a line. May be repeated.",
)
@click.option("--method", type=click.Choice(MAP_METHODS), default="pca")
@click.option("-o", "--output", required=True, metavar="OUT", help="A .png, .svg or .pdf file.")
def plot(
    words: Sequence[str],
    source: str | None,
    limit: int | None,
    chains: Sequence[str],
    method: str,
    output: str,
) -> None:
    """Draw a 2-D map of words; by default, of the commonest.

    \b
    Example:
      spamglove vectors plot --pair man-woman --pair slow-slower-slowest -o map.png
    """
    from spamglove.evaluation.plots import image, plot_words

    if (format := Path(output).suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise click.UsageError("the output must end in .png, .svg or .pdf")
    guard_outputs([output], [source])
    split = [chain.split("," if "," in chain else "-") for chain in chains]
    figure = plot_words(_load(source, limit), words, split, method=method)
    with atomic_write(output) as stream:
        stream.write(image(figure, format))
    say(f"Wrote {output}")


def _load(source: str | None, limit: int | None = None) -> "WordVectors":
    from spamglove.vectors.load import load_vectors

    if not source and not downloads.downloaded(downloads.NAMES[0]):
        raise InputError(
            "no vectors to use; give --vectors, or first run: spamglove vectors download"
        )
    return load_vectors(source or downloads.NAMES[0], limit=limit)


def _print_words(found: list[tuple[str, float]]) -> None:
    for word, cosine in found:
        print(f"{printable(word):<20} {cosine:.3f}")
