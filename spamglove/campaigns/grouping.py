"""Group messages by their wording, without chaining unrelated ones, in linear time.

Each group has a leader, and two groups join only if their leaders are alike. If members were
compared, A like B and B like C would join all chat into one group.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.messages.similarity import (
    ItemSets,
    band_keys,
    count_shared,
    flattened,
    probe,
    root,
    scratch_table,
)
from spamglove.threads import ordered_map

_LEAST_COSINE = 0.55
_LEAST_SHARED = 8  # words and pairs; shorter messages must be the same
_BANDS, _ROWS = 24, 3
_BANDS_AT_ONCE, _SETS_AT_ONCE = 8, 20_000
_NEIGHBOURS_TRIED = 4
_MEMBERS_ASKED = 15
_ROUNDS = 3
_SIGNATURE_WORDS = 4


def group_wordings(sets: ItemSets) -> np.ndarray:
    """A number for each set, shared by those of one campaign. It changes the sets' items.

    After each round a leader drops the items that most of its group lacks, such as a name. Groups
    that differed only in those then join in the next.
    """
    count = len(sets.offsets) - 1
    parents, weights, sizes = np.arange(count), np.ones(count, np.int64), np.diff(sets.offsets)
    table, is_new = scratch_table(sets.offsets), np.ones(count, bool)
    signatures = np.empty((count, _SIGNATURE_WORDS), np.uint64)
    for _ in range(_ROUNDS):
        leaders = np.flatnonzero(parents == np.arange(count))
        _sign(*sets, signatures)
        for keys in _keys(sets):
            ordered = np.sort(keys[leaders].astype(np.int64) << 32 | leaders)
            _join(*sets, sizes, signatures, is_new, ordered, table, parents, weights)
        parents, before = flattened(parents), sizes.copy()
        members = np.argsort(parents, kind="stable")
        _keep_cores(*sets, sizes, members, parents, weights, table)
        if not (is_new := sizes < before).any():
            break
    return np.unique(parents, return_inverse=True)[1]


def _keys(sets: ItemSets) -> Iterator[np.ndarray]:
    """For each band in turn, a 31-bit key for each set."""
    keys = np.empty((_BANDS_AT_ONCE, len(sets.offsets) - 1), np.int32)

    def fill(first_band: int, first: int) -> None:
        part = sets._replace(offsets=sets.offsets[first : first + _SETS_AT_ONCE + 1])
        found = band_keys(part, _BANDS_AT_ONCE, _ROWS, first_band)
        keys[:, first : first + _SETS_AT_ONCE] = found >> np.uint64(33)

    for band in range(0, _BANDS, _BANDS_AT_ONCE):
        list(ordered_map(partial(fill, band), list(range(0, keys.shape[1], _SETS_AT_ONCE))))
        yield from keys


@kernel
def _sign(items: np.ndarray, offsets: np.ndarray, signatures: np.ndarray) -> None:
    """Set a bit for each item. Two sets differ in at least as many items as their bits do."""
    signatures[:] = 0
    for i in range(len(signatures)):
        for item in items[offsets[i] : offsets[i + 1]]:
            signatures[i, (item >> 6) % _SIGNATURE_WORDS] |= np.uint64(1) << np.uint64(item & 63)


@helper
def _bits_apart(signatures: np.ndarray, i: int, j: int) -> int:
    apart = 0
    for word in range(_SIGNATURE_WORDS):
        bits = signatures[i, word] ^ signatures[j, word]
        while bits:
            bits, apart = bits & bits - np.uint64(1), apart + 1
    return apart


@helper
def _needed(size: int, other_size: int) -> float:
    """How many items two sets must share."""
    least = min(_LEAST_SHARED, max(size, other_size))
    return float(max(least, _LEAST_COSINE * np.sqrt(size * other_size)))


@kernel
def _join(
    items: np.ndarray,
    offsets: np.ndarray,
    sizes: np.ndarray,
    signatures: np.ndarray,
    is_new: np.ndarray,
    ordered: np.ndarray,
    table: np.ndarray,
    parents: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Join each set's group to that of one just before it with the same key, if they are alike.

    An entry of `ordered` is a key and a set's number. The heavier group's leader stays.
    """
    table[:], turn = 0, 0
    for at in range(1, len(ordered)):
        for before in range(at - 1, max(at - _NEIGHBOURS_TRIED, 0) - 1, -1):
            if ordered[before] >> 32 != ordered[at] >> 32:
                break
            own, other = ordered[at] & 0xFFFFFFFF, ordered[before] & 0xFFFFFFFF
            if not (is_new[own] or is_new[other]):
                continue
            i, j = root(parents, own), root(parents, other)
            if i == j:
                break
            needed = _needed(sizes[i], sizes[j])
            if sizes[i] + sizes[j] - _bits_apart(signatures, i, j) < 2 * needed:
                continue
            left, right, turn = items[offsets[i] :], items[offsets[j] :], turn + 1
            if count_shared(left[: sizes[i]], right[: sizes[j]], table, turn) >= needed:
                light, heavy = (i, j) if weights[i] <= weights[j] else (j, i)
                parents[light] = heavy
                weights[heavy] += weights[light]
                break


@kernel
def _keep_cores(
    items: np.ndarray,
    offsets: np.ndarray,
    sizes: np.ndarray,
    members: np.ndarray,
    parents: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
) -> None:
    """Cut each leader down to the items that most of a sample of its members have.

    `members` lists the sets group by group. The room that is freed repeats an item.
    """
    table[:], turn, first = 0, 0, 0
    votes = np.empty(len(table), np.int64)
    while first < len(members):
        leader = parents[members[first]]
        group, first = members[first : first + weights[leader]], first + weights[leader]
        if len(group) < 3:
            continue
        core, asked = items[offsets[leader] :][: sizes[leader]], min(len(group), _MEMBERS_ASKED)
        votes[: len(core)] = 0
        for k in range(asked):
            member, turn = group[k * len(group) // asked], turn + 1
            for item in items[offsets[member] : offsets[member + 1]]:
                probe(table, turn, item, True)
            for i in range(len(core)):
                votes[i] += probe(table, turn, core[i], False)
        kept = core[2 * votes[: len(core)] > asked]
        if len(kept) >= _LEAST_SHARED:
            items[offsets[leader] : offsets[leader + 1]] = kept[0]
            core[: len(kept)], sizes[leader] = kept, len(kept)
