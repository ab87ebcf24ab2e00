"""A change to the weights of a linear model: fitting it, and folding it into the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax
from threadpoolctl import ThreadpoolController

from spamglove.model.heads import LinearHead
from spamglove.model.layout_2 import FAMILIES, SLOTS
from spamglove.model.model import Model
from spamglove.model.slots import FIRST_NGRAM
from spamglove.text.tokens import Tokens
from spamglove.training.features import slot_matrix

# How freely each kind of weight changes, by its first slot. A word's row stands for its n-grams.
_FREEDOM = {0: 0.3, FAMILIES["characters"]: 4.0, FAMILIES["words"]: 8.0, SLOTS: 16.0}
_FREEDOM_OF_SLOPES = 0.15
_MOST_STEPS = 50
_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True)
class Readings:
    """What a model makes of some messages: a row of each array for each."""

    slots: sparse.csr_matrix
    decisions: np.ndarray
    logits: np.ndarray

    @classmethod
    def of(cls, model: Model, lexed: Tokens) -> "Readings":
        """Read the messages as the model's scorer does."""
        head = _linear_head(model)

        def read(batch: Tokens) -> Readings:
            features = model.encoder.encode(model.encoder.cleaner.finish(batch))
            assert features.hashed is not None
            decisions = head.decisions(features)
            slots = slot_matrix(features.hashed, len(head.ngram_weights))
            return cls(slots, decisions, model.policy.logits(decisions))

        return cls.joined(lexed.map_batches(read))

    @classmethod
    def joined(cls, parts: Sequence["Readings"]) -> "Readings":
        """The messages of all the parts, in order."""
        return cls(
            sparse.vstack([part.slots for part in parts], format="csr"),
            np.vstack([part.decisions for part in parts]),
            np.vstack([part.logits for part in parts]),
        )

    def __getitem__(self, rows: np.ndarray) -> "Readings":
        return Readings(self.slots[rows], self.decisions[rows], self.logits[rows])

    def softened(self, factor: float) -> "Readings":
        """As if the model were less sure."""
        return Readings(self.slots, self.decisions * factor, self.logits * factor)


@dataclass(frozen=True)
class Change:
    """What some slots, and the model's own decisions, add to each class's logit."""

    slots: np.ndarray
    slot_weights: np.ndarray
    slopes: np.ndarray

    @classmethod
    def fit(
        cls, slots: np.ndarray, readings: Readings, targets: np.ndarray, weights: np.ndarray
    ) -> "Change":
        """Logistic regression towards the probabilities in `targets`, from the model's logits.

        scikit-learn's takes no such starting point, and so would shrink the model itself to zero.
        """
        kinds = np.searchsorted(list(_FREEDOM), slots, side="right") - 1
        of_slopes = np.full(readings.decisions.shape[1], _FREEDOM_OF_SLOPES)
        freedom = np.append(np.array(list(_FREEDOM.values()))[kinds], of_slopes)[:, None]
        matrix = sparse.hstack([readings.slots[:, slots], readings.decisions], format="csr")

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            change = flat.reshape(len(freedom), -1)
            logs = log_softmax(readings.logits + matrix @ (freedom * change), axis=1)
            errors = weights[:, None] * (np.exp(logs) - targets)
            value = flat @ flat / 2 - weights @ (targets * logs).sum(axis=1)
            return value, (change + freedom * (matrix.T @ errors)).ravel()

        start = np.zeros(len(freedom) * targets.shape[1])
        with _thread_pools().limit(limits=1):  # on vectors this short, more threads only wait
            found = optimize.minimize(
                loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_STEPS}
            )
        change = freedom * found.x.reshape(len(freedom), -1)
        return cls(slots, change[: len(slots)], change[len(slots) :])

    def logits(self, readings: Readings) -> np.ndarray:
        """What the changed model makes of these messages."""
        of_slots = readings.slots[:, self.slots] @ self.slot_weights
        return np.asarray(readings.logits + of_slots + readings.decisions @ self.slopes)

    def applied_to(self, model: Model) -> Model:
        """The changed model, which is as large and as fast as it was."""
        head, slopes = _linear_head(model), model.policy.slopes + self.slopes
        # Only the differences between logits matter, and the decisions can make any of those.
        differences = slopes - slopes.mean(axis=1, keepdims=True)
        weights = self.slot_weights @ np.linalg.pinv(differences, rtol=1e-6)
        ngrams, structure = head.ngram_weights.copy(), head.structure_weights.copy()
        is_ngram = self.slots >= FIRST_NGRAM
        structure[self.slots[~is_ngram]] += weights[~is_ngram]
        # A message's own n-grams all get one small weight, so plain rounding would drop them all.
        carried = np.rint(np.cumsum(weights[is_ngram] / head.ngram_steps, axis=0))
        rows, steps = self.slots[is_ngram], np.diff(carried, axis=0, prepend=0)
        ngrams[rows] = (ngrams[rows] + steps).clip(-127, 127)
        head = replace(head, ngram_weights=ngrams, structure_weights=structure)
        return replace(model, head=head, policy=replace(model.policy, slopes=slopes))


def _linear_head(model: Model) -> LinearHead:
    assert isinstance(model.head, LinearHead)
    return model.head
