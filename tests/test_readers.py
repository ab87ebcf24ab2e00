import gzip
import json
import re
from pathlib import Path

import pandas as pd
import pytest

from spamglove import InputError, read_messages
from tests.files import rows_of, texts_of, write

pytestmark = pytest.mark.filterwarnings("ignore:.*(skipped|joined|is read as).*:UserWarning")

ROWS = [
    ("ham", 'Café at 5, "ok"?'),
    ("spam", "Win £900; call now"),
    ("ham", "NA"),
    ("ham", "007"),
    ("ham", "null"),
]
TABLE = pd.DataFrame(ROWS, columns=["label", "text"])


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_separators_encodings_and_line_endings(separator, encoding, ending, uci):
    table = pd.concat([TABLE, uci[:12]])
    content = table.to_csv(sep=separator, index=False, lineterminator=ending).encode(encoding)
    assert rows_of("a.csv", content) == list(table.itertuples(index=False))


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


@pytest.mark.parametrize("filler", [0, 60_000])
def test_stray_quotes_keep_each_message_with_its_sender(filler):
    rows = [["Al", "fine"]] * filler + [["Mum", '"so then'], ["PROMO", "Win"], ["+1555", 'a 9"']]
    table = read_messages(
        write("a.tsv", "\n".join(map("\t".join, [["from", "text"], *rows]))), labelled=False
    )
    assert table[["sender", "text"]].to_numpy().tolist() == rows


@pytest.mark.parametrize(
    "cells",
    [("+15555550101", "+15555550102"), ("7", "8"), ("1.3.27", "2.3.27"), ("Mum", "HSBC,code\nDad")],
)
def test_stray_quotes_in_a_csv_are_an_error(cells):
    with pytest.raises(InputError, match=r"line 2: .*stray quote"):
        texts_of("a.csv", 'from,text\n{},"so then\n{},a 9"\n'.format(*cells))


@pytest.mark.parametrize(
    ("content", "options", "texts"),
    [
        ("hi\nwin\nText\nbye\n", {}, ["hi", "win", "Text", "bye"]),
        ("hi\n\nSMS\n\nbye\n", {}, ["hi", "SMS", "bye"]),
        ("Text?\nbye\n", {}, ["Text?", "bye"]),
        ("Hi, you\ntext, call\nok\nbye\nno\n", {}, ["Hi, you", "text, call", "ok", "bye", "no"]),
        ("text\nspam\nhi\n", {}, ["spam", "hi"]),
        ("March export\n\ntext\nhi\nbye\n", {}, ["hi", "bye"]),
        ("March export\ntext\nhi\n", {"text_column": "text"}, ["hi"]),
        ("1,Al,hi\n2,Bo,SMS\n3,Al,bye\n", {"text_column": "3"}, ["hi", "SMS", "bye"]),
        ("Mum,see you\n+15555550101,hi\n", {"text_column": "2"}, ["see you", "hi"]),
        ("Nr;Afzender;Bericht\n1;Al;hoi\n2;Bo;dag\n", {"text_column": "3"}, ["hoi", "dag"]),
        ("De,Texte\n+15555550101,salut\n", {"text_column": "2"}, ["salut"]),
        ("Kind,SMS\nSaved,today\n\nDate,Sender,Text\n1,Al,hi\n", {}, ["hi"]),
        ("SMS\nNr;Van;Bericht\n1;Al;hoi\n2;Bo;dag\n", {"text_column": "3"}, ["hoi", "dag"]),
        ("Mum,ok\n+15555550101,hi\n", {"text_column": "2"}, ["ok", "hi"]),
        ("from,body,status\n1,YES,received\n2,STOP,received\n", {}, ["YES", "STOP"]),
    ],
)
def test_only_headers_and_titles_are_left_out(content, options, texts):
    assert texts_of("a.csv", content, **options) == texts


@pytest.mark.parametrize(
    ("content", "listed"),
    [
        ("Nr,Afzender,Bericht\n1,Al,hoi\n2,Bo,dag\n", "'Nr', 'Afzender', 'Bericht'"),
        ("Hi, at 5\nYes, ok\nNo, not today\n", "'column 1', 'column 2'"),
        ("id,message,reply\n1,true,see you at six\n2,false,ok\n", "'id', 'message', 'reply'"),
    ],
)
def test_an_unclear_column_is_an_error_that_lists_the_real_names(content, listed):
    with pytest.raises(InputError, match=f"{listed}.*--text-column"):
        texts_of("a.csv", content)


def test_the_column_that_was_read_is_named(cli):
    write("a.csv", "label,Body\nham,hi\nPROMO,half price\n")
    for command in (["classify"], ["evaluate", "--include-seen"], ["learn"]):
        assert "Text column: 'Body'" in cli(*command, "a.csv").err
    table = read_messages("a.csv")
    assert (table.attrs["text_columns"], table["category"][1]) == (["Body"], "marketing")


def test_spilled_texts_are_joined_back():
    assert rows_of("a.csv", "v1,v2,,,\nham,one, two,,\nspam,three,,,\n") == [
        ("ham", "one, two"),
        ("spam", "three"),
    ]


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Ваша посылка ждёт вас в пункте выдачи", "Позвони мне, когда будешь дома"]),
        ("cp1254", ["Yarın akşam buluşalım mı?", "Siparişiniz kargoya verildi, teşekkürler"]),
        ("gbk", ["您的快递已经到了，请尽快领取", "明天早上我们一起去学校"]),
        ("shift_jis", ["お荷物をお届けにあがりました", "明日は駅で会いましょう"]),
    ],
)
def test_other_encodings_are_read_and_named(cli, encoding, texts):
    write("a.txt", "\n".join(texts).encode(encoding))
    result = cli("classify", "a.txt", "--format", "jsonl")
    assert [json.loads(line)["text"] for line in result.out.splitlines()] == texts
    assert re.search(r"a\.txt is read as \S+; .*--encoding", result.err)


def test_utf_8_needs_no_note_even_after_much_ascii(recwarn):
    assert texts_of("a.txt", "hello\n" * 300_000 + "né 😀\n")[-1] == "né 😀"
    assert not recwarn.list


def test_a_bad_byte_is_a_named_guess_or_else_replaced_and_counted():
    content = "naïve €5\n".encode() + b"cut \xe2\n" + "olé\n".encode()
    with pytest.warns(UserWarning, match="is read as .*--encoding"):
        texts_of("a.txt", content)
    for before, options in ((b"", {"encoding": "utf-8"}), ("é\n".encode() * 100_000, {})):
        with pytest.warns(UserWarning, match="unreadable characters.*: 1$"):
            texts = texts_of("a.txt", before + content, **options)
        assert texts[-3:] == ["naïve €5", "cut \ufffd", "olé"]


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
        ("a.csv", 'label,text\nham,"open\nspam,b"\n', "line 2: .*a stray quote"),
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
