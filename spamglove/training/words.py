"""What a fit learns of words without their labels: spellings, vectors and weights."""

import os
from dataclasses import replace
from itertools import chain

import numpy as np

from spamglove.choices import CUSTOM
from spamglove.files import StrPath
from spamglove.glove.corpus import Piece, pieces_of_file
from spamglove.glove.settings import Settings
from spamglove.glove.trainer import train_glove
from spamglove.model.pooling import find_rows
from spamglove.text.cleaner import Cleaner
from spamglove.text.keys import MISSING, KeyIndex
from spamglove.text.tokens import WORD, Tokens
from spamglove.training.recipe import Recipe, VectorSource
from spamglove.vectors.combine import joined, lower_cased, marker_vectors
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

MESSAGE_SETTINGS = Settings(window=30, min_count=1, x_max=1.0)  # for a few thousand short texts
_CHARACTERS_TO_TRAIN_ON = 25_000_000
_ADAPTING_EPOCHS = 10


def fit_cleaner(lexed: Tokens, cleaning: str) -> tuple[Cleaner, Tokens]:
    """A cleaner that repairs misspellings towards the words that occur twice, and its tokens."""
    unrepaired = Cleaner(cleaning)

    def word_keys(batch: Tokens) -> np.ndarray:
        tokens = unrepaired.finish(batch)
        return np.asarray(tokens.keys[tokens.kinds == WORD])

    keys, counts = np.unique(np.concatenate(lexed.map_batches(word_keys)), return_counts=True)
    cleaner = replace(unrepaired, known_words=KeyIndex(keys[counts >= 2]))
    return cleaner, cleaner.finish(lexed)


def usual_epochs(tokens: Tokens, corpus: StrPath | None) -> int:
    """Up to 100 for a small corpus, and as few as 5 for a large one."""
    size = len(tokens.chars) + (os.path.getsize(corpus) if corpus else 0)
    return min(max(_CHARACTERS_TO_TRAIN_ON // (size + 1), 5), 100)


def corpus_pieces(tokens: Tokens, corpus: StrPath | None) -> "chain[Piece]":
    """The messages, and then the lines of the file."""
    messages = (Piece(tokens.select(rows)) for rows in tokens.batch_rows())
    return chain(messages, pieces_of_file(corpus) if corpus else ())


def fit_vectors(
    source: VectorSource, cleaner: Cleaner, tokens: Tokens, recipe: Recipe
) -> WordVectors:
    """One set of vectors: trained on the messages, or loaded and perhaps adapted to them."""
    settings, start = replace(MESSAGE_SETTINGS, seed=recipe.seed), None
    if source == CUSTOM:
        settings = replace(settings, epochs=usual_epochs(tokens, recipe.corpus))
    else:
        loaded = source if isinstance(source, WordVectors) else load_vectors(source)
        if not recipe.adapt:
            return loaded
        start = lower_cased(loaded)
        settings = replace(settings, dim=start.dim, epochs=_ADAPTING_EPOCHS)
    pieces = corpus_pieces(tokens, recipe.corpus)
    return train_glove(pieces, settings, cleaner=cleaner, init=start)[0]


def fit_table(cleaner: Cleaner, tokens: Tokens, recipe: Recipe) -> WordVectors:
    """The recipe's sets side by side, and after them a column for each marker."""
    sets = [fit_vectors(source, cleaner, tokens, recipe) for source in recipe.vectors]
    return joined([*sets, marker_vectors()] if recipe.cleaning == "markers" else sets)


def word_weights(
    weighting: str, words: KeyIndex, tokens: Tokens, message_weights: np.ndarray
) -> np.ndarray:
    """Each word's weight in the mean: 1, plus for `tfidf` its inverse document frequency."""
    weights, frequencies = np.ones(len(words), np.float32), np.zeros(len(words))
    if weighting == "mean":
        return weights
    for rows in tokens.batch_rows():
        batch = tokens.select(rows)
        found, messages = np.concatenate(find_rows(batch, words)), np.tile(rows[batch.messages], 2)
        distinct = np.unique((messages << 32 | found)[found != MISSING])
        np.add.at(frequencies, distinct & 0xFFFFFFFF, message_weights[distinct >> 32])
    weights += np.log((1 + message_weights.sum()) / (1 + frequencies))
    return weights
