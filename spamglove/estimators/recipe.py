"""The scikit-learn pipelines behind each choice of features and classifier, and their export."""

from typing import Any, Self

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from spamglove.errors import InputError
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.estimators.ngrams import EvidenceScaler, HashedNgrams
from spamglove.scoring.features import SLOTS
from spamglove.scoring.model import Calibration, Model
from spamglove.text.tokens import MARKERS

FEATURES = ("hybrid", "glove")
CLASSIFIERS = ("logistic", "linear-svm", "rbf-svm")


def check_recipe(features: str, classifier: str) -> None:
    """Refuse a choice that cannot be built."""
    for name, value, choices in (
        ("features", features, FEATURES),
        ("classifier", classifier, CLASSIFIERS),
    ):
        if value not in choices:
            raise InputError(f"{name} is {value!r}; choose one of {', '.join(choices)}")
    if features == "hybrid" and classifier == "rbf-svm":
        raise InputError(
            "hybrid features need a linear classifier; use --features glove with rbf-svm"
        )


class EmbeddingScaler(StandardScaler):
    """Standardises, but halves the last `markers` columns, whose rare values would dominate."""

    def __init__(self, markers: int = 0) -> None:
        super().__init__()
        self.markers = markers

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        """Learn each column's mean and scale."""
        super().fit(X)
        self.scale_[len(self.scale_) - self.markers :] *= 2
        return self


def standardised(embedding: MeanEmbedding) -> Pipeline:
    """Standardised means. With marker cleaning, the vectors must end with the marker columns."""
    markers = len(MARKERS) if embedding.cleaning == "markers" else 0
    return Pipeline([("mean", embedding), ("standardise", EmbeddingScaler(markers))])


def build_pipeline(embedding: MeanEmbedding, features: str, classifier: str, seed: int) -> Pipeline:
    """An unfitted pipeline from texts to decisions. The settings come from cross-validation."""
    if features == "glove":
        gamma = 0.3 / embedding.vectors.dim
        head = {
            "logistic": LogisticRegression(max_iter=1000),
            "linear-svm": LinearSVC(C=0.1, dual=False),
            "rbf-svm": SVC(C=20, gamma=gamma),
        }[classifier]
        return Pipeline([("features", standardised(embedding)), ("classifier", head)])
    # Held-out accuracy stops improving long before liblinear's default tolerance.
    dual: dict[str, Any] = {
        "dual": True,
        "tol": 0.1,
        "intercept_scaling": 0.3,
        "random_state": seed,
    }
    head = (
        LinearSVC(C=2, **dual)
        if classifier == "linear-svm"
        else LogisticRegression(C=50, solver="liblinear", **dual)
    )
    parts = [
        ("ngrams", HashedNgrams(cleaning=embedding.cleaning)),
        ("glove", standardised(embedding)),
    ]
    return Pipeline(
        [("features", FeatureUnion(parts)), ("scale", EvidenceScaler()), ("classifier", head)]
    )


def embedding_steps(pipeline: Pipeline) -> tuple[MeanEmbedding, StandardScaler]:
    """The embedding in a built pipeline, and its scaler."""
    steps = pipeline[0]["glove"] if isinstance(pipeline[0], FeatureUnion) else pipeline[0]
    return steps[0], steps[1]


def export_model(
    pipeline: Pipeline, calibration: Calibration, recipe: dict[str, Any], seen: np.ndarray
) -> Model:
    """Fold a fitted pipeline into plain arrays. A linear one needs only a number for each word."""
    (embedding, scaler), classifier = embedding_steps(pipeline), pipeline[-1]
    table, intercept = embedding.vectors_.matrix, float(classifier.intercept_[0])
    parts: dict[str, Any] = {}
    if isinstance(classifier, SVC):
        table = table / scaler.scale_.astype(np.float32)
        parts["support_vectors"] = classifier.support_vectors_ + scaler.mean_ / scaler.scale_
        parts["support_weights"] = classifier.dual_coef_[0].copy()
        parts["gamma"] = classifier.gamma
    else:
        weights = classifier.coef_[0].astype(float)
        if "scale" in pipeline.named_steps:
            slot_weights, weights = np.split(weights * pipeline["scale"].scale_, [SLOTS])
            parts["slot_weights"] = slot_weights.astype(np.float32)
        weights /= scaler.scale_
        table = table @ weights.astype(np.float32)[:, None]
        intercept -= float(weights @ scaler.mean_)
    return Model(
        cleaning=embedding.cleaning,
        intercept=intercept,
        calibration=calibration,
        recipe=recipe,
        known_words=embedding.cleaner_.known_words.keys,
        seen=np.unique(seen),
        word_keys=embedding.index_.keys,
        word_weights=embedding.weights_,
        word_table=np.ascontiguousarray(table),
        **parts,
    )
