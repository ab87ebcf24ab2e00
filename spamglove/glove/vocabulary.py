"""Read a corpus once: count its words, and keep it as word numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from spamglove.errors import InputError
from spamglove.glove.budget import Budget
from spamglove.glove.corpus import Piece
from spamglove.glove.store import Store, Stored
from spamglove.jit import kernel
from spamglove.progress import Progress
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex
from spamglove.text.tokens import SYMBOL, Tokens
from spamglove.threads import ordered_map

LINE_END = -1
_RARE = -2
_LONGEST_WORD = 100


@dataclass
class NumberedCorpus:
    """The words that reach the minimum count, commonest first, and the text as their numbers."""

    words: list[str]
    counts: np.ndarray
    _ranks: np.ndarray  # by order of first appearance, then one entry for LINE_END
    _pieces: list[Stored]
    _store: Store

    def drain(self) -> Iterator[np.ndarray]:
        """The text, once, with LINE_END between lines. Rare words leave no gap."""
        self._pieces.reverse()
        while self._pieces:
            piece = self._pieces.pop()
            ranks = self._ranks.take(self._store.get(piece))
            self._store.release(piece)
            yield ranks[ranks != _RARE]


def read_corpus(
    pieces: Iterable[Piece],
    cleaner: Cleaner,
    min_count: int,
    store: Store,
    budget: Budget,
    progress: Progress,
) -> NumberedCorpus:
    """Ties in count keep their order of appearance, so the result depends on the text alone."""
    index, counts, total = KeyIndex(), np.zeros(0, np.int64), 0
    spellings: list[str] = []  # one string a piece: a list of every word would take far more room
    stored: list[Stored] = []

    def clean(piece: Piece) -> tuple[Tokens, np.ndarray, bool]:
        tokens = piece.lines if isinstance(piece.lines, Tokens) else cleaner(piece.lines)
        lengths = tokens.char_spans[:, 1] - tokens.char_spans[:, 0]
        kept = (tokens.kinds > SYMBOL) | ((tokens.kinds < SYMBOL) & (lengths <= _LONGEST_WORD))
        return tokens, np.flatnonzero(kept), piece.continues

    for tokens, kept, continues in ordered_map(clean, pieces, budget.reading_threads):
        known = len(index)
        numbers = index.add(tokens.keys[kept])
        budget.check_distinct_words(len(index))
        if len(index) > len(counts):
            counts = np.pad(counts, (0, len(index)))
        firsts = np.empty(len(index) - known, np.int64)
        _tally(numbers, counts, known, firsts)
        spellings.append(" ".join(tokens.spell(kept[firsts])))
        ends = kept.searchsorted(tokens.offsets[1 : len(tokens) + (not continues)])
        stored.append(store.put(np.insert(numbers, ends, LINE_END)))
        total += len(numbers)
        progress("Reading", None, f"{total:,} tokens")

    common = counts[: len(index)] >= min_count
    if not common.any():
        raise InputError(
            f"no word occurs {min_count} times among the {total:,} tokens of the corpus; "
            "lower the minimum count or give more text"
        )
    every_word = (word for joined in spellings if joined for word in joined.split(" "))
    words, numbers = list(compress(every_word, common)), np.flatnonzero(common)
    order = np.argsort(-counts[numbers], kind="stable")
    ranks = np.full(len(index) + 1, _RARE, np.int32)
    ranks[numbers[order]], ranks[LINE_END] = np.arange(len(order)), LINE_END
    return NumberedCorpus([words[i] for i in order], counts[numbers[order]], ranks, stored, store)


@kernel
def _tally(numbers: np.ndarray, counts: np.ndarray, known: int, firsts: np.ndarray) -> None:
    """Count the words, noting where each that is numbered `known` or above first occurs."""
    for i in range(len(numbers)):
        if counts[numbers[i]] == 0:
            firsts[numbers[i] - known] = i
        counts[numbers[i]] += 1
