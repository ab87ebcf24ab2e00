"""Say which row of a comparison to choose, and how to train it."""

import shlex
from collections.abc import Sequence

import pandas as pd

from spamglove.choices import CUSTOM
from spamglove.evaluation.plan import Candidate, Plan
from spamglove.evaluation.tables import number
from spamglove.training.recipe import VectorSource
from spamglove.vectors.word_vectors import WordVectors


def candidate(row: pd.Series) -> Candidate:
    """The name of a row."""
    return Candidate(*row[list(Candidate._fields)])


def advise(rows: pd.DataFrame, plan: Plan) -> tuple[Candidate, str]:
    """The cheapest row that `train` can build, or the default recipe if it is as good; and why."""
    ours = rows[[plan.can_train(candidate(row)) for _, row in rows.iterrows()]]
    is_default = (ours["vectors"] == CUSTOM) & (ours["features"] == "hybrid")
    good_default = ours[is_default & ~ours["differs_from_best"]]
    choice, best = (ours if good_default.empty else good_default).iloc[0], rows.iloc[0]
    prefix, where = ("test_", " on the test file") if "test_cost" in rows else ("", "")
    if choice.name == best.name:
        reason = "it has the lowest cost"
    elif choice["differs_from_best"]:
        cheaper = f"{best['features']} with {best['classifier']}"
        reason = f"it is the best that can be saved, though {cheaper} costs less"
    else:
        reason = f"its cost is within chance of the lowest ({best[f'{prefix}cost']})"
        if not good_default.empty:
            reason += ", and it needs no download"
    figures = f"F1 {number(choice[f'{prefix}f1'], '.3f')}, cost {choice[f'{prefix}cost']}{where}"
    return candidate(choice), (
        f"Choose {choice['vectors']} vectors with {choice['features']} features "
        f"and {choice['classifier']} ({figures}): {reason}."
    )


def train_options(choice: Candidate, plan: Plan, given: Sequence[VectorSource]) -> str:
    """The options of `train` that build a row from the sources as they were `given`."""
    members, adapt = plan.vector_sets()[choice.vectors]
    recipe, options = plan.recipe(choice), []
    for source in (given[member] for member in members):
        options += ["--vectors", source.name if isinstance(source, WordVectors) else str(source)]
    if adapt:
        options.append("--adapt")
    optional = {"--weighting": recipe.weighting, "--corpus": recipe.corpus, "--seed": recipe.seed}
    for flag, value in optional.items():
        if value:
            options += [flag, str(value)]
    return shlex.join([*options, "--features", recipe.features, "--classifier", recipe.classifier])
