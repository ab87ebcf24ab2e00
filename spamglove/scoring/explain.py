"""Say which words and links decided a score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spamglove.scoring.features import hash_features, ngram_scale
from spamglove.scoring.pooling import find_rows, pool
from spamglove.scoring.scorer import Scored, Scorer
from spamglove.text import links
from spamglove.text.tokens import DISGUISED, EMAIL, LINK, Tokens

_UNREMARKABLE = links.HTTP | links.HTTPS | links.WWW | links.HAS_PATH | links.SUBDOMAIN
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


def explain(scorer: Scorer, scored: Scored) -> list[Explanation]:
    """Explain each message of a scored batch."""
    texts, tokens, _ = scored
    baseline, contributions = _contributions(scorer, tokens)
    notes: list[tuple[str, ...]] = [()] * len(contributions)
    for token in np.flatnonzero(tokens.flags & DISGUISED):
        notes[token] = ("disguised",)
    link_tokens = np.flatnonzero((tokens.kinds == LINK) | (tokens.kinds == EMAIL))
    for token, flags in zip(
        link_tokens, (tokens.links[:, links.FLAGS] & ~_UNREMARKABLE).tolist(), strict=True
    ):
        notes[token] += tuple(name for bit, name in enumerate(links.FLAG_NAMES) if flags >> bit & 1)
    # Characters before each byte: every byte but a continuation byte starts one.
    before = np.concatenate([[0], np.cumsum(np.frombuffer(texts.data, np.uint8) & 0xC0 != 0x80)])
    first_bytes = texts.offsets[tokens.messages, None]
    starts, ends = (before[first_bytes + tokens.spans] - before[first_bytes]).T.tolist()
    strings, shares = list(texts), contributions.tolist()
    pieces = (
        strings[m][start:end]
        for m, start, end in zip(tokens.messages.tolist(), starts, ends, strict=True)
    )
    evidence = list(map(Evidence, pieces, starts, ends, shares, notes))
    return [
        Explanation(baseline + sum(shares[first:last]), baseline, evidence[first:last])
        for first, last in pairwise(tokens.offsets.tolist())
    ]


def _contributions(scorer: Scorer, tokens: Tokens) -> tuple[float, np.ndarray]:
    model, messages = scorer.model, tokens.messages
    rows, table = find_rows(tokens, scorer.words), (model.word_table, model.word_weights)
    baseline = float(scorer.margins_of_means(np.zeros((1, model.word_table.shape[1])))[0])
    means, totals = pool(rows, tokens.offsets, *table)
    own, weights = pool(rows, np.arange(len(messages) + 1), *table)
    shares = weights / np.maximum(totals[messages], 1e-30)
    if len(model.support_vectors):
        # Not additive, so leave each word out in turn and share the remainder by weight.
        margins = scorer.margins_of_means(means)
        rest = (means[messages] - own * shares[:, None]) / np.maximum(1 - shares, 1e-9)[:, None]
        drops = margins[messages] - scorer.margins_of_means(rest)
        remainder = margins - baseline - np.bincount(messages, drops, len(tokens))
        return baseline, drops + shares * remainder[messages]
    decisions = own[:, 0] * shares
    if len(model.slot_weights):
        ngrams, structure, sizes = hash_features(tokens).sums(model.slot_weights, by_token=True)
        decisions += ngrams * ngram_scale(np.bincount(messages, sizes))[messages] + structure
    return baseline, model.calibration.slope * decisions
