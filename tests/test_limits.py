"""No small file takes much memory or time."""

import gzip
import json
import zipfile

import openpyxl
import pytest

from spamglove import InputError, read_messages
from spamglove.threads import available_threads
from tests.files import repeating_parquet, texts_of, write


def workbook_with_a_far_cell(place):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active[place] = "text", "hi", "x"
    book.save("a.xlsx")
    return "a.xlsx"


def repeating_workbook():
    book = openpyxl.Workbook()
    for text in ["text", *["a" * 30_000] * 5000]:
        book.active.append([text])
    book.save("a.xlsx")
    return "a.xlsx"


def archive(content, method):
    with zipfile.ZipFile("a.zip", "w", method) as packed:
        packed.writestr("a.csv", content)
    return "a.zip"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (repeating_parquet, "MB of memory"),
        (lambda: workbook_with_a_far_cell("AZ1048576"), "far-off cells"),
        (lambda: workbook_with_a_far_cell("XFD1048576"), "(far-off cells|limit)"),
        (repeating_workbook, "200 times its size"),
        (lambda: archive(b"a" * 60_000_000, zipfile.ZIP_DEFLATED), "200 times its size"),
        (lambda: archive(b"a", zipfile.ZIP_BZIP2), "unpack it"),
        (lambda: write("a.json.gz", gzip.compress(b"[" + b"{}," * 9_000_000)), "too short"),
        (lambda: write("a.xml", "<smses>" + "<a>" * 1000), "nested"),
        (lambda: write("a.csv", "text" + ",c" * 40_000 + "\nhi\n"), "over 2,000 columns"),
        (
            lambda: write(
                "a.jsonl", "\n".join(json.dumps({"text": "a", n: 1}) for n in range(9000))
            ),
            "over 2,000 columns or keys",
        ),
    ],
)
def test_a_small_file_that_asks_for_much_is_refused(make, message):
    with pytest.raises(InputError, match=f"a\\..*{message}"):
        read_messages(make(), labelled=False)


def test_short_rows_under_a_wide_header_are_not_padded():
    assert len(texts_of("a.csv", "text" + ",c" * 1999 + "\n" + "hi\n" * 200_000)) == 200_000


def test_threads_keep_to_a_containers_quota(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # joblib takes the least of this and the quota
    assert available_threads() == 1
