"""The writers, against Python's own csv and json."""

import csv
import io
import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spamglove.classify.cells import decimal_cells, joined
from spamglove.classify.output import to_csv, to_json_lines
from spamglove.messages.formulas import restored
from spamglove.model.verdicts import Choices

ROWS = st.lists(
    st.tuples(st.text(st.characters(codec="utf-8")), st.integers(0, 10**12), st.booleans())
)


def columns_of(rows):
    truths = np.array([row[2] for row in rows], bool)
    return {
        "text": [row[0] for row in rows],
        "row": np.array([row[1] for row in rows], np.int64),
        "unsure": truths,
        "label": Choices(['"ham"', "spam"], truths),
    }


@given(ROWS)
def test_json_lines_hold_every_value(rows):
    lines = to_json_lines(columns_of(rows)).split(b"\n")[:-1]
    expected = [[*row, "spam" if row[2] else '"ham"'] for row in rows]
    assert [list(json.loads(line).values()) for line in lines] == expected


@given(ROWS)
def test_csv_holds_the_rows_that_are_kept(rows):
    columns = columns_of(rows)
    written = csv.reader(io.StringIO(to_csv(columns, columns["unsure"]).decode(), newline=""))
    expected = [[text, str(number), "true", "spam"] for text, number, kept in rows if kept]
    assert [[restored(text), *rest] for text, *rest in written] == expected


def test_numbers_are_rounded_and_lose_their_last_zeros():
    numbers = np.array([0, 1, 0.5, 0.0000014, 0.9999996, 10.25, -0.03, -1e-9, np.nan])
    written = joined([decimal_cells(numbers, 6, "null")], [" "]).decode().split()
    assert written == ["0", "1", "0.5", "0.000001", "1", "10.25", "-0.03", "0", "null"]
