import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import InputError, read_messages
from spamglove.messages.formats import BY_SUFFIX

pytestmark = pytest.mark.filterwarnings("ignore:.*(skipped|joined).*:UserWarning")

ROWS = [
    ("ham", 'Café at 5, "ok"?'),
    ("spam", "Win £900; call now"),
    ("ham", "NA"),
    ("ham", "007"),
    ("ham", "null"),
]
TABLE = pd.DataFrame(ROWS, columns=["label", "text"])


def write(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def rows_of(name, content=None, **options):
    table = read_messages(name if content is None else write(name, content), **options)
    return list(zip(table["label"], table["text"], strict=True))


def texts_of(name, content, **options):
    return list(read_messages(write(name, content), labelled=False, **options)["text"])


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_separators_encodings_and_line_endings(separator, encoding, ending):
    assert (
        rows_of(
            "a.csv",
            TABLE.to_csv(sep=separator, index=False, lineterminator=ending).encode(encoding),
        )
        == ROWS
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Messages\n\n" + text,
        lambda text: "Exported on,2024-05-01\n,\n" + text,
        lambda text: "sep=,\n" + text,
        lambda text: text.replace("\n", "\n\n , \n"),
        lambda text: text.replace("label,text", " CATEGORY , Message "),
        lambda text: text.replace("label,text", "Kategorie,Nachricht"),
        lambda text: text.replace("label,text\n", ""),
        lambda text: text.replace("label,text\n", "My export\n"),
        lambda text: text.replace("ham,", "0,").replace("spam,", "1,").replace("label", "spam"),
        lambda text: text.replace("ham,", "Legitimate,").replace("spam,", "SMISHING,"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.replace("am,", "am, ").replace("label,", "label, "),
    ],
)
def test_files_as_people_save_them(change):
    assert rows_of("a.CSV", change(TABLE.to_csv(index=False))) == ROWS


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.xlsx", lambda name: TABLE.to_excel(name, startrow=2)),
        ("a.parquet", TABLE.to_parquet),
        ("a.csv.gz", TABLE.to_csv),
        ("a.json", TABLE.to_json),
        ("a.json", lambda name: TABLE.to_json(name, orient="records", indent=1)),
        ("a.json", lambda name: TABLE.to_json(name, orient="records", lines=True)),
        (
            "a.json",
            lambda name: write(name, json.dumps({"v": 1, "messages": TABLE.to_dict("records")})),
        ),
        ("a.jsonl", lambda name: TABLE.to_json(name, orient="records", lines=True)),
        (
            "no-suffix",
            lambda name: write(name, "".join(f"{label}\t{text}\n" for label, text in ROWS)),
        ),
    ],
)
def test_formats(name, save):
    save(name)
    assert rows_of(name) == ROWS


def test_plain_lines_keep_commas_and_quotes_and_their_line_numbers():
    with pytest.warns(UserWarning, match="empty rows skipped: 2"):
        table = read_messages(write("a.txt", 'text\n"a, b\n\n  \nc\td'), labelled=False)
    assert list(zip(table["row"], table["text"], strict=True)) == [
        (1, "text"),
        (2, '"a, b'),
        (5, "c\td"),
    ]


def test_stray_quotes_in_a_tsv_swallow_nothing():
    assert rows_of("a.tsv", 'ham\t"open\nspam\tmid\nham\tclose"\n') == [
        ("ham", '"open'),
        ("spam", "mid"),
        ("ham", 'close"'),
    ]


def test_spilled_texts_are_joined_back():
    assert rows_of("a.csv", "v1,v2,,,\nham,one, two,,\nspam,three,,,\n") == [
        ("ham", "one, two"),
        ("spam", "three"),
    ]


def test_cp1252_is_found_after_a_million_plain_lines():
    texts = texts_of("a.txt", b"hello\n" * 1_000_000 + b"only \xa35\n")
    assert (len(texts), texts[-1]) == (1_000_001, "only £5")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_of_many_chunks(encoding):
    table = pd.DataFrame({"label": "ham", "text": [f"línea {i}\n😊, 上" for i in range(60_000)]})
    assert rows_of("a.csv", table.to_csv(index=False).encode(encoding)) == list(
        table.itertuples(index=False)
    )


def test_folders_are_read_in_order_without_other_files():
    Path("in/b").mkdir(parents=True)
    for name in ("in/b/2.txt", "in/a.txt", "in/.hidden.txt", "in/photo.jpg"):
        write(name, name)
    assert list(read_messages("in", labelled=False)["text"]) == ["in/a.txt", "in/b/2.txt"]


def test_columns_can_be_named_or_numbered():
    content = "a,b,c\nx,hello,1\ny,bye,0\n"
    assert rows_of("a.csv", content, text_column="B", label_column="3") == [
        ("spam", "hello"),
        ("ham", "bye"),
    ]


