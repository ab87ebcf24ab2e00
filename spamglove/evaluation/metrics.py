"""Figures from predictions: tables with the columns `spam`, `predicted`, `score` and `unsure`."""

import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from spamglove.estimators.calibration import BLOCKED_HAM_COST

_RESAMPLES = 1000


def metrics(predictions: pd.DataFrame) -> dict[str, Any]:
    """Counts and rates. A rate that the messages cannot give is None."""
    spam, predicted = predictions["spam"].to_numpy(), predictions["predicted"].to_numpy()
    passed, blocked, missed, caught = np.bincount(2 * spam + predicted, minlength=4).tolist()
    spread = (caught + blocked) * (caught + missed) * (passed + blocked) * (passed + missed)
    has_both = spam.any() and not spam.all()
    return {
        "messages": len(spam),
        "errors": blocked + missed,
        "false_positives": blocked,
        "false_negatives": missed,
        "true_positives": caught,
        "true_negatives": passed,
        "cost": BLOCKED_HAM_COST * blocked + missed,
        "unsure": int(predictions["unsure"].sum()),
        "precision": _share(caught, caught + blocked),
        "recall": _share(caught, caught + missed),
        "false_positive_rate": _share(blocked, blocked + passed),
        "f1": _share(2 * caught, 2 * caught + blocked + missed),
        "mcc": (caught * passed - blocked * missed) / math.sqrt(spread or 1) if has_both else None,
        "roc_auc": float(roc_auc_score(spam, predictions["score"])) if has_both else None,
    }


def real_messages(predictions: pd.DataFrame) -> pd.DataFrame:
    """Without the shipped model-written messages, which never count towards a headline."""
    written = _is_written(predictions)
    return predictions if written.all() else predictions[~written]


def summarise(predictions: pd.DataFrame) -> dict[str, Any]:
    """`metrics` on the real messages, with `by_file` and `by_kind` beside it."""
    written = _is_written(predictions)
    summary: dict[str, Any] = {
        "messages": len(predictions),
        "metrics": metrics(real_messages(predictions)),
    }
    if written.any():
        summary["model_written"] = metrics(predictions[written])
    for name, column in (("by_file", "source"), ("by_kind", "kind")):
        summary[name] = {}
        for is_written, part in predictions.groupby(written) if column in predictions else ():
            for key, rows in part[part[column].fillna("") != ""].groupby(column):
                title = f"{key} (model-written)" if key in summary[name] else str(key)
                summary[name][title] = metrics(rows) | {"model_written": bool(is_written)}
    return summary


def resampled_scores(
    spam: np.ndarray, predicted: np.ndarray, groups: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """F1 and cost of each row of `predicted`, on the same bootstrap samples of whole groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    outcomes = np.concatenate([predicted & spam, predicted & ~spam, ~predicted & spam])
    counts = np.array([np.bincount(groups, outcome) for outcome in outcomes], np.float32)
    size, random = counts.shape[1], np.random.default_rng(seed)
    totals = np.array(
        [
            counts
            @ np.bincount(random.integers(size, size=size), minlength=size).astype(np.float32)
            for _ in range(_RESAMPLES)
        ]
    )
    caught, blocked, missed = np.split(totals.T, 3)
    return 2 * caught / np.maximum(
        2 * caught + blocked + missed, 1
    ), BLOCKED_HAM_COST * blocked + missed


def _is_written(predictions: pd.DataFrame) -> np.ndarray:
    if "model_written" not in predictions:
        return np.zeros(len(predictions), bool)
    return np.asarray(predictions["model_written"].eq(True))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
