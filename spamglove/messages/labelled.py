"""Message files as pandas tables."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from spamglove.errors import InputError
from spamglove.files import StrPath
from spamglove.messages import labels
from spamglove.messages.arrow import as_array
from spamglove.messages.columns import plain_name
from spamglove.messages.folders import list_sources
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.messages.read import (
    DESCRIPTIONS,
    UNLABELLED_NOTE,
    Batch,
    check_not_empty,
    no_messages,
    read_batches,
)
from spamglove.messages.source import Notes, ReadOptions
from spamglove.threads import keep_freed_memory

_TYPES = {"source": str, "row": int, "text": str}


def read_messages(*paths: StrPath, labelled: bool = True, **options: Any) -> pd.DataFrame:
    """Read files or folders into the columns `source`, `row`, `text` and `label`.

    `label` is `spam` or `ham`. Where a file names categories, they are in `category`.
    `sender`, `date`, `contact`, `kind`, `country`, `language` and `pair` are kept where given.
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
    keep_freed_memory()
    sources = list_sources(paths, notes)
    tables = [_table(batch) for path in sources for batch in read_batches(path, options, notes)]
    if tables:
        whole = pa.concat_tables(tables, promote_options="default")
        filled = [column.fill_null("") if column.null_count else column for column in whole.columns]
        return pa.table(filled, whole.column_names).to_pandas(use_threads=False)
    if notes.counts[UNLABELLED_NOTE]:
        raise InputError(f"{sources[0]}: the column 'label' is not filled in; {labels.ADVICE}")
    if options.labels == "required":
        raise no_messages(sources)
    check_not_empty(sources, notes)
    return pd.DataFrame({"source": [], "row": [], "text": []}).astype(_TYPES)


def _table(batch: Batch) -> pa.Table:
    if batch.texts.sizes.max() > LONGEST_MESSAGE:
        problem = f"the message is over the limit of {LONGEST_MESSAGE:,} bytes"
        raise _refusal(batch, int(batch.texts.sizes.argmax()), f"{problem}; remove or shorten it")
    others = {plain_name(name): column for name, column in batch.others.items()}
    source = pa.repeat(as_array([batch.source])[0], len(batch.rows))
    columns = {"source": source, "row": batch.rows, "text": as_array(batch.texts)}
    columns |= {name: as_array(column) for name, column in batch.fields.items()}
    if "label" in columns:
        columns |= _meanings(batch, columns["label"], others.pop("category", None))
    columns |= {name: as_array(others[name]) for name in DESCRIPTIONS if name in others}
    return pa.table(columns)


def _meanings(
    batch: Batch, written: pa.Array, refinements: Sequence[str] | None
) -> dict[str, pa.Array]:
    """The column `label` and, if any is named, `category`. Each spelling is looked at once."""
    encoded = written.dictionary_encode()
    spellings, codes = encoded.dictionary.to_pylist(), encoded.indices
    sides = list(map(labels.is_spam, spellings))
    if None in sides:
        unknown = sides.index(None)
        problem = f"{spellings[unknown][:40]!r} is not a label; {labels.ADVICE}"
        if not spellings[unknown].strip():
            problem += ", or remove the rows without one"
        raise _refusal(batch, codes.to_pylist().index(unknown), problem)
    columns = {"label": as_array(["spam" if spam else "ham" for spam in sides]).take(codes)}
    categories = list(map(labels.category, spellings))
    if refinements is not None:
        pairs = list(zip(written.to_pylist(), refinements, strict=True))
        category_of = {pair: labels.category(*pair) for pair in set(pairs)}
        categories, codes = [category_of[pair] for pair in pairs], np.arange(len(pairs))
    if any(categories):
        columns["category"] = as_array(categories).take(codes)
    return columns


def _refusal(batch: Batch, index: int, problem: str) -> InputError:
    return InputError(f"{batch.source}, row {batch.rows[index]:,}: {problem}")
