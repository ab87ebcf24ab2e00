"""The filters that a user would otherwise pick, each at its own default threshold."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.harness import Skipped
from spamglove.evaluation.out_of_fold import Trial
from spamglove.training.dataset import Dataset

# Takes training messages and texts to score; gives a score that is positive for spam.
Peer = Callable[[pd.DataFrame, pd.Series], np.ndarray]


def peer_trial(peers: Mapping[str, Peer]) -> Trial[str]:
    """The trial that runs each peer."""
    return partial(_try_peers, peers)


def _try_peers(
    peers: Mapping[str, Peer], training: Dataset, texts: np.ndarray
) -> dict[str, pd.DataFrame]:
    table = pd.DataFrame({"text": training.texts, "label": np.where(training.spam, "spam", "ham")})
    scores = {name: peer(table, pd.Series(texts)) for name, peer in peers.items()}
    return {
        name: pd.DataFrame({"score": values, "predicted": values > 0, "unsure": False})
        for name, values in scores.items()
    }


def character_svm() -> Pipeline:
    """The strongest usual baseline: character 1- to 5-grams into a balanced linear SVM."""
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 5), sublinear_tf=True)
    return make_pipeline(ngrams, LinearSVC(class_weight="balanced", random_state=0))


def svm_scores(training: pd.DataFrame, texts: pd.Series) -> np.ndarray:
    """The character SVM as a peer."""
    return character_svm().fit(training["text"], training["label"]).decision_function(texts)


def naive_bayes_scores(training: pd.DataFrame, texts: pd.Series) -> np.ndarray:
    """Word counts into naive Bayes."""
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(
        training["text"], training["label"]
    )
    return np.diff(model.predict_log_proba(texts))[:, 0]


def train_fasttext(training: pd.DataFrame, scratch: Path, *options: str) -> Path:
    """Train with fastText's command line, and return the model's path."""
    if not shutil.which("fasttext"):
        raise Skipped("needs the fasttext command")
    shuffled = training.sample(frac=1, random_state=0)
    (scratch / "fasttext.txt").write_text(
        _lines("__label__" + shuffled["label"] + " " + shuffled["text"]), "utf-8"
    )
    files = ["-input", scratch / "fasttext.txt", "-output", scratch / "fasttext"]
    subprocess.run(
        ["fasttext", "supervised", *files, "-verbose", "0", "-thread", "1", *options], check=True
    )
    return scratch / "fasttext.bin"


def fasttext_scores(scratch: Path, training: pd.DataFrame, texts: pd.Series) -> np.ndarray:
    """fastText with character n-grams, on lower-case text."""
    options = "-minn 2 -maxn 5 -epoch 25 -lr 0.5 -dim 20".split()
    scratch = Path(tempfile.mkdtemp(dir=scratch))  # folds run side by side
    model = train_fasttext(training.assign(text=training["text"].str.lower()), scratch, *options)
    command = ["fasttext", "predict-prob", model, "-"]
    answers = subprocess.run(
        command, input=_lines(texts.str.lower()).encode(), capture_output=True, check=True
    )
    pairs = map(bytes.split, answers.stdout.splitlines())
    return np.array(
        [(float(chance) - 0.5) * (1 if label.endswith(b"spam") else -1) for label, chance in pairs]
    )


def _lines(texts: Iterable[str]) -> str:
    return "".join(" ".join(text.split()) + "\n" for text in texts)
