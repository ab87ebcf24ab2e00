import json
import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest

from spamglove import SpamFilter, WordVectors, cross_validate
from spamglove.cli.main import spamglove
from spamglove.evaluation.metrics import metrics, summarise


def every_command(command=spamglove, path=()):
    yield path
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from every_command(command.get_command(None, name), (*path, name))


@pytest.mark.parametrize("path", list(every_command()), ids=" ".join)
def test_every_help_has_an_example(cli, path):
    result = cli(*path, "--help")
    assert result.status == 0
    assert re.search(r"Examples?:\n\s+" + " ".join(["spamglove", *path]), result.out)


def test_train_then_classify_then_evaluate(cli, small_csv, uci):
    trained = cli("train", small_csv, "--folds", 3)
    assert all(
        word in trained.out for word in ("precision", "recall", "F1", "MCC", "AUC", "called spam")
    )
    command = shlex.split(trained.err.splitlines()[-1])
    assert command[:3] == ["spamglove", "classify", "--model"] and cli(*command[1:]).status == 0
    uci[500:1000].to_csv("more.csv", index=False)
    report = json.loads(cli("evaluate", "more.csv", "--model", command[3], "--json").out)
    assert 100 <= report["excluded"] < 130 and report["messages"] + report["excluded"] == 500
    assert report["metrics"]["f1"] > 0.85
    refused = cli("evaluate", small_csv, "--model", command[3])
    assert refused.status == 1 and "--include-seen" in refused.err
    again = json.loads(cli("train", small_csv, "--folds", 2, "--json", "--features", "glove").out)
    assert again["messages"] == 600 and again["model"] != command[3] and Path(command[3]).exists()


def test_copies_cannot_leak_across_folds():
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcdefghij "), 60)) for _ in range(100)]
    messages = pd.DataFrame(
        {"text": texts * 4, "label": list(random.choice(["ham", "spam"], 100)) * 4}
    )
    assert cross_validate(SpamFilter(), messages).summary["metrics"]["roc_auc"] < 0.7


def test_metrics_of_a_known_table_and_no_pooling_with_model_written_messages():
    table = pd.DataFrame(
        {"spam": [True] * 4 + [False] * 6, "score": [9, 8, 7, 1, 6, 5, 0, 0, 0, 0], "unsure": False}
    )
    table = table.assign(predicted=table["score"] > 2, source="real.csv", model_written=False)
    expected = {
        "errors": 3,
        "cost": 5,
        "precision": 0.6,
        "recall": 0.75,
        "f1": 2 / 3,
        "mcc": 10 / 600**0.5,
        "roc_auc": 22 / 24,
    }
    assert {name: metrics(table)[name] for name in expected} == pytest.approx(expected)
    summary = summarise(
        pd.concat([table, table[4:].assign(source="w.csv", kind="otp", model_written=True)])
    )
    assert summary["metrics"] == metrics(table)
    assert (
        summary["messages"],
        list(summary["by_file"]),
        summary["by_kind"]["otp"]["false_positives"],
    ) == (16, ["real.csv", "w.csv"], 2)


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("train missing.csv -o out", "", "missing.csv: no such file"),
        ("train a.csv -o out", "", "a.csv holds no messages"),
        ("train a.csv -o out", "ham,a\nham,b\n", "no spam messages"),
        ("train a.csv -o out", "ham,a\nspam,b\n", "fewer folds"),
        ("train a.csv -o out", "ham,a\nspam,b\neggs,c\n", "row 3: 'eggs'"),
        ("train a.csv -o nowhere/out", "", "folder that exists"),
        ("train a.csv -o a.csv", "", "also an input"),
        ("train small.csv --vectors a.csv -o out", "a 1 2\nb 1\n", "a.csv, line 2"),
        ("classify a.csv -o out", "", "holds no messages"),
        ("classify --text hi --model a.csv -o out", "junk", "a.csv is not a spamglove model"),
        ("vectors similar king", "", "spamglove vectors download"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(cli, small_csv, arguments, content, message):
    Path("a.csv").write_text(content)
    result = cli(*arguments.split())
    lines = result.err.splitlines()
    errors = [line for line in lines if not line.startswith(("Model:", "Text column:"))]
    assert (result.status, result.out, len(errors)) == (1, "", 1) and message in errors[0]
    assert not Path("out").exists()


def test_wrong_usage_exits_with_2(cli):
    assert [
        cli(*words).status
        for words in (["nonsense"], ["train", "--folds", 1], ["learn", "--text", "a"])
    ] == [2, 2, 2]


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("gensim", "compare small.csv --baselines", "baselines"),
        ("torch", "compare small.csv --lstm", "lstm"),
        ("fastapi", "serve", "serve"),
        ("distributed", "classify small.csv --scheduler a:1", "dask"),
    ],
)
def test_a_missing_extra_gives_the_install_command(
    cli, small_csv, monkeypatch, module, arguments, extra
):
    monkeypatch.setitem(sys.modules, module, None)
    result = cli(*arguments.split())
    assert result.status == 1 and result.err.endswith(f'pip install ".[{extra}]"\n')


def test_vector_tools(cli, topics_corpus):
    words = ["king", "queen", "man", "woman", "$a^$"]
    WordVectors(words, [[1, 1, 0], [1, 0, 1], [0, 1, 0], [0, 0, 1], [-1, 0, 0]]).save("v.txt")
    assert cli("vectors", "convert", "v.txt", "v.bin").status == 0
    assert cli("vectors", "analogy", "man", "king", "woman", "--vectors", "v.bin").out.startswith(
        "queen"
    )
    assert "did you mean 'king'" in cli("vectors", "similar", "kign", "--vectors", "v.bin").err
    assert (
        cli(
            "vectors",
            "plot",
            "$a^$",
            "--vectors",
            "v.txt",
            "--pair",
            "man-woman",
            "--method",
            "tsne",
            "-o",
            "m.png",
        ).status
        == 0
    )
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")
    if find_spec("gensim"):  # the questions come with it
        scores = json.loads(cli("vectors", "evaluate", "v.txt", "--json").out)
        assert scores["analogies"]["value"] == 1
    assert (
        "'dog' never occurs beside 'cash'"
        in cli("vectors", "ratio", topics_corpus, "cat", "cash", "dog").out
    )
