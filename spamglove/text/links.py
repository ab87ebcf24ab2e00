"""Find links and e-mail addresses, with or without a scheme."""

import numpy as np

from spamglove.jit import helper, kernel
from spamglove.lanes import places, ranges_of
from spamglove.text import domains, hosts
from spamglove.text.characters import CLASS, DIGIT, END, LETTER, SPACE, UPPER
from spamglove.text.fold import Folded
from spamglove.text.hosts import Host, host_form, is_ip_address, is_named_before, split_host

# The columns of a link's row: where its parts start, its bits from `hosts`, and those from
# `domains`. In "https://pay.example.co.uk/a" the name is "example".
START, HOST, NAME, SUFFIX, PATH, STOP, FORM, FACTS = range(8)

_DOT, _COLON, _SLASH, _AT, _DASH, _QUERY, _S, _A, _T = b".:/@-?sat"
_MARKS = ranges_of(".:")
_LATIN_END = 0x250  # the first code point past the accented Latin letters
_LEAST_ODD_NAME = 6
_ANNOUNCED = hosts.HTTP | hosts.HTTPS | hosts.WWW | hosts.EMAIL


def _ascii_set(members: str) -> np.ndarray:
    return np.array([chr(code) in members for code in range(128)])


_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyz0123456789"
_IN_LABEL = _ascii_set(_ALPHANUMERIC + "-")
_IN_HOST = _ascii_set(_ALPHANUMERIC + "-.")
_IN_MAILBOX = _ascii_set(_ALPHANUMERIC + "-._+")
_IN_AUTHORITY = _ascii_set(_ALPHANUMERIC + "-._@:%")
_IN_PATH = _ascii_set(_ALPHANUMERIC + "-._~:/?#@!$&'*+,;=%")
_ENDS_LINK = _ascii_set(_ALPHANUMERIC + "/=_-")


def find_links(folded: Folded, table: domains.Domains, thorough: bool) -> np.ndarray:
    """One row for each link, in order.

    `thorough` also finds hosts in any script, links inside other links, and bare hosts on a suffix
    that is an everyday word.
    """
    chars, traits, _, offsets = folded
    marks = places(chars, _MARKS)
    links = np.empty((len(marks), FACTS + 1), np.int32)
    return links[: _find_links(chars, traits, offsets, marks, table.trie, thorough, links)]


@helper
def _is_in(members: np.ndarray, char: int) -> bool:
    return bool(members[min(char, 127)])


@helper
def _run_end(chars: np.ndarray, i: int, members: np.ndarray) -> int:
    while _is_in(members, chars[i]):
        i += 1
    return i


@helper
def _run_start(chars: np.ndarray, i: int, floor: int, members: np.ndarray) -> int:
    while i > floor and _is_in(members, chars[i - 1]):
        i -= 1
    return i


@helper
def _around_scheme(
    chars: np.ndarray, traits: np.ndarray, colon: int, floor: int
) -> tuple[int, int, int, int]:
    """For the "://" at `colon`: the link's start, its host's start and end, and its scheme."""
    if chars[colon + 1] != _SLASH or chars[colon + 2] != _SLASH:
        return colon, colon, colon, 0
    scheme, length = (hosts.HTTPS, 5) if chars[colon - 1] == _S else (hosts.HTTP, 4)
    start = max(colon - length, _run_start(chars, colon, floor, _IN_LABEL))
    host = end = colon + 3
    while _is_in(_IN_AUTHORITY, chars[end]) or traits[end] & CLASS == LETTER:
        if chars[end] == _AT:  # what comes before it only poses as the host
            host = end + 1
        end += 1
    end = host
    while _is_in(_IN_HOST, chars[end]) or traits[end] & CLASS == LETTER:
        end += 1
    return start, host, end, scheme | hosts.POSING if host > colon + 3 else scheme


@helper
def _script(chars: np.ndarray, traits: np.ndarray, i: int, thorough: bool) -> int:
    """0 for a character that no label holds, 1 for a Latin one, and 2 for any other letter."""
    if chars[i] < 128:
        return int(_IN_LABEL[chars[i]])
    if not thorough or traits[i] & CLASS < LETTER:
        return 0
    return 1 if chars[i] < _LATIN_END else 2


@helper
def _around_dot(
    chars: np.ndarray, traits: np.ndarray, dot: int, floor: int, thorough: bool
) -> tuple[int, int, int, int]:
    """Like `_around_scheme`, for the labels that this dot joins. The host is empty if none.

    A label keeps to one script, because Chinese and Korean put no space around a link.
    """
    start, end, script = dot, dot, _script(chars, traits, dot - 1, thorough)
    if not (script and _script(chars, traits, dot + 1, thorough)):
        return dot, dot, dot, 0
    while start > floor and _script(chars, traits, start - 1, thorough) == script:
        start -= 1
    while start < dot and chars[end] == _DOT and _script(chars, traits, end + 1, thorough):
        end, script = end + 1, _script(chars, traits, end + 1, thorough)
        while _script(chars, traits, end, thorough) == script:
            end += 1
    return start, start, end, 0


