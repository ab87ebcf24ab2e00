"""Message files as pandas tables."""

import warnings
from collections.abc import Iterable
from functools import cache
from itertools import starmap
from typing import Any

import pandas as pd

from spamglove.errors import InputError
from spamglove.files import StrPath
from spamglove.messages import labels
from spamglove.messages.columns import plain_name
from spamglove.messages.formats import EMPTY_NOTE
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.messages.read import DESCRIPTIONS, Batch, list_sources, read_batches
from spamglove.messages.source import Notes, ReadOptions

_TYPES = {"source": str, "row": int, "text": str}


def read_messages(*paths: StrPath, labelled: bool = True, **options: Any) -> pd.DataFrame:
    """Read files or folders into the columns `source`, `row`, `text` and `label`.

    `label` is `spam` or `ham`. Where a file names categories, they are in `category`.
    `sender`, `date`, `kind`, `country`, `language` and `pair` are kept where a file has them.
    The options are `format`, `encoding`, `text_column`, `label_column` and `include_sent`.
    `attrs["text_columns"]` names the columns that the texts came from.
    """
    columns: list[str] = []
    notes = Notes(warnings.warn, columns.append)
    reading = ReadOptions(labels="required" if labelled else "ignored", **options)
    table = read_table(paths, reading, notes)
    table.attrs["text_columns"] = list(dict.fromkeys(columns))
    notes.warn_of_counts()
    return table


def read_table(paths: Iterable[StrPath], options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """Like `read_messages`, for a caller that tells the user of the notes itself."""
    sources = list_sources(paths, notes)
    tables = [_table(batch) for path in sources for batch in read_batches(path, options, notes)]
    if tables:
        return pd.concat(tables, ignore_index=True).fillna("")
    if options.labels == "required" or notes.counts[EMPTY_NOTE] == len(sources):
        named = ", ".join(sources[:3]) or "the list of files"
        raise InputError(f"{named} holds no messages; check that it is the right file")
    return pd.DataFrame({"source": [], "row": [], "text": []}).astype(_TYPES)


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
        named = zip(fields["label"], others.pop("category", fields["label"]), strict=True)
        if any(categories := list(starmap(cache(labels.category), named))):
            fields["category"] = categories
        fields["label"] = ["spam" if spam else "ham" for spam in meanings]
    fields |= {name: others[name] for name in DESCRIPTIONS if name in others}
    return pd.DataFrame({"source": batch.source, "row": batch.rows, "text": texts, **fields})
