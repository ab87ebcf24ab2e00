"""Pooling by the root, and tuning a filter with scikit-learn."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from spamglove import (
    GloVe,
    InputError,
    MeanEmbedding,
    NearDuplicateKFold,
    SpamFilter,
    WordVectors,
    cross_validate,
    write_report,
)
from spamglove.text.tokens import MARKERS
from spamglove.training.dataset import Dataset

VECTORS = WordVectors(["win", "cash", "now", "mum", "<link>"], [[2], [4], [6], [8], [99]])


def test_the_root_counts_a_word_once_and_keeps_markers_out_of_the_sum():
    texts = ["win win cash now mum a.com b.com", "2nite", ""]
    rows = MeanEmbedding(VECTORS, pooling="root").transform(texts)
    link, mixed = np.eye(len(MARKERS) + 1)[[0, -1]].tolist()
    assert rows.tolist() == [[20 / 2, 2, *link], [0, 0, *mixed], [0] * (len(MARKERS) + 3)]


def test_evidence_favours_words_that_one_class_uses():
    texts, labels = ["win now"] * 6 + ["mum now"] * 6, ["spam"] * 6 + ["ham"] * 6
    embedding = MeanEmbedding(VECTORS, weighting="evidence").fit(texts, labels)
    telling = 0.7 + np.log((12 + 6) / 6)
    np.testing.assert_allclose(embedding.weights_[:4], [telling, 0.7, 0.7, telling], rtol=1e-6)
    with pytest.raises(InputError, match="needs one label"):
        embedding.fit(texts)


def test_the_manuals_pipeline_is_the_model_that_the_command_trains(small, uci):
    templates = Dataset.of_table(small).templates
    distinct, others = small.iloc[np.unique(templates, return_index=True)[1]], uci["text"][600:900]
    embedding = MeanEmbedding(
        GloVe(min_count=2), pooling="root", weighting="evidence", standardise=True, repair=True
    )
    pipeline = make_pipeline(embedding, LogisticRegression(C=0.02))
    pipeline.fit(distinct["text"], distinct["label"])
    ours = SpamFilter(features="glove", classifier="logistic")
    margins = ours.fit(distinct["text"], distinct["label"]).scorer_.margins(others)
    assert np.corrcoef(pipeline.decision_function(others), margins)[0, 1] > 0.99999


@pytest.mark.parametrize("classifier", ["logistic", "rbf-svm"])
def test_a_saved_model_scores_the_same_and_its_shares_add_up(small, classifier):
    fitted = SpamFilter(features="glove", classifier=classifier).fit(small["text"], small["label"])
    fitted.save("m.npz")
    texts = [*small["text"][:50], "a.com 07700900123", "2nite 2nite", ""]
    margins = SpamFilter.load("m.npz").scorer_.margins(texts)
    np.testing.assert_array_equal(margins, fitted.scorer_.margins(texts))
    totals = [e.baseline + sum(x.contribution for x in e.evidence) for e in fitted.explain(texts)]
    np.testing.assert_allclose(totals, margins, atol=1e-4)


def test_a_grid_search_reaches_the_vectors_and_the_strength(small):
    grid = {"vectors__dim": np.array([2, 20]), "C": [1e-7, 0.02]}
    spam_filter = SpamFilter(GloVe(epochs=10), features="glove")
    search = GridSearchCV(spam_filter, grid, cv=NearDuplicateKFold(2), scoring="roc_auc")
    search.fit(small["text"], small["label"]).best_estimator_.save("m.npz")
    assert len(set(search.cv_results_["mean_test_score"])) == 4
    assert search.best_params_["C"] == SpamFilter.load("m.npz").C


def test_the_splitter_keeps_copies_and_groups_together(small):
    texts = [*small["text"], *(f"Your code is {n}, keep it safe" for n in range(1000, 1020))]
    labels, groups = [*small["label"], *["ham"] * 20], [*[7] * 10, *range(100, 710)]
    folds = [set(held) for _, held in NearDuplicateKFold(3).split(texts, labels, groups)]
    assert sorted(row for fold in folds for row in fold) == list(range(620))
    for rows in (set(range(10)), set(range(600, 620))):
        assert sum(rows <= fold for fold in folds) == 1


@pytest.mark.parametrize("spellings", [("ham", "spam"), ("legit", "junk"), (0, 1)])
def test_cross_validate_takes_any_pipeline(small, spellings):
    messages = small.assign(label=np.array(spellings)[(small["label"] == "spam").astype(int)])
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0))
    result = cross_validate(pipeline, messages, fit_all=True)
    expected = cross_val_predict(
        pipeline, messages["text"], messages["label"], cv=NearDuplicateKFold()
    )
    assert result.predictions["predicted"].tolist() == (expected == spellings[1]).tolist()
    assert result.summary["metrics"]["roc_auc"] > 0.9
    assert result.model.predict(["see you at home"]) == [spellings[0]]
    write_report(result, "r.html")
