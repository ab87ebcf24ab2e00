"""Fit one of scikit-learn's classifiers for each contest, and fold them into a head."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.svm import SVC, LinearSVC

from spamglove.model.heads import Head, LinearHead, RbfHead
from spamglove.model.layout_2 import FAMILIES, SLOTS, word_sums
from spamglove.model.slots import FIRST_NGRAM, SlotWeights
from spamglove.training.classes import contests
from spamglove.training.evidence import (
    FAMILY_WEIGHTS,
    Evidence,
    count_features,
    without_empty_columns,
)
from spamglove.training.examples import Examples
from spamglove.training.features import FeatureSpace
from spamglove.training.padding import with_padded_copies
from spamglove.training.recipe import Recipe

_CHUNK = 10_000
_FEW_MESSAGES, _MOST_SCARCITY = 400, 8
_MOST_PASSES, _ENOUGH_UPDATES = 3, 600_000
_LEAST_STEP = 1 / 32  # of n-grams' weights; a finer one changes nothing, and compresses worse


def fit_head(space: FeatureSpace, examples: Examples, rows: np.ndarray, recipe: Recipe) -> Head:
    """A head fitted on these rows of the examples, which must hold every class."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if recipe.classifier == "rbf-svm":
            return _fit_rbf(space, examples[rows], recipe)
        if recipe.features == "glove":
            return _fit_on_means(space, examples[rows], recipe)
        if recipe.solver == "sgd":
            return _fit_hybrid_in_chunks(space, examples, rows, recipe)
        scarcity = float(np.clip(_FEW_MESSAGES / len(examples), 1, _MOST_SCARCITY))
        return _fit_hybrid(space, examples[rows], recipe, scarcity)


def _fit_rbf(space: FeatureSpace, examples: Examples, recipe: Recipe) -> Head:
    means, gamma = space.embedding.features(examples.tokens), 0.2 / space.embedding.table.shape[1]
    fits, intercepts = [], []
    for contest in contests(examples.classes):
        rows, positive = contest.sides(examples.labels)
        fitted = SVC(C=recipe.strength, gamma=gamma)
        fitted.fit(means[rows], positive[rows], examples.weights[rows])
        fits.append(np.zeros(len(means)))
        fits[-1][np.flatnonzero(rows)[fitted.support_]] = fitted.dual_coef_[0]
        intercepts.append(fitted.intercept_[0])
    weights = np.column_stack(fits)
    supports = weights.any(axis=1)
    # Distances stay the same if the centre is added to the supports, not taken from the messages.
    return RbfHead(
        np.array(intercepts),
        np.ascontiguousarray(space.embedding.table / space.embedding.spread.astype(np.float32)),
        means[supports] + space.embedding.centre / space.embedding.spread,
        weights[supports],
        np.array(gamma),
    )


def _fit_on_means(space: FeatureSpace, examples: Examples, recipe: Recipe) -> Head:
    means, fits, intercepts = space.embedding.features(examples.tokens), [], []
    for contest in contests(examples.classes):
        if recipe.classifier == "logistic":
            classifier = LogisticRegression(C=recipe.strength, max_iter=1000)
        else:
            classifier = LinearSVC(C=recipe.strength, dual=False)
        rows, positive = contest.sides(examples.labels)
        classifier.fit(means[rows], positive[rows], examples.weights[rows])
        fits.append(classifier.coef_[0])
        intercepts.append(classifier.intercept_[0])
    return _linear_head(
        space, SLOTS + np.arange(means.shape[1]), np.column_stack(fits), np.array(intercepts)
    )


def _fit_hybrid(space: FeatureSpace, examples: Examples, recipe: Recipe, scarcity: float) -> Head:
    """Where messages are scarce, each counts for more, and so do the features that many share."""
    shared = {name: FAMILY_WEIGHTS[name] * scarcity**0.5 for name in ("structure", "shapes")}
    family_weights = shared | dict(recipe.family_weights)
    padded = with_padded_copies(examples, recipe.seed)
    matrix, columns = without_empty_columns(space.hybrid_matrix(padded.tokens))
    counts = count_features(matrix, examples.class_weights)
    # Held-out accuracy stops improving long before liblinear's default tolerance.
    dual = {"dual": True, "tol": 0.1, "intercept_scaling": 0.3, "random_state": recipe.seed}
    fits, intercepts = [], []
    for contest in contests(examples.classes):
        if recipe.classifier == "logistic":
            classifier = LogisticRegression(C=recipe.strength, solver="liblinear", **dual)
        else:
            classifier = LinearSVC(C=recipe.strength, **dual)
        evidence = Evidence(counts, columns, contest, family_weights)
        rows, positive = contest.sides(padded.labels)
        own = matrix if rows.all() else matrix[rows]
        classifier.fit(evidence.scaled(own), positive[rows], scarcity * padded.weights[rows])
        fits.append(evidence.unscaled_weights(classifier.coef_[0]))
        intercepts.append(classifier.intercept_[0])
    return _linear_head(space, columns, np.column_stack(fits), np.array(intercepts))


