"""Messages from any number of files, scored and grouped, as the columns that campaigns need."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from spamglove.campaigns.grouping import group_wordings
from spamglove.campaigns.packed import PackedTexts, take_texts
from spamglove.corrections.overrides import CorrectedScorer
from spamglove.corrections.senders import SenderKeys
from spamglove.messages.arrow import as_array
from spamglove.messages.read import Batch
from spamglove.messages.similarity import ItemSets
from spamglove.messages.wording import wordings
from spamglove.model.reputation import IS_POPULAR, link_class
from spamglove.model.verdicts import Verdicts
from spamglove.progress import Progress, silent
from spamglove.text import hosts, links
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import HAS_DIGIT, Tokens
from spamglove.threads import ordered_map

_HOST = re.compile(r"(?:[^/]*//)?(?:[^/]*@)?([^/?#:]*)")
_MESSAGES_AT_ONCE, _THREADS = 2500, 2  # more threads would only wait for the interpreter
_DOUBT_OF_UNSURE = 0.5
_DIGITS = list(b"0123456789")


@dataclass(frozen=True)
class Log:
    """`messages` has `source`, `sender`, `date`, `spam`, `category`, `doubt` and `genuine`.

    `links` has the `message` and the `domain` of each link, and `groups` each message's campaign.
    """

    messages: pa.Table
    links: pa.Table
    groups: np.ndarray
    packed_texts: list[PackedTexts]

    def texts(self, rows: np.ndarray) -> pa.Array:
        """The texts of these messages, in this order."""
        return take_texts(self.packed_texts, rows)


class _Part(NamedTuple):
    texts: PackedTexts
    messages: dict[str, pa.Array | np.ndarray]
    link_messages: np.ndarray
    domains: pa.Array
    wordings: ItemSets


def read_log(
    batches: Iterable[Batch],
    corrected: CorrectedScorer,
    region: str | None,
    progress: Progress = silent,
) -> Log:
    """Score the messages and group them. Campaigns are numbered from the largest."""
    texts, tables, link_tables, sizes, done = [], [], [], [], 0
    items = bytearray()  # it grows in place, where joining arrays would need twice the room
    read = partial(_read_batch, corrected, SenderKeys(region))
    for part in ordered_map(read, _small_batches(batches), _THREADS):
        texts.append(part.texts)
        tables.append(pa.table(part.messages))
        link_tables.append(pa.table({"message": part.link_messages + done, "domain": part.domains}))
        items += part.wordings.items.astype(np.uint16).data  # enough to tell a few dozen apart
        sizes.append(np.diff(part.wordings.offsets))
        done += len(tables[-1])
        progress("Reading", None, f"{done:,} messages")
    progress("Grouping", None, "")
    sets = ItemSets(np.frombuffer(items, np.uint16), np.cumsum(np.concatenate([[0], *sizes])))
    messages = pa.concat_tables(tables)
    groups = _largest_first(_apart_from_imitations(group_wordings(sets), messages))
    return Log(messages, pa.concat_tables(link_tables), groups, texts)


def _small_batches(batches: Iterable[Batch]) -> Iterable[Batch]:
    yield Batch.of([], "")  # which gives a log without messages its columns
    for batch in batches:
        yield from batch.parts(_MESSAGES_AT_ONCE)


def _apart_from_imitations(groups: np.ndarray, messages: pa.Table) -> np.ndarray:
    """A scam may copy a notice and change only its link. The genuine ones then leave the group."""
    has_spam = np.bincount(groups, messages["spam"].to_numpy()) > 0
    return np.asarray(2 * groups + (has_spam[groups] & messages["genuine"].to_numpy()))


def _largest_first(groups: np.ndarray) -> np.ndarray:
    _, firsts, groups, sizes = np.unique_all(groups)
    return np.asarray(np.argsort(np.lexsort((firsts, -sizes)))[groups])


def _read_batch(corrected: CorrectedScorer, sender_keys: SenderKeys, batch: Batch) -> _Part:
    texts, features, verdicts = corrected.score_batch(batch.texts, batch.fields.get("sender"))
    encoder = corrected.scorer.model.encoder
    tokens, link_flags = features.tokens, features.links.flags
    if not encoder.cleaner.marks_every_link:
        tokens = Cleaner()(texts)
        link_flags = encoder.reputation.judge(tokens).flags
    blanks = [""] * len(texts)
    senders = as_array(batch.fields.get("sender", blanks)).dictionary_encode()
    spellings = list(map(sender_keys, senders.dictionary.to_pylist()))
    messages = {
        "source": pa.DictionaryArray.from_arrays(np.zeros(len(texts), "i4"), [batch.source]),
        "sender": as_array(spellings).take(senders.indices),
        "date": as_array(batch.fields.get("date", blanks)),
        "spam": verdicts.spam,
        "category": verdicts.categories,
        "doubt": _doubts(verdicts),
        "genuine": _has_only_trusted_links(tokens, link_flags) & ~verdicts.spam & ~verdicts.unsure,
    }
    rows = np.flatnonzero(tokens.links[:, links.FORM] & hosts.EMAIL == 0)
    domains = as_array(_domains(texts, tokens, rows))
    packed = PackedTexts.of(batch.shown_texts())
    starts_with_digit = np.isin(tokens.chars[tokens.char_spans[:, 0]], _DIGITS)
    is_code = starts_with_digit | (tokens.flags & HAS_DIGIT > 0)  # even if it reads as a disguise
    return _Part(packed, messages, tokens.link_messages[rows], domains, wordings(tokens, is_code))


def _has_only_trusted_links(tokens: Tokens, link_flags: np.ndarray) -> np.ndarray:
    distinct, kinds = np.unique(link_flags, return_inverse=True)
    trusted = np.array([link_class(flags) <= IS_POPULAR for flags in distinct.tolist()], bool)
    counts = np.bincount(tokens.link_messages, minlength=len(tokens))
    return (counts > 0) & (np.bincount(tokens.link_messages, trusted[kinds], len(tokens)) == counts)


def _doubts(verdicts: Verdicts) -> np.ndarray:
    """From 0 where the verdict is sure, or the user's own, to 1 at even odds."""
    doubts = np.maximum(
        4 * verdicts.scores * (1 - verdicts.scores), _DOUBT_OF_UNSURE * verdicts.unsure
    )
    doubts[list(verdicts.decided_by)] = 0
    return np.asarray(doubts, np.float32)


def _domains(texts: Texts, tokens: Tokens, rows: np.ndarray) -> list[str]:
    """The host of each of these links. A look-alike stays as it is written, not as it reads."""
    chars = tokens.chars.tobytes().decode("utf-32-le")
    found = [chars[a:b] for a, b in tokens.links[rows][:, [links.HOST, links.PATH]].tolist()]
    disguised = np.flatnonzero(tokens.links[rows, links.FORM] & hosts.PUNYCODE)
    spans = tokens.byte_spans[tokens.link_tokens[rows[disguised]]]
    spans = spans + texts.offsets[tokens.link_messages[rows[disguised]], None]
    for index, (start, end) in zip(disguised.tolist(), spans.tolist(), strict=True):
        found[index] = _HOST.findall(texts.data[start:end].decode(errors="replace"))[0].lower()
    return [host.removeprefix("www.") for host in found]
