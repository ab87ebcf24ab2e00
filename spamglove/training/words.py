"""What a fit learns of words without their labels: spellings and vectors."""

import os
from dataclasses import replace
from itertools import chain

import numpy as np

from spamglove.choices import CUSTOM
from spamglove.glove.corpus import Piece, pieces_of_file
from spamglove.glove.settings import Resources, Settings
from spamglove.glove.trainer import train_glove
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import KeyIndex
from spamglove.text.tokens import WORD, Tokens
from spamglove.training.recipe import OwnVectors, Recipe, VectorSource
from spamglove.vectors.combine import lower_cased
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

MESSAGE_SETTINGS = Settings(window=30, min_count=1, x_max=1.0)  # for a few thousand short texts
_CHARACTERS_TO_TRAIN_ON = 25_000_000
_ADAPTING_EPOCHS = 10
_FEW_WORDS = 20


def fit_cleaner(lexed: Tokens, cleaning: str) -> tuple[Cleaner, Tokens]:
    """A cleaner that repairs misspellings towards the words that occur twice, and its tokens."""
    cleaner = Cleaner(cleaning, KeyIndex(repeated_words(lexed, cleaning)))
    return cleaner, cleaner.finish(lexed)


def repeated_words(lexed: Tokens, cleaning: str) -> np.ndarray:
    """The keys of the words that occur at least twice, as they are spelled."""
    unrepaired = Cleaner(cleaning)

    def word_keys(batch: Tokens) -> np.ndarray:
        tokens = unrepaired.finish(batch)
        return np.asarray(tokens.keys[tokens.kinds == WORD])

    keys, counts = np.unique(np.concatenate(lexed.map_batches(word_keys)), return_counts=True)
    return np.asarray(keys[counts >= 2])


def fit_vectors(
    source: VectorSource, cleaner: Cleaner, tokens: Tokens, recipe: Recipe
) -> WordVectors:
    """One set of vectors: trained on the messages, or loaded and perhaps adapted to them."""
    if isinstance(source, OwnVectors):
        own = replace(source, corpus=source.corpus or recipe.corpus)
    elif source == CUSTOM:
        own = OwnVectors(
            {"seed": recipe.seed, "min_count": least_count(cleaner, recipe)}, recipe.corpus
        )
    else:
        loaded = source if isinstance(source, WordVectors) else load_vectors(source)
        if not recipe.adapt:
            return loaded
        settings = {"seed": recipe.seed, "epochs": _ADAPTING_EPOCHS}
        own = OwnVectors(settings, recipe.corpus, lower_cased(loaded))
    return train_own(own, cleaner, tokens)[0]


def least_count(cleaner: Cleaner, recipe: Recipe) -> int:
    """A word seen once gets its message's vector, by which a classifier would overfit."""
    return 2 if recipe.word_pooling == "root" and len(cleaner.known_words) >= _FEW_WORDS else 1


def train_own(own: OwnVectors, cleaner: Cleaner, tokens: Tokens) -> tuple[WordVectors, list[float]]:
    """Vectors from the messages and then the lines of the corpus, and each epoch's loss."""
    size = len(tokens.chars) + (os.path.getsize(own.corpus) if own.corpus else 0)
    usual = {"epochs": min(max(_CHARACTERS_TO_TRAIN_ON // (size + 1), 5), 100)}
    given = {name: value for name, value in own.settings.items() if value is not None}
    settings = replace(
        MESSAGE_SETTINGS, **usual | given | ({"dim": own.init.dim} if own.init else {})
    )
    messages = (Piece(tokens.select(rows)) for rows in tokens.batch_rows())
    pieces = chain(messages, pieces_of_file(own.corpus) if own.corpus else ())
    resources = Resources(threads=own.threads) if own.threads else Resources()
    return train_glove(pieces, settings, resources, cleaner=cleaner, init=own.init)
