"""How the filter does on what it was not trained on: other kinds and countries, and disguises."""

import random
import re
from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import Inputs, table
from spamglove import SpamFilter, shipped_messages
from spamglove.evaluation.validation import split

_SHARES = (0, 0.1, 0.3, 1)
_HELD_OUT = {
    "country": ("US", "IN", "GB"),
    "kind": ("marketing", "parcel", "wrong-number", "bank", "personal"),
}
_LOOKALIKES = str.maketrans("aceiopxyABCEHKMOPT", "асеіорхуАВСЕНКМОРТ")
_BOLD = {code: 0x1D41A + code - ord("a") for code in range(ord("a"), ord("z") + 1)}
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z]{4,}(?=[.,:!?]*(?:\s|$))")


def learning(inputs: Inputs) -> None:
    """Errors on a held-out country or kind, as the other model-written messages are added."""
    messages = shipped_messages()
    examples, _ = split(messages, 2, seed=0)
    draw = np.random.default_rng(0).random(examples.groups.max() + 1)[examples.groups]
    curves = {}
    for column, values in _HELD_OUT.items():
        for value in values:
            held_out = (messages[column] == value).to_numpy()
            others = ~np.isin(examples.groups, examples.groups[held_out])
            errors = []
            for share in _SHARES:
                training = examples[
                    others & (~messages["model_written"].to_numpy() | (draw < share))
                ]
                fitted = SpamFilter().fit(training.texts, training.spam, training.groups)
                errors.append(
                    np.mean(fitted.predict(examples.texts[held_out]) != examples.spam[held_out])
                )
            curves[f"{column} {value}"] = errors
    header = ["Held out", *(f"{share:.0%} added" for share in _SHARES)]
    table(
        header, ((name, *(f"{error:.1%}" for error in errors)) for name, errors in curves.items())
    )
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, errors in curves.items():
        axes.plot(header[1:], 100 * np.array(errors), "o-", label=name)
    axes.set(
        xlabel="Other model-written messages, beside UCI", ylabel="Errors on the held-out part (%)"
    )
    axes.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    inputs.save_plot(figure, "learning-curve.png")


def disguises(inputs: Inputs) -> None:
    """Held-out spam caught after half of its longer words, or the whole of it, is disguised."""
    messages, chance = shipped_messages(), random.Random(0)
    examples, fold_of = split(messages, 5, seed=0)
    written = messages["model_written"].to_numpy()
    chat = [
        text for text in examples.texts[~examples.spam & ~written] if not re.search(r"\d|www", text)
    ]

    def swapped(word: str) -> str:
        at = chance.randrange(len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    def padded(text: str) -> str:
        parts = chance.sample(chat, 2)
        parts.insert(chance.randrange(3), text)
        return " ".join(parts)

    def some_words(change: Callable[[str], str]) -> Callable[[str], str]:
        return lambda text: _PLAIN_WORD.sub(
            lambda w: change(w[0]) if chance.random() < 0.5 else w[0], text
        )

    changes = {
        "None": str,
        "Look-alike letters": some_words(lambda word: word.translate(_LOOKALIKES)),
        "Styled letters": lambda text: text.translate(_BOLD),
        "Full-width": lambda text: text.translate(_FULL_WIDTH),
        "Invisible characters": some_words("\u200b".join),
        "`F R E E`": some_words(" ".join),
        "`f.r.e.e`": some_words(".".join),
        "`fr33`": some_words(lambda word: word.translate(str.maketrans("aeio", "4310"))),
        "Swapped letters": some_words(swapped),
        "Padded with two chat messages": padded,
    }
    caught = {name: np.zeros(len(messages), bool) for name in changes}
    for fold in range(5):
        training, rows = examples[fold_of != fold], examples.spam & (fold_of == fold)
        fitted = SpamFilter().fit(training.texts, training.spam, training.groups)
        for name, change in changes.items():
            caught[name][rows] = fitted.predict(list(map(change, examples.texts[rows])))
    parts = examples.spam & ~written, examples.spam & written
    table(
        ["Disguise", "UCI spam caught", "Model-written spam caught"],
        ((n, *(f"{c[p].mean():.1%}" for p in parts)) for n, c in caught.items()),
    )
