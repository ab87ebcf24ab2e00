import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamglove import InputError, Scorer, SpamFilter, WordVectors
from spamglove.scoring.model import Model

STORED = Path(__file__).parent / "stored"
PRETRAINED = WordVectors(
    ["free", "call", "do", "n't", "zebra"], np.random.default_rng(0).normal(size=(5, 4))
)
RECIPES = [
    {},
    {"classifier": "logistic", "cleaning": "plain", "weighting": "tfidf"},
    {"features": "glove", "vectors": ["custom", PRETRAINED]},
    {"features": "glove", "classifier": "rbf-svm", "weighting": "tfidf"},
    {"vectors": PRETRAINED, "adapt": True},
]


@pytest.fixture(scope="module", params=RECIPES, ids=lambda recipe: ",".join(recipe))
def fitted(request, small):
    return SpamFilter(**request.param).fit(small["text"], small["label"])


@pytest.fixture(scope="module")
def texts(shipped):
    return [*shipped["text"][::40], "", "zebra don't", "😀 fr33 <b>£5</b>"]


def test_the_scorer_equals_the_scikit_learn_pipeline(fitted, texts):
    expected = fitted.scorer_.model.calibration.margins(fitted.pipeline_.decision_function(texts))
    np.testing.assert_allclose(fitted.scorer_.margins(texts), expected, atol=1e-3)


def test_saving_and_loading_changes_nothing(fitted, texts):
    fitted.save("m.npz")
    assert SpamFilter.load("m.npz").classify(texts).equals(fitted.classify(texts))


def test_contributions_add_up_to_the_margin(fitted, texts):
    explanations = fitted.explain(texts)
    sums = [e.baseline + sum(item.contribution for item in e.evidence) for e in explanations]
    np.testing.assert_allclose(sums, fitted.scorer_.margins(texts), atol=1e-6)
    assert [item.text for item in explanations[-1].evidence] == ["😀", "fr33"] + ["£5"] * (
        fitted.cleaning == "markers"
    )


@given(st.lists(st.text(max_size=50), max_size=8), st.randoms())
def test_a_score_depends_on_neither_batch_nor_order(default_filter, batch, chance):
    scorer, order = default_filter.scorer_, chance.sample(range(len(batch)), len(batch))
    alone = [scorer.classify([text]).scores[0] for text in batch]
    assert scorer.classify([batch[i] for i in order]).scores.tolist() == [alone[i] for i in order]


def test_a_score_does_not_depend_on_threads_or_its_place(default_filter, shipped):
    scorer = default_filter.scorer_
    assert np.array_equal(
        scorer.margins(shipped["text"], threads=1),
        scorer.margins(shipped["text"][::-1], threads=5)[::-1],
    )


def test_scoring_imports_neither_scikit_learn_nor_pandas():
    code = "import sys; from spamglove.cli.main import main; "
    code += "main(['classify', '--text', 'hi', '--explain']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numba" in loaded and not {"sklearn", "pandas"} & set(loaded)


def rewritten(**changes):
    with np.load(STORED / "model-1.npz") as stored:
        arrays = dict(stored)
    head = json.loads(str(arrays["head"]))
    for name, change in changes.items():
        target = head if name in head else arrays
        target[name] = change(target[name])
    np.savez("m.npz", **arrays | {"head": json.dumps(head)})
    return "m.npz"


@pytest.mark.parametrize(
    "changes",
    [
        {"slot_weights": lambda a: a[:-1]},
        {"word_table": lambda a: a[:-1]},
        {"word_table": lambda a: a[:, :0]},
        {"word_weights": lambda a: a[:3]},
        {"word_keys": np.zeros_like},
        {"word_keys": lambda a: a.astype(object)},
        {"known_words": lambda a: a.astype("f4")},
        {"slot_weights": lambda a: a * np.nan},
        {"support_weights": lambda _: np.ones(2)},
        {"intercept": str},
        {"cleaning": lambda _: "other"},
        {"calibration": lambda _: {}},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_hostile_model_is_refused_before_it_is_used(changes):
    assert Model.load(rewritten()).cleaning == "markers"
    with pytest.raises(InputError, match="damaged"):
        Model.load(rewritten(**changes))


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="format 2; upgrade"):
        Model.load(rewritten(format=lambda _: 2))


@given(st.data())
def test_a_damaged_model_is_refused_or_unharmed(data):
    content = bytearray((STORED / "model-1.npz").read_bytes())
    place = data.draw(st.integers(0, len(content) - 1) | st.integers(-900, 300))
    content[place:] = data.draw(
        st.sampled_from([b"", bytes([content[place] ^ 0xFF]) + content[place:][1:]])
    )
    Path("m.npz").write_bytes(content)
    try:
        margins = Scorer.load("m.npz").margins(["win cash"])
    except InputError as error:
        assert "m.npz" in str(error)
    else:
        assert margins == Scorer.load(STORED / "model-1.npz").margins(["win cash"])
