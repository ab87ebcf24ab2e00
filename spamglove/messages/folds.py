"""Split messages so that near-duplicates, and written pairs, never straddle a split."""

from collections.abc import Iterable

import numpy as np

from spamglove.errors import InputError
from spamglove.messages import similarity
from spamglove.text.characters import CLASS, DIGIT
from spamglove.text.fold import fold
from spamglove.text.texts import Texts
from spamglove.threads import ordered_map

LEAST_COSINE = 0.7
_SHINGLE = 4
_BANDS, _ROWS = 32, 3  # finds 99.6% of the pairs at the least cosine


def near_duplicate_groups(texts: Iterable[str] | Texts, pairs: Iterable[str] = ()) -> np.ndarray:
    """A group number for each text.

    Texts share a group if the cosine of their character 4-grams is at least 0.7, with case and
    digits folded, or if they have the same non-empty name in `pairs`.
    """
    texts = Texts.of(texts)
    parents, first_of = np.arange(len(texts)), dict[str, int]()
    for index, name in enumerate(pairs):
        if name:
            parents[index] = first_of.setdefault(name, index)
    parts, keys = zip(*ordered_map(_shingle, texts.batches()), strict=True)
    sizes = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    sets = similarity.ItemSets(np.concatenate([part.items for part in parts]), sizes.cumsum())
    similarity.join_near_copies(sets, np.hstack(keys), LEAST_COSINE, parents)
    return np.unique(similarity.roots(parents), return_inverse=True)[1]


def assign_folds(spam: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold number for each message, with groups kept whole and the classes spread evenly."""
    groups = np.unique(groups, return_inverse=True)[1]
    spam_counts, sizes = np.bincount(groups, spam), np.bincount(groups)
    for name, counts in (("spam", spam_counts), ("ham", sizes - spam_counts)):
        if (found := np.count_nonzero(counts)) < folds:
            raise InputError(
                f"{folds} folds need {folds} {name} messages that are not near-copies of each "
                f"other, but there are {found}; give more messages or fewer folds"
            )
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Spam, then mixed, then ham groups, largest first, dealt round like cards.
    makeup = (spam_counts < sizes).astype(int) + (spam_counts == 0)
    order = order[np.lexsort((-sizes[order], makeup[order]))]
    fold_of = np.empty(len(sizes), np.int64)
    fold_of[order] = np.arange(len(order)) % folds
    return np.asarray(fold_of[groups])


def _shingle(texts: Texts) -> tuple[similarity.ItemSets, np.ndarray]:
    folded = fold(texts)
    chars = np.where(folded.traits & CLASS == DIGIT, ord("0"), folded.chars).astype(np.uint32)
    # A shingle starts at every character, and is cut short by the end of its message.
    shingles, inside = np.zeros(len(chars), np.uint32), np.ones(len(chars), bool)
    for shift in range(_SHINGLE):
        following = np.roll(chars, -shift)
        inside &= following != 0
        shingles = (shingles ^ following * inside) * np.uint32(0x9E3779B1)
        shingles ^= shingles >> 15
    sets = similarity.distinct_items(shingles | 1 << 31, folded.offsets)
    return sets, similarity.band_keys(sets, _BANDS, _ROWS)
