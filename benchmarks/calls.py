"""The public Python calls, on small and large inputs, beside their peers."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

import spamglove as sg
from benchmarks.generate import labelled_table
from benchmarks.harness import Inputs, run, seconds, table
from benchmarks.peers import character_svm

_TIMED_LOAD = """
import sys, time
{imports}
start = time.perf_counter()
{load}["ice"]
print(time.perf_counter() - start)
"""
_LINK_OR_TAG, _WORD = re.compile(r"https?://\S+|www\.\S+|<[^>]+>"), re.compile(r"\w+")


def loading(inputs: Inputs) -> None:
    """Open glove.6B.50d.txt and look a word up, in a new process each time, after the imports."""
    ours = _TIMED_LOAD.format(
        imports="from spamglove import load_vectors", load="load_vectors(sys.argv[1])"
    )
    theirs = _TIMED_LOAD.format(
        imports="from gensim.models import KeyedVectors",
        load="KeyedVectors.load_word2vec_format(sys.argv[1], no_header=True)",
    )
    loaders = {"gensim": theirs, "spamglove, first load": ours, "spamglove, later loads": ours}
    times = {
        name: float(run([sys.executable, "-c", code, inputs.need("glove")]).output)
        for name, code in loaders.items()
    }
    table(
        ["Loader", "Seconds", "Speed"],
        ((n, f"{t:.2f}", f"{times['gensim'] / t:.0f}x") for n, t in times.items()),
    )


def calls(inputs: Inputs) -> None:
    """Milliseconds for each call."""
    from gensim.models import KeyedVectors, Word2Vec
    from gensim.test.utils import datapath

    large, real = labelled_table(100_000, seed=1), sg.read_messages(inputs.uci)
    vectors, shipped = sg.load_vectors(inputs.need("glove")), sg.SpamFilter.load()
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.matrix)
    svm, layer = character_svm().fit(real["text"], real["label"]), sg.Corrections()
    embedding, sequences, ngrams = (
        e.fit(real["text"])
        for e in (sg.MeanEmbedding(vectors), sg.Sequences(vectors), sg.HashedNgrams())
    )

    def words(texts: list[str]) -> list[list[str]]:
        return [_WORD.findall(_LINK_OR_TAG.sub(" ", text.lower())) for text in texts]

    def gensim_means(texts: list[str]) -> np.ndarray:
        return np.array(
            [keyed.get_mean_vector(w or [""], pre_normalize=False) for w in words(texts)]
        )

    on_texts: dict[str, tuple[Callable[..., Any], str, Callable[..., Any] | None]] = {
        "clean": (sg.clean, "two regular expressions", words),
        "Scorer.classify": (shipped.scorer_.classify, "character SVM", svm.predict),
        "SpamFilter.predict": (shipped.predict, "character SVM", svm.predict),
        "SpamFilter.classify": (shipped.classify, "", None),
        "SpamFilter.explain": (shipped.explain, "", None),
        "Corrections.classify": (layer.classify, "", None),
        "MeanEmbedding.transform": (embedding.transform, "gensim's mean vector", gensim_means),
        "HashedNgrams.transform": (
            ngrams.transform,
            "HashingVectorizer",
            HashingVectorizer(analyzer="char", ngram_range=(2, 5)).transform,
        ),
        "Sequences.transform": (sequences.transform, "", None),
    }
    one, many = list(large["text"][:1]), list(large["text"][:20_000])
    table(
        ["Call", "ms, 1 message", "ms, 20,000", "Peer", "Peer's ms, 1", "Peer's ms, 20,000"],
        (
            (
                f"`{name}`",
                *_pair(own, one, many),
                peer_name,
                *(_pair(peer, one, many) if peer else ("", "")),
            )
            for name, (own, peer_name, peer) in on_texts.items()
        ),
    )
    path, out = inputs.scratch / "large.csv", inputs.scratch / "out.txt"
    large.to_csv(path, index=False)
    top = vectors.subset(np.arange(100_000))
    top_keyed = keyed.vectors_for_all(top.words)

    def gensim_scores() -> None:
        keyed.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=30_000)
        for name in ("wordsim353.tsv", "simlex999.txt"):
            keyed.evaluate_word_pairs(datapath(name))

    others: list[tuple[str, Callable[[], Any], str, Callable[[], Any] | None]] = [
        (
            "`read_messages`, 100,000 rows",
            partial(sg.read_messages, path),
            "pandas",
            partial(pd.read_csv, path),
        ),
        (
            "`SpamFilter.fit`, UCI",
            partial(sg.SpamFilter().fit, real["text"], real["label"]),
            "character SVM, uncalibrated",
            partial(character_svm().fit, real["text"], real["label"]),
        ),
        (
            "`SpamFilter.fit`, 100,000",
            partial(sg.SpamFilter().fit, large["text"], large["label"]),
            "character SVM, uncalibrated",
            partial(character_svm().fit, large["text"], large["label"]),
        ),
        ("`SpamFilter.load`", sg.SpamFilter.load, "", None),
        ("`SpamFilter.save`", partial(shipped.save, out), "", None),
        (
            "`GloVe.fit`, UCI, 50 epochs",
            partial(sg.GloVe(epochs=50).fit, real["text"]),
            "word2vec",
            lambda: Word2Vec(
                words(real["text"]), vector_size=50, window=30, min_count=1, epochs=50, workers=2
            ),
        ),
        ("`evaluate`, 100,000", partial(sg.evaluate, shipped, large), "", None),
        ("`Corrections.learn`, 10,000", partial(layer.learn, many[:10_000], "ham"), "", None),
        (
            "`WordVectors.similar`",
            partial(vectors.similar, "prize"),
            "gensim",
            partial(keyed.most_similar, "prize"),
        ),
        (
            "`WordVectors.analogy`",
            partial(vectors.analogy, "man", "king", "woman"),
            "gensim",
            partial(keyed.most_similar, ["king", "woman"], ["man"]),
        ),
        (
            "`WordVectors.save`, 100,000 words",
            partial(top.save, out),
            "gensim",
            partial(top_keyed.save_word2vec_format, out),
        ),
        ("`evaluate_vectors`", partial(sg.evaluate_vectors, vectors), "gensim", gensim_scores),
    ]
    table(
        ["Call", "ms", "Peer", "Peer's ms"],
        (
            (name, _ms(own), peer_name, _ms(peer) if peer else "")
            for name, own, peer_name, peer in others
        ),
    )


def _pair(call: Callable[..., Any], *inputs: list[str]) -> list[str]:
    return [_ms(partial(call, texts)) for texts in inputs]


def _ms(work: Callable[[], Any]) -> str:
    """The best of as many runs as fit in about a second."""
    first = seconds(work)
    best = 1000 * min(first, seconds(work, min(200, int(1.5 / first))))
    return f"{best:,.0f}" if best >= 10 else f"{best:.2g}"
