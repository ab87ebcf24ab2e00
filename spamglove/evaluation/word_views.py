"""What each set of vectors makes of the words that are typical of spam and of ham."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from spamglove.evaluation.comparison import Comparison
from spamglove.evaluation.plots import plot_words
from spamglove.evaluation.trials import vector_trainer
from spamglove.text.cleaner import clean

_WORDS_A_CLASS, _PROBES_A_CLASS, _NEIGHBOURS = 25, 4, 5
_MOST_TEXTS = 50_000
_COLOURS = {True: "#b3261e", False: "#1a5fb4"}


class WordViews(NamedTuple):
    """A map for each set that is not joined, and a table of nearest neighbours."""

    maps: list[Figure]
    neighbours: pd.DataFrame


def word_views(result: Comparison) -> WordViews:
    """With no maps if the sets share too few words."""
    sample = result.dataset[np.arange(len(result.dataset))[:_MOST_TEXTS]]
    vectors_of, kinds = vector_trainer(result.plan, sample, sample.texts), result.plan.vector_sets()
    sets = {
        name: vectors_of(name, False)[0] for name, kind in kinds.items() if not kind.members[1:]
    }
    counts = {
        spam: Counter(word for words in clean(part["text"]) for word in dict.fromkeys(words))
        for spam, part in result.predictions[0].head(_MOST_TEXTS).groupby("spam")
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
        return WordViews([], pd.DataFrame())
    probes = [word for spam in (True, False) for word in typical[spam][:_PROBES_A_CLASS]]
    neighbours = {
        name: [", ".join(word for word, _ in vectors.similar(p, _NEIGHBOURS)) for p in probes]
        for name, vectors in sets.items()
    }
    maps = [plot_words(s, list(colours), method="tsne", colours=colours) for s in sets.values()]
    return WordViews(maps, pd.DataFrame({"word": probes, **neighbours}))
