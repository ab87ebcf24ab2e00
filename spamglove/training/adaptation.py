"""Build on the shipped model: its weights, plus the small change that fits the user's labels."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import softmax

from spamglove.messages.labels import is_spam
from spamglove.messages.shipped import shipped_messages
from spamglove.model.model import Model
from spamglove.model.policy import Policy, log_odds, probabilities
from spamglove.text.keys import KeyIndex
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.training.change import Change, Readings
from spamglove.training.dataset import Dataset
from spamglove.training.knowledge import shipped_model
from spamglove.training.rate import with_rate
from spamglove.training.recipe import Recipe
from spamglove.training.splits import folds_of_any
from spamglove.training.words import repeated_words

_REHEARSED = 3000  # shipped messages, on which the model is asked to stay as it is
_REHEARSAL_WEIGHT = 300  # of them all, in the user's messages; at least a quarter of those
# The model is surer of its own training messages than of any others, and would feel no pull.
_REHEARSAL_SOFTNESS = 0.7
# Labels of one side alone say nothing of what sets the two apart. They only pull the messages that
# the model has wrong across the line, against more rehearsal, or all the traffic would follow.
_RARER_SHARES = (0, 0.2)
_CERTAINTIES, _REHEARSAL_FACTORS = (0.8, 1), (10, 1)
_INSISTENCE = 10  # what a label weighs in a second fit, if the first did not follow it
_INNER_FOLDS = 5


def adapt_shipped(dataset: Dataset, recipe: Recipe) -> Model:
    """The shipped model, fitted to these messages. They may all have one label."""
    base = shipped_model()
    if not dataset.weights.any():
        return base
    record = recipe.record() | {"messages": int(np.count_nonzero(dataset.weights))}
    dataset, lexed, seen = dataset.take_for_fitting()
    base = replace(_knowing_words_of(base, lexed), seen=base.seen.joined(seen), recipe=record)

    own = Readings.of(base, lexed)
    rehearsed = Readings.of(base, _rehearsed_tokens()).softened(_REHEARSAL_SOFTNESS)

    def fit(rows: np.ndarray) -> Change:
        return _fit_change(own[rows], dataset[rows], rehearsed, base.policy)

    model = fit(np.arange(len(dataset))).applied_to(base)
    if recipe.max_false_positive_rate is None:
        return model
    logits = np.empty_like(own.logits)
    for training, held_out in folds_of_any(dataset, _INNER_FOLDS, recipe.seed):
        logits[held_out] = fit(training).logits(own[held_out])
    policy = with_rate(model.policy, logits, dataset, recipe.max_false_positive_rate)
    return replace(model, policy=policy)


def _fit_change(own: Readings, labelled: Dataset, rehearsed: Readings, policy: Policy) -> Change:
    """The change that fits the labels, and leaves the rehearsed messages as they are."""
    spam, weights = labelled.spam, labelled.weights
    rarer_share = min(spam.sum(), (~spam).sum()) / max(len(spam), 1)
    certainty = np.interp(rarer_share, _RARER_SHARES, _CERTAINTIES)
    rehearsal = _REHEARSAL_WEIGHT * np.interp(rarer_share, _RARER_SHARES, _REHEARSAL_FACTORS)
    rehearsal_weights = np.full(_REHEARSED, max(rehearsal, weights.sum() / 4) / _REHEARSED)
    own_targets = _targets(own.logits, _allowed_classes(labelled, policy.classes), certainty)
    targets = np.vstack([own_targets, softmax(rehearsed.logits, axis=1)])
    slots, both = np.flatnonzero(own.slots.getnnz(axis=0)), Readings.joined([own, rehearsed])
    change = Change.fit(slots, both, targets, np.append(weights, rehearsal_weights))
    scores = probabilities(log_odds(change.logits(own), policy.is_blocked))
    is_wrong = (scores > policy.blocking.threshold) != spam
    if not is_wrong.any():
        return change
    weights = weights * np.where(is_wrong, _INSISTENCE, 1)
    return Change.fit(slots, both, targets, np.append(weights, rehearsal_weights))


def _knowing_words_of(model: Model, lexed: Tokens) -> Model:
    """The user's everyday words must not be taken for slips, or make a message unfamiliar."""
    cleaner = model.encoder.cleaner
    keys = np.append(cleaner.known_words.keys, repeated_words(lexed, cleaner.cleaning))
    cleaner = replace(cleaner, known_words=KeyIndex(keys))
    return replace(model, encoder=replace(model.encoder, cleaner=cleaner))


def _allowed_classes(dataset: Dataset, classes: tuple[str, ...]) -> np.ndarray:
    """For each message, the classes that its label allows: plain spam or ham allows two."""
    same_side = dataset.spam[:, None] == np.array([is_spam(name) for name in classes])
    named = dataset.categories[:, None] == np.array(classes, object)
    return np.where(named.any(axis=1, keepdims=True), named, same_side)


def _targets(logits: np.ndarray, allowed: np.ndarray, least: float) -> np.ndarray:
    """The probabilities nearest to the model's own that give each label at least `least`."""
    certainty = softmax(logits, axis=1).sum(axis=1, where=allowed, keepdims=True).clip(least, 1)
    inside, outside = (softmax(np.where(m, logits, -np.inf), axis=1) for m in (allowed, ~allowed))
    return np.asarray(certainty * inside + (1 - certainty) * outside)


@cache
def _rehearsed_tokens() -> Tokens:
    sample = shipped_messages().sample(_REHEARSED, weights="sample_weight", random_state=0)
    return shipped_model().encoder.cleaner.lex_all(Texts.of(sample["text"]))
