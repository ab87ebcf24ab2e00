"""Compare vectors, features and classifiers on the same folds, and say what to choose."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from spamglove.cluster import run_jobs
from spamglove.errors import InputError, import_extra
from spamglove.estimators.fitting import Examples
from spamglove.estimators.recipe import CLASSIFIERS
from spamglove.estimators.spam_filter import CUSTOM
from spamglove.estimators.targets import spam_mask
from spamglove.evaluation.metrics import metrics, real_messages, resampled_scores
from spamglove.evaluation.trials import Candidate, Outcome, Plan, run_trials
from spamglove.evaluation.validation import light_vectors, processes_for, split
from spamglove.files import StrPath
from spamglove.progress import Progress, silent
from spamglove.scoring.model import fingerprints
from spamglove.text.texts import Texts
from spamglove.vectors.word_vectors import WordVectors

_CURVE_SIZES = (50, 100, 200, 500, 1000, 2000)
_LEAST_OF_A_CLASS = 3
Trial = dict[Candidate, Outcome]


@dataclass(frozen=True)
class Comparison:
    """`rows` has a row for each candidate, cheapest first, and `predictions` follows its order."""

    rows: pd.DataFrame
    predictions: list[pd.DataFrame]
    curve: pd.DataFrame  # F1 by the number of labelled messages
    advice: str
    command: str  # the `train` options that build the advised row
    plan: Plan
    texts: np.ndarray


def compare(
    messages: pd.DataFrame,
    vectors: Sequence[Any] = (CUSTOM,),
    *,
    baselines: bool = False,
    lstm: bool = False,
    corpus: StrPath | None = None,
    test: pd.DataFrame | None = None,
    folds: int = 5,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Cross-validate every candidate. With `test`, also train on everything and score that table.

    `vectors` holds "custom", `WordVectors`, and paths or names for `load_vectors`.
    """
    for wanted, module, extra in ((baselines, "gensim", "baselines"), (lstm, "torch", "lstm")):
        if wanted:
            import_extra(module, extra)
    examples, fold_of = split(messages, folds, seed)
    test = None if test is None else _unseen(test, examples)
    every_text = (
        examples.texts if test is None else np.append(examples.texts, test["text"].to_numpy(object))
    )
    sources = _named_apart(light_vectors(vectors, every_text, corpus))
    plan = Plan(sources, corpus, baselines, lstm, seed)
    sides = [(examples[fold_of != fold], examples.texts[fold_of == fold]) for fold in range(folds)]
    sizes = [size for size in _CURVE_SIZES if 1.2 * size < min(len(side.spam) for side, _ in sides)]
    brief = Plan(sources, corpus, seed=seed, brief=True)
    jobs = [partial(run_trials, plan, *side) for side in sides]
    jobs += [
        partial(run_trials, brief, _sample(side, size, seed), texts)
        for size in sizes
        for side, texts in sides
    ]
    if test is not None:
        jobs.insert(0, partial(run_trials, plan, examples, test["text"].to_numpy(object)))
    trials: list[Trial] = []
    progress("Comparing", 0, "")
    for trial in run_jobs(jobs, scheduler, processes_for(10 * len(messages))):
        trials.append(trial)
        progress(
            "Comparing", min(len(trials), folds) / folds * 0.8 + len(trials) / len(jobs) * 0.2, ""
        )
    on_test = trials.pop(0) if test is not None else {}
    messages = messages.assign(spam=examples.spam, group=examples.groups, unsure=False)
    full, *smaller = (trials[start : start + folds] for start in range(0, len(trials), folds))
    predictions = {row: _gather(row, full, messages, fold_of) for row in full[0]}
    rows = _table(predictions, full, seed)
    if test is not None:
        scored = [_gather(row, [on_test], test, np.zeros(len(test), int)) for row in predictions]
        rows = rows.join(pd.DataFrame(map(metrics, scored)).add_prefix("test_"))
    rows = rows.sort_values(["cost", "errors"], kind="stable")
    points = [
        {
            "labels": size,
            **row._asdict(),
            "f1": metrics(_gather(row, part, messages, fold_of))["f1"],
        }
        for size, part in zip([*sizes, len(sides[0][0].spam)], [*smaller, full], strict=True)
        for row in (smaller[0][0] if smaller else ())
    ]
    ordered = [list(predictions.values())[index] for index in rows.index]
    advice, command = _advise(rows, plan, vectors)
    return Comparison(
        rows.reset_index(drop=True),
        ordered,
        pd.DataFrame(points),
        advice,
        command,
        plan,
        examples.texts,
    )


