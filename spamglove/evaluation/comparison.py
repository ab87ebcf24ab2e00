"""Compare vectors, features and classifiers on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from spamglove.choices import CUSTOM
from spamglove.errors import InputError, import_extra
from spamglove.evaluation import question
from spamglove.evaluation.advice import advise, candidate, train_options
from spamglove.evaluation.baselines import GENSIM_METHODS
from spamglove.evaluation.curve import Predictions, learning_curve
from spamglove.evaluation.metrics import headline_messages, metrics, paired_samples
from spamglove.evaluation.out_of_fold import out_of_fold
from spamglove.evaluation.plan import NO_VECTORS, Candidate, Plan
from spamglove.evaluation.trials import run_trials
from spamglove.evaluation.validation import beside, light_vectors
from spamglove.files import StrPath
from spamglove.progress import Progress, silent
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import MOST_FOR_RBF, Recipe, VectorSource
from spamglove.training.splits import Split, grouped_folds
from spamglove.vectors.word_vectors import WordVectors

_FITS_A_TRIAL = 10


@dataclass(frozen=True)
class Comparison:
    """`rows` has a row for each candidate, cheapest first, and `predictions` follows its order.

    With a test table, it decides that order, `differences` and the advice.
    """

    rows: pd.DataFrame
    predictions: list[pd.DataFrame]  # from cross-validation
    differences: pd.DataFrame  # custom against each pretrained set, like for like
    curve: pd.DataFrame  # F1 by the number of labelled messages
    recommended: Candidate
    advice: str
    command: str  # the `train` options that build the advised row
    judged: Predictions  # what the advice rests on
    plan: Plan
    dataset: Dataset

    @property
    def answers(self) -> Sequence[str]:
        """A sentence on custom against each pretrained set."""
        return question.answers(self.differences)

    @property
    def basis(self) -> str:
        """A sentence on what was scored."""
        table, tested = self.predictions[0], len(self.judged[self.recommended])
        folds = f"{table['split'].nunique()}-fold cross-validation on {len(table):,} messages"
        if "test_cost" in self.rows:
            return f"{folds}. The answers and the ranking are from {tested:,} test messages."
        return f"{folds}."


def compare(
    messages: pd.DataFrame,
    vectors: Sequence[VectorSource] = (CUSTOM,),
    *,
    features: Sequence[str] = (),
    classifiers: Sequence[str] = (),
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

    `vectors` holds "custom", `WordVectors`, and paths or names for `load_vectors`. `features` and
    `classifiers` limit the rows to the ones that they name.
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
    plan = Plan(hybrid).with_grid(
        [features] if isinstance(features, str) else features,
        [classifiers] if isinstance(classifiers, str) else classifiers,
        with_rbf=len(dataset.for_fitting()[0]) <= MOST_FOR_RBF,
        baselines=baselines,
        lstm=lstm,
    )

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
    rows, judged = _table(predictions, on_test, seed), on_test or predictions
    names = [candidate(row) for _, row in rows.iterrows()]
    recommended, advice = advise(rows, plan)
    rows["recommended"] = [name == recommended for name in names]
    predict_briefly = partial(
        predict, "Learning curve", _for_the_curve(plan, recommended), messages, dataset
    )
    return Comparison(
        rows,
        [predictions[name] for name in names],
        question.differences(plan, judged),
        learning_curve(predict_briefly, predictions, dataset, splits, seed),
        recommended,
        advice,
        train_options(recommended, plan, vectors),
        judged,
        plan,
        dataset,
    )


def _for_the_curve(plan: Plan, recommended: Candidate) -> Plan:
    """Each source, as the question is asked and as is recommended."""
    methods = question.asked_methods(plan)[0], recommended[1:]
    rows = [Candidate(name, *method) for method in methods for name in plan.sources]
    return replace(plan, rows=tuple(dict.fromkeys([*rows, recommended])))


def _test_split(both: pd.DataFrame, test_size: int) -> tuple[Dataset, list[Split]]:
    """Hold out the last rows, without those that are near-copies of the others."""
    dataset, first_test = Dataset.of_table(both), len(both) - test_size
    unseen = np.flatnonzero(~np.isin(dataset.templates, dataset.templates[:first_test]))
    if not len(unseen):
        raise InputError("every test message is also a training message; give another test file")
    return dataset, [Split(np.arange(first_test), unseen)]


def _named_apart(sources: Sequence[VectorSource]) -> tuple[VectorSource, ...]:
    """Two files called vectors.txt, or a set called "custom", must not share a row."""
    named, taken = [], [CUSTOM, NO_VECTORS, *GENSIM_METHODS]
    for source in sources:
        if isinstance(source, WordVectors):
            taken.append(source.name)
            if (repeats := taken.count(source.name)) > 1:
                source = WordVectors(source.words, source.matrix, f"{source.name}-{repeats}")
        named.append(source)
    return tuple(named)


def _table(predictions: Predictions, on_test: Predictions, seed: int) -> pd.DataFrame:
    records = []
    for row, table in predictions.items():
        extras = table[["coverage", "train_seconds"]].mean().to_dict()
        extras["messages_a_second"] = 1 / table["score_seconds"].mean()
        records.append(row._asdict() | metrics(table) | extras)
    rows = pd.DataFrame(records).drop(columns="unsure")
    f1, cost = paired_samples(list(predictions.values()), seed)
    rows["f1_low"], rows["f1_high"] = np.quantile(f1, [0.025, 0.975], axis=1)
    order = ["cost", "errors"]
    if on_test:
        rows = rows.join(pd.DataFrame(map(metrics, on_test.values())).add_prefix("test_"))
        cost, order = paired_samples(list(on_test.values()), seed)[1], ["test_cost", *order]
    best = rows.sort_values(order, kind="stable").index[0]
    differs = pd.Series(np.quantile(cost - cost[best], 0.025, axis=1) > 0, name="differs_from_best")
    return pd.concat([rows, differs], axis=1).sort_values(order, kind="stable", ignore_index=True)
