"""Say which row of a comparison to choose, and how to train it."""

import shlex
from collections.abc import Sequence

import pandas as pd

from spamglove.choices import CLASSIFIERS, CUSTOM
from spamglove.evaluation.trials import Plan
from spamglove.training.recipe import VectorSource
from spamglove.vectors.word_vectors import WordVectors


def advise(rows: pd.DataFrame, plan: Plan, given: Sequence[VectorSource]) -> tuple[str, str]:
    """A sentence and the options of `train`, for the cheapest row that it can build.

    The default recipe is preferred if it is as good.
    """
    ours = rows[rows["vectors"].isin(plan.vector_sets()) & rows["classifier"].isin(CLASSIFIERS)]
    is_default = (ours["vectors"] == CUSTOM) & (ours["features"] == "hybrid")
    good_default = ours[is_default & ~ours["differs_from_best"]]
    choice, best = (ours if good_default.empty else good_default).iloc[0], rows.iloc[0]
    if choice.name == best.name:
        reason = "it has the lowest cost"
    elif choice["differs_from_best"]:
        cheaper = f"{best['features']} with {best['classifier']}"
        reason = f"it is the best that can be saved, though {cheaper} costs less"
    else:
        reason = f"its cost is within chance of the lowest ({best['cost']})"
        if not good_default.empty:
            reason += ", and it needs no download"
    advice = (
        f"Choose {choice['vectors']} vectors with {choice['features']} features "
        f"and {choice['classifier']} (F1 {choice['f1']:.3f}, cost {choice['cost']}): {reason}."
    )
    return advice, shlex.join(_train_options(choice, plan, given))


def _train_options(choice: pd.Series, plan: Plan, given: Sequence[VectorSource]) -> list[str]:
    members, adapt = plan.vector_sets()[choice["vectors"]]
    features, _, weighting = choice["features"].partition("-")
    options = []
    for source in (given[member] for member in members):
        options += ["--vectors", source.name if isinstance(source, WordVectors) else str(source)]
    if adapt:
        options.append("--adapt")
    optional = {
        "--weighting": weighting,
        "--corpus": plan.hybrid.corpus,
        "--seed": plan.hybrid.seed,
    }
    for flag, value in optional.items():
        if value:
            options += [flag, str(value)]
    return [*options, "--features", features, "--classifier", choice["classifier"]]