def _unseen(test: pd.DataFrame, examples: Examples) -> pd.DataFrame:
    seen = np.isin(fingerprints(Texts.of(test["text"])), fingerprints(Texts.of(examples.texts)))
    if seen.all():
        raise InputError("every test message is also a training message; give another test file")
    return test[~seen].assign(spam=spam_mask(test["label"][~seen]), unsure=False)


def _named_apart(sources: list[Any]) -> list[Any]:
    """Two files called vectors.txt, or a set called "custom", must not share a row."""
    named, taken = [], [CUSTOM]
    for source in sources:
        if source != CUSTOM:
            repeats = taken.count(source.name)
            taken.append(source.name)
            source = WordVectors(
                source.words, source.matrix, source.name + f"-{repeats + 1}" * bool(repeats)
            )
        named.append(source)
    return named


def _sample(examples: Examples, size: int, seed: int) -> Examples:
    """About `size` messages, in the classes' proportions, and none a copy of another."""
    rows = np.random.default_rng([seed, len(examples.spam)]).permutation(len(examples.spam))
    chosen = []
    for members in (examples.spam, ~examples.spam):
        own = rows[members[rows]]
        own = own[np.sort(np.unique(examples.groups[own], return_index=True)[1])]
        chosen.append(own[: max(_LEAST_OF_A_CLASS, round(size * members.mean()))])
    return examples[np.concatenate(chosen)]


def _gather(
    row: Candidate, trials: list[Trial], messages: pd.DataFrame, fold_of: np.ndarray
) -> pd.DataFrame:
    scores, predicted = np.empty(len(messages)), np.empty(len(messages), bool)
    for fold, trial in enumerate(trials):
        scores[fold_of == fold], predicted[fold_of == fold] = trial[row][:2]
    return real_messages(messages.assign(score=scores, predicted=predicted))


def _table(
    predictions: dict[Candidate, pd.DataFrame], trials: list[Trial], seed: int
) -> pd.DataFrame:
    records = []
    for row, table in predictions.items():
        scores, _, coverage, training, scoring = zip(*(trial[row] for trial in trials), strict=True)
        speed = sum(map(len, scores)) / sum(scoring)
        extras = {
            "coverage": np.mean(coverage),
            "train_seconds": np.mean(training),
            "messages_a_second": speed,
        }
        records.append(row._asdict() | metrics(table) | extras)
    rows = pd.DataFrame(records).drop(columns="unsure")
    predicted = np.array([table["predicted"] for table in predictions.values()])
    f1, cost = resampled_scores(
        table["spam"].to_numpy(), predicted, table["group"].to_numpy(), seed
    )
    rows["f1_low"], rows["f1_high"] = np.quantile(f1, [0.025, 0.975], axis=1)
    best = rows.sort_values(["cost", "errors"], kind="stable").index[0]
    rows["differs_from_best"] = np.quantile(cost - cost[best], 0.025, axis=1) > 0
    return rows


def _advise(rows: pd.DataFrame, plan: Plan, given: Sequence[Any]) -> tuple[str, str]:
    """The cheapest row that `train` can build, unless the default recipe is as good."""
    sets = plan.vector_sets()
    ours = rows[rows["vectors"].isin(sets) & rows["classifier"].isin(CLASSIFIERS)]
    default = ours[
        (ours["vectors"] == CUSTOM) & (ours["features"] == "hybrid") & ~ours["differs_from_best"]
    ]
    choice, best = (default if len(default) else ours).iloc[0], rows.iloc[0]
    if choice.name == best.name:
        reason = "it has the lowest cost"
    elif not choice["differs_from_best"]:
        reason = (
            f"its cost is within chance of the lowest ({best['cost']})"
            + ", and it needs no download" * len(default)
        )
    else:
        reason = (
            "it is the best that can be saved, "
            f"though {best['features']} with {best['classifier']} costs less"
        )
    advice = (
        f"Choose {choice['vectors']} vectors with {choice['features']} features "
        f"and {choice['classifier']} "
        f"(F1 {choice['f1']:.3f}, cost {choice['cost']}): {reason}."
    )
    members, adapt = sets[choice["vectors"]]
    features, _, weighting = choice["features"].partition("-")
    names = [source.name if isinstance(source, WordVectors) else str(source) for source in given]
    options = [part for i in members for part in ("--vectors", names[i])]
    options += ["--adapt"] * adapt + ["--weighting", weighting] * bool(weighting)
    options += ["--corpus", str(plan.corpus)] * bool(plan.corpus) + [
        "--seed",
        str(plan.seed),
    ] * bool(plan.seed)
    return advice, shlex.join(
        [*options, "--features", features, "--classifier", choice["classifier"]]
    )
