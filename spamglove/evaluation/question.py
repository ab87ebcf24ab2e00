"""Custom or pretrained? Each pair of rows here differs in nothing but its vectors."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from spamglove.choices import CUSTOM
from spamglove.evaluation.metrics import metrics, paired_samples
from spamglove.evaluation.plan import Candidate, Plan

COLUMNS = "pretrained features classifier custom_f1 pretrained_f1 difference low high".split()
_PREFERRED = (("glove", "logistic"), ("glove", "rbf-svm"), ("hybrid", "linear-svm"))


def asked_methods(plan: Plan) -> list[tuple[str, str]]:
    """The features and classifiers to ask it with, from where vectors matter most."""
    methods = list(dict.fromkeys(row[1:] for row in plan.rows if plan.can_train(row)))
    return [method for method in _PREFERRED if method in methods] or methods[:1]


def differences(plan: Plan, predictions: Mapping[Candidate, pd.DataFrame]) -> pd.DataFrame:
    """Custom's F1 less each pretrained set's, with its 95% interval from a paired bootstrap."""
    pretrained = [name for name in plan.sources if name != CUSTOM and CUSTOM in plan.sources]
    records = []
    for name in pretrained:
        for method in asked_methods(plan):
            pair = [predictions[Candidate(vectors, *method)] for vectors in (CUSTOM, name)]
            ours, theirs = (metrics(table)["f1"] or 0.0 for table in pair)
            interval = np.quantile(
                np.subtract(*paired_samples(pair, plan.hybrid.seed)[0]), [0.025, 0.975]
            )
            records.append((name, *method, ours, theirs, ours - theirs, *interval.tolist()))
    return pd.DataFrame(records, columns=COLUMNS)


def answers(table: pd.DataFrame) -> Sequence[str]:
    """A sentence for each pretrained set, from its first row."""
    sentences = []
    for _, row in table.drop_duplicates("pretrained").iterrows():
        if row["low"] > 0:
            outcome = f"custom vectors beat {row['pretrained']}"
        elif row["high"] < 0:
            outcome = f"{row['pretrained']} beats custom vectors"
        else:
            outcome = f"custom vectors and {row['pretrained']} are within chance of each other"
        sentences.append(
            f"With {row['features']} features and {row['classifier']}, {outcome}: custom's F1 "
            f"differs by {row['difference']:+.3f} (95% interval {row['low']:+.3f} to "
            f"{row['high']:+.3f})."
        )
    return sentences
