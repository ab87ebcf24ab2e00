"""One file of each released format version. Never regenerate these: add a new one."""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from spamglove import Corrections, Scorer, SpamFilter, load_vectors

STORED = Path(__file__).parent / "stored"
RECORDED = json.loads(gzip.decompress((STORED / "model-1-verdicts.json.gz").read_bytes()))
RECORDED |= json.loads(gzip.decompress((STORED / "model-2-verdicts.json.gz").read_bytes()))


@pytest.mark.parametrize("name", [name for name in RECORDED if name != "texts"])
def test_stored_models_give_the_margins_and_verdicts_they_gave(name):
    scorer, expected = Scorer.load(STORED / name), RECORDED[name]
    np.testing.assert_allclose(scorer.margins(RECORDED["texts"]), expected["margins"], atol=1e-5)
    verdicts = scorer.classify(RECORDED["texts"])
    assert verdicts.spam.tolist() == expected["spam"]
    assert verdicts.unsure.tolist() == expected["unsure"]


def test_a_format_1_model_can_be_saved_again():
    SpamFilter.load(STORED / "model-1-shipped.npz").save("m.npz")
    margins = Scorer.load("m.npz").margins(RECORDED["texts"])
    np.testing.assert_allclose(margins, RECORDED["model-1-shipped.npz"]["margins"], atol=1e-5)


def test_corrections_open_whole():
    corrections = Corrections(path=shutil.copy(STORED / "corrections-1.sqlite", "."))
    verdicts = corrections.classify(["see you at home", "hello"], senders=["", "PROMO"])
    assert verdicts["decided_by"].tolist() == ["correction", "blocked sender"]
    assert verdicts["label"].tolist() == ["spam", "spam"]


@pytest.mark.parametrize("name", ["", "-links"])
def test_a_checkpoint_resumes(cli, name):
    shutil.copy(STORED / f"checkpoint-1{name}", "resumed.txt.checkpoint")
    command = [
        "vectors",
        "train",
        STORED / f"corpus{name}.txt",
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
