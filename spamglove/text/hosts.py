"""Cut a host into its parts, and describe how it is spelled."""

from typing import NamedTuple

import numpy as np

from spamglove.jit import helper
from spamglove.text import domains
from spamglove.text.characters import CLASS, DIGIT, DISGUISED, LETTER
from spamglove.text.trie import NOWHERE, ROOT, VALUE, step

# How a link is written, as bits.
(
    EMAIL,
    HTTP,
    HTTPS,
    WWW,
    HAS_PATH,
    SUBDOMAIN,
    HYPHEN,
    HAS_DIGIT,
    IP_ADDRESS,
    PUNYCODE,  # or any other spelling that is not plain ASCII
    NAMED_IN_TEXT,
    HIDDEN_DOT,  # as in "usps-fee[.]top"
    POSING,  # as in "https://chase.com@secureid.com"
    CARRIES_LINK,  # its path holds another link
) = (1 << bit for bit in range(14))
LONGEST_HOST = 253

_DOT, _DASH, _W, _X, _N = b".-wxn"
_LONGEST_SEARCH = 1000  # characters searched for a link's name, so that many links stay linear


class Host(NamedTuple):
    """Where the parts of a host start. In "pay.example.co.uk" the name is "example"."""

    start: int
    name: int
    suffix: int  # equal to `end` if it has no known suffix
    end: int
    facts: int  # what the table of domains says of its suffix and its domain


@helper
def split_host(chars: np.ndarray, start: int, end: int, trie: np.ndarray) -> Host:
    """The host in `chars[start:end]`, cut at the longest suffix that leaves it a name."""
    suffix, suffix_facts, listed_facts, state = end, 0, 0, ROOT
    for i in range(end - 1, start - 1, -1):
        state = step(trie, state, chars[i])
        if state == NOWHERE:
            break
        facts = trie[state, VALUE]
        if facts and (i == start or chars[i - 1] == _DOT):
            if facts & domains.SUFFIX and i > start:
                suffix, suffix_facts = i, facts
            else:
                listed_facts = facts & ~(domains.WORDLIKE | domains.SUFFIX)
    name = max(start, suffix - 1)
    while name > start and chars[name - 1] != _DOT:
        name -= 1
    return Host(start, name, suffix, end, suffix_facts | listed_facts)


@helper
def is_ip_address(chars: np.ndarray, traits: np.ndarray, host: Host) -> bool:
    """Whether the host is four numbers."""
    dots = 0
    for i in range(host.start, host.end):
        if chars[i] == _DOT:
            dots += 1
        elif traits[i] & CLASS != DIGIT:
            return False
    return dots == 3


@helper
def is_well_known(facts: int, form: int) -> bool:
    """Whether a host is a listed sender's or an institution's, and not a look-alike of one."""
    listed = facts & (domains.KNOWN | domains.INSTITUTION) and not facts & domains.SHARED
    return bool(listed) and not form & (PUNYCODE | IP_ADDRESS)


@helper
def host_form(chars: np.ndarray, traits: np.ndarray, host: Host) -> int:
    """The bits that describe a host's spelling."""
    if is_ip_address(chars, traits, host):
        return IP_ADDRESS
    form, first_label = 0, host.start
    if host.end - host.start > 4 and _starts_www(chars, host.start):
        form, first_label = WWW, host.start + 4
    if host.name > first_label:
        form |= SUBDOMAIN
    for i in range(host.start, host.end):
        encoded = i + 3 < host.end and _starts_punycode(chars, i)
        if encoded or chars[i] > 127 or traits[i] & DISGUISED:
            form |= HIDDEN_DOT if chars[i] == _DOT else PUNYCODE
    for i in range(host.name, host.suffix):
        if chars[i] == _DASH:
            form |= HYPHEN
        elif traits[i] & CLASS == DIGIT:
            form |= HAS_DIGIT
    return form


@helper
def is_named_before(
    chars: np.ndarray, traits: np.ndarray, first: int, link: int, host: Host
) -> bool:
    """Whether the words from `first` up to a link spell its name, as a small firm's texts do."""
    name_end = host.suffix - 1
    if name_end - host.name < 3:
        return False
    for word in range(max(first, link - _LONGEST_SEARCH), link):
        if chars[word] != chars[host.name] or traits[word - 1] & CLASS == LETTER:
            continue
        # Spaces and signs may stand between the letters, but no more than there are letters.
        i, wanted = word, host.name
        while i < link and wanted < name_end and i - word <= 2 * (wanted - host.name) + 2:
            if chars[i] == chars[wanted]:
                wanted += 1
            elif traits[i] & CLASS >= DIGIT:
                break
            i += 1
        if wanted == name_end:
            return True
    return False


@helper
def _starts_www(chars: np.ndarray, i: int) -> bool:
    return bool(chars[i] == chars[i + 1] == chars[i + 2] == _W and chars[i + 3] == _DOT)


@helper
def _starts_punycode(chars: np.ndarray, i: int) -> bool:
    return bool(chars[i] == _X and chars[i + 1] == _N and chars[i + 2] == chars[i + 3] == _DASH)
