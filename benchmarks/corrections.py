"""What corrections fix, what they break, and what they cost."""

import numpy as np
import pandas as pd

from benchmarks.generate import labelled_table
from benchmarks.harness import SPAMGLOVE, Inputs, fastest, table
from spamglove import Corrections, SpamFilter, read_messages, shipped_messages
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import Recipe
from spamglove.training.train import train


def corrections(inputs: Inputs) -> None:
    """Speed with 10,000 stored; then correct half of a real set and score the rest."""
    messages, lines = labelled_table(1_010_000), inputs.scratch / "messages.txt"
    lines.write_text("".join(messages["text"][10_000:] + "\n"), "utf-8")
    _learn(Corrections(), messages[:10_000])
    command = [*SPAMGLOVE, "classify", lines, "-o", inputs.scratch / "out.csv"]
    without, corrected = fastest([*command, "--no-corrections"], 2), fastest(command, 2)
    share = without.seconds / corrected.seconds
    print(f"A million messages: {without.seconds:.1f} s, and {corrected.seconds:.1f} s with 10,000")
    print(f"corrections ({share:.0%} of the speed).\n")

    sets = read_messages(inputs.need("check") / "study")
    shipped, real = SpamFilter.load(), read_messages(inputs.uci)
    first = np.random.default_rng(0).random(len(sets)) < 0.5
    mistakes, rest = sets[first & _wrong(shipped, sets)], sets[~first]
    layer = Corrections(path=inputs.scratch / "half.sqlite")
    _learn(layer, mistakes)
    training = pd.concat([shipped_messages(inputs.need("corpora")), mistakes])
    retrained = SpamFilter().with_model(train(Dataset.of_table(training), Recipe()))
    print(f"{len(mistakes)} mistakes corrected; the other half holds {len(rest):,} messages.\n")
    table(
        ["Filter", "Errors on the other half", "UCI verdicts turned wrong"],
        (
            (name, _wrong(model, rest).sum(), (_wrong(model, real) & ~_wrong(shipped, real)).sum())
            for name, model in (
                ("Shipped", shipped),
                ("With the corrections", layer),
                ("Retrained with them", retrained),
            )
        ),
    )


def _learn(layer: Corrections, messages: pd.DataFrame) -> None:
    for label, part in messages.groupby("label"):
        layer.learn(part["text"], str(label))


def _wrong(model: SpamFilter | Corrections, messages: pd.DataFrame) -> pd.Series:
    return model.classify(messages["text"])["label"] != messages["label"]
