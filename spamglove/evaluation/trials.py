"""Train every candidate of a comparison on one split. A set of vectors is trained once."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import FunctionTransformer

from spamglove.choices import CLASSIFIERS, CUSTOM
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.evaluation.baselines import GENSIM_METHODS, counting_methods, gensim_vectors
from spamglove.evaluation.out_of_fold import verdict_table
from spamglove.evaluation.rivals import Classify, Rival
from spamglove.model.scorer import Scorer
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import Recipe
from spamglove.training.train import train
from spamglove.training.words import fit_cleaner, fit_vectors
from spamglove.vectors.combine import joined, marker_vectors
from spamglove.vectors.word_vectors import WordVectors

Result = TypeVar("Result")
NO_VECTORS = "none"


class Candidate(NamedTuple):
    """One row of a comparison."""

    vectors: str
    features: str
    classifier: str


class VectorSet(NamedTuple):
    """Which of a plan's sources are joined, and whether they are adapted."""

    members: list[int]
    adapt: bool


class _Family(NamedTuple):
    """The candidates that share vectors, by their features and classifier."""

    name: str
    vectors: WordVectors | None
    seconds: float
    methods: dict[tuple[str, str], Recipe | Rival]


@dataclass(frozen=True)
class Plan:
    """What to compare. `hybrid` is the recipe of the hybrid rows, with every source of vectors.

    `brief` keeps one plain row for each set and one hybrid, for the learning curve.
    """

    hybrid: Recipe
    with_rbf: bool
    baselines: bool = False
    lstm: bool = False
    brief: bool = False

    def vector_sets(self) -> dict[str, VectorSet]:
        """Each source, and each pretrained one also joined with the custom one and adapted."""
        names = [s.name if isinstance(s, WordVectors) else CUSTOM for s in self.hybrid.vectors]
        sets = {name: VectorSet([i], False) for i, name in enumerate(names)}
        for i, name in enumerate(names):
            if name != CUSTOM and CUSTOM in names:
                sets[f"{CUSTOM}+{name}"] = VectorSet([names.index(CUSTOM), i], False)
            if name != CUSTOM:
                sets[f"{name} adapted"] = VectorSet([i], True)
        return sets

    def recipe(self, vectors: WordVectors, features: str, classifier: str) -> Recipe:
        """The recipe of one row, on vectors that are trained already."""
        base, _, weighting = features.partition("-")
        solver = self.hybrid.solver if base == "hybrid" else "exact"
        settings = {"features": base, "classifier": classifier, "weighting": weighting or "mean"}
        return replace(self.hybrid, vectors=(vectors,), solver=solver, **settings)  # type: ignore[arg-type]


def run_trials(plan: Plan, training: Dataset, texts: np.ndarray) -> dict[Candidate, pd.DataFrame]:
    """Each candidate's verdicts on `texts`. Training time includes that of its vectors."""
    tables = {}
    for name, vectors, vector_seconds, methods in _families(plan, training, texts):
        coverage = MeanEmbedding(vectors).fit([]).coverage(texts) if vectors else np.nan
        for (features, classifier), method in methods.items():
            classify, seconds = _timed(partial(_fit, method, training, plan.hybrid.seed))
            verdicts, score_seconds = _timed(partial(classify, texts))
            tables[Candidate(name, features, classifier)] = verdict_table(verdicts).assign(
                coverage=coverage,
                train_seconds=vector_seconds + seconds,
                score_seconds=score_seconds / len(texts),
            )
    return tables


def train_vector_sets(plan: Plan, training: Dataset) -> Iterator[tuple[str, WordVectors, float]]:
    """Each set's name, the vectors that `train` would give it, and the seconds that they took."""
    cleaner, tokens = fit_cleaner(training.for_fitting()[1].take_tokens(), "markers")
    trained: dict[tuple[int, bool], tuple[WordVectors, float]] = {}
    for name, (members, adapt) in plan.vector_sets().items():
        recipe = replace(plan.hybrid, adapt=adapt)
        for i in members:
            if (i, adapt) not in trained:
                fit = partial(fit_vectors, recipe.vectors[i], cleaner, tokens, recipe)
                trained[i, adapt] = _timed(fit)
        sets, seconds = zip(*(trained[i, adapt] for i in members), strict=True)
        vectors = joined(sets)
        vectors.name = name
        yield name, vectors, sum(seconds)


def _families(plan: Plan, training: Dataset, texts: np.ndarray) -> Iterator[_Family]:
    classifiers = [c for c in CLASSIFIERS if plan.with_rbf or c != "rbf-svm"]
    seed = plan.hybrid.seed
    for number, (name, vectors, seconds) in enumerate(train_vector_sets(plan, training)):
        rows = [(features, c) for features in ("glove", "glove-tfidf") for c in classifiers]
        if plan.brief:
            rows = [("glove", "logistic")]
        if not plan.brief or number == 0 or name.startswith(f"{CUSTOM}+"):
            rows.append(("hybrid", "linear-svm"))
        ours = {row: plan.recipe(vectors, *row) for row in rows}
        yield _Family(name, vectors, seconds, {**ours, **_rivals_on(vectors, plan)})
    if plan.baselines:
        yield _Family(NO_VECTORS, None, 0, {**counting_methods(seed)})
        for method in GENSIM_METHODS:
            vectors, seconds = _timed(partial(gensim_vectors, method, training.texts, texts, seed))
            wanted = [c for c in classifiers if c != "linear-svm"]
            means = {("mean", c): plan.recipe(vectors, "glove", c) for c in wanted}
            yield _Family(method, vectors, seconds, {**means})


def _rivals_on(vectors: WordVectors, plan: Plan) -> dict[tuple[str, str], Rival]:
    """The classifiers on these vectors that cannot be saved as a model."""
    if plan.brief:
        return {}
    seed, (members, adapt) = plan.hybrid.seed, plan.vector_sets()[vectors.name]
    embedding = MeanEmbedding(joined([vectors, marker_vectors()]), repair=True)
    forest = RandomForestClassifier(60, max_samples=0.5, random_state=seed)
    rivals = {("glove", "random-forest"): Rival(embedding, forest)}
    if plan.lstm and len(members) == 1 and not adapt:
        from spamglove.estimators.lstm import LSTMClassifier

        rivals["sequence", "lstm"] = Rival(
            FunctionTransformer(), LSTMClassifier(vectors, seed=seed)
        )
    return rivals


def _fit(method: Recipe | Rival, training: Dataset, seed: int) -> Classify:
    if isinstance(method, Rival):
        return method.fit(training, seed)
    return Scorer(train(training, method)).classify


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
