"""From a table of word vectors to one row of features a message."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.preprocessing import StandardScaler

from spamglove.model.pooling import MIXED, Pooling
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.tokens import MARKERS, Tokens
from spamglove.vectors.word_vectors import WordVectors

_LEAST_EVIDENCE, _PRIOR_COUNT = 0.7, 6
_MARKER_SCALE = 8  # against 1 for each of the many dimensions


@dataclass(frozen=True)
class Embedding:
    """A row of `table` for each word. The last `markers` columns each belong to one marker."""

    words: list[str]
    table: np.ndarray
    markers: int
    pooling: Pooling
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, vectors: WordVectors, pooling: str, with_markers: bool) -> "Embedding":
        """With even weights, and not standardised. The words must be in lower case.

        Pretrained sets have no markers, so every set is given a column for each.
        """
        markers = [*MARKERS, MIXED] if pooling == "root" else MARKERS
        markers = markers if with_markers else []
        words, table = vectors.words, vectors.matrix
        if markers or pooling == "root":
            words = [*words, *(marker for marker in markers if marker not in vectors)]
            # Pooled by the root, a column of ones gives the root of the message's length.
            width = vectors.dim + (pooling == "root")
            table = np.zeros((len(words), width + len(markers)), np.float32)
            table[: len(vectors), : vectors.dim] = vectors.matrix
            table[: len(vectors), vectors.dim : width] = 1
        index, weights = KeyIndex(word_keys(words)), np.ones(len(words), np.float32)
        if markers:
            rows = index.find(word_keys(markers))
            if pooling == "root":
                table[rows], weights[rows] = 0, 0
            table[rows, width:] = np.eye(len(markers))
        unscaled = np.zeros(table.shape[1]), np.ones(table.shape[1])
        return cls(words, table, len(markers), Pooling(index, weights, pooling), *unscaled)

    def weighted(self, weighting: str, tokens: Tokens, class_weights: np.ndarray) -> "Embedding":
        """With the words' weights learned from messages, whose own weights have a row a class."""
        if weighting == "mean":
            return self
        frequencies = self._frequencies(tokens, class_weights)
        if weighting == "tfidf":
            weights = 1 + np.log((1 + class_weights.sum()) / (1 + frequencies.sum(axis=0)))
        else:
            totals = frequencies.sum(axis=1, keepdims=True) + 1
            rates = np.log(frequencies * (totals.sum() / totals) + _PRIOR_COUNT)
            weights = _LEAST_EVIDENCE + np.ptp(rates, axis=0)
        weights = np.where(self.pooling.weights > 0, weights, 0).astype(np.float32)
        return replace(self, pooling=replace(self.pooling, weights=weights))

    def standardised(self, tokens: Tokens, weights: np.ndarray) -> "Embedding":
        """With features that have a mean of 0 and, but for the markers, a spread of 1."""
        scaler = StandardScaler()
        for rows in tokens.batch_rows():
            scaler.partial_fit(self._pooled(tokens.select(rows)), sample_weight=weights[rows])
        spread, markers = scaler.scale_, slice(self.table.shape[1] - self.markers, None)
        # Markers are rare, so standardised they would dominate.
        spread[markers] = 1 / _MARKER_SCALE if self.pooling.kind == "root" else 2 * spread[markers]
        return replace(self, centre=scaler.mean_, spread=spread)

    def features(self, batch: Tokens) -> np.ndarray:
        """A row for each message."""
        return np.asarray((self._pooled(batch) - self.centre) / self.spread)

    def _pooled(self, batch: Tokens) -> np.ndarray:
        return self.pooling.pooled(self.pooling.rows(batch), batch.offsets, self.table)

    def _frequencies(self, tokens: Tokens, class_weights: np.ndarray) -> np.ndarray:
        """For each class, the weight of its messages that have each word."""
        frequencies = np.zeros((len(class_weights), len(self.words)))
        for rows in tokens.batch_rows():
            batch = tokens.select(rows)
            found = np.concatenate(self.pooling.distinct(self.pooling.rows(batch), batch.offsets))
            known = found != MISSING
            messages = np.tile(rows[batch.messages], 2)[known]
            for counts, weights in zip(frequencies, class_weights, strict=True):
                counts += np.bincount(found[known], weights[messages], len(counts))
        return frequencies
