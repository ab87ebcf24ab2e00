"""One self-contained HTML page for a comparison or a training run."""

import base64
from collections import Counter
from html import escape
from importlib import resources

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from spamglove.evaluation import plots, tables
from spamglove.evaluation.comparison import Comparison
from spamglove.evaluation.metrics import headline_messages, metrics
from spamglove.evaluation.trials import train_vector_sets
from spamglove.evaluation.validation import Evaluation
from spamglove.files import StrPath, atomic_write
from spamglove.text.cleaner import clean
from spamglove.vectors.word_vectors import WordVectors

_CURVES, _WORDS_A_CLASS, _PROBES_A_CLASS, _MISTAKES = 6, 25, 4, 10
_MOST_TEXTS_FOR_WORDS = 50_000
_COLOURS = {True: "#b3261e", False: "#1a5fb4"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def write_report(result: Comparison | Evaluation, path: StrPath) -> None:
    """Write the page. It loads nothing and runs no script; it does quote messages."""
    title, body = _comparison(result) if isinstance(result, Comparison) else _evaluation(result)
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><style>{style}</style>'
        f"<main><h1>{title}</h1>{''.join(body)}</main></html>"
    )
    with atomic_write(path) as stream:
        stream.write(page.encode(errors="replace"))


def _comparison(result: Comparison) -> tuple[str, list[str]]:
    # The best row of each kind says more than six variants of the winner.
    rows = result.rows.assign(
        kind=result.rows["features"].where(
            result.rows["features"] == "hybrid", result.rows["vectors"]
        )
    )
    leaders = rows.drop_duplicates("kind").head(_CURVES)
    shown = {
        f"{r.vectors}, {r.features}, {r.classifier}": result.predictions[r.Index]
        for r in leaders.itertuples()
    }
    sample = result.dataset[np.arange(len(result.dataset))[:_MOST_TEXTS_FOR_WORDS]]
    sets = {name: vectors for name, vectors, _ in train_vector_sets(result.plan, sample)}
    curve = []
    if not result.curve.empty:
        curve = ["<h2>How many labels are needed</h2>", _figure(plots.learning_curve(result.curve))]
    return "Which vectors suit these messages?", [
        f'<p class="advice">{escape(result.advice)}</p>',
        f"<pre>spamglove train FILE {escape(result.command)}</pre>",
        f"<p>{len(result.predictions[0]):,} messages, cross-validated with near-duplicates in "
        "one fold. Cost counts a blocked wanted message as two missed spam. Intervals and ties "
        "come from a bootstrap over near-duplicate groups.</p>",
        _table(tables.candidates(result.rows), "figures"),
        *_errors(shown),
        *curve,
        *_words(sets, result.predictions[0]),
        *_mistakes(result.predictions[0], next(iter(shown))),
    ]


def _evaluation(result: Evaluation) -> tuple[str, list[str]]:
    summary, real = result.summary, headline_messages(result.predictions)
    parts = [_table(part, "figures") for part in tables.breakdowns(summary)]
    if parts:
        parts.insert(
            0, "<h2>In detail</h2><p>A star marks model-written messages, left out above.</p>"
        )
    return "How well the filter does", [
        f"<p>{len(real):,} messages that the filter scoring them had not seen.</p>",
        _table(tables.headline(summary["metrics"]), "figures"),
        *_errors({"This filter": real}),
        *parts,
        *_mistakes(real, "This filter"),
    ]


def _errors(shown: dict[str, pd.DataFrame]) -> list[str]:
    matrices = (
        f"<div><h3>{escape(name)}</h3>{_table(tables.confusion(metrics(table)), 'figures')}</div>"
        for name, table in shown.items()
    )
    return [
        "<h2>Where the errors fall</h2>",
        _figure(plots.precision_recall(shown)),
        '<div class="row">',
        *matrices,
        "</div>",
    ]


def _words(sets: dict[str, WordVectors], messages: pd.DataFrame) -> list[str]:
    sample = messages.head(_MOST_TEXTS_FOR_WORDS)
    counts = {
        spam: Counter(word for words in clean(part["text"]) for word in dict.fromkeys(words))
        for spam, part in sample.groupby("spam")
    }
    shared = [
        w for w in counts[True] + counts[False] if len(w) > 2 and all(w in s for s in sets.values())
    ]
    typical = {
        spam: sorted(shared, key=lambda w: -own[w] / (counts[not spam][w] + 10))[:_WORDS_A_CLASS]
        for spam, own in counts.items()
    }
    colours = {word: _COLOURS[spam] for spam, words in typical.items() for word in words}
    if len(colours) < 3:
        return []
    maps = (
        plots.plot_words(s, list(colours), method="tsne", colours=colours)
        for n, s in sets.items()
        if "+" not in n
    )
    probes = [word for spam in (True, False) for word in typical[spam][:_PROBES_A_CLASS]]
    neighbours = {
        name: [", ".join(w for w, _ in s.similar(p, 5)) for p in probes] for name, s in sets.items()
    }
    return [
        "<h2>Map of words</h2><p>Words typical of spam are red, and of ham blue.</p>",
        '<div class="row">',
        *map(_figure, maps),
        "</div><h2>Nearest neighbours</h2><p>Among the words of these messages.</p>",
        _table(pd.DataFrame({"word": probes, **neighbours})),
    ]


def _mistakes(predictions: pd.DataFrame, name: str) -> list[str]:
    wrong = predictions[predictions["spam"] != predictions["predicted"]].sort_values("score")
    parts = [f"<h2>Worst mistakes</h2><p>{escape(name)}. Some may be wrong labels.</p>"]
    for title, rows in (
        ("Ham blocked", wrong[~wrong["spam"]][::-1]),
        ("Spam missed", wrong[wrong["spam"]]),
    ):
        rows = rows.head(_MISTAKES).assign(score=lambda table: table["score"].map("{:.3f}".format))
        columns = [column for column in ("score", "row", "text") if column in rows]
        parts.append(f"<h3>{title}</h3>" + (_table(rows[columns]) if len(rows) else "<p>None.</p>"))
    return parts


def _table(table: pd.DataFrame, style: str = "") -> str:
    with pd.option_context("display.max_colwidth", 1000):
        return (
            f'<div class="scroll {style}">{table.to_html(index=False, border=0, escape=True)}</div>'
        )


def _figure(figure: Figure) -> str:
    data = base64.b64encode(plots.image(figure, "png")).decode()
    return (
        f'<img alt="{escape(figure.axes[0].get_title("left"))}" src="data:image/png;base64,{data}">'
    )
