"""Score vectors on word analogies and on people's judgements of similarity, as gensim does."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from spamglove.errors import InputError, import_extra
from spamglove.files import StrPath
from spamglove.vectors.word_vectors import WordVectors, unit_rows

ANALOGY_WORDS = 30_000
_SIMILARITY_WORDS = 300_000
_CELLS_AT_ONCE = 8_000_000


@dataclass(frozen=True)
class Score:
    """Accuracy or Spearman's correlation, over the questions whose words all have vectors."""

    value: float | None
    answered: int
    questions: int


def evaluate_vectors(
    vectors: WordVectors, folder: StrPath | None = None, analogy_words: int = ANALOGY_WORDS
) -> dict[str, Score]:
    """Scores on Google's analogies, WordSim-353 and SimLex-999.

    `folder` holds questions-words.txt, wordsim353.tsv and simlex999.txt; by default, gensim's.
    """
    folder = Path(folder) if folder else _gensim_data()
    return {
        "analogies": _analogies(vectors, folder / "questions-words.txt", analogy_words),
        "wordsim353": _similarity(vectors, folder / "wordsim353.tsv"),
        "simlex999": _similarity(vectors, folder / "simlex999.txt"),
    }


def _gensim_data() -> Path:
    spec = find_spec("gensim")  # importing it would take a second
    origin = spec.origin if spec else import_extra("gensim", "baselines").__file__
    return Path(str(origin)).parent / "test" / "test_data"


def _rows_ignoring_case(vectors: WordVectors, limit: int) -> dict[str, int]:
    return {word.upper(): row for row, word in reversed(list(enumerate(vectors.words[:limit])))}


def _questions(path: Path, width: int) -> list[list[str]]:
    lines = path.read_text("utf-8").upper().splitlines()
    questions = [line.split() for line in lines if line.strip() and line[0] not in ":#"]
    if any(len(question) != width for question in questions):
        raise InputError(f"{path}: expected {width} fields on every line")
    return questions


def _analogies(vectors: WordVectors, path: Path, limit: int) -> Score:
    rows, questions = _rows_ignoring_case(vectors, limit), _questions(path, 4)
    known = np.array([[rows[w] for w in q] for q in questions if all(w in rows for w in q)])
    if not len(known):
        return Score(None, 0, len(questions))
    unit = unit_rows(vectors.matrix[:limit])
    canonical = np.array([rows[word.upper()] for word in vectors.words[:limit]])
    other_cases = np.flatnonzero(canonical != np.arange(len(unit)))
    right = 0
    for part in np.array_split(known, len(known) * len(unit) // _CELLS_AT_ONCE + 1):
        cosines = (unit[part[:, 1]] - unit[part[:, 0]] + unit[part[:, 2]]) @ unit.T
        np.put_along_axis(cosines, part[:, :3], -np.inf, axis=1)
        asked, variant = np.nonzero((part[:, :3, None] == canonical[other_cases]).any(axis=1))
        cosines[asked, other_cases[variant]] = -np.inf
        right += int((canonical[cosines.argmax(axis=1)] == part[:, 3]).sum())
    return Score(right / len(known), len(known), len(questions))


def _similarity(vectors: WordVectors, path: Path) -> Score:
    rows, questions = _rows_ignoring_case(vectors, _SIMILARITY_WORDS), _questions(path, 3)
    known = [
        (rows[a], rows[b], float(score)) for a, b, score in questions if a in rows and b in rows
    ]
    if len(known) < 3:
        return Score(None, len(known), len(questions))
    first, second, judged = map(np.array, zip(*known, strict=True))
    cosines = (unit_rows(vectors.matrix[first]) * unit_rows(vectors.matrix[second])).sum(axis=1)
    return Score(float(spearmanr(cosines, judged).statistic), len(known), len(questions))
