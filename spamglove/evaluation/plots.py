"""Figures, drawn without pyplot so that no window or global state is involved."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.metrics import precision_recall_curve

from spamglove.choices import MAP_METHODS
from spamglove.errors import InputError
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


def precision_recall(predictions: Mapping[str, pd.DataFrame]) -> Figure:
    """A curve for each table of predictions."""
    figure, axes = _axes("Precision and recall")
    for name, table in predictions.items():
        precision, recall, _ = precision_recall_curve(table["spam"], table["score"])
        axes.plot(recall, precision, label=name, linewidth=1.3)
    axes.set(xlabel="Recall (spam caught)", ylabel="Precision", xlim=(0.5, 1.005), ylim=(0.5, 1.01))
    axes.legend(loc="lower left", fontsize=8, frameon=False)
    return figure


def learning_curve(curve: pd.DataFrame) -> Figure:
    """F1 against the number of labelled messages."""
    figure, axes = _axes("Learning curve")
    for (vectors, features), points in curve.groupby(["vectors", "features"], sort=False):
        style = "o-" if features == "hybrid" else "o--"
        axes.plot(
            points["labels"], points["f1"], style, label=f"{vectors}, {features}", markersize=4
        )
    axes.set(xscale="log", xlabel="Labelled messages", ylabel="F1")
    sizes = curve["labels"].unique()
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.legend(loc="lower right", fontsize=8, frameon=False)
    return figure


def image(figure: Figure, format: str) -> bytes:
    """The figure as the bytes of a png, svg or pdf file."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format=format, dpi=130)
    return buffer.getvalue()


def _axes(title: str, height: float = 4.2) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, height), layout="constrained")
    axes = figure.subplots()
    axes.set_title(title, loc="left", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
