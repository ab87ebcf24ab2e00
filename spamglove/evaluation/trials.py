"""Train every candidate of a comparison on one split. A set of vectors is trained once."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import FunctionTransformer

from spamglove.choices import CUSTOM
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.evaluation.baselines import GENSIM_METHODS, counting_methods, gensim_vectors
from spamglove.evaluation.out_of_fold import verdict_table
from spamglove.evaluation.plan import NO_VECTORS, Candidate, Plan
from spamglove.evaluation.rivals import Classify, Rival
from spamglove.model.scorer import Scorer
from spamglove.training.dataset import Dataset
from spamglove.training.train import train
from spamglove.training.words import fit_cleaner, fit_vectors
from spamglove.vectors.combine import joined
from spamglove.vectors.word_vectors import WordVectors

Result = TypeVar("Result")
# From a set's name, and whether it is for the hybrid, to its vectors and the seconds they took.
VectorTrainer = Callable[[str, bool], tuple[WordVectors, float]]


def run_trials(plan: Plan, training: Dataset, texts: np.ndarray) -> dict[Candidate, pd.DataFrame]:
    """Each candidate's verdicts on `texts`. Training time includes that of its vectors."""
    vectors_of, tables = vector_trainer(plan, training, texts), {}
    coverage = cache(lambda vectors: MeanEmbedding(vectors).fit([]).coverage(texts))
    for row in plan.rows:
        vectors, vector_seconds = None, 0.0
        if row.vectors != NO_VECTORS:
            vectors, vector_seconds = vectors_of(row.vectors, row.features == "hybrid")
        classify, seconds = _timed(partial(_fit, plan, row, vectors, training))
        verdicts, score_seconds = _timed(partial(classify, texts))
        tables[row] = verdict_table(verdicts).assign(
            coverage=np.nan if vectors is None else coverage(vectors),
            train_seconds=vector_seconds + seconds,
            score_seconds=score_seconds / len(texts),
        )
    return tables


def vector_trainer(plan: Plan, training: Dataset, texts: np.ndarray) -> VectorTrainer:
    """It gives the vectors that `train` would. `texts` are only for fastText to spell words of."""
    cleaner, tokens = fit_cleaner(training.for_fitting()[1].take_tokens(), "markers")

    @cache
    def member(number: int, adapt: bool, hybrid: bool) -> tuple[WordVectors, float]:
        recipe = replace(plan.hybrid, adapt=adapt, features="hybrid" if hybrid else "glove")
        return _timed(partial(fit_vectors, recipe.vectors[number], cleaner, tokens, recipe))

    @cache
    def whole(name: str, hybrid: bool) -> tuple[WordVectors, float]:
        if name not in plan.vector_sets() and name in GENSIM_METHODS:
            return _timed(partial(gensim_vectors, name, training.texts, texts, plan.hybrid.seed))
        members, adapt = plan.vector_sets()[name]
        # Only custom vectors differ by the features that they are for.
        trained = [member(i, adapt, hybrid and plan.sources[i] == CUSTOM) for i in members]
        vectors = joined([vectors for vectors, _ in trained])
        return WordVectors(vectors.words, vectors.matrix, name), sum(s for _, s in trained)

    return whole


def _fit(plan: Plan, row: Candidate, vectors: WordVectors | None, training: Dataset) -> Classify:
    seed = plan.hybrid.seed
    if vectors is None:
        return counting_methods(seed)[row.features, row.classifier].fit(training, seed)
    if row.classifier == "lstm":
        from spamglove.estimators.lstm import LSTMClassifier

        return Rival(FunctionTransformer(), LSTMClassifier(vectors, seed=seed)).fit(training, seed)
    if row.classifier == "random-forest":
        forest = RandomForestClassifier(
            40, max_features="log2", max_samples=0.35, random_state=seed
        )
        return Rival(MeanEmbedding(vectors, pooling="root", repair=True), forest).fit(
            training, seed
        )
    return Scorer(train(training, replace(plan.recipe(row), vectors=(vectors,)))).classify


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
