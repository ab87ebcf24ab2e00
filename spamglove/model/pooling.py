"""Look tokens up in a table of word vectors, and average their rows."""

from typing import NamedTuple

import numpy as np

from spamglove.jit import kernel
from spamglove.text.keys import MISSING, KeyIndex, span_keys
from spamglove.text.tokens import HAS_APOSTROPHE, SYMBOL, Tokens

_APOSTROPHE, _T = b"'t"


class WordRows(NamedTuple):
    """Each token's row, or MISSING. A split contraction also has a row for its ending."""

    stems: np.ndarray
    endings: np.ndarray


def find_rows(batch: Tokens, index: KeyIndex) -> WordRows:
    """Spell words as the table does: if it lacks "don't", as glove.6B does, try "do" and "n't"."""
    stems, endings = index.find(batch.keys), np.full(len(batch.keys), MISSING, np.int32)
    split = np.empty(len(stems), np.int64)
    char_spans = np.empty((2, len(stems), 2), np.int32)
    count = _split_contractions(
        batch.kinds, batch.flags, batch.char_spans, batch.chars, stems, split, char_spans
    )
    if count:
        for rows, part in zip((stems, endings), char_spans, strict=True):
            rows[split[:count]] = index.find(span_keys(batch.chars, part[:count]))
    return WordRows(stems, endings)


def pool(
    rows: WordRows, bounds: np.ndarray, table: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each run of tokens, the weighted mean of its known words' rows, and their weight."""
    means, totals = np.zeros((len(bounds) - 1, table.shape[1])), np.zeros(len(bounds) - 1)
    table = table.view()
    table.flags.writeable = False  # one compiled version, whether or not the table is mapped
    _pool(*rows, bounds, table, weights, means, totals)
    return means, totals


@kernel
def _split_contractions(
    kinds: np.ndarray,
    flags: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    rows: np.ndarray,
    split: np.ndarray,
    parts: np.ndarray,
) -> int:
    """List the unknown words with an apostrophe, and their two parts. Symbols lose their rows."""
    n = 0
    for token in range(len(rows)):
        rows[token] = MISSING if kinds[token] == SYMBOL else rows[token]
        if flags[token] & HAS_APOSTROPHE and rows[token] == MISSING:
            start, end = char_spans[token, 0], char_spans[token, 1]
            cut = end - 1
            while cut > start and chars[cut] != _APOSTROPHE:
                cut -= 1
            if cut == end - 2 and chars[end - 1] == _T:  # the ending of "don't" is "n't"
                cut -= 1
            parts[0, n, 0], parts[0, n, 1], parts[1, n, 0], parts[1, n, 1] = start, cut, cut, end
            split[n] = token
            n += 1
    return n


@kernel
def _pool(
    stems: np.ndarray,
    endings: np.ndarray,
    bounds: np.ndarray,
    table: np.ndarray,
    weights: np.ndarray,
    means: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Fill `means` and `totals`, which start at zero."""
    for run in range(len(totals)):
        total = 0.0
        for token in range(np.uint64(bounds[run]), np.uint64(bounds[run + 1])):
            for row in (stems[token], endings[token]):
                if row != MISSING:
                    weight = np.float64(weights[np.uint32(row)])
                    total += weight
                    for k in range(table.shape[1]):
                        means[run, k] += weight * table[np.uint32(row), k]
        totals[run] = total
        if total:
            for k in range(table.shape[1]):
                means[run, k] /= total
