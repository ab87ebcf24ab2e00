"""Features as the matrices that scikit-learn fits on."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from spamglove.model import layout_2
from spamglove.model.encoder import Encoder
from spamglove.model.pooling import find_rows, pool
from spamglove.model.reputation import Reputation
from spamglove.model.slots import FIRST_NGRAM
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.tokens import MARKERS, Tokens
from spamglove.training.recipe import Recipe
from spamglove.training.words import fit_table, word_weights


@dataclass(frozen=True)
class FeatureSpace:
    """An encoder, its words' vectors, and the centre and spread of the messages' mean vectors."""

    encoder: Encoder
    words: list[str]
    table: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(
        cls,
        cleaner: Cleaner,
        reputation: Reputation,
        tokens: Tokens,
        weights: np.ndarray,
        recipe: Recipe,
    ) -> "FeatureSpace":
        """It needs no labels, so one serves the final fit and those that calibrate it."""
        vectors = fit_table(cleaner, tokens, recipe)
        words = KeyIndex(word_keys(vectors.words))
        encoder = Encoder(
            cleaner,
            reputation,
            words,
            word_weights(recipe.weighting, words, tokens, weights),
            layout=2,
            hashes=recipe.features == "hybrid",
        )
        scaler = StandardScaler()
        for rows in tokens.batch_rows():
            means = mean_vectors(tokens.select(rows), words, vectors.matrix, encoder.word_weights)
            scaler.partial_fit(means, sample_weight=weights[rows])
        if recipe.cleaning == "markers":  # they are rare, so standardised they would dominate
            scaler.scale_[-len(MARKERS) :] *= 2
        return cls(encoder, vectors.words, vectors.matrix, scaler.mean_, scaler.scale_)

    def means(self, batch: Tokens) -> np.ndarray:
        """Each message's standardised mean vector."""
        means = mean_vectors(batch, self.encoder.words, self.table, self.encoder.word_weights)
        return np.asarray((means - self.centre) / self.spread)

    def hybrid_matrix(self, tokens: Tokens) -> sparse.csr_matrix:
        """A row for each message: its slots, and then its standardised mean vector."""

        def rows(batch: Tokens) -> sparse.csr_matrix:
            means = sparse.csr_matrix(self.means(batch), dtype=np.float32)
            return sparse.hstack(
                [ngram_matrix(batch, self.encoder.reputation), means], format="csr"
            )

        return sparse.vstack(tokens.map_batches(rows), format="csr")


def mean_vectors(
    batch: Tokens, words: KeyIndex, table: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each message, the weighted mean of its known words' rows of `table`."""
    return pool(find_rows(batch, words), batch.offsets, table, weights)[0]


def ngram_matrix(batch: Tokens, reputation: Reputation) -> sparse.csr_matrix:
    """A row for each message, with the values that `Slots.message_sums` gives its features."""
    no_rows = np.full(len(batch.kinds), MISSING, np.int32)  # so that every n-gram is spelled out
    hashed = layout_2.hash_features(batch, reputation.judge(batch).flags, no_rows)
    bounds = hashed.offsets[hashed.messages]
    values = np.repeat(hashed.scales().astype(np.float32), np.diff(bounds))
    values[hashed.slots < FIRST_NGRAM] = 1
    slots = hashed.slots.astype(np.int32)
    matrix = sparse.csr_matrix((values, slots, bounds), (len(batch), layout_2.SLOTS))
    matrix.sum_duplicates()  # words share n-grams, and liblinear takes each entry for a feature
    return matrix
