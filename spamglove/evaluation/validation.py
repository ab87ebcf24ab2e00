"""Cross-validate a filter, and score a saved one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from spamglove.choices import CUSTOM
from spamglove.errors import InputError, InputTypeError
from spamglove.estimators.spam_filter import SpamFilter
from spamglove.evaluation.metrics import summarise
from spamglove.evaluation.out_of_fold import out_of_fold, recipe_trial, verdict_table
from spamglove.evaluation.rivals import fit_pipeline, pipeline_trial
from spamglove.files import StrPath
from spamglove.model.scorer import Scorer
from spamglove.progress import Progress, silent
from spamglove.text.cleaner import clean
from spamglove.text.texts import Texts
from spamglove.training.dataset import Dataset, check_texts
from spamglove.training.labels import categories_of, read_labels, spam_is_second, spam_mask
from spamglove.training.recipe import VectorSource
from spamglove.training.splits import folds_of_any, grouped_folds
from spamglove.training.train import train
from spamglove.vectors.combine import restricted
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors


@dataclass(frozen=True)
class Evaluation:
    """`predictions` has the messages with `spam`, `predicted`, `score` and `unsure` added.

    `predicted_category` and `fraud_score` follow. `excluded` counts the training messages left out,
    and `unclear` the plain spam that could not be scored because only fraud is blocked. `tried`
    is the filter that was measured, fitted if it could be. `alternatives` holds the metrics of the
    filters that `advice` chooses among, if there was a choice.
    """

    predictions: pd.DataFrame
    excluded: int = 0
    model: Any = None
    unclear: int = 0
    tried: Any = None
    alternatives: dict[str, dict[str, Any]] = field(default_factory=dict)
    advice: str = ""

    @property
    def summary(self) -> dict[str, Any]:
        """`messages`, `repeats`, `metrics`, `by_file`, `by_category` and `by_kind`."""
        choice = {"alternatives": self.alternatives, "advice": self.advice} if self.advice else {}
        return summarise(self.predictions) | choice


def cross_validate(
    spam_filter: SpamFilter | BaseEstimator,
    messages: pd.DataFrame,
    *,
    folds: int = 5,
    fit_all: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """Predict each message with a filter that saw neither it nor its near-duplicates.

    Vectors, scalers and thresholds are all fitted on the training side, by any weights in a column
    `sample_weight`. With `fit_all`, the result's `model` is the filter trained on every message.

    Any scikit-learn classifier of texts, such as a pipeline, is fitted and predicts as it is.
    """
    if not isinstance(spam_filter, SpamFilter):
        return _cross_validate_pipeline(spam_filter, messages, folds, fit_all, progress)
    recipe = spam_filter.recipe()
    dataset = Dataset.of_table(messages)
    deal = folds_of_any if recipe.with_shipped else grouped_folds
    recipe, splits = recipe.settled(dataset), deal(dataset, folds, recipe.seed)
    light = replace(recipe, vectors=light_vectors(recipe.vectors, dataset.texts, recipe.corpus))
    fitted = clone(spam_filter) if fit_all else None

    def fit_on_everything() -> None:
        if fitted is not None:
            fitted.with_model(train(dataset, recipe))

    trial = recipe_trial({"": light}, spam_filter.block, spam_filter.threshold)
    (table,) = out_of_fold(
        trial, dataset, splits, progress=progress, meanwhile=fit_on_everything
    ).values()
    result = _against_truth(beside(messages, table), spam_filter.block)
    return replace(result, model=fitted, tried=fitted or spam_filter)


def _cross_validate_pipeline(
    pipeline: Any, messages: pd.DataFrame, folds: int, fit_all: bool, progress: Progress
) -> Evaluation:
    if not (hasattr(pipeline, "fit") and hasattr(pipeline, "predict")):
        raise InputTypeError("give a SpamFilter, or a scikit-learn classifier that takes texts")
    dataset = Dataset.of_table(messages)
    classes = read_labels(messages["label"], len(dataset))[1]
    spellings = classes if spam_is_second(classes) else classes[::-1]
    trial, splits = pipeline_trial(pipeline, spellings), grouped_folds(dataset, folds, seed=0)
    (table,) = out_of_fold(trial, dataset, splits, progress=progress).values()
    fitted = fit_pipeline(pipeline, spellings, dataset) if fit_all else None
    return replace(_against_truth(beside(messages, table), "spam"), model=fitted, tried=pipeline)


def evaluate(
    model: SpamFilter | Scorer, messages: pd.DataFrame, *, include_seen: bool = False
) -> Evaluation:
    """Score labelled messages, leaving out the model's training messages and their near-copies."""
    check_texts(messages)
    scorer = model if isinstance(model, Scorer) else model.scorer_
    texts, kept = Texts.of(messages["text"]), np.ones(len(messages), bool)
    if not include_seen:
        kept = ~scorer.model.seen.includes(texts, scorer.model.encoder.cleaner)
    if not kept.any():
        raise InputError(
            f"the model was trained on all {len(texts):,} of these messages, or on near-copies; "
            "give other messages, or --include-seen"
        )
    table = verdict_table(scorer.classify(texts.select(kept))).set_axis(np.flatnonzero(kept))
    tried = SpamFilter(block=scorer.policy.block, threshold=scorer.threshold)
    tried.with_model(scorer.model)
    result = _against_truth(beside(messages, table), scorer.policy.block)
    return replace(result, excluded=len(texts) - len(table), tried=tried)


def _against_truth(predictions: pd.DataFrame, block: str) -> Evaluation:
    """Add what should have been blocked."""
    spam = spam_mask(predictions["label"])
    categories = categories_of(predictions["label"], predictions.get("category"))
    predictions = predictions.assign(category=categories, spam=spam)
    if block == "spam":
        return Evaluation(predictions)
    unclear = spam & (categories == "")
    if unclear.all():
        raise InputError("these labels do not tell fraud from marketing; leave out --block fraud")
    predictions = predictions.assign(spam=categories == "fraud")
    return Evaluation(predictions[~unclear], unclear=int(unclear.sum()))


def beside(messages: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The messages at the positions that index `table`, with its columns added."""
    return messages.iloc[table.index].assign(**{name: table[name].array for name in table})


def light_vectors(
    sources: Sequence[VectorSource], texts: np.ndarray, corpus: StrPath | None
) -> tuple[VectorSource, ...]:
    """Pretrained sets cut down to the words of `texts`, which changes no prediction on them."""
    sets = [
        load_vectors(s) if isinstance(s, str | PathLike) and s != CUSTOM else s for s in sources
    ]
    if corpus or not any(isinstance(vectors, WordVectors) for vectors in sets):
        return tuple(sets)
    words = {word for message in clean(texts) for word in message}
    return tuple(restricted(s, words) if isinstance(s, WordVectors) else s for s in sets)
