"""Features as the matrices that scikit-learn fits on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from spamglove.model import layout_2
from spamglove.model.encoder import Encoder
from spamglove.model.reputation import Reputation
from spamglove.model.slots import FIRST_NGRAM, Slots
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING
from spamglove.text.tokens import Tokens
from spamglove.training.embedding import Embedding
from spamglove.training.examples import Examples
from spamglove.training.recipe import Recipe
from spamglove.training.words import fit_vectors
from spamglove.vectors.combine import joined


@dataclass(frozen=True)
class FeatureSpace:
    """An encoder, and the vectors that its head is fitted on."""

    encoder: Encoder
    embedding: Embedding

    @classmethod
    def fit(
        cls, cleaner: Cleaner, reputation: Reputation, examples: Examples, recipe: Recipe
    ) -> "FeatureSpace":
        """Train or load the vectors, which needs no labels, and weigh them on all the examples."""
        sets = [fit_vectors(source, cleaner, examples.tokens, recipe) for source in recipe.vectors]
        embedding = Embedding.of(joined(sets), recipe.word_pooling, recipe.cleaning == "markers")
        encoder = Encoder(cleaner, reputation, embedding.pooling, 2, recipe.features == "hybrid")
        return cls(encoder, embedding).weighed_on(examples, recipe)

    def weighed_on(self, examples: Examples, recipe: Recipe) -> "FeatureSpace":
        """The same vectors, with the words' weights and the scaling that these examples give."""
        tokens, weighting = examples.tokens, recipe.word_weighting
        embedding = self.embedding.weighted(weighting, tokens, examples.class_weights)
        embedding = embedding.standardised(tokens, examples.weights)
        return FeatureSpace(replace(self.encoder, pooling=embedding.pooling), embedding)

    def hybrid_matrix(self, tokens: Tokens) -> sparse.csr_matrix:
        """A row for each message: its slots, and then its standardised pooled vector."""

        def rows(batch: Tokens) -> sparse.csr_matrix:
            means = sparse.csr_matrix(self.embedding.features(batch), dtype=np.float32)
            return sparse.hstack(
                [ngram_matrix(batch, self.encoder.reputation), means], format="csr"
            )

        return sparse.vstack(tokens.map_batches(rows), format="csr")


def ngram_matrix(batch: Tokens, reputation: Reputation) -> sparse.csr_matrix:
    """The `slot_matrix` in which every word's n-grams are spelled out."""
    no_rows = np.full(len(batch.kinds), MISSING, np.int32)
    hashed = layout_2.hash_features(batch, reputation.judge(batch).flags, no_rows)
    return slot_matrix(hashed, layout_2.SLOTS)


def slot_matrix(hashed: Slots, width: int) -> sparse.csr_matrix:
    """A row for each message, with the values that `Slots.message_sums` gives its features."""
    bounds = hashed.offsets[hashed.messages]
    values = np.repeat(hashed.scales().astype(np.float32), np.diff(bounds))
    values[hashed.slots < FIRST_NGRAM] = 1
    slots = hashed.slots.astype(np.int32)
    matrix = sparse.csr_matrix((values, slots, bounds), (len(bounds) - 1, width))
    matrix.sum_duplicates()  # words share n-grams, and liblinear takes each entry for a feature
    return matrix
