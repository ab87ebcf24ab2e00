"""Read and write model format 2, which holds all that decides a model's scores."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from spamglove.model.arrays import stored_keys
from spamglove.model.encoder import Encoder
from spamglove.model.heads import LinearHead, RbfHead
from spamglove.model.model import Model
from spamglove.model.policy import Blocking, Policy
from spamglove.model.pooling import Pooling
from spamglove.model.reputation import Reputation
from spamglove.model.seen import Seen
from spamglove.text.cleaner import Cleaner
from spamglove.text.domains import Domains

_HEADS: dict[str, type[LinearHead] | type[RbfHead]] = {"linear": LinearHead, "rbf": RbfHead}


def write(model: Model) -> tuple[dict[str, Any], dict[str, Any]]:
    """The file's JSON, and its arrays."""
    encoder, policy = model.encoder, model.policy
    head = {
        "format": 2,
        "cleaning": encoder.cleaner.cleaning,
        "domains": encoder.cleaner.domains.text,
        "wary": encoder.cleaner.wary,
        "brands": encoder.reputation.brands,
        "senders": encoder.reputation.senders,
        "pooling": encoder.pooling.kind,
        "layout": encoder.layout,
        "hashes": encoder.hashes,
        "kind": next(name for name, kind in _HEADS.items() if isinstance(model.head, kind)),
        "classes": policy.classes,
        "blockings": {name: asdict(blocking) for name, blocking in policy.blockings.items()},
        "recipe": model.recipe,
    }
    arrays = {
        "known_words": encoder.cleaner.known_words.keys,
        "word_keys": encoder.pooling.words.keys,
        "word_weights": encoder.pooling.weights,
        "listed_domains": np.diff(encoder.reputation.listed, prepend=np.uint32(0)),  # gaps compress
        **vars(model.head),
        "slopes": policy.slopes,
        "offsets": policy.offsets,
        "seen": model.seen.fingerprints,
        "sketches": model.seen.sketches,
    }
    return head, arrays


def read(head: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    """The model in a file."""
    known_words, domains = stored_keys(arrays, "known_words"), Domains(head["domains"])
    listed = np.cumsum(arrays["listed_domains"], dtype=np.uint32)
    encoder = Encoder(
        Cleaner(head["cleaning"], known_words, domains, bool(head["wary"])),
        Reputation(head["brands"], head["senders"], listed),
        Pooling(
            stored_keys(arrays, "word_keys"), arrays["word_weights"], head.get("pooling", "mean")
        ),
        head["layout"],
        bool(head["hashes"]),
    )
    kind = _HEADS[head["kind"]]
    classifier = kind(**{field.name: arrays[field.name] for field in fields(kind)})
    blockings = {
        name: Blocking(**stored | {"classes": tuple(stored["classes"])})
        for name, stored in head["blockings"].items()
    }
    policy = Policy(tuple(head["classes"]), arrays["slopes"], arrays["offsets"], blockings)
    seen = Seen(arrays["seen"], arrays["sketches"])
    return Model(encoder, classifier, policy, seen, head["recipe"])
