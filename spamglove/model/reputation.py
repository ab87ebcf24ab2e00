"""What is known of a link, beyond how it is written."""

from collections.abc import Sequence
from functools import cache
from importlib import resources

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.text import domains, hosts, links
from spamglove.text.tokens import Tokens
from spamglove.text.trie import NOWHERE, ROOT, VALUE, build_trie, step

# A link's flags, by bit. The first ten are those of `spamglove.text.hosts`.
FLAG_NAMES = (
    "e-mail address",
    "http",
    "https",
    "www",
    "path",
    "subdomain",
    "hyphen in the name",
    "digit in the name",
    "bare IP address",
    "punycode or disguised host",
    "unusual suffix",
    "shared host",
    "shortener",
    "chat app",
    "well-known domain",
    "another's brand name",
    "named in the text",
    "anyone's page",
)
_FORM_BITS = 10
(
    UNUSUAL_SUFFIX,
    SHARED_HOST,
    SHORTENER,
    CHAT,
    WELL_KNOWN,
    BORROWED_BRAND,
    NAMED_IN_TEXT,
    ANYONES_PAGE,
) = (1 << bit for bit in range(_FORM_BITS, len(FLAG_NAMES)))

_DOT, _DASH = b".-"
_MOST_BRANDS = 50_000


class Reputation:
    """Judges links by the facts that the cleaner found for them, and by the names of brands."""

    def __init__(self, brands: Sequence[str]) -> None:
        if len(brands) > _MOST_BRANDS:
            raise ValueError(f"there are over {_MOST_BRANDS:,} brands")
        self.brands = list(brands)
        self._brand_trie = build_trie(dict.fromkeys(brands, 1))

    def link_flags(self, tokens: Tokens) -> np.ndarray:
        """The flags of each link."""
        flags = np.empty(len(tokens.links), np.int32)
        _link_flags(tokens.chars, tokens.links, self._brand_trie, flags)
        return flags


@cache
def installed_reputation() -> Reputation:
    """The knowledge that new models are given."""
    text = resources.files(__package__).joinpath("brands.txt").read_text("utf-8")
    return Reputation(domains.read_sections(text)["brands"])


@helper
def _domain_flags(facts: int, form: int) -> int:
    if form & hosts.IP_ADDRESS:
        return 0
    if facts & domains.CHAT:
        return CHAT
    if facts & domains.SHORTENER:
        return SHORTENER
    if facts & domains.SHARED:
        return SHARED_HOST
    if hosts.is_well_known(facts, form):
        return WELL_KNOWN | ANYONES_PAGE if facts & domains.PAGES else WELL_KNOWN
    return 0 if facts & domains.USUAL else UNUSUAL_SUFFIX


@helper
def _borrows_brand(chars: np.ndarray, host: int, suffix: int, brands: np.ndarray) -> bool:
    for start in range(host, suffix):
        opens_label = start == host or chars[start - 1] in (_DOT, _DASH)
        state = ROOT
        for i in range(start, suffix):
            state = step(brands, state, chars[i])
            if state == NOWHERE:
                break
            # The shorter the name, the likelier inside another word: "purchase", "attic".
            size, closes_label = i + 1 - start, chars[i + 1] in (_DOT, _DASH)
            if brands[state, VALUE] and (size > 5 or (opens_label and (size > 3 or closes_label))):
                return True
    return False


@kernel
def _link_flags(
    chars: np.ndarray, link_rows: np.ndarray, brands: np.ndarray, flags: np.ndarray
) -> None:
    """Fill `flags`. Names are judged only on hosts that anyone could have made."""
    for link, row in enumerate(link_rows):
        form = row[links.FORM]
        found = form & (1 << _FORM_BITS) - 1 | _domain_flags(row[links.FACTS], form)
        if not found & (WELL_KNOWN | SHORTENER | CHAT):
            if _borrows_brand(chars, row[links.HOST], row[links.SUFFIX], brands):
                found |= BORROWED_BRAND
            if form & hosts.NAMED_IN_TEXT:
                found |= NAMED_IN_TEXT
        flags[link] = found
