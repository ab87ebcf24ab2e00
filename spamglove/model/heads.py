"""From features to decisions: a column for each of the classifiers that a model is made of."""

from dataclasses import dataclass

import numpy as np

from spamglove.model.arrays import check_array
from spamglove.model.encoder import LAYOUTS, Encoder, Features
from spamglove.model.slots import FIRST_NGRAM, SlotWeights

_KERNEL_ROWS = 512


@dataclass(frozen=True)
class LinearHead:
    """Linear classifiers, folded into one number for each word and for each slot."""

    intercepts: np.ndarray
    word_table: np.ndarray
    # As `SlotWeights` describes them. They have no rows if the encoder hashes nothing.
    ngram_weights: np.ndarray
    ngram_steps: np.ndarray
    structure_weights: np.ndarray

    @property
    def slot_weights(self) -> SlotWeights:
        """The weights of the hashed features."""
        return SlotWeights(self.ngram_weights, self.ngram_steps, self.structure_weights)

    def check(self, encoder: Encoder) -> None:
        """Refuse arrays that do not fit each other or this encoder."""
        check_array("intercepts", self.intercepts, "<f8", None)
        width = len(self.intercepts)
        check_array("word_table", self.word_table, "<f4", len(encoder.pooling.words), width)
        word_rows, dtype = (0, "<f4") if encoder.layout == 1 else (len(encoder.pooling.words), "i1")
        ngrams, structure = LAYOUTS[encoder.layout].SLOTS + word_rows, FIRST_NGRAM
        if not encoder.hashes:
            ngrams = structure = 0
        check_array("ngram_weights", self.ngram_weights, dtype, ngrams, width)
        check_array("ngram_steps", self.ngram_steps, "<f8", width)
        check_array("structure_weights", self.structure_weights, "<f4", structure, width)

    def decisions(self, features: Features) -> np.ndarray:
        """A row for each message."""
        decisions = features.pooled(self.word_table) + self.intercepts
        if features.hashed:
            decisions += features.hashed.message_sums(self.slot_weights)
        return np.asarray(decisions)

    def shares(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The decisions on an empty message, and what each token adds to them."""
        shares = features.parts(self.word_table)[0]
        if features.hashed:
            shares += features.hashed.token_sums(self.slot_weights)
        return self.intercepts, shares


@dataclass(frozen=True)
class RbfHead:
    """Support vector machines with a Gaussian kernel, on the words' pooled vectors."""

    intercepts: np.ndarray
    word_table: np.ndarray
    support_vectors: np.ndarray
    support_weights: np.ndarray
    gamma: np.ndarray  # a single number

    def check(self, encoder: Encoder) -> None:
        """Refuse arrays that do not fit each other or this encoder."""
        check_array("intercepts", self.intercepts, "<f8", None)
        check_array("support_vectors", self.support_vectors, "<f8", None, None)
        supports, dim = self.support_vectors.shape
        check_array("word_table", self.word_table, "<f4", len(encoder.pooling.words), dim)
        check_array("support_weights", self.support_weights, "<f8", supports, len(self.intercepts))
        check_array("gamma", self.gamma, "<f8")
        if self.gamma < 0:
            raise ValueError("gamma is below 0")

    def decisions(self, features: Features) -> np.ndarray:
        """A row for each message."""
        return self._decide(features.pooled(self.word_table))

    def shares(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """The decisions on an empty message, and what each token adds to them.

        They are not additive, so each word is left out in turn, and the rest is shared by weight.
        """
        messages = features.tokens.messages
        means = features.pooled(self.word_table)
        parts, weights = features.parts(self.word_table)
        weights = weights[:, None]
        baseline, decisions = self._decide(np.zeros((1, means.shape[1]))), self._decide(means)
        others = means[messages] - parts
        if features.pooling.kind == "mean":
            others /= np.maximum(1 - weights, 1e-9)
        drops = decisions[messages] - self._decide(others)
        remainder = decisions - baseline
        np.subtract.at(remainder, messages, drops)
        return baseline[0], drops + weights * remainder[messages]

    def _decide(self, means: np.ndarray) -> np.ndarray:
        sums, supports = np.empty((len(means), len(self.intercepts))), self.support_vectors
        for start in range(0, len(means), _KERNEL_ROWS):
            part = means[start : start + _KERNEL_ROWS]
            squares = (part**2).sum(1)[:, None] + (supports**2).sum(1) - 2 * part @ supports.T
            sums[start : start + len(part)] = np.exp(-self.gamma * squares) @ self.support_weights
        # BLAS sums in an order that depends on the batch, which shows in the last few bits.
        return np.asarray(sums.round(9) + self.intercepts)


Head = LinearHead | RbfHead
