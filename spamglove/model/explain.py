"""Say which words and links decided a score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spamglove.model.encoder import Features
from spamglove.model.heads import Head
from spamglove.model.policy import Policy
from spamglove.model.reasons import MOST_LINKS, link_reason, reason, strongest_words
from spamglove.model.reputation import FLAG_NAMES
from spamglove.model.scorer import Scored, Scorer
from spamglove.text import hosts
from spamglove.text.tokens import DISGUISED, EMAIL, SYMBOL

_UNREMARKABLE = hosts.HTTP | hosts.HTTPS | hosts.WWW | hosts.HAS_PATH | hosts.SUBDOMAIN
_NOTES = ("disguised", *FLAG_NAMES)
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
    explained = Explanations(scorer, scored)
    notes, note_codes = explained.notes()
    fields = (
        explained.pieces(slice(None)),
        *explained.character_spans().T.tolist(),
        explained.contributions.tolist(),
        map(notes.__getitem__, note_codes.tolist()),
    )
    evidence = list(map(Evidence, *fields))
    own = (evidence[first:last] for first, last in pairwise(explained.bounds.tolist()))
    margins, baselines = explained.margins.tolist(), explained.baselines.tolist()
    return list(map(Explanation, margins, baselines, own, explained.reasons()))


class Explanations:
    """A batch's explanations as arrays. Message `m` has the tokens from `bounds[m]` on."""

    def __init__(self, scorer: Scorer, scored: Scored) -> None:
        self._encoder, (texts, self._features, verdicts) = scorer.model.encoder, scored
        self._tokens = self._features.tokens
        self._messages = self._tokens.messages
        # Whatever overruled the model, its own verdict is the one to explain.
        self._blocked = verdicts.scores > scorer.policy.blocking.threshold
        baseline, self.contributions = _contributions(
            scorer.model.head, scorer.policy, self._features
        )
        self.bounds, self.margins = self._tokens.offsets, verdicts.margins
        self.baselines = np.where(np.diff(self.bounds) > 0, baseline, self.margins)
        self.texts = self._encoder.cleaner.displayed(texts)
        self.byte_spans = self._tokens.byte_spans + self.texts.offsets[self._messages, None]

    def pieces(self, tokens: np.ndarray | slice) -> list[str]:
        """These tokens as they are written."""
        data, (starts, ends) = self.texts.data, self.byte_spans[tokens].T.tolist()
        return [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]

    def character_spans(self) -> np.ndarray:
        """Each token's place in its text. Every byte but a continuation byte starts a character."""
        continuations = np.flatnonzero(np.frombuffer(self.texts.data, np.uint8) & 0xC0 == 0x80)
        before = continuations.searchsorted(self.texts.offsets)[self._messages, None]
        return self._tokens.byte_spans - (continuations.searchsorted(self.byte_spans) - before)

    def notes(self) -> tuple[list[tuple[str, ...]], np.ndarray]:
        """The distinct sets of notes, and the number of each token's."""
        bits = (self._tokens.flags & DISGUISED > 0).astype(np.int32)
        bits[self._tokens.link_tokens] |= (self._features.links.flags & ~_UNREMARKABLE) << 1
        distinct = np.union1d(bits[bits > 0], [0])
        notes = [
            tuple(name for bit, name in enumerate(_NOTES) if flags >> bit & 1)
            for flags in distinct.tolist()
        ]
        return notes, distinct.searchsorted(bits)

    def reasons(self) -> list[str]:
        """Each message's reason, in words."""
        tokens, messages = self._tokens, self._messages
        is_word = (tokens.kinds < SYMBOL) | (tokens.kinds > EMAIL)
        disguised = np.zeros(len(tokens), bool)
        disguised[messages[is_word & (tokens.flags & DISGUISED > 0)]] = True
        support = np.where(self._blocked, 1, -1)[messages] * self.contributions * is_word
        chosen, bounds = strongest_words(self.texts, self.byte_spans, support, self.bounds)
        words = self.pieces(chosen)
        own_words = (words[first:last] for first, last in pairwise(bounds.tolist()))
        facts = self._blocked, disguised, self._encoder.unfamiliar(tokens)
        return list(map(reason, self._link_reasons(), own_words, *(f.tolist() for f in facts)))

    def _link_reasons(self) -> list[tuple[str, ...]]:
        tokens, (all_flags, brands) = self._tokens, self._features.links
        reasons: list[tuple[str, ...]] = [()] * len(tokens)
        written, messages = self.pieces(tokens.link_tokens), tokens.link_messages.tolist()
        links = zip(written, messages, all_flags.tolist(), brands.tolist(), strict=True)
        for link, message, flags, (first, last) in links:
            if len(reasons[message]) < MOST_LINKS:
                brand = " ".join(self.pieces(slice(first, last + 1))) if first >= 0 else ""
                reasons[message] += (link_reason(link, flags, brand),)
        return reasons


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
    return baseline, np.einsum("tk,tk->t", shares, slopes.take(messages, axis=0))


def _mean_slopes(policy: Policy, start: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """How the margin grows with each decision, on average along each move from `start`.

    With two classes it is constant. With more, it follows the likeliest class on each side.
    """
    pulls = np.zeros((len(policy.classes), len(moves)))  # by class, for long rows to work along
    for share in (np.arange(_PATH_POINTS) + 0.5) / _PATH_POINTS:
        logits = policy.logits(start + share * moves).T.copy()
        for side, sign in ((policy.is_blocked, 1), (~policy.is_blocked, -1)):
            odds = np.exp(logits[side] - logits[side].max(axis=0))
            pulls[side] += sign * odds / odds.sum(axis=0)
    return np.asarray(np.einsum("cm,dc->md", pulls, policy.slopes) / _PATH_POINTS)
