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


def padded_width(dim: int) -> int:
    """The length of a row in memory."""
    return dim + -dim % WIDTH_STEP


@dataclass
class Parameters:
    """Both arrays are indexed by side (WORDS or CONTEXTS), group and row."""

    vectors: np.ndarray
    states: np.ndarray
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
        for i, word in enumerate(words if init else ()):
            if init and word in init:
                vectors[:, i % groups, i // groups, :dim] = init[word] / 2
        states = _aligned_zeros((*shape, 4))
        states[..., [VECTOR_SUM, BIAS_SUM]] = 1
        return cls(vectors, states)

    def summed(self, words: int, dim: int) -> np.ndarray:
        """Word plus context vectors, in the vocabulary's order."""
        word_side, context_side = self.vectors[..., :dim].transpose(0, 2, 1, 3)
        return np.asarray(np.add(word_side, context_side, order="C").reshape(-1, dim)[:words])

    def save(self, path: Path, run: dict[str, Any]) -> None:
        """Write a checkpoint. `run` describes the corpus and settings that it belongs to."""
        head = json.dumps({"format": CHECKPOINT_FORMAT, "epochs": self.epochs_done, "run": run})
        with atomic_write(path) as stream:
            np.savez(stream, head=np.array(head), vectors=self.vectors, states=self.states)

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
                self.vectors[:], self.states[:] = stored["vectors"], stored["states"]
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
