"""A batch of messages and its verdicts as output records, for the command line and the server."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spamglove.choices import OUTCOMES
from spamglove.classify.explanations import explanations_json
from spamglove.classify.output import Column, csv_header, to_csv, to_json_lines
from spamglove.classify.terminal_table import TABLE_HEADER, to_table
from spamglove.corrections.overrides import NEAR_COPY, CorrectedScorer
from spamglove.errors import InputError
from spamglove.messages.formulas import VERDICT_NAMES
from spamglove.messages.read import Batch
from spamglove.model.explain import Explanations
from spamglove.model.scorer import Scored, Scorer
from spamglove.model.verdicts import LAST_FIELDS, Choices

_RESERVED_NAMES = (*VERDICT_NAMES, "explanation", "sender", "date", *LAST_FIELDS)


@dataclass(frozen=True)
class Layout:
    """What to write. CSV needs `input_names`, the input's columns, before the first record."""

    format: str
    keep_columns: bool = False
    explain: bool = False
    only: tuple[str, ...] = ()
    name_sources: bool = False  # in a table
    input_names: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The columns of CSV, in order."""
        explanation = ["explanation"] if self.explain else []
        return [*VERDICT_NAMES, *explanation, *self.input_names, *LAST_FIELDS]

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
    """The sender, date and contact and, if wanted, the other columns, renamed where names clash."""
    columns: dict[str, Column] = dict(batch.fields)
    if keep_columns:
        for name, values in batch.others.items():
            while name.lower() in _RESERVED_NAMES or name in columns:
                name = f"input_{name}"
            columns[name] = values
    return columns


def render(corrected: CorrectedScorer, layout: Layout, batch: Batch) -> Rendered:
    """Classify a batch, and write its records."""
    return write_records(corrected.scorer, layout, batch, score_messages(corrected, batch))


def score_messages(corrected: CorrectedScorer, batch: Batch) -> Scored:
    """Classify a batch, apart from the records that could not be read."""
    readable = batch.texts.shortened(list(batch.faults))
    scored = corrected.score_batch(readable, batch.fields.get("sender"))
    for row, reason in batch.faults.items():
        scored.verdicts.leave_unscored(row, reason)
    return scored


def write_records(scorer: Scorer, layout: Layout, batch: Batch, scored: Scored) -> Rendered:
    """The records of a batch that has been scored."""
    verdicts = scored.verdicts
    outcomes = np.where(verdicts.unsure, OUTCOMES.index("unsure"), verdicts.spam)
    tally = Counter(dict(zip(OUTCOMES, np.bincount(outcomes, minlength=3).tolist(), strict=True)))
    reasons = verdicts.decided_by.values()
    tally.update(NEAR_COPY if reason.startswith(NEAR_COPY) else reason for reason in reasons)
    columns: dict[str, Column] = {
        "source": Choices([batch.source], np.zeros(len(batch.rows), np.int32)),
        "row": batch.rows,
        "text": batch.shown_texts(),
        **verdicts.fields(),
    }
    if layout.explain:
        explained = Explanations(scorer, scored)
        is_json = layout.format == "jsonl"
        columns["explanation"] = explanations_json(explained) if is_json else explained.reasons()
    columns |= input_columns(batch, layout.keep_columns)
    columns |= {name: columns.pop(name) for name in LAST_FIELDS}
    keep = np.isin(OUTCOMES, layout.only)[outcomes] if layout.only else None
    if layout.format == "table":
        data = to_table(columns, keep, batch.source if layout.name_sources else None)
    elif layout.format == "jsonl":
        data = to_json_lines(columns, keep)
    else:
        data = to_csv(_under_header(columns, layout, batch, tally), keep)
    return Rendered(data, tally, batch.bytes_read)


def _under_header(
    columns: dict[str, Column], layout: Layout, batch: Batch, tally: Counter[str]
) -> dict[str, Column]:
    """The columns in the header's order, with empty ones for those that this batch lacks."""
    empty = Choices([""], np.zeros(len(batch.rows), np.int32))
    ordered = {name: columns.get(name, empty) for name in layout.names}
    for late in [name for name in columns if name not in ordered]:
        if layout.keep_columns:
            raise InputError(
                f"{batch.source}: the column {late!r} first appears after row "
                f"{batch.rows[0] - 1:,}, too late for a CSV header; use --format jsonl"
            )
        tally[f"rows whose {late} came too late for the CSV header"] += len(batch.rows)
    return ordered
