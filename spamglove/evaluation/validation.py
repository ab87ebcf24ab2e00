"""Cross-validate a filter, and score a saved one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from spamglove.cluster import run_jobs
from spamglove.errors import InputError
from spamglove.estimators.fitting import Examples
from spamglove.estimators.spam_filter import CUSTOM, SpamFilter, vector_sources
from spamglove.estimators.targets import read_labels, spam_mask
from spamglove.evaluation.metrics import summarise
from spamglove.messages.folds import assign_folds, near_duplicate_groups
from spamglove.progress import Progress, silent
from spamglove.scoring.scorer import Scorer, Verdicts
from spamglove.text.cleaner import clean
from spamglove.text.texts import Texts
from spamglove.threads import available_threads
from spamglove.vectors.combine import restricted
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

_WORTH_PROCESSES = 2000  # messages; starting a process takes longer than training on fewer
_MOST_PROCESSES = 6


@dataclass(frozen=True)
class Evaluation:
    """The messages with the columns `spam`, `predicted`, `score` and `unsure` added."""

    predictions: pd.DataFrame
    excluded: int = 0
    model: SpamFilter | None = None

    @property
    def summary(self) -> dict[str, Any]:
        """`messages`, `metrics`, `by_file` and `by_kind`."""
        return summarise(self.predictions)


def cross_validate(
    spam_filter: SpamFilter,
    messages: pd.DataFrame,
    *,
    folds: int = 5,
    fit_all: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """Predict each message with a filter that saw neither it nor its near-duplicates.

    Vectors, scalers and thresholds are all fitted on the training side. With `fit_all`, the
    result's `model` is the filter trained on every message.
    """
    spam_filter.check_settings(len(messages))
    examples, fold_of = split(messages, folds, spam_filter.seed)
    light = clone(spam_filter).set_params(
        vectors=light_vectors(
            vector_sources(spam_filter.vectors), examples.texts, spam_filter.corpus
        )
    )
    jobs: list[Any] = [partial(_fit, spam_filter, examples)] * fit_all
    jobs += [partial(_predict_fold, light, examples, fold_of == fold) for fold in range(folds)]
    results = []
    progress("Cross-validating", 0, "")
    for result in run_jobs(jobs, processes=processes_for(len(messages))):
        results.append(result)
        progress("Cross-validating", len(results) / len(jobs), "")
    parts = [_predictions(messages[fold_of == k], v) for k, v in enumerate(results[fit_all:])]
    predictions = pd.concat(parts).iloc[np.argsort(np.argsort(fold_of, kind="stable"))]
    return Evaluation(predictions, model=results[0] if fit_all else None)


def evaluate(
    model: SpamFilter | Scorer, messages: pd.DataFrame, *, include_seen: bool = False
) -> Evaluation:
    """Score labelled messages, leaving out the ones that the model was trained on."""
    scorer = model if isinstance(model, Scorer) else model.scorer_
    texts = Texts.of(messages["text"])
    kept = np.ones(len(texts), bool) if include_seen else ~scorer.model.has_seen(texts)
    if not kept.any():
        raise InputError(
            f"the model was trained on all {len(texts):,} of these messages; "
            "give other messages, or --include-seen"
        )
    predictions = _predictions(messages[kept], scorer.classify(texts.select(kept)))
    return Evaluation(predictions, excluded=len(texts) - len(predictions))


def as_examples(messages: pd.DataFrame) -> Examples:
    """A table's `text` and `label`, grouped by near-duplicates and by its `pair` column."""
    spam, _ = read_labels(messages["label"], len(messages))
    pairs = messages["pair"].fillna("") if "pair" in messages else ()
    return Examples(
        messages["text"].to_numpy(object), spam, near_duplicate_groups(messages["text"], pairs)
    )


def split(messages: pd.DataFrame, folds: int, seed: int) -> tuple[Examples, np.ndarray]:
    """The examples, and each one's fold."""
    if folds < 2:
        raise InputError(f"cross-validation needs at least 2 folds, not {folds}")
    examples = as_examples(messages)
    return examples, assign_folds(examples.spam, examples.groups, folds, seed)


def light_vectors(sources: Sequence[Any], texts: np.ndarray, corpus: object = None) -> list[Any]:
    """Pretrained sets cut down to the words of `texts`, which changes no prediction on them."""
    sets = [s if s == CUSTOM or isinstance(s, WordVectors) else load_vectors(s) for s in sources]
    if corpus or all(vectors == CUSTOM for vectors in sets):
        return sets
    words = {word for message in clean(texts) for word in message}
    return [vectors if vectors == CUSTOM else restricted(vectors, words) for vectors in sets]


def processes_for(messages: int) -> int:
    """How many processes should share the folds. Each holds its own copy of the features."""
    return 1 if messages < _WORTH_PROCESSES else min(available_threads(), _MOST_PROCESSES)


def _fit(spam_filter: SpamFilter, examples: Examples) -> SpamFilter:
    fitted = clone(spam_filter).fit(
        examples.texts, np.where(examples.spam, "spam", "ham"), examples.groups
    )
    del fitted.pipeline_  # it may hold a large table, and the scorer does not need it
    return fitted


def _predict_fold(spam_filter: SpamFilter, examples: Examples, held_out: np.ndarray) -> Verdicts:
    return _fit(spam_filter, examples[~held_out]).scorer_.classify(examples.texts[held_out])


def _predictions(messages: pd.DataFrame, verdicts: Verdicts) -> pd.DataFrame:
    return messages.assign(
        spam=spam_mask(messages["label"]),
        predicted=verdicts.spam,
        score=verdicts.scores,
        unsure=verdicts.unsure,
    )
