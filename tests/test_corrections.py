import json
import re
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import Corrections, InputError, SpamFilter, read_messages
from spamglove.corrections.overrides import CorrectedScorer
from spamglove.corrections.store import Correction
from spamglove.text.texts import Texts

ALERT = (
    "Acme Bank: your card was charged $42.10 at a shop on 12 March, ref 550012345678. Not you? {}"
)
WRITER = """
import sys
from spamglove.corrections.store import CorrectionStore
for number in range(int(sys.argv[2])):
    CorrectionStore().learn([f"{sys.argv[1]} {number} {part}" for part in range(20)], ["ham"] * 20)
    print(number, flush=True)
"""


@pytest.fixture
def corrections(default_filter):
    return Corrections(default_filter)


def decided_by(corrections, text, sender=None):
    reason = corrections.classify([text], sender and [sender])["decided_by"].item()
    return reason.partition(" #")[0]


@pytest.mark.parametrize(
    ("contact", "same", "other"),
    [
        ("Call 020 7946 0001", "Call 02079460001", "Call 020 7946 0002"),
        ("Text STOP to 61234", "text stop to 61234", "Text STOP to 69999"),
        ("Our desk: 61234567", "Our desk 61234567", "Our desk: 61234568"),
        ("See acme.com/t/1a", "See https://acme.com/t/2b", "See acme.co/t/1a"),
        ("See acme.com/t", "See ACME.com/t", "See acme.com.evil.com/t"),
        ("See acme.com/t", "See www.acme.com/t", "See аcme.com/t"),
        ("See bit.ly/Abc", "see bit.ly/Abc", "See bit.ly/abc"),
        ("See paypal.me/acme", "see paypal.me/acme", "See paypal.me/thief"),
        ("Mail a@acme.com", "mail a@acme.com", "Mail b@acme.com"),
        ("Tell us", "Tell us!", "Tell us acme.help"),
        ("Send NO to 61234", "send no to 61234", "Send NO to 69999"),
        ("Our line: 191", "Our line 191", "Our line: 192"),
        (
            "Cancel this order: 555-010-1161",
            "Cancel this order: 5550101161",
            "Cancel this order: 555-010-1162",
        ),
        (
            "Call to cancel order 61234567",
            "call to cancel order 61234567",
            "Call to cancel order 61234568",
        ),
        ("Use short code 61234", "use short code 61234", "Use short code 61235"),
        ("See ko-fi.com/acme1", "see ko-fi.com/acme1", "See ko-fi.com/thief1"),
        ("See paypal.com/paypalme/a1", "see paypal.com/paypalme/a1", "See paypal.com/paypalme/b2"),
        ("See forms.gle/t/a1", "see forms.gle/t/a1", "See forms.gle/t/b2"),
        (
            "See acme.com/track?to=a.com",
            "see acme.com/track?to=a.com",
            "See acme.com/track?to=b.com",
        ),
        ("See post dot com", "see post dot com", "See parcel dot com"),
        ("Ask @help", "ask @help", "Ask @support"),
        ("Ask $help", "ask $help", "Ask $support"),
        ("Telegram: help", "telegram help", "Telegram: support"),
        ("WhatsApp: happy", "whatsapp happy", "WhatsApp: lucky"),
        ("Pay it to mike", "pay it to Mike", "Pay it to sarah"),
        ("Ask support at gmail.com", "ask support at gmail.com", "Ask winner at gmail.com"),
        ("Referral code AB1234", "referral code AB1234", "Referral code ZX9876"),
        ("Biller 12345 Ref: 12345678", "biller 12345 ref 12345678", "Biller 12345 Ref: 87654321"),
        ("See a.com/order/pay?to=a1", "see a.com/order/pay?to=a1", "See a.com/order/pay?to=b2"),
        ("See tiktok.com/t/ZT8abc", "see tiktok.com/t/ZT8abc", "See tiktok.com/t/ZT9xyz"),
        ("Do not share it", "do not share it", "Do share it"),
        ("Ask acmedesk", "ask AcmeDesk", "Ask thiefdesk"),
        ("UPI acme@okbank", "upi acme@okbank", "UPI thief@okbank"),
        (
            "IBAN GB29NWBK60161331926819",
            "iban GB29NWBK60161331926819",
            "IBAN GB29NWBK60161331926818",
        ),
        ("Account 12-34-56 1234", "account 12-34-56 1234", "Account 12-34-57 1234"),
        ("Tell us", "Please tell us", "Tell us on eight seven one"),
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


@pytest.mark.parametrize(
    ("corrected", "copy"),
    [
        ("Your code is 1234", "Your code is 98765432"),
        ("Your code is 1234", "Your code is X7K2"),
        ("482913 is your Acme verification code.", "000417 is your Acme verification code."),
        (
            "OTP for your login is 1234. Never send it on",
            "OTP for your login is 99. Never send it on",
        ),
        ("Your Apple Pay code is 1234", "Your Apple Pay code is 9911"),
        ("Use [1234] as your OTP for R450.00", "Use [9911] as your OTP for R12.50"),
        ("Ihr Bestätigungscode lautet 1234", "Ihr Bestätigungscode lautet 9911"),
        ("We come 2027/03/04 from 10:15-11:15", "We come 2027/05/06 from 9:00-9:30"),
        ("See usps.com/go/TrackAction?tLabels=9400", "See usps.com/go/TrackAction?tLabels=9511"),
        ("Su código es 1234, no lo comparta", "Su código es 8812, no lo comparta"),
        ("您的验证码是123456，请勿泄露", "您的验证码是654321，请勿泄露"),
        (
            "Hi Zbigniew, your order #A-1001 of 2 items is due on Mon 3 May at 5pm from our store",
            "Hi Thandi, your order #B-77 of 11 items is due on 04/06/2027 at 10:30 from our store",
        ),
        ("Your table is ready: luigis.top/t/12", "Your table is ready: luigis.top/t/99"),
    ],
)
def test_a_ham_correction_carries_over_what_is_harmless(corrections, corrected, copy):
    corrections.learn([corrected], "ham")
    assert decided_by(corrections, copy) == "correction of a near-copy"


def _digits(least, most):
    return st.text("0123456789", min_size=least, max_size=most)


_NAMES = st.text("abcdefghijklmnopqrstuvwxyz0123456789", min_size=3, max_size=9)
_CONTACTS = {
    "Call {}": _digits(3, 12),
    "Our desk is on +{}": _digits(7, 13),
    "To stop this order: {}": _digits(3, 12),
    "Text the code to {}": _digits(2, 6),
    "Pay into account {}": _digits(6, 18),
    "Pay with ref {}": _digits(6, 12),
    "IBAN DE{}": _digits(20, 20),
    "See {}.com/track/1": _NAMES,
    "See https://{}.acme.com": _NAMES,
    "See bit.ly/{}": _NAMES,
    "See acme.com/{}": _NAMES,
    "See acme.com/track?next={}.top": _NAMES,
    "Write to {}@acme.com": _NAMES,
    "Pay {}@upi": _NAMES,
    "Ask @{}": _NAMES,
}


@given(st.data(), st.sampled_from(sorted(_CONTACTS)), st.sampled_from([ALERT, "{}", "Hi, {} now"]))
def test_no_ham_correction_covers_another_link_number_or_account(default_filter, data, way, frame):
    own, other = data.draw(st.lists(_CONTACTS[way], min_size=2, max_size=2, unique=True))
    text, without = frame.format(way.format(own)), frame.format("")
    stored = [Correction(t.strip(), "ham", "", 1) for t in (text, without) if t]
    texts = Texts.of([f"{text} !", frame.format(way.format(other)), f"{text} {way.format(other)}"])
    decided = CorrectedScorer(default_filter.scorer_, stored).score_batch(texts).verdicts.decided_by
    assert list(decided) == [0]


def test_copies_of_one_shape_in_one_batch_are_told_apart(corrections):
    corrections.learn([ALERT.format("Call 020 7946 0001")], "ham")
    texts = [ALERT.replace("42", f"{n}7").format(f"Call 020 7946 000{n % 3}") for n in range(9)]
    assert (corrections.classify(texts)["decided_by"] != "").tolist() == [False, True, False] * 3


PARCEL = "Royal Mail: we missed you today and your parcel is back at the depot. Rebook it {}"


@pytest.mark.parametrize(
    ("reported", "original"),
    [
        ("at royalmail-rebook.top", "at royalmail.com"),
        ("at bit.ly/x1", "at https://www.royalmail.com/redelivery"),
        ("at royalmail-rebook.top", "on 0345 774 0740"),
        ("now, reply with your PIN", "now"),
        ("now royalmail-rebook.top", "now"),
        ("at royalmail.com 07700900123", "at royalmail.com"),
    ],
)
def test_reporting_an_imitation_leaves_the_original_to_the_model(corrections, reported, original):
    corrections.learn([PARCEL.format(reported)], "spam")
    assert decided_by(corrections, PARCEL.format(original)) == ""
    assert decided_by(corrections, PARCEL.format(reported) + "!") == "correction of a near-copy"


def test_a_spam_correction_follows_a_campaign_but_doubts_what_the_model_trusts(corrections):
    chat = "see you at home later, I will bring the dinner, my new one is {}"
    corrections.learn([PARCEL.format("at rebook-1.top"), chat.format("0201")], "spam")
    verdicts = corrections.classify([PARCEL.format("at depot-2.top"), chat.format("0202")])
    assert verdicts[["label", "unsure"]].to_numpy().tolist() == [["spam", False], ["spam", True]]
    assert verdicts["decided_by"].str[-2:].tolist() == ["#1", "#2"]


def test_a_wanted_original_beats_a_later_report_of_its_imitation(corrections):
    corrections.learn([ALERT.format("Call 020 7946 0001")], "ham")
    corrections.learn([ALERT.format("Call 020 7946 0999")], "spam")
    copies = [ALERT.replace("42", "7").format(f"Call 020 7946 0{n}") for n in ("001", "999")]
    assert corrections.classify(copies)["label"].tolist() == ["ham", "spam"]


@pytest.mark.parametrize(
    ("reported", "same", "others"),
    [
        ("https://evil.top/x", "evil.top/x", ["https://bbc.co.uk/news", "https://other.top/x"]),
        ("Call 09061701461", "call 0906 170 1461!", ["call tomorrow", "Call 02079460001"]),
        ("hi mum", "Hi Mum!", ["hi mum 07700900123"]),
    ],
)
def test_a_text_of_few_words_carries_over_only_with_its_contact(
    corrections, reported, same, others
):
    corrections.learn([reported], "spam")
    assert decided_by(corrections, same) == "correction of a near-copy"
    assert {decided_by(corrections, text) for text in others} == {""}


def test_the_correction_behind_a_near_copy_can_be_found_and_forgotten(cli):
    cli("learn", "--spam", "--text", "other", "--text", "Your code is 1234")
    command = ("classify", "--text", "Your code is 9876", "--format", "jsonl")
    cli("learn", "--ham", "--text", "Your code is 1234")
    number = json.loads(cli(*command).out)["decided_by"].partition("#")[2]
    assert re.search(f"#{number} .* ham +Your code is 1234", cli("corrections", "list").out)
    assert "Forgotten: 1" in cli("forget", "--id", number).err
    assert json.loads(cli(*command).out)["decided_by"] == ""


def test_learn_takes_a_files_labels_and_refuses_a_flag_against_them(cli, corrections):
    Path("a.csv").write_text("label,text\nham,one\nfraud,two\n")
    refused = cli("learn", "--spam", "a.csv")
    assert "row 1 is labelled ham, which contradicts --spam" in refused.err
    assert refused.status == 1 and corrections.table().empty
    Path("b.csv").write_text("id,text\n1,three\n")
    assert [
        cli("learn", *words).status for words in (["a.csv"], ["b.csv"], ["--ham", "b.csv"])
    ] == [0, 2, 0]
    assert corrections.table()["label"].tolist() == ["ham", "spam", "ham"]


@pytest.mark.parametrize("name", ["c.csv", "c.jsonl"])
def test_an_export_round_trips(cli, corrections, name):
    texts = ["-20% now", "@you", "=1+1", "'=1+1", "'tis", "+44 7700 900123", 'a\r\n"b"', "text"]
    corrections.learn(texts, "spam")
    cli("corrections", "export", "-o", name)
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600
    assert f"Forgotten: {len(texts)}" in cli("forget", name).err
    cli("learn", name)
    assert [text.replace("\r", "") for text in corrections.table()["text"]] == [
        text.replace("\r", "") for text in texts
    ]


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
    assert [
        decided_by(corrections, ALERT.format(host)) for host in ("https://acme.com", "evil.com")
    ] == [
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
    cli("learn", small_csv)
    cli("learn", "--spam", "--text", "see you at home")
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
