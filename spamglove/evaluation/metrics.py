"""Figures from predictions: tables with the columns `spam`, `predicted`, `score` and `unsure`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, matthews_corrcoef, roc_auc_score

from spamglove.messages.labels import CATEGORIES
from spamglove.training.calibration import BLOCKED_HAM_COST

_RESAMPLES = 1000
_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def metrics(predictions: pd.DataFrame) -> dict[str, Any]:
    """Counts and rates. A rate that the messages cannot give is None."""
    spam, predicted = predictions["spam"].to_numpy(), predictions["predicted"].to_numpy()
    passed, blocked, missed, caught = counts = _counts(spam, predicted)
    has_both = spam.any() and not spam.all()
    return {
        "messages": len(spam),
        "errors": blocked + missed,
        **_errors(*counts),
        "true_positives": caught,
        "true_negatives": passed,
        "unsure": int(predictions["unsure"].sum()),
        "precision": _share(caught, caught + blocked),
        "recall": _share(caught, caught + missed),
        "f1": _share(2 * caught, 2 * caught + blocked + missed),
        "mcc": float(matthews_corrcoef(spam, predicted)) if has_both else None,
        "roc_auc": float(roc_auc_score(spam, predictions["score"])) if has_both else None,
    }


def _counts(spam: np.ndarray, predicted: np.ndarray) -> list[int]:
    """The wanted messages passed and blocked, and the spam missed and caught."""
    return list(confusion_matrix(spam, predicted, labels=[False, True]).ravel().tolist())


def _errors(passed: int, blocked: int, missed: int, caught: int) -> dict[str, Any]:
    return {
        "false_positives": blocked,
        "false_positive_rate": _share(blocked, blocked + passed),
        "false_negatives": missed,
        "false_negative_rate": _share(missed, caught + missed),
        "cost": BLOCKED_HAM_COST * blocked + missed,
    }


def headline_messages(predictions: pd.DataFrame) -> pd.DataFrame:
    """The user's own messages; or else the real shipped ones. Surplus copies are left out."""
    counted = _counted(predictions)
    for left_out in (_marked(counted, "shipped") | _is_written(counted), _is_written(counted)):
        if not left_out.all():
            return counted[~left_out]
    return counted


def summarise(predictions: pd.DataFrame) -> dict[str, Any]:
    """`metrics` on the headline messages, with the figures by file, category and kind beside it."""
    counted = _counted(predictions)
    headline, written = headline_messages(counted), counted[_is_written(counted)]
    both = headline if _is_written(headline).any() else pd.concat([headline, written])
    summary = {
        "messages": len(predictions),
        "repeats": len(predictions) - len(counted),
        "metrics": metrics(headline),
        "by_file": _breakdown(counted, "source", sort=False),
        "by_category": _breakdown(both, "category"),
        "by_kind": _breakdown(counted, "kind"),
    }
    if len(written):
        summary["model_written"] = metrics(written)
    return summary


def by_threshold(predictions: pd.DataFrame, used: float) -> list[dict[str, Any]]:
    """What each of a few thresholds, and the one that was `used`, would block and miss."""
    headline = headline_messages(predictions)
    spam, scores = headline["spam"].to_numpy(), headline["score"].to_numpy()
    return [
        {"threshold": limit, "used": limit == used, **_errors(*_counts(spam, scores > limit))}
        for limit in sorted({used, *_THRESHOLDS})
    ]


def _breakdown(
    predictions: pd.DataFrame, column: str, sort: bool = True
) -> dict[str, dict[str, Any]]:
    """The metrics for each value of a column. Real and model-written rows are never pooled."""
    parts: dict[str, dict[str, Any]] = {}
    if column not in predictions:
        return parts
    named = predictions[predictions[column].fillna("") != ""]
    for is_written, alike in named.groupby(_is_written(named)):
        for value, rows in alike.groupby(column, sort=sort):
            title = f"{value} (model-written)" if str(value) in parts else str(value)
            parts[title] = metrics(rows) | {"model_written": bool(is_written)}
            if column == "category":
                called = rows["predicted_category"].value_counts()
                parts[title]["called"] = {name: int(called.get(name, 0)) for name in CATEGORIES}
    return parts


def _counted(predictions: pd.DataFrame) -> pd.DataFrame:
    return predictions[predictions["counted"]] if "counted" in predictions else predictions


def paired_samples(tables: Sequence[pd.DataFrame], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """`resampled_scores` of predictions on the same messages."""
    predicted = np.array([table["predicted"] for table in tables])
    spam, groups = (tables[0][name].to_numpy() for name in ("spam", "group"))
    return resampled_scores(spam, predicted, groups, seed)


def resampled_scores(
    spam: np.ndarray, predicted: np.ndarray, groups: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """F1 and cost of each row of `predicted`, on the same bootstrap samples of whole groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    outcomes = np.concatenate([predicted & spam, predicted & ~spam, ~predicted & spam])
    counts = np.array([np.bincount(groups, outcome) for outcome in outcomes], np.float32)
    size, random = counts.shape[1], np.random.default_rng(seed)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)
    )
    totals = np.array([counts @ times_drawn.astype(np.float32) for times_drawn in draws])
    caught, blocked, missed = np.split(totals.T, 3)
    f1 = 2 * caught / np.maximum(2 * caught + blocked + missed, 1)
    return f1, BLOCKED_HAM_COST * blocked + missed


def _is_written(predictions: pd.DataFrame) -> np.ndarray:
    return _marked(predictions, "model_written")


def _marked(predictions: pd.DataFrame, column: str) -> np.ndarray:
    if column not in predictions:
        return np.zeros(len(predictions), bool)
    return np.asarray(predictions[column].eq(True))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
