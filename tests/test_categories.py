import csv
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spamglove import Corrections, InputError, Scorer, SpamFilter, cross_validate, read_messages
from spamglove.training import recipe

TEXTS = {
    "fraud": "E-ZPass: You have an unpaid toll of $6.99. Pay now to avoid fees ezpass-pay.xin/us",
    "marketing": "50% off all pizzas this weekend! Order at dominos.com. Reply STOP to opt out",
    "notice": "Your verification code is 739204. Do not share it with anyone.",
    "personal": "see you at home",
}
TWO_LABELS = Path(__file__).parent / "stored" / "model-1.npz"


@pytest.fixture(scope="module")
def four(shipped):
    english = shipped[shipped["language"] == "en"]
    return english.groupby("category").sample(150, random_state=0)[["category", "text"]]


def classified(cli, *options):
    Path("a.csv").write_text("id,from,text\n" + "".join(f"1,A,{t}\n" for t in TEXTS.values()))
    return list(csv.DictReader(io.StringIO(cli("classify", "a.csv", *options).out)))


def test_records_end_with_the_category_and_the_fraud_score(cli):
    records = classified(cli, "--explain", "--keep-columns")
    assert list(records[0])[-5:] == ["explanation", "sender", "id", "category", "fraud_score"]
    assert [record["category"] for record in records] == list(TEXTS)
    assert [record["label"] for record in records] == ["spam", "spam", "ham", "ham"]
    assert [float(record["fraud_score"]) > 0.5 for record in records] == [True, False, False, False]


def test_blocking_fraud_lets_marketing_through(cli):
    records = classified(cli, "--block", "fraud")
    assert [record["label"] for record in records] == ["spam", "ham", "ham", "ham"]
    assert [record["category"] for record in records] == list(TEXTS)
    assert [record["score"] for record in records] == [record["fraud_score"] for record in records]


def test_python_blocks_fraud_alone_in_the_same_way():
    texts, expected = list(TEXTS.values()), ["spam", "ham", "ham", "ham"]
    assert SpamFilter.load(block="fraud").predict(texts).tolist() == expected
    assert SpamFilter.load().set_params(block="fraud").score(texts, list(TEXTS)) == 1
    assert Corrections(block="fraud").classify(texts)["label"].tolist() == expected
    assert Scorer.load(block="fraud").classify(texts).spam.tolist() == [True, False, False, False]


def test_a_model_of_two_labels_names_no_category(cli):
    records = classified(cli, "--model", TWO_LABELS)
    assert {(record["category"], record["fraud_score"]) for record in records} == {("", "")}
    record = json.loads(cli("classify", "--text=a", "--model", TWO_LABELS, "--format=jsonl").out)
    assert (record["category"], record["fraud_score"]) == ("", None)
    refused = cli("classify", "--text=a", "--model", TWO_LABELS, "--block", "fraud")
    assert refused.status == 1 and "does not tell fraud from other spam" in refused.err


@pytest.mark.parametrize("block", ["spam", "fraud"])
def test_label_and_category_never_disagree(shipped, block):
    texts, corrections = shipped["text"][::20].str.slice(0, 40), Corrections(block=block)
    corrections.learn(texts[:40], "spam")
    corrections.learn(texts[-40:], "ham")
    table = corrections.classify(texts)
    blocked = ["fraud"] if block == "fraud" else ["fraud", "marketing"]
    assert table["category"].isin(blocked).equals(table["label"] == "spam")
    assert set(table["category"]) == set(TEXTS)


def test_categories_are_read_from_labels_or_from_their_own_column():
    Path("a.csv").write_text("label,text\nSmishing,a\nPROMO,b\notp,c\nham,d\n")
    Path("b.csv").write_text("label,category,text\nspam,ads,a\nham,fraud,b\nham,banking,c\n")
    Path("c.csv").write_text("category,text\ntransactional,a\npersonal,b\n")
    table = read_messages("a.csv", "b.csv", "c.csv")
    assert (table["label"] + " " + table["category"]).tolist() == [
        *("spam fraud", "spam marketing", "ham notice", "ham "),
        *("spam marketing", "ham ", "ham "),
        *("ham notice", "ham personal"),
    ]


