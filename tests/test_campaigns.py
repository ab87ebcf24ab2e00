import csv
import io
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spamglove import Campaigns, InputError, read_messages
from spamglove.corrections.senders import SenderKeys, rule_key

PARCEL = "Hi {name}, your parcel {code} is held. Pay the fee at {host}/p"
TEMPLATES = [
    PARCEL,
    "{name}: {code} is your Zorbank sign-in code. Do not share it",
    "Dear {name}, your toll of ${code} is overdue, avoid a fine at https://{host}",
    "Hi {name}, your {name2} order is ready. See {host}",
]
NAMES = "Aisha Ben Carlos Dana Emeka Fatima George Hana Ivan Julia Kofi Li Maria Noah".split()


def filled(template, count):
    chance = random.Random(count)
    return [
        template.format(
            name=chance.choice(NAMES),
            name2=chance.choice(NAMES),
            code=chance.randrange(10**6),
            host=f"{''.join(chance.choices('abcdefgh', k=6))}.{chance.choice(['top', 'com'])}",
        )
        for _ in range(count)
    ]


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_planted_campaigns_come_back_whole_and_chat_stays_apart(uci):
    chat, sizes = uci.query("label == 'ham'")["text"].tolist(), [400, 300, 200, 100]
    planted = [text for pair in zip(TEMPLATES, sizes, strict=True) for text in filled(*pair)]
    texts = pd.Series(planted + chat).sample(frac=1, random_state=0)
    groups = pd.Series(Campaigns(texts).groups, texts.index).sort_index().to_numpy()
    assert (groups[:1000] == np.repeat(range(4), sizes)).mean() > 0.99
    assert groups[1000:].min() >= 4 and pd.Series(chat).groupby(groups[1000:]).nunique().max() < 15


def test_messages_that_each_resemble_the_next_do_not_chain():
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfghklm", k=7)) for _ in range(512)]
    groups = Campaigns([" ".join(words[i : i + 12]) for i in range(500)]).groups
    assert np.bincount(groups).max() < 20


def test_short_messages_with_mixed_codes_are_one_campaign():
    codes = ["7A2JF8", "Q9X4TT", "55KD1Z", "3MMP20", "B7B7CX"]
    assert Campaigns([f"Booking ref {code} confirmed" for code in codes]).groups.max() == 0


def test_a_scam_does_not_hide_in_the_notice_that_it_copies():
    notice = "Royal Mail: your parcel is due today. To change the delivery, go to {}/track"
    hosts = ["royalmail.com"] * 5 + ["royalmail-fee.top", "royal-mail-uk.xyz"]
    table = Campaigns([notice.format(host) for host in hosts]).table()
    assert table[["messages", "label"]].to_numpy().tolist() == [[5, "ham"], [2, "spam"]]


def test_a_record_describes_its_campaign(cli):
    rows = [
        ("+44 7700 900123", "2026-03-02T10:00:00Z", "see you at home"),
        ("PROMO", "2026-03-02T09:00:00Z", PARCEL.format(name="Al", code=1, host="pаypal.com")),
        (
            "07700 900123",
            "2026-03-02T09:30:00+02:00",
            PARCEL.format(name="Bo", code=2, host="a.top"),
        ),
        (
            "+447700900123",
            "2026-03-01T23:00:00-12:00",
            PARCEL.format(name="Cy", code=3, host="www.a.top"),
        ),
    ]
    pd.DataFrame(rows, columns=["from", "date", "text"]).to_csv("log.csv", index=False)
    parcel, chat = records(cli("campaigns", "log.csv", "--region", "gb", "--format", "jsonl"))
    assert parcel == {
        "messages": 3,
        "senders": ["+447700900123", "promo"],
        "domains": ["a.top", "pаypal.com"],
        "first": rows[2][1],
        "last": rows[3][1],
        "label": "spam",
        "category": "fraud",
        "example": rows[1][2],
    }
    assert (chat["messages"], chat["domains"], chat["label"]) == (1, [], "ham")
    first = next(csv.DictReader(io.StringIO(cli("campaigns", "log.csv").out)))
    assert first["domains"] == "a.top, pаypal.com" and first["senders"].count(",") == 2
    assert "domains: a.top" in cli("campaigns", "log.csv", "--format=table").out
    table = Campaigns(read_messages("log.csv", labelled=False), region="GB").table()
    assert table.to_dict("records") == [parcel, chat]


