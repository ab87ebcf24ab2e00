import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from spamglove import (
    Corrections,
    GloVe,
    HashedNgrams,
    InputError,
    MeanEmbedding,
    Sequences,
    SpamFilter,
    WordVectors,
    cross_validate,
)

VECTORS = WordVectors(["win", "cash", "do", "n't", ","], [[1, 0], [0, 1], [2, 2], [4, 0], [9, 9]])
ESTIMATORS = [
    MeanEmbedding(GloVe(8), weighting="tfidf"),
    Sequences(VECTORS),
    GloVe(8),
    HashedNgrams(),
    SpamFilter(),
]


def test_means_leave_out_unknown_words_and_punctuation_and_split_contractions():
    means = MeanEmbedding(VECTORS).transform(["", "WIN, cash xyz", "xyz", "don't"])
    assert means.dtype == np.float32
    assert means.tolist() == [[0, 0], [0.5, 0.5], [0, 0], [3, 1]]


def test_tfidf_weights_favour_rare_words():
    embedding = MeanEmbedding(VECTORS, weighting="tfidf").fit(["win win", "win cash", "win"])
    weight = 1 + np.log(4 / 2)
    np.testing.assert_allclose(
        embedding.transform(["win cash"]), np.array([[1, weight]]) / (1 + weight), rtol=1e-6
    )
    assert embedding.coverage(["win xyz 12"]) == 0.5


@pytest.mark.parametrize("texts", ["win cash", [None], np.array([["win"]])])
def test_anything_but_a_list_of_strings_is_refused(texts):
    with pytest.raises(TypeError):
        MeanEmbedding(VECTORS).transform(texts)


def test_sequences_are_padded_or_cut():
    sequences = Sequences(VECTORS, length=4).fit([])
    assert sequences.transform(["cash, xyz", "", "win don't win cash"]).tolist() == [
        [3, 1, 0, 0],
        [0, 0, 0, 0],
        [2, 4, 5, 2],
    ]
    assert sequences.embedding_matrix_[:4].tolist() == [[0, 0], [0, 0], [1, 0], [0, 1]]
    assert Sequences(VECTORS).fit_transform(["win"]).shape == (1, 50)


def test_cloning_shares_the_table():
    assert clone(MeanEmbedding(VECTORS)).vectors is VECTORS
    assert clone(SpamFilter(["custom", VECTORS])).vectors[1] is VECTORS


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_scikit_learn_conventions(estimator, small):
    # The other checks feed numeric matrices, which text estimators do not take.
    checks = """estimator_cloneable estimator_repr no_attributes_set_in_init get_params_invariance
        set_params do_not_raise_errors_in_init_or_set_params parameters_default_constructible
        valid_tag_types mixin_order"""
    for name in checks.split():
        getattr(estimator_checks, f"check_{name}")(type(estimator).__name__, clone(estimator))
    method, fitted = (
        "predict_proba" if hasattr(estimator, "predict") else "transform",
        clone(estimator),
    )
    with pytest.raises(NotFittedError):
        getattr(fitted, method)(["hi"])
    assert fitted.fit(small["text"], small["label"]) is fitted
    first, second = (
        getattr(one, method)(small["text"][:9])
        for one in (fitted, pickle.loads(pickle.dumps(fitted)))
    )
    assert first.shape[0] == 9 and (first != second).sum() == 0


def test_pipelines_and_searches(small):
    pipeline = make_pipeline(MeanEmbedding(GloVe(20)), LogisticRegression())
    assert (
        cross_val_score(pipeline, small["text"], small["label"], cv=2, scoring="roc_auc").min()
        > 0.9
    )
    search = GridSearchCV(SpamFilter(), {"features": ["glove", "hybrid"]}, cv=2, scoring="roc_auc")
    assert search.fit(small["text"], small["label"]).best_score_ > 0.97


