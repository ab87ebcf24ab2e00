"""The numbers that training changes, and their checkpoints."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spamglove.errors import InputError
from spamglove.files import atomic_write
from spamglove.glove.settings import Settings
from spamglove.glove.update import BIAS_SUM, VECTOR_SUM, WIDTH_STEP
from spamglove.vectors.word_vectors import WordVectors

CHECKPOINT_FORMAT = 1
WORDS, CONTEXTS = range(2)
_RECENCY = 10
_ARRAYS = ("vectors", "states", "result")


def padded_width(dim: int) -> int:
    """The length of a row in memory."""
    return dim + -dim % WIDTH_STEP


@dataclass
class Parameters:
    """`vectors` and `states` are indexed by side (WORDS or CONTEXTS), group and row."""

    vectors: np.ndarray
    states: np.ndarray
    result: np.ndarray  # by row and group, which is the vocabulary's order
    epochs_done: int = 0

    @classmethod
    def initial(
        cls, words: list[str], groups: int, settings: Settings, init: WordVectors | None
    ) -> "Parameters":
        """Small random vectors; a word of `init` starts with half of its vector on each side."""
        dim, shape = settings.dim, (2, groups, -(-len(words) // groups))
        vectors = _aligned_zeros((*shape, padded_width(dim)))
        random = np.random.default_rng(settings.seed)
        for table in vectors.reshape(-1, *vectors.shape[2:]):
            table[:, :dim] = (random.random((len(table), dim), np.float32) - 0.5) / dim
        if init:
            for i, word in enumerate(words):
                if word in init:
                    vectors[:, i % groups, i // groups, :dim] = init[word] / 2
        states = _aligned_zeros((*shape, 4))
        states[..., [VECTOR_SUM, BIAS_SUM]] = 1
        return cls(vectors, states, np.zeros((shape[2], groups, dim), np.float32))

    def finish_epoch(self) -> None:
        """Fold word plus context vectors into `result`.

        It averages over the last tenth or so of the epochs, which cancels some of the steps' noise.
        """
        self.epochs_done += 1
        share, dim = _RECENCY / (self.epochs_done + _RECENCY - 1), self.result.shape[-1]
        for group, sides in enumerate(self.vectors[..., :dim].swapaxes(0, 1)):
            self.result[:, group] += share * (
                sides[WORDS] + sides[CONTEXTS] - self.result[:, group]
            )

    def save(self, path: Path, run: dict[str, Any]) -> None:
        """Write a checkpoint. `run` describes the corpus and settings that it belongs to."""
        head = json.dumps({"format": CHECKPOINT_FORMAT, "epochs": self.epochs_done, "run": run})
        with atomic_write(path) as stream:
            np.savez(stream, head=np.array(head), **{name: getattr(self, name) for name in _ARRAYS})

    def restore(self, path: Path, run: dict[str, Any]) -> None:
        """Continue from a checkpoint of the same run."""
        try:
            with np.load(path, allow_pickle=False) as stored:
                head = json.loads(str(stored["head"]))
                if head["format"] != CHECKPOINT_FORMAT:
                    raise InputError(f"{path} is from a newer spamglove; upgrade to resume it")
                if changed := [name for name in run if head["run"][name] != run[name]]:
                    raise InputError(
                        f"{path} was made with another {' and '.join(changed)}; "
                        "resume with the same corpus and settings, or start afresh"
                    )
                for name in _ARRAYS:
                    getattr(self, name)[:] = stored[name]
                self.epochs_done = int(head["epochs"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is not a whole checkpoint; start afresh") from error


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)
