"""Results as tables of formatted cells, for the terminal and the report alike."""

from typing import Any

import pandas as pd

from spamglove.model.policy import Blocking, shown_threshold


def headline(figures: dict[str, Any]) -> pd.DataFrame:
    """The main rates."""
    names = {
        "precision": "precision",
        "recall": "recall",
        "F1": "f1",
        "MCC": "mcc",
        "AUC": "roc_auc",
    }
    cells = {title: number(figures[key], ".3f") for title, key in names.items()}
    return pd.DataFrame(
        [cells | {key: f"{figures[key]:,}" for key in ("errors", "cost", "unsure")}]
    )


def confusion(figures: dict[str, Any]) -> pd.DataFrame:
    """The confusion matrix."""
    ham = ["ham", f"{figures['true_negatives']:,}", f"{figures['false_positives']:,}"]
    spam = ["spam", f"{figures['false_negatives']:,}", f"{figures['true_positives']:,}"]
    return pd.DataFrame([ham, spam], columns=["really", "called ham", "called spam"])


def breakdowns(summary: dict[str, Any]) -> list[pd.DataFrame]:
    """A table by file, by category and by kind, wherever there is more than one."""
    parts = {title: summary[f"by_{title}"] for title in ("file", "category", "kind")}
    return [
        pd.DataFrame(_rates(title, name, figures) for name, figures in named.items())
        for title, named in parts.items()
        if len(named) > 1
    ]


def _rates(title: str, name: str, figures: dict[str, Any]) -> dict[str, str]:
    """The two error rates, and any categories given. A star marks model-written messages."""
    cells = {
        title: f"{name.removesuffix(' (model-written)')} *" if figures["model_written"] else name,
        "messages": f"{figures['messages']:,}",
        "ham blocked": number(figures["false_positive_rate"], ".1%"),
        "spam missed": number(figures["false_negative_rate"], ".1%"),
    }
    if any((called := figures.get("called", {})).values()):
        cells |= {
            f"as {key}": f"{count / figures['messages']:.0%}" for key, count in called.items()
        }
    return cells


def alternatives(named: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """The errors of the shipped model, the adapted one, and one from the user's data alone."""
    titles = {"shipped": "shipped", "adapted": "adapted", "alone": "your messages alone"}
    return pd.DataFrame({"model": titles[name], **_errors(row)} for name, row in named.items())


def threshold_choices(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """The errors at each threshold."""
    titles = (
        f"{shown_threshold(row['threshold'])}{' (used)' if row['used'] else ''}" for row in rows
    )
    return pd.DataFrame(
        {"threshold": t, **_errors(row)} for t, row in zip(titles, rows, strict=True)
    )


def _errors(figures: dict[str, Any]) -> dict[str, str]:
    def count_and_rate(error: str) -> str:
        rate = figures[f"false_{error}_rate"]
        return "-" if rate is None else f"{figures[f'false_{error}s']:,} ({rate:.1%})"

    return {
        "ham blocked": count_and_rate("positive"),
        "spam missed": count_and_rate("negative"),
        "cost": f"{figures['cost']:,}",
    }


def candidates(rows: pd.DataFrame) -> pd.DataFrame:
    """A comparison's rows."""
    table = rows[["vectors", "features", "classifier"]].copy()
    table["F1 (95% interval)"] = [
        f"{r.f1:.3f} ({r.f1_low:.3f}-{r.f1_high:.3f})" for r in rows.itertuples()
    ]
    table["blocked"], table["missed"] = rows["false_positives"], rows["false_negatives"]
    table["cost"] = rows["cost"]
    table["vs best"] = [
        "best",
        *("worse" if differs else "tie" for differs in rows["differs_from_best"][1:]),
    ]
    table.loc[rows["recommended"], "vs best"] += ", recommended"
    if "test_f1" in rows:
        table["test F1"] = [number(f1, ".3f") for f1 in rows["test_f1"]]
        table["test cost"] = rows["test_cost"]
    table["coverage"] = [number(share, ".0%") for share in rows["coverage"]]
    table["train s"] = [f"{seconds:.1f}" for seconds in rows["train_seconds"]]
    table["texts/s"] = [f"{speed:,.0f}" for speed in rows["messages_a_second"].round(-2)]
    return table


def differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Custom against pretrained vectors."""
    table = rows[["pretrained", "features", "classifier"]].copy()
    table["custom F1"] = rows["custom_f1"].map("{:.3f}".format)
    table["pretrained F1"] = rows["pretrained_f1"].map("{:.3f}".format)
    table["difference (95% interval)"] = [
        f"{r.difference:+.3f} ({r.low:+.3f} to {r.high:+.3f})" for r in rows.itertuples()
    ]
    return table


def thresholds(limits: Blocking) -> str:
    """Where a model draws its lines."""
    return (
        f"Spam above a score of {shown_threshold(limits.threshold)}; "
        f"unsure from {limits.unsure_low:.2f} to {limits.unsure_high:.2f}."
    )


def curve(points: pd.DataFrame) -> pd.DataFrame:
    """A learning curve: F1 under each number of labelled messages."""
    table = points.pivot_table("f1", ["vectors", "features", "classifier"], "labels", sort=False)
    return table.map(lambda f1: number(f1, ".3f")).rename(columns="{:,}".format).reset_index()


def number(value: float | None, spec: str) -> str:
    """A number, or a dash where there is none."""
    return "-" if value is None or pd.isna(value) else format(value, spec)
