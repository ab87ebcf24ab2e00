"""The one cleaner behind vector training, classifier training and scoring."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import overload

from spamglove.choices import CLEANINGS
from spamglove.errors import check_choice
from spamglove.text.disguises import as_displayed, undo_disguises
from spamglove.text.domains import Domains, format_1_domains, installed_domains
from spamglove.text.fold import fold
from spamglove.text.identify import identify
from spamglove.text.keys import KeyIndex
from spamglove.text.links import find_links
from spamglove.text.scan import scan
from spamglove.text.tags import blank_tags
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.threads import ordered_map


@dataclass(frozen=True)
class Cleaner:
    """Turns a batch of texts into tokens. Misspelt words are repaired towards `known_words`.

    A `wary` cleaner expects a sender who hides words and links from it.
    """

    cleaning: str = "markers"
    known_words: KeyIndex = field(default_factory=KeyIndex)
    domains: Domains = field(default_factory=installed_domains)
    wary: bool = True

    def __post_init__(self) -> None:
        check_choice("cleaning", self.cleaning, CLEANINGS)

    @property
    def marks_every_link(self) -> bool:
        """Whether the tokens keep links and numbers, the hidden ones too."""
        return self.cleaning == "markers" and self.wary

    def __call__(self, texts: Texts) -> Tokens:
        return self.finish(self.lex(texts))

    def lex(self, texts: Texts) -> Tokens:
        """The costly half, which depends on no training: tokens with markers, but without keys."""
        texts = self.displayed(texts)
        folded = fold(texts)
        if b"<" in texts.data or b"&" in texts.data:
            blank_tags(folded, keep_text=self.wary)
        if self.wary:
            undo_disguises(folded, self.domains)
        return scan(folded, find_links(folded, self.domains, thorough=self.wary))

    def displayed(self, texts: Texts) -> Texts:
        """The texts that the tokens' byte spans point into."""
        return as_displayed(texts) if self.wary else texts

    def lex_all(self, texts: Texts) -> Tokens:
        """Like `lex` for any number of texts, on threads."""
        return Tokens.joined(list(ordered_map(self.lex, texts.batches())))

    def finish(self, lexed: Tokens) -> Tokens:
        """Drop unwanted markers, repair words and give them keys. It changes `lexed`."""
        tokens = lexed if self.cleaning == "markers" else lexed.without_markers()
        identify(tokens, self.known_words)
        return tokens


def corpus_cleaner(cleaning: str = "markers") -> Cleaner:
    """The cleaner for a corpus on its own. It never changes, so that every checkpoint resumes."""
    return Cleaner(cleaning, domains=format_1_domains(), wary=False)


@overload
def clean(texts: str, cleaning: str = ...) -> list[str]: ...  # type: ignore[overload-overlap]
@overload
def clean(texts: Iterable[str], cleaning: str = ...) -> list[list[str]]: ...
def clean(texts: str | Iterable[str], cleaning: str = "markers") -> list[str] | list[list[str]]:
    """The lower-case words of a text, or of each of many, without links, HTML or punctuation.

    With `cleaning="markers"` a marker stays where a link, an amount or a number stood.

    >>> clean("WIN <b>£500</b> at bit.ly/x9!")
    ['win', '<amount>', 'at', '<link>']
    """
    if isinstance(texts, str):
        return clean([texts], cleaning)[0]
    cleaner = Cleaner(cleaning)
    batches = ordered_map(lambda batch: cleaner(batch).words(), Texts.of(texts).batches())
    return [words for batch in batches for words in batch]
