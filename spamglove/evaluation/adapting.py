"""Was adapting worth it? The shipped model, the adapted one, and one from the user's data alone."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from spamglove.estimators.spam_filter import SpamFilter
from spamglove.evaluation.metrics import headline_messages, metrics, paired_samples
from spamglove.evaluation.validation import Evaluation, cross_validate, evaluate
from spamglove.model.scorer import Scorer
from spamglove.progress import Progress, silent
from spamglove.text.texts import Texts
from spamglove.training.knowledge import shipped_model

_LEAST_TO_TRAIN_ALONE = 5  # different messages of each side


def try_adapting(
    adapted: SpamFilter, messages: pd.DataFrame, *, folds: int = 5, progress: Progress = silent
) -> Evaluation:
    """Cross-validate and fit a filter that builds on the shipped model, beside the other two."""
    result = cross_validate(adapted, messages, folds=folds, fit_all=True, progress=progress)
    own, base = result.predictions, shipped_model()
    shipped = evaluate(Scorer(base), messages, include_seen=True).predictions
    tables = {"shipped": own.assign(**shipped[["predicted", "score", "unsure"]]), "adapted": own}
    rarer = min(own.loc[own["spam"] == side, "group"].nunique() for side in (False, True))
    if rarer >= max(folds, _LEAST_TO_TRAIN_ALONE):
        alone = clone(adapted).set_params(with_shipped=False)
        tables["alone"] = cross_validate(
            alone, messages, folds=folds, progress=progress
        ).predictions
    tables = {name: headline_messages(table) for name, table in tables.items()}
    alternatives = {name: metrics(table) for name, table in tables.items()}
    advice = _advice(tables, alternatives, adapted.max_false_positive_rate, adapted.seed)
    if seen := base.seen.includes(Texts.of(messages["text"]), base.encoder.cleaner).sum():
        advice += (
            f" The shipped model was trained on {seen:,} of these messages, or on near-copies, "
            "which flatters it and the adapted one."
        )
    return replace(result, alternatives=alternatives, advice=advice)


def _advice(
    tables: dict[str, pd.DataFrame],
    figures: dict[str, dict[str, Any]],
    rate: float | None,
    seed: int,
) -> str:
    spam = tables["adapted"]["spam"]
    if spam.all() or not spam.any():
        unknown = "how many wanted messages it blocks" if spam.any() else "how much spam it passes"
        return f"These labels cannot show {unknown}; add some of those before you rely on it."
    costs = {name: own["cost"] for name, own in figures.items()}
    samples = dict(zip(tables, paired_samples(list(tables.values()), seed)[1], strict=True))

    def beats(name: str, other: str) -> bool:
        return bool(np.quantile(samples[name] - samples[other], 0.975) < 0)

    if "alone" in tables and beats("alone", "adapted"):
        return "Your messages alone give the better model: train again without --with-shipped."
    if rate:
        shipped, adapted = (figures[name]["false_positive_rate"] for name in ("shipped", "adapted"))
        if shipped > rate:
            return (
                f"Use the adapted model: it is set for your rate, and blocked {adapted:.1%} of "
                f"your wanted messages, where the shipped one blocked {shipped:.1%}."
            )
        if beats("shipped", "adapted"):
            return "The shipped model keeps to your rate at a lower cost; train without the rate."
    against = f"a cost of {costs['adapted']:,} against the shipped model's {costs['shipped']:,}"
    if beats("adapted", "shipped"):
        return f"Use the adapted model: it has {against}."
    if beats("shipped", "adapted"):
        return f"Keep the shipped model, and check your labels: the adapted one has {against}."
    return f"The adapted model has {against}, which is within chance; more labels will tell."
