"""The whole filter as one scikit-learn classifier."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from spamglove.choices import BLOCKS, CUSTOM
from spamglove.errors import check_choice
from spamglove.estimators.base import Messages, TextEstimator
from spamglove.estimators.frames import verdict_frame
from spamglove.estimators.glove import GloVe
from spamglove.files import StrPath
from spamglove.model.explain import Explanation, explain
from spamglove.model.model import Model
from spamglove.model.scorer import Scorer
from spamglove.model.storage.archive import load_model, save_model
from spamglove.text.texts import Texts
from spamglove.training.dataset import Dataset
from spamglove.training.labels import categories_of, read_labels, spam_is_second, spam_mask
from spamglove.training.recipe import Recipe, VectorSource
from spamglove.training.train import train

_TINY = 1e-15


class SpamFilter(ClassifierMixin, TextEstimator):
    """Cleans, embeds and classifies texts, with a calibrated score.

    Parameters
    ----------
    vectors : "custom", str, path, WordVectors, GloVe, or a list of these, default="custom"
        "custom" trains vectors on the messages, and so does a `GloVe`, by its own settings.
        A name or a path goes to `load_vectors`. Several sets are joined side by side.
    features : {"hybrid", "glove"}, default="hybrid"
        Word vectors beside n-grams and link structure, or alone.
    classifier : {"linear-svm", "logistic", "rbf-svm"}, default="linear-svm"
        "rbf-svm" needs `features="glove"`, and at most 100,000 messages.
    cleaning : {"markers", "plain"}, default="markers"
        Whether links and numbers leave a marker, or nothing.
    weighting : {"mean", "tfidf", "evidence"}, default=None
        As in `MeanEmbedding`. By default "evidence" for `features="glove"`, and else "mean".
    C : float, default=None
        The classifier's strength, as in scikit-learn. By default 0.5 for the hybrid, or 12 with
        "logistic". On vectors alone it is 0.02, or 4 with "rbf-svm".
    adapt : bool, default=False
        Train pretrained vectors further on the messages.
    corpus : path, default=None
        A file of more text, unlabelled, for custom and adapted vectors.
    max_false_positive_rate : float, default=None
        Set the threshold by the share of ham blocked. By default it minimises cost.
    with_shipped : bool, default=False
        Build on the shipped model, which takes seconds and needs few labels, or ham alone.
        The parameters above `max_false_positive_rate` must keep their defaults.
    block : {"spam", "fraud"}, default="spam"
        Call fraud and marketing spam, or fraud alone. It can be changed after `fit`.
    threshold : float, default=None
        Block above this score, in place of the model's own threshold. Like `block`, it can be
        changed after `fit`, and is not saved.
    seed : int, default=0
        Seeds the vectors, the folds and the classifier.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, spelled as in training; `ham` and `spam` if there were more.
    model_ : Model
        What `save` writes.
    scorer_ : Scorer
        The model under `block` and `threshold`, which does the predicting.

    Examples
    --------
    >>> from spamglove import shipped_messages
    >>> messages = shipped_messages()[:500]
    >>> fitted = SpamFilter().fit(messages["text"], messages["label"])
    >>> fitted.predict(["see you at home", "You won £900! To claim call 09061701461"]).tolist()
    ['ham', 'spam']
    """

    def __init__(
        self,
        vectors: VectorSource | GloVe | Sequence[VectorSource | GloVe] = CUSTOM,
        *,
        features: str = "hybrid",
        classifier: str = "linear-svm",
        cleaning: str = "markers",
        weighting: str | None = None,
        C: float | None = None,
        adapt: bool = False,
        corpus: StrPath | None = None,
        max_false_positive_rate: float | None = None,
        with_shipped: bool = False,
        block: str = "spam",
        threshold: float | None = None,
        seed: int = 0,
    ) -> None:
        self.vectors = vectors
        self.features = features
        self.classifier = classifier
        self.cleaning = cleaning
        self.weighting = weighting
        self.C = C
        self.adapt = adapt
        self.corpus = corpus
        self.max_false_positive_rate = max_false_positive_rate
        self.with_shipped = with_shipped
        self.block = block
        self.threshold = threshold
        self.seed = seed

    def fit(
        self,
        X: Messages,
        y: Iterable[object],
        groups: Iterable[object] | None = None,
        sample_weight: Iterable[float] | None = None,
    ) -> Self:
        """Train afresh.

        Parameters
        ----------
        X : list or Series of str
        y : labels, in any of their usual spellings
            With fraud, marketing, notice and personal among them, `classify` names a category.
        groups : one value a message, default=None
            Messages that are held out together when calibrating. By default, near-duplicates.
        sample_weight : one number a message, default=None
            How much each counts in the classifier, the scalers, the calibration and the threshold.
            A message with weight 0 is left out. Near-duplicates share the weight of one message.
        """
        recipe, texts = self.recipe(), Texts.of(X)
        labels = np.asarray(y if hasattr(y, "__array__") else list(y))
        _, classes = read_labels(labels, len(texts), needs_both=not self.with_shipped)
        model = train(Dataset.of(texts, labels, sample_weight, groups), recipe)
        return self.with_model(replace(model, recipe=model.recipe | {"classes": classes.tolist()}))

    def recipe(self) -> Recipe:
        """The parameters, checked."""
        given = self.vectors if isinstance(self.vectors, list | tuple) else [self.vectors]
        sources = tuple(s.as_source() if isinstance(s, GloVe) else s for s in given)
        settings = self.get_params(deep=False) | {"vectors": sources}
        check_choice("block", settings.pop("block"), BLOCKS)
        del settings["threshold"]
        return Recipe(**settings)

    def with_model(self, model: Model) -> Self:
        """This filter, fitted with a model that is trained already."""
        Scorer(model, self.block, self.threshold)  # refuses now what predicting would refuse
        self.model_ = model
        self.classes_ = np.array(model.recipe.get("classes", ["ham", "spam"]))
        return self

    @property
    def scorer_(self) -> Scorer:
        """The model under `block` and `threshold`."""
        check_is_fitted(self, "model_")
        return Scorer(self.model_, self.block, self.threshold)

    def predict(self, X: Messages) -> np.ndarray:
        """Each message's label, spelled as in training."""
        spam = self.scorer_.classify(X).spam
        return np.asarray(self.classes_[(spam == spam_is_second(self.classes_)).astype(int)])

    def predict_proba(self, X: Messages) -> np.ndarray:
        """Each message's probabilities, in the order of `classes_`."""
        scores = self.scorer_.classify(X).scores
        columns = [1 - scores, scores]
        return np.column_stack(columns if spam_is_second(self.classes_) else columns[::-1])

    def decision_function(self, X: Messages) -> np.ndarray:
        """The margin's distance from the threshold; positive if `predict` gives `classes_[1]`."""
        verdicts = self.scorer_.classify(X)
        threshold = np.clip(self.scorer_.policy.blocking.threshold, _TINY, 1 - _TINY)
        distances = np.abs(verdicts.margins - np.log(threshold / (1 - threshold))) + _TINY
        return np.where(verdicts.spam == spam_is_second(self.classes_), distances, -distances)

    def score(
        self, X: Messages, y: Iterable[object], sample_weight: Iterable[float] | None = None
    ) -> float:
        """The share of messages that are rightly blocked or passed, however `y` is spelled."""
        labels = list(y)
        truths = categories_of(labels) == "fraud" if self.block == "fraud" else spam_mask(labels)
        blocked = self.scorer_.classify(X).spam
        return float(accuracy_score(truths, blocked, sample_weight=sample_weight))

    def classify(self, X: Messages) -> pd.DataFrame:
        """A table of `text`, `label`, `score`, `unsure`, `category` and `fraud_score`.

        A Series keeps its index.
        """
        texts = Texts.of(X)
        return verdict_frame(texts, self.scorer_.classify(texts), X).drop(columns="decided_by")

    def explain(self, X: Messages) -> list[Explanation]:
        """How each word and link moved each message's margin."""
        scorer = self.scorer_
        batches = map(scorer.score_batch, Texts.of(X).batches())
        return [item for scored in batches for item in explain(scorer, scored)]

    def save(self, path: StrPath) -> None:
        """Write a self-contained model file."""
        save_model(self.scorer_.model, path)

    @classmethod
    def load(
        cls, path: StrPath | None = None, block: str = "spam", threshold: float | None = None
    ) -> Self:
        """Open a model file, or the shipped model."""
        model, loaded = load_model(path), cls(block=block, threshold=threshold)
        names = loaded.get_params().keys() & model.recipe.keys()
        loaded.set_params(**{name: model.recipe[name] for name in names})
        return loaded.with_model(model)
