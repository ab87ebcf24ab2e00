"""Fit features and a classifier, and collect decisions on messages that it was not fitted on."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import Pipeline

from spamglove.estimators import padding
from spamglove.estimators.ngrams import add_naive_bayes_vote
from spamglove.messages.folds import assign_folds

_INNER_FOLDS = 4
_ENOUGH_HELD_OUT = 4000  # messages; more would cost time and hardly move the calibration
MOST_IN_MEMORY = 50_000  # messages; each takes about 30 kB on its way into the classifier
_CHUNK, _MOST_HELD_OUT = 10_000, 20_000
_MOST_PASSES, _ENOUGH_UPDATES = 3, 600_000


@dataclass(frozen=True)
class Examples:
    """Labelled texts. Messages of one group always fall on the same side of a split."""

    texts: np.ndarray
    spam: np.ndarray
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.texts[rows], self.spam[rows], self.groups[rows])

    def inner_folds(self, wanted: int, seed: int) -> np.ndarray:
        """As many folds as wanted, or as the rarer class allows."""
        rarer = min(len(np.unique(self.groups[members])) for members in (self.spam, ~self.spam))
        return assign_folds(self.spam, self.groups, max(2, min(wanted, rarer)), seed)


def decision_values(estimator: Any, X: Any) -> np.ndarray:
    """Any classifier's confidence in spam, on an unbounded scale."""
    if hasattr(estimator, "decision_function"):
        return np.asarray(estimator.decision_function(X), float)
    ham, spam = estimator.predict_proba(X).T
    return np.asarray(np.log(spam + 1e-3) - np.log(ham + 1e-3))


def fit_pipeline(
    pipeline: Pipeline, examples: Examples, seed: int, hybrid: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Fit in place, and return held-out decisions with their labels.

    The first step makes features without the labels, so it is fitted once and serves every fold.
    A `hybrid` pipeline also trains on padded copies, and gets naive Bayes' vote.
    """
    fold_of = examples.inner_folds(_INNER_FOLDS, seed)
    pipeline[0].fit(examples.texts)
    matrix, origins, weights = _features(pipeline[0], examples, fold_of, seed, hybrid)
    decisions, spam = np.empty(len(fold_of)), examples.spam[origins]

    def fit(head: Pipeline, rows: np.ndarray) -> Pipeline:
        weighted = {f"{head.steps[-1][0]}__sample_weight": weights[rows]} if hybrid else {}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            head.fit(matrix[rows], spam[rows], **weighted)
        if hybrid:
            add_naive_bayes_vote(*head)
        return head

    for fold in range(fold_of.max() + 1):
        held_out = np.flatnonzero(fold_of == fold)
        head = fit(clone(pipeline[1:]), np.flatnonzero(fold_of[origins] != fold))
        decisions[held_out] = decision_values(head, matrix[held_out])
        if np.count_nonzero(fold_of <= fold) >= _ENOUGH_HELD_OUT:
            break
    pipeline.steps[1:] = fit(pipeline[1:], np.arange(len(origins))).steps
    return decisions[fold_of <= fold], examples.spam[fold_of <= fold]


def fit_streaming(
    pipeline: Pipeline, examples: Examples, seed: int, loss: str
) -> tuple[np.ndarray, np.ndarray]:
    """Like `fit_pipeline` for (features, scaler, classifier), in constant memory.

    Averaged SGD replaces the classifier, and one held-out slice replaces the folds.
    """
    held_out = examples.inner_folds(max(10, len(examples.spam) // _MOST_HELD_OUT), seed) == 0
    features, scaler = pipeline[0].fit(examples.texts), pipeline[1]
    # Each chunk is a fair sample, so that it holds both classes in a file sorted by label.
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(~held_out))
    rows, count = rows[np.argsort(examples.spam[rows], kind="stable")], len(rows) // _CHUNK + 1
    chunks = [rows[first::count] for first in range(count)]
    for chunk in chunks:
        scaler.partial_fit(features.transform(examples.texts[chunk]), examples.spam[chunk])
    classifier = SGDClassifier(
        loss, alpha=1e-7, learning_rate="constant", eta0=0.03, average=True, random_state=seed
    )
    passes = min(_MOST_PASSES, -(-_ENOUGH_UPDATES // len(rows)))
    for turn, chunk in enumerate(chunks * passes):
        part = examples.texts[chunk], examples.spam[chunk]
        matrix, origins, weights = _padded(features, *part, np.zeros(len(chunk)), seed + turn)
        classifier.partial_fit(scaler.transform(matrix), part[1][origins], [False, True], weights)
    add_naive_bayes_vote(scaler, classifier)
    pipeline.steps[-1] = pipeline.steps[-1][0], classifier
    return decision_values(pipeline, examples.texts[held_out]), examples.spam[held_out]


def _features(
    features: Any, examples: Examples, fold_of: np.ndarray, seed: int, pad: bool
) -> tuple[Any, np.ndarray, np.ndarray]:
    if pad:
        return _padded(features, examples.texts, examples.spam, fold_of, seed)
    return features.transform(examples.texts), np.arange(len(fold_of)), np.ones(len(fold_of))


def _padded(
    features: Any, texts: np.ndarray, spam: np.ndarray, fold_of: np.ndarray, seed: int
) -> tuple[Any, np.ndarray, np.ndarray]:
    """Features of the messages and then of padded copies, and each row's message and weight."""
    extra, origins = padding.padded_examples(texts, spam, fold_of, seed)
    weights = np.repeat([1, padding.WEIGHT], [len(texts), len(extra)])
    return features.transform([*texts, *extra]), np.append(np.arange(len(texts)), origins), weights
