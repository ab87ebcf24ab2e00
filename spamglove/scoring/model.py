"""A trained model, and its file: plain arrays and JSON, never a pickle."""

import json
import math
import zipfile
from dataclasses import asdict, dataclass, field, fields
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from spamglove.errors import InputError
from spamglove.files import StrPath, atomic_write
from spamglove.scoring.features import SLOTS
from spamglove.text.characters import CLASS as CHAR_CLASS
from spamglove.text.characters import SYMBOL
from spamglove.text.cleaner import CLEANINGS
from spamglove.text.fold import fold
from spamglove.text.keys import KeyIndex, span_keys
from spamglove.text.texts import Texts

FORMAT = 1
_LARGEST_MODEL = 8 * 10**9  # bytes, unpacked
_MOST_EXPANSION = 100


@dataclass(frozen=True)
class Calibration:
    """`slope * decision + offset` is the margin, the log-odds of spam; the rest are scores."""

    slope: float
    offset: float
    threshold: float
    unsure_low: float
    unsure_high: float

    def margins(self, decisions: np.ndarray) -> np.ndarray:
        """Log-odds from a classifier's decision values."""
        return self.slope * decisions + self.offset


def _array(dtype: str, dimensions: int) -> Any:
    empty = np.zeros((0,) * dimensions, dtype)
    return field(default_factory=empty.copy, metadata={"dtype": dtype, "dimensions": dimensions})


@dataclass(frozen=True)
class Model:
    """Everything that scoring needs.

    A linear model has one column in `word_table`, which is the word's share of the decision, and
    no support vectors. Without n-gram features, `slot_weights` is empty.
    """

    cleaning: str
    intercept: float
    calibration: Calibration
    recipe: dict[str, Any]  # how it was trained; scoring does not read this
    gamma: float = 0.0
    known_words: np.ndarray = _array("<u8", 1)  # noqa: RUF009
    seen: np.ndarray = _array("<u8", 1)  # noqa: RUF009
    word_keys: np.ndarray = _array("<u8", 1)  # noqa: RUF009
    word_weights: np.ndarray = _array("<f4", 1)  # noqa: RUF009
    word_table: np.ndarray = _array("<f4", 2)  # noqa: RUF009
    slot_weights: np.ndarray = _array("<f4", 1)  # noqa: RUF009
    support_vectors: np.ndarray = _array("<f8", 2)  # noqa: RUF009
    support_weights: np.ndarray = _array("<f8", 1)  # noqa: RUF009

    def __post_init__(self) -> None:
        # Compiled kernels index with these arrays and check no bounds.
        for spec in _ARRAYS:
            array = getattr(self, spec.name)
            laid_out = array.dtype == spec.metadata["dtype"] and array.flags.c_contiguous
            if not (
                laid_out and array.ndim == spec.metadata["dimensions"] and np.isfinite(array).all()
            ):
                raise ValueError(f"{spec.name} has the wrong type or is not finite")
        words, (supports, width) = len(self.word_keys), self.support_vectors.shape
        numbers = self.intercept, self.gamma, *asdict(self.calibration).values()
        if not (
            self.word_table.shape == (words, width if supports else 1)
            and len(self.word_weights) == words == len(KeyIndex(self.word_keys))
            and len(self.support_weights) == supports
            and len(self.slot_weights) in (0, 0 if supports else SLOTS)
            and (self.word_weights > 0).all()
            and all(map(math.isfinite, numbers))
            and self.gamma >= 0
            and self.cleaning in CLEANINGS
            and isinstance(self.recipe, dict)
        ):
            raise ValueError("its parts do not fit together")

    def has_seen(self, texts: Texts) -> np.ndarray:
        """Whether each text was among the training messages."""
        return np.isin(fingerprints(texts), self.seen)

    def save(self, path: StrPath) -> None:
        """Write the model atomically."""
        arrays = {spec.name: getattr(self, spec.name) for spec in _ARRAYS}
        head = {spec.name: getattr(self, spec.name) for spec in fields(self) if spec not in _ARRAYS}
        head |= {"format": FORMAT, "calibration": asdict(self.calibration)}
        with atomic_write(path) as stream:
            np.savez_compressed(stream, head=np.array(json.dumps(head)), **arrays)

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Model":
        """Open a model file, or the shipped model."""
        source = shipped_model_path() if path is None else Path(path)
        with source.open("rb") as stream:
            try:
                unpacked = sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
                if unpacked > min(_LARGEST_MODEL, _MOST_EXPANSION * stream.seek(0, 2) + 8 * SLOTS):
                    raise ValueError("it unpacks to too much")
                stream.seek(0)
                stored = np.load(stream, allow_pickle=False)
                head = json.loads(str(stored["head"]))
                if (format := head.pop("format")) == FORMAT:
                    head["calibration"] = Calibration(**head["calibration"])
                    return cls(**head, **{spec.name: stored[spec.name] for spec in _ARRAYS})
            except Exception as error:  # zipfile, NumPy and json raise a dozen kinds on junk
                raise InputError(
                    f"{source} is not a spamglove model, or is damaged; train it again"
                ) from error
        raise InputError(f"{source} has model format {format!r}; upgrade spamglove to open it")


_ARRAYS = [spec for spec in fields(Model) if spec.metadata]


def shipped_model_path() -> Path:
    """Where the shipped model is installed."""
    return Path(str(resources.files("spamglove.models") / "default.npz"))


def fingerprints(texts: Texts) -> np.ndarray:
    """A short hash of each text that ignores case, spacing and ASCII punctuation."""
    keys = []
    for batch in texts.batches():
        folded = fold(batch)
        kept = (folded.traits & CHAR_CLASS > SYMBOL) | (folded.chars > 127)
        bounds = np.concatenate([[0], np.cumsum(kept)])[folded.offsets]
        keys.append(span_keys(folded.chars[kept], np.column_stack([bounds[:-1], bounds[1:]])))
    return np.concatenate(keys)
