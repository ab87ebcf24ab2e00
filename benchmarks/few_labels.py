"""With few labels: does the hybrid gain from pooling by the root, or from more text?"""

from dataclasses import replace

import numpy as np

from benchmarks.harness import Inputs, table
from spamglove import read_messages, shipped_messages
from spamglove.evaluation.metrics import metrics
from spamglove.evaluation.out_of_fold import out_of_fold, recipe_trial
from spamglove.evaluation.validation import light_vectors
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import Recipe
from spamglove.training.splits import grouped_folds, with_fewer_labels

_SIZES, _SEEDS = (50, 200, 500), range(2)


def few_labels(inputs: Inputs) -> None:
    """F1 on half of each set. The other half, without its labels, is the `--corpus`."""
    shipped = shipped_messages(inputs.need("corpora"))
    real = shipped.loc[shipped["calibrates"], ["text", "label"]]
    columns = {}
    for name, messages in (("UCI", read_messages(inputs.uci)), ("Corpora", real)):
        whole, corpus = Dataset.of_table(messages), inputs.scratch / "corpus.txt"
        unlabelled, labelled = (whole[rows] for rows in grouped_folds(whole, 2, seed=0)[0])
        corpus.write_text("\n".join(" ".join(text.split()) for text in unlabelled.texts), "utf-8")
        pretrained = light_vectors([inputs.need("glove")], labelled.texts, None)
        rooted = Recipe(pooling="root", weighting="evidence", family_weights={"glove": 0.07})
        recipes = {
            "Hybrid": Recipe(),
            "Hybrid, `--corpus`": Recipe(corpus=corpus),
            "Hybrid with the root": rooted,
            "The same, `--corpus`": replace(rooted, corpus=corpus),
            "GloVe alone": Recipe(features="glove"),
            "GloVe alone, `--corpus`": Recipe(features="glove", corpus=corpus),
            "GloVe alone, glove.6B.50d": Recipe(pretrained, features="glove"),
        }
        for size in _SIZES:
            runs = [_f1(recipes, labelled, size, seed) for seed in _SEEDS]
            columns[f"{name}, {size}"] = [f"{f1:.3f}" for f1 in np.mean(runs, axis=0)]
    table(["F1 by labels", *columns], zip(recipes, *columns.values(), strict=True))


def _f1(recipes: dict[str, Recipe], dataset: Dataset, size: int, seed: int) -> list[float]:
    splits = [with_fewer_labels(dataset, s, size, seed) for s in grouped_folds(dataset, 5, seed)]
    results = out_of_fold(recipe_trial(recipes), dataset, splits)
    return [metrics(result)["f1"] for result in results.values()]
