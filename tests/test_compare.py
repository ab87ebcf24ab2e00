import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spamglove import GloVe, WordVectors, compare
from spamglove.evaluation.metrics import resampled_scores

HOSTILE = (
    "<script>window.hacked=1</script><img src=x onerror=window.hacked=1> see you\nat home tonight"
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
    (chosen,) = [row for row in result["rows"] if row["recommended"]]
    assert trained["metrics"]["cost"] == chosen["metrics"]["cost"]
    assert f"cost {chosen['test']['cost']} on the test file" in result["advice"]
    costs = [row["test"]["cost"] for row in result["rows"]]
    assert costs == sorted(costs)
    assert result["differences"][0]["custom_f1"] == pytest.approx(
        rows.loc[("custom", "glove", "logistic"), "test"]["f1"]
    )


@pytest.mark.parametrize("way", ["glove logistic", "glove-tfidf rbf-svm", "hybrid logistic"])
def test_the_grid_can_be_limited_and_its_rows_are_what_train_builds(cli, small_csv, way):
    features, classifier = way.split()
    options = ["--features", features, "--classifier", classifier, "--folds", 2, "--json"]
    result = json.loads(cli("compare", small_csv, *options).out)
    (row,) = result["rows"]
    trained = json.loads(cli(*shlex.split(result["command"])[1:], "--folds", 2, "--json").out)
    assert (row["features"], row["classifier"]) == (features, classifier)
    assert trained["metrics"]["roc_auc"] == pytest.approx(row["metrics"]["roc_auc"], abs=1e-6)
    assert "can be saved" in cli("compare", small_csv, "--classifier", "random-forest").err


def test_it_opens_with_custom_against_pretrained(cli, uci):
    # With no marker to go by, only the vectors can tell these messages apart.
    words = uci["text"][:1500].str.replace(r"\S*[\d£$./@]\S*", "", regex=True)
    uci[:1500].assign(text=words + " ok").to_csv("a.csv", index=False)
    WordVectors(["ok"], [[1.0]]).save("useless.txt")
    options = "--vectors custom --vectors useless.txt --features glove --classifier logistic"
    lines = cli("compare", "a.csv", *options.split(), "--folds", 2).out.splitlines()
    assert lines[0] == "Custom or pretrained?" and "custom vectors beat useless" in lines[1]
    _, _, _, custom, useless, difference, low, _, high = lines[4].replace("(", "").split()
    assert float(difference) == pytest.approx(float(custom) - float(useless), abs=0.0011)
    assert 0 < float(low) < float(difference) < float(high.rstrip(")"))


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
    for verb, images in (("compare", 5), ("train", 2)):
        result = cli(verb, "a.csv", "--folds", 2, "--report", "r.html", "--plots", verb)
        assert ("spamglove vectors download" in result.err) == (verb == "compare")
        page.goto(Path("r.html").resolve().as_uri())
        text = page.inner_text("main")
        assert HOSTILE in text and page.locator("script").count() == 0
        drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
        assert drawn == len(list(Path(verb).glob("*.png"))) == images
        assert page.evaluate(
            "[...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        if verb == "compare":
            chosen = page.locator("tr.marked").first.locator("td").all_inner_texts()
            assert text.count(f"Recommended: {', '.join(chosen[:3])}") == 2
            matrix = page.locator("table", has_text="called spam").locator("td").all_inner_texts()
            assert [matrix[2], matrix[4]] == chosen[4:6]
    assert all(word in text for word in ("a.csv (301)", "linear-svm", "Spam above a score of"))
    assert page.problems == []
