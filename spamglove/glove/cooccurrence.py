"""Count how near each word stands to each other word, without hashing or sorting.

The corpus is taken a segment at a time, and the matrix a stripe of rows at a time. Counts are
whole numbers of 1 / ONE, so their sums do not depend on where those cuts fall.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from spamglove.glove.budget import Budget
from spamglove.glove.store import Store, Stored
from spamglove.glove.vocabulary import LINE_END, NumberedCorpus
from spamglove.jit import helper, kernel
from spamglove.memory import prefetch
from spamglove.threads import ordered_map

ONE = 1 << 28
_POSITIONS_AHEAD = 4
# A cell is two int64s: `word << 32 | context`, and the count.
_NO_CELLS = np.empty((0, 2), np.int64)


class _Segment(NamedTuple):
    tokens: np.ndarray  # between two LINE_ENDs
    fresh: int  # tokens before this one repeat the last segment's end, as context only
    positions: np.ndarray  # of word 0, then of word 1, ...
    starts: np.ndarray  # each word's share of `positions`


@dataclass
class Counts:
    """The co-occurrence matrix. Stripe `s` holds the rows `s`, `s + stripes`, and so on."""

    window: int
    stripes: int
    _last: _Segment
    _earlier: list[list[Stored]]  # by stripe, the cells of each earlier segment
    _store: Store

    def take_stripe(self, stripe: int) -> np.ndarray:
        """The cells of a stripe, by row, and in each row by first occurrence."""
        runs, self._earlier[stripe] = self._earlier[stripe], []
        earlier = np.concatenate([_NO_CELLS, *map(self._store.get, runs)])
        bounds = np.cumsum([0, *(run.shape[0] for run in runs)])
        for run in runs:
            self._store.release(run)
        return _count_stripe(self._last, stripe, self.stripes, self.window, earlier, bounds)


def count_within_budget(
    text: NumberedCorpus, window: int, groups: int, store: Store, budget: Budget
) -> Counts:
    """Count a corpus in segments and stripes that fit. The stripes are a multiple of `groups`."""
    words, segments = len(text.words), -(-int(text.counts.sum()) // budget.segment_tokens)
    most_cells = int(np.minimum(text.counts * 2 * window, words * segments).sum())
    return count_cooccurrences(
        text.drain(),
        words,
        window,
        store,
        stripes=groups * -(-most_cells // (groups * budget.stripe_cells(words))),
        segment_tokens=budget.segment_tokens,
        threads=budget.counting_threads(words),
    )


def count_cooccurrences(
    text: Iterable[np.ndarray],
    words: int,
    window: int,
    store: Store,
    *,
    stripes: int = 1,
    segment_tokens: int = 1 << 30,
    threads: int = 1,
) -> Counts:
    """Weigh each neighbour within `window` of a word, on either side, by 1 / distance."""
    earlier: list[list[Stored]] = [[] for _ in range(stripes)]
    segments = _segments(text, words, window, segment_tokens)

    def count(segment: _Segment, stripe: int) -> Stored:
        no_runs = _NO_CELLS, np.zeros(1, np.int64)
        return store.put(_count_stripe(segment, stripe, stripes, window, *no_runs).copy())

    while True:
        segment, is_last = next(segments)
        if is_last:
            return Counts(window, stripes, segment, earlier, store)
        for stripe, run in enumerate(ordered_map(partial(count, segment), range(stripes), threads)):
            earlier[stripe].append(run)
        del segment  # or two would be in memory at once


def _segments(
    text: Iterable[np.ndarray], words: int, window: int, size: int
) -> Iterator[tuple[_Segment, bool]]:
    edge = np.array([LINE_END], np.int32)
    parts, fresh, gathered = [edge], 1, 0
    for piece in text:
        if gathered and gathered + len(piece) > size:
            tokens = np.concatenate([*parts, edge])
            parts = [edge, tokens[-window - 1 : -1].copy()]
            yield _index(tokens, fresh, words), False
            del tokens
            fresh, gathered = 1 + len(parts[1]), 0
        parts.append(piece)
        gathered += len(piece)
    tokens = np.concatenate([*parts, edge])
    parts.clear()
    yield _index(tokens, fresh, words), True


def _index(tokens: np.ndarray, fresh: int, words: int) -> _Segment:
    segment = _Segment(
        tokens, fresh, np.empty(len(tokens), np.int32), np.zeros(words + 2, np.int64)
    )
    _list_positions(tokens, segment.positions, segment.starts)
    return segment._replace(starts=segment.starts[:-1])


def _count_stripe(
    segment: _Segment,
    stripe: int,
    stripes: int,
    window: int,
    earlier: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    words = len(segment.starts) - 1
    occurrences = segment.starts[stripe + 1 :: stripes] - segment.starts[stripe:-1:stripes]
    cells = np.empty(
        (np.minimum(occurrences * 2 * window, words).sum() + len(earlier), 2), np.int64
    )
    weights = np.rint(ONE / np.arange(window + 1).clip(1)).astype(np.int64)
    scratch = np.zeros(words, np.int64), np.empty(words + 1, np.uint32)
    runs = earlier, bounds[:-1].copy(), bounds[1:]
    return cells[: _count_rows(*segment, stripe, stripes, weights, *runs, *scratch, cells)]


@kernel
def _list_positions(tokens: np.ndarray, positions: np.ndarray, starts: np.ndarray) -> None:
    """A counting sort of the tokens' positions by their word."""
    for word in tokens:
        if word != LINE_END:
            starts[word + 2] += 1
    for i in range(1, len(starts)):
        starts[i] += starts[i - 1]
    for i, word in enumerate(tokens):
        if word != LINE_END:
            positions[starts[word + 1]] = i
            starts[word + 1] += 1