@helper
def _trimmed_host(
    chars: np.ndarray, traits: np.ndarray, start: int, end: int, trie: np.ndarray
) -> Host:
    """The host without a sentence's punctuation, or the word in "see example.com.Thanks"."""
    while end > start and chars[end - 1] in (_DOT, _DASH):
        end -= 1
    host = split_host(chars, start, end, trie)
    if host.suffix == end and host.name > start and not is_ip_address(chars, traits, host):
        shorter = split_host(chars, start, host.name - 1, trie)
        if shorter.suffix < shorter.end:
            return shorter
    return host


@helper
def _mailbox_start(chars: np.ndarray, host: Host, floor: int) -> int:
    """Where the e-mail address with this host starts, or the host's own start if it is none."""
    if chars[host.start - 1] != _AT or host.suffix == host.end:
        return host.start
    start = _run_start(chars, host.start - 1, floor, _IN_MAILBOX)
    return start if start < host.start - 1 else host.start


@helper
def _is_listed(host: Host, form: int) -> bool:
    relays = host.facts & (domains.SHORTENER | domains.CHAT)
    return bool(relays or hosts.is_well_known(host.facts, form))


@helper
def _is_link(chars: np.ndarray, traits: np.ndarray, host: Host, form: int, thorough: bool) -> bool:
    """Whether this is a link, and not two sentences with no space between them."""
    if form & _ANNOUNCED:
        return True
    slashed = chars[host.end] == _SLASH
    if form & hosts.IP_ADDRESS:
        return bool(slashed or chars[host.end] == _COLON)
    if _is_listed(host, form):
        return True
    if host.suffix == host.end or traits[host.end] & CLASS == LETTER:
        return False
    if slashed or form & (hosts.HYPHEN | hosts.HIDDEN_DOT):
        return True
    if chars[host.name] >= _LATIN_END and chars[host.suffix] < 128:  # a word, then a Latin name
        return False
    return not host.facts & domains.WORDLIKE or (thorough and _stands_as_link(chars, traits, host))


@helper
def _stands_as_link(chars: np.ndarray, traits: np.ndarray, host: Host) -> bool:
    """Whether a host such as "postfee.love" follows "at" or a colon, and ends its sentence."""
    if host.suffix - 1 - host.name < _LEAST_ODD_NAME or traits[host.suffix] & UPPER:
        return False
    i = max(host.start - 2, 1)
    pointed_at = chars[i] == _COLON or (chars[i] == _T and chars[i - 1] == _A)
    following = host.end + (traits[host.end] != END)
    ends_sentence = traits[host.end] != SPACE or traits[following] & CLASS != LETTER
    return bool(pointed_at and (ends_sentence or traits[following] & UPPER))


@helper
def _is_file_name(chars: np.ndarray, host: Host, form: int) -> bool:
    """Whether a would-be link inside a path is more likely a name such as "form.pl"."""
    unclear = host.end - host.suffix <= 2 or host.facts & domains.WORDLIKE
    listed = host.facts & (domains.SHORTENER | domains.CHAT)
    return bool(unclear and not (form & _ANNOUNCED or listed or chars[host.start - 1] != _SLASH))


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
    marks: np.ndarray,
    trie: np.ndarray,
    thorough: bool,
    links: np.ndarray,
) -> int:
    """Try the colon or dot at each mark as part of a link. Returns how many `links` it filled."""
    count, message, stop = 0, 0, 0
    floor, resume = 1, 1  # no link starts before `floor`; nothing before `resume` is tried again
    for i in marks:
        if i < resume or traits[i + 1] <= SPACE:
            continue
        if chars[i] == _COLON:
            start, host_start, resume, form = _around_scheme(chars, traits, i, floor)
        else:
            start, host_start, resume, form = _around_dot(chars, traits, i, floor, thorough)
        host = _trimmed_host(chars, traits, host_start, resume, trie)
        if not 0 < host.end - host.start <= hosts.LONGEST_HOST:
            continue
        if start == host.start:
            start = _mailbox_start(chars, host, floor)
            form = hosts.EMAIL if start < host.start else 0
        form |= host_form(chars, traits, host)
        if not _is_link(chars, traits, host, form, thorough):
            continue
        if start < stop:  # inside the last link's path, which is cut short
            if _is_file_name(chars, host, form):
                continue
            links[count - 1, STOP] = start
            links[count - 1, FORM] |= 0 if form & hosts.EMAIL else hosts.CARRIES_LINK
        if host.end >= stop:
            stop = _path_end(chars, traits, host.end)
        floor = resume = host.end if thorough else stop
        if stop > host.end + 1:
            form |= hosts.HAS_PATH
        while offsets[message + 1] <= start:
            message += 1
        if not _is_listed(host, form) and is_named_before(
            chars, traits, offsets[message], start, host
        ):
            form |= hosts.NAMED_IN_TEXT
        row = start, host.start, host.name, host.suffix, host.end, stop, form, host.facts
        for column, value in enumerate(row):
            links[count, column] = value
        count += 1
    return count
