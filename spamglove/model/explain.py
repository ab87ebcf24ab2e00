"""Say which words and links decided a score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spamglove.model.encoder import Features
from spamglove.model.model import Model
from spamglove.model.policy import Policy
from spamglove.model.reputation import FLAG_NAMES
from spamglove.model.scorer import Scored
from spamglove.text import hosts
from spamglove.text.texts import Texts
from spamglove.text.tokens import DISGUISED, Tokens

_UNREMARKABLE = hosts.HTTP | hosts.HTTPS | hosts.WWW | hosts.HAS_PATH | hosts.SUBDOMAIN
_PATH_POINTS = 8
_STRONGEST = 5


@dataclass
class Evidence:
    """One token. `start` and `end` count characters, and a positive contribution means spam."""

    text: str
    start: int
    end: int
    contribution: float
    notes: tuple[str, ...]

    def __str__(self) -> str:
        notes = f" ({', '.join(self.notes)})" if self.notes else ""
        return f"{self.text}{notes} {self.contribution:+.2f}"


@dataclass(frozen=True)
class Explanation:
    """`baseline` plus every contribution is `margin`, the log-odds of spam."""

    margin: float
    baseline: float
    evidence: list[Evidence]

    def __str__(self) -> str:
        ranked = sorted(self.evidence, key=lambda item: -abs(item.contribution))
        parts = list(map(str, ranked[:_STRONGEST]))
        if rest := ranked[_STRONGEST:]:
            parts.append(f"the rest {sum(item.contribution for item in rest):+.2f}")
        return "; ".join([*parts, f"baseline {self.baseline:+.2f}"]) + f" = {self.margin:+.2f}"


def explain(model: Model, scored: Scored) -> list[Explanation]:
    """Explain each message of a scored batch."""
    texts, features, verdicts = scored
    tokens, strings = features.tokens, list(texts)
    baseline, contributions = _contributions(model, features)
    starts, ends = _character_spans(texts, tokens).T.tolist()
    pieces = (
        strings[message][start:end]
        for message, start, end in zip(tokens.messages.tolist(), starts, ends, strict=True)
    )
    evidence = list(map(Evidence, pieces, starts, ends, contributions.tolist(), _notes(features)))
    bounds = pairwise(tokens.offsets.tolist())
    return [
        Explanation(margin, baseline if last > first else margin, evidence[first:last])
        for margin, (first, last) in zip(verdicts.margins.tolist(), bounds, strict=True)
    ]


def _contributions(model: Model, features: Features) -> tuple[float, np.ndarray]:
    """The margin of an empty message, and each token's share of the difference from it."""
    empty, shares = model.head.shares(features)
    messages, policy = features.tokens.messages, model.policy
    moves = np.zeros((len(features.tokens), len(empty)))
    np.add.at(moves, messages, shares)
    baseline = float(policy.margins(empty[None])[0])
    gains = policy.margins(empty + moves) - baseline
    slopes = _mean_slopes(policy, empty, moves)
    # The slopes are sampled, so they are nudged along each move until the shares add up exactly.
    misses = gains - (slopes * moves).sum(axis=1)
    slopes += moves * (misses / np.maximum((moves**2).sum(axis=1), 1e-30))[:, None]
    return baseline, (shares * slopes[messages]).sum(axis=1)


def _mean_slopes(policy: Policy, start: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """How the margin grows with each decision, on average along each move from `start`.

    With two classes it is constant. With more, it follows the likeliest class on each side.
    """
    pulls = np.zeros((len(moves), len(policy.classes)))
    for share in (np.arange(_PATH_POINTS) + 0.5) / _PATH_POINTS:
        logits = policy.logits(start + share * moves)
        for side, sign in ((policy.is_blocked, 1), (~policy.is_blocked, -1)):
            odds = np.exp(logits[:, side] - logits[:, side].max(axis=1, keepdims=True))
            pulls[:, side] += sign * odds / odds.sum(axis=1, keepdims=True)
    return np.asarray(pulls @ policy.slopes.T / _PATH_POINTS)


def _notes(features: Features) -> list[tuple[str, ...]]:
    tokens = features.tokens
    notes: list[tuple[str, ...]] = [()] * len(tokens.kinds)
    for token in np.flatnonzero(tokens.flags & DISGUISED):
        notes[token] = ("disguised",)
    remarkable = (features.link_flags & ~_UNREMARKABLE).tolist()
    for token, flags in zip(tokens.link_tokens, remarkable, strict=True):
        notes[token] += tuple(name for bit, name in enumerate(FLAG_NAMES) if flags >> bit & 1)
    return notes


def _character_spans(texts: Texts, tokens: Tokens) -> np.ndarray:
    """The tokens' spans in characters. Every byte but a continuation byte starts one."""
    starts_character = np.frombuffer(texts.data, np.uint8) & 0xC0 != 0x80
    before = np.concatenate([[0], np.cumsum(starts_character)])
    first_bytes = texts.offsets[tokens.messages, None]
    return np.asarray(before[first_bytes + tokens.byte_spans] - before[first_bytes])