@helper
def _add(row: np.ndarray, touched: np.ndarray, used: int, context: int, weight: int) -> int:
    """Add to a cell of the scratch row, noting a new cell without a branch."""
    touched[np.uint64(used)] = context
    used += row[np.uint32(context)] == 0
    row[np.uint32(context)] += weight
    return used


@helper
def _add_neighbours(
    row: np.ndarray,
    touched: np.ndarray,
    used: int,
    tokens: np.ndarray,
    position: int,
    fresh: int,
    weights: np.ndarray,
) -> int:
    """Add the words on both sides of one token. A pair counts only if its later word is fresh."""
    if position >= fresh:
        for distance in range(1, len(weights)):
            context = tokens[np.uint64(position - distance)]
            if context == LINE_END:
                break
            used = _add(row, touched, used, context, weights[np.uint64(distance)])
    for distance in range(1, len(weights)):
        context = tokens[np.uint64(position + distance)]
        if context == LINE_END:
            break
        if position + distance >= fresh:
            used = _add(row, touched, used, context, weights[np.uint64(distance)])
    return used


@kernel
def _count_rows(
    tokens: np.ndarray,
    fresh: int,
    positions: np.ndarray,
    starts: np.ndarray,
    stripe: int,
    stripes: int,
    weights: np.ndarray,
    earlier: np.ndarray,
    cursors: np.ndarray,
    run_ends: np.ndarray,
    row: np.ndarray,
    touched: np.ndarray,
    cells: np.ndarray,
) -> int:
    """Count a stripe's rows into `cells`, and return their number.

    Each word's earlier cells and new neighbours are added up in the dense `row`, which is then
    written out and cleared by way of `touched`.
    """
    n = 0
    for word in range(stripe, len(row), stripes):
        used = 0
        for run in range(len(cursors)):
            i = cursors[run]
            while i < run_ends[run] and earlier[i, 0] >> 32 == word:
                used = _add(row, touched, used, earlier[i, 0] & 0xFFFFFFFF, earlier[i, 1])
                i += 1
            cursors[run] = i
        for i in range(starts[word], starts[word + 1]):
            ahead = positions[min(i + _POSITIONS_AHEAD, starts[-1] - 1)]
            for offset in (1 - len(weights), 0, len(weights) - 1):
                prefetch(tokens, ahead + offset)
            used = _add_neighbours(row, touched, used, tokens, positions[i], fresh, weights)
        for context in touched[:used]:
            cells[n, 0], cells[n, 1] = word << 32 | context, row[context]
            row[context] = 0
            n += 1
    return n
