"""Pack counts into shuffled blocks that threads can train on without locks.

Word `i` is row `i // groups` of group `i % groups`. Block `(g, h)` holds the pairs whose word is
in group `g` and whose context is in group `h`, so it shares no row with a block `(g', h')`.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spamglove.glove.cooccurrence import ONE, Counts
from spamglove.glove.store import Store, Stored
from spamglove.jit import kernel
from spamglove.progress import Progress
from spamglove.threads import ordered_map

# A pair is three uint16s: the word's row, the context's row, and (log(count) - LEAST_LOG) * STEPS.
LEAST_LOG = -8
STEPS = 2048
_GROUP_BYTES = 1_000_000  # smaller groups stay in cache, but larger ones mix the pairs better
_LEAST_GROUPS, _MOST_GROUPS = 8, 64
_MOST_ROWS = 1 << 16


@dataclass
class Blocks:
    """Every pair of the matrix, in `groups` by `groups` blocks."""

    groups: int
    pairs: int
    _blocks: list[list[Stored]]
    _store: Store

    def get(self, word_group: int, context_group: int) -> np.ndarray:
        """The pairs of one block."""
        return self._store.get(self._blocks[word_group][context_group])


def choose_groups(words: int, width: int) -> int:
    """A power of two that depends on the model's size alone, as the vectors depend on it."""
    cached = min(max(words * width * 4 / _GROUP_BYTES, _LEAST_GROUPS), _MOST_GROUPS)
    return 1 << math.ceil(math.log2(max(cached, words / _MOST_ROWS)))


def pack_blocks(
    counts: Counts, groups: int, seed: int, store: Store, threads: int, progress: Progress
) -> Blocks:
    """`counts.stripes` must be a multiple of `groups`, so that a stripe lies within one group."""

    def pack_group(group: int) -> list[Stored]:
        stripes = range(group, counts.stripes, groups)
        parts = [_pack_stripe(counts.take_stripe(stripe), groups, store) for stripe in stripes]
        for stored, _ in parts:
            store.release(stored)
        blocks = []
        for other in range(groups):
            pairs = np.concatenate([store.get(part, *bounds[other]) for part, bounds in parts])
            key = np.random.SeedSequence([seed, group, other]).generate_state(1, np.uint64)[0]
            blocks.append(store.put(_shuffled(pairs, key)))
        return blocks

    blocks, pairs = [], 0
    for row in ordered_map(pack_group, range(groups), threads):
        blocks.append(row)
        pairs += sum(block.shape[0] for block in row)
        progress("Counting", len(blocks) / groups, f"{pairs:,} pairs")
    return Blocks(groups, pairs, blocks, store)


def _pack_stripe(
    cells: np.ndarray, groups: int, store: Store
) -> tuple[Stored, list[tuple[int, int]]]:
    pairs, bounds = np.empty((len(cells), 3), np.uint16), np.zeros(groups + 2, np.int64)
    _pack(cells, groups.bit_length() - 1, pairs, bounds)
    return store.put(pairs), list(pairwise(bounds[:-1].tolist()))


def _shuffled(pairs: np.ndarray, key: np.uint64) -> np.ndarray:
    shuffled = np.empty_like(pairs)
    _shuffle(pairs, key, np.zeros(int(pairs[:, 0].max(initial=0)) + 2, np.int64), shuffled)
    return shuffled


@kernel
def _pack(cells: np.ndarray, group_bits: int, pairs: np.ndarray, bounds: np.ndarray) -> None:
    """Write the cells as pairs, ordered by their context's group."""
    mask = (1 << group_bits) - 1
    for i in range(len(cells)):
        bounds[(cells[i, 0] & mask) + 2] += 1
    for group in range(1, len(bounds)):
        bounds[group] += bounds[group - 1]
    for i in range(len(cells)):
        word, context = cells[i, 0] >> 32, cells[i, 0] & 0xFFFFFFFF
        at = np.uint64(bounds[(context & mask) + 1])
        bounds[(context & mask) + 1] += 1
        log = math.log(np.float32(cells[i, 1] / ONE))
        pairs[at, 0], pairs[at, 1] = word >> group_bits, context >> group_bits
        pairs[at, 2] = min(int((log - LEAST_LOG) * STEPS + 0.5), 0xFFFF)


@kernel
def _shuffle(pairs: np.ndarray, key: np.uint64, starts: np.ndarray, shuffled: np.ndarray) -> None:
    """Order by row, which undoes the cut into stripes, and then shuffle (Fisher and Yates)."""
    for i in range(len(pairs)):
        starts[pairs[i, 0] + 1] += 1
    for row in range(1, len(starts)):
        starts[row] += starts[row - 1]
    for i in range(len(pairs)):
        for column in range(3):
            shuffled[np.uint64(starts[pairs[i, 0]]), column] = pairs[i, column]
        starts[pairs[i, 0]] += 1
    for i in range(len(pairs) - 1, 0, -1):
        key = key * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j, at = (key >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32), np.uint64(i)
        for column in range(3):
            shuffled[at, column], shuffled[j, column] = shuffled[j, column], shuffled[at, column]
