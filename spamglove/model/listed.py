"""A long list of domains in little room: sorted 32-bit entries, each a hash and a kind.

The hash is that of the registrable domain, such as "example.co.uk". About one unlisted domain in
1,300 shares a hash with one of 800,000 listed ones.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from spamglove.jit import helper
from spamglove.text import links
from spamglove.text.cleaner import Cleaner
from spamglove.text.domains import SUFFIX
from spamglove.text.keys import span_key, span_keys
from spamglove.text.texts import Texts

KINDS = ("popular", "shortener", "shared", "pages")
POPULAR, SHORTENER, SHARED, PAGES, UNLISTED = range(len(KINDS) + 1)
_KIND_BITS = 2
_KIND = (1 << _KIND_BITS) - 1
_GUESSES = 3
_HASH_SHIFT = np.uint64(32 + _KIND_BITS)


def list_domains(hosts: Mapping[str, Iterable[str]]) -> np.ndarray:
    """The entries for the hosts of each kind. A domain of several kinds gets the last in KINDS."""
    entries = []
    for kind, names in hosts.items():
        lexed = Cleaner().lex_all(Texts.of(f"https://{name.lstrip('.')}" for name in names))
        rows = lexed.links[lexed.links[:, links.FACTS] & SUFFIX > 0]
        if kind != "popular":  # one host on a domain does not make all of it a shortener
            rows = rows[rows[:, links.HOST] == rows[:, links.NAME]]
        hashes = span_keys(lexed.chars, rows[:, [links.NAME, links.PATH]]) >> _HASH_SHIFT
        entries.append(hashes.astype(np.uint32) << _KIND_BITS | KINDS.index(kind))
    ordered = np.unique(np.concatenate(entries))
    is_last = np.append(ordered[1:] >> _KIND_BITS != ordered[:-1] >> _KIND_BITS, True)
    return np.asarray(ordered[is_last])


@helper
def kind_of(entries: np.ndarray, chars: np.ndarray, start: int, end: int) -> int:
    """The kind of the domain in `chars[start:end]`, or UNLISTED."""
    wanted = int(np.int64(span_key(chars, start, end) >> _HASH_SHIFT))
    if not len(entries):
        return UNLISTED
    # Hashes are spread evenly, so a few guesses come nearer than many halvings, which miss cache.
    place, hash_there = 0, 0
    for _ in range(_GUESSES):
        place += (wanted - hash_there) * len(entries) >> 32 - _KIND_BITS
        place = min(max(place, 0), len(entries) - 1)
        hash_there = int(np.int64(entries[place] >> _KIND_BITS))
    while place > 0 and entries[place] >> _KIND_BITS > wanted:
        place -= 1
    while place < len(entries) - 1 and entries[place] >> _KIND_BITS < wanted:
        place += 1
    return entries[place] & _KIND if entries[place] >> _KIND_BITS == wanted else UNLISTED
