"""Errors of the default filter and its peers."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import peers
from benchmarks.harness import Inputs, table
from spamglove import SpamFilter, cross_validate, read_messages, shipped_messages
from spamglove.estimators.calibration import calibrate
from spamglove.estimators.fitting import fit_pipeline
from spamglove.estimators.ngrams import FAMILY_WEIGHTS
from spamglove.estimators.recipe import build_pipeline
from spamglove.evaluation.metrics import metrics
from spamglove.evaluation.validation import split
from spamglove.messages.folds import near_duplicate_groups
from spamglove.scoring.scorer import probabilities

_SEEDS = range(5)


def uci(inputs: Inputs) -> None:
    """Five-fold cross-validation on the UCI collection, on five splits."""
    messages = read_messages(inputs.uci)
    rivals = {
        "spamglove": SpamFilter(),
        "Character TF-IDF SVM": peers.svm_scores,
        "fastText, character n-grams": partial(peers.fasttext_scores, inputs.scratch),
        "Word counts, naive Bayes": peers.naive_bayes_scores,
        "spamglove, `--features glove --classifier rbf-svm`": SpamFilter(
            features="glove", classifier="rbf-svm"
        ),
    }

    def row(name: str) -> list[str]:
        runs = pd.DataFrame(metrics(_out_of_fold(rivals[name], messages, seed)) for seed in _SEEDS)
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
    groups = near_duplicate_groups([*shipped["text"], *sets["text"]])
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
    examples, fold_of = split(messages, 3, seed=0)
    predicted = {family: np.zeros(len(messages), bool) for family in ("nothing", *FAMILY_WEIGHTS)}
    for fold in range(3):
        training, texts = examples[fold_of != fold], examples.texts[fold_of == fold]
        embedding = SpamFilter().embedding(training.texts)
        for family, verdicts in predicted.items():
            pipeline = build_pipeline(embedding, "hybrid", "linear-svm", seed=0)
            pipeline.set_params(
                scale__family_weights={family: 0} if family in FAMILY_WEIGHTS else None
            )
            limits = calibrate(*fit_pipeline(pipeline, training, seed=0, hybrid=True))
            verdicts[fold_of == fold] = (
                probabilities(limits.margins(pipeline.decision_function(texts))) > limits.threshold
            )
    written, prices = messages["model_written"].to_numpy(), np.where(examples.spam, 1, 2)
    costs = {family: prices * (verdicts != examples.spam) for family, verdicts in predicted.items()}
    table(
        ["Left out", "Cost on UCI", "Cost on model-written"],
        ((f, c[~written].sum(), c[written].sum()) for f, c in costs.items()),
    )


def languages(inputs: Inputs) -> None:
    """`train` on one language other than English at a time; the messages are model-written."""
    messages = shipped_messages()
    sizes = messages.loc[~messages["language"].isin(["", "en"]), "language"].value_counts()

    def row(language: str) -> tuple[object, ...]:
        part = messages[messages["language"] == language].reset_index(drop=True)
        costs = (
            [metrics(_out_of_fold(rival, part, seed))["cost"] for seed in range(3)]
            for rival in (SpamFilter(), peers.svm_scores)
        )
        return language, len(part), *(f"{np.mean(values):.0f}" for values in costs)

    table(
        ["Language", "Messages", "spamglove's cost", "Character SVM's cost"],
        map(row, [*sizes.index[:4], "zh", "ar"]),
    )


def _out_of_fold(rival: SpamFilter | peers.Peer, messages: pd.DataFrame, seed: int) -> pd.DataFrame:
    if isinstance(rival, SpamFilter):
        return cross_validate(rival.set_params(seed=seed), messages).predictions
    examples, fold_of = split(messages, 5, seed)
    scores = np.empty(len(messages))
    for fold in range(5):
        scores[fold_of == fold] = rival(
            messages[fold_of != fold], messages["text"][fold_of == fold]
        )
    return pd.DataFrame(
        {"spam": examples.spam, "predicted": scores > 0, "score": scores, "unsure": False}
    )


def _rates(spam: np.ndarray, scores: np.ndarray) -> list[str]:
    missed, blocked = np.mean(scores[spam] <= 0), np.mean(scores[~spam] > 0)
    spread = (
        1.96
        / 2
        * np.sqrt(missed * (1 - missed) / spam.sum() + blocked * (1 - blocked) / (~spam).sum())
    )
    balanced = f"{(missed + blocked) / 2:.1%} ± {100 * spread:.1f}"
    return [f"{missed:.1%}", f"{blocked:.1%}", balanced, f"{roc_auc_score(spam, scores):.3f}"]
