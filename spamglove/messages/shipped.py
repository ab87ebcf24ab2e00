"""The training messages that come with spamglove."""

import csv
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd

from spamglove.files import StrPath
from spamglove.messages import labels
from spamglove.messages.corpora import CORPORA, corpus_file
from spamglove.messages.labelled import read_messages

UCI, WRITTEN = "uci-sms.tsv", "written"
# Real notices are the scarcest messages, and the ones that a filter must not block.
_REAL_WEIGHTS = {"fraud": 2.0, "marketing": 2.0, "notice": 4.0, "personal": 2.0}


def shipped_messages(corpora: StrPath | None = None) -> pd.DataFrame:
    """The UCI collection and the model-written messages, told apart by `model_written`.

    `corpora` names a folder with the four real corpora of the shipped model, which are then added.
    They are marked by `calibrates`: training leaves each out in turn to set its thresholds.
    """
    folder = Path(str(resources.files("spamglove.data")))
    categories = _read_csv(folder / "categories.csv").astype({"row": int})
    by_corpus = dict(iter(categories.groupby("corpus")))
    parts = [_uci(folder, by_corpus["uci"]).assign(model_written=False, calibrates=False)]
    if corpora is not None:
        real = (_corpus(Path(corpora), name, by_corpus[name]) for name in CORPORA)
        parts += [part.assign(model_written=False, calibrates=True) for part in real]
    parts.append(_written(folder / WRITTEN).assign(model_written=True, calibrates=False))
    return pd.concat(parts, ignore_index=True).fillna("").assign(shipped=True)


def _uci(folder: Path, categories: pd.DataFrame) -> pd.DataFrame:
    table = read_messages(folder / UCI)
    of_spam = table["row"].map(categories.set_index("row")["category"]).fillna("")
    category = of_spam.where(table["label"] == "spam", "personal")
    return table.assign(source=UCI, category=category, sample_weight=2.0)


def _corpus(folder: Path, name: str, categories: pd.DataFrame) -> pd.DataFrame:
    # Not pandas, which refuses the ragged rows that one corpus has.
    with corpus_file(folder, name).open(encoding="utf-8-sig", newline="") as stream:
        texts = [record[CORPORA[name].text_column] for record in csv.DictReader(stream)]
    chosen = [texts[row - 1] for row in categories["row"]]
    table = categories[["row", "category"]].assign(source=name, text=chosen)
    return _labelled(table).assign(sample_weight=table["category"].map(_REAL_WEIGHTS))


def _written(folder: Path) -> pd.DataFrame:
    """All the files as one source, because a pair spans two of them."""
    table = pd.concat(map(_read_csv, sorted(folder.glob("*/*.csv"))), ignore_index=True)
    weights = table.pop("weight").astype(float)
    return _labelled(table).assign(source=WRITTEN, row=table.index + 1, sample_weight=weights)


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(label=np.where(table["category"].isin(labels.SIDES["spam"]), "spam", "ham"))


def _read_csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8")
