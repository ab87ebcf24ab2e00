"""Any scikit-learn method: as it is, or with a model's weights, calibration and threshold rule."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter

from spamglove.evaluation.out_of_fold import Trial
from spamglove.model.verdicts import Verdicts
from spamglove.training.calibration import HeldOut, calibrate
from spamglove.training.classes import TWO_LABELS
from spamglove.training.dataset import Dataset
from spamglove.training.splits import calibration_folds, just_enough

Classify = Callable[[np.ndarray], Verdicts]


@dataclass(frozen=True)
class Rival:
    """`features` needs no labels, so it is fitted once and serves every calibration fold."""

    features: BaseEstimator
    classifier: BaseEstimator

    def fit(self, dataset: Dataset, seed: int) -> Classify:
        """A function from texts to verdicts."""
        dataset, features = dataset.for_fitting()[1], clone(self.features)
        matrix = features.fit_transform(dataset.texts)

        def fitted(rows: np.ndarray) -> BaseEstimator:
            takes_weights = has_fit_parameter(self.classifier, "sample_weight")
            weights = {"sample_weight": dataset.weights[rows]} if takes_weights else {}
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                return clone(self.classifier).fit(matrix[rows], dataset.spam[rows], **weights)

        splits = just_enough(calibration_folds(dataset, seed), np.ones(len(dataset), bool))
        decisions = [_decisions(fitted(split.training), matrix[split.held_out]) for split in splits]
        held = dataset[np.concatenate([split.held_out for split in splits])]
        held_out = HeldOut(np.vstack(decisions), held.spam.astype(int), held.weights)
        policy = calibrate(held_out, TWO_LABELS)
        classifier = fitted(np.arange(len(dataset)))
        return lambda texts: policy.verdicts(_decisions(classifier, features.transform(texts)))


def fit_pipeline(pipeline: BaseEstimator, spellings: np.ndarray, training: Dataset) -> Any:
    """A fitted copy. `spellings` are the labels that it expects for ham and for spam."""
    return clone(pipeline).fit(list(training.texts), spellings[training.spam.astype(int)])


def pipeline_trial(pipeline: BaseEstimator, spellings: np.ndarray) -> Trial[str]:
    """The trial of a classifier of texts, by its own threshold."""

    def trial(training: Dataset, texts: np.ndarray) -> dict[str, pd.DataFrame]:
        fitted, listed = fit_pipeline(pipeline, spellings, training), list(texts)
        predicted = np.asarray(fitted.predict(listed)) == spellings[1]
        scores = predicted.astype(float)
        if hasattr(fitted, "decision_function") or hasattr(fitted, "predict_proba"):
            sign = 1 if fitted.classes_[1] == spellings[1] else -1
            scores = expit(sign * _decisions(fitted, listed)[:, 0])
        facts = {"unsure": False, "predicted_category": "", "fraud_score": np.nan}
        return {"": pd.DataFrame({"score": scores, "predicted": predicted, **facts})}

    return trial


def _decisions(classifier: BaseEstimator, features: object) -> np.ndarray:
    """A column of the classifier's confidence in its second class, on an unbounded scale."""
    if hasattr(classifier, "decision_function"):
        return np.asarray(classifier.decision_function(features), float)[:, None]
    ham, spam = classifier.predict_proba(features).T
    return np.asarray(np.log(spam + 1e-3) - np.log(ham + 1e-3))[:, None]