def test_android_backup():
    backup = f"""<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><!--saved-->
    <?xml-stylesheet type="text/xsl" href="sms.xsl"?><smses count="4">
    <sms address="+15555550100" type="1" date="1700000000000" body="Hi &#55357;&#56838;&#10;you" />
    <sms address="1" type="2" date="0" body="sent" />
    <sms address="null" type="1" date="null" body="null" />
    <mms msg_box="1" date="1700000000000" address="1~2"><parts>
      <part seq="-1" ct="application/smil" text="&lt;smil/&gt;" />
      <part seq="1" ct="text/plain" text="second" />
      <part seq="0" ct="image/jpeg" text="null" data="{"QUJD" * 6_000_000}" />
      <part seq="0" ct="text/plain" text="first" />
    </parts>
    <addrs><addr address="1" type="151" /><addr address="2" type="137" /></addrs>
    </mms></smses>"""
    table = read_messages(write("a.xml", backup), labelled=False)
    assert table[["row", "text", "sender", "date"]].to_numpy().tolist() == [
        [1, "Hi 😆\nyou", "+15555550100", "2023-11-14T22:13:20+00:00"],
        [3, "null", "", ""],
        [4, "first\nsecond", "2", "2023-11-14T22:13:20+00:00"],
    ]
    assert len(read_messages("a.xml", labelled=False, include_sent=True)) == 4


def test_android_export():
    records = [
        {"body": "in", "type": "1", "address": "1", "date": "1700000000000"},
        {"body": "out", "type": "2", "address": "1", "date": "1700000000000"},
        {
            "m_type": "132",
            "msg_box": "1",
            "date": "1700000000",
            "__sender_address": {"address": "2"},
            "__parts": [{"ct": "image/png"}, {"ct": "text/plain", "text": "mms"}],
        },
    ]
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("messages.ndjson", "\n".join(map(json.dumps, records)))
    table = read_messages("a.zip", labelled=False)
    assert table[["text", "sender"]].to_numpy().tolist() == [["in", "1"], ["mms", "2"]]
    assert set(table["date"]) == {"2023-11-14T22:13:20+00:00"}


@pytest.mark.parametrize(
    "content",
    [
        "From,To,Body,Status,SentDate,Direction\n"
        'BANK,2,"a ""b""\nc",received,noon,inbound\n2,1,x,sent,one,outbound-api\n',
        "Chat Session;Message Date;Type;Sender ID;Subject;Text\n"
        'A;noon;Incoming;BANK;;"a ""b""\nc"\nA;one;Outgoing;;;x\nA;two;Notification;;;y\n',
    ],
    ids=["twilio", "imazing"],
)
def test_csv_exports_give_received_messages(content):
    table = read_messages(write("a.csv", content), labelled=False)
    assert table[["text", "sender", "date"]].to_numpy().tolist() == [['a "b"\nc', "BANK", "noon"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv holds no messages"),
        ("a.txt", "hello\n", "has no labels"),
        ("a.csv", "label,text\nham,a\nspam,b\nmaybe,c\n", "row 3: 'maybe' is not a label"),
        ("a.csv", "label,body,text\nham,a,b\n", "'label', 'body', 'text'.*--text-column"),
        ("a.csv", "label,date\nham,today\n", "--text-column"),
        ("a.csv", "text,a,b\nx,1,0\n", "--label-column"),
        ("a.csv", 'label,text\nham,"open\nham,b\n', "line 2: a quote is not closed"),
        ("a.csv", 'label,text\nham,"open\nspam,b"\n', "row 1: a stray quote"),
        ("a.csv", "text,label\na,ham\nb, c,ham\n", "row 2 has 3 fields"),
        ("a.csv", "label,text\nham," + "x" * 100_001, "row 1: .*100,000 bytes"),
        ("a.jsonl", '{"text": "a", "label": 0}\n{oops\n', "line 2: not valid JSON"),
        ("a.xml", "<smses><sms body='a'", "line 1.*cut off"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><smses/>', "row 1: it declares XML entities"),
        ("a.zip", "encrypted bytes", "encrypted"),
        ("a.xlsx", "not a workbook", "not a readable workbook"),
        ("a.csv.gz", gzip.compress(b"label,text\nham,a\n")[:-9], "cut off"),
        ("a.txt.gz", gzip.compress(b"x" * 60_000_000), "row 1: it unpacks to more than 200 times"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_its_place(name, content, message):
    with pytest.raises(InputError, match=message):
        rows_of(name, content)


def test_the_real_uci_files(real_uci):
    original, kaggle = (
        read_messages(real_uci / name) for name in ("SMSSpamCollection", "kaggle-spam.csv")
    )
    assert (len(original), len(kaggle)) == (5574, 5572)
    assert kaggle["text"].str.contains("£").sum() == original["text"].str.contains("£").sum() == 258
    assert kaggle["text"].str.contains("MobStoreQuiz10ppm|1.50 ea").any()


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
def test_rows_in_equal_rows_out(rows, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("label", "text"), *rows])
    assert rows_of("a.csv", content.getvalue()) == rows
    assert (
        rows_of("a.jsonl", "\n".join(json.dumps({"label": a, "text": b}) for a, b in rows)) == rows
    )


@given(
    st.one_of(
        st.binary(),
        st.lists(
            st.sampled_from(
                [*',;\t"\n[]{}:1 ', "text", "ham", "label", '"text"', "<smses>", "<sms ", "/>", "é"]
            )
        ).map("".join),
    ),
    st.sampled_from([*BY_SUFFIX, ".txt", ".gz", ".xz", ".bz2"]),
    st.booleans(),
)
def test_any_bytes_give_messages_or_a_clear_error(content, suffix, labelled):
    try:
        assert len(read_messages(write(f"a{suffix}", content), labelled=labelled)) > 0
    except InputError as error:
        assert f"a{suffix}" in str(error)
