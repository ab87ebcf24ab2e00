"""How much held-out spam is still caught when it is disguised."""

import random
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Inputs, table
from spamglove import Scorer, shipped_messages
from spamglove.evaluation.out_of_fold import out_of_fold, verdict_table
from spamglove.messages.shipped import UCI
from spamglove.training.dataset import Dataset
from spamglove.training.recipe import Recipe
from spamglove.training.splits import grouped_folds
from spamglove.training.train import train

_LOOKALIKES = str.maketrans("aceiopxyABCEHKMOPT", "асеіорхуАВСЕНКМОРТ")
_BOLD = {code: 0x1D41A + code - ord("a") for code in range(ord("a"), ord("z") + 1)}
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z]{4,}(?=[.,:!?]*(?:\s|$))")


def disguises(inputs: Inputs) -> None:
    """The shipped recipe, cross-validated, with half of the longer words or all text disguised."""
    messages = shipped_messages(inputs.need("corpora"))
    dataset, written = Dataset.of_table(messages), messages["model_written"].to_numpy()
    uci_ham = (dataset.sources == UCI) & ~dataset.spam
    chat = [t for t in dataset.texts[uci_ham] if not re.search(r"\d|www", t)]
    results = out_of_fold(partial(_try_disguises, chat), dataset, grouped_folds(dataset, 5, seed=0))
    blocked = results["None"]["predicted"][uci_ham]
    print(f"UCI ham blocked: {blocked.sum()} of {len(blocked):,} ({blocked.mean():.2%}).\n")
    parts = dataset.spam & ~written, dataset.spam & written
    table(
        ["Disguise", "Real spam caught", "Model-written spam caught"],
        ((n, *(f"{r['predicted'][p].mean():.1%}" for p in parts)) for n, r in results.items()),
    )


def _try_disguises(
    chat: list[str], training: Dataset, texts: np.ndarray
) -> dict[str, pd.DataFrame]:
    scorer = Scorer(train(training, Recipe()))
    return {
        name: verdict_table(scorer.classify(list(map(change, texts))))
        for name, change in _changes(chat).items()
    }


def _changes(chat: list[str]) -> dict[str, Callable[[str], str]]:
    chance = random.Random(0)

    def swapped(word: str) -> str:
        at = chance.randrange(len(word) - 1)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    def padded(text: str) -> str:
        parts = chance.sample(chat, 2)
        parts.insert(chance.randrange(3), text)
        return " ".join(parts)

    def some_words(change: Callable[[str], str]) -> Callable[[str], str]:
        return lambda text: _PLAIN_WORD.sub(
            lambda w: change(w[0]) if chance.random() < 0.5 else w[0], text
        )

    return {
        "None": str,
        "Look-alike letters": some_words(lambda word: word.translate(_LOOKALIKES)),
        "Styled letters": lambda text: text.translate(_BOLD),
        "Full-width": lambda text: text.translate(_FULL_WIDTH),
        "Invisible characters": some_words("\u200b".join),
        "`F R E E`": some_words(" ".join),
        "`f.r.e.e`": some_words(".".join),
        "`fr33`": some_words(lambda word: word.translate(str.maketrans("aeio", "4310"))),
        "Swapped letters": some_words(swapped),
        "Padded with two chat messages": padded,
    }
