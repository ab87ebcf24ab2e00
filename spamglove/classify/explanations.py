"""Explanations as JSON, with the fields of `Explanation`, and no object made for a token."""

import json

import numpy as np

from spamglove.classify.cells import Cells, decimal_cells, joined
from spamglove.classify.output import Column, to_json_lines
from spamglove.model.explain import Explanations
from spamglove.text.texts import Texts

_DECIMALS = 12


def explanations_json(explained: Explanations) -> Cells:
    """One object for each message."""
    data, (starts, ends) = np.frombuffer(explained.texts.data, np.uint8), explained.byte_spans.T
    pieces = joined([Cells(data, starts.copy(), ends - starts)], [""])
    notes, note_codes = explained.notes()
    first_characters, last_characters = explained.character_spans().T
    tokens = {
        "text": Texts(pieces, np.append(0, np.cumsum(ends - starts))),
        "start": first_characters,
        "end": last_characters,
        "contribution": decimal_cells(explained.contributions, _DECIMALS),
        "notes": Cells.of(Texts.of(map(json.dumps, notes))).take(note_codes),
    }
    messages: dict[str, Column] = {
        "margin": decimal_cells(explained.margins, _DECIMALS),
        "baseline": decimal_cells(explained.baselines, _DECIMALS),
        "evidence": _arrays(to_json_lines(tokens), explained.bounds),
        "reason": explained.reasons(),
    }
    return Cells.of(Texts.of_lines(to_json_lines(messages)))


def _arrays(lines: bytes, bounds: np.ndarray) -> Cells:
    """The lines from `bounds[i]` up to `bounds[i + 1]` as one JSON array, for each `i`."""
    data = np.frombuffer(lines, np.uint8).copy()
    line_ends = np.flatnonzero(data == ord("\n"))
    data[line_ends] = ord(",")
    data.flags.writeable = False
    starts = np.append(0, line_ends + 1)[bounds]
    items = Cells(data, starts[:-1], np.maximum(np.diff(starts) - len(","), 0))
    offsets = np.append(0, np.cumsum(items.sizes + len("[]")))
    return Cells.of(Texts(joined([items], ["]"], "["), offsets))