@pytest.mark.parametrize(
    ("renamed", "classes"),
    [
        ({}, "notice personal fraud marketing"),
        ({"notice": "ham", "personal": "ham"}, "ham fraud marketing"),
        ({"personal": "notice"}, "notice fraud marketing"),
        ({"fraud": "smishing", "marketing": "spam", "notice": "ham", "personal": "0"}, "ham spam"),
    ],
)
def test_the_labels_decide_the_classes(four, renamed, classes):
    fitted = SpamFilter().fit(four["text"], four["category"].replace(renamed))
    assert fitted.model_.policy.classes == tuple(classes.split())
    assert fitted.predict(TEXTS.values()).tolist() == ["spam", "spam", "ham", "ham"]


@pytest.mark.parametrize(
    "settings",
    [
        {"classifier": "logistic"},
        {"features": "glove"},
        {"features": "glove", "classifier": "rbf-svm"},
        "sgd",
    ],
    ids=str,
)
def test_every_classifier_learns_four_categories(four, settings, monkeypatch):
    if settings == "sgd":
        monkeypatch.setattr(recipe, "_MOST_IN_MEMORY", 100)
        settings = {}
    SpamFilter(**settings).fit(four["text"], four["category"]).save("m.npz")
    loaded = SpamFilter.load("m.npz")
    named = loaded.classify(four["text"])["category"] == four["category"]
    assert named.mean() > (0.65 if loaded.features == "hybrid" else 0.45)  # chance is a quarter
    explanations = loaded.explain(four["text"])
    sums = [e.baseline + sum(item.contribution for item in e.evidence) for e in explanations]
    np.testing.assert_allclose(sums, loaded.scorer_.margins(four["text"]), atol=1e-6)


def test_plain_labels_beside_categories_are_learned_from(four):
    own = {"spam": "zorblat quux vimble {}", "ham": "plinth gnomon ferrule {}"}
    endings = "today again please tonight quickly friend".split()
    rows = [(label, text.format(end * 3)) for label, text in own.items() for end in endings]
    both = pd.concat([four, pd.DataFrame(rows, columns=["category", "text"])])
    fitted = SpamFilter().fit(both["text"], both["category"])
    assert fitted.predict([text.format("") for text in own.values()]).tolist() == list(own)


def test_three_messages_of_a_category_are_enough(four):
    few = four.groupby("category").head(3)
    assert len(SpamFilter().fit(few["text"], few["category"]).model_.policy.classes) == 4


def test_reports_break_errors_down_by_category(cli):
    rows = [*TEXTS.items(), ("notice", TEXTS["fraud"]), ("spam", "WIN cash now, txt 87121")]
    pd.DataFrame(rows, columns=["label", "text"]).to_csv("a.csv", index=False)
    command = "evaluate", "a.csv", "--include-seen"
    notices = json.loads(cli(*command, "--json").out)["by_category"]["notice"]
    assert notices["false_positive_rate"] == 0.5
    assert notices["called"] == {"fraud": 1, "marketing": 0, "notice": 1, "personal": 0}
    assert "as marketing" in cli(*command).out
    only_fraud = cli(*command, "--json", "--block", "fraud")
    figures = json.loads(only_fraud.out)["metrics"]
    assert (figures["messages"], figures["true_positives"], figures["true_negatives"]) == (5, 1, 3)
    assert "may or may not be fraud: 1" in only_fraud.err


def test_fraud_cannot_be_scored_on_plain_labels(small):
    with pytest.raises(InputError, match="does not tell fraud"):
        cross_validate(SpamFilter(block="fraud"), small, folds=2)


def test_another_recipe_retrains_on_the_shipped_messages(cli, shipped, small, monkeypatch):
    some = shipped[1000::40]
    monkeypatch.setattr("spamglove.messages.shipped.shipped_messages", lambda corpora: some)
    small[:200].to_csv("mine.csv", index=False)
    result = cli("train", "mine.csv", "--with-shipped", "--features=glove", "--folds", 2, "--json")
    report = json.loads(result.out)
    assert (report["metrics"]["messages"], next(iter(report["by_file"]))) == (200, "mine.csv")
    assert "Shipped data: uci-sms.tsv (" in result.err and "make model" in result.err
    command = shlex.split(result.err.splitlines()[-1])[1:-1]
    assert json.loads(cli(*command, TEXTS["notice"], "--format=jsonl").out)["category"] == "notice"
