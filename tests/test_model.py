import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import publicsuffixlist
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from spamglove import InputError, Scorer, SpamFilter, WordVectors, clean
from spamglove.model.heads import LinearHead
from spamglove.model.policy import Blocking, Policy
from spamglove.model.storage.archive import load_model, save_model
from spamglove.text import domains
from spamglove.text.cleaner import Cleaner
from spamglove.text.texts import Texts
from spamglove.training import heads
from spamglove.training.classes import TWO_LABELS
from spamglove.training.examples import Examples
from spamglove.training.features import FeatureSpace
from spamglove.training.knowledge import installed_reputation
from spamglove.training.recipe import Recipe
from spamglove.training.words import fit_cleaner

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


@pytest.fixture(scope="module", params=["mean", "root"])
def space_and_examples(request, small):
    cleaner, tokens = fit_cleaner(Cleaner().lex_all(Texts.of(small["text"])), "markers")
    labels, weights = (small["label"] == "spam").to_numpy(int), np.ones(len(small))
    examples = Examples(tokens, labels, weights, TWO_LABELS)
    recipe = Recipe(weighting="tfidf", pooling=request.param)
    return FeatureSpace.fit(cleaner, installed_reputation(), examples, recipe), examples


def test_a_linear_head_equals_the_product_with_the_matrix_it_was_fitted_on(
    space_and_examples, texts
):
    space, _ = space_and_examples
    tokens = space.encoder.cleaner(Texts.of(texts))
    matrix, intercepts = space.hybrid_matrix(tokens), np.arange(5.0)
    # Whole steps, which the head's rounding leaves as they are.
    weights = np.random.default_rng(0).integers(-2, 3, (matrix.shape[1], 5)) * heads._LEAST_STEP
    head = heads._linear_head(space, np.arange(len(weights)), weights, intercepts)
    decisions = head.decisions(space.encoder.encode(tokens))
    np.testing.assert_allclose(decisions, matrix @ weights + intercepts, atol=1e-4)


def test_an_rbf_head_equals_scikit_learns_classifier(space_and_examples):
    space, examples = space_and_examples
    recipe, means = (
        Recipe(features="glove", classifier="rbf-svm"),
        space.embedding.features(examples.tokens),
    )
    head = heads.fit_head(space, examples, np.arange(len(examples)), recipe)
    expected = SVC(C=4, gamma=float(head.gamma)).fit(means, examples.spam).decision_function(means)
    decisions = head.decisions(space.encoder.encode(examples.tokens))
    np.testing.assert_allclose(decisions[:, 0], expected, atol=1e-3)


def test_a_model_can_have_any_number_of_classes():
    model = load_model(STORED / "model-1-plain.npz")
    table = np.zeros((len(model.encoder.pooling.words), 3), np.float32)
    no_slots = np.zeros((0, 3), np.float32)
    head = LinearHead(np.log([1.0, 2.0, 5.0]), table, no_slots, np.ones(3), no_slots)
    blocking = Blocking(("a", "b"), 0.3, 0.1, 0.2)
    policy = Policy(("a", "b", "c"), np.eye(3), np.zeros(3), {"spam": blocking})
    save_model(replace(model, head=head, policy=policy), "m.npz")
    verdicts = Scorer.load("m.npz").classify(["hello"])
    assert (verdicts.scores.item(), verdicts.spam.item()) == (pytest.approx(3 / 8), True)


def test_a_saved_model_does_not_follow_the_installed_lists(shipped, monkeypatch):
    sample = shipped.sample(600, random_state=0)
    texts = ["Pay at usps-fee.top", "Pay at bit.ly/x", "see www.example.co.uk", "on chase.com"]
    SpamFilter().fit(sample["text"], sample["label"]).save("m.npz")
    paths = "m.npz", STORED / "model-1-shipped.npz"
    before, words = [Scorer.load(path).margins(texts).tolist() for path in paths], clean(texts)

    Path("suffixes.dat").write_text("//\nexample\n// ===BEGIN PRIVATE\n")
    lists = domains.packaged_lists("domains.txt")
    monkeypatch.setattr(publicsuffixlist, "PSLFILE", "suffixes.dat")
    monkeypatch.setattr(domains, "packaged_lists", lambda _: {name: [] for name in lists})
    domains.installed_domains.cache_clear()
    try:
        assert clean(texts) != words
        assert [Scorer.load(path).margins(texts).tolist() for path in paths] == before
    finally:
        domains.installed_domains.cache_clear()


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
    ("name", "change", "fault"),
    [
        ("slot_weights", lambda a: a[:-1], "ngram_weights has the shape"),
        ("slot_weights", lambda a: a * np.nan, "ngram_weights is not finite"),
        ("word_table", lambda a: a[:-1], "word_table has the shape"),
        ("word_table", lambda a: a[:, :0], "word_table has the shape"),
        ("word_weights", lambda a: a[:3], "word_weights has the shape"),
        ("word_weights", np.zeros_like, "word_weights must be above 0"),
        ("word_keys", np.zeros_like, "word_keys repeats a word"),
        ("word_keys", lambda a: a.astype(object), "allow_pickle=False"),
        ("known_words", lambda a: a.astype("f4"), "known_words holds float32"),
        ("support_weights", lambda _: np.ones(2), "word_table has the shape"),
        ("intercept", str, "intercepts holds <U"),
        ("cleaning", lambda _: "other", "cleaning is 'other'"),
        ("calibration", lambda c: c | {"threshold": 2.0}, "threshold is not a probability"),
    ],
)
def test_a_hostile_model_is_refused_with_its_fault(name, change, fault):
    assert load_model(rewritten()).encoder.layout == 1
    with pytest.raises(InputError, match=f"m.npz .* is damaged .*{fault}"):
        load_model(rewritten(**{name: change}))


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(InputError, match="format 3; upgrade"):
        load_model(rewritten(format=lambda _: 3))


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
