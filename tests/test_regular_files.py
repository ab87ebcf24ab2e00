"""Regular files go through pyarrow. For any file, the result is that of the plain readers."""

import csv
import io
import json
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamglove import InputError, read_messages
from spamglove.messages import decoding, delimited, grid, json_files
from spamglove.messages.read import read_source
from spamglove.messages.regular_csv import regular_rows
from spamglove.messages.regular_json import regular_objects
from spamglove.messages.source import Notes, ReadOptions, Source
from tests.files import write

PIECES = [*",;\t\"\n' =", "\r\n", "\ufeff", "\xa0", "\0", "ham", "spam", "12", "é😀", "see you"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
VALUES = ['"hi"', '""', '"\\ud83d"', '"\\ude00"', '"2027-01-02"', "7", "1.50", "null", "true", "[]"]
KEYS = ["text", "from", "sender", "date", "id", "address", "type"]


def reading(name, content, least_for_pyarrow, chunk_bytes, is_stream=False):
    """Every record and note, or the error."""
    notes = Notes()
    source = Source(name, ReadOptions(encoding="utf-8", keep_columns=True), notes, is_stream)
    with (
        mock.patch.multiple(decoding, LEAST_FOR_PYARROW=least_for_pyarrow, CHUNK_BYTES=chunk_bytes),
        mock.patch.object(delimited, "LEAST_FOR_PYARROW", least_for_pyarrow),
        mock.patch.object(json_files, "LEAST_FOR_PYARROW", least_for_pyarrow),
        mock.patch.object(grid, "_HEAD_ROWS", 3),
    ):
        try:
            batches = list(read_source(io.BytesIO(content.encode()), source))
        except InputError as error:
            return str(error)
    records = [
        (row, batch.texts[i], batch.faults.get(i), {k: v[i] for k, v in columns.items()})
        for batch in batches
        for columns in [batch.fields | batch.others]
        for i, row in enumerate(batch.rows.tolist())
    ]
    return records, +notes.counts


def assert_read_alike(name, content, chunk_bytes, is_stream=False):
    fast, plain = (reading(name, content, n, chunk_bytes, is_stream) for n in (1, 10**9))
    assert fast == plain


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from(["+15555550100", "", "ham"]), TEXT, st.integers(0, 9))),
    st.sampled_from(",;\t"),
    st.sampled_from([70, 100, 10_000]),
)
def test_delimited_files(rows, separator, chunk_bytes):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator)
    writer.writerows([("sender", "text"), *[("Bank", "pay now")] * 3])
    for sender, text, chance in rows:
        if chance:
            writer.writerow([sender, text])
        else:  # as a careless program writes it
            content.write(f"{sender}{separator}{text}\n")
    assert_read_alike("a.csv", content.getvalue(), chunk_bytes)


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=2),
            st.sampled_from([*["\n"] * 12, "", "\n\n", ",\n"]),
        ),
        max_size=8,
    ),
    st.sampled_from([60, 10_000]),
    st.booleans(),
)
def test_json_lines(objects, chunk_bytes, is_stream):
    content = '{"text": "hello"}\n' * 20
    for members, ending in objects:
        pairs = (f'"{key}": {value}' for key, value in ({"text": '"you"'} | members).items())
        content += "{" + ", ".join(pairs) + "}" + ending
    assert_read_alike("a.jsonl", content, chunk_bytes, is_stream)


def test_regular_rows_stop_before_a_row_that_goes_on():
    found = regular_rows(b'1,"say ""hi"""\n2,"two\nlines"\n3,"cut\n', ",", quoted=True)
    assert found.columns.rows() == [["1", 'say "hi"'], ["2", "two\nlines"]]
    assert (found.size, found.lines) == (29, 3)


@pytest.mark.parametrize(
    "chunk", [b'1,"a" b\n', b'1,a"b"\n', b"1,a\n2,b,c\n", b'"open\n', b"," * 99 + b"\n" * 99]
)
def test_irregular_rows_are_left_to_the_csv_module(chunk):
    assert regular_rows(chunk, ",", quoted=True) is None


def test_regular_objects_keep_a_date_as_it_is_written():
    found = regular_objects(b'{"date": "2027-01-02", "n": 7}\n{"date": null, "n": -1}\n')
    assert (list(found.texts("date")), list(found.texts("n"))) == (["2027-01-02", ""], ["7", "-1"])


def test_a_fault_far_into_a_large_file_names_its_line():
    rows = ['ham,"see you\nat home"'] * 100_000
    rows[90_000] = 'ham,"so" it goes'
    with pytest.raises(InputError, match=r"a\.csv, line 180002: a quote"):
        read_messages(write("a.csv", "\n".join(["label,text", *rows])))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_a_large_file_comes_back_whole(uci, suffix):
    table = pd.concat([uci[["label", "text"]]] * 6, ignore_index=True)
    table["text"] += ["", '\n"é😀"', ", no"] * (len(table) // 3)
    if suffix == "parquet":
        table.to_parquet("a.parquet")
    elif suffix == "jsonl":
        write("a.jsonl", "\n".join(map(json.dumps, table.to_dict("records"))))
    else:
        table.to_csv(f"a.{suffix}", sep="," if suffix == "csv" else "\t", index=False)
    read = read_messages(f"a.{suffix}")
    assert read[["label", "text"]].to_numpy().tolist() == table.to_numpy().tolist()
    assert read["row"].tolist() == list(range(1, len(table) + 1))
