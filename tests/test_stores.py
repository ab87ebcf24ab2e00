"""The phones' own stores. These files are made to the layouts that other importers describe."""

import gzip
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from spamglove import InputError, read_messages
from spamglove.messages.iphone_backup import STORE_NAME
from tests.files import apple_store, database, write

pytestmark = pytest.mark.filterwarnings("ignore:.*(skipped|no messages).*:UserWarning")

SECONDS = 721_692_800  # from 2001
DATE = "2023-11-14T22:13:20+00:00"


def archived(text):
    data = text.encode()
    size = len(data)
    width = 1 if size < 128 else 2 if size < 2**15 else 4
    length = {1: b"", 2: b"\x81", 4: b"\x82"}[width] + size.to_bytes(width, "little")
    classes = b"\x84\x12NSAttributedString\x00\x84\x84\x08NSString\x01\x94\x84\x01+"
    return b"\x04\x0bstreamtyped\x81\xe8\x03" + classes + length + data + b"\x86\x84\x02iI"


def found(path, *columns, **options):
    table = read_messages(path, labelled=False, **options)
    return table[list(columns)].to_numpy().tolist() if columns else list(table["text"])


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_apples_store_gives_received_texts_under_any_name():
    apple_store(
        "anything.txt",
        {"text": "new", "date": SECONDS * 10**9 + 5},
        {"text": "old", "date": SECONDS, "handle_id": 0},
        {"text": "sent", "is_from_me": 1},
        {"text": "Loved “new”", "associated_message_type": 2000},
        {"text": "Removed a heart", "associated_message_type": 3000},
        {"text": "left", "item_type": 3},
        {"text": "\ufffc"},
        {"text": "\ufffcLook", "subject": "Photo"},
    )
    assert found("anything.txt", "text", "sender", "date") == [
        ["new", "+447700900123", DATE],
        ["old", "", DATE],
        ["Photo\nLook", "+447700900123", ""],
    ]
    assert "sent" in found("anything.txt", include_sent=True)


def test_texts_of_any_length_come_out_of_their_archives():
    texts = ["hi", "ten letter", "é" * 70, "NSString\x01+ 😀" * 30, "a" * 40_000]
    apple_store("chat.db", *({"attributedBody": archived(text)} for text in texts))
    assert found("chat.db") == texts


def test_an_old_store_lacks_columns():
    database("sms.db", message=[{"text": "hi", "is_from_me": 0}])
    assert found("sms.db", "text", "sender") == [["hi", ""]]


def test_androids_store():
    mms = {"date": 1_700_000_000, "msg_box": 1, "m_type": 132, "sub": None}
    database(
        "mmssms.db",
        sms=[
            {"body": "in", "address": "1", "date": 1_700_000_000_000, "type": 1},
            {"body": "out", "address": "1", "date": 0, "type": 2},
        ],
        pdu=[
            mms | {"_id": 1, "sub": "Été".encode().decode("latin-1")},
            mms | {"_id": 2, "m_type": 130, "sub": "not fetched"},
            mms | {"_id": 3},
            mms | {"_id": 4, "msg_box": 2, "m_type": 128, "sub": "sent"},
        ],
        part=[
            {"mid": 1, "seq": 1, "ct": "text/plain", "text": "second"},
            {"mid": 1, "seq": -1, "ct": "application/smil", "text": "<smil/>"},
            {"mid": 1, "seq": 0, "ct": "text/plain", "text": "first"},
        ],
        addr=[
            {"msg_id": 1, "address": "2", "type": 137},
            {"msg_id": 1, "address": "3", "type": 151},
        ],
    )
    expected = [["in", "1", DATE], ["Été\nfirst\nsecond", "2", DATE]]
    assert found("mmssms.db", "text", "sender", "date") == expected
    assert len(found("mmssms.db", include_sent=True)) == 4


