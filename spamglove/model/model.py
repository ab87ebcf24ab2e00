"""A trained model: everything that decides a score."""

from dataclasses import dataclass
from typing import Any

from spamglove.model.encoder import Encoder
from spamglove.model.heads import Head
from spamglove.model.policy import Policy
from spamglove.model.seen import Seen


@dataclass(frozen=True)
class Model:
    """Texts go through `encoder`, `head` and `policy`. The rest records how it was trained."""

    encoder: Encoder
    head: Head
    policy: Policy
    seen: Seen
    recipe: dict[str, Any]

    def __post_init__(self) -> None:
        self.head.check(self.encoder)
        if len(self.policy.slopes) != len(self.head.intercepts):
            raise ValueError("the policy and the head differ in their number of decisions")
        if not isinstance(self.recipe, dict):
            raise ValueError("the recipe is not a table of settings")