@pytest.mark.parametrize(
    "dates",
    [
        ["28/02/2026 10:00", "01/03/2026 09:00", "02/03/2026 08:00"],
        ["02/28/2026", "03/01/2026", "03/02/2026"],
        ["11/03/2026", "12/03/2026", "01/04/2026"],
        ["Dec 30, 2025 9:05 AM", "Dec 30, 2025 1:05 PM", "Jan 2, 2026 1:00 AM"],
        [
            "Wed, 04 Mar 2026 10:00:00 +0000",
            "Thu, 05 Mar 2026 09:00:00 +0000",
            "Fri, 03 Apr 2026 08:00:00 +0000",
        ],
        ["46092.4", "46092.5", "46095"],
        ["11.03.2026 10:00", "12.03.2026 10:00", "14.03.2026 10:00"],
        ["Feb 27 10:00:00", "Mar  2 09:00:00", "Apr 11 08:00:00"],
        ["0001-01-01 00:00:00", "2026-03-01 00:00:00", "9999-12-31 00:00:00"],
        ["2 Mar", "11 Mar", "1 Apr"],
        ["999999999", "1700000000000", "1700000001"],
    ],
)
def test_first_and_last_follow_time_however_it_is_written(dates):
    messages = pd.DataFrame({"text": "ok", "date": [dates[1], dates[2], None, dates[0]]})
    assert Campaigns(messages).table().loc[0, ["first", "last"]].tolist() == [dates[0], dates[2]]


@pytest.mark.parametrize("region", [None, "GB", "US", "IN"])
def test_quick_sender_keys_are_those_of_the_rules(region):
    chance, keys = random.Random(0), SenderKeys(region)
    starts = ["07700 9", "+44 7700 9", "447700 9", "(415) 555", "1415555", "98765", "0091 98765"]
    senders = [f"{start}{chance.randrange(10**4, 10**5)}" for start in starts for _ in range(5)]
    senders += ["HSBC", "88600", ""]
    assert list(map(keys, senders)) == [rule_key(sender, region) for sender in senders]


def test_the_file_to_label_comes_back_into_train(cli, uci):
    unsure = "=qzx vbnmk wrtplk hjkl pqrs"
    texts = [*uci["text"][:300].str.replace("\n", " "), *[unsure] * 200, *filled(PARCEL, 40)]
    Path("log.txt").write_text("\n".join(texts), "utf-8")
    command = "campaigns", "log.txt", "--to-label", 12, "-o", "labels.csv"
    assert cli(*command).status == 0
    table = pd.read_csv("labels.csv", keep_default_na=False)
    assert table.loc[0, ["label", "text", "copies"]].tolist() == ["", f"'{unsure}", 200]
    assert len(table) == 12 and table["text"].str.contains("is held").sum() <= 1
    assert "not filled in" in cli("train", "labels.csv", "--with-shipped").err

    table.loc[:4, "label"] = ["Fraud", "ham", "spam", "personal", "0"]
    table[["text", "copies", "label"]].rename(columns=str.title).to_csv(
        "labels.csv", index=False, sep=";", encoding="utf-8-sig"
    )
    assert "may hold your labels" in cli(*command).err
    result = cli("train", "labels.csv", "--with-shipped", "-o", "m.npz", "--json")
    assert json.loads(result.out)["messages"] == 5 and "skipped: 7" in result.err
    assert (
        records(cli("classify", "--model=m.npz", "--format=jsonl", "--text", unsure))[0]["label"]
        == "spam"
    )


def test_what_the_user_has_decided_is_not_asked_again(cli):
    Path("log.txt").write_text("qzx vbnmk wrtplk\n" * 9 + "see you at home\n")
    command = "campaigns", "log.txt", "--to-label=1", "--format=jsonl"
    assert records(cli(*command))[0]["copies"] == 9
    cli("learn", "--spam", "--text", "qzx vbnmk wrtplk")
    assert records(cli(*command))[0]["text"] == "see you at home"


def test_odd_logs(cli):
    Path("none.csv").write_text("sender,text\n")
    Path("empty.txt").touch()
    Path("odd.txt").write_text("\x1b[2Jhi\n" + "a" * 200_000 + "\n😀\n", "utf-8")
    assert cli("campaigns", "none.csv").out.count("\n") == 1
    assert cli("campaigns", "none.csv", "--to-label=3").out == "label,text,copies,guess\n"
    assert "holds no messages" in cli("campaigns", "empty.txt").err
    shown = cli("campaigns", "odd.txt", "--format=table").out
    assert "\\u001b[2Jhi" in shown and len(shown) < 1000
    with pytest.raises(InputError, match="ask for 1 to"):
        Campaigns(["hi"]).to_label(0)