def test_the_log_is_read_and_nothing_changes_or_stays_behind(monkeypatch):
    with closing(sqlite3.connect(apple_store("live.db", {"text": "old"}))) as live:
        live.executescript("PRAGMA journal_mode = WAL; INSERT INTO message (text) VALUES ('new')")
        Path("Messages/Attachments").mkdir(parents=True)
        for ending in ("", "-wal"):
            shutil.copy(f"live.db{ending}", f"Messages/chat.db{ending}")
    write("Messages/Attachments/notes.txt", "not a message")
    database("Messages/other.db", things=[{"text": "nor this"}])
    Path("scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", "scratch")
    before = snapshot("Messages")
    assert found("Messages/chat.db") == found("Messages") == ["old", "new"]
    assert snapshot("Messages") == before and not list(Path("scratch").iterdir())
    with pytest.warns(UserWarning, match="newest messages may be missing"):
        assert found(write("a.gz", gzip.compress(before[Path("Messages/chat.db")]))) == ["old"]
    with pytest.raises(InputError, match="only a database's log"):
        found("Messages/chat.db-wal")


@pytest.fixture
def backup():
    for folder in ("3d", "31", "ab"):
        Path("Backup/00008030", folder).mkdir(parents=True)
    write("Backup/00008030/Manifest.plist", "<plist/>")
    write(f"Backup/00008030/ab/{'ab' * 20}", "some app's file")
    return Path("Backup/00008030")


def test_a_backup_folder_gives_its_messages_with_their_contacts(backup):
    apple_store(backup / "3d" / STORE_NAME, {"text": "hi"}, {"text": "yo", "handle_id": 2})
    assert found(backup) == found(backup.parent) == ["hi", "yo"]
    database(
        backup / "31" / "31bb7ba8914766d4ba40d6dfb6113c8b614be442",
        ABPerson=[{"First": "Ada", "Last": "Obi"}, {"First": "Abroad", "Last": None}],
        ABMultiValue=[
            {"record_id": 1, "property": 3, "value": "07700 900123"},
            {"record_id": 2, "property": 3, "value": "+44 4155 550100"},
        ],
    )
    before = snapshot(backup)
    assert found(backup, "sender", "contact") == [
        ["+447700900123", "Ada Obi"],
        ["+14155550100", ""],
    ]
    assert snapshot(backup) == before


def test_an_encrypted_backup_says_so(backup):
    with pytest.raises(InputError, match="encrypted, unfinished"):
        found(backup)
    store = write(backup / "3d" / STORE_NAME, bytes(range(256)) * 16)
    for path in (backup, store):
        with pytest.raises(InputError, match="from an encrypted iPhone backup"):
            found(path)


def test_other_and_hostile_databases_are_refused():
    endless = "WITH RECURSIVE r AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT 'a', 0 FROM r"
    with closing(sqlite3.connect("view.db")) as connection:
        connection.execute(f"CREATE VIEW message (text, is_from_me) AS {endless}")
    messages = [{"text": "a", "is_from_me": 0, "handle_id": 1}] * 1000
    database("bomb.db", message=messages, handle=[{"id": "a" * 1_000_000}])
    write("cut.db", Path("bomb.db").read_bytes()[:6000])
    for name, reason in ("view", "not a phone's"), ("bomb", "unpacks to more"), ("cut", "cut off"):
        with pytest.raises(InputError, match=reason):
            found(f"{name}.db")


MMS = {"m_type": "132", "msg_box": "1", "sub": "b"}


@pytest.mark.parametrize(
    "content",
    [
        '<smses count="3"><sms address="1" body="a" contact_name="Ada"/>'
        '<mms address="2" msg_box="1" m_type="132" sub="b" contact_name="Bo"/>'
        '<sms address="3" body="c" contact_name="(Unknown)"/></smses>',
        json.dumps(
            [
                {"address": "1", "type": "1", "body": "a", "__display_name": "Ada"},
                MMS | {"__sender_address": {"address": "2", "__display_name": "Bo"}},
                {"address": "3", "type": "1", "body": "c"},
            ]
        ),
        "Message Date,Type,Sender ID,Sender Name,Text\n"
        "noon,Incoming,1,Ada,a\nnoon,Incoming,2,Bo,b\nnoon,Incoming,3,,c\n",
    ],
    ids=["xml", "json", "imazing"],
)
def test_exports_keep_a_contacts_name(content, cli):
    assert found(write("export", content), "contact") == [["Ada"], ["Bo"], [""]]
    assert "[Ada, 1] a" in cli("classify", "export", "--format=table").out
