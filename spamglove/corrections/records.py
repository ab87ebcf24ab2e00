"""A batch of messages and its verdicts as output records, for the command line and the server."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spamglove.corrections.layer import Judge
from spamglove.errors import InputError
from spamglove.messages.limits import LONGEST_MESSAGE
from spamglove.messages.output import Choices, Column, RawJson, csv_header, to_csv, to_json_lines
from spamglove.messages.read import Batch
from spamglove.messages.terminal import printable
from spamglove.scoring.explain import explain
from spamglove.scoring.scorer import Verdicts
from spamglove.text.texts import Texts

OUTCOMES = ("ham", "spam", "unsure")
_OWN_NAMES = ("source", "row", "text", "label", "score", "unsure", "decided_by", "explanation")
SCORE_DECIMALS = 6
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
    def header(self) -> bytes:
        """What comes before the first record."""
        if self.format == "csv":
            return csv_header([*_OWN_NAMES[: 7 + self.explain], *self.input_names])
        return f"{'row':>7}  {'verdict':<13}  score  text\n".encode() * (self.format == "table")


class Rendered(NamedTuple):
    """A batch's records, and the number of its messages with each outcome and reason."""

    data: bytes
    tally: Counter[str]
    bytes_read: int


def input_columns(batch: Batch, keep_columns: bool) -> dict[str, Column]:
    """The sender and the date and, if wanted, the other columns, renamed where names clash."""
    columns: dict[str, Column] = dict(batch.fields)
    for name, values in batch.others.items() if keep_columns else ():
        while name.lower() in (*_OWN_NAMES, "sender", "date") or name in columns:
            name = f"input_{name}"
        columns[name] = values
    return columns


def verdict_columns(verdicts: Verdicts) -> dict[str, Column]:
    """`label`, `score`, `unsure` and `decided_by`."""
    reasons = ["", *set(verdicts.decided_by.values())]
    codes = np.zeros(len(verdicts.spam), np.int32)
    codes[list(verdicts.decided_by)] = list(map(reasons.index, verdicts.decided_by.values()))
    return {
        "label": Choices(OUTCOMES, verdicts.spam),
        "score": verdicts.scores.round(SCORE_DECIMALS),
        "unsure": verdicts.unsure,
        "decided_by": Choices(reasons, codes),
    }


def render(judge: Judge, layout: Layout, batch: Batch) -> Rendered:
    """Classify a batch, and write its records."""
    verdicts, tokens = judge(batch.texts, batch.fields.get("sender"))
    outcomes = np.where(verdicts.unsure, OUTCOMES.index("unsure"), verdicts.spam)
    keep = outcomes == OUTCOMES.index(layout.only) if layout.only else None
    tally = Counter(dict(zip(OUTCOMES, np.bincount(outcomes, minlength=3).tolist(), strict=True)))
    tally.update(verdicts.decided_by.values())
    too_long = np.flatnonzero(batch.texts.sizes > LONGEST_MESSAGE).tolist()
    texts = batch.texts.shortened(too_long, _SHOWN_OF_TOO_LONG)
    explanations = explain(judge.scorer, texts, tokens) if layout.explain else []
    if layout.format == "table":
        title = f"{printable(batch.source)}:\n".encode(errors="replace") * layout.name_sources
        table = _table(batch, texts, verdicts, list(map(str, explanations)), keep)
        return Rendered(table and title + table, tally, batch.bytes_read)
    source = Choices([batch.source], np.zeros(len(texts), np.int32))
    columns = {"source": source, "row": batch.rows, "text": texts, **verdict_columns(verdicts)}
    inputs = input_columns(batch, layout.keep_columns)
    if layout.format == "jsonl":
        if explanations:
            columns["explanation"] = RawJson(
                json.dumps(e, default=vars, ensure_ascii=False) for e in explanations
            )
        return Rendered(to_json_lines(columns | inputs, keep), tally, batch.bytes_read)
    if late := [name for name in inputs if name not in layout.input_names]:
        raise InputError(
            f"{batch.source}: the column {late[0]!r} first appears after row "
            f"{batch.rows[0] - 1:,}, too late for a CSV header; use --format jsonl"
        )
    if explanations:
        columns["explanation"] = list(map(str, explanations))
    columns |= {name: inputs.get(name) or [""] * len(texts) for name in layout.input_names}
    return Rendered(to_csv(columns, keep), tally, batch.bytes_read)


def _table(
    batch: Batch, texts: Texts, verdicts: Verdicts, explanations: list[str], keep: np.ndarray | None
) -> bytes:
    lines, labels, senders = [], verdicts.labels, batch.fields.get("sender")
    for i in range(len(texts)) if keep is None else np.flatnonzero(keep).tolist():
        verdict = labels[i] + " (unsure)" * bool(verdicts.unsure[i])
        text = f"[{senders[i]}] {texts[i]}" if senders and senders[i] else texts[i]
        lines.append(f"{batch.rows[i]:>7}  {verdict:<13}  {verdicts.scores[i]:.3f}  {text}")
        if reason := verdicts.decided_by.get(i):
            lines.append(f"{'':31}decided by: {reason}")
        if explanations:
            lines.append(f"{'':31}{explanations[i]}")
    return "".join(printable(line.replace("\n", " ⏎ ")) + "\n" for line in lines).encode(
        errors="replace"
    )
