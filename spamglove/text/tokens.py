"""What the cleaner returns: flat arrays over all the tokens of a batch."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# Kinds of token. Punctuation and emoji are SYMBOLs, which only n-gram features see.
WORD, SYMBOL, LINK, EMAIL, AMOUNT, PHONE, DIGITS = range(7)
LONGEST_DIGITS = 8
# A token's marker is MARKERS[kind - LINK], counted further along by length for DIGITS.
MARKERS = ["<link>", "<email>", "<amount>", "<phone>"]
MARKERS += [f"<digits{length}>" for length in range(1, LONGEST_DIGITS + 1)]

# Flags of a token.
DISGUISED, CAPITALISED, SHOUTED, HAS_DIGIT, HAS_APOSTROPHE, KNOWN = (1 << bit for bit in range(6))


@dataclass(frozen=True)
class Tokens:
    """Message `m` has the tokens `offsets[m]` up to `offsets[m + 1]`."""

    offsets: np.ndarray
    kinds: np.ndarray
    flags: np.ndarray
    keys: np.ndarray  # the hash of the word or the marker
    spans: np.ndarray  # (tokens, 2): start and end in the original message, in bytes
    places: np.ndarray  # (tokens, 2): start and end in `chars`
    chars: np.ndarray  # the cleaned code points, with a 0 around each message
    links: np.ndarray  # one row for each LINK or EMAIL token; see `spamglove.text.links`

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def messages(self) -> np.ndarray:
        """The message that each token belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def spell(self, selection: np.ndarray | slice) -> list[str]:
        """The words and markers of the selected tokens."""
        text = self.chars.tobytes().decode("utf-32-le")
        places, kinds = self.places[selection].tolist(), self.kinds[selection].tolist()
        return [
            text[start:end] if kind < LINK else _marker(kind, end - start)
            for (start, end), kind in zip(places, kinds, strict=True)
        ]

    def words(self) -> list[list[str]]:
        """The words and markers of each message."""
        kept = self.kinds != SYMBOL
        # Each distinct word is spelled once, and its occurrences share that string.
        _, firsts, numbers = np.unique(self.keys[kept], return_index=True, return_inverse=True)
        words = np.array(self.spell(np.flatnonzero(kept)[firsts]), object)[numbers].tolist()
        bounds = np.concatenate([[0], np.cumsum(kept)])[self.offsets]
        return [words[start:end] for start, end in pairwise(bounds.tolist())]


def _marker(kind: int, length: int) -> str:
    return MARKERS[kind - LINK + (min(length, LONGEST_DIGITS) - 1 if kind == DIGITS else 0)]
