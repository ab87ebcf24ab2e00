"""Read and write model format 2, which holds all that decides a model's scores."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from spamglove.model.arrays import stored_keys
from spamglove.model.encoder import Encoder
from spamglove.model.heads import LinearHead, RbfHead
from spamglove.model.model import Model
from spamglove.model.policy import Cutoffs, Policy
from spamglove.model.reputation import Reputation
from spamglove.model.seen import Seen
from spamglove.text.cleaner import Cleaner
from spamglove.text.domains import Domains

_HEADS = {"linear": LinearHead, "rbf": RbfHead}


def write(model: Model) -> tuple[dict[str, Any], dict[str, Any]]:
    """The file's JSON, and its arrays."""
    encoder, policy = model.encoder, model.policy
    head = {
        "format": 2,
        "cleaning": encoder.cleaner.cleaning,
        "domains": encoder.cleaner.domains.text,
        "brands": encoder.reputation.brands,
        "layout": encoder.layout,
        "kind": next(name for name, kind in _HEADS.items() if isinstance(model.head, kind)),
        "classes": policy.classes,
        "blocked": policy.blocked,
        "cutoffs": asdict(policy.cutoffs),
        "recipe": model.recipe,
    }
    arrays = {
        "known_words": encoder.cleaner.known_words.keys,
        "word_keys": encoder.words.keys,
        "word_weights": encoder.word_weights,
        **vars(model.head),
        "slopes": policy.slopes,
        "offsets": policy.offsets,
        "seen": model.seen.fingerprints,
        "sketches": model.seen.sketches,
    }
    return head, arrays


def read(head: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    """The model in a file."""
    encoder = Encoder(
        Cleaner(head["cleaning"], stored_keys(arrays, "known_words"), Domains(head["domains"])),
        Reputation(head["brands"]),
        stored_keys(arrays, "word_keys"),
        arrays["word_weights"],
        head["layout"],
    )
    kind = _HEADS[head["kind"]]
    classifier = kind(**{field.name: arrays[field.name] for field in fields(kind)})
    policy = Policy(
        tuple(head["classes"]),
        tuple(head["blocked"]),
        arrays["slopes"],
        arrays["offsets"],
        Cutoffs(**head["cutoffs"]),
    )
    seen = Seen(arrays["seen"], arrays["sketches"])
    return Model(encoder, classifier, policy, seen, head["recipe"])
