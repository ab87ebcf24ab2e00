"""The table of suffixes and listed domains by which links are found and cut into parts."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from spamglove.text.fold import fold
from spamglove.text.texts import Texts
from spamglove.text.trie import build_trie

# The facts of a name, as bits. Models store them by these words.
_FACT_WORDS = "suffix shared shortener chat known usual institution wordlike pages".split()
(
    SUFFIX,
    SHARED,  # a host that gives subdomains to anyone
    SHORTENER,
    CHAT,  # opens a conversation in another app
    KNOWN,
    USUAL,  # a suffix that ordinary businesses use
    INSTITUTION,  # a suffix that only governments or universities can have
    WORDLIKE,  # a suffix that also starts sentences, as in "ok.call me"
    PAGES,  # anyone can have a page there, so the path says whose it is
) = (1 << bit for bit in range(len(_FACT_WORDS)))

_FACTS_OF_LISTS = {
    "shared": SUFFIX | SHARED,
    "shorteners": SHORTENER,
    "chat": CHAT,
    "known": KNOWN,
    "pages": KNOWN | PAGES,
}
_INSTITUTIONS = {"gov", "edu", "mil", "ac", "gouv", "gob", "go", "govt", "gc", "nic", "nhs", "bank"}
_LONGEST_TABLE = 2_000_000  # characters; each can take 160 bytes in the trie


class Domains:
    """Names and their facts. `text` is their stored form, and `trie` spells them backwards."""

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST_TABLE:
            raise ValueError(f"the table of domains is over {_LONGEST_TABLE:,} characters")
        facts: dict[str, int] = {}
        for heading, names in read_sections(text).items():
            bits = sum(1 << _FACT_WORDS.index(word) for word in heading.split())
            facts |= {name[::-1]: bits for name in names}
        self.text, self.trie = text, build_trie(facts)

    @classmethod
    def of(cls, facts: Mapping[str, int]) -> "Domains":
        """A table from each name's facts."""
        sections = defaultdict(list)
        for name, bits in facts.items():
            sections[bits].append(name)
        lines = []
        for bits, names in sections.items():
            heading = " ".join(word for bit, word in enumerate(_FACT_WORDS) if bits >> bit & 1)
            lines.append(f"[{heading}] {' '.join(names)}")
        return cls("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return Domains, (self.text,)  # a fiftieth of the trie's size


def read_sections(text: str) -> dict[str, list[str]]:
    """The words after each `[heading]`, without the lines that start with `#`."""
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    sections = (section.split("]") for section in " ".join(lines).split("[")[1:])
    return {heading: words.split() for heading, words in sections}


@cache
def format_1_domains() -> Domains:
    """The table that models and checkpoints of format 1 are made with, and do not hold."""
    return Domains(_packaged("domains-1.txt"))


@cache
def installed_domains() -> Domains:
    """The table for new models: `domains.txt` over the installed Public Suffix List."""
    import publicsuffixlist

    lists = packaged_lists("domains.txt")
    public, private = Path(publicsuffixlist.PSLFILE).read_text("utf-8").split("===BEGIN PRIVATE")
    sets = {heading: set(names) for heading, names in lists.items()}
    facts = {rule: _suffix_facts(rule, sets) for rule in _rules(public) if rule.isascii()}
    facts |= dict.fromkeys(_spellings([r for r in _rules(public) if not r.isascii()]), SUFFIX)
    # Longer rules are cloud regions, which a shorter one covers well enough.
    shared = (rule for rule in _rules(private) if rule.isascii() and rule.count(".") <= 2)
    facts |= dict.fromkeys(shared, SUFFIX | SHARED)
    for heading, bits in _FACTS_OF_LISTS.items():
        facts |= dict.fromkeys(lists[heading], bits)
    return Domains.of(facts)


def _suffix_facts(rule: str, lists: Mapping[str, set[str]]) -> int:
    first, last = rule.partition(".")[0], rule.rpartition(".")[2]
    country, facts = len(last) == 2, SUFFIX
    if last in lists["usual-suffixes"] or (country and last not in lists["cheap-country-suffixes"]):
        facts |= USUAL
    if first in _INSTITUTIONS and (first != last or not country):
        facts |= INSTITUTION | USUAL
    if rule in lists["wordlike-suffixes"]:
        facts |= WORDLIKE
    return facts


def _rules(section: str) -> list[str]:
    rules = (line.removeprefix("*.") for line in section.splitlines()[1:])
    return [rule for rule in rules if rule and rule[0] not in "/!"]


def _spellings(rules: list[str]) -> list[str]:
    """Suffixes beyond ASCII in punycode, and as they are folded alone and among Latin words."""
    in_latin_text = [f"{'latin' * 10} {rule}" for rule in rules]
    folded = fold(Texts.of(rules + in_latin_text)).chars.tobytes().decode("utf-32-le")
    words = [text.split()[-1] for text in folded.split("\0") if text]
    return words + [rule.encode("idna").decode() for rule in rules]


def packaged_lists(name: str) -> dict[str, list[str]]:
    """The sections of a file in this folder."""
    return read_sections(_packaged(name))


def _packaged(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
