import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spamglove import InputError, Scorer, SpamFilter
from spamglove.model.policy import Blocking, Policy, shown_threshold
from spamglove.text.texts import Texts
from spamglove.training.change import Change, Readings
from spamglove.training.dataset import Dataset
from spamglove.training.knowledge import shipped_model
from spamglove.training.rate import with_rate

SCAM = "Your parcel is held. Pay the fee at usps-redeliver.top"
WORDS = "amber birch cedar delta ember flint grove heron ivory juniper kelp larch maple".split()


def traffic(count, seed):
    """Wanted messages that look like spam, and spam that looks like chat."""
    chance = random.Random(seed)
    starts = {
        "notice": "Zorbank: claim your prize points at zorb.top",
        "fraud": "hey its zilnor again",
    }
    labels = chance.choices(list(starts), k=count)
    made_up = [
        " ".join(a + b for a, b in zip(*(chance.sample(WORDS, 6) for _ in "ab"), strict=True))
        for _ in labels
    ]
    texts = [f"{starts[label]} {words}" for label, words in zip(labels, made_up, strict=True)]
    return pd.DataFrame({"label": labels, "text": texts})


def adapted(messages, **settings):
    return SpamFilter(with_shipped=True, **settings).fit(messages["text"], messages["label"])


@pytest.mark.parametrize("spellings", [{}, {"notice": "ham", "fraud": "spam"}])
def test_it_learns_the_users_traffic_and_keeps_what_it_knew(spellings, default_filter, uci):
    fitted, new = adapted(traffic(60, 0).replace(spellings)), traffic(100, 1)
    assert default_filter.score(new["text"], new["label"]) < 0.5
    assert fitted.score(new["text"], new["label"]) == 1
    assert fitted.classify([SCAM]).loc[0, ["label", "category"]].tolist() == ["spam", "fraud"]
    blocked = fitted.scorer_.classify(uci["text"]).spam
    assert blocked[uci["label"] == "ham"].mean() < 0.005
    assert blocked[uci["label"] == "spam"].mean() > 0.95


def test_wanted_messages_alone_are_enough(default_filter, uci):
    wanted, new = (traffic(80, seed).query("label == 'notice'") for seed in (0, 1))
    fitted, spam = adapted(wanted), uci.query("label == 'spam'")["text"]
    assert (default_filter.predict(new["text"]) == "spam").mean() > 0.8
    assert (fitted.predict(new["text"]) == "spam").mean() < 0.1
    assert (fitted.predict(spam) == "spam").mean() > 0.95


def test_the_users_own_words_become_familiar(default_filter):
    texts = [f"qzxvb wrtplk nmkjh {word}" for word in WORDS[:2]]
    fitted = adapted(pd.DataFrame({"text": texts, "label": "ham"}))
    scorers = default_filter.scorer_, fitted.scorer_
    assert [s.classify(["wrtplk nmkjh qzxvb"]).unsure[0] for s in scorers] == [True, False]


def test_a_folded_change_scores_as_it_was_fitted(uci):
    base, texts = shipped_model(), Texts.of(uci["text"][:300])
    readings = Readings.of(base, base.encoder.cleaner.lex_all(texts))
    targets = np.eye(4)[np.random.default_rng(0).integers(4, size=300)]
    change = Change.fit(np.unique(readings.slots.indices), readings, targets, np.ones(300))
    logits = change.logits(readings)
    expected = np.logaddexp(*logits[:, 2:].T) - np.logaddexp(*logits[:, :2].T)
    assert np.abs(expected - Scorer(base).margins(texts)).mean() > 3
    assert np.abs(expected - Scorer(change.applied_to(base)).margins(texts)).mean() < 0.1


def test_the_report_compares_three_models_on_the_users_messages(cli):
    traffic(60, 0).to_csv("mine.csv", index=False)
    result = cli("train", "mine.csv", "--with-shipped", "--json", "--report=r.html", "-o", "m.npz")
    report = json.loads(result.out)
    shipped, own, alone = (report["alternatives"][name] for name in ("shipped", "adapted", "alone"))
    assert own == report["metrics"] and shipped["messages"] == alone["messages"] == 60
    assert own["errors"] < 3 < 30 < shipped["errors"]
    assert report["advice"].startswith("Use the adapted model")
    assert "your messages alone" in Path("r.html").read_text("utf-8")
    assert "trained on all 60" in cli("evaluate", "mine.csv", "--model", "m.npz").err
    assert SpamFilter.load("m.npz").with_shipped


