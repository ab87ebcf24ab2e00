"""Say which words and links decided a score."""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from spamglove.model.encoder import Features
from spamglove.model.heads import Head
from spamglove.model.policy import Policy
from spamglove.model.reasons import link_reason, reason
from spamglove.model.reputation import FLAG_NAMES
from spamglove.model.scorer import Scored, Scorer
from spamglove.text import hosts
from spamglove.text.texts import Texts
from spamglove.text.tokens import DISGUISED, EMAIL, LINK, SYMBOL, Tokens

_UNREMARKABLE = hosts.HTTP | hosts.HTTPS | hosts.WWW | hosts.HAS_PATH | hosts.SUBDOMAIN
_PATH_POINTS = 8


@dataclass
class Evidence:
    """One token. `start` and `end` count characters, and a positive contribution means spam."""

    text: str
    start: int
    end: int
    contribution: float
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """`baseline` plus every contribution is `margin`, the log-odds of what is blocked."""

    margin: float
    baseline: float
    evidence: list[Evidence]
    reason: str

    def __str__(self) -> str:
        return self.reason


def explain(scorer: Scorer, scored: Scored) -> list[Explanation]:
    """Explain each message of a scored batch."""
    encoder, (texts, features, verdicts) = scorer.model.encoder, scored
    tokens, texts = features.tokens, encoder.cleaner.displayed(texts)
    baseline, contributions = _contributions(scorer.model.head, scorer.policy, features)
    strings, (starts, ends) = list(texts), _character_spans(texts, tokens).T.tolist()
    pieces = [
        strings[message][start:end]
        for message, start, end in zip(tokens.messages.tolist(), starts, ends, strict=True)
    ]
    evidence = list(map(Evidence, pieces, starts, ends, contributions.tolist(), _notes(features)))
    blocked = verdicts.scores > scorer.policy.blocking.threshold  # whatever overruled the model
    reasons = _reasons(features, evidence, blocked, encoder.unfamiliar(tokens))
    bounds = pairwise(tokens.offsets.tolist())
    return [
        Explanation(margin, baseline if last > first else margin, evidence[first:last], words)
        for margin, (first, last), words in zip(
            verdicts.margins.tolist(), bounds, reasons, strict=True
        )
    ]


def _reasons(
    features: Features, evidence: list[Evidence], blocked: np.ndarray, unfamiliar: np.ndarray
) -> list[str]:
    tokens, messages = features.tokens, features.tokens.messages
    is_word = ~np.isin(tokens.kinds, (SYMBOL, LINK, EMAIL))
    disguised = np.bincount(
        messages[is_word & (tokens.flags & DISGUISED > 0)], minlength=len(tokens)
    )
    links: list[list[str]] = [[] for _ in range(len(tokens))]
    judged = zip(tokens.link_tokens.tolist(), *(a.tolist() for a in features.links), strict=True)
    for token, flags, (first, last) in judged:
        brand = " ".join(item.text for item in evidence[first : last + 1]) if first >= 0 else ""
        links[messages[token]].append(link_reason(evidence[token].text, flags, brand))
    words = [(item.contribution, item.text) for item in compress(evidence, is_word.tolist())]
    bounds = np.concatenate([[0], np.cumsum(is_word)])[tokens.offsets].tolist()
    own_words = (words[first:last] for first, last in pairwise(bounds))
    facts = blocked.tolist(), (disguised > 0).tolist(), unfamiliar.tolist()
    return list(map(reason, links, own_words, *facts))


def _contributions(head: Head, policy: Policy, features: Features) -> tuple[float, np.ndarray]:
    """The margin of an empty message, and each token's share of the difference from it."""
    empty, shares = head.shares(features)
    messages = features.tokens.messages
    moves = np.column_stack(
        [np.bincount(messages, part, len(features.tokens)) for part in shares.T]
    )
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
    remarkable = (features.links.flags & ~_UNREMARKABLE).tolist()
    for token, flags in zip(tokens.link_tokens, remarkable, strict=True):
        notes[token] += tuple(name for bit, name in enumerate(FLAG_NAMES) if flags >> bit & 1)
    return notes


def _character_spans(texts: Texts, tokens: Tokens) -> np.ndarray:
    """The tokens' spans in characters. Every byte but a continuation byte starts one."""
    starts_character = np.frombuffer(texts.data, np.uint8) & 0xC0 != 0x80
    before = np.concatenate([[0], np.cumsum(starts_character)])
    first_bytes = texts.offsets[tokens.messages, None]
    return np.asarray(before[first_bytes + tokens.byte_spans] - before[first_bytes])
