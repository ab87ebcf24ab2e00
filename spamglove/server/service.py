"""The model that is being served, and its replacement while requests go on."""

import hashlib
import io
from pathlib import Path
from typing import NamedTuple

from spamglove.classify.api import Corrections
from spamglove.model.scorer import Scorer
from spamglove.model.storage.archive import read_model, shipped_model_path
from spamglove.server.metrics import Metrics

_ID_DIGITS = 12


class Served(NamedTuple):
    """A request takes this once, so that its verdicts are those of the model that it names."""

    corrections: Corrections
    model_id: str


class Service:
    """`served` is replaced whole, and only by a model that has scored a message."""

    def __init__(
        self,
        metrics: Metrics,
        path: str | None,
        block: str,
        threshold: float | None,
        region: str | None,
    ) -> None:
        self.metrics, self._path = metrics, Path(path) if path else shipped_model_path()
        self._block, self._threshold, self._region = block, threshold, region
        self.load()

    def load(self) -> None:
        """Read the model file, for the first time or again. An error changes nothing."""
        content = self._path.read_bytes()  # once, so that the id is that of what was loaded
        scorer = Scorer(read_model(io.BytesIO(content), self._path), self._block, self._threshold)
        corrections = Corrections(scorer, region=self._region)
        corrections.verdicts(["Load the kernels before the first request: at example.com"])
        self.served = Served(corrections, hashlib.sha256(content).hexdigest()[:_ID_DIGITS])
