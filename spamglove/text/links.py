"""Find links and e-mail addresses, with or without a scheme, and describe their structure."""

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.text import domains
from spamglove.text.characters import CLASS, DIGIT, DISGUISED, LETTER, SPACE
from spamglove.text.fold import Folded
from spamglove.text.trie import COLUMN, NOWHERE, ROOT, VALUE

# The columns of a link's row. In "https://pay.example.co.uk/a" the name is "example".
START, HOST, NAME, SUFFIX, PATH, STOP, FLAGS = range(7)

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
    PUNYCODE,
    UNUSUAL_SUFFIX,
    SHARED_HOST,
    SHORTENER,
    CHAT,
    WELL_KNOWN,
    BORROWED_BRAND,
    NAMED_IN_TEXT,
    ANYONES_PAGE,
) = (1 << bit for bit in range(len(FLAG_NAMES)))

_DOT, _COLON, _SLASH, _AT, _DASH, _QUERY, _W, _S, _X, _N = b".:/@-?wsxn"
_LONGEST_HOST = 253
_LONGEST_SEARCH = 1000  # characters searched for a link's name, so that many links stay linear


def _ascii_set(members: str) -> np.ndarray:
    return np.array([chr(code) in members for code in range(128)])


_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyz0123456789"
_IN_LABEL = _ascii_set(_ALPHANUMERIC + "-")
_IN_HOST = _ascii_set(_ALPHANUMERIC + "-.")
_IN_MAILBOX = _ascii_set(_ALPHANUMERIC + "-._+")
_IN_AUTHORITY = _ascii_set(_ALPHANUMERIC + "-._@:%")
_IN_PATH = _ascii_set(_ALPHANUMERIC + "-._~:/?#@!$&'*+,;=%")
_ENDS_LINK = _ascii_set(_ALPHANUMERIC + "/=_-")


