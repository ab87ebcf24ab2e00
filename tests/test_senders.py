import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from spamglove import Corrections, InputError

NUMBER = "+447700900123"


@pytest.fixture
def rules(default_filter):
    def make(allow=(), block=(), region=None):
        corrections = Corrections(default_filter, region=region)
        for sender in allow:
            corrections.allow(sender)
        for sender in block:
            corrections.block(sender)
        return corrections

    return make


def rulings(corrections, *senders):
    verdicts = corrections.classify(["hi"] * len(senders), senders)
    return [reason.removesuffix("ed sender") for reason in verdicts["decided_by"]]


@pytest.mark.parametrize("region", [None, "GB", "US"])
def test_a_number_matches_however_it_is_written(rules, region):
    spellings = [
        "447700900123",
        "0044 7700 900123",
        "+44 (0)7700-900123",
        "(+44) 7700.900123",
        "\u202a+44\xa07700\u2011900123\u202c",
        "WhatsApp:+447700900123",
        "＋４４７７００９００１２３",
        447700900123.0,
        "447700900123.0",
    ]
    assert rulings(rules([NUMBER], region=region), *spellings) == ["allow"] * len(spellings)


def test_a_national_rule_lets_in_no_other_country(rules):
    senders = ("07700 900123", NUMBER, "+917700900123")
    assert rulings(rules(["07700 900123"]), *senders) == ["allow", "", ""]
    assert rulings(rules(block=["+917700900123"]), *senders) == ["allow", "", "block"]
    assert rulings(rules(region="gb"), *senders) == ["allow", "allow", "block"]


def test_a_kept_region_serves_later_runs_and_a_new_one_moves_no_rule(rules):
    rules(["07700 900123"], region="GB")
    assert rulings(rules(), NUMBER, "07700900123") == ["allow", "allow"]
    rules(block=["098765 43210"], region="IN")
    senders = (NUMBER, "+917700900123", "07700900123", "+919876543210")
    assert rulings(rules(), *senders) == ["allow", "", "", "block"]


def test_patterns_yield_to_whole_senders_and_block_yields_to_allow(rules):
    corrections = rules(["*-GOODBK-*", "+44 7700 9001*"], ["*BK*", "XX-GOODBK-P", "+44 7700*"])
    senders = ("VM-GoodBk-S", "JK-OTHRBK", "XX-GOODBK-P", NUMBER, "447700900999", "+447800900123")
    assert rulings(corrections, *senders) == ["allow", "block", "block", "allow", "block", ""]


@pytest.mark.parametrize(
    ("region", "rule", "sender"),
    [
        ("DE", "+4915112345678", "4915112345678"),
        ("DE", "4915112345678", "0151 12345678"),
        ("IN", "91987 65432", "+919198765432"),
        ("GB", "+44 (0)7700*", NUMBER),
        ("US", "1-800-*", "+18005550100"),
        (None, 87121, "87121"),
    ],
)
def test_other_ways_to_write_a_rule(rules, region, rule, sender):
    assert rulings(rules([rule], region=region), sender) == ["allow"]


def test_a_national_pattern_keeps_to_its_region(rules):
    senders = (NUMBER, "07700 900123", "+917700900123")
    assert rulings(rules(["07700*"]), *senders) == ["", "allow", ""]
    assert rulings(rules(region="GB"), *senders) == ["allow", "allow", ""]


@pytest.mark.parametrize("sender", ["*", " ** ", "+*", "*-*", "", None])
def test_a_rule_for_everyone_or_no_one_is_refused(rules, sender):
    with pytest.raises(InputError):
        rules([sender])


def test_missing_senders_match_nothing(rules):
    assert rulings(rules(block=["none", "nan"]), None, np.nan, "") == ["", "", ""]


def test_rules_as_the_first_release_stored_them_apply_and_can_be_removed(rules, cli):
    Path("home").mkdir()
    stored = Path(__file__).parent / "stored" / "corrections-1.sqlite"
    Path("home/corrections.sqlite").write_bytes(stored.read_bytes())
    rows = [("7700900123", "allow"), ("2079460001", "block"), ("+4407700900999", "block")]
    rows += [("whatsapp:+12025550123", "block"), ("612345678", "allow"), ("*", "block")]
    with closing(sqlite3.connect("home/corrections.sqlite")) as database, database:
        database.executemany("INSERT INTO senders VALUES (?, ?)", rows)
    senders = ("07700900123", NUMBER, "+442079460001", "+447700900999", "+12025550123", "Al")
    assert rulings(rules(), *senders) == ["allow", "", "block", "block", "block", ""]
    assert cli("senders", "remove", "+44 7700 900999").status == 0
    assert cli("senders", "region", "GB").status == 0
    assert rulings(rules(), *senders) == ["allow", "allow", "block", "", "block", ""]


def test_the_commands_take_a_region(cli):
    assert "give --region" in cli("senders", "allow", "07700 900123").err
    command = ("classify", "--text", "hi", "--sender", NUMBER)
    assert "allowed" not in cli(*command).out and "allowed" in cli(*command, "--region", "GB").out
    assert "'UK' is not a region" in cli(*command, "--region", "UK").err
    cli("senders", "block", "020 7946 0001", "--region", "GB")
    assert cli("corrections", "list").out == f"block +442079460001\nallow {NUMBER}\nregion GB\n"
