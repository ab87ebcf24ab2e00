"""The one way that a model is trained."""

import numpy as np

from spamglove.model.heads import Head
from spamglove.model.model import Model
from spamglove.model.seen import Seen
from spamglove.text.texts import Texts
from spamglove.training.calibration import calibrate_on_splits
from spamglove.training.dataset import Dataset
from spamglove.training.examples import Examples
from spamglove.training.features import FeatureSpace
from spamglove.training.heads import fit_head
from spamglove.training.recipe import Recipe
from spamglove.training.splits import Split, calibration_folds
from spamglove.training.words import fit_cleaner

_LEAST_SGD_FOLDS, _MOST_HELD_OUT = 10, 20_000


def train(dataset: Dataset, recipe: Recipe) -> Model:
    """Fit an encoder and a head, and calibrate a policy on heads that left some messages out."""
    recipe, record = recipe.settled(dataset), {"messages": len(dataset)}
    lexed = dataset.take_tokens()
    used = dataset.weights > 0
    if not used.all():
        dataset, lexed = dataset[used], lexed.select(np.flatnonzero(used))
    seen = Seen.of(Texts.of(dataset.texts), lexed)
    rows, dataset = dataset.for_fitting()
    lexed = lexed.select(rows)
    splits = _calibration_splits(dataset, recipe)

    cleaner, tokens = fit_cleaner(lexed, recipe.cleaning)
    space = FeatureSpace.fit(cleaner, tokens, dataset.weights, recipe)
    examples = Examples(tokens, dataset.spam, dataset.weights)
    heads: list[Head] = []

    def decide(split: Split) -> np.ndarray:
        heads[:] = [fit_head(space, examples, split.training, recipe)]
        return heads[0].decisions(space.encoder.encode(tokens.select(split.held_out)))

    policy = calibrate_on_splits(decide, dataset, splits, recipe.max_false_positive_rate)
    # With so many messages, a second fit that adds the held-out slice gains nothing.
    everything = np.arange(len(dataset))
    head = heads[0] if recipe.solver == "sgd" else fit_head(space, examples, everything, recipe)
    return Model(space.encoder, head, policy, seen, recipe.record() | record)


def _calibration_splits(dataset: Dataset, recipe: Recipe) -> list[Split]:
    if recipe.solver == "sgd":
        folds = max(_LEAST_SGD_FOLDS, len(dataset) // _MOST_HELD_OUT)
        return calibration_folds(dataset, recipe.seed, folds)[:1]
    return calibration_folds(dataset, recipe.seed)
