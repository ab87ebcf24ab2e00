"""Fit sets of vectors to the cleaner's spelling, and to each other."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from spamglove.vectors.word_vectors import WordVectors

_CONTRACTION = re.compile(r"(.+?)(n't|'[^']+)")


def lower_cased(vectors: WordVectors) -> WordVectors:
    """Vectors for lower-case text: "paris" takes the row of "Paris" if it has none of its own."""
    if (every_word := "".join(vectors.words)) == every_word.lower():
        return vectors
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.words):
        rows.setdefault(word.lower(), vectors.rows.get(word.lower(), row))
    return WordVectors(list(rows), vectors.matrix[list(rows.values())], vectors.name)


def restricted(vectors: WordVectors, words: Iterable[str]) -> WordVectors:
    """Only the rows that these words can reach, which are far quicker to pass around."""
    vectors = lower_cased(vectors)
    parts = {part for word in set(words) for part in (word, *_pieces(word))}
    return vectors.subset(
        np.array(sorted(vectors.rows[p] for p in parts if p in vectors), np.int64)
    )


def joined(sets: Sequence[WordVectors]) -> WordVectors:
    """The sets side by side, with zeros where one lacks a word."""
    sets = [lower_cased(vectors) for vectors in sets]
    if len(sets) == 1:
        return sets[0]
    words = list(dict.fromkeys(word for vectors in sets for word in vectors))
    rows = {word: row for row, word in enumerate(words)}
    contractions = [(word, pieces) for word in words if "'" in word and (pieces := _pieces(word))]
    matrix, start = np.zeros((len(words), sum(vectors.dim for vectors in sets)), np.float32), 0
    for vectors in sets:
        columns = matrix[:, start : start + vectors.dim]
        columns[[rows[word] for word in vectors]] = vectors.matrix
        for word, pieces in contractions:
            if word not in vectors and all(piece in vectors for piece in pieces):
                columns[rows[word]] = np.mean([vectors[piece] for piece in pieces], axis=0)
        start += vectors.dim
    return WordVectors(words, matrix, "+".join(vectors.name for vectors in sets if vectors.name))


def _pieces(word: str) -> tuple[str, ...]:
    match = _CONTRACTION.fullmatch(word) if "'" in word else None
    return match.groups() if match else ()
