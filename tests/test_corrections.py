import json
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from spamglove import Corrections, InputError, SpamFilter, read_messages

ALERT = (
    "Acme Bank: your card was charged $42.10 at a shop on 12 March, ref 550012345678. Not you? {}"
)
WRITER = """
import sys
from spamglove.corrections.store import CorrectionStore
for number in range(int(sys.argv[2])):
    CorrectionStore().learn([f"{sys.argv[1]} {number} {part}" for part in range(20)], "ham")
    print(number, flush=True)
"""


@pytest.fixture
def corrections(default_filter):
    return Corrections(default_filter)


def decided_by(corrections, text, sender=None):
    return corrections.classify([text], sender and [sender])["decided_by"].item()


@pytest.mark.parametrize(
    ("contact", "same", "other"),
    [
        ("Call 020 7946 0001", "Call 02079460001", "Call 020 7946 0002"),
        ("Text STOP to 61234", "text stop to 61234", "Text STOP to 69999"),
        ("Our desk: 61234567", "Our desk 61234567", "Our desk: 61234568"),
        ("See acme.com/t/1a", "See https://acme.com/t/2b", "See acme.co/t/1a"),
        ("See acme.com/t", "See ACME.com/u", "See acme.com.evil.com/t"),
        ("See acme.com/t", "See acme.com/u", "See аcme.com/t"),
        ("See bit.ly/Abc", "see bit.ly/Abc", "See bit.ly/abc"),
        ("See paypal.me/acme", "see paypal.me/acme", "See paypal.me/thief"),
        ("Mail a@acme.com", "mail a@acme.com", "Mail b@acme.com"),
        ("Tell us", "Tell us!", "Tell us acme.help"),
        ("Tell us", "tell us", "Tell us +15555550100"),
    ],
)
def test_a_ham_correction_carries_to_other_amounts_and_dates_but_no_other_contact(
    corrections, contact, same, other
):
    corrections.learn([ALERT.format(contact)], "ham")
    varied = (
        ALERT.replace("$42.10", "£1,900")
        .replace("12 March", "3rd Apr")
        .replace("550012345678", "990087654321")
    )
    assert decided_by(corrections, varied.format(same)) == "correction of a near-copy"
    assert decided_by(corrections, ALERT.format(other)) == ""


def test_a_ham_correction_carries_to_other_codes(corrections):
    corrections.learn(["Your code is 1234"], "ham")
    assert [decided_by(corrections, f"Your code is {code}") for code in ("98765432", "X7K2")] == [
        "correction of a near-copy"
    ] * 2


def test_a_spam_correction_carries_to_other_contacts(corrections):
    corrections.learn([ALERT.format("Call 020 7946 0001")], "spam")
    verdict = corrections.classify(
        [ALERT.replace("shop", "store").format("Call 020 7946 0999")]
    ).iloc[0]
    assert (verdict["label"], verdict["unsure"]) == ("spam", False)


def test_relabelling_replaces_and_forgetting_restores(corrections, uci):
    text, others = "WIN a FREE prize now! Claim £900, call 07700 900999", list(uci["text"])
    before = corrections.classify([text, *others])
    for label in ("spam", "ham", "ham"):
        corrections.learn([text], label)
        after = corrections.classify([text, *others])
        assert after["label"][0] == label and after[1:].equals(before[1:])
    assert corrections.table()[["text", "label"]].to_numpy().tolist() == [[text, "ham"]]
    assert (corrections.forget([text]), corrections.forget([text])) == (1, 0)
    assert corrections.classify([text, *others]).equals(before)
    assert text.encode() not in Path("home/corrections.sqlite").read_bytes()


@pytest.mark.parametrize("text", ["Pay 5 now", " ?! ", "😀"])
def test_a_correction_always_decides_its_own_text(corrections, text):
    corrections.learn([text], "spam")
    corrections.learn([text + "."], "ham")
    assert corrections.classify([text, text + "."])["label"].tolist() == ["spam", "ham"]


def test_a_model_with_plain_cleaning_still_tells_contacts_apart(small):
    corrections = Corrections(SpamFilter(cleaning="plain").fit(small["text"], small["label"]))
    corrections.learn([ALERT.format("acme.com")], "ham")
    assert [decided_by(corrections, ALERT.format(host)) for host in ("acme.com/a", "evil.com")] == [
        "correction of a near-copy",
        "",
    ]


def test_allow_wins_but_a_high_score_stays_unsure(corrections):
    spam = "Congratulations! You have won a $500 gift card. Claim now at bit.ly/3xQp"
    corrections.block("07700 900123")
    corrections.block("PROMO")
    assert [
        decided_by(corrections, "hi", s) for s in ("+44 7700-900123", "promo", "07700900124")
    ] == ["blocked sender"] * 2 + [""]
    corrections.allow("+447700900123")
    corrections.learn([spam], "spam")
    verdicts = corrections.classify([spam, "see you at home"], ["07700900123", "00447700900123"])
    assert verdicts[["label", "unsure"]].to_numpy().tolist() == [["ham", True], ["ham", False]]
    assert verdicts["score"][0] > 0.9


def test_the_commands(cli, small_csv):
    def verdict(*options):
        record = json.loads(
            cli("classify", "--text", "see you at home", "--format", "jsonl", *options).out
        )
        return record["label"], record["decided_by"]

    evaluation = cli("evaluate", small_csv, "--include-seen")
    assert not Path("home").exists()
    cli("learn", "--spam", small_csv, "--text", "see you at home")
    assert stat.S_IMODE(Path("home/corrections.sqlite").stat().st_mode) == 0o600
    assert [verdict(), verdict("--no-corrections")] == [("spam", "correction"), ("ham", "")]
    assert cli("evaluate", small_csv, "--include-seen") == evaluation
    cli("forget", small_csv)
    cli("senders", "allow", "Mum")
    assert verdict("--sender", "MUM") == ("ham", "allowed sender")
    assert cli("corrections", "list").out.endswith("spam  see you at home\nallow mum\n")
    assert [cli("senders", "remove", "mum").status for _ in range(2)] == [0, 1]
    for name in ("c.csv", "c.jsonl"):
        cli("corrections", "export", "-o", name)
        assert read_messages(name)[["label", "text"]].to_numpy().tolist() == [
            ["spam", "see you at home"]
        ]


def test_a_newer_schema_is_left_alone(corrections):
    corrections.learn(["a"], "ham")
    with closing(sqlite3.connect("home/corrections.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer spamglove"):
        corrections.learn(["b"], "ham")


def test_two_writers_and_a_kill_lose_no_acknowledged_correction(corrections):
    steady, doomed = (
        subprocess.Popen([sys.executable, "-c", WRITER, name, count], stdout=subprocess.PIPE)
        for name, count in (("steady", "40"), ("doomed", "100000"))
    )
    acknowledged = [doomed.stdout.readline() for _ in range(20)]
    doomed.kill()
    acknowledged += doomed.communicate()[0].splitlines()
    steady.communicate()
    stored = set(corrections.table()["text"])
    assert {f"steady {n} 19" for n in range(40)} | {
        f"doomed {int(n)} 19" for n in acknowledged
    } <= stored
    assert len(stored) % 20 == 0