@pytest.mark.parametrize(("ham", "spam"), [(0, 1), (False, True), ("legit", "junk")])
def test_labels_come_back_as_they_were_given(small, ham, spam):
    labels = np.where(small["label"] == "spam", spam, ham)
    SpamFilter().fit(small["text"], labels).save("m.npz")
    loaded = SpamFilter.load("m.npz")
    predicted = loaded.predict(small["text"])
    assert np.mean(predicted == labels) > 0.98
    assert np.array_equal(
        predicted == loaded.classes_[1], loaded.decision_function(small["text"]) > 0
    )
    assert np.mean(loaded.classes_[loaded.predict_proba(small["text"]).argmax(1)] == labels) > 0.98


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({}, ["ham", "ham"], "no spam messages"),
        ({}, ["ham", "eggs"], "'eggs' is not a label"),
        ({}, ["ham"], "2 messages and 1 labels"),
        ({"classifier": "rbf-svm"}, ["ham", "spam"], "need a linear classifier"),
    ],
)
def test_impossible_training_is_refused(settings, labels, message):
    with pytest.raises(InputError, match=message):
        SpamFilter(**settings).fit(["see you", "win cash"], labels)


def test_the_lstm_classifies_and_predicts_words(uci):
    pytest.importorskip("torch")
    from spamglove import LanguageModel, LSTMClassifier

    training, rest = uci[:1500], uci[1500:2000]
    assert (
        LSTMClassifier().fit(training["text"], training["label"]).score(rest["text"], rest["label"])
        > 0.94
    )
    model = LanguageModel(epochs=25).fit(["see you at home", "call me after work"] * 100)
    assert model.next_words("call me")[0][0] == "after"
    assert 2 ** (1 / 5) <= model.perplexity(["see you at home", "call me after work"]) < 1.3


def test_a_message_that_is_too_long_is_ham_to_every_method(default_filter):
    texts = ["WIN a FREE prize now! " * 5000]
    assert default_filter.predict(texts).item() == "ham"
    assert default_filter.decision_function(texts).item() < 0
    assert default_filter.predict_proba(texts).tolist() == [[0.5, 0.5]]
    assert (
        default_filter.scorer_.margins(texts).item() == default_filter.explain(texts)[0].margin == 0
    )


@pytest.mark.parametrize(
    "texts",
    [[None], [float("nan")], [b"hi"], pd.DataFrame({"text": ["hi"]}), {"a": "hi"}, "hi", None],
)
def test_what_is_no_list_of_texts_is_an_input_error(default_filter, texts):
    corrections = Corrections(default_filter)
    calls = [default_filter.classify, default_filter.predict, default_filter.explain]
    for call in (*calls, corrections.classify, corrections.forget):
        with pytest.raises(InputError):
            call(texts)


def test_half_an_emoji_is_a_text(default_filter):
    for classify in (default_filter.classify, Corrections(default_filter).classify):
        assert classify(["see you \ud83d"]).loc[0, ["text", "label"]].tolist() == [
            "see you ?",
            "ham",
        ]


def test_wrong_arguments_are_input_errors(default_filter, small):
    for call in (
        lambda: Corrections(default_filter).classify(["a", "b", "c"], senders="abc"),
        lambda: SpamFilter(3).fit(small["text"], small["label"]),
        lambda: cross_validate(SpamFilter(), pd.DataFrame(small.to_numpy())),
        lambda: cross_validate(SpamFilter(), small.assign(text=None)),
        lambda: cross_validate("a filter", small),
    ):
        with pytest.raises(InputError):
            call()


def test_glove_can_give_a_table():
    table = GloVe(dim=2).set_output(transform="pandas").fit_transform(["call me", "win cash"])
    assert (list(table), len(table)) == (["glove0", "glove1"], 2)


def test_numpy_parameters_are_saved_and_any_spelling_is_scored(small):
    settings = {
        "seed": np.int64(3),
        "max_false_positive_rate": np.float32(0.25),
        "adapt": np.False_,
    }
    SpamFilter(**settings).fit(small["text"], small["label"]).save("m.npz")
    model = SpamFilter.load("m.npz")
    assert (model.seed, model.max_false_positive_rate) == (3, 0.25)
    spellings = [
        {"ham": "legit"}.get(y, y) if i % 2 else y
        for i, y in enumerate(model.predict(small["text"]))
    ]
    assert model.score(small["text"], spellings) == 1
