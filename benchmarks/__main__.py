"""Print every figure that the docs state."""

import os
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import UCI, Inputs, Skipped

# Each section is the function of that name in its module.
SECTIONS = {
    "uci": "accuracy",
    "real": "accuracy",
    "without_glove": "accuracy",
    "disguises": "disguises",
    "few_labels": "few_labels",
    "comparison": "comparison",
    "corrections": "corrections",
    "adapting": "adapting",
    "labelling": "adapting",
    "campaigns": "campaigns",
    "classify": "classify",
    "formats": "classify",
    "server": "server",
    "loading": "calls",
    "calls": "calls",
    "commands": "commands",
    "memory": "trainer",
    "trainer": "trainer",
}
_PATH = click.Path(exists=True, resolve_path=True, path_type=Path)


@click.command(epilog="Example: python -m benchmarks uci classify")
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)), metavar="[SECTION]...")
@click.option("--uci", type=_PATH, default=UCI, help="The UCI collection; by default, our copy.")
@click.option("--corpora", type=_PATH, help="The folder of the four real training corpora.")
@click.option("--check", type=_PATH, help="Real messages with categories, in study/ and test/.")
@click.option("--glove", type=_PATH, help="glove.6B.50d.txt.")
@click.option("--corpus", type=_PATH, help="A large text, one article a line.")
@click.option("--stanford", type=_PATH, help="The folder of Stanford's built GloVe programs.")
@click.option("--plots", type=_PATH, help="A folder to save the plots in.")
def main(sections: tuple[str, ...], **paths: Any) -> None:
    """Run the named sections, or all. One that lacks an input says so and is skipped."""
    for name in sections or SECTIONS:
        print(f"## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["SPAMGLOVE_HOME"] = scratch  # never the user's own corrections
            try:
                section = getattr(import_module(f"benchmarks.{SECTIONS[name]}"), name)
                section(Inputs(Path(scratch), **paths))
            except Skipped as reason:
                print(f"Skipped: {reason}\n")


if __name__ == "__main__":
    main()
