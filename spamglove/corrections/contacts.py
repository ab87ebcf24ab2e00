"""The ways that a message gives to answer it or to pay, and all that could hide one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spamglove.corrections.varying import REACHING_WORDS, STAND_INS, masked
from spamglove.model import reputation
from spamglove.text import links
from spamglove.text.keys import MISSING, KeyIndex, word_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens

# In a text with one of these, an everyday word can be an account's name.
_HANDLE_WORDS = frozenset(
    """@ telegram tg wechat weixin wx vx kakao kakaotalk viber signal skype discord snap snapchat
    kik instagram insta ig tiktok facebook fb twitter onlyfans venmo cashapp cashtag zelle revolut
    paypal pix user username handle nick nickname alias tag dm add follow search id keyword
    微信""".split()
)
_NUMBER_WORDS = "zero oh one two three four five six seven eight nine double triple".split()
_NEVER_HARMLESS = REACHING_WORDS.union(_NUMBER_WORDS, _HANDLE_WORDS, ["dot", "line"])
_GREETINGS = frozenset("hi hello hey dear hola hallo bonjour ciao olá".split())
_PUNCTUATION = ".,!?;:()[]\"'“”‘’…，。！？：【】"
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff01\uff0c\uff1a\uff1f]+")
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ANYONES = reputation.SHORTENER | reputation.CHAT | reputation.SHARED_HOST | reputation.ANYONES_PAGE
_RELAYS = _ANYONES | reputation.CARRIES_LINK | reputation.POSING
_CACHED_WORDS = 100_000


class Contacts(NamedTuple):
    """What a message is, apart from its everyday words and the parts that may vary."""

    fixed: tuple[str, ...]  # all the rest, in order
    ways: frozenset[str]  # those that are no words: links, numbers, handles and accounts
    hosts: frozenset[str]
    has_number: bool  # or any other way that is no link
    has_untrusted_link: bool
    words: int


class ContactReader:
    """Reads contacts with a model's everyday words."""

    def __init__(self, known_words: KeyIndex) -> None:
        self._known_words = known_words
        self._is_harmless = lru_cache(_CACHED_WORDS)(self._look_up)

    def __reduce__(self) -> tuple[type, tuple[KeyIndex]]:
        return ContactReader, (self._known_words,)

    def read(
        self, texts: Texts, tokens: Tokens, link_flags: np.ndarray, rows: np.ndarray
    ) -> Iterator[Contacts]:
        """The contacts of these rows of a batch."""
        bounds = np.searchsorted(tokens.links[:, links.STOP], tokens.char_offsets).tolist()
        spans, flags = tokens.links[:, [links.HOST, links.PATH]].tolist(), link_flags.tolist()
        for row in rows.tolist():
            own = slice(bounds[row], bounds[row + 1])
            hosts = [tokens.chars[a:b].tobytes().decode("utf-32-le") for a, b in spans[own]]
            yield self._contacts(texts[row], [h.removeprefix("www.") for h in hosts], flags[own])

    def _contacts(self, text: str, hosts: list[str], link_flags: list[int]) -> Contacts:
        if not text.isascii():
            text = _UNSPACED.sub(r" \g<0> ", text)
        text = masked(text, own_hosts=not any(flags & _RELAYS for flags in link_flags))
        pieces = [piece for chunk in text.split() if (piece := chunk.strip(_PUNCTUATION))]
        lowered = [piece.lower() for piece in pieces]
        names_accounts = not _HANDLE_WORDS.isdisjoint(lowered)
        fixed, ways, words, previous = [], set(), 0, ""
        for piece, lower in zip(pieces, lowered, strict=True):
            if self._is_harmless(lower) or _WORD.fullmatch(piece):
                words += 1
                is_name = previous in _GREETINGS and lower not in _NEVER_HARMLESS
                if names_accounts or not (is_name or self._is_harmless(lower)):
                    fixed.append(lower)
            else:
                fixed.append(piece)
                if piece not in STAND_INS and any(map(str.isalnum, piece)):
                    ways.add(piece)
            previous = lower
        return Contacts(
            (*fixed, *hosts),  # the cleaner also sees a host that is written in pieces
            frozenset([*ways, *hosts]),
            frozenset(hosts),
            any(_is_number_or_handle(way, hosts) for way in ways),
            not all(map(_is_trusted, link_flags)),
            words,
        )

    def _look_up(self, word: str) -> bool:
        if not _WORD.fullmatch(word) or word in _NEVER_HARMLESS:
            return False
        return bool(self._known_words.find(word_keys([word]))[0] != MISSING)


def _is_number_or_handle(way: str, hosts: list[str]) -> bool:
    is_link = any(host in way.lower() for host in hosts)
    return not is_link and bool(re.search(r"\d{3}|[@$]\w", way))


@lru_cache
def _is_trusted(flags: int) -> bool:
    """A listed firm's own host, or a plain one that the text names, as a small firm's texts do."""
    kind = reputation.link_class(flags)
    named = flags & reputation.NAMED_IN_TEXT and not flags & reputation.NOT_THE_BRANDS
    return bool(kind <= reputation.IS_POPULAR or (kind == reputation.IS_UNKNOWN and named))
