"""Put the evidence for a verdict into words."""

from collections.abc import Sequence

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.model import reputation
from spamglove.text import hosts
from spamglove.text.texts import Texts

MOST_LINKS, _MOST_WORDS = 3, 4
_LEAST_SHARE = 0.15  # of the strongest word's contribution, for another to be worth naming
# The first that applies describes a link.
_LINK_PHRASES = (
    (hosts.EMAIL, "gives an e-mail address"),
    (reputation.POSING, "has a link that poses as another site"),
    (reputation.HIDDEN_DOT, "spells out a link"),
    (hosts.IP_ADDRESS, "links to a bare IP address"),
    (hosts.PUNYCODE, "links to a site with unusual letters in its name"),
    (reputation.CARRIES_LINK, "has a link that carries another"),
    (reputation.CHAT, "links to a chat app"),
    (reputation.SHARED_HOST | reputation.ANYONES_PAGE, "links to a page that anyone can make"),
    (reputation.SHORTENER, "links through a shortener"),
    (reputation.WELL_KNOWN, "links to a well-known site"),
    (reputation.BORROWED_BRAND, "links to an unknown site with a brand in its name"),
    (reputation.POPULAR, "links to a popular site"),
    (reputation.UNUSUAL_SUFFIX, "links to an unknown site on an unusual suffix"),
)
_HIDES_OWNER = reputation.SHORTENER | reputation.CARRIES_LINK | hosts.EMAIL


def link_reason(link: str, flags: int, brand: str) -> str:
    """What is known of a link. `brand` is the one that its text names, if any."""
    phrases = (phrase for flag, phrase in _LINK_PHRASES if flags & flag)
    phrase = next(phrases, "links to an unknown site")
    if flags & reputation.NOT_THE_BRANDS:
        if not flags & _HIDES_OWNER:
            phrase = f"links to a site that is not {brand}'s"
        phrase = f"names {brand}, but {phrase}"
    return f"{phrase}: {link}"


def reason(
    links: Sequence[str],
    words: Sequence[str],
    blocked: bool,
    disguised: bool,
    unfamiliar: bool,
) -> str:
    """The links' reasons, and then the words that most support the model's verdict."""
    parts = list(links)
    if disguised:
        parts.append("disguises its spelling")
    if unfamiliar:
        parts.append("unlike anything in training")
    if words:
        parts.append(f"{'suspicious' if blocked else 'ordinary'} words: {', '.join(words)}")
    return "; ".join(parts) or "nothing stands out"


def strongest_words(
    texts: Texts, byte_spans: np.ndarray, support: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The few tokens of each message with most `support`, and where each message's ones start."""
    chosen, starts = np.empty(_MOST_WORDS * len(texts), np.int64), np.zeros_like(bounds)
    data = np.frombuffer(texts.data, np.uint8)
    _choose_words(data, byte_spans, support.copy(), bounds, chosen, starts)
    return chosen[: starts[-1]], starts


@helper
def _same_bytes(data: np.ndarray, span: np.ndarray, other: np.ndarray) -> bool:
    size = span[1] - span[0]
    same = size == other[1] - other[0]
    for k in range(size if same else 0):
        same &= data[span[0] + k] == data[other[0] + k]
    return bool(same)


@kernel
def _choose_words(
    data: np.ndarray,
    spans: np.ndarray,
    support: np.ndarray,
    bounds: np.ndarray,
    chosen: np.ndarray,
    starts: np.ndarray,
) -> None:
    """Take each message's strongest word again and again, and clear the support of its copies."""
    n = 0
    for message in range(len(bounds) - 1):
        first, own = bounds[message], support[bounds[message] : bounds[message + 1]]
        least = _LEAST_SHARE * own.max() if len(own) else 0.0
        for _ in range(_MOST_WORDS if least > 0 else 0):
            best = first + own.argmax()
            if support[best] < least:
                break
            chosen[n], n = best, n + 1
            for token in range(first, first + len(own)):
                if support[token] >= least and _same_bytes(data, spans[token], spans[best]):
                    support[token] = 0
        starts[message + 1] = n
