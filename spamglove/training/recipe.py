"""The settings of a fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from spamglove.choices import CLASSIFIERS, CLEANINGS, CUSTOM, FEATURES, WEIGHTINGS
from spamglove.errors import InputError, InputTypeError, check_choice
from spamglove.files import StrPath
from spamglove.training.dataset import Dataset
from spamglove.training.rate import check_rate
from spamglove.vectors.word_vectors import WordVectors

MOST_FOR_RBF = 100_000  # messages; its training time grows faster than their square
_MOST_IN_MEMORY = 50_000  # messages; each takes about 30 kB on its way into the classifier
_USUAL_C = {
    "hybrid": {"logistic": 12.0, "linear-svm": 0.5},
    "glove": {"logistic": 0.02, "linear-svm": 0.02, "rbf-svm": 4.0},
}


@dataclass(frozen=True)
class OwnVectors:
    """Vectors to train on the messages. What `settings` leaves out is as usual for messages."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    corpus: StrPath | None = None
    init: WordVectors | None = None
    threads: int | None = None
    name = CUSTOM


VectorSource = StrPath | WordVectors | OwnVectors  # a string is "custom", a name or a path


@dataclass(frozen=True)
class Recipe:
    """The options of `spamglove train`, as `SpamFilter` describes them, and three more.

    `solver` is `exact` or, for a hybrid too large to hold, `sgd`. `family_weights` replaces the
    weights of some families of features, and `pooling` the usual one, to measure what they add.
    """

    vectors: tuple[VectorSource, ...] = (CUSTOM,)
    features: str = "hybrid"
    classifier: str = "linear-svm"
    cleaning: str = "markers"
    weighting: str | None = None
    C: float | None = None
    adapt: bool = False
    corpus: StrPath | None = None
    max_false_positive_rate: float | None = None
    with_shipped: bool = False
    seed: int = 0
    solver: str | None = None
    pooling: str | None = None
    family_weights: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice("features", self.features, FEATURES)
        check_choice("classifier", self.classifier, CLASSIFIERS)
        check_choice("cleaning", self.cleaning, CLEANINGS)
        check_choice("weighting", self.word_weighting, WEIGHTINGS)
        for source in self.vectors:
            if not isinstance(source, str | PathLike | WordVectors | OwnVectors):
                raise InputTypeError(
                    f"vectors is {source!r}; give a name, a path, WordVectors or GloVe"
                )
        if self.features == "hybrid" and self.classifier == "rbf-svm":
            raise InputError(
                "hybrid features need a linear classifier; use --features glove with rbf-svm"
            )
        if self.max_false_positive_rate is not None and not 0 < self.max_false_positive_rate < 1:
            raise InputError("the false-positive rate is a share between 0 and 1, such as 0.01")
        if self.with_shipped and not self.is_shipped_recipe:
            raise InputError(
                "with_shipped builds on the shipped model, which has the default recipe; "
                "for another one, add shipped_messages() to yours"
            )
        if not (isinstance(self.strength, Real) and 0 < self.strength < float("inf")):
            raise InputError(f"C is {self.C!r}; give a number above 0")

    @property
    def is_shipped_recipe(self) -> bool:
        """Whether the features and the classifier are those of the shipped model."""
        chosen = self.features, self.classifier, self.cleaning, self.word_weighting
        is_usual = chosen == ("hybrid", "linear-svm", "markers", "mean") and self.C is None
        return is_usual and self.vectors == (CUSTOM,) and not (self.corpus or self.adapt)

    @property
    def word_weighting(self) -> str:
        """`weighting`, or else the one that suits the features."""
        return self.weighting or ("evidence" if self.features == "glove" else "mean")

    @property
    def word_pooling(self) -> str:
        """`pooling`, or else the one that suits the features."""
        return self.pooling or ("root" if self.features == "glove" else "mean")

    @property
    def strength(self) -> float:
        """`C`, or else the one that suits the features and the classifier."""
        return _USUAL_C[self.features][self.classifier] if self.C is None else self.C

    def settled(self, dataset: Dataset) -> "Recipe":
        """With a solver for this much data. Its folds keep it, to validate what is saved."""
        if self.solver:
            return self
        if self.max_false_positive_rate:
            check_rate(dataset, self.max_false_positive_rate)
        size = len(dataset.for_fitting()[0])
        if self.classifier == "rbf-svm" and size > MOST_FOR_RBF:
            raise InputError(f"rbf-svm takes at most {MOST_FOR_RBF:,} messages; use linear-svm")
        too_large = self.features == "hybrid" and size > _MOST_IN_MEMORY
        return replace(self, solver="sgd" if too_large else "exact")

    def record(self) -> dict[str, Any]:
        """What a model keeps of it. Names only, because folders can say who trained it."""
        names = [(Path(s) if isinstance(s, str | PathLike) else s).name for s in self.vectors]
        rate = self.max_false_positive_rate
        return vars(self) | {
            "vectors": names[0] if len(names) == 1 else names,
            "C": None if self.C is None else float(self.C),
            "adapt": bool(self.adapt),
            "corpus": Path(self.corpus).name if self.corpus else None,
            "max_false_positive_rate": None if rate is None else float(rate),
            "with_shipped": bool(self.with_shipped),
            "seed": int(self.seed),
        }
