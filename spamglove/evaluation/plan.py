"""Which rows a comparison has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from spamglove.choices import CLASSIFIERS, COMPARED_CLASSIFIERS, COMPARED_FEATURES, CUSTOM
from spamglove.errors import InputError, check_choice
from spamglove.evaluation.baselines import GENSIM_METHODS, counting_methods
from spamglove.training.recipe import Recipe
from spamglove.vectors.word_vectors import WordVectors

NO_VECTORS = "none"


class Candidate(NamedTuple):
    """One row of a comparison."""

    vectors: str
    features: str
    classifier: str

    def __str__(self) -> str:
        return ", ".join(self)


class VectorSet(NamedTuple):
    """Which of a plan's sources are joined, and whether they are adapted."""

    members: list[int]
    adapt: bool


@dataclass(frozen=True)
class Plan:
    """The rows to try. `hybrid` is the recipe of the hybrid ones, with every source of vectors."""

    hybrid: Recipe
    rows: tuple[Candidate, ...] = ()

    @property
    def sources(self) -> list[str]:
        """The name of each source of vectors."""
        return [s.name if isinstance(s, WordVectors) else CUSTOM for s in self.hybrid.vectors]

    def vector_sets(self) -> dict[str, VectorSet]:
        """Each source, and each pretrained one also joined with the custom one and adapted."""
        names = self.sources
        sets = {name: VectorSet([i], False) for i, name in enumerate(names)}
        for i, name in enumerate(names):
            if name != CUSTOM and CUSTOM in names:
                sets[f"{CUSTOM}+{name}"] = VectorSet([names.index(CUSTOM), i], False)
            if name != CUSTOM:
                sets[f"{name} adapted"] = VectorSet([i], True)
        return sets

    def can_train(self, row: Candidate) -> bool:
        """Whether `train` can build this row."""
        return row.vectors in self.vector_sets() and row.classifier in CLASSIFIERS

    def recipe(self, row: Candidate) -> Recipe:
        """The settings of a row, but for its vectors."""
        base, _, weighting = row.features.partition("-")
        solver = self.hybrid.solver if base == "hybrid" else "exact"
        classifier = row.classifier if row.classifier in CLASSIFIERS else self.hybrid.classifier
        return replace(
            self.hybrid,
            features="hybrid" if base == "hybrid" else "glove",
            classifier=classifier,
            weighting=weighting or None,
            solver=solver,
        )

    def with_grid(
        self,
        features: Sequence[str],
        classifiers: Sequence[str],
        *,
        with_rbf: bool,
        baselines: bool,
        lstm: bool,
    ) -> "Plan":
        """With every set in every usual way, or only with the features and classifiers given."""
        methods = [m for m in _methods(features, classifiers) if with_rbf or m[1] != "rbf-svm"]
        rows = [Candidate(name, *method) for name in self.vector_sets() for method in methods]
        if not any(map(self.can_train, rows)):
            raise InputError("no model that can be saved has these features and classifiers")
        if lstm:
            rows += [Candidate(name, "sequence", "lstm") for name in self.sources]
        if baselines:
            rows += [Candidate(NO_VECTORS, *method) for method in counting_methods(0)]
            alike = [m for m in methods if m[0] == "glove" and m[1] in CLASSIFIERS]
            rows += [Candidate(name, *method) for name in GENSIM_METHODS for method in alike]
        return replace(self, rows=tuple(rows))


def _methods(features: Sequence[str], classifiers: Sequence[str]) -> list[tuple[str, str]]:
    for name in features:
        check_choice("features", name, COMPARED_FEATURES)
    for name in classifiers:
        check_choice("classifier", name, COMPARED_CLASSIFIERS)
    suited = {
        "glove": COMPARED_CLASSIFIERS,
        "glove-tfidf": CLASSIFIERS,
        "hybrid": ("logistic", "linear-svm") if classifiers else ("linear-svm",),
    }
    return [
        (name, classifier)
        for name, own in suited.items()
        for classifier in own
        if name in (features or suited) and classifier in (classifiers or own)
    ]
