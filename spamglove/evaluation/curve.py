"""F1 by the number of labelled messages."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from spamglove.evaluation.metrics import metrics, paired_samples
from spamglove.evaluation.plan import Candidate
from spamglove.training.dataset import Dataset
from spamglove.training.splits import Split, with_fewer_labels

Predictions = Mapping[Candidate, pd.DataFrame]

_SIZES = (50, 100, 200, 500, 1000, 2000)
_COLUMNS = ["labels", *Candidate._fields, "f1", "f1_low", "f1_high"]


def learning_curve(
    predict: Callable[[Sequence[Split]], Predictions],
    full: Predictions,
    dataset: Dataset,
    splits: Sequence[Split],
    seed: int,
) -> pd.DataFrame:
    """F1, with its 95% interval, after training on a sample of each size and on everything."""
    sizes = [size for size in _SIZES if all(1.2 * size < len(s.training) for s in splits)]
    sampled = [with_fewer_labels(dataset, split, size, seed) for size in sizes for split in splits]
    points = []
    for row, table in predict(sampled).items():
        parts = [*(part for _, part in table.groupby(table["split"] // len(splits))), full[row]]
        intervals = np.quantile(paired_samples(parts, seed)[0], [0.025, 0.975], axis=1).T.tolist()
        labels = [*sizes, len(splits[0].training)]
        for size, part, interval in zip(labels, parts, intervals, strict=True):
            points.append((size, *row, metrics(part)["f1"], *interval))
    return pd.DataFrame(points, columns=_COLUMNS).sort_values(
        "labels", kind="stable", ignore_index=True
    )
