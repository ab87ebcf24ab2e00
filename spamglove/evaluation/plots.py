"""Figures, drawn without pyplot so that no window or global state is involved."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.metrics import precision_recall_curve, roc_curve

from spamglove.choices import MAP_METHODS
from spamglove.errors import InputError
from spamglove.evaluation.metrics import metrics
from spamglove.vectors.word_vectors import WordVectors, unit_rows

_COMMONEST_SHOWN = 80


def plot_words(
    vectors: WordVectors,
    words: Sequence[str] = (),
    chains: Sequence[Sequence[str]] = (),
    *,
    method: str = "pca",
    colours: Mapping[str, str] | None = None,
) -> Figure:
    """A 2-D map of words, by `pca` or `tsne`; by default of the commonest.

    The words of each chain, such as ("slow", "slower", "slowest"), are joined by a line.
    """
    shown = list(dict.fromkeys([*words, *(word for chain in chains for word in chain)]))
    shown = shown or vectors.words[:_COMMONEST_SHOWN]
    if len(shown) < 3 or vectors.dim < 2 or method not in MAP_METHODS:
        raise InputError("a map needs three words, two dimensions, and the method pca or tsne")
    perplexity = min(30, max(1, len(shown) // 4))
    reducer = PCA(2) if method == "pca" else TSNE(perplexity=perplexity, random_state=0)
    points = dict(
        zip(
            shown,
            reducer.fit_transform(unit_rows(np.stack([vectors[w] for w in shown]))),
            strict=True,
        )
    )
    figure, axes = _axes(f"{vectors.name}, by {'PCA' if method == 'pca' else 't-SNE'}", height=6)
    for chain in chains:
        axes.plot(*np.transpose([points[word] for word in chain]), linewidth=1, alpha=0.7)
    below = {word for chain in chains for word in chain[::2]}
    for word, point in points.items():
        colour = (colours or {}).get(word, "#333333")
        axes.plot(*point, ".", color=colour)
        # The words of a pair often lie close together, so their labels take opposite sides.
        offset = (3, -10) if word in below else (3, 3)
        style: dict[str, Any] = {"color": colour, "fontsize": 9, "parse_math": False}
        axes.annotate(word, point, offset, textcoords="offset points", **style)
    axes.margins(0.08)
    axes.set(xticks=[], yticks=[])
    return figure


def precision_recall(predictions: Mapping[str, pd.DataFrame], about: str) -> Figure:
    """A curve for each table of predictions. The first stands out."""
    figure, axes = _axes("Precision and recall", about)
    for name, table, style in _in_turn(predictions):
        precision, recall, _ = precision_recall_curve(table["spam"], table["score"])
        axes.plot(recall, precision, label=name, **style)
    axes.set(xlabel="Recall (spam caught)", ylabel="Precision")
    low = _floor(predictions)
    axes.set(xlim=(low, 1.005), ylim=(low, 1.01))
    _legend(axes, "lower left")
    return figure


def roc(predictions: Mapping[str, pd.DataFrame], about: str) -> Figure:
    """Like `precision_recall`. Only small shares of ham blocked matter, so they get the room."""
    figure, axes = _axes("ROC", about)
    for name, table, style in _in_turn(predictions):
        blocked, caught, _ = roc_curve(table["spam"], table["score"])
        axes.plot(blocked, caught, label=name, **style)
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.1%", "1%", "10%", "100%"])
    axes.set(
        xlabel="Ham blocked", ylabel="Spam caught", xlim=(0, 1), ylim=(_floor(predictions), 1.01)
    )
    _legend(axes, "lower right")
    return figure


def learning_curve(curve: pd.DataFrame, about: str, recommended: str | None) -> Figure:
    """F1 against the number of labelled messages, for each set of vectors."""
    figure, axes = _axes("Learning curve", about)
    for number, (vectors, points) in enumerate(curve.groupby("vectors", sort=False)):
        f1 = points["f1"].astype(float)
        errors = np.maximum([f1 - points["f1_low"], points["f1_high"] - f1], 0)
        name = f"{vectors} (recommended)" if vectors == recommended else str(vectors)
        beside = points["labels"] * 1.03**number  # so that the bars do not hide each other
        axes.errorbar(beside, f1, errors, fmt="o-", label=name, markersize=4, capsize=2)
    axes.set(xscale="log", xlabel="Labelled messages", ylabel="F1")
    sizes = curve["labels"].unique()
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    _legend(axes, "lower right")
    return figure


def image(figure: Figure, format: str) -> bytes:
    """The figure as the bytes of a png, svg or pdf file."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format=format, dpi=130)
    return buffer.getvalue()


def _floor(predictions: Mapping[str, pd.DataFrame]) -> float:
    """Good filters differ only in the upper half, which is shown alone if all of them reach it."""
    return 0.5 if all(metrics(table)["f1"] > 0.7 for table in predictions.values()) else 0


def _in_turn(
    predictions: Mapping[str, pd.DataFrame],
) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    for number, (name, table) in enumerate(predictions.items()):
        yield name, table, {"linewidth": 1.1} if number else {"linewidth": 2.2, "zorder": 3}


def _legend(axes: Axes, place: Any) -> None:
    for text in axes.legend(loc=place, fontsize=9, frameon=False).get_texts():
        text.set_parse_math(False)


def _axes(title: str, about: str = "", height: float = 4.2) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, height), layout="constrained")
    axes = figure.subplots()
    axes.set_title(f"{title}: {about}" if about else title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
