import json
import random
import string
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from spamglove import SpamFilter, cross_validate, evaluate, read_messages
from spamglove.evaluation import out_of_fold
from spamglove.model.policy import probabilities
from spamglove.text.cleaner import Cleaner
from spamglove.threads import available_threads
from spamglove.training import heads, recipe
from spamglove.training import train as train_module
from spamglove.training.calibration import HeldOut, calibrate
from spamglove.training.classes import TWO_LABELS
from spamglove.training.dataset import Dataset
from spamglove.training.rate import with_rate


def log_copies(count):
    chance = random.Random(0)

    def letters(size):
        return "".join(chance.choices(string.ascii_lowercase, k=size))

    code = "Your Acme code is {}. Do not share it. Call 0800{} for help"
    codes = [code.format(*chance.sample(range(10**5, 10**6), 2)) for _ in range(count)]
    scam = "Your parcel {} is held. Pay at {}.top/{}"
    scams = [scam.format(chance.randrange(9999), letters(9), letters(4)) for _ in range(count)]
    return pd.DataFrame({"label": ["ham"] * count + ["spam"] * count, "text": codes + scams})


@pytest.mark.parametrize("copies", [100, 1000])
def test_copies_of_a_template_outvote_nothing(uci, copies):
    base, rest = uci[:2000], uci[2000:]
    plain = SpamFilter().fit(base["text"], base["label"])
    result = cross_validate(SpamFilter(), pd.concat([base, log_copies(copies)]), fit_all=True)
    before, after = (
        evaluate(model, rest, include_seen=True).summary["metrics"]["recall"]
        for model in (plain, result.model)
    )
    assert before > 0.88 and after == pytest.approx(before, abs=0.02)
    assert result.summary["repeats"] > 1.5 * copies and result.summary["metrics"]["f1"] > 0.88


def test_fifty_messages_make_a_useful_filter(uci):
    samples = (uci.groupby("label").sample(frac=50 / len(uci), random_state=s) for s in range(8))
    filters = (SpamFilter().fit(sample["text"], sample["label"]) for sample in samples)
    assert np.mean([evaluate(f, uci[:1500]).summary["metrics"]["f1"] for f in filters]) > 0.76


def test_a_fit_cleans_each_text_once(small, monkeypatch):
    lexed, lex = [], Cleaner.lex
    monkeypatch.setattr(Cleaner, "lex", lambda self, texts: lexed.extend(texts) or lex(self, texts))
    SpamFilter(weighting="tfidf").fit(small["text"], small["label"])
    assert lexed == list(small["text"])


@pytest.mark.parametrize("features", ["hybrid", "glove"])
def test_messages_of_weight_zero_change_no_score(uci, small, features):
    wrong = uci[600:900].assign(label="spam")
    both, weights = pd.concat([small, wrong]), [1] * 600 + [0] * 300
    weighted = SpamFilter(features=features).fit(both["text"], both["label"], sample_weight=weights)
    plain = SpamFilter(features=features).fit(small["text"], small["label"])
    assert np.allclose(weighted.predict_proba(wrong["text"]), plain.predict_proba(wrong["text"]))


@pytest.mark.parametrize("settings", [{}, {"features": "glove", "classifier": "rbf-svm"}])
def test_the_heavier_label_wins_a_disputed_text(small, settings):
    text = "call now for your free lunch"
    both = pd.concat([small, pd.DataFrame({"label": ["ham", "spam"], "text": text})])
    fits = (
        SpamFilter(**settings).fit(both["text"], both["label"], sample_weight=[1] * 600 + weights)
        for weights in ([3, 0.1], [0.1, 3])
    )
    assert [fitted.predict([text]).item() for fitted in fits] == ["ham", "spam"]


@pytest.fixture(scope="module")
def known_odds():
    chance = np.random.default_rng(0)
    decisions = chance.uniform(-4, 4, (100_000, 1))
    return decisions, chance.random(len(decisions)) < probabilities(3 * decisions[:, 0] - 1)


def calibrated(decisions, spam, weights):
    return calibrate(HeldOut(decisions, spam.astype(int), weights), TWO_LABELS)


def test_calibration_recovers_known_odds_and_the_cheapest_threshold(known_odds):
    policy = calibrated(*known_odds, np.ones(100_000))
    assert policy.margins(np.array([[0.0], [1.0]])) == pytest.approx([-1, 2], abs=0.1)
    assert policy.blocking.threshold == pytest.approx(2 / 3, abs=0.05)
    assert policy.blocking.unsure_low < policy.blocking.threshold < policy.blocking.unsure_high


def test_weights_move_the_calibration(known_odds):
    decisions, spam = known_odds
    policy = calibrated(decisions, spam, np.where(spam, np.e, 1))
    assert policy.margins(np.array([[0.0]])) == pytest.approx(0, abs=0.1)


