"""Errors of the default filter and its peers."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import peers
from benchmarks.harness import Inputs, table
from spamglove import SpamFilter, cross_validate, read_messages, shipped_messages
from spamglove.evaluation.metrics import metrics
from spamglove.evaluation.out_of_fold import out_of_fold, recipe_trial
from spamglove.training.dataset import Dataset
from spamglove.training.evidence import FAMILY_WEIGHTS
from spamglove.training.recipe import Recipe
from spamglove.training.splits import grouped_folds

_SEEDS = range(5)


def uci(inputs: Inputs) -> None:
    """Five-fold cross-validation on the UCI collection, on five splits."""
    dataset = Dataset.of_table(read_messages(inputs.uci))
    rivals = {
        "spamglove": Recipe(),
        "Character TF-IDF SVM": peers.svm_scores,
        "fastText, character n-grams": partial(peers.fasttext_scores, inputs.scratch),
        "Word counts, naive Bayes": peers.naive_bayes_scores,
        "spamglove, `--features glove --classifier rbf-svm`": Recipe(
            features="glove", classifier="rbf-svm"
        ),
    }

    def row(name: str) -> list[str]:
        runs = pd.DataFrame(metrics(_out_of_fold(rivals[name], dataset, seed)) for seed in _SEEDS)
        means = [
            f"{runs[key].mean():.1f}" for key in ("false_positives", "false_negatives", "cost")
        ]
        return [name, *means, ", ".join(map(str, runs["cost"])), f"{runs['f1'].mean():.3f}"]

    table(["Filter", "Ham blocked", "Spam missed", "Cost", "Cost by split", "F1"], map(row, rivals))
    summary = cross_validate(SpamFilter(), shipped_messages()).summary
    parts = {"UCI": summary["metrics"], "Model-written": summary["model_written"]}
    parts |= {
        f"Model-written, {kind}": summary["by_kind"][kind]
        for kind in ("otp", "bank", "delivery", "personal")
    }
    print("Cross-validated with all the shipped messages:\n")
    table(
        ["Messages", "Number", "Ham blocked", "Spam missed", "Unsure"],
        (
            (
                name,
                f"{m['messages']:,}",
                f"{m['false_positive_rate']:.2%}",
                "-" if m["recall"] is None else f"{1 - m['recall']:.1%}",
                f"{m['unsure'] / m['messages']:.1%}",
            )
            for name, m in parts.items()
        ),
    )


def modern(inputs: Inputs) -> None:
    """Two sets of real present-day messages, which nothing is trained on or tuned to."""
    shipped, real = shipped_messages(), read_messages(inputs.uci)
    rivals: dict[str, peers.Peer] = {
        "Character TF-IDF SVM": peers.svm_scores,
        "fastText, character n-grams": partial(peers.fasttext_scores, inputs.scratch),
        "Word counts, naive Bayes": peers.naive_bayes_scores,
    }
    sets = read_messages(*(inputs.need("modern") / name for name in ("smishx.csv", "india.csv")))
    scores = {
        ("spamglove", "all (the shipped model)"): SpamFilter.load().decision_function(sets["text"])
    }
    scores["spamglove", "UCI"] = (
        SpamFilter().fit(real["text"], real["label"]).decision_function(sets["text"])
    )
    for name, peer in rivals.items():
        scores |= {
            (name, data): peer(training, sets["text"])
            for data, training in (("all", shipped), ("UCI", real))
        }
    groups = Dataset.of_table(pd.concat([shipped, sets])).templates
    copies = np.isin(groups[len(shipped) :], groups[: len(shipped)])
    unsure = SpamFilter.load().classify(sets["text"])["unsure"]
    for source, part in sets.groupby("source", sort=False):
        spam, rows = (part["label"] == "spam").to_numpy(), part.index
        print(
            f"{source.rpartition('/')[2]}: {spam.sum()} spam and {(~spam).sum()} ham; "
            f"{copies[rows].sum()} are"
        )
        print(
            f"near-copies of shipped messages; "
            f"the shipped model is unsure of {unsure[rows].mean():.0%}.\n"
        )
        header = [
            "Filter",
            "Trained on",
            "Spam missed",
            "Ham blocked",
            "Balanced error (95%)",
            "AUC",
        ]
        table(header, ((*name, *_rates(spam, values[rows])) for name, values in scores.items()))


def families(inputs: Inputs) -> None:
    """What each family of features adds: the filter without it, on the same folds."""
    messages = shipped_messages()
    dataset, recipes = Dataset.of_table(messages), {"nothing": Recipe()}
    recipes |= {family: Recipe(family_weights={family: 0}) for family in FAMILY_WEIGHTS}
    results = out_of_fold(recipe_trial(recipes), dataset, grouped_folds(dataset, 3, seed=0))
    written = messages["model_written"]
    table(
        ["Left out", "Cost on UCI", "Cost on model-written"],
        (
            (f, metrics(r[~written])["cost"], metrics(r[written])["cost"])
            for f, r in results.items()
        ),
    )


def languages(inputs: Inputs) -> None:
    """`train` on one language other than English at a time; the messages are model-written."""
    messages = shipped_messages()
    sizes = messages.loc[~messages["language"].isin(["", "en"]), "language"].value_counts()

    def row(language: str) -> tuple[object, ...]:
        part = Dataset.of_table(messages[messages["language"] == language])
        costs = (
            [metrics(_out_of_fold(rival, part, seed))["cost"] for seed in range(3)]
            for rival in (Recipe(), peers.svm_scores)
        )
        return language, len(part), *(f"{np.mean(values):.0f}" for values in costs)

    table(
        ["Language", "Messages", "spamglove's cost", "Character SVM's cost"],
        map(row, [*sizes.index[:4], "zh", "ar"]),
    )


def _out_of_fold(rival: Recipe | peers.Peer, dataset: Dataset, seed: int) -> pd.DataFrame:
    if isinstance(rival, Recipe):
        trial = recipe_trial({"": replace(rival, seed=seed)})
    else:
        trial = peers.peer_trial({"": rival})
    return out_of_fold(trial, dataset, grouped_folds(dataset, 5, seed))[""]


def _rates(spam: np.ndarray, scores: np.ndarray) -> list[str]:
    missed, blocked = np.mean(scores[spam] <= 0), np.mean(scores[~spam] > 0)
    spread = (
        1.96
        / 2
        * np.sqrt(missed * (1 - missed) / spam.sum() + blocked * (1 - blocked) / (~spam).sum())
    )
    balanced = f"{(missed + blocked) / 2:.1%} ± {100 * spread:.1f}"
    return [f"{missed:.1%}", f"{blocked:.1%}", balanced, f"{roc_auc_score(spam, scores):.3f}"]
