"""The GloVe trainer against Stanford's programs and gensim's word2vec, from text to vectors."""

import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.generate import larger_corpus
from benchmarks.harness import SPAMGLOVE, Inputs, Run, run, table
from spamglove import WordVectors, evaluate_vectors, load_vectors
from spamglove.files import open_binary

_SEED, _THREADS = 1, 2
_SIZES = (50, 15), (300, 5)  # dimensions and epochs
_SETTINGS = "--window 15 --min-count 5 --x-max 10 --alpha 0.75 --learning-rate 0.05".split()


class _Stanford:
    """Counting and shuffling run once, and are charged to every run."""

    def __init__(self, folder: Path, corpus: Path, scratch: Path) -> None:
        self._bin = folder / "build" if (folder / "build").is_dir() else folder
        self._vocabulary, self._shuffled = scratch / "vocabulary.txt", scratch / "shuffled.bin"
        count = [self._bin / "cooccur", "-memory", 4, "-window-size", 15]
        count += ["-vocab-file", self._vocabulary, "-overflow-file", scratch / "overflow"]
        shuffle = [self._bin / "shuffle", "-memory", 4, "-seed", _SEED]
        shuffle += ["-temp-file", scratch / "shuffling"]
        self._counting = [
            run([self._bin / "vocab_count", "-min-count", 5], corpus, self._vocabulary),
            run(count, corpus, scratch / "counts.bin"),
            run(shuffle, scratch / "counts.bin", self._shuffled),
        ]

    def train(self, output: Path, dim: int, epochs: int) -> Run:
        train = [self._bin / "glove", "-input-file", self._shuffled]
        train += ["-vocab-file", self._vocabulary, "-save-file", output.with_suffix("")]
        train += ["-vector-size", dim, "-iter", epochs, "-threads", _THREADS, "-seed", _SEED]
        train += ["-x-max", 10, "-alpha", 0.75, "-eta", 0.05, "-binary", 0, "-model", 2]
        stages = [*self._counting, run(train)]
        return Run(sum(s.seconds for s in stages), max(s.megabytes for s in stages), "")


def _ours(corpus: Path, output: Path, dim: int, epochs: int, *more: str) -> Run:
    options = ["--dim", dim, "--epochs", epochs, "--seed", _SEED, "--threads", _THREADS, *more]
    return run([*SPAMGLOVE, "vectors", "train", corpus, "-o", output, *_SETTINGS, *options])


def _plain_corpus(inputs: Inputs) -> Path:
    """The corpus uncompressed, after a small run that compiles the kernels."""
    corpus = inputs.scratch / "corpus.txt"
    with open_binary(inputs.need("corpus")) as stream:
        corpus.write_bytes(stream.read())
    for dim in (50, 300):
        _ours(inputs.uci, inputs.scratch / "warm.txt", dim, 1)
    return corpus


def trainer(inputs: Inputs) -> None:
    """Time, memory and quality beside Stanford's C; analogy accuracy against time."""
    folder, corpus, output = (
        inputs.need("stanford"),
        _plain_corpus(inputs),
        inputs.scratch / "v.txt",
    )
    stanford = _Stanford(folder, corpus, inputs.scratch)
    trainers = {"Stanford's C": stanford.train, "spamglove": lambda *s: _ours(corpus, *s)}

    def measure(name: str, dim: int, epochs: int) -> tuple[Run, list[float]]:
        done = trainers[name](output, dim, epochs)
        return done, [score.value or 0 for score in evaluate_vectors(load_vectors(output)).values()]

    curves: dict[str, list[tuple[float, float]]] = {name: [] for name in trainers}
    rows = []
    for dim, epochs in _SIZES:
        results = {name: measure(name, dim, epochs) for name in trainers}
        slowest = results["Stanford's C"][0].seconds
        for name, (done, (analogies, *correlations)) in results.items():
            cost = f"{done.seconds:.1f}", f"{slowest / done.seconds:.1f}x", f"{done.megabytes:,.0f}"
            scores = f"{analogies:.1%}", *(f"{value:.3f}" for value in correlations)
            rows.append((f"{dim}, {epochs}", name, *cost, *scores))
            if dim == 50:
                curves[name].append((done.seconds, analogies))
    header = ["Dimensions, epochs", "Trainer", "Seconds", "Speed", "Peak MB", "Analogies"]
    table([*header, "WordSim-353", "SimLex-999"], rows)
    for name, epochs in (("Stanford's C", 3), ("spamglove", 3), ("spamglove", 7)):
        done, (analogies, *_) = measure(name, 50, epochs)
        curves[name].append((done.seconds, analogies))
    curves["word2vec CBOW"], curves["word2vec skip-gram"] = (
        _word2vec(corpus, False, 5),
        _word2vec(corpus, True, 2),
    )
    points = (
        (n, ", ".join(f"{a:.1%} at {s:.0f} s" for s, a in sorted(c))) for n, c in curves.items()
    )
    table(["Trainer, 50 dimensions", "Analogy accuracy against time"], points)
    inputs.save_plot(_plot(curves), "accuracy-against-time.png")


def memory(inputs: Inputs) -> None:
    """Whether `--memory 500MB` holds, and changes nothing, also on ten times the text."""
    corpus, larger = _plain_corpus(inputs), inputs.scratch / "larger.txt"
    one_line, output = inputs.scratch / "one-line.txt", inputs.scratch / "v.txt"
    larger_corpus(corpus, 10, larger)
    one_line.write_bytes(corpus.read_bytes().replace(b"\n", b" "))
    _ours(corpus, output, 50, 1)
    unlimited, rows = output.read_bytes(), []
    for name, text in (("The corpus", corpus), ("As one line", one_line), ("Ten times", larger)):
        done = _ours(text, output, 50, 1, "--memory", "500MB")
        same = output.read_bytes() == unlimited if text == corpus else "-"
        rows.append(
            (
                name,
                f"{text.stat().st_size / 1e6:,.0f}",
                f"{done.seconds:.0f}",
                f"{done.megabytes:.0f}",
                same,
            )
        )
    table(["Text", "MB", "Seconds, one epoch", "Peak MB", "Same bytes as with 2 GB"], rows)
    larger.unlink()


def _word2vec(corpus: Path, skip_gram: bool, epochs: int) -> list[tuple[float, float]]:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    points: list[tuple[float, float]] = []

    class Scoring(CallbackAny2Vec):
        start = time.perf_counter()

        def on_epoch_end(self, model: Word2Vec) -> None:
            paused = time.perf_counter()
            vectors = WordVectors(model.wv.index_to_key, model.wv.vectors)
            points.append((paused - self.start, evaluate_vectors(vectors)["analogies"].value or 0))
            self.start += time.perf_counter() - paused

    settings = {"vector_size": 50, "sg": skip_gram, "epochs": epochs, "workers": _THREADS}
    Word2Vec(corpus_file=str(corpus), callbacks=[Scoring()], **settings)
    return points


def _plot(curves: dict[str, list[tuple[float, float]]]) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*(np.array(sorted(points)) * [1, 100]).T, "o-", label=name)
    axes.set(xscale="log", xlabel="Seconds from text to vectors", ylabel="Analogies right (%)")
    axes.set_xticks([3, 10, 30, 100, 300], ["3", "10", "30", "100", "300"])
    axes.legend(frameon=False)
    return figure
