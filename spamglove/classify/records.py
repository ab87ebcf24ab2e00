"""A batch of messages and its verdicts as output records, for the command line and the server."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spamglove.choices import OUTCOMES
from spamglove.classify.output import Column, RawJson, csv_header, to_csv, to_json_lines
from spamglove.classify.terminal_table import TABLE_HEADER, to_table
from spamglove.corrections.overrides import CorrectedScorer
from spamglove.errors import InputError
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.messages.read import Batch
from spamglove.model.explain import Explanation, explain
from spamglove.model.verdicts import LAST_FIELDS, Choices

_LEADING_NAMES = ("source", "row", "text", "label", "score", "unsure", "decided_by")
_RESERVED_NAMES = (*_LEADING_NAMES, "explanation", "sender", "date", *LAST_FIELDS)
_SHOWN_OF_TOO_LONG = 200


@dataclass(frozen=True)
class Layout:
    """What to write. CSV needs `input_names`, the input's columns, before the first record."""

    format: str
    keep_columns: bool = False
    explain: bool = False
    only: str | None = None
    name_sources: bool = False  # in a table
    input_names: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The columns of CSV, in order."""
        explanation = ["explanation"] if self.explain else []
        return [*_LEADING_NAMES, *explanation, *self.input_names, *LAST_FIELDS]

    @property
    def header(self) -> bytes:
        """What comes before the first record."""
        if self.format == "csv":
            return csv_header(self.names)
        return TABLE_HEADER if self.format == "table" else b""


class Rendered(NamedTuple):
    """A batch's records, and the number of its messages with each outcome and reason."""

    data: bytes
    tally: Counter[str]
    bytes_read: int


def input_columns(batch: Batch, keep_columns: bool) -> dict[str, Column]:
    """The sender and the date and, if wanted, the other columns, renamed where names clash."""
    columns: dict[str, Column] = dict(batch.fields)
    if keep_columns:
        for name, values in batch.others.items():
            while name.lower() in _RESERVED_NAMES or name in columns:
                name = f"input_{name}"
            columns[name] = values
    return columns


def render(corrected: CorrectedScorer, layout: Layout, batch: Batch) -> Rendered:
    """Classify a batch, and write its records."""
    scored = corrected.score_batch(batch.texts, batch.fields.get("sender"))
    verdicts = scored.verdicts
    outcomes = np.where(verdicts.unsure, OUTCOMES.index("unsure"), verdicts.spam)
    tally = Counter(dict(zip(OUTCOMES, np.bincount(outcomes, minlength=3).tolist(), strict=True)))
    tally.update(verdicts.decided_by.values())
    too_long = np.flatnonzero(batch.texts.sizes > LONGEST_MESSAGE).tolist()
    columns: dict[str, Column] = {
        "source": Choices([batch.source], np.zeros(len(batch.rows), np.int32)),
        "row": batch.rows,
        "text": batch.texts.shortened(too_long, _SHOWN_OF_TOO_LONG),
        **verdicts.fields(),
    }
    if layout.explain:
        columns["explanation"] = _explanations(explain(corrected.scorer, scored), layout.format)
    columns |= input_columns(batch, layout.keep_columns)
    columns |= {name: columns.pop(name) for name in LAST_FIELDS}
    keep = outcomes == OUTCOMES.index(layout.only) if layout.only else None
    if layout.format == "table":
        data = to_table(columns, keep, batch.source if layout.name_sources else None)
    elif layout.format == "jsonl":
        data = to_json_lines(columns, keep)
    else:
        data = to_csv(_under_header(columns, layout.names, batch), keep)
    return Rendered(data, tally, batch.bytes_read)


def _explanations(explanations: list[Explanation], format: str) -> Column:
    if format == "jsonl":
        return RawJson(json.dumps(item, default=vars, ensure_ascii=False) for item in explanations)
    return list(map(str, explanations))


def _under_header(columns: dict[str, Column], names: list[str], batch: Batch) -> dict[str, Column]:
    """The columns in the header's order, with empty ones for those that this batch lacks."""
    if late := [name for name in columns if name not in names]:
        raise InputError(
            f"{batch.source}: the column {late[0]!r} first appears after row "
            f"{batch.rows[0] - 1:,}, too late for a CSV header; use --format jsonl"
        )
    empty = Choices([""], np.zeros(len(batch.rows), np.int32))
    return {name: columns.get(name, empty) for name in names}