def test_a_false_positive_rate_holds_by_weight(known_odds):
    decisions, spam = known_odds
    weights = np.where(decisions[:, 0] > 0, 5.0, 1.0)
    held_out = Dataset.of(["x"] * len(spam), spam, weights)
    held_out.templates = np.arange(len(spam))
    policy = calibrated(decisions, spam, weights)
    policy = with_rate(policy, policy.logits(decisions), held_out, 0.001)
    blocked = policy.verdicts(decisions[~spam]).spam
    assert 0.0008 < np.average(blocked, weights=weights[~spam]) <= 0.001


def test_marked_sources_are_each_left_out_to_calibrate(small, monkeypatch):
    fitted_on, fit_head = [], train_module.fit_head

    def recording(space, examples, rows, settings):
        fitted_on.append(len(rows))
        return fit_head(space, examples, rows, settings)

    monkeypatch.setattr(train_module, "fit_head", recording)
    distinct = small.groupby(Dataset.of_table(small).templates).head(1)[:500]
    sources = np.repeat(["a", "b", "c"], [100, 150, 250])
    table = distinct.assign(source=sources, calibrates=sources != "c")
    train_module.train(Dataset.of_table(table), recipe.Recipe())
    assert fitted_on == [400, 350, 500]


def test_large_sets_are_streamed_to_the_same_quality(uci, monkeypatch):
    monkeypatch.setattr(recipe, "_MOST_IN_MEMORY", 1000)
    monkeypatch.setattr(heads, "_CHUNK", 1000)
    training, rest = uci[:4000].sort_values("label"), uci[4000:]
    fitted = SpamFilter().fit(training["text"], training["label"])
    assert fitted.scorer_.model.recipe["solver"] == "sgd"
    assert fitted.score(rest["text"], rest["label"]) > 0.98


def test_the_folds_use_the_solver_of_the_saved_model(small, monkeypatch):
    monkeypatch.setattr(recipe, "_MOST_IN_MEMORY", 550)
    solvers, train = [], out_of_fold.train

    def recording(dataset, settings):
        model = train(dataset, settings)
        solvers.append(model.recipe["solver"])
        return model

    monkeypatch.setattr(out_of_fold, "train", recording)
    saved = cross_validate(SpamFilter(), small, folds=2, fit_all=True).model.scorer_.model
    assert [*solvers, saved.recipe["solver"]] == ["sgd"] * 3


def test_evaluate_leaves_out_near_copies_of_training_messages(uci, small):
    fitted = SpamFilter().fit(small["text"], small["label"])
    garbled = small[small["text"].str.contains("£")].replace("£", "å£", regex=True)
    new = pd.DataFrame({"label": "ham", "text": ["The plumber comes on Tuesday for the boiler"]})
    result = evaluate(fitted, pd.concat([garbled, new]))
    assert (result.excluded, list(result.predictions["text"])) == (len(garbled), list(new["text"]))
    assert len(garbled) > 20 and evaluate(fitted, uci[600:]).excluded < 500


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_kaggles_copy_is_known_as_the_training_data(real_uci, default_filter):
    kaggle = read_messages(real_uci / "kaggle-spam.csv")
    new = pd.DataFrame({"label": "ham", "text": ["The plumber comes on Tuesday for the boiler"]})
    left = evaluate(default_filter, pd.concat([kaggle, new])).predictions
    assert len(left) < 30 and not left["spam"].any()


def test_an_empty_text_column_is_named(cli):
    Path("a.csv").write_text("sender,text,label\nMum,,ham\nPROMO, ,spam\n")
    assert "a.csv: the text column is empty" in cli("evaluate", "a.csv").err


def test_the_report_says_how_many_copies_it_left_out(cli, small):
    pd.concat([small, log_copies(50)]).to_csv("log.csv", index=False)
    options = "train", "log.csv", "--folds", 2, "-o", "m.npz"
    assert "80 more copies" in cli(*options).out
    report = json.loads(cli(*options, "--json").out)
    assert (report["messages"], report["repeats"], report["metrics"]["messages"]) == (700, 80, 620)


@pytest.mark.skipif(available_threads() < 2 or sys.platform == "win32", reason="needs workers")
def test_workers_end_when_training_is_killed(spawn):
    process = spawn("train", "-o", "m.npz")
    parent = psutil.Process(process.pid)
    while sum(child.cpu_times().user > 3 for child in parent.children()) < 2:
        assert process.poll() is None
        time.sleep(0.1)
    children = parent.children(recursive=True)
    process.kill()
    alive = psutil.wait_procs(children, timeout=10)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
