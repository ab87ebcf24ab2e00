"""The methods that GloVe is usually set against, from their own libraries."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC

from spamglove.errors import import_extra
from spamglove.estimators.base import Messages
from spamglove.evaluation.rivals import Rival
from spamglove.text.cleaner import clean
from spamglove.vectors.word_vectors import WordVectors

GENSIM_METHODS = ("cbow", "skipgram", "fasttext")
_LSA_DIM = 100


def counting_methods(seed: int) -> dict[tuple[str, str], Rival]:
    """Methods by their features and classifier. Word features use our cleaner's words."""

    def words(vectorizer: type[CountVectorizer], *more: BaseEstimator) -> Pipeline:
        return make_pipeline(FunctionTransformer(clean), vectorizer(analyzer=list), *more)

    characters = TfidfVectorizer(analyzer="char", ngram_range=(1, 5), sublinear_tf=True)
    svm = LinearSVC(class_weight="balanced", random_state=seed)
    lsa = words(TfidfVectorizer, _FittingSVD(_LSA_DIM, random_state=seed), StandardScaler())
    return {
        ("counts", "naive-bayes"): Rival(words(CountVectorizer), MultinomialNB()),
        ("tfidf", "linear-svm"): Rival(words(TfidfVectorizer), LinearSVC(random_state=seed)),
        ("char-tfidf", "linear-svm"): Rival(characters, svm),
        ("lsa", "logistic"): Rival(lsa, LogisticRegression(max_iter=1000)),
    }


def gensim_vectors(method: str, texts: Messages, later: Messages, seed: int) -> WordVectors:
    """Vectors trained on `texts`. fastText also builds them for the unseen words of `later`."""
    models = import_extra("gensim.models", "baselines")
    sentences = clean(texts)
    epochs = min(max(2_000_000 // (sum(map(len, sentences)) + 1), 5), 30)
    # One worker, because more make the result vary from run to run.
    settings = {
        "vector_size": 50,
        "window": 10,
        "min_count": 2,  # as for custom vectors
        "epochs": epochs,
        "seed": seed,
        "workers": 1,
    }
    if method == "fasttext":
        trained = models.FastText(sentences, sg=1, bucket=200_000, **settings).wv
    else:
        trained = models.Word2Vec(sentences, sg=method == "skipgram", **settings).wv
    unseen = (word for message in clean(later) for word in message if word in trained)
    words = list(dict.fromkeys([*trained.index_to_key, *unseen]))
    return WordVectors(words, trained[words], method)


class _FittingSVD(TruncatedSVD):
    """Keeps fewer dimensions when a small corpus has fewer words."""

    def fit_transform(self, X: sparse.csr_matrix, y: object = None) -> np.ndarray:
        self.n_components = min(_LSA_DIM, X.shape[1] - 1)
        return np.asarray(super().fit_transform(X))
