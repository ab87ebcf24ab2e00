import csv
import io
import json
import math
import os
import pty
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

SPAM = "Congratulations! You have won a $500 gift card. Claim now at bit.ly/3xQp"
HAM = "see you at home"


def records(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_records_keep_their_order_and_name_their_source(cli, default_filter):
    Path("a.txt").write_text(f"{HAM}\n{SPAM}\n")
    Path("b.csv").write_text(f"from,body\nMum,{HAM}\n")
    result = cli("classify", "a.txt", "b.csv", "--text", SPAM)
    found = [
        [r[name] for name in ("source", "row", "label", "sender")] for r in records(result.out)
    ]
    assert found == [
        ["text", "1", "spam", ""],
        ["a.txt", "1", "ham", ""],
        ["a.txt", "2", "spam", ""],
        ["b.csv", "1", "ham", "Mum"],
    ]
    assert float(records(result.out)[1]["score"]) == pytest.approx(
        default_filter.predict_proba([HAM])[0, 1], abs=1e-6
    )
    assert "the shipped model" in result.err and "4 (2 spam, 2 ham, 0 unsure)" in result.err


def test_other_columns_can_be_kept(cli, small_csv):
    assert cli("classify", small_csv, "--keep-columns", "-o", "out.jsonl").out == ""
    first = json.loads(Path("out.jsonl").read_text("utf-8").splitlines()[0])
    assert (first["row"], first["input_label"], first["unsure"]) == (1, "ham", False)


def test_the_three_filters_partition_the_messages(cli):
    Path("a.txt").write_text(f"{HAM}\n{SPAM}\nqzx vbnmk wrtplk\n")
    rows = [
        [r["row"] for r in records(cli("classify", "a.txt", "--only", only).out)]
        for only in ("ham", "spam", "unsure")
    ]
    assert rows == [["1"], ["2"], ["3"]]
    both = cli("classify", "a.txt", "--only", "spam", "--only", "unsure")
    assert [r["row"] for r in records(both.out)] == ["2", "3"]


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_json_lines_keep_any_text_exact(cli, texts):
    lines = cli("classify", "--format", "jsonl", *(f"--text={text}" for text in texts)).out.split(
        "\n"
    )[:-1]
    assert [json.loads(line)["text"] for line in lines] == texts


def test_csv_defuses_formulas_but_not_phone_numbers(cli):
    texts = ["=cmd()", "+1+cmd()", "-2", "@x", "", "+44 7700 900123", "a=b"]
    result = cli("classify", *(f"--text={text}" for text in texts))
    assert [r["text"] for r in records(result.out)] == [
        "'=cmd()",
        "'+1+cmd()",
        "'-2",
        "'@x",
        "",
        "+44 7700 900123",
        "a=b",
    ]


@pytest.mark.parametrize(("options", "start"), [([], b"    row"), (["--format", "csv"], b"source")])
def test_a_terminal_gets_no_escape_codes_from_a_message(options, start):
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "spamglove", "classify", "--text", "a\x1b[2Jb", *options]
    subprocess.run(command, stdout=terminal, check=True)
    shown = os.read(reader, 4096)
    assert shown.startswith(start) and rb"a\u001b[2Jb" in shown


def test_explanations_name_the_link_and_add_up(cli):
    explanation = json.loads(cli("classify", "--explain", "--format", "jsonl", "--text", SPAM).out)[
        "explanation"
    ]
    assert explanation["evidence"][-1]["notes"] == ["shortener"]
    score = json.loads(cli("classify", "--format", "jsonl", "--text", SPAM).out)["score"]
    total = explanation["baseline"] + sum(e["contribution"] for e in explanation["evidence"])
    assert 1 / (1 + math.exp(-total)) == pytest.approx(score, abs=1e-6)
    assert (
        "links through a shortener: bit.ly/3xQp; suspicious words: "
        in records(cli("classify", "--explain", "--text", SPAM).out)[0]["explanation"]
    )


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_an_oversized_message_is_unsure_and_stops_nothing(cli, name):
    Path(name).write_text("text\n" * name.endswith("csv") + f"{'win ' * 600_000}\n{HAM}\n")
    first, second = records(cli("classify", name, "--explain").out)
    assert (first["unsure"], first["decided_by"], second["text"]) == (
        "true",
        "not scored: over 100,000 bytes",
        HAM,
    )


def test_output_is_atomic_and_never_an_input(cli):
    Path("a.csv").write_text("text\n" + "fine\n" * 200_000 + '"open\n')
    Path("out.csv").write_text("earlier")
    assert cli("classify", "a.csv", "-o", "out.csv").status == 1
    assert (Path("out.csv").read_text(), sorted(os.listdir())) == ("earlier", ["a.csv", "out.csv"])
    assert "also an input" in cli("classify", ".", "-o", "a.csv").err


def test_slow_lines_get_their_verdicts_at_once(spawn):
    process = spawn(
        "classify", "--format", "jsonl", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0"
    )
    watchdog = threading.Timer(120, process.kill)
    watchdog.start()
    for text in ("first", "café £5"):
        process.stdin.write(f"{text}\n".encode())
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["text"] == text
    watchdog.cancel()


def test_a_closed_pipe_is_no_error(spawn):
    Path("a.txt").write_text(f"{HAM}\n" * 300_000)
    process = spawn("classify", "a.txt")
    process.stdout.readline()
    process.stdout.close()
    assert b"Traceback" not in process.stderr.read()
    assert process.wait() == 0
