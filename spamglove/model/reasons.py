"""Put the evidence for a verdict into words."""

from collections.abc import Sequence

from spamglove.model import reputation
from spamglove.text import hosts

_MOST_LINKS, _MOST_WORDS = 3, 4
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
    words: Sequence[tuple[float, str]],
    blocked: bool,
    disguised: bool,
    unfamiliar: bool,
) -> str:
    """The links' reasons, and then the words that most support the model's verdict."""
    parts = list(links[:_MOST_LINKS])
    if disguised:
        parts.append("disguises its spelling")
    if unfamiliar:
        parts.append("unlike anything in training")
    ranked = sorted(words, reverse=blocked)
    if ranked and (ranked[0][0] > 0) == blocked and ranked[0][0]:
        strong = (word for share, word in ranked if share / ranked[0][0] >= _LEAST_SHARE)
        named = ", ".join(list(dict.fromkeys(strong))[:_MOST_WORDS])
        parts.append(f"{'suspicious' if blocked else 'ordinary'} words: {named}")
    return "; ".join(parts) or "nothing stands out"
