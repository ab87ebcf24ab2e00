"""Tell whether a model was trained on a message, without keeping the messages."""

from dataclasses import dataclass

import numpy as np

from spamglove.messages.templates import SKETCH_BYTES, has_near_copy, sketches
from spamglove.model.arrays import check_array
from spamglove.text.characters import CLASS, SYMBOL
from spamglove.text.cleaner import Cleaner
from spamglove.text.fold import fold
from spamglove.text.keys import span_keys
from spamglove.text.texts import Texts
from spamglove.text.tokens import Tokens
from spamglove.threads import ordered_map


@dataclass(frozen=True)
class Seen:
    """A hash of each training message, and a sketch by which its near-copies are known."""

    fingerprints: np.ndarray
    sketches: np.ndarray

    def __post_init__(self) -> None:
        check_array("seen", self.fingerprints, "<u8", None)
        check_array("sketches", self.sketches, "u1", None, SKETCH_BYTES)

    @classmethod
    def of(cls, texts: Texts, lexed: Tokens) -> "Seen":
        """Remember these texts, which `lexed` holds as tokens."""
        sketched = np.vstack(lexed.map_batches(sketches))
        return cls(np.unique(_fingerprints(texts)), np.unique(sketched, axis=0))

    def joined(self, other: "Seen") -> "Seen":
        """The messages of both."""
        sketches = np.vstack([self.sketches, other.sketches])
        return Seen(np.union1d(self.fingerprints, other.fingerprints), sketches)

    def includes(self, texts: Texts, cleaner: Cleaner) -> np.ndarray:
        """Whether each text is a remembered one, or a near-copy of one."""
        parts = ordered_map(lambda batch: sketches(cleaner.lex(batch)), texts.batches())
        near = has_near_copy(np.vstack(list(parts)), self.sketches)
        return np.asarray(near | np.isin(_fingerprints(texts), self.fingerprints))


def _fingerprints(texts: Texts) -> np.ndarray:
    """A short hash of each text that ignores case, spacing and ASCII punctuation."""
    keys = []
    for batch in texts.batches():
        folded = fold(batch)
        kept = (folded.traits & CLASS > SYMBOL) | (folded.chars > 127)
        bounds = np.concatenate([[0], np.cumsum(kept)])[folded.offsets]
        keys.append(span_keys(folded.chars[kept], np.column_stack([bounds[:-1], bounds[1:]])))
    return np.concatenate(keys)
