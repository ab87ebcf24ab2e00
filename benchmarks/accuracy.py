"""Errors of the default filter and its peers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.harness import Inputs, table
from benchmarks.peers import all_peers, peer_trial
from spamglove import Scorer, read_messages, shipped_messages
from spamglove.evaluation.metrics import metrics
from spamglove.evaluation.out_of_fold import out_of_fold, recipe_trial, verdict_table
from spamglove.evaluation.validation import light_vectors
from spamglove.text.texts import Texts
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import Recipe
from spamglove.training.splits import grouped_folds

_SEEDS, _RESAMPLES = range(5), 1000
_RATES = [
    "Notices blocked",
    "Fraud caught",
    "Marketing caught",
    "Fraud at 5%",
    "Marketing at 5%",
    "Fraud score at 2%",
]


def uci(inputs: Inputs) -> None:
    """Five-fold cross-validation on the UCI collection alone, on five splits."""
    dataset, runs = Dataset.of_table(read_messages(inputs.uci)), []
    alone = {"custom": Recipe(features="glove")}
    if inputs.glove:
        pretrained = light_vectors([inputs.glove], dataset.texts, None)
        alone[inputs.glove.stem] = Recipe(pretrained, features="glove")
    for seed in _SEEDS:
        recipes = {"spamglove": Recipe(seed=seed)} | {
            f"`--features glove`, {name}, `{c}`": replace(recipe, classifier=c, seed=seed)
            for name, recipe in alone.items()
            for c in ("logistic", "rbf-svm")
        }
        for trial in (recipe_trial(recipes), peer_trial(all_peers(inputs.scratch))):
            results = out_of_fold(trial, dataset, grouped_folds(dataset, 5, seed))
            runs += [metrics(result) | {"name": name} for name, result in results.items()]

    def row(name: str, own: pd.DataFrame) -> list[str]:
        means = [f"{own[key].mean():.1f}" for key in ("false_positives", "false_negatives", "cost")]
        return [name, *means, ", ".join(map(str, own["cost"])), f"{own['f1'].mean():.3f}"]

    header = ["Filter", "Ham blocked", "Spam missed", "Cost", "Cost by split", "F1"]
    table(header, (row(*named) for named in pd.DataFrame(runs).groupby("name", sort=False)))


def real(inputs: Inputs) -> None:
    """The shipped model, and peers trained on its data, on real messages that none of them saw."""
    messages = read_messages(inputs.need("check") / "test")
    texts, scorer = messages["text"].to_numpy(object), Scorer.load()
    training = Dataset.of_table(shipped_messages(inputs.need("corpora")))
    ours = verdict_table(scorer.classify(texts))
    peers = peer_trial(all_peers(inputs.scratch))(training, texts)
    _rates_table("Filter", {"The shipped model": ours, **peers}, messages["category"])
    only_fraud = Scorer(scorer.model, "fraud").classify(texts).spam
    named = ours["predicted_category"] == messages["category"]
    shares = {
        "Unsure": ours["unsure"],
        "Named rightly": named,
        "`--block fraud` blocks": only_fraud,
    }
    groups = messages.groupby("category").indices
    table(
        ["Category", "Messages", *shares],
        (
            (name, len(rows), *(f"{np.mean(share[rows]):.1%}" for share in shares.values()))
            for name, rows in groups.items()
        ),
    )
    seen = scorer.model.seen.includes(Texts.of(texts), scorer.model.encoder.cleaner)
    print(f"{seen.sum()} of the {len(texts):,} are near-copies of training messages.\n")


def without_glove(inputs: Inputs) -> None:
    """What GloVe adds to the shipped recipe, on real messages."""
    messages = read_messages(inputs.need("check") / "study")
    training = Dataset.of_table(shipped_messages(inputs.need("corpora")))
    recipes = {"Whole": Recipe(), "Without GloVe": Recipe(family_weights={"glove": 0})}
    results = recipe_trial(recipes)(training, messages["text"].to_numpy(object))
    _rates_table("Recipe", results, messages["category"])


def _rates_table(title: str, results: Mapping[str, pd.DataFrame], categories: pd.Series) -> None:
    """Each rate in percent, with its 95% interval from a bootstrap over the messages."""
    draws = np.random.default_rng(0).integers(len(categories), size=(_RESAMPLES, len(categories)))

    def cells(result: pd.DataFrame) -> list[str]:
        columns = [result[name].to_numpy() for name in ("predicted", "score", "fraud_score")]
        columns.append(categories.to_numpy(str))
        samples = [_rates(*(column[rows] for column in columns)) for rows in draws]
        ranges = zip(_rates(*columns), *np.quantile(samples, [0.025, 0.975], axis=0), strict=True)
        return [f"{rate:.1f} ({low:.0f}-{high:.0f})" for rate, low, high in ranges]

    table([title, *_RATES], ((name, *cells(result)) for name, result in results.items()))


def _rates(
    blocked: np.ndarray, scores: np.ndarray, fraud_scores: np.ndarray, categories: np.ndarray
) -> list[float]:
    notice, fraud, marketing = (categories == name for name in ("notice", "fraud", "marketing"))
    at_five = scores > np.quantile(scores[notice], 0.95)
    at_two = fraud_scores > np.quantile(fraud_scores[notice], 0.98)
    parts = [blocked[notice], blocked[fraud], blocked[marketing]]
    parts += [at_five[fraud], at_five[marketing], at_two[fraud]]
    return [100 * part.mean() for part in parts]
