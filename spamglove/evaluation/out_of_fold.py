"""The one way that anything is scored on messages that it was not trained on."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from spamglove.cluster import run_jobs
from spamglove.model.scorer import Scorer
from spamglove.model.verdicts import Verdicts
from spamglove.progress import Progress, silent
from spamglove.threads import available_threads
from spamglove.training.dataset import Dataset, at_most
from spamglove.training.recipe import Recipe
from spamglove.training.splits import Split
from spamglove.training.train import train

Name = TypeVar("Name", bound=Hashable)
# Trains on a dataset and scores some texts. For each filter that it names, it gives a row for each
# text, with `score`, `predicted` and `unsure`.
Trial = Callable[[Dataset, np.ndarray], Mapping[Name, pd.DataFrame]]

_WORTH_PROCESSES = 2000  # messages; starting a process takes longer than training on fewer
_MOST_PROCESSES = 6  # each holds its own copy of the features
_LEAST_COUNTED, _TEMPLATES_A_COUNTED_COPY = 10, 100


def out_of_fold(
    trial: Trial[Name],
    dataset: Dataset,
    splits: Sequence[Split],
    *,
    scheduler: str | None = None,
    progress: Progress = silent,
    stage: str = "Cross-validating",
    meanwhile: Callable[[], object] = lambda: None,
    fits_a_trial: int = 1,
) -> dict[Name, pd.DataFrame]:
    """Run a trial on each split, in parallel. This process calls `meanwhile` while it waits.

    Each filter's table is indexed by the dataset's rows, and gains `spam`, `group`, the number of
    the `split`, and `counted`, which is false for the surplus copies of a very common template.
    """
    jobs = (partial(trial, dataset[side], dataset.texts[held_out]) for side, held_out in splits)
    worthwhile = fits_a_trial * len(dataset) >= _WORTH_PROCESSES
    processes = min(available_threads(), _MOST_PROCESSES) if worthwhile else 1
    progress(stage, 0, "")
    results = run_jobs(jobs, scheduler, processes)
    meanwhile()
    counted, parts = _counted(dataset), dict[Name, list[pd.DataFrame]]()
    for number, (result, (_, rows)) in enumerate(zip(results, splits, strict=True)):
        facts = {
            "spam": dataset.spam[rows],
            "group": dataset.groups[rows],
            "counted": counted[rows],
        }
        for name, table in result.items():
            parts.setdefault(name, []).append(table.set_axis(rows).assign(split=number, **facts))
        progress(stage, (number + 1) / len(splits), "")
    return {name: pd.concat(tables).sort_index(kind="stable") for name, tables in parts.items()}


def recipe_trial(
    recipes: Mapping[Name, Recipe], block: str = "spam", threshold: float | None = None
) -> Trial[Name]:
    """The trial that trains each of these recipes."""
    return partial(_try_recipes, recipes, block, threshold)


def verdict_table(verdicts: Verdicts) -> pd.DataFrame:
    """Verdicts as a trial gives them."""
    table = pd.DataFrame(verdicts.columns()).drop(columns=["label", "decided_by"])
    return table.rename(columns={"category": "predicted_category"}).assign(predicted=verdicts.spam)


def _try_recipes(
    recipes: Mapping[Name, Recipe],
    block: str,
    threshold: float | None,
    training: Dataset,
    texts: np.ndarray,
) -> dict[Name, pd.DataFrame]:
    return {
        name: verdict_table(Scorer(train(training, recipe), block, threshold).classify(texts))
        for name, recipe in recipes.items()
    }


def _counted(dataset: Dataset) -> np.ndarray:
    """A template counts for about 1% of a report at most, however many copies it has."""
    limit = max(_LEAST_COUNTED, len(np.unique(dataset.templates)) // _TEMPLATES_A_COUNTED_COPY)
    return at_most(limit, dataset.copies)
