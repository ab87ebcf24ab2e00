"""What is known of a link, beyond how it is written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.model import listed
from spamglove.model.arrays import check_array
from spamglove.text import domains, hosts, links
from spamglove.text.keys import word_keys
from spamglove.text.tokens import WORD, Tokens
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
    "popular domain",
    "hidden dot",
    "poses as another host",
    "carries another link",
    "not the named brand's",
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
    POPULAR,
    HIDDEN_DOT,
    POSING,
    CARRIES_LINK,
    NOT_THE_BRANDS,
) = (1 << bit for bit in range(_FORM_BITS, len(FLAG_NAMES)))

# A link's class, from the most trusted to the least.
CLASS_NAMES = ("known", "popular", "shortener", "shared host", "chat app", "unknown", "odd")
IS_KNOWN, IS_POPULAR, IS_SHORTENER, IS_SHARED, IS_CHAT, IS_UNKNOWN, IS_ODD = range(len(CLASS_NAMES))
_ODD = UNUSUAL_SUFFIX | BORROWED_BRAND | hosts.IP_ADDRESS | hosts.PUNYCODE

_DOT, _DASH = b".-"
_MOST_BRANDS = 50_000
_ANY_BRAND, _SENDER = 1, 2
_KEY_ENDINGS = np.uint64(1 << 15)  # by which most words are known to start no sender's name
_FLAGS_OF_LISTED = np.zeros(len(listed.KINDS) + 1, np.int32)
_FLAGS_OF_LISTED[[listed.POPULAR, listed.SHORTENER]] = POPULAR, SHORTENER
_FLAGS_OF_LISTED[[listed.SHARED, listed.PAGES]] = SHARED_HOST, ANYONES_PAGE


class JudgedLinks(NamedTuple):
    """For each link: its flags, and the first and last token of a brand that it does not fit."""

    flags: np.ndarray
    brands: np.ndarray  # -1 where there is none


class Reputation:
    """Judges links by the cleaner's facts, a long list of domains, and the names of brands.

    `senders` are the brands that a text claims to come from by naming them. `listed` is as
    `spamglove.model.listed` describes it.
    """

    def __init__(self, brands: Sequence[str], senders: Sequence[str], listed: np.ndarray) -> None:
        if len(brands) + len(senders) > _MOST_BRANDS:
            raise ValueError(f"there are over {_MOST_BRANDS:,} brands")
        check_array("listed_domains", listed, "<u4", None)
        self.brands, self.senders, self.listed = list(brands), list(senders), listed
        self._trie = build_trie(dict.fromkeys(brands, _ANY_BRAND) | dict.fromkeys(senders, _SENDER))
        starts = [name[:end].lower() for name in senders for end in range(1, len(name) + 1)]
        self._may_start_sender = np.zeros(_KEY_ENDINGS, bool)
        self._may_start_sender[word_keys(starts) % _KEY_ENDINGS] = True

    def judge(self, tokens: Tokens) -> JudgedLinks:
        """What is known of each link."""
        count = len(tokens.links)
        judged = JudgedLinks(np.empty(count, np.int32), np.full((count, 2), -1, np.int32))
        if count:
            _link_flags(tokens.chars, tokens.links, self._trie, self.listed, judged.flags)
            words = tokens.offsets, tokens.kinds, tokens.keys, tokens.char_spans, tokens.chars
            _find_senders(tokens.link_messages, *words, self._trie, self._may_start_sender, *judged)
        return judged


@helper
def link_class(flags: int) -> int:
    """The one word for a link. A good host vouches for nothing that it only carries or hosts."""
    if flags & POSING:
        return IS_ODD
    if flags & CHAT:
        return IS_CHAT
    if flags & (SHARED_HOST | ANYONES_PAGE):
        return IS_SHARED
    if flags & SHORTENER or (flags & CARRIES_LINK and flags & (WELL_KNOWN | POPULAR)):
        return IS_SHORTENER
    if flags & WELL_KNOWN:
        return IS_KNOWN
    if flags & POPULAR and not flags & UNUSUAL_SUFFIX:  # gambling sites are popular too
        return IS_POPULAR
    return IS_ODD if flags & _ODD else IS_UNKNOWN


@helper
def _form_flags(form: int) -> int:
    flags = form & (1 << _FORM_BITS) - 1
    for bit, flag in (
        (hosts.HIDDEN_DOT, HIDDEN_DOT),
        (hosts.POSING, POSING),
        (hosts.CARRIES_LINK, CARRIES_LINK),
    ):
        if form & bit:
            flags |= flag
    return flags


@helper
def _domain_flags(chars: np.ndarray, row: np.ndarray, listed_domains: np.ndarray) -> int:
    facts, form = row[links.FACTS], row[links.FORM]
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
    flags = 0 if facts & domains.USUAL else UNUSUAL_SUFFIX
    if form & hosts.PUNYCODE:  # folded, a look-alike spells the domain that it imitates
        return flags
    kind = listed.kind_of(listed_domains, chars, row[links.NAME], row[links.PATH])
    return flags | _FLAGS_OF_LISTED[kind]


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


@helper
def _named_sender(
    kinds: np.ndarray,
    keys: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    first: int,
    end: int,
    trie: np.ndarray,
    may_start: np.ndarray,
) -> tuple[int, int]:
    """The first and last token of the first run of whole words that spells a sender."""
    for start in range(first, end):
        if not may_start[keys[start] % _KEY_ENDINGS]:
            continue
        state, token = ROOT, start
        while state != NOWHERE and token < end and kinds[token] == WORD:
            i = char_spans[token, 0]
            while state != NOWHERE and i < char_spans[token, 1]:
                state, i = step(trie, state, chars[i]), i + 1
            # Short words also spell names by chance: "in g", "a to".
            size = char_spans[token, 1] - char_spans[start, 0]
            if trie[state, VALUE] == _SENDER and (token == start or size > 6):
                return start, token
            token += 1
    return -1, -1


@kernel
def _find_senders(
    messages: np.ndarray,
    offsets: np.ndarray,
    kinds: np.ndarray,
    keys: np.ndarray,
    char_spans: np.ndarray,
    chars: np.ndarray,
    trie: np.ndarray,
    may_start: np.ndarray,
    flags: np.ndarray,
    brands: np.ndarray,
) -> None:
    """Flag each untrusted link in a message that names a sender, and note which words do."""
    named, searched = (-1, -1), -1
    for link, message in enumerate(messages):
        if link_class(flags[link]) > IS_POPULAR:
            if message != searched:
                first, end, searched = offsets[message], offsets[message + 1], message
                named = _named_sender(kinds, keys, char_spans, chars, first, end, trie, may_start)
            brands[link, 0], brands[link, 1] = named
            flags[link] |= NOT_THE_BRANDS if named[0] >= 0 else 0


@kernel
def _link_flags(
    chars: np.ndarray,
    link_rows: np.ndarray,
    trie: np.ndarray,
    listed_domains: np.ndarray,
    flags: np.ndarray,
) -> None:
    """Fill `flags`. Names are judged only on hosts that anyone could have made."""
    for link, row in enumerate(link_rows):
        found = _form_flags(row[links.FORM]) | _domain_flags(chars, row, listed_domains)
        if not found & (WELL_KNOWN | SHORTENER | CHAT):
            if found & POPULAR and _borrows_brand(chars, row[links.NAME], row[links.SUFFIX], trie):
                found |= 0 if found & UNUSUAL_SUFFIX else WELL_KNOWN  # another of the brand's own
            elif _borrows_brand(chars, row[links.HOST], row[links.SUFFIX], trie):
                found |= BORROWED_BRAND
            if row[links.FORM] & hosts.NAMED_IN_TEXT:
                found |= NAMED_IN_TEXT
        flags[link] = found
