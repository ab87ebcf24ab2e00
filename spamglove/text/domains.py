"""What is known about domains: public suffixes, shorteners, and well-known senders."""

from functools import cache
from importlib import resources
from pathlib import Path

import numpy as np
import publicsuffixlist

from spamglove.text.trie import build_trie

# What a domain can be, as bits of its value in the trie.
SUFFIX = 1
SHARED = 2  # a host that gives subdomains to anyone
SHORTENER = 4
CHAT = 8  # opens a conversation in another app
KNOWN = 16
USUAL = 32  # a suffix that ordinary businesses use
INSTITUTION = 64  # a suffix that only governments or universities can have
WORDLIKE = 128  # a suffix that also starts sentences, as in "ok.call me"
PAGES = 256  # anyone can have a page there, so the path says whose it is

_SECTIONS = {
    "shared": SUFFIX | SHARED,
    "shorteners": SHORTENER,
    "chat": CHAT,
    "known": KNOWN,
    "pages": KNOWN | PAGES,
}
_INSTITUTIONS = {"gov", "edu", "mil", "ac", "gouv", "gob", "go", "govt", "gc", "nic", "nhs", "bank"}


@cache
def _lists() -> dict[str, list[str]]:
    text = resources.files(__package__).joinpath("domains.txt").read_text("utf-8")
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    sections = (section.split("]") for section in " ".join(lines).split("[")[1:])
    return {name: entries.split() for name, entries in sections}


@cache
def domain_trie() -> np.ndarray:
    """Suffixes and listed domains, spelled backwards."""
    lists = _lists()
    usual, cheap = set(lists["usual-suffixes"]), set(lists["cheap-country-suffixes"])
    wordlike, clear = set(lists["wordlike-country-suffixes"]), usual | set(lists["clear-suffixes"])
    public, private = Path(publicsuffixlist.PSLFILE).read_text("utf-8").split("===BEGIN PRIVATE")
    values = {}
    for rule in _rules(public):
        first, last = rule.partition(".")[0], rule.rpartition(".")[2]
        country = len(last) == 2
        value = SUFFIX | USUAL * (last in usual or (country and last not in cheap))
        if first in _INSTITUTIONS and (first != last or not country):
            value |= INSTITUTION | USUAL
        if rule in wordlike or not (country or rule in clear):
            value |= WORDLIKE
        values[rule] = value
    for rule in _rules(private):
        # Longer rules are cloud regions, which a shorter one covers well enough.
        if rule.count(".") <= 2:
            values[rule] = SUFFIX | SHARED
    for section, value in _SECTIONS.items():
        values.update(dict.fromkeys(lists[section], value))
    return build_trie({domain[::-1]: value for domain, value in values.items()})


@cache
def brand_trie() -> np.ndarray:
    """The names of brands that scams borrow."""
    return build_trie(dict.fromkeys(_lists()["brands"], 1))


def _rules(section: str) -> list[str]:
    rules = (line.removeprefix("*.") for line in section.splitlines()[1:])
    return [rule for rule in rules if rule and rule.isascii() and rule[0] not in "/!"]
