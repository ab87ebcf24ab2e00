"""The filters that a user would otherwise pick, trained on the same classes as ours."""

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
from spamglove.messages.labels import is_spam
from spamglove.training.classes import choose_classes
from spamglove.training.dataset import Dataset

# Takes a table of `text`, `label` and `weight`, and texts. Gives a column of scores for each label.
Peer = Callable[[pd.DataFrame, pd.Series], pd.DataFrame]


def all_peers(scratch: Path) -> dict[str, Peer]:
    """Each peer, by its name in the tables."""
    return {
        "Character TF-IDF SVM": _svm_scores,
        "fastText, character n-grams": partial(_fasttext_scores, scratch),
        "Word counts, naive Bayes": _naive_bayes_scores,
    }


def peer_trial(peers: Mapping[str, Peer]) -> Trial[str]:
    """The trial that runs each peer, at its own default threshold."""
    return partial(_try_peers, peers)


def _try_peers(
    peers: Mapping[str, Peer], training: Dataset, texts: np.ndarray
) -> dict[str, pd.DataFrame]:
    labels = np.where(training.spam, "spam", "ham")
    if len(choose_classes(training)) > 2:
        training = training[training.categories != ""]
        labels = training.categories
    table = pd.DataFrame({"text": training.texts, "label": labels, "weight": training.weights})
    return {name: _verdicts(peer(table, pd.Series(texts))) for name, peer in peers.items()}


def _verdicts(scores: pd.DataFrame) -> pd.DataFrame:
    def lead(chosen: list[str]) -> pd.Series:
        return scores[chosen].max(axis=1) - scores.drop(columns=chosen).max(axis=1)

    score = lead(list(filter(is_spam, scores.columns)))
    fraud_score = lead(["fraud"]) if "fraud" in scores else np.nan
    return pd.DataFrame({"score": score, "fraud_score": fraud_score}).assign(
        predicted=score > 0, unsure=False
    )


def character_svm() -> Pipeline:
    """The strongest usual baseline: character 1- to 5-grams into a balanced linear SVM."""
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 5), sublinear_tf=True)
    return make_pipeline(ngrams, LinearSVC(class_weight="balanced", random_state=0))


def _svm_scores(training: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    weights = {"linearsvc__sample_weight": training["weight"]}
    model = character_svm().fit(training["text"], training["label"], **weights)
    decisions = model.decision_function(texts)
    if decisions.ndim == 1:
        decisions = np.outer(decisions, [0, 1])
    return pd.DataFrame(decisions, columns=model.classes_)


def _naive_bayes_scores(training: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    model.fit(training["text"], training["label"], multinomialnb__sample_weight=training["weight"])
    return pd.DataFrame(model.predict_log_proba(texts), columns=model.classes_)


def train_fasttext(training: pd.DataFrame, scratch: Path, *options: str) -> Path:
    """Train with fastText's command line, which takes no weights, and return the model's path."""
    if not shutil.which("fasttext"):
        raise Skipped("needs the fasttext command")
    shuffled, folder = training.sample(frac=1, random_state=0), Path(tempfile.mkdtemp(dir=scratch))
    lines = _lines("__label__" + shuffled["label"] + " " + shuffled["text"])
    (folder / "input.txt").write_text(lines, "utf-8")
    files = ["-input", folder / "input.txt", "-output", folder / "model"]
    subprocess.run(
        ["fasttext", "supervised", *files, "-verbose", "0", "-thread", "1", *options], check=True
    )
    return folder / "model.bin"


def _fasttext_scores(scratch: Path, training: pd.DataFrame, texts: pd.Series) -> pd.DataFrame:
    """fastText with character n-grams, on lower-case text."""
    options = "-minn 2 -maxn 5 -epoch 25 -lr 0.5 -dim 20".split()
    model = train_fasttext(training.assign(text=training["text"].str.lower()), scratch, *options)
    command, lines = ["fasttext", "predict-prob", model, "-", "-1"], _lines(texts.str.lower())
    answers = subprocess.run(command, input=lines.encode(), capture_output=True, check=True)
    shutil.rmtree(model.parent)
    rows = (line.replace("__label__", "").split() for line in answers.stdout.decode().splitlines())
    return np.log(pd.DataFrame(dict(zip(r[::2], map(float, r[1::2]), strict=True)) for r in rows))


def _lines(texts: Iterable[str]) -> str:
    return "".join(" ".join(text.split()) + "\n" for text in texts)
