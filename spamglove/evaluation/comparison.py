"""Compare vectors, features and classifiers on the same folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from spamglove.choices import CUSTOM
from spamglove.errors import InputError, import_extra
from spamglove.evaluation.advice import advise
from spamglove.evaluation.metrics import headline_messages, metrics, resampled_scores
from spamglove.evaluation.out_of_fold import out_of_fold
from spamglove.evaluation.trials import Candidate, Plan, run_trials
from spamglove.evaluation.validation import beside, light_vectors
from spamglove.files import StrPath
from spamglove.progress import Progress, silent
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import MOST_FOR_RBF, Recipe, VectorSource
from spamglove.training.splits import Split, grouped_folds
from spamglove.vectors.word_vectors import WordVectors

_CURVE_SIZES = (50, 100, 200, 500, 1000, 2000)
_LEAST_OF_A_CLASS = 3
_FITS_A_TRIAL = 10
Predictions = dict[Candidate, pd.DataFrame]


@dataclass(frozen=True)
class Comparison:
    """`rows` has a row for each candidate, cheapest first, and `predictions` follows its order."""

    rows: pd.DataFrame
    predictions: list[pd.DataFrame]
    curve: pd.DataFrame  # F1 by the number of labelled messages
    advice: str
    command: str  # the `train` options that build the advised row
    plan: Plan
    dataset: Dataset


def compare(
    messages: pd.DataFrame,
    vectors: Sequence[VectorSource] = (CUSTOM,),
    *,
    baselines: bool = False,
    lstm: bool = False,
    corpus: StrPath | None = None,
    test: pd.DataFrame | None = None,
    folds: int = 5,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Cross-validate every candidate. With `test`, also train on everything and score that table.

    `vectors` holds "custom", `WordVectors`, and paths or names for `load_vectors`.
    """
    if baselines:
        import_extra("gensim", "baselines")
    if lstm:
        import_extra("torch", "lstm")
    dataset = Dataset.of_table(messages)
    splits = grouped_folds(dataset, folds, seed)
    both = messages if test is None else pd.concat([messages, test], ignore_index=True)
    sources = _named_apart(light_vectors(vectors, both["text"].to_numpy(object), corpus))
    hybrid = Recipe(sources, corpus=corpus, seed=seed).settled(dataset)
    plan = Plan(hybrid, len(dataset.for_fitting()[0]) <= MOST_FOR_RBF, baselines, lstm)

    def predict(
        stage: str, plan: Plan, table: pd.DataFrame, data: Dataset, splits: Sequence[Split]
    ) -> Predictions:
        results = out_of_fold(
            partial(run_trials, plan),
            data,
            splits,
            scheduler=scheduler,
            progress=progress,
            stage=stage,
            fits_a_trial=_FITS_A_TRIAL,
        )
        return {row: headline_messages(beside(table, result)) for row, result in results.items()}

    on_test = {} if test is None else predict("Testing", plan, both, *_test_split(both, len(test)))
    predictions = predict("Comparing", plan, messages, dataset, splits)
    rows = _table(predictions, seed)
    if on_test:
        rows = rows.join(pd.DataFrame(map(metrics, on_test.values())).add_prefix("test_"))
    rows = rows.sort_values(["cost", "errors"], kind="stable")
    brief = replace(plan, baselines=False, lstm=False, brief=True)
    predict_briefly = partial(predict, "Learning curve", brief, messages, dataset)
    curve = _curve(predict_briefly, predictions, dataset, splits, seed)
    ordered = [list(predictions.values())[index] for index in rows.index]
    advice, command = advise(rows, plan, vectors)
    return Comparison(rows.reset_index(drop=True), ordered, curve, advice, command, plan, dataset)


def _test_split(both: pd.DataFrame, test_size: int) -> tuple[Dataset, list[Split]]:
    """Hold out the last rows, without those that are near-copies of the others."""
    dataset, first_test = Dataset.of_table(both), len(both) - test_size
    unseen = np.flatnonzero(~np.isin(dataset.templates, dataset.templates[:first_test]))
    if not len(unseen):
        raise InputError("every test message is also a training message; give another test file")
    return dataset, [Split(np.arange(first_test), unseen)]


def _named_apart(sources: Sequence[VectorSource]) -> tuple[VectorSource, ...]:
    """Two files called vectors.txt, or a set called "custom", must not share a row."""
    named, taken = [], [CUSTOM]
    for source in sources:
        if isinstance(source, WordVectors):
            taken.append(source.name)
            if (repeats := taken.count(source.name)) > 1:
                source = WordVectors(source.words, source.matrix, f"{source.name}-{repeats}")
        named.append(source)
    return tuple(named)


def _table(predictions: Predictions, seed: int) -> pd.DataFrame:
    records = []
    for row, table in predictions.items():
        extras = table[["coverage", "train_seconds"]].mean().to_dict()
        extras["messages_a_second"] = 1 / table["score_seconds"].mean()
        records.append(row._asdict() | metrics(table) | extras)
    rows = pd.DataFrame(records).drop(columns="unsure")
    predicted = np.array([table["predicted"] for table in predictions.values()])
    spam, groups = table["spam"].to_numpy(), table["group"].to_numpy()
    f1, cost = resampled_scores(spam, predicted, groups, seed)
    rows["f1_low"], rows["f1_high"] = np.quantile(f1, [0.025, 0.975], axis=1)
    best = rows.sort_values(["cost", "errors"], kind="stable").index[0]
    rows["differs_from_best"] = np.quantile(cost - cost[best], 0.025, axis=1) > 0
    return rows


def _curve(
    predict: Callable[[Sequence[Split]], Predictions],
    full: Predictions,
    dataset: Dataset,
    splits: Sequence[Split],
    seed: int,
) -> pd.DataFrame:
    """F1 when each split trains on a sample of each size, and on all that it has."""
    sizes = [size for size in _CURVE_SIZES if all(1.2 * size < len(s.training) for s in splits)]
    sampled = [
        Split(training[_sample(dataset[training], size, seed)], held_out)
        for size in sizes
        for training, held_out in splits
    ]
    points = []
    for row, table in predict(sampled).items():
        parts = [part for _, part in table.groupby(table["split"] // len(splits))]
        for size, part in zip([*sizes, len(splits[0].training)], [*parts, full[row]], strict=True):
            points.append({"labels": size, **row._asdict(), "f1": metrics(part)["f1"]})
    return pd.DataFrame(sorted(points, key=lambda point: point["labels"]))


def _sample(dataset: Dataset, size: int, seed: int) -> np.ndarray:
    """About `size` rows, in the classes' proportions, and none a copy of another."""
    rows = np.random.default_rng([seed, len(dataset)]).permutation(len(dataset))
    chosen = []
    for members in (dataset.spam, ~dataset.spam):
        own = rows[members[rows]]
        own = own[np.sort(np.unique(dataset.groups[own], return_index=True)[1])]
        chosen.append(own[: max(_LEAST_OF_A_CLASS, round(size * members.mean()))])
    return np.concatenate(chosen)
