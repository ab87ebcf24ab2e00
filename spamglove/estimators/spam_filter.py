"""The whole filter as one scikit-learn classifier."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from spamglove.errors import InputError
from spamglove.estimators.base import Messages, TextEstimator
from spamglove.estimators.calibration import calibrate
from spamglove.estimators.embedding import MeanEmbedding
from spamglove.estimators.fitting import MOST_IN_MEMORY, Examples, fit_pipeline, fit_streaming
from spamglove.estimators.glove import GloVe
from spamglove.estimators.recipe import build_pipeline, check_recipe, export_model
from spamglove.estimators.targets import read_labels, spam_is_second
from spamglove.files import StrPath
from spamglove.messages.folds import near_duplicate_groups
from spamglove.scoring.explain import Explanation, explain
from spamglove.scoring.model import fingerprints
from spamglove.scoring.scorer import Scorer
from spamglove.text.texts import Texts
from spamglove.vectors.combine import joined, lower_cased, marker_vectors
from spamglove.vectors.load import load_vectors
from spamglove.vectors.word_vectors import WordVectors

CUSTOM = "custom"
MOST_FOR_RBF = 100_000  # messages; its training time grows faster than their square


class SpamFilter(ClassifierMixin, TextEstimator):
    """Cleans, embeds and classifies texts, with a calibrated score.

    `vectors` is "custom" (trained on the messages and on `corpus`), a `WordVectors`, a path or name
    for `load_vectors`, or a list of these, which are joined. `adapt` trains pretrained vectors
    further on the same text. After `fit`, `pipeline_` is the scikit-learn pipeline and `scorer_`
    its compiled equal, which does the predicting and is what `save` writes.
    """

    def __init__(
        self,
        vectors: Any = CUSTOM,
        *,
        features: str = "hybrid",
        classifier: str = "linear-svm",
        cleaning: str = "markers",
        weighting: str = "mean",
        adapt: bool = False,
        corpus: StrPath | None = None,
        max_false_positive_rate: float | None = None,
        seed: int = 0,
    ) -> None:
        self.vectors = vectors
        self.features = features
        self.classifier = classifier
        self.cleaning = cleaning
        self.weighting = weighting
        self.adapt = adapt
        self.corpus = corpus
        self.max_false_positive_rate = max_false_positive_rate
        self.seed = seed

    def fit(self, X: Messages, y: Iterable[Any], groups: Iterable[Any] | None = None) -> Self:
        """Train. `groups` are held out together when calibrating; by default, near-duplicates."""
        texts = Texts.of(X)
        spam, self.classes_ = read_labels(y, len(texts))
        self.check_settings(len(texts))
        grouped = near_duplicate_groups(texts) if groups is None else np.asarray(groups)
        examples = Examples(np.array(list(texts), object), spam, grouped)
        self.pipeline_ = build_pipeline(
            self.embedding(texts), self.features, self.classifier, self.seed
        )
        if self.features == "hybrid" and len(texts) > MOST_IN_MEMORY:
            loss = "log_loss" if self.classifier == "logistic" else "modified_huber"
            held_out = fit_streaming(self.pipeline_, examples, self.seed, loss)
        else:
            held_out = fit_pipeline(
                self.pipeline_, examples, self.seed, hybrid=self.features == "hybrid"
            )
        calibration = calibrate(*held_out, self.max_false_positive_rate)
        model = export_model(
            self.pipeline_, calibration, self._recipe(len(texts)), fingerprints(texts)
        )
        self.scorer_ = Scorer(model)
        return self

    def check_settings(self, messages: int) -> None:
        """Refuse settings that cannot work, before any time is spent on them."""
        check_recipe(self.features, self.classifier)
        if not 0 <= (self.max_false_positive_rate or 0) < 1:
            raise InputError("the false-positive rate is a share, such as 0.001; give one below 1")
        if self.classifier == "rbf-svm" and messages > MOST_FOR_RBF:
            raise InputError(f"rbf-svm takes at most {MOST_FOR_RBF:,} messages; use linear-svm")

    def embedding(self, texts: Messages) -> MeanEmbedding:
        """The unfitted embedding step, with any vectors that must be trained on `texts`."""
        sets = [self.train_vectors(source, texts) for source in vector_sources(self.vectors)]
        table = joined([*sets, marker_vectors()] if self.cleaning == "markers" else sets)
        return MeanEmbedding(table, weighting=self.weighting, cleaning=self.cleaning, repair=True)

    def predict(self, X: Messages) -> np.ndarray:
        """Each message's label, spelled as in training."""
        spam = self._scorer().classify(X).spam
        return np.asarray(self.classes_[(spam == spam_is_second(self.classes_)).astype(int)])

    def predict_proba(self, X: Messages) -> np.ndarray:
        """Each message's probabilities, in the order of `classes_`."""
        scores = self._scorer().classify(X).scores
        return np.column_stack(
            [1 - scores, scores] if spam_is_second(self.classes_) else [scores, 1 - scores]
        )

    def decision_function(self, X: Messages) -> np.ndarray:
        """The margin beyond the threshold; positive means `classes_[1]`."""
        threshold = np.clip(self._scorer().model.calibration.threshold, 1e-15, 1 - 1e-15)
        beyond = self.scorer_.margins(X) - np.log(threshold / (1 - threshold))
        return np.asarray(beyond if spam_is_second(self.classes_) else -beyond)

    def classify(self, X: Messages) -> pd.DataFrame:
        """A table of `text`, `label`, `score` and `unsure`. A Series keeps its index."""
        texts = X if isinstance(X, pd.Series | list | str) else list(X)
        table = pd.DataFrame({"text": texts, **self._scorer().classify(texts).columns()})
        return table.drop(columns="decided_by")

    def explain(self, X: Messages) -> list[Explanation]:
        """How each word and link moved each message's margin."""
        scorer, batches = self._scorer(), Texts.of(X).batches()
        return [item for batch in batches for item in explain(scorer, scorer.score_batch(batch))]

    def save(self, path: StrPath) -> None:
        """Write a self-contained model file."""
        self._scorer().model.save(path)

    @classmethod
    def load(cls, path: StrPath | None = None) -> Self:
        """Open a model file, or the shipped model."""
        scorer, loaded = Scorer.load(path), cls()
        recipe = scorer.model.recipe
        loaded.set_params(**{name: recipe[name] for name in loaded.get_params() if name in recipe})
        loaded.scorer_, loaded.classes_ = scorer, np.array(recipe.get("classes", ["ham", "spam"]))
        return loaded

    def _scorer(self) -> Scorer:
        check_is_fitted(self, "scorer_")
        return self.scorer_

    def train_vectors(self, source: Any, texts: Messages) -> WordVectors:
        """One of `vectors`: trained on `texts`, or loaded and perhaps adapted to them."""
        trainer = GloVe(seed=self.seed, cleaning=self.cleaning, corpus=self.corpus)
        if source == CUSTOM:
            return trainer.fit(texts).vectors_
        vectors = source if isinstance(source, WordVectors) else load_vectors(source)
        if self.adapt:
            return trainer.set_params(init=lower_cased(vectors), epochs=10).fit(texts).vectors_
        return vectors

    def _recipe(self, messages: int) -> dict[str, Any]:
        # Names only: a model is passed around, and folders can say who trained it.
        names = [
            getattr(source, "name", None) or Path(source).name
            for source in vector_sources(self.vectors)
        ]
        return self.get_params(deep=False) | {
            "vectors": names[0] if len(names) == 1 else names,
            "corpus": Path(self.corpus).name if self.corpus else None,
            "seed": int(self.seed),
            "classes": self.classes_.tolist(),
            "messages": messages,
        }


def vector_sources(vectors: Any) -> list[Any]:
    """The `vectors` setting as a list."""
    return list(vectors) if isinstance(vectors, list | tuple) else [vectors]