def find_links(folded: Folded) -> np.ndarray:
    """One row for each link, in order."""
    links = np.empty((len(folded.chars) // 4 + 1, FLAGS + 1), np.int32)
    tries = domains.domain_trie(), domains.brand_trie()
    return links[: _find_links(folded.chars, folded.traits, folded.offsets, *tries, links)]


@helper
def _run_end(chars: np.ndarray, i: int, members: np.ndarray) -> int:
    while members[min(chars[i], 127)]:
        i += 1
    return i


@helper
def _run_start(chars: np.ndarray, i: int, floor: int, members: np.ndarray) -> int:
    while i > floor and members[min(chars[i - 1], 127)]:
        i -= 1
    return i


@helper
def _split_host(chars: np.ndarray, host: int, end: int, trie: np.ndarray) -> tuple[int, int, int]:
    """Where the name and the public suffix start, and what the lists say of the domain."""
    suffix, facts, listed, state = end, 0, 0, ROOT
    for i in range(end - 1, host - 1, -1):
        state = trie[state, COLUMN[min(chars[i], 127)]]
        if state == NOWHERE:
            break
        if i == host or chars[i - 1] == _DOT:
            if trie[state, VALUE] & domains.SUFFIX and i > host:
                suffix, facts = i, trie[state, VALUE]
            elif trie[state, VALUE]:
                listed = trie[state, VALUE] & ~(domains.WORDLIKE | domains.SUFFIX)
    name = max(host, suffix - 1)
    while name > host and chars[name - 1] != _DOT:
        name -= 1
    return name, suffix, facts | listed


@helper
def _is_ip_address(chars: np.ndarray, traits: np.ndarray, host: int, end: int) -> bool:
    dots = 0
    for i in range(host, end):
        dots += chars[i] == _DOT
        if chars[i] != _DOT and traits[i] & CLASS != DIGIT:
            return False
    return dots == 3


@helper
def _borrows_brand(chars: np.ndarray, host: int, suffix: int, brands: np.ndarray) -> bool:
    for start in range(host, suffix):
        opens_label = start == host or chars[start - 1] in (_DOT, _DASH)
        state = ROOT
        for i in range(start, suffix):
            state = brands[state, COLUMN[min(chars[i], 127)]]
            if state == NOWHERE:
                break
            # The shorter the name, the likelier inside another word: "purchase", "attic".
            size, closes_label = i + 1 - start, chars[i + 1] in (_DOT, _DASH)
            if brands[state, VALUE] and (size > 5 or (opens_label and (size > 3 or closes_label))):
                return True
    return False


@helper
def _named_before(
    chars: np.ndarray, traits: np.ndarray, first: int, start: int, name: int, suffix: int
) -> bool:
    """Whether the words before a link spell its name, as a small firm's own texts do."""
    for word in range(max(first, start - _LONGEST_SEARCH), start):
        if chars[word] != chars[name] or traits[word - 1] & CLASS == LETTER:
            continue
        i, k = word, name
        while i < start and k < suffix - 1 and (chars[i] == chars[k] or traits[i] & CLASS < DIGIT):
            k += chars[i] == chars[k]
            i += 1
            if i - word > 2 * (k - name) + 2:
                break
        if k == suffix - 1 and k - name >= 3:
            return True
    return False


@helper
def _host_flags(
    chars: np.ndarray, traits: np.ndarray, host: int, name: int, suffix: int, end: int, facts: int
) -> int:
    if _is_ip_address(chars, traits, host, end):
        return IP_ADDRESS
    www = end - host > 4 and chars[host + 3] == _DOT
    www = www and chars[host] == chars[host + 1] == chars[host + 2] == _W
    flags = WWW * www | SUBDOMAIN * (name > host + 4 * www)
    for i in range(host, end):
        encoded = i + 3 < end and chars[i] == _X and chars[i + 1] == _N
        encoded = encoded and chars[i + 2] == chars[i + 3] == _DASH
        flags |= PUNYCODE * (encoded or chars[i] > 127 or traits[i] & DISGUISED != 0)
        if name <= i < suffix:
            flags |= HYPHEN * (chars[i] == _DASH) | HAS_DIGIT * (traits[i] & CLASS == DIGIT)
    if facts & domains.CHAT:
        return flags | CHAT
    if facts & domains.SHORTENER:
        return flags | SHORTENER
    if facts & domains.SHARED:
        return flags | SHARED_HOST
    if facts & (domains.KNOWN | domains.INSTITUTION) and not flags & PUNYCODE:
        return flags | WELL_KNOWN | ANYONES_PAGE * (facts & domains.PAGES != 0)
    return flags | UNUSUAL_SUFFIX * (facts & domains.USUAL == 0)


@helper
def _after_scheme(chars: np.ndarray, traits: np.ndarray, start: int) -> tuple[int, int]:
    """The host that follows "://". What comes before an "@" only poses as one."""
    host, end = start, start
    while _IN_AUTHORITY[min(chars[end], 127)] or traits[end] & CLASS == LETTER:
        if chars[end] == _AT:
            host = end + 1
        end += 1
    end = host
    while _IN_HOST[min(chars[end], 127)] or traits[end] & CLASS == LETTER:
        end += 1
    return host, end


@helper
def _path_end(chars: np.ndarray, traits: np.ndarray, host_end: int) -> int:
    has_port = chars[host_end] == _COLON and traits[host_end + 1] == DIGIT
    has_query = chars[host_end] == _QUERY and traits[host_end + 1] & CLASS > SPACE
    if not (chars[host_end] == _SLASH or has_port or has_query):
        return host_end
    end = _run_end(chars, host_end, _IN_PATH)
    while end > host_end and not _ENDS_LINK[chars[end - 1]]:
        end -= 1
    return end


@kernel
def _find_links(
    chars: np.ndarray,
    traits: np.ndarray,
    offsets: np.ndarray,
    trie: np.ndarray,
    brands: np.ndarray,
    links: np.ndarray,
) -> int:
    count, message = 0, 0
    floor, resume = 1, 1  # no link starts before `floor`; nothing before `resume` is tried again
    for i in range(len(chars)):
        if (chars[i] != _DOT and chars[i] != _COLON) or i < resume:
            continue
        if chars[i] == _COLON:
            if chars[i + 1] != _SLASH or chars[i + 2] != _SLASH:
                continue
            start = max(
                i - 5 if chars[i - 1] == _S else i - 4, _run_start(chars, i, floor, _IN_LABEL)
            )
            host, end = _after_scheme(chars, traits, i + 3)
            flags = HTTPS if chars[i - 1] == _S else HTTP
        else:
            if not _IN_LABEL[min(chars[i + 1], 127)]:
                continue
            start = host = _run_start(chars, i, floor, _IN_LABEL)
            if host == i:
                continue
            end, flags = i, 0
            while chars[end] == _DOT and _IN_LABEL[min(chars[end + 1], 127)]:
                end = _run_end(chars, end + 1, _IN_LABEL)
        resume = end
        while end > host and chars[end - 1] in (_DOT, _DASH):
            end -= 1
        name, suffix, facts = _split_host(chars, host, end, trie)
        if suffix == end and name > host and not _is_ip_address(chars, traits, host, end):
            shorter = _split_host(chars, host, name - 1, trie)  # as in "see example.com.Thanks"
            if shorter[1] < name - 1:
                end = name - 1
                name, suffix, facts = shorter
        if end == host or end - host > _LONGEST_HOST:
            continue
        flags |= _host_flags(chars, traits, host, name, suffix, end, facts)
        if start == host and chars[host - 1] == _AT and suffix < end:
            mailbox = _run_start(chars, host - 1, floor, _IN_MAILBOX)
            if mailbox < host - 1:
                start, flags = mailbox, flags | EMAIL
        certain = flags & (HTTP | HTTPS | WWW | EMAIL | SHORTENER | CHAT | WELL_KNOWN)
        slashed = chars[end] == _SLASH
        if flags & IP_ADDRESS:
            plausible = slashed or chars[end] == _COLON
        else:
            plausible = suffix < end and traits[end] & CLASS != LETTER
            plausible &= slashed or flags & HYPHEN != 0 or facts & domains.WORDLIKE == 0
        if not (certain or plausible):
            continue
        stop = _path_end(chars, traits, end)
        flags |= HAS_PATH * (stop > end + 1)
        while offsets[message + 1] <= start:
            message += 1
        if not flags & WELL_KNOWN and not facts & (domains.CHAT | domains.SHORTENER):
            flags |= BORROWED_BRAND * _borrows_brand(chars, host, suffix, brands)
            flags |= NAMED_IN_TEXT * _named_before(
                chars, traits, offsets[message], start, name, suffix
            )
        for column, value in enumerate((start, host, name, suffix, end, stop, flags)):
            links[count, column] = value
        count += 1
        floor = resume = stop
    return count
