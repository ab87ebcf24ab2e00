"""Messages from any number of files, scored and grouped, as the columns that campaigns need."""

import re
from collections.abc import Iterable, Sequence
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
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.messages.read import Batch
from spamglove.messages.similarity import ItemSets
from spamglove.messages.wording import wordings
from spamglove.model.verdicts import Verdicts
from spamglove.progress import Progress, silent
from spamglove.text import hosts, links
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.threads import ordered_map

_HOST = re.compile(r"(?:[^/]*//)?(?:[^/]*@)?([^/?#:]*)")
_SHOWN_OF_TOO_LONG = 200
_MESSAGES_AT_ONCE, _THREADS = 2500, 2  # more threads would only wait for the interpreter
_DOUBT_OF_UNSURE = 0.5


@dataclass(frozen=True)
class Log:
    """`messages` has `source`, `sender`, `date`, `spam`, `category` and `doubt`.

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
    groups = _largest_first(group_wordings(sets))
    return Log(pa.concat_tables(tables), pa.concat_tables(link_tables), groups, texts)


def _small_batches(batches: Iterable[Batch]) -> Iterable[Batch]:
    yield Batch.of([], "")  # which gives a log without messages its columns
    for batch in batches:
        yield from batch.parts(_MESSAGES_AT_ONCE)


def _largest_first(groups: np.ndarray) -> np.ndarray:
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    return np.asarray(np.argsort(np.lexsort((firsts, -sizes)))[groups])


def _read_batch(corrected: CorrectedScorer, sender_keys: SenderKeys, batch: Batch) -> _Part:
    texts, features, verdicts = corrected.score_batch(batch.texts, batch.fields.get("sender"))
    cleaner = corrected.scorer.model.encoder.cleaner
    tokens = features.tokens if cleaner.cleaning == "markers" and cleaner.wary else Cleaner()(texts)
    too_long = np.flatnonzero(batch.texts.sizes > LONGEST_MESSAGE).tolist()
    blanks = [""] * len(texts)
    senders = _strings(batch.fields.get("sender", blanks)).dictionary_encode()
    messages = {
        "source": pa.DictionaryArray.from_arrays(np.zeros(len(texts), "i4"), [batch.source]),
        "sender": _strings([*map(sender_keys, senders.dictionary.to_pylist())]).take(
            senders.indices
        ),
        "date": _strings(batch.fields.get("date", blanks)),
        "spam": verdicts.spam,
        "category": verdicts.categories,
        "doubt": _doubts(verdicts),
    }
    rows = np.flatnonzero(tokens.links[:, links.FORM] & hosts.EMAIL == 0)
    domains = _strings(_domains(texts, tokens, rows))
    packed = PackedTexts.of(batch.texts.shortened(too_long, _SHOWN_OF_TOO_LONG))
    return _Part(packed, messages, tokens.link_messages[rows], domains, wordings(tokens))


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


def _strings(values: Sequence[str]) -> pa.Array:
    return as_array(Texts.of(values))
