"""The numbers that training changes, and their checkpoints."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spamglove.errors import InputError
from spamglove.files import atomic_write
from spamglove.glove.rows import WIDTH_STEP
from spamglove.glove.settings import Settings
from spamglove.glove.update import BIAS_SUM, SQUARE, VECTOR_SUM
from spamglove.jit import kernel
from spamglove.threads import ordered_map
from spamglove.vectors.word_vectors import WordVectors

CHECKPOINT_FORMAT = 1
WORDS, CONTEXTS = range(2)
_RECENCY = 10
_NUMBERS_FOR_THREADS = 2_000_000
_STORED_STEP = 8


def padded_width(dim: int) -> int:
    """The length of a row in memory."""
    return dim + -dim % WIDTH_STEP


def stored_width(dim: int) -> int:
    """The length of a row in a checkpoint, which also decides the number of groups."""
    return dim + -dim % _STORED_STEP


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
        states[..., SQUARE] = _squares(vectors)
        return cls(vectors, states, np.zeros((shape[2], groups, dim), np.float32))

    @property
    def are_finite(self) -> bool:
        """Whether the vectors were, when the last epoch finished."""
        return bool(np.isfinite(self.states[..., SQUARE]).all())

    def finish_epoch(self, threads: int) -> None:
        """Fold word plus context vectors into `result`, and free the squares of rounding errors.

        `result` averages over the last tenth or so of the epochs, to cancel some of their noise.
        """
        self.epochs_done += 1
        share = _RECENCY / (self.epochs_done + _RECENCY - 1)

        def finish_group(group: int) -> None:
            sides, result = self.vectors[:, group], self.result[:, group]
            self.states[:, group, :, SQUARE] = _squares(sides)
            _move_towards_sum(result, sides[WORDS], sides[CONTEXTS], np.float32(share))

        is_large = self.vectors.size > _NUMBERS_FOR_THREADS
        list(ordered_map(finish_group, range(self.vectors.shape[1]), threads if is_large else 1))

    def save(self, path: Path, run: dict[str, Any]) -> None:
        """Write a checkpoint. `run` describes the corpus and settings that it belongs to."""
        head = json.dumps({"format": CHECKPOINT_FORMAT, "epochs": self.epochs_done, "run": run})
        with atomic_write(path) as stream:
            np.savez(stream, head=np.array(head), **self._stored_arrays())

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
                for name, array in self._stored_arrays().items():
                    array[:] = stored[name]
                self.states[..., SQUARE] = _squares(self.vectors)
                self.epochs_done = int(head["epochs"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is not a whole checkpoint; start afresh") from error

    def _stored_arrays(self) -> dict[str, Any]:
        vectors = self.vectors[..., : stored_width(self.result.shape[-1])]
        return {"vectors": vectors, "states": self.states, "result": self.result}


def _squares(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("...k,...k", vectors, vectors))


@kernel
def _move_towards_sum(
    result: np.ndarray, words: np.ndarray, contexts: np.ndarray, share: np.float32
) -> None:
    """Move each row of `result` this share of the way to word plus context."""
    for row in range(len(result)):
        for k in range(result.shape[1]):
            result[row, k] += share * (words[row, k] + contexts[row, k] - result[row, k])


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)
