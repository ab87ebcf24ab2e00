"""The one way that a model is trained."""

from dataclasses import replace

import numpy as np

from spamglove.model.heads import Head
from spamglove.model.model import Model
from spamglove.model.reputation import Reputation
from spamglove.training.adaptation import adapt_shipped
from spamglove.training.calibration import HeldOut, calibrate
from spamglove.training.classes import choose_classes, class_numbers
from spamglove.training.dataset import Dataset
from spamglove.training.examples import Examples
from spamglove.training.features import FeatureSpace
from spamglove.training.heads import fit_head
from spamglove.training.knowledge import installed_reputation
from spamglove.training.rate import own_wanted, with_rate
from spamglove.training.recipe import Recipe
from spamglove.training.splits import Split, calibration_folds, just_enough, leave_sources_out
from spamglove.training.words import fit_cleaner

_LEAST_SGD_FOLDS, _MOST_HELD_OUT = 10, 20_000
_ERRORS_FOR_A_RATE = 30  # held-out wanted messages above the threshold; more hardly move it
# Corpora are collected for their spam, so their own mix says nothing of anyone's traffic.
_ASSUMED_MIX = {"fraud": 0.07, "marketing": 0.15, "notice": 0.13, "personal": 0.65}


def train(dataset: Dataset, recipe: Recipe, reputation: Reputation | None = None) -> Model:
    """Fit an encoder and a head, and calibrate a policy on heads that left some messages out."""
    recipe, record = recipe.settled(dataset), {"messages": len(dataset)}
    if recipe.with_shipped:
        return adapt_shipped(dataset, recipe)
    dataset, lexed, seen = dataset.take_for_fitting()
    splits = _calibration_splits(dataset, recipe)

    cleaner, tokens = fit_cleaner(lexed, recipe.cleaning)
    reputation, classes = reputation or installed_reputation(), choose_classes(dataset)
    labels = class_numbers(dataset, tokens, classes, reputation)
    examples = Examples(tokens, labels, dataset.weights, classes)
    space = FeatureSpace.fit(cleaner, reputation, examples, recipe)

    held_out, head = _held_out(space, examples, splits, recipe)
    if dataset.calibrates.any():
        held_out = held_out.with_mix(np.array([_ASSUMED_MIX.get(name, 0.5) for name in classes]))
    policy = calibrate(held_out, classes)
    if rate := recipe.max_false_positive_rate:
        scored = dataset[np.concatenate([split.held_out for split in splits])]
        scored = replace(scored, weights=held_out.weights)
        policy = with_rate(policy, policy.logits(held_out.decisions), scored, rate)
    # With many messages, a second fit that adds one held-out slice gains nothing.
    if recipe.solver == "exact" or len(splits) > 1 or recipe.word_weighting == "evidence":
        head = fit_head(space, examples, np.arange(len(dataset)), recipe)
    return Model(space.encoder, head, policy, seen, recipe.record() | record)


def _calibration_splits(dataset: Dataset, recipe: Recipe) -> list[Split]:
    if dataset.calibrates.any():
        return leave_sources_out(dataset, np.unique(dataset.sources[dataset.calibrates]))
    if recipe.solver == "sgd":
        folds = max(_LEAST_SGD_FOLDS, len(dataset) // _MOST_HELD_OUT)
        splits = calibration_folds(dataset, recipe.seed, folds)
        usual = splits[:1]
    else:
        splits = calibration_folds(dataset, recipe.seed)
        usual = just_enough(splits, np.ones(len(dataset), bool))
    if not (rate := recipe.max_false_positive_rate):
        return usual
    return max(usual, just_enough(splits, own_wanted(dataset), _ERRORS_FOR_A_RATE / rate), key=len)


def _held_out(
    space: FeatureSpace, examples: Examples, splits: list[Split], recipe: Recipe
) -> tuple[HeldOut, Head]:
    """The decisions on each split's held-out side, and the last split's head."""
    decisions = []
    for training, held_out in splits:
        # A very rare class can fall wholly on the held-out side, and no head is fitted without it.
        lacking = np.flatnonzero(~np.isin(examples.labels, examples.labels[training]))
        rows, own = np.append(training, lacking), space
        if recipe.word_weighting == "evidence":  # the weights must not know the held-out labels
            own = space.weighed_on(examples[rows], recipe)
        head = fit_head(own, examples, rows, recipe)
        decisions.append(head.decisions(own.encoder.encode(examples.tokens.select(held_out))))
    rows = np.concatenate([split.held_out for split in splits])
    return HeldOut(np.vstack(decisions), examples.labels[rows], examples.weights[rows]), head
