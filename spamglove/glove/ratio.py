"""The ratios of co-occurrence probabilities that GloVe is built on."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from spamglove.errors import InputError
from spamglove.glove.budget import Budget
from spamglove.glove.cooccurrence import ONE, count_within_budget
from spamglove.glove.corpus import pieces_of_file, pieces_of_texts
from spamglove.glove.settings import Resources, Settings
from spamglove.glove.store import Store
from spamglove.glove.vocabulary import read_corpus
from spamglove.progress import silent
from spamglove.text.cleaner import corpus_cleaner
from spamglove.threads import ordered_map
from spamglove.vectors.word_vectors import WordVectors


def cooccurrence_ratios(
    corpus: str | Path | Iterable[str],
    first: str,
    second: str,
    probes: Sequence[str],
    *,
    window: int = 15,
    min_count: int = 1,
) -> pd.DataFrame:
    """How each probe word occurs beside two words, in a text file or a list of texts.

    A row for each probe: its count beside each word (weighted by 1 / distance), P(probe | word),
    the ratio of those, and the PMI in bits. A zero count gives an infinite or NaN ratio and PMI.
    """
    Settings(window=window, min_count=min_count)  # checks their ranges
    pieces = pieces_of_file(corpus) if isinstance(corpus, str | Path) else pieces_of_texts(corpus)
    budget, probes = Budget(Resources()), [probe.lower() for probe in probes]
    with Store(budget.store_room) as store:
        text = read_corpus(pieces, corpus_cleaner(), min_count, store, budget, silent)
        words = len(text.words)
        vocabulary = WordVectors(text.words, np.empty((words, 0)), "the corpus")
        targets = [vocabulary.row(word.lower()) for word in (first, second)]
        columns = [vocabulary.row(probe) for probe in probes]
        matrix = count_within_budget(text, window, 8, store, budget)
        totals, rows = np.zeros(words), np.zeros((2, words))
        for cells in ordered_map(
            matrix.take_stripe, range(matrix.stripes), budget.counting_threads(words)
        ):
            cell_rows = cells[:, 0] >> 32
            totals += np.bincount(cell_rows, cells[:, 1], words) / ONE
            for row, target in zip(rows, targets, strict=True):
                own = cells[cell_rows == target]
                row[own[:, 0] & 0xFFFFFFFF] = own[:, 1] / ONE
    if not totals[targets].all():
        raise InputError(f"{first!r} or {second!r} never has a neighbour; give longer lines")
    counts = rows[:, columns]
    chances = counts / totals[targets, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, pmi = chances[0] / chances[1], np.log2(chances / (totals[columns] / totals.sum()))
    names = [
        "count_first",
        "count_second",
        "p_first",
        "p_second",
        "ratio",
        "pmi_first",
        "pmi_second",
    ]
    table = np.vstack([counts, chances, ratio, pmi]).T
    return pd.DataFrame(table, pd.Index(probes, name="probe"), names)
