"""Find near-copies among sets of hashed items, in linear time, with MinHash."""

from typing import NamedTuple

import numpy as np

from spamglove.hashing import MULTIPLIER, mixed
from spamglove.jit import helper, kernel

_MOST_HASHES = 96
_POWERS = np.arange(1, _MOST_HASHES + 1, dtype=np.uint64) ** 5
# Odd multipliers, one for each MinHash. Fixed, because models store sketches made with them.
_SCRAMBLERS = (_POWERS * MULTIPLIER >> 32 | 1).astype(np.uint32)
_NEIGHBOURS_TRIED = 6


class ItemSets(NamedTuple):
    """Set `i` is `items[offsets[i]:offsets[i + 1]]`, unsigned numbers without repeats."""

    items: np.ndarray
    offsets: np.ndarray


def distinct_items(items: np.ndarray, offsets: np.ndarray) -> ItemSets:
    """Sets from runs of items that may repeat."""
    sets = ItemSets(np.empty(len(items), np.uint32), np.zeros(len(offsets), np.int64))
    _distinct(items, offsets, scratch_table(offsets), *sets)
    return sets._replace(items=sets.items[: sets.offsets[-1]])


def band_keys(sets: ItemSets, bands: int, rows: int, first_band: int = 0) -> np.ndarray:
    """A key for each band and set. Two sets share one with probability Jaccard ** rows."""
    keys = np.empty((bands, len(sets.offsets) - 1), np.uint64)
    _band_keys(*sets, _SCRAMBLERS[first_band * rows :][: bands * rows].copy(), keys)
    return keys


def cosines(left: ItemSets, right: ItemSets, pairs: np.ndarray) -> np.ndarray:
    """The cosine of each (left set, right set) row of `pairs`."""
    found = np.empty(len(pairs))
    _cosines(*left, *right, pairs.astype(np.int64, order="C"), scratch_table(left.offsets), found)
    return found


def near_copy_groups(sets: ItemSets, keys: np.ndarray, least_cosine: float) -> np.ndarray:
    """A number for each set. Sets that share a key in any band, and are near enough, share it."""
    parents, scratch = np.arange(keys.shape[1]), scratch_table(sets.offsets)
    for band in keys:
        order = np.argsort(band, kind="stable")
        _join(*sets, band[order], order, least_cosine, scratch, parents)
    return np.unique(flattened(parents), return_inverse=True)[1]


def flattened(parents: np.ndarray) -> np.ndarray:
    """The root of each member of a union-find forest."""
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents


def scratch_table(offsets: np.ndarray) -> np.ndarray:
    """A hash table for one set at a time.

    Each use has a number, its turn, which is stored with every entry. Entries of earlier turns
    count as empty, so the table is never cleared.
    """
    return np.zeros(max(4096, 4 << int(np.diff(offsets).max(initial=0)).bit_length()), np.int64)


@helper
def probe(table: np.ndarray, turn: int, item: int, insert: bool) -> bool:
    """Whether the item was entered in this turn."""
    mask = np.uint64(len(table) - 1)
    slot, entry = np.uint64(item) & mask, turn << 32 | np.int64(item)
    while table[slot] >> 32 == turn:
        if table[slot] == entry:
            return True
        slot = (slot + np.uint64(1)) & mask
    if insert:
        table[slot] = entry
    return False


@helper
def count_shared(left: np.ndarray, right: np.ndarray, table: np.ndarray, turn: int) -> int:
    """The number of items in both sets."""
    for item in left:
        probe(table, turn, item, True)
    shared = 0
    for item in right:
        shared += probe(table, turn, item, False)
    return shared


@helper
def _cosine(left: np.ndarray, right: np.ndarray, table: np.ndarray, turn: int) -> float:
    return float(count_shared(left, right, table, turn) / max(len(left) * len(right), 1) ** 0.5)


@helper
def root(parents: np.ndarray, member: int) -> int:
    """A member's root in a union-find forest, which this makes flatter."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def _distinct(
    items: np.ndarray,
    offsets: np.ndarray,
    table: np.ndarray,
    kept: np.ndarray,
    kept_offsets: np.ndarray,
) -> None:
    """Copy each run without its repeats."""
    n = 0
    for i in range(len(offsets) - 1):
        for item in items[offsets[i] : offsets[i + 1]]:
            kept[n] = item
            n += not probe(table, i + 1, item, True)
        kept_offsets[i + 1] = n


@kernel
def _band_keys(
    items: np.ndarray, offsets: np.ndarray, scramblers: np.ndarray, keys: np.ndarray
) -> None:
    """Find each set's least item under every scrambler, and hash those a band at a time."""
    least, rows = np.empty(len(scramblers), np.uint32), len(scramblers) // len(keys)
    for i in range(len(offsets) - 1):
        least[:] = 0xFFFFFFFF
        for item in items[offsets[i] : offsets[i + 1]]:
            for k in range(len(least)):
                least[k] = min(least[k], np.uint32(item * scramblers[k]))
        for band in range(len(keys)):
            key = np.uint64(band)
            for k in range(band * rows, (band + 1) * rows):
                key = mixed(key, least[k])
            keys[band, i] = key


@kernel
def _cosines(
    left: np.ndarray,
    left_offsets: np.ndarray,
    right: np.ndarray,
    right_offsets: np.ndarray,
    pairs: np.ndarray,
    table: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill `found` with the cosine of each pair."""
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        own = left[left_offsets[i] : left_offsets[i + 1]]
        found[p] = _cosine(own, right[right_offsets[j] : right_offsets[j + 1]], table, p + 1)


@kernel
def _join(
    items: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    order: np.ndarray,
    least_cosine: float,
    table: np.ndarray,
    parents: np.ndarray,
) -> None:
    """In the union-find forest `parents`, join each set to a near one just before it in `order`."""
    table[:], turn = 0, 0
    for at in range(1, len(order)):
        for before in range(at - 1, max(at - _NEIGHBOURS_TRIED, 0) - 1, -1):
            i, j = order[at], order[before]
            if keys[before] != keys[at] or root(parents, i) == root(parents, j):
                break
            turn += 1
            own, other = items[offsets[i] : offsets[i + 1]], items[offsets[j] : offsets[j + 1]]
            if _cosine(own, other, table, turn) >= least_cosine:
                parents[root(parents, i)] = root(parents, j)
                break
