"""Fit scikit-learn's classifiers, set by cross-validation, and fold each into a head."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.svm import SVC, LinearSVC

from spamglove.model.heads import Head, LinearHead, RbfHead
from spamglove.training.evidence import Evidence, count_features
from spamglove.training.examples import Examples
from spamglove.training.features import FeatureSpace
from spamglove.training.padding import with_padded_copies
from spamglove.training.recipe import Recipe

_CHUNK = 10_000
_MOST_PASSES, _ENOUGH_UPDATES = 3, 600_000


def fit_head(space: FeatureSpace, examples: Examples, rows: np.ndarray, recipe: Recipe) -> Head:
    """A head fitted on these rows of the examples."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if recipe.features == "glove":
            return _fit_on_means(space, examples[rows], recipe)
        if recipe.solver == "sgd":
            return _fit_hybrid_in_chunks(space, examples, rows, recipe)
        return _fit_hybrid(space, examples[rows], recipe)


def _fit_on_means(space: FeatureSpace, examples: Examples, recipe: Recipe) -> Head:
    classifier = {
        "logistic": LogisticRegression(max_iter=1000),
        "linear-svm": LinearSVC(C=0.1, dual=False),
        "rbf-svm": SVC(C=20, gamma=0.3 / space.table.shape[1]),
    }[recipe.classifier]
    classifier.fit(space.means(examples.tokens), examples.spam, examples.weights)
    if not isinstance(classifier, SVC):
        return _linear_head(space, classifier.coef_.T, classifier.intercept_)
    # Distances stay the same if the centre is added to the supports, not taken from the messages.
    return RbfHead(
        classifier.intercept_.copy(),
        np.ascontiguousarray(space.table / space.spread.astype(np.float32)),
        classifier.support_vectors_ + space.centre / space.spread,
        classifier.dual_coef_.T.copy(),
        np.array(classifier.gamma),
    )


def _fit_hybrid(space: FeatureSpace, examples: Examples, recipe: Recipe) -> Head:
    padded = with_padded_copies(examples, recipe.seed)
    matrix = space.hybrid_matrix(padded.tokens)
    evidence = Evidence(count_features(matrix, padded.spam, padded.weights), recipe.family_weights)
    # Held-out accuracy stops improving long before liblinear's default tolerance.
    dual = {"dual": True, "tol": 0.1, "intercept_scaling": 0.3, "random_state": recipe.seed}
    if recipe.classifier == "logistic":
        classifier = LogisticRegression(C=50, solver="liblinear", **dual)
    else:
        classifier = LinearSVC(C=2, **dual)
    classifier.fit(evidence.scaled(matrix), padded.spam, padded.weights)
    weights = evidence.unscaled_weights(classifier.coef_[0])
    return _linear_head(space, weights[:, None], classifier.intercept_)


def _fit_hybrid_in_chunks(
    space: FeatureSpace, examples: Examples, rows: np.ndarray, recipe: Recipe
) -> Head:
    """Averaged SGD in place of liblinear, so that the matrix is never held whole."""
    # Each chunk is a fair sample, so that it holds both classes in a file sorted by label.
    rows = np.random.default_rng(recipe.seed).permutation(rows)
    rows, count = rows[np.argsort(examples.spam[rows], kind="stable")], len(rows) // _CHUNK + 1
    chunks = [rows[first::count] for first in range(count)]
    counts = sum(
        count_features(space.hybrid_matrix(part.tokens), part.spam, part.weights)
        for part in (examples[chunk] for chunk in chunks)
    )
    evidence = Evidence(np.asarray(counts), recipe.family_weights)
    classifier = SGDClassifier(
        "log_loss" if recipe.classifier == "logistic" else "modified_huber",
        alpha=1e-7,
        learning_rate="constant",
        eta0=0.03
        / max(1, examples.weights.mean()),  # weights scale each step, so they could diverge
        average=True,
        random_state=recipe.seed,
    )
    passes = min(_MOST_PASSES, -(-_ENOUGH_UPDATES // len(rows)))
    for turn, chunk in enumerate(chunks * passes):
        padded = with_padded_copies(examples[chunk], recipe.seed + turn)
        matrix = evidence.scaled(space.hybrid_matrix(padded.tokens))
        classifier.partial_fit(matrix, padded.spam, [False, True], padded.weights)
    weights = evidence.unscaled_weights(classifier.coef_[0])
    return _linear_head(space, weights[:, None], classifier.intercept_)


def _linear_head(space: FeatureSpace, weights: np.ndarray, intercepts: np.ndarray) -> LinearHead:
    """Fold in the standardising. `weights` has a row for any slots, and then for each dimension."""
    slot_weights, mean_weights = np.split(weights, [len(weights) - len(space.spread)])
    mean_weights = mean_weights / space.spread[:, None]
    return LinearHead(
        intercepts - space.centre @ mean_weights,
        space.table @ mean_weights.astype(np.float32),
        np.ascontiguousarray(slot_weights, np.float32),
    )
