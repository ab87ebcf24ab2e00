import errno
import lzma
import multiprocessing
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spamglove import GloVe, InputError, WordVectors, cooccurrence_ratios, load_vectors
from spamglove.glove import cpu
from spamglove.glove.block_step import train_block
from spamglove.glove.blocks import LEAST_LOG, STEPS
from spamglove.glove.budget import Budget
from spamglove.glove.cooccurrence import ONE, count_cooccurrences
from spamglove.glove.corpus import pieces_of_file, pieces_of_texts
from spamglove.glove.settings import Resources, Settings
from spamglove.glove.store import Store
from spamglove.glove.trainer import train_glove
from spamglove.glove.update import weight_table

SETTINGS = Settings(dim=10, window=5, min_count=2, epochs=3)


def train(texts, settings=SETTINGS, resources=None, **options):
    return train_glove(pieces_of_texts(texts), settings, resources, **options)[0]


@pytest.mark.parametrize(
    ("stripes", "segment_tokens", "room"), [(1, 10**6, 10**9), (3, 40, 0), (30, 1, 500)]
)
def test_counts_equal_a_plain_reference(stripes, segment_tokens, room):
    tokens, window = np.random.default_rng(0).integers(-1, 12, 500).astype(np.int32), 4
    expected = np.zeros((12, 12))
    for i, word in enumerate(tokens):
        for j in range(i + 1, min(i + window + 1, len(tokens))):
            if word < 0 or tokens[j] < 0:
                break
            expected[word, tokens[j]] += 1 / (j - i)
            expected[tokens[j], word] += 1 / (j - i)
    with Store(room) as store:
        counts = count_cooccurrences(
            np.array_split(tokens, 170),
            12,
            window,
            store,
            stripes=stripes,
            segment_tokens=segment_tokens,
        )
        cells = np.concatenate([counts.take_stripe(stripe) for stripe in range(stripes)])
    found = np.zeros((12, 12))
    found[cells[:, 0] >> 32, cells[:, 0] & 0xFFFFFFFF] = cells[:, 1] / ONE
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_window_one_counts_stop_at_the_end_of_a_message():
    corpus = ["I love statistics.", "I love programming.", "I need to learn NLP."]
    probes = ["I", "love", "statistics", "programming", "need", "to", "learn", "NLP"]
    table = cooccurrence_ratios(corpus, "I", "love", probes, window=1)
    assert table["count_first"].tolist() == [0, 2, 0, 0, 1, 0, 0, 0]
    assert table["count_second"].tolist() == [2, 0, 1, 1, 0, 0, 0, 0]
    assert table.loc["love", ["p_first", "ratio", "pmi_first"]].tolist() == pytest.approx(
        [2 / 3, np.inf, np.log2((2 / 3) / (4 / 16))]
    )


def test_a_line_longer_than_a_chunk_loses_no_pair():
    Path("line.txt").write_text("ab cd " * 200_000)
    assert (
        cooccurrence_ratios("line.txt", "ab", "cd", ["cd"], window=1)["count_first"].item()
        == 399_999
    )


def plain_update(rows, states, i, j, log_count, rate, dim):
    word, context = rows[0, i].copy(), rows[1, j].copy()
    miss = word @ context + states[0, i, 0] + states[1, j, 0] - log_count
    error = (np.exp(log_count) / 10) ** 0.75 * miss
    for side, row, other in ((0, i, context), (1, j, word)):
        bias, vector_sum, bias_sum, _ = states[side, row]
        rows[side, row] -= rate * error * other / vector_sum**0.5
        states[side, row] = (
            bias - error / bias_sum**0.5,
            vector_sum + (rate * error) ** 2 * (other @ other) / dim,
            bias_sum + error**2,
            rows[side, row] @ rows[side, row],
        )
    return error * miss / 2


