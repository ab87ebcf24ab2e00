"""In every format, the messages that go in come out, or an error names the place."""

import csv
import gzip
import io
import json
import re
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spamglove import InputError, read_messages
from spamglove.messages.formats import BY_SUFFIX
from tests.files import rows_of, texts_of, write

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PIECES = [*",;\t|\"\n' {}[]<&\\", "text", "SMS", "label", "sender", "ham", "spam", "1", "é😀", "hi"]
# A line of nothing but separators is how spreadsheets save an empty row.
TEXTS = st.lists(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6)
    .map("".join)
    .filter(lambda text: text.strip(",;|\t\n ")),
    min_size=1,
    max_size=6,
)


def delimited(separator, columns):
    def save(texts):
        content = io.StringIO()
        cells = {"sender": "+15555550100", "label": "ham", "date": "2027-01-02"}
        rows = [[cells.get(name, text) for name in columns] for text in texts]
        csv.writer(content, delimiter=separator).writerows([columns, *rows])
        return write("a.tsv" if separator == "\t" else "a.csv", content.getvalue())

    return save


def backup(texts):
    messages = "".join(f'<sms address="1" type="1" body={quoteattr(text)}/>' for text in texts)
    return write("a.xml", f"<smses>{messages}</smses>")


def export(texts):
    with zipfile.ZipFile("a.zip", "w") as archive:
        records = ({"address": "1", "type": "1", "body": text} for text in texts)
        archive.writestr("messages.ndjson", "\n".join(map(json.dumps, records)))
    return "a.zip"


def workbook(texts):
    book = openpyxl.Workbook()
    for text in ["text", *texts]:
        book.active.append([text])
    book.save("a.xlsx")
    return "a.xlsx"


def comes_out(save, texts):
    name = save(texts)
    try:
        assert list(read_messages(name, labelled=False)["text"]) == texts
    except InputError as error:
        assert re.match(rf"{name}, (line|row) \d", str(error))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("columns", ["text", "label text", "sender text date", "text sender"])
@settings(max_examples=60)
@given(TEXTS)
def test_delimited_files(separator, columns, texts):
    # Such a cell is byte for byte two rows with a stray quote each, and is read as those.
    assume(separator != "\t" or not any("\t" in text and "\n" in text for text in texts))
    comes_out(delimited(separator, columns.split()), texts)


@pytest.mark.parametrize(
    "save",
    [
        backup,
        export,
        lambda texts: write("a.json", json.dumps(texts)),
        lambda texts: write("a.json", json.dumps({"text": texts}, indent=1)),
        lambda texts: write("a.json", json.dumps([{"text": text} for text in texts], indent=1)),
        lambda texts: write("a.jsonl", "\n".join(map(json.dumps, texts))),
        lambda texts: write("a.jsonl", "\n".join(json.dumps({"sms": text}) for text in texts)),
        lambda texts: write("a.xml.gz", gzip.compress(Path(backup(texts)).read_bytes())),
    ],
)
@given(TEXTS)
def test_structured_files(save, texts):
    assert list(read_messages(save(texts), labelled=False)["text"]) == texts


@pytest.mark.parametrize(
    "save", [workbook, lambda texts: pd.DataFrame({"text": texts}).to_parquet("a") or "a"]
)
@settings(max_examples=8)
@given(st.lists(TEXTS, min_size=5, max_size=10))
def test_binary_files(save, lists):
    texts = [text for texts in lists for text in texts]
    assert list(read_messages(save(texts), labelled=False)["text"]) == texts


@given(TEXTS)
def test_plain_lines(texts):
    lines = [text.replace("\n", " ") for text in texts]
    assert texts_of("a.txt", "\n".join(lines), format="lines") == lines
    assert texts_of("a.txt", "\n".join(["hello", "you", *lines, *["there"] * 6]))[2:-6] == lines


@given(TEXTS)
def test_a_tsv_without_quoting(texts):
    rows = [*[("ham", '"so')] * 6, *(("spam", text.replace("\n", " ")) for text in texts)]
    assume(not any("\t" in text for _, text in rows))
    assert rows_of("a.tsv", "\n".join(map("\t".join, rows))) == rows


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ham", "spam"]),
            st.text(st.characters(codec="utf-8", exclude_characters="\r\0")),
        ),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
)
def test_any_characters(rows, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("label", "text"), *rows])
    assert rows_of("a.csv", content.getvalue()) == rows


@given(
    st.one_of(
        st.binary(),
        st.lists(st.sampled_from([*PIECES, ":", '"text"', "<smses>", "<sms ", "/>"])).map("".join),
    ),
    st.sampled_from([*BY_SUFFIX, ".txt", ".gz", ".xz", ".bz2"]),
    st.booleans(),
)
def test_any_bytes_give_messages_or_a_clear_error(content, suffix, labelled):
    try:
        assert "text" in read_messages(write(f"a{suffix}", content), labelled=labelled)
    except InputError as error:
        assert f"a{suffix}" in str(error)
