"""Train every candidate on one split. A set of vectors is trained once and shared."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from spamglove.estimators.calibration import calibrate
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.estimators.fitting import Examples, decision_values, fit_pipeline
from spamglove.estimators.recipe import CLASSIFIERS, standardised
from spamglove.estimators.spam_filter import CUSTOM, MOST_FOR_RBF, SpamFilter
from spamglove.evaluation.baselines import GENSIM_METHODS, counting_pipelines, gensim_vectors
from spamglove.files import StrPath
from spamglove.scoring.scorer import probabilities
from spamglove.vectors.combine import joined
from spamglove.vectors.word_vectors import WordVectors

NO_VECTORS = "none"
# Takes texts, and gives their scores and whether each is spam.
Predict = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Candidate(NamedTuple):
    """One row of a comparison."""

    vectors: str
    features: str
    classifier: str


class Outcome(NamedTuple):
    """How a candidate did on the held-out side of a split."""

    scores: np.ndarray
    predicted: np.ndarray
    coverage: float
    train_seconds: float
    score_seconds: float


@dataclass(frozen=True)
class Plan:
    """What to compare. `brief` keeps one plain row for each set and one hybrid, for the curve."""

    sources: list[Any]
    corpus: StrPath | None = None
    baselines: bool = False
    lstm: bool = False
    seed: int = 0
    brief: bool = False

    def vector_sets(self) -> dict[str, tuple[list[int], bool]]:
        """By name: which sources a set is made of, and whether it is adapted."""
        names = [CUSTOM if source == CUSTOM else source.name for source in self.sources]
        sets = {name: ([i], False) for i, name in enumerate(names)}
        for i, name in enumerate(names):
            if name != CUSTOM and CUSTOM in names:
                sets[f"{CUSTOM}+{name}"] = [names.index(CUSTOM), i], False
            if name != CUSTOM:
                sets[f"{name} adapted"] = [i], True
        return sets


def run_trials(plan: Plan, training: Examples, texts: np.ndarray) -> dict[Candidate, Outcome]:
    """Each candidate's outcome on `texts`. Training time includes that of its vectors."""
    outcomes = {}
    for name, vectors, seconds, trainers in _families(plan, training, texts):
        coverage = MeanEmbedding(vectors).fit([]).coverage(texts) if vectors else np.nan
        for (features, classifier), train in trainers.items():
            predict, train_seconds = _timed(train)
            (scores, predicted), score_seconds = _timed(partial(predict, texts))
            outcome = Outcome(scores, predicted, coverage, seconds + train_seconds, score_seconds)
            outcomes[Candidate(name, features, classifier)] = outcome
    return outcomes


def train_vector_sets(plan: Plan, texts: np.ndarray) -> Iterator[tuple[str, WordVectors, float]]:
    """Each set's name, its vectors, and the seconds that they took to train."""
    trained: dict[tuple[int, bool], tuple[WordVectors, float]] = {}
    for name, (members, adapt) in plan.vector_sets().items():
        maker = SpamFilter(adapt=adapt, corpus=plan.corpus, seed=plan.seed)
        for i in members:
            if (i, adapt) not in trained:
                trained[i, adapt] = _timed(partial(maker.train_vectors, plan.sources[i], texts))
        sets, seconds = zip(*(trained[i, adapt] for i in members), strict=True)
        vectors = joined(sets)
        vectors.name = name
        yield name, vectors, sum(seconds)


def _families(
    plan: Plan, training: Examples, texts: np.ndarray
) -> Iterator[tuple[str, WordVectors | None, float, dict[tuple[str, str], Callable[[], Predict]]]]:
    classifiers = [c for c in CLASSIFIERS if c != "rbf-svm" or len(training.spam) <= MOST_FOR_RBF]

    def ours(vectors: WordVectors, features: str, classifier: str) -> Callable[[], Predict]:
        base, _, weighting = features.partition("-")
        settings = {"features": base, "classifier": classifier, "weighting": weighting or "mean"}
        return partial(
            _train_filter, SpamFilter(vectors, seed=plan.seed).set_params(**settings), training
        )

    def other(pipeline: Pipeline) -> Callable[[], Predict]:
        return partial(_train_pipeline, pipeline, training, plan.seed)

    for number, (name, vectors, seconds) in enumerate(train_vector_sets(plan, training.texts)):
        rows = [(features, c) for features in ("glove", "glove-tfidf") for c in classifiers]
        rows = [("glove", "logistic")] if plan.brief else rows
        trainers = {row: ours(vectors, *row) for row in rows}
        if not plan.brief:
            forest = RandomForestClassifier(60, max_samples=0.5, random_state=plan.seed)
            embedding = standardised(SpamFilter(vectors).embedding([]))
            trainers["glove", "random-forest"] = other(make_pipeline(embedding, forest))
        if not plan.brief or number == 0 or name.startswith(f"{CUSTOM}+"):
            trainers["hybrid", "linear-svm"] = ours(vectors, "hybrid", "linear-svm")
        if plan.lstm and len(plan.vector_sets()[name][0]) == 1 and not plan.vector_sets()[name][1]:
            from spamglove.estimators.lstm import LSTMClassifier

            lstm = LSTMClassifier(vectors, seed=plan.seed)
            trainers["sequence", "lstm"] = other(make_pipeline(FunctionTransformer(), lstm))
        yield name, vectors, seconds, trainers
    if plan.baselines:
        yield (
            NO_VECTORS,
            None,
            0,
            {row: other(p) for row, p in counting_pipelines(plan.seed).items()},
        )
        for method in GENSIM_METHODS:
            vectors, seconds = _timed(
                partial(gensim_vectors, method, training.texts, texts, plan.seed)
            )
            wanted = [c for c in classifiers if c != "linear-svm"]
            yield method, vectors, seconds, {("mean", c): ours(vectors, "glove", c) for c in wanted}


def _train_filter(spam_filter: SpamFilter, training: Examples) -> Predict:
    scorer = spam_filter.fit(training.texts, training.spam, training.groups).scorer_

    def predict(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        verdicts = scorer.classify(texts)
        return verdicts.scores, verdicts.spam

    return predict


def _train_pipeline(pipeline: Pipeline, training: Examples, seed: int) -> Predict:
    """Every rival gets the same calibration and threshold rule as our filter."""
    calibration = calibrate(*fit_pipeline(pipeline, training, seed))

    def predict(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = probabilities(calibration.margins(decision_values(pipeline, texts)))
        return scores, scores > calibration.threshold

    return predict


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
