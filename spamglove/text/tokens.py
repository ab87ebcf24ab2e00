"""What the cleaner returns: flat arrays over all the tokens of a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from spamglove.jit import kernel
from spamglove.text.links import STOP
from spamglove.threads import ordered_map

Result = TypeVar("Result")

# Kinds of token. Punctuation and emoji are SYMBOLs, which only n-gram features see.
WORD, SYMBOL, LINK, EMAIL, AMOUNT, PHONE, DIGITS = range(7)
LONGEST_DIGITS = 8
# A token's marker is MARKERS[kind - LINK], counted further along by length for DIGITS.
MARKERS = ["<link>", "<email>", "<amount>", "<phone>"]
MARKERS += [f"<digits{length}>" for length in range(1, LONGEST_DIGITS + 1)]

# Flags of a token.
DISGUISED, CAPITALISED, SHOUTED, HAS_DIGIT, HAS_APOSTROPHE, KNOWN, ASCII = (
    1 << bit for bit in range(7)
)

_OF_A_TOKEN = ("kinds", "flags", "keys", "numbers", "byte_spans", "char_spans")
_BATCH_CHARS = 1 << 18


@dataclass(frozen=True)
class Tokens:
    """Message `m` has the tokens `offsets[m]` up to `offsets[m + 1]`."""

    offsets: np.ndarray
    kinds: np.ndarray
    flags: np.ndarray
    keys: np.ndarray  # the hash of the word or the marker
    numbers: np.ndarray  # of the key among the cleaner's known words, or -1
    byte_spans: np.ndarray  # (tokens, 2): start and end in the original message, in bytes
    char_spans: np.ndarray  # (tokens, 2): start and end in `chars`
    chars: np.ndarray  # the cleaned code points, with a 0 after each message
    char_offsets: np.ndarray  # each message's first character
    links: np.ndarray  # one row for each LINK or EMAIL token; see `spamglove.text.links`

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def messages(self) -> np.ndarray:
        """The message that each token belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @property
    def link_tokens(self) -> np.ndarray:
        """The token of each row of `links`."""
        return np.flatnonzero((self.kinds == LINK) | (self.kinds == EMAIL))

    @property
    def link_messages(self) -> np.ndarray:
        """The message of each row of `links`."""
        return self.char_offsets.searchsorted(self.links[:, STOP], "right") - 1

    def spell(self, selection: np.ndarray | slice) -> list[str]:
        """The words and markers of the selected tokens."""
        text = self.chars.tobytes().decode("utf-32-le")
        char_spans, kinds = self.char_spans[selection].tolist(), self.kinds[selection].tolist()
        return [
            text[start:end] if kind < LINK else _marker(kind, end - start)
            for (start, end), kind in zip(char_spans, kinds, strict=True)
        ]

    def words(self) -> list[list[str]]:
        """The words and markers of each message."""
        kept = self.kinds != SYMBOL
        # Each distinct word is spelled once, and its occurrences share that string.
        _, firsts, numbers = np.unique(self.keys[kept], return_index=True, return_inverse=True)
        words = np.array(self.spell(np.flatnonzero(kept)[firsts]), object)[numbers].tolist()
        bounds = np.concatenate([[0], np.cumsum(kept)])[self.offsets]
        return [words[start:end] for start, end in pairwise(bounds.tolist())]

    def without_markers(self) -> "Tokens":
        """The words and symbols alone."""
        kept = self.kinds < LINK
        arrays = {name: getattr(self, name)[kept] for name in _OF_A_TOKEN}
        offsets = np.concatenate([[0], np.cumsum(kept)])[self.offsets]
        return replace(self, offsets=offsets, links=self.links[:0], **arrays)

    def select(self, rows: np.ndarray) -> "Tokens":
        """A copy of these messages, in this order."""
        offsets, char_offsets = _packed(self.offsets, rows), _packed(self.char_offsets, rows)
        shifts = char_offsets[:-1] - self.char_offsets[rows]
        arrays = {name: _gather(getattr(self, name), self.offsets, rows) for name in _OF_A_TOKEN}
        arrays["char_spans"] += np.repeat(shifts.astype(np.int32), np.diff(offsets))[:, None]
        link_offsets = np.searchsorted(self.links[:, STOP], self.char_offsets)
        links = _gather(self.links, link_offsets, rows)
        links[:, : STOP + 1] += np.repeat(shifts, np.diff(_packed(link_offsets, rows)))[:, None]
        chars = _gather(self.chars, self.char_offsets, rows)
        return Tokens(offsets, chars=chars, char_offsets=char_offsets, links=links, **arrays)

    def merged(self, bounds: np.ndarray) -> "Tokens":
        """The messages from `bounds[i]` up to `bounds[i + 1]` as one, for each `i`."""
        return replace(self, offsets=self.offsets[bounds], char_offsets=self.char_offsets[bounds])

    def batch_rows(self) -> list[np.ndarray]:
        """The messages' numbers, cut into batches that stay in cache."""
        batches = min(len(self), len(self.chars) // _BATCH_CHARS)
        return np.array_split(np.arange(len(self)), max(1, batches))

    def map_batches(self, function: Callable[["Tokens"], Result]) -> list[Result]:
        """Apply a function, on threads, to a copy of each batch."""
        return list(ordered_map(lambda rows: function(self.select(rows)), self.batch_rows()))

    @classmethod
    def joined(cls, parts: Sequence["Tokens"]) -> "Tokens":
        """Consecutive batches as one."""
        first_tokens = np.cumsum([0, *(len(part.kinds) for part in parts)]).tolist()
        first_chars = np.cumsum([0, *(len(part.chars) for part in parts)]).tolist()
        arrays = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in (*_OF_A_TOKEN, "chars", "links")
        }
        offsets, char_offsets, link = [], [], 0
        for part, token, char in zip(parts, first_tokens, first_chars, strict=False):
            offsets.append(part.offsets[:-1] + token)
            char_offsets.append(part.char_offsets[:-1] + char)
            arrays["char_spans"][token : token + len(part.kinds)] += char
            arrays["links"][link : link + len(part.links), : STOP + 1] += char
            link += len(part.links)
        return cls(
            np.concatenate([*offsets, first_tokens[-1:]]),
            char_offsets=np.concatenate([*char_offsets, first_chars[-1:]]),
            **arrays,
        )


def _marker(kind: int, length: int) -> str:
    return MARKERS[kind - LINK + (min(length, LONGEST_DIGITS) - 1 if kind == DIGITS else 0)]


def _packed(offsets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The offsets that these runs have when they are laid end to end."""
    return np.concatenate([[0], np.cumsum(offsets[rows + 1] - offsets[rows])])


def _gather(array: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The runs `array[offsets[row]:offsets[row + 1]]`, laid end to end."""
    gathered = np.empty((_packed(offsets, rows)[-1], *array.shape[1:]), array.dtype)
    item_bytes = gathered[:1].nbytes
    source, target = array.reshape(-1).view(np.uint8), gathered.reshape(-1).view(np.uint8)
    _copy_runs(source, offsets[rows] * item_bytes, offsets[rows + 1] * item_bytes, target)
    return gathered


@kernel
def _copy_runs(
    source: np.ndarray, starts: np.ndarray, ends: np.ndarray, target: np.ndarray
) -> None:
    """Copy runs of bytes, so that one compiled version serves arrays of every type."""
    filled = 0
    for run in range(len(starts)):
        for i in range(ends[run] - starts[run]):
            target[np.uint64(filled + i)] = source[np.uint64(starts[run] + i)]
        filled += ends[run] - starts[run]
