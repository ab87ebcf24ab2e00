"""A table of word vectors, whatever made it."""

import difflib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from spamglove.errors import InputError
from spamglove.files import StrPath


class UnknownWordError(InputError, KeyError):
    """A word has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])


class WordVectors:
    """Words and a vector for each. It answers `len`, `in` and `vectors[word]`.

    Parameters
    ----------
    words : sequence of str
        Distinct words, commonest first.
    matrix : array of shape (len(words), dim)
        Kept as read-only float32.
    name : str, default="vectors"
        What reports and errors call the set.

    Examples
    --------
    >>> vectors = WordVectors(["cat", "dog", "cash"], [[1, 0], [0.8, 0.6], [0, 1]])
    >>> "cat" in vectors, vectors.dim, vectors["cash"].tolist()
    (True, 2, [0.0, 1.0])
    >>> [word for word, cosine in vectors.similar("cat")]
    ['dog', 'cash']
    """

    def __init__(self, words: Sequence[str], matrix: np.ndarray, name: str = "vectors") -> None:
        matrix = np.asarray(matrix, np.float32).view()
        if matrix.ndim != 2 or len(matrix) != len(words):
            raise InputError(f"{len(words)} words need as many rows, not the shape {matrix.shape}")
        matrix.flags.writeable = False
        self.words, self.matrix, self.name = list(words), matrix, name

    @property
    def dim(self) -> int:
        """The length of each vector."""
        return int(self.matrix.shape[1])

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row in `matrix`."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.rows

    def __getitem__(self, word: str) -> np.ndarray:
        return np.asarray(self.matrix[self.row(word)])

    def __repr__(self) -> str:
        return f"WordVectors({self.name!r}, {len(self):,} words, {self.dim} dimensions)"

    def __sklearn_clone__(self) -> "WordVectors":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {"words": self.words, "matrix": self.matrix, "name": self.name}

    def row(self, word: str) -> int:
        """A word's row. The error for an unknown word suggests known ones."""
        if word in self.rows:
            return self.rows[word]
        close = difflib.get_close_matches(word.lower(), self.words[:100_000], n=3)
        advice = f"did you mean {', '.join(map(repr, close))}?" if close else "try a commoner word"
        raise UnknownWordError(f"{word!r} is not in {self.name}; {advice}")

    def subset(self, rows: np.ndarray) -> "WordVectors":
        """The words in these rows."""
        return WordVectors([self.words[row] for row in rows], self.matrix[rows], self.name)

    def similar(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The nearest other words, with their cosines."""
        return self._nearest(self[word], [word], count)

    def analogy(self, a: str, b: str, c: str, count: int = 5) -> list[tuple[str, float]]:
        """Answers to "`a` is to `b` as `c` is to what?", with their cosines."""
        first, second, third = unit_rows(np.stack([self[a], self[b], self[c]]))
        return self._nearest(second - first + third, [a, b, c], count)

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write `glove` or `word2vec` text, or `binary` word2vec; by default as the suffix says."""
        from spamglove.vectors.write import write_vectors

        write_vectors(self, path, format)

    @cached_property
    def _lengths(self) -> np.ndarray:
        return _lengths(self.matrix)

    def _nearest(self, target: np.ndarray, asked: list[str], count: int) -> list[tuple[str, float]]:
        cosines = self.matrix @ unit_rows(target[None])[0] / self._lengths
        cosines[[self.rows[word] for word in asked]] = -np.inf
        count = min(count, len(self) - len(set(asked)))
        if count < 1:
            return []
        best = np.argpartition(-cosines, count - 1)[:count]
        return [(self.words[row], float(cosines[row])) for row in best[np.argsort(-cosines[best])]]


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale rows to length 1. Zero rows stay zero."""
    return np.asarray(matrix / _lengths(matrix)[:, None])


def _lengths(matrix: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1e-20))
