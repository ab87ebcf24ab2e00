"""The ways that a message gives to answer it or to pay, and all that could hide one."""

import re
from functools import lru_cache
from itertools import chain, starmap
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
    """@ telegram tg whatsapp chime wechat weixin wx vx kakao kakaotalk viber signal skype discord
    snap snapchat kik instagram insta ig tiktok facebook fb twitter onlyfans venmo cashapp cashtag
    zelle revolut paypal pix user username handle nick nickname alias tag dm add follow search id
    keyword 微信""".split()
)
_NUMBER_WORDS = "zero oh one two three four five six seven eight nine double triple".split()
# They can make a contact, or turn a warning into a request.
_TELLING_WORDS = REACHING_WORDS.union(_NUMBER_WORDS, "dot line not never don't dont".split())
_GREETINGS = frozenset("hi hello hey dear hola hallo bonjour ciao olá".split())
_PUNCTUATION = ".,!?;:()[]\"'“”‘’…，。！？：【】"
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff01\uff0c\uff1a\uff1f]+")
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_ANYONES = reputation.SHORTENER | reputation.CHAT | reputation.SHARED_HOST | reputation.ANYONES_PAGE
_RELAYS = _ANYONES | reputation.CARRIES_LINK | reputation.POSING
_EVERYDAY_WORD, _RARE_WORD, _TELLING_WORD, _HANDLE_WORD, _SIGN, _WAY = range(6)


class Contacts(NamedTuple):
    """What a message is, apart from its everyday words and the parts that may vary."""

    fixed: tuple[str, ...]  # all the rest, in order
    ways: frozenset[str]  # those that are no words: links, numbers, handles and accounts
    hosts: frozenset[str]
    has_number: bool  # or any other way that is no link
    has_untrusted_link: bool
    requests: frozenset[str]  # words such as "reply" and "never"
    words: int


def read_contacts(
    texts: Texts, tokens: Tokens, link_flags: np.ndarray, rows: np.ndarray, known_words: KeyIndex
) -> list[Contacts]:
    """The contacts of these rows of a batch. A model's `known_words` are the everyday ones."""
    bounds = np.searchsorted(tokens.links[:, links.STOP], tokens.char_offsets)
    spans, flags = tokens.links[:, [links.HOST, links.PATH]].tolist(), link_flags.tolist()
    own_links = list(map(slice, bounds[rows].tolist(), bounds[rows + 1].tolist()))
    chunks = [_chunks(texts[row], flags[own]) for row, own in zip(rows, own_links, strict=True)]
    pieces = _pieces(list(set(chain.from_iterable(chunks))), known_words)

    def host(start: int, end: int) -> str:
        return str(tokens.chars[start:end].tobytes().decode("utf-32-le").removeprefix("www."))

    return [
        _contacts([pieces[c] for c in own if c in pieces], list(starmap(host, spans[i])), flags[i])
        for own, i in zip(chunks, own_links, strict=True)
    ]


def _chunks(text: str, link_flags: list[int]) -> list[str]:
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", text)
    return masked(text, own_hosts=not any(flags & _RELAYS for flags in link_flags)).split()


def _pieces(chunks: list[str], known_words: KeyIndex) -> dict[str, tuple[str, int]]:
    """The spelling and the kind of each chunk that is more than punctuation."""
    stripped = [chunk.strip(_PUNCTUATION) for chunk in chunks]
    words = [piece.lower() for piece in stripped]
    known = (known_words.find(word_keys(words)) != MISSING).tolist()
    pieces = {}
    for chunk, piece, word, is_known in zip(chunks, stripped, words, known, strict=True):
        if word in _HANDLE_WORDS or word in _TELLING_WORDS:
            pieces[chunk] = word, _HANDLE_WORD if word in _HANDLE_WORDS else _TELLING_WORD
        elif _WORD.fullmatch(piece):
            pieces[chunk] = word, _EVERYDAY_WORD if is_known else _RARE_WORD
        elif piece:
            is_way = piece not in STAND_INS and any(map(str.isalnum, piece))
            pieces[chunk] = piece, _WAY if is_way else _SIGN
    return pieces


def _contacts(pieces: list[tuple[str, int]], hosts: list[str], link_flags: list[int]) -> Contacts:
    kinds = [kind for _, kind in pieces]
    names_accounts = _HANDLE_WORD in kinds
    fixed, previous, reaches = [], "", False
    for number, (spelling, kind) in enumerate(pieces):
        is_name = kind == _RARE_WORD and previous in _GREETINGS
        is_payee = reaches and previous in ("to", "at", "on")
        if kind == _WAY and previous == "at":  # as in "support at gmail.com"
            fixed.append(pieces[max(0, number - 2)][0])
        if names_accounts or is_payee or not (kind == _EVERYDAY_WORD or is_name):
            fixed.append(spelling)
        previous, reaches = spelling, reaches or spelling in REACHING_WORDS
    ways = [spelling for spelling, kind in pieces if kind == _WAY]
    return Contacts(
        (*fixed, *hosts),  # the cleaner also sees a host that is written in pieces
        frozenset([*ways, *hosts]),
        frozenset(hosts),
        any(_is_number_or_handle(way, hosts) for way in ways),
        not all(map(_is_trusted, link_flags)),
        frozenset(spelling for spelling, kind in pieces if kind == _TELLING_WORD),
        len(kinds) - kinds.count(_SIGN) - len(ways),
    )


def _is_number_or_handle(way: str, hosts: list[str]) -> bool:
    is_link = any(host in way.lower() for host in hosts)
    return not is_link and bool(re.search(r"\d{3}|[@$]\w", way))


@lru_cache
def _is_trusted(flags: int) -> bool:
    """A listed firm's own host, or a plain one that the text names, as a small firm's texts do."""
    kind = reputation.link_class(flags)
    named = flags & reputation.NAMED_IN_TEXT and not flags & reputation.NOT_THE_BRANDS
    return bool(kind <= reputation.IS_POPULAR or (kind == reputation.IS_UNKNOWN and named))
