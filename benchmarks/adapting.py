"""What a few labels from one's own traffic gain, which ones to choose, and whether a rate holds."""

import numpy as np
import pandas as pd

from benchmarks.harness import SPAMGLOVE, Inputs, fastest, table
from spamglove import Campaigns, SpamFilter, evaluate, read_messages
from spamglove.evaluation.metrics import metrics

_SPLITS, _LABELS, _RATE = 10, 300, 0.02
_INBOX = "inbox-india.csv"
_COPIES_OF_THE_COMMONEST = 300


def adapting(inputs: Inputs) -> None:
    """Labels come from an inbox's `study` half, and its `test` half is scored."""
    study, test = (
        read_messages(inputs.need("check") / half / _INBOX) for half in ("study", "test")
    )
    chat = read_messages(inputs.uci).query("label == 'ham'")
    draws = [study.sample(_LABELS, random_state=seed) for seed in range(_SPLITS)]
    filters = {
        "Shipped": [SpamFilter.load()],
        "Adapted": (_fit(draw) for draw in draws),
        "Adapted with their wanted ones": (_fit(draw.query("label == 'ham'")) for draw in draws),
        f"Adapted, with a rate of {_RATE:.0%}": (
            _fit(draw, max_false_positive_rate=_RATE) for draw in draws
        ),
        "Those labels alone": (_fit(draw, with_shipped=False) for draw in draws),
        f"Alone, with a rate of {_RATE:.0%}": (
            _fit(draw, with_shipped=False, max_false_positive_rate=_RATE) for draw in draws
        ),
    }

    def row(name: str) -> list[str]:
        runs = pd.DataFrame(
            _metrics(fitted, test) | {"chat": _metrics(fitted, chat)["false_positive_rate"]}
            for fitted in filters[name]
        )
        rates = runs[["false_positive_rate", "false_negative_rate", "chat"]].mean()
        costs = f"{runs['cost'].mean():.1f} ({runs['cost'].min()}-{runs['cost'].max()})"
        return [name, costs, *(f"{rate:.2%}" for rate in rates)]

    header = ["Model", "Cost (range)", "Wanted blocked", "Spam missed", "UCI ham blocked"]
    table(header, map(row, filters))
    labels, model = inputs.scratch / "labels.csv", inputs.scratch / "mine.npz"
    draws[0][["category", "text"]].to_csv(labels, index=False)
    done = fastest([*SPAMGLOVE, "train", labels, "--with-shipped", "-o", model])
    print(f"`train --with-shipped` on {_LABELS} labels takes {done.seconds:.1f} s.\n")


def labelling(inputs: Inputs) -> None:
    """Half of the `study` templates are the log, and the cost is that on the other half.

    With repeats, the n-th commonest template has 1 / n of the first one's copies, and the cost is
    that on the log itself, as the same templates keep coming.
    """
    study, shipped = read_messages(inputs.need("check") / "study"), SpamFilter.load()
    label_of = study.drop_duplicates("text").set_index("text")["category"]
    costs = []
    for seed in range(2 * _SPLITS):
        shuffled = study.sample(frac=1, random_state=seed)
        log, rest = shuffled[: len(study) // 2], shuffled[len(study) // 2 :]
        copies = np.ceil(_COPIES_OF_THE_COMMONEST / np.arange(1, len(log) + 1)).astype(int)
        repeated = log.loc[log.index.repeat(copies)]
        for name, seen, scored in (("New templates", log, rest), ("Repeats", repeated, repeated)):
            for count in (30, 100):
                chosen = Campaigns(seen["text"]).to_label(count)
                chosen = chosen.assign(category=chosen["text"].map(label_of))
                random = seen.sample(frac=1, random_state=seed).drop_duplicates("text")[:count]
                models = shipped, _fit(random), _fit(chosen)
                costs.append([name, count, *(_metrics(m, scored)["cost"] for m in models)])
    runs = pd.DataFrame(costs, columns=["Scored on", "Labels", "Shipped", "Random", "Chosen"])
    runs["Gain"] = runs["Random"] - runs["Chosen"]
    table(
        [*runs.columns[:-1], "Gain (95% interval)"],
        (
            [
                *key,
                *(f"{own[name].mean():.1f}" for name in ("Shipped", "Random", "Chosen")),
                f"{own['Gain'].mean():.1f} ± {2.1 * own['Gain'].sem():.1f}",
            ]
            for key, own in runs.groupby(["Scored on", "Labels"])
        ),
    )


def _fit(labelled: pd.DataFrame, with_shipped: bool = True, **settings: float) -> SpamFilter:
    unfitted = SpamFilter(with_shipped=with_shipped, **settings)
    return unfitted.fit(labelled["text"], labelled["category"])


def _metrics(fitted: SpamFilter, messages: pd.DataFrame) -> dict[str, float]:
    return metrics(evaluate(fitted, messages, include_seen=True).predictions)
