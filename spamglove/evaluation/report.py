"""One self-contained HTML page for a comparison or a training run, and its plots as files."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from spamglove.estimators.spam_filter import SpamFilter
from spamglove.evaluation import markup, plots, tables
from spamglove.evaluation.comparison import Comparison
from spamglove.evaluation.markup import element
from spamglove.evaluation.metrics import headline_messages, metrics
from spamglove.evaluation.plan import Candidate
from spamglove.evaluation.validation import Evaluation
from spamglove.evaluation.word_views import WordViews, word_views
from spamglove.files import StrPath, atomic_write

_MISTAKES, _FILES_NAMED = 10, 10
_SPEEDS = ["coverage", "train s", "texts/s"]
_COST = "Cost is the spam missed, plus twice the wanted messages blocked."
_UNSURE = (
    "A message is unsure if its score is near the threshold, or if training saw few of its words. "
    "It still counts as spam or ham here."
)


def write_report(
    result: Comparison | Evaluation, path: StrPath | None, plots_folder: StrPath | None = None
) -> None:
    """Write the page, which quotes messages; and its plots as PNG files, if a folder is named."""
    if isinstance(result, Comparison):
        views = word_views(result)
        figures = _comparison_figures(result, views)
        title, body = "Which vectors suit these messages?", _comparison(result, figures, views)
    else:
        figures = _curves({"This filter": headline_messages(result.predictions)})
        title, body = "How well the filter does", _evaluation(result, figures)
    if path:
        with atomic_write(path) as stream:
            stream.write(markup.page(title, [*map(_html, body)]).encode(errors="replace"))
    if plots_folder:
        Path(plots_folder).mkdir(parents=True, exist_ok=True)
        for name, figure in figures.items():
            with atomic_write(Path(plots_folder, f"{name}.png")) as stream:
                stream.write(plots.image(figure, "png"))


Part = str | list[Figure]  # figures are drawn only if the page is written


def _html(part: Part) -> str:
    return part if isinstance(part, str) else markup.figures(part)


def _named(figures: dict[str, Figure], *starts: str) -> list[Figure]:
    return [figure for name, figure in figures.items() if name.startswith(starts)]


def _curves(shown: dict[str, pd.DataFrame], about: str = "") -> dict[str, Figure]:
    if any(table["spam"].nunique() < 2 for table in shown.values()):
        return {}
    return {
        "precision-recall": plots.precision_recall(shown, about),
        "roc": plots.roc(shown, about),
    }


def _comparison_figures(result: Comparison, views: WordViews) -> dict[str, Figure]:
    """Each plot holds rows that differ only in their vectors, the recommended one first."""
    chosen = result.recommended
    alike = [row for row in result.judged if row[1:] == chosen[1:] and row != chosen]
    shown = {f"{chosen.vectors} (recommended)": result.judged[chosen]}
    shown |= {row.vectors: result.judged[row] for row in alike}
    figures = _curves(shown, f"{chosen.features}, {chosen.classifier}")
    for (features, classifier), points in result.curve.groupby(["features", "classifier"]):
        is_chosen = Candidate(chosen.vectors, features, classifier) == chosen
        figures[f"learning-{features}-{classifier}"] = plots.learning_curve(
            points, f"{features}, {classifier}", chosen.vectors if is_chosen else None
        )
    return figures | {f"words-{n}": figure for n, figure in enumerate(views.maps, 1)}


def _comparison(result: Comparison, figures: dict[str, Figure], views: WordViews) -> list[Part]:
    judged = result.judged[result.recommended]
    parts: list[Part] = [
        element(
            "p",
            f"{result.basis} {_COST} Intervals and ties come from a bootstrap over groups "
            "of near-duplicates.",
        ),
    ]
    if result.answers:
        parts += [element("h2", "Custom or pretrained?")]
        parts += [element("p", answer, "advice") for answer in result.answers]
        parts += [markup.table(tables.differences(result.differences), "figures")]
    grid, marked = tables.candidates(result.rows), int(result.rows["recommended"].argmax())
    parts += [
        element("h2", "What to choose"),
        element("p", result.advice, "advice"),
        element("pre", f"spamglove train FILE {result.command}"),
        markup.table(grid.drop(columns=_SPEEDS), "figures", marked),
        "<details><summary>Coverage and speed</summary>",
        markup.table(grid[[*Candidate._fields, *_SPEEDS]], "figures", marked),
        "</details>",
        element("h2", "Where the errors fall"),
        _named(figures, "precision-recall", "roc"),
        element("h3", f"Recommended: {result.recommended}"),
        markup.table(tables.confusion(metrics(judged)), "figures"),
    ]
    if curves := _named(figures, "learning"):
        parts += [element("h2", "How many labels are needed")]
        parts += [element("p", "Cross-validated, with 95% intervals."), curves]
    if views.maps:
        parts += [
            element("h2", "Map of words"),
            element("p", "Words typical of spam are red, and of ham blue."),
            views.maps,
            element("h2", "Nearest neighbours"),
            element("p", "Among the words of these messages."),
            markup.table(views.neighbours),
        ]
    return [*parts, *_mistakes(judged, f"Recommended: {result.recommended}")]


def _evaluation(result: Evaluation, figures: dict[str, Figure]) -> list[Part]:
    summary, real = result.summary, headline_messages(result.predictions)
    details = [markup.table(part, "figures") for part in tables.breakdowns(summary)]
    if "model_written" in summary:
        details.insert(0, element("p", "A star marks model-written messages, left out above."))
    return [
        markup.table(pd.DataFrame(_facts(result, len(real)).items(), columns=["", ""]), "facts"),
        markup.table(tables.headline(summary["metrics"]), "figures"),
        element("p", f"{_COST} {_UNSURE}"),
        *(_alternatives(result) if result.advice else []),
        element("h2", "Where the errors fall"),
        list(figures.values()),
        markup.table(tables.confusion(summary["metrics"]), "figures"),
        *([element("h2", "In detail"), *details] if details else []),
        *_mistakes(real, "This filter"),
    ]


def _alternatives(result: Evaluation) -> list[Part]:
    return [
        element("h2", "Was adapting worth it?"),
        element("p", result.advice, "advice"),
        markup.table(tables.alternatives(result.alternatives), "figures"),
    ]


def _facts(result: Evaluation, scored: int) -> dict[str, str]:
    """What was measured, on what."""
    table, tried = result.predictions, result.tried
    sizes = table["source"].value_counts(sort=False) if "source" in table else pd.Series([])
    files = [f"{Path(str(name)).name} ({size:,})" for name, size in sizes[:_FILES_NAMED].items()]
    files += [f"{len(sizes) - _FILES_NAMED:,} more"] if len(sizes) > _FILES_NAMED else []
    how = "by a saved model"
    if "split" in table:
        how = (
            f"in {table['split'].nunique()}-fold cross-validation, with near-duplicates in one fold"
        )
    facts = {
        "Data": ", ".join(files) or f"A table of {len(table):,} messages",
        "Scored": f"{scored:,} messages, {how}",
    }
    if not isinstance(tried, SpamFilter):
        return facts | {"Recipe": str(tried), "Threshold": "Its own"}
    is_fitted = hasattr(tried, "model_")
    record = tried.model_.recipe if is_fitted else tried.recipe().record()
    named = [name for name in record if name in tried.get_params() and record[name]]
    facts["Recipe"] = "; ".join(f"{name}: {record[name]}" for name in named)
    facts["Threshold"] = "Set within each fold"
    if is_fitted:
        facts["Threshold"] = tables.thresholds(tried.scorer_.policy.blocking)
    return facts


def _mistakes(predictions: pd.DataFrame, name: str) -> list[str]:
    wrong = predictions[predictions["spam"] != predictions["predicted"]].sort_values("score")
    parts = [element("h2", "Worst mistakes"), element("p", f"{name}. Some may be wrong labels.")]
    for title, rows in (
        ("Ham blocked", wrong[~wrong["spam"]][::-1]),
        ("Spam missed", wrong[wrong["spam"]]),
    ):
        rows = rows.head(_MISTAKES).assign(score=lambda table: table["score"].map("{:.3f}".format))
        columns = [column for column in ("score", "row", "text") if column in rows]
        listed = markup.table(rows[columns], "messages") if len(rows) else element("p", "None.")
        parts += [element("h3", title), listed]
    return parts