def _fit_hybrid_in_chunks(
    space: FeatureSpace, examples: Examples, rows: np.ndarray, recipe: Recipe
) -> Head:
    """Averaged SGD in place of liblinear, so that the matrix is never held whole."""
    # Each chunk is a fair sample, so that it holds every class in a file sorted by label.
    rows = np.random.default_rng(recipe.seed).permutation(rows)
    rows, count = rows[np.argsort(examples.labels[rows], kind="stable")], len(rows) // _CHUNK + 1
    chunks = [rows[first::count] for first in range(count)]
    parts = (examples[chunk] for chunk in chunks)
    counts = sum(count_features(space.hybrid_matrix(p.tokens), p.class_weights) for p in parts)
    columns = np.arange(SLOTS + len(space.embedding.spread))
    learners = [
        (
            contest,
            Evidence(np.asarray(counts), columns, contest, recipe.family_weights),
            _sgd(examples, recipe),
        )
        for contest in contests(examples.classes)
    ]
    passes = min(_MOST_PASSES, -(-_ENOUGH_UPDATES // len(rows)))
    for turn, chunk in enumerate(chunks * passes):
        padded = with_padded_copies(examples[chunk], recipe.seed + turn)
        matrix = space.hybrid_matrix(padded.tokens)
        for contest, evidence, classifier in learners:
            own, positive = contest.sides(padded.labels)
            if own.any():
                scaled = evidence.scaled(matrix[own])
                classifier.partial_fit(scaled, positive[own], [False, True], padded.weights[own])
    fits = [evidence.unscaled_weights(fitted.coef_[0]) for _, evidence, fitted in learners]
    intercepts = [fitted.intercept_[0] for _, _, fitted in learners]
    return _linear_head(space, columns, np.column_stack(fits), np.array(intercepts))


def _sgd(examples: Examples, recipe: Recipe) -> SGDClassifier:
    return SGDClassifier(
        "log_loss" if recipe.classifier == "logistic" else "modified_huber",
        alpha=1e-7 * replace(recipe, C=None).strength / recipe.strength,
        learning_rate="constant",
        eta0=0.03 / max(1, examples.weights.mean()),  # weights multiply each step
        average=True,
        random_state=recipe.seed,
    )


def _linear_head(
    space: FeatureSpace, columns: np.ndarray, weights: np.ndarray, intercepts: np.ndarray
) -> LinearHead:
    """Fold in the standardising. `weights` has a row for each of these columns of the hybrid."""
    is_mean, mean_weights = (
        columns >= SLOTS,
        np.zeros((len(space.embedding.spread), len(intercepts))),
    )
    mean_weights[columns[is_mean] - SLOTS] = weights[is_mean]
    mean_weights /= space.embedding.spread[:, None]
    return LinearHead(
        intercepts - space.embedding.centre @ mean_weights,
        space.embedding.table @ mean_weights.astype(np.float32),
        *_slot_weights(space, columns[~is_mean], weights[~is_mean]),
    )


def _slot_weights(space: FeatureSpace, slots: np.ndarray, weights: np.ndarray) -> SlotWeights:
    width = weights.shape[1]
    if not space.encoder.hashes:
        return SlotWeights(
            np.zeros((0, width), np.int8), np.ones(width), np.zeros((0, width), "f4")
        )
    below_pairs, is_ngram = slots < FAMILIES["pairs"], slots >= FIRST_NGRAM
    table = np.zeros((FAMILIES["pairs"], width), np.float32)
    table[slots[below_pairs]] = weights[below_pairs]
    rows = np.append(slots[is_ngram], SLOTS + np.arange(len(space.embedding.words)))
    values = np.vstack([weights[is_ngram], word_sums(space.embedding.words, table)])
    # A very few long words would otherwise make every step coarse.
    steps = np.maximum(np.quantile(np.abs(values), 0.9999, axis=0) / 100, _LEAST_STEP)
    ngrams = np.zeros((SLOTS + len(space.embedding.words), width), np.int8)
    ngrams[rows] = np.rint(values / steps).clip(-127, 127)
    return SlotWeights(ngrams, steps, table[:FIRST_NGRAM].copy())
