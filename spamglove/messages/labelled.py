"""Message files as pandas tables."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import starmap
from typing import Any

import pandas as pd

from spamglove.errors import InputError
from spamglove.files import StrPath
from spamglove.messages import labels
from spamglove.messages.columns import ReadOptions, plain_name
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.messages.read import Batch, list_sources, read_batches

_DESCRIPTIONS = ("kind", "country", "language", "pair")
_SWALLOWED_ROW = re.compile(r"\n(?:ham|spam)[,;|\t]", re.IGNORECASE)


def read_messages(*paths: StrPath, labelled: bool = True, **options: Any) -> pd.DataFrame:
    """Read files or folders into the columns `source`, `row`, `text` and `label`.

    `label` is `spam` or `ham`. Where a file names categories, they are in `category`.
    `sender`, `date`, `kind`, `country`, `language` and `pair` are kept where a file has them.
    The options are `format`, `encoding`, `text_column`, `label_column` and `include_sent`.
    """
    notes: Counter[str] = Counter()
    table = _read(list_sources(paths, notes), ReadOptions(labelled=labelled, **options), notes)
    for note, count in (+notes).items():
        warnings.warn(f"{note}: {count:,}", stacklevel=2)
    return table


def _read(sources: Iterable[str], options: ReadOptions, notes: Counter[str]) -> pd.DataFrame:
    tables = []
    for source in sources:
        batches = [_table(batch) for batch in read_batches(source, options, notes)]
        if not batches:
            raise InputError(f"{source} holds no messages; check that it is the right file")
        tables += batches
    return pd.concat(tables, ignore_index=True).fillna("")


def _table(batch: Batch) -> pd.DataFrame:
    def refuse(index: int, problem: str) -> InputError:
        return InputError(f"{batch.source}, row {batch.rows[index]:,}: {problem}")

    texts, fields = list(batch.texts), dict(batch.fields)
    if batch.texts.sizes.max() > LONGEST_MESSAGE:
        problem = (
            f"the message is over the limit of {LONGEST_MESSAGE:,} bytes; remove or shorten it"
        )
        raise refuse(int(batch.texts.sizes.argmax()), problem)
    others = {plain_name(name): column for name, column in batch.others.items()}
    if "label" in fields:
        meaning_of = {label: labels.is_spam(label) for label in set(fields["label"])}
        meanings = list(map(meaning_of.get, fields["label"]))
        if None in meanings:
            index = meanings.index(None)
            raise refuse(index, f"{fields['label'][index][:40]!r} is not a label; {labels.ADVICE}")
        for index, text in enumerate(texts):
            if "\n" in text and _SWALLOWED_ROW.search(text):
                raise refuse(index, 'a stray quote swallows the next rows; write it as ""')
        named = zip(fields["label"], others.get("category", fields["label"]), strict=True)
        if any(categories := list(starmap(cache(labels.category), named))):
            fields["category"] = categories
        fields["label"] = ["spam" if spam else "ham" for spam in meanings]
    fields |= {name: others[name] for name in _DESCRIPTIONS if name in others}
    return pd.DataFrame({"source": batch.source, "row": batch.rows, "text": texts, **fields})
