"""Look tokens up in a table of word vectors, and pool their rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spamglove.choices import POOLINGS
from spamglove.jit import helper, kernel
from spamglove.lanes import places
from spamglove.memory import prefetch
from spamglove.model.arrays import check_array
from spamglove.text.keys import MISSING, KeyIndex, Table, number_of, span_key, word_keys
from spamglove.text.tokens import HAS_APOSTROPHE, HAS_DIGIT, SYMBOL, Tokens

MIXED = "<mixed>"  # marks a word with a digit in it, such as "2nite"
_NO_ROWS = np.empty(0, np.int32)
_TOKENS_AHEAD = 16
_NARROW = 4  # columns, as a linear head has
_APOSTROPHE, _T = b"'t"


class WordRows(NamedTuple):
    """Each token's row, or MISSING. A split contraction also has a row for its ending."""

    stems: np.ndarray
    endings: np.ndarray


@dataclass(frozen=True)
class Pooling:
    """How a message's rows of a table become one. `words` numbers the rows.

    `mean` is their weighted mean. `root` counts each row once, and divides their weighted sum by
    the root of their weight; a row of weight 0 is a marker's, and is added as it is.
    """

    words: KeyIndex
    weights: np.ndarray
    kind: str = "mean"

    def __post_init__(self) -> None:
        check_array("word_weights", self.weights, "<f4", len(self.words))
        if self.kind not in POOLINGS:
            raise ValueError(f"there is no pooling {self.kind!r}")
        if not (self.weights >= 0 if self.kind == "root" else self.weights > 0).all():
            raise ValueError("word_weights must be above 0")

    def rows(self, batch: Tokens, found: WordRows | None = None) -> WordRows:
        """The rows that are pooled. `found` spares a second `find_rows`."""
        found = found or find_rows(batch, self.words)
        if self.kind == "mean":
            return found
        is_mixed = (batch.flags & HAS_DIGIT > 0) & (found.endings == MISSING)
        endings = np.where(is_mixed, self._mixed_row, found.endings)
        return self.distinct(WordRows(found.stems, endings), batch.offsets)

    def distinct(self, rows: WordRows, bounds: np.ndarray) -> WordRows:
        """Without any row that a run of tokens has had already."""
        kept = WordRows(rows.stems.copy(), rows.endings.copy())
        _drop_repeats(*kept, bounds, np.zeros(len(self.words), np.int32))
        return kept

    def pooled(self, rows: WordRows, bounds: np.ndarray, table: np.ndarray) -> np.ndarray:
        """One row for each run of tokens."""
        means, totals = _weighted_means(rows, bounds, table, self.weights)
        if self.kind == "mean":
            return means
        return np.asarray(means * np.sqrt(totals)[:, None] + self._markers(rows, bounds, table)[0])

    def parts(
        self, rows: WordRows, messages: np.ndarray, table: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What each token adds to its message's pooled row, and its share of the weight."""
        each_token = np.arange(len(messages) + 1)
        means, weights = _weighted_means(rows, each_token, table, self.weights)
        totals = np.maximum(np.bincount(messages, weights), 1e-30)[messages]
        if self.kind == "mean":
            return means * (weights / totals)[:, None], weights / totals
        markers, marked = self._markers(rows, each_token, table)
        parts, weights = means * (weights / np.sqrt(totals))[:, None] + markers, weights + marked
        return parts, weights / np.maximum(np.bincount(messages, weights), 1e-30)[messages]

    def _markers(
        self, rows: WordRows, bounds: np.ndarray, table: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        means, counts = _weighted_means(rows, bounds, table, self._is_marker)
        return means * counts[:, None], counts

    @cached_property
    def _is_marker(self) -> np.ndarray:
        return np.asarray(self.weights == 0, np.float32)

    @cached_property
    def _mixed_row(self) -> np.int32:
        return np.int32(self.words.find(word_keys([MIXED]))[0])


def find_rows(batch: Tokens, index: KeyIndex, of_known: np.ndarray | None = None) -> WordRows:
    """Spell words as the table does: if it lacks "don't", as glove.6B does, try "do" and "n't".

    `of_known` spares the words that the cleaner knew a second look-up: it holds their rows.
    """
    stems, endings = np.empty((2, len(batch.keys)), np.int32)
    of_known = _NO_ROWS if of_known is None else of_known
    tokens = batch.kinds, batch.flags, batch.keys, batch.numbers, batch.char_spans, batch.chars
    _find_rows(*tokens, index.table, of_known, stems, endings)
    return WordRows(stems, endings)


def _weighted_means(
    rows: WordRows, bounds: np.ndarray, table: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each run of tokens, the weighted mean of its known words' rows, and their weight."""
    means, totals = np.zeros((len(bounds) - 1, table.shape[1])), np.zeros(len(bounds) - 1)
    table = table.view()
    table.flags.writeable = False  # one compiled version, whether or not the table is mapped
    narrow = (0,) * (table.shape[1] if table.shape[1] <= _NARROW else 0)
    _pool(*rows, bounds, table, weights, narrow, means, totals)
    return means, totals


@helper
def _ending_start(chars: np.ndarray, start: int, end: int) -> int:
    """Where the ending of a word with an apostrophe starts. That of "don't" is "n't"."""
    cut = end - 1
    while cut > start and chars[cut] != _APOSTROPHE:
        cut -= 1
    return cut - (cut == end - 2 and chars[end - 1] == _T)


@kernel
def _find_rows(
    kinds: np.ndarray,
    flags: np.ndarray,
    keys: np.ndarray,
    numbers: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    table: Table,
    of_known: np.ndarray,
    stems: np.ndarray,
    endings: np.ndarray,
) -> None:
    """Fill `stems` and `endings`: first for the known words, without a branch, then the rest."""
    stems[:], endings[:] = MISSING, MISSING
    for token in range(len(stems) if len(of_known) else 0):
        row = of_known[min(np.uint32(numbers[token]), np.uint32(len(of_known) - 1))]
        stems[token] = row | numbers[token] >> 31  # MISSING stays so
    rest = ((stems == MISSING) & (kinds != SYMBOL)).view(np.uint8)
    for token in places(rest, ((1, 1),)):
        stems[token] = number_of(table, keys[token])
        if stems[token] == MISSING and flags[token] & HAS_APOSTROPHE:
            start, end = char_spans[token, 0], char_spans[token, 1]
            cut = _ending_start(chars, start, end)
            stems[token] = number_of(table, span_key(chars, start, cut))
            endings[token] = number_of(table, span_key(chars, cut, end))


@kernel
def _drop_repeats(
    stems: np.ndarray, endings: np.ndarray, bounds: np.ndarray, last_runs: np.ndarray
) -> None:
    """`last_runs` starts at zero, and holds for each row the last run, from 1, that had it."""
    for run in range(1, len(bounds)):
        for token in range(bounds[run - 1], bounds[run]):
            for rows in (stems, endings):
                row = rows[token]
                if row != MISSING:
                    rows[token] = MISSING if last_runs[row] == run else row
                    last_runs[row] = run


@kernel
def _pool(
    stems: np.ndarray,
    endings: np.ndarray,
    bounds: np.ndarray,
    table: np.ndarray,
    weights: np.ndarray,
    narrow: tuple[int, ...],
    means: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fill `means` and `totals`. `narrow` is empty, or fixes the width at compile time."""
    width = len(narrow) or table.shape[1]
    sums, kept = np.empty(width), np.empty(2 * len(stems) + _TOKENS_AHEAD, np.uint32)
    ends, count = np.empty(len(totals), np.int64), 0
    for run in range(len(totals)):  # list the rows without a branch, which would be mispredicted
        for token in range(np.uint64(bounds[run]), np.uint64(bounds[run + 1])):
            for row in (stems[token], endings[token]):
                kept[np.uint64(count)] = row
                count += row != MISSING
        ends[run] = count
    for run in range(len(totals)):
        total, sums[:] = 0.0, 0
        for i in range(ends[run - 1] if run else 0, ends[run]):
            ahead, row = kept[np.uint64(i + _TOKENS_AHEAD)], kept[np.uint64(i)]
            prefetch(table, ahead * width)
            prefetch(weights, ahead)
            weight = np.float64(weights[row])
            if weight:
                total += weight
                for k in range(width):
                    sums[k] += weight * table[row, k]
        totals[run] = total
        for k in range(width if total else 0):
            means[run, k] = sums[k] / total