def test_one_exported_correction_can_be_trained_on(cli):
    cli("learn", "--ham", "--text", SCAM)
    cli("corrections", "export", "-o", "corrections.csv")
    result = cli("train", "corrections.csv", "--with-shipped", "-o", "m.npz")
    assert "cannot show how much spam it passes" in result.out
    assert SpamFilter.load("m.npz").predict([SCAM]).tolist() == ["ham"]


def test_another_recipe_cannot_build_on_the_shipped_model():
    with pytest.raises(InputError, match="add shipped_messages"):
        adapted(traffic(10, 0), features="glove")


def policy_at_rate(margins, rate, shipped=False, copies=1):
    count = len(margins)
    dataset = Dataset.of(["x"] * count, ["ham"] * count)
    dataset.templates, dataset.shipped = np.arange(count), np.broadcast_to(shipped, count)
    dataset.stands_for = np.broadcast_to(copies, count)
    blockings = {"spam": Blocking(("spam",), 0.5, 0.4, 0.8)}
    policy = Policy(("ham", "spam"), np.array([[0.0, 1.0]]), np.zeros(2), blockings)
    return with_rate(policy, policy.logits(margins[:, None]), dataset, rate)


@pytest.mark.parametrize(("count", "above"), [(49, 0), (98, 0), (99, 1), (999, 19)])
def test_a_rate_allows_for_the_next_message(count, above):
    margins = np.linspace(-5, 5, count)
    assert policy_at_rate(margins, 0.02).verdicts(margins[:, None]).spam.sum() == above


def test_a_rate_counts_every_copy_of_a_common_notice():
    margins = np.linspace(-5, 5, 999)
    policy = policy_at_rate(margins, 0.02, copies=np.where(margins == 5, 500, 1))
    assert not policy.verdicts(margins[:, None]).spam.any()
    log = Dataset.of(["see you at home"] * 100 + ["Your code is 1234"], ["ham"] * 101)
    assert log.for_fitting()[1].stands_for.tolist() == [5] * 20 + [1]


def test_a_rate_is_about_the_users_own_messages():
    margins = np.append(np.linspace(0, 5, 99), np.full(5000, -9.0))
    policy = policy_at_rate(margins, 0.02, shipped=margins < 0)
    assert policy.verdicts(margins[:, None]).spam.sum() == 1


@pytest.mark.parametrize("options", [[], ["--with-shipped"]])
def test_too_few_wanted_messages_for_a_rate_are_refused(cli, small, options):
    pd.concat([small[:100]] * 20).to_csv("mine.csv", index=False)
    result = cli("train", "mine.csv", "--max-false-positive-rate", 0.001, *options)
    assert result.status == 1 and "needs 999 wanted messages" in result.err


@pytest.mark.parametrize("recipe", [[], ["--features=glove"]])
def test_a_rate_holds_on_new_messages_of_the_user(cli, shipped, recipe, monkeypatch):
    monkeypatch.setattr("spamglove.messages.shipped.shipped_messages", lambda _: shipped[:3000])
    notices = shipped.query("category == 'notice' and language == 'en'").sample(900, random_state=0)
    notices[["label", "text"]][:300].to_csv("mine.csv", index=False)
    rate = "--max-false-positive-rate=0.05"
    assert cli("train", "mine.csv", "--with-shipped", *recipe, rate, "--folds=2", "-o", "m.npz").out
    assert 0.01 < Scorer.load("m.npz").classify(notices["text"][300:]).spam.mean() < 0.08


def test_evaluate_shows_what_each_threshold_does_when_applied(cli, small, uci):
    SpamFilter().fit(small["text"][:200], small["label"][:200]).save("m.npz")
    uci[1000:1600].to_csv("new.csv", index=False)
    command = "evaluate", "new.csv", "--model", "m.npz"
    rows = json.loads(cli(*command, "--json").out)["by_threshold"]
    assert rows[0]["false_negatives"] < rows[-1]["false_negatives"]
    for row in (rows[0], rows[-1], *(row for row in rows if row["used"])):
        applied = json.loads(cli(*command, "--json", "--threshold", row["threshold"]).out)[
            "metrics"
        ]
        assert all(applied[key] == row[key] for key in ("false_positives", "false_negatives"))
    assert "0.95 (used)" in cli(*command, "--threshold", 0.95).out


def test_classify_names_and_applies_a_threshold(cli):
    result = cli("classify", "--text", SCAM, "--threshold", 0.999999, "--format=jsonl")
    record = json.loads(result.out)
    assert (record["label"], record["unsure"]) == ("ham", True)
    assert "Model: the shipped model, threshold 0.999999" in result.err
    assert cli("classify", "--text", SCAM, "--threshold", "nan").status != 0
    assert list(map(shown_threshold, (0, 0.679, 0.9987, 1))) == ["0", "0.68", "0.9987", "1"]
