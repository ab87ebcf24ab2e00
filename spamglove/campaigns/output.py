"""Write the tables of campaigns as CSV, as JSON Lines, or for a person at a terminal."""

import json
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from spamglove.classify.cells import Cells
from spamglove.classify.output import Column, csv_header, to_csv, to_json_lines
from spamglove.messages.arrow import as_texts
from spamglove.messages.terminal import printable_lines
from spamglove.text.texts import Texts

_ROWS_AT_ONCE = 20_000
_MOST_IN_A_CELL = 100  # a spreadsheet cannot hold much more
_NAMED_AT_A_TERMINAL = 3


def as_records(table: pa.Table, format: str) -> Iterator[bytes]:
    """The bytes of a `csv` or `jsonl` file."""
    if format == "csv":
        yield csv_header(table.column_names)
    write, of_lists = (to_csv, _csv_lists) if format == "csv" else (to_json_lines, _json_lists)
    for batch in table.to_batches(_ROWS_AT_ONCE):
        yield write({name: _column(batch[name], of_lists) for name in table.column_names})


def as_terminal_table(campaigns: pa.Table) -> bytes:
    """A line for each campaign, with its senders, domains and dates below it."""
    header = "messages  label  category   "
    lines = [f"{header}example"]
    for record in campaigns.to_pylist():
        verdict = f"{record['label']:<5}  {record['category']:<9}"
        lines.append(f"{record['messages']:>8,}  {verdict}  {record['example']}")
        facts = {
            name: _first_few(record[name], _NAMED_AT_A_TERMINAL) for name in ("senders", "domains")
        }
        facts["dates"] = " to ".join(dict.fromkeys([record["first"], record["last"]]))
        lines += (f"{' ' * len(header)}{name}: {fact}" for name, fact in facts.items() if fact)
    return printable_lines(lines)


def _first_few(values: list[str], most: int) -> str:
    more = len(values) - most
    return ", ".join(values[:most]) + (f" and {more:,} more" if more > 0 else "")


def _column(array: pa.Array, of_lists: Callable[[list[list[str]]], Column]) -> Column:
    if pa.types.is_integer(array.type):
        return np.asarray(array)
    return of_lists(array.to_pylist()) if pa.types.is_large_list(array.type) else as_texts(array)


def _csv_lists(lists: list[list[str]]) -> Column:
    return [_first_few(values, _MOST_IN_A_CELL) for values in lists]


def _json_lists(lists: list[list[str]]) -> Column:
    return Cells.of(Texts.of(json.dumps(values) if values else "[]" for values in lists))