@pytest.mark.parametrize("dim", [5, 50, 300])
@pytest.mark.parametrize("words", [1, 40])
def test_a_block_equals_its_updates_taken_one_at_a_time(dim, words):
    random, width, rate = np.random.default_rng(0), dim + -dim % 16, 0.05
    rows = np.zeros((2, words, width))
    rows[..., :dim] = random.normal(0, 0.1, (2, words, dim))
    states = random.uniform([-1, 1, 1, 0], [1, 5, 5, 0], (2, words, 4))
    states[..., 3] = (rows**2).sum(axis=-1)
    own_rows, own_states = rows.astype("f4"), states.astype("f4")
    places, logs = random.integers(words, size=(101, 2)), random.integers(-4, 4, 101) / 2
    pairs = np.column_stack([places, (logs - LEAST_LOG) * STEPS]).astype(np.uint16)
    constants = weight_table(10, 0.75), np.float32(rate), np.float32(1 / dim), (0,) * (width // 16)
    loss = train_block(pairs, own_rows[0], own_states[0], own_rows[1], own_states[1], *constants)
    steps = zip(places, logs, strict=True)
    assert loss == pytest.approx(
        sum(plain_update(rows, states, i, j, log, rate, dim) for (i, j), log in steps), rel=1e-5
    )
    np.testing.assert_allclose(own_rows, rows, atol=1e-5)
    np.testing.assert_allclose(own_states, states, rtol=1e-4, atol=1e-5)


def test_words_of_a_topic_end_up_together(topics_corpus):
    # GloVe learns nothing from a zero count, so one line holds every word.
    lines = Path(topics_corpus).read_text().splitlines()
    trained = GloVe(10, epochs=60).fit([*lines, " ".join(sorted(set(" ".join(lines).split())))])
    assert trained.losses_[-1] < trained.losses_[0] / 10
    assert {word for word, _ in trained.vectors_.similar("cat", 5)} == {
        "dog",
        "horse",
        "mouse",
        "sheep",
        "goat",
    }


def test_neither_threads_nor_memory_change_a_byte_but_the_seed_does(uci, monkeypatch):
    expected = train(uci["text"], resources=Resources(threads=1))
    monkeypatch.setattr(cpu, "_PAIRS_A_THREAD", 1)
    monkeypatch.setattr(Budget, "segment_tokens", 9000)
    monkeypatch.setattr(Budget, "stripe_cells", lambda *_: 20_000)
    spilled = train(uci["text"], resources=Resources(threads=5, memory=400 * 10**6))
    assert (spilled.words, spilled.matrix.tobytes()) == (expected.words, expected.matrix.tobytes())
    assert not np.array_equal(train(uci["text"], replace(SETTINGS, seed=1)).matrix, expected.matrix)


def test_an_interrupted_run_resumes_to_the_same_bytes(small):
    def interrupt(stage, done, note):
        if stage == "Training" and done > 0.5:
            raise KeyboardInterrupt

    checkpoint = Path("run.checkpoint")
    with pytest.raises(KeyboardInterrupt):
        train(small["text"], checkpoint=checkpoint, progress=interrupt)
    longer = replace(SETTINGS, epochs=5)
    resumed, losses = train_glove(
        pieces_of_texts(small["text"]), longer, checkpoint=checkpoint, resume=True
    )
    assert len(losses) == 3
    assert np.array_equal(resumed.matrix, train(small["text"], longer).matrix)
    with pytest.raises(InputError, match="another corpus"):
        train(small["text"][1:], longer, checkpoint=checkpoint, resume=True)


def test_adapting_starts_from_the_given_vectors_and_keeps_their_other_words(topics_corpus):
    start = WordVectors(["unused", "cat"], np.arange(20).reshape(2, 10) / 10)
    settings = replace(SETTINGS, epochs=1, learning_rate=1e-6)
    adapted, _ = train_glove(pieces_of_file(topics_corpus), settings, init=start)
    np.testing.assert_allclose([adapted["cat"], adapted["unused"]], start.matrix[::-1], atol=1e-3)


@pytest.mark.parametrize(
    ("texts", "changes", "message"),
    [
        (["a1 b1 c1"], {}, "no word occurs 2 times among the 3 tokens"),
        (["one", "one"], {}, "no two words"),
        (
            ["one two one two three three"] * 9,
            {"learning_rate": 1e30},
            "diverged in epoch 1; lower",
        ),
        (["one"], {"dim": 0}, "dim is 0"),
    ],
)
def test_impossible_runs_are_refused(texts, changes, message):
    with pytest.raises(InputError, match=message):
        train(texts, replace(SETTINGS, **changes))


def test_a_full_disk_is_a_clear_error_and_leaves_nothing(small, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", "temporary")
    with Store(0) as store:
        store.put(np.zeros(9))
        assert not os.listdir("temporary")
    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises(InputError, match=r"No space left.*TMPDIR"):
        train(small["text"], resources=Resources(memory=400 * 10**6))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_train_fork_train(small):
    expected = train(small["text"])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(
            pool.apply_async(train, [small["text"]]).get(120).matrix, expected.matrix
        )


def test_the_command_writes_stanfords_format_commonest_first(cli):
    Path("c.txt.xz").write_bytes(lzma.compress(b"rare often often\n" * 5))
    assert cli("vectors", "train", "c.txt.xz", "-o", "v.txt", "--dim", 3).status == 0
    assert [
        (line.split()[0], len(line.split())) for line in Path("v.txt").read_text().splitlines()
    ] == [("often", 4), ("rare", 4)]
    assert (
        cli(
            "vectors", "train", "c.txt.xz", "-o", "v.txt", "--dim", 3, "--resume", "--epochs", 16
        ).status
        == 0
    )
    assert (
        "allow at least"
        in cli("vectors", "train", "c.txt.xz", "-o", "v.txt", "--memory", "10MB").err
    )


def test_cuda_without_a_gpu_is_a_clear_error(spawn, topics_corpus):
    process = spawn(
        "vectors",
        "train",
        topics_corpus,
        "-o",
        "v.txt",
        "--device",
        "cuda",
        CUDA_VISIBLE_DEVICES="",
    )
    assert b"no CUDA GPU" in process.communicate()[1]
    assert process.returncode == 1


def test_the_gpu_kernel_equals_the_cpus_on_the_simulator(cli):
    Path("c.txt").write_text("aa bb cc dd ee ff gg hh ii aa cc\n")
    options = [
        "vectors",
        "train",
        "c.txt",
        "--min-count",
        "1",
        "--window",
        "2",
        "--epochs",
        "2",
        "--dim",
        "40",
    ]
    script = Path(__file__).with_name("gpu_simulator.py")
    subprocess.run(
        [sys.executable, script, *options, "-o", "gpu.txt", "--device", "cuda"], check=True
    )
    cli(*options, "-o", "cpu.txt")
    np.testing.assert_allclose(
        load_vectors("gpu.txt").matrix, load_vectors("cpu.txt").matrix, atol=1e-6
    )
