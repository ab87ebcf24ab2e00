"""Seeded generators of large inputs."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_letters, ascii_lowercase

import numpy as np
import pandas as pd

from spamglove import shipped_messages


def messages(count: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Distinct (label, text) pairs with the shipped messages' mix of lengths, links and emoji.

    Each is a shipped message with a third of its words replaced by words of its class.
    """
    shipped, chance = shipped_messages(), random.Random(seed)
    bases = [(label, text.split()) for label, text in shipped[["label", "text"]].to_numpy()]
    pools = {
        name: [w for label, words in bases if label == name for w in words]
        for name in ("ham", "spam")
    }
    seen: set[int] = set()
    while len(seen) < count:
        label, words = chance.choice(bases)
        words, changes = words.copy(), len(words) // 3 + 1
        places = chance.choices(range(len(words)), k=changes)
        for place, word in zip(places, chance.choices(pools[label], k=changes), strict=True):
            words[place] = word
        if hash(text := " ".join(words)) not in seen:
            seen.add(hash(text))
            yield label, text


def real_messages(corpora: Path) -> pd.DataFrame:
    """The UCI collection and the four real corpora, each message on one line."""
    table = shipped_messages(corpora).query("not model_written")
    return table.assign(text=on_one_line(table["text"]))


def on_one_line(texts: pd.Series) -> pd.Series:
    """The texts with a space for each run of white space."""
    return texts.str.split().str.join(" ")


def distinct_copies(texts: Sequence[str], count: int, seed: int = 0) -> Iterator[str]:
    """The texts in random order, over and over, each with a number of its own at the end."""
    chosen = random.Random(seed).choices(texts, k=count)
    return (f"{text} {number}" for number, text in enumerate(chosen))


def enciphered(texts: Iterable[str], seed: int = 0) -> Iterator[str]:
    """Each text with its letters swapped for others in a way of its own, so few words are known."""
    chance = random.Random(seed)
    for text in texts:
        letters = "".join(chance.sample(ascii_lowercase, len(ascii_lowercase)))
        yield text.translate(str.maketrans(ascii_letters, letters + letters.upper()))


def labelled_table(count: int, seed: int = 0) -> pd.DataFrame:
    """Generated messages as a table."""
    return pd.DataFrame(messages(count, seed), columns=["label", "text"])


def larger_corpus(corpus: Path, times: int, output: Path, seed: int = 0) -> None:
    """The corpus `times` over, each line shuffled in runs of 8 words so that new pairs arise."""
    chance = np.random.default_rng(seed)
    with output.open("w", encoding="utf-8") as out:
        for _ in range(times):
            with corpus.open(encoding="utf-8") as lines:
                for words in map(str.split, lines):
                    starts = np.arange(-chance.integers(8), len(words), 8)
                    runs = (
                        " ".join(words[max(s, 0) : s + 8])
                        for s in chance.permutation(starts).tolist()
                    )
                    out.write(" ".join(runs) + "\n")
