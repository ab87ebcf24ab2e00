"""One file of each released format version. Never regenerate these: add a new one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from spamglove import Corrections, Scorer, load_vectors

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ["model-1.npz", "model-1-rbf.npz"])
def test_models_give_the_margins_they_gave(name):
    assert Scorer.load(STORED / name).margins(EXPECTED["texts"]) == pytest.approx(
        EXPECTED[name], abs=1e-5
    )


def test_corrections_open_whole():
    corrections = Corrections(path=shutil.copy(STORED / "corrections-1.sqlite", "."))
    verdicts = corrections.classify(["see you at home", "hello"], senders=["", "PROMO"])
    assert verdicts["decided_by"].tolist() == ["correction", "blocked sender"]
    assert verdicts["label"].tolist() == ["spam", "spam"]


def test_a_checkpoint_resumes(cli):
    shutil.copy(STORED / "checkpoint-1", "resumed.txt.checkpoint")
    command = [
        "vectors",
        "train",
        STORED / "corpus.txt",
        "--dim",
        4,
        "--min-count",
        1,
        "--epochs",
        4,
    ]
    assert (
        cli(*command, "-o", "resumed.txt", "--resume").status
        == cli(*command, "-o", "whole.txt").status
        == 0
    )
    np.testing.assert_allclose(
        load_vectors("resumed.txt").matrix, load_vectors("whole.txt").matrix, atol=1e-5
    )
