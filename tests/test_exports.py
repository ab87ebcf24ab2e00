"""Files are known by their content: phones' and gateways' exports, and what is no messages."""

import gzip
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from spamglove import InputError, read_messages
from tests.files import rows_of, texts_of, write

pytestmark = pytest.mark.filterwarnings("ignore:.*(skipped|no messages).*:UserWarning")

BACKUP = '<?xml version="1.0"?>\n<smses><sms address="1" type="1" date="0" body="hi"/></smses>'
CALLS = '<?xml version="1.0"?>\n<calls count="1"><call number="1" type="1"/></calls>'
PHONE = [
    {"address": "1", "type": 1, "date": 1700000000000, "body": "in"},
    {"address": "1", "type": 2, "date": 1700000000000, "body": "out"},
    {"m_type": "134", "msg_box": "1", "date": "1700000000"},
    {
        "m_type": "132",
        "msg_box": "1",
        "date": "1700000000",
        "sub": "Prize",
        "sender_address": {"address": "2"},
        "parts": [{"ct": "text/plain", "text": "mms"}],
    },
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


@pytest.mark.parametrize("name", ["a.json", "a.ndjson", "a.txt", "a.csv", "a"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, PHONE)),
        json.dumps(PHONE, indent=1),
        json.dumps({"messageCount": 4, "messages": PHONE}),
    ],
    ids=["lines", "list", "wrapped"],
)
def test_an_export_is_known_by_its_fields_under_any_name(name, content):
    table = read_messages(write(name, content), labelled=False)
    assert table[["row", "text", "sender"]].to_numpy().tolist() == [
        [1, "in", "1"],
        [4, "Prize\nmms", "2"],
    ]
    assert set(table["date"]) == {"2023-11-14T22:13:20+00:00"}


@pytest.mark.parametrize(
    "content",
    ["address,body,type\nAl,in,1\nAl,out,2\n", "id,is_from_me,text\nAl,0,in\nAl,1,out\n"],
)
def test_an_exports_own_numbers_are_directions_and_no_labels(content):
    table = read_messages(write("a.csv", content), labelled=False)
    assert table[["sender", "text"]].to_numpy().tolist() == [["Al", "in"]]
    with pytest.raises(InputError, match=r"a\.csv has no labels"):
        read_messages("a.csv")


def test_a_type_of_spam_or_ham_is_a_label_beside_any_column():
    assert rows_of("a.csv", "address,body,type\n1,a,ham\n2,b,spam\n") == [
        ("ham", "a"),
        ("spam", "b"),
    ]


def test_a_subject_is_read_and_reports_are_counted():
    backup = """<smses><mms m_type="134" msg_box="1" sub="null"/>
    <mms m_type="132" msg_box="1" sub="Prize">
    <parts><part ct="text/plain" text="claim"/></parts></mms>
    </smses>"""
    with pytest.warns(UserWarning, match="delivery reports skipped: 1"):
        assert texts_of("a.xml", backup) == ["Prize\nclaim"]


def test_call_logs_are_skipped_in_folders_and_archives():
    Path("in").mkdir()
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (("in/calls-1.xml", CALLS), ("in/sms-1.xml", BACKUP)):
            archive.write(write(name, content))
    for source in ("in", "a.zip"):
        with pytest.warns(UserWarning, match="call logs skipped: 1"):
            assert list(read_messages(source, labelled=False)["text"]) == ["hi"]


@pytest.mark.parametrize(
    "save",
    [
        lambda: pd.DataFrame({"text": ["hi"]}).to_excel("a.xlsx") or "a.xlsx",
        lambda: pd.DataFrame({"text": ["hi"]}).to_parquet("a.parquet") or "a.parquet",
        lambda: write("a.gz", gzip.compress(BACKUP.encode())),
        lambda: write("a.csv", "sender;text\nAl;hi\n"),
        lambda: write("a.json", '{"text": "hi", "tags": ["a", "b"]}'),
        lambda: write("a.json", '{"message": "OK", "data": {"items": [{"text": "hi"}]}}'),
        lambda: write("a.json", '{"message": "OK", "data": [{"text": "hi"}]}'),
    ],
)
def test_a_file_is_read_rightly_under_a_wrong_name(save):
    assert texts_of("download.txt", Path(save()).read_bytes()) == ["hi"]


@pytest.mark.parametrize(
    "first",
    ["[Bank] code 1", "{name}, you won", "<3 you", "message, phone me", "3/4/25 10:00 - gym"],
)
def test_a_message_that_starts_like_another_format_is_a_message(first):
    assert texts_of("a.txt", f"{first}\nbye\n") == [first, "bye"]


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ("3/4/25, 9:15 PM - Bo: hi\nthere\n3/4/25, 9:16 PM - Me: yo\n", "WhatsApp"),
        ("[03.04.25, 21:15:07] Bo: hi\n", "WhatsApp"),
        (json.dumps({"messages": [{"text": "hi", "text_entities": []}]}), "Telegram"),
        (json.dumps([{"text": ["see ", {"text": "a.org"}]}]), "row 1: 'text' holds a list"),
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "application/pdf"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(range(256)), "image/jpeg"),
        ("<!DOCTYPE html>\n<p>hi</p>", "a web page"),
    ],
)
def test_what_is_no_message_file_is_refused_as_what_it_is(content, what):
    with pytest.raises(InputError, match=what):
        texts_of("a.txt", content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"end": 0, "messages": [], "page": 0}'),
        ("a.json", '{"message": "OK", "data": []}'),
        ("a.csv", "From,To,Body\n"),
    ],
)
def test_an_empty_page_of_a_log_gives_no_messages_and_a_note(cli, name, content):
    result = cli("classify", write(name, content), "--format", "jsonl")
    assert (result.status, result.out) == (0, "") and "files with no messages: 1" in result.err
    assert texts_of(name, content) == []


@pytest.mark.parametrize("options", [[], ["--input-format", "jsonl"]])
def test_a_stream_of_json_lines_survives_bad_ones(spawn, options):
    process = spawn("classify", "--format", "jsonl", *options)
    found = []
    for line in ('{"body": "one"}', '{"body": "cut', '{"event": "odd"}', "[1]", '{"text": "two"}'):
        process.stdin.write(f"{line}\n".encode())
        process.stdin.flush()
        record = json.loads(process.stdout.readline())
        found.append((record["text"], record["decided_by"][:22]))
    assert found == [
        ("one", ""),
        ('{"body": "cut', "not scored: not valid "),
        ('{"event": "odd"}', "not scored: it has no "),
        ('["1"]', "not scored: not a stri"),
        ("two", ""),
    ]


def test_senders_are_found_under_either_key():
    write("a.jsonl", '{"text": "a", "from": "Al"}\n{"text": "b", "sender": "Bo"}\n')
    assert list(read_messages("a.jsonl", labelled=False)["sender"]) == ["Al", "Bo"]


def test_a_packed_file_in_an_archive_is_refused():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a.csv.gz", gzip.compress(b"text\nhi\n"))
    with pytest.raises(InputError, match=r"a packed file, a\.csv\.gz"):
        read_messages("a.zip", labelled=False)
