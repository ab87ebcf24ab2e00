import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spamglove import GloVe, compare
from spamglove.evaluation.metrics import resampled_scores

HOSTILE = (
    "<script>window.hacked=1</script><img src=x onerror=window.hacked=1> see you at home tonight"
)


def test_every_row_and_a_command_that_builds_the_advised_one(cli, uci):
    pytest.importorskip("gensim")
    uci[:300].to_csv("a.csv", index=False)
    uci[250:450].to_csv("test.csv", index=False)
    GloVe(10).fit(uci["text"][1000:2000]).vectors_.save("outside.txt")
    options = "--vectors custom --vectors outside.txt --baselines --folds 2 --test test.csv --json"
    result = json.loads(cli("compare", "a.csv", *options.split()).out)
    rows = pd.DataFrame(result["rows"]).set_index(["vectors", "features", "classifier"])
    for vectors in ("custom", "outside", "custom+outside", "outside adapted"):
        assert set(rows.loc[vectors].index.get_level_values(0)) == {
            "glove",
            "glove-tfidf",
            "hybrid",
        }
        assert {
            (vectors, "glove", c) for c in ("logistic", "linear-svm", "rbf-svm", "random-forest")
        } < set(rows.index)
    assert all(
        name in str(list(rows.index))
        for name in ("counts", "tfidf", "lsa", "cbow", "skipgram", "fasttext")
    )
    assert rows.loc["fasttext", "coverage"].min() == 1 > rows.loc["cbow", "coverage"].max()
    assert all(row["f1_low"] <= row["metrics"]["f1"] <= row["f1_high"] for row in result["rows"])
    assert (
        result["rows"][0]["test"]["messages"] <= 150 and not result["rows"][0]["differs_from_best"]
    )
    assert {point["labels"] for point in result["learning_curve"]} >= {50, 100}
    trained = json.loads(cli(*shlex.split(result["command"])[1:], "--folds", 2, "--json").out)
    assert (
        f"(F1 {trained['metrics']['f1']:.3f}, cost {trained['metrics']['cost']})"
        in result["advice"]
    )


def test_the_bootstrap_draws_whole_groups():
    spam, predicted = np.ones(200, bool), np.arange(200)[None] < 100
    _, apart = resampled_scores(spam, predicted, np.arange(200), seed=0)
    _, together = resampled_scores(spam, predicted, np.arange(200) // 100, seed=0)
    assert 6 < apart.std() < 8 and set(together[0]) == {0, 100, 200}


def test_the_python_call_gives_a_table(uci):
    rows = compare(uci[:100], folds=2).rows
    assert rows["cost"].is_monotonic_increasing and set(rows["vectors"]) == {"custom"}


def test_reports_stand_alone_and_keep_text_as_text(cli, uci, page):
    pd.concat([uci[:300], pd.DataFrame({"label": ["spam"], "text": HOSTILE})]).to_csv(
        "a.csv", index=False
    )
    for verb, images in (("compare", 3), ("train", 1)):
        result = cli(verb, "a.csv", "--folds", 2, "--report", "r.html")
        assert ("spamglove vectors download" in result.err) == (verb == "compare")
        page.goto(Path("r.html").resolve().as_uri())
        assert HOSTILE in page.inner_text("main") and page.locator("script").count() == 0
        assert (
            page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
            == images
        )
    assert page.problems == []
