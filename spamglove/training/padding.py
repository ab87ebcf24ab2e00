"""Copies of examples padded with harmless chat, so that padding does not hide spam."""

import numpy as np

from spamglove.text.tokens import SYMBOL, Tokens
from spamglove.training.examples import Examples

_WEIGHT = 0.6  # of a padded copy, against its original
_CHAT_SHARE = 0.4  # some chat is padded too, or length alone would look like spam
_LONGEST_PADDING, _MOST_PADDINGS = 200, 3


def with_padded_copies(examples: Examples, seed: int) -> Examples:
    """The examples, and after them every spam and some chat again, each among other chat."""
    random, originals = np.random.default_rng(seed), np.arange(len(examples))
    is_chat = np.isin(examples.classes, ("ham", "personal"))[examples.labels]
    is_short = np.diff(examples.tokens.char_offsets) <= _LONGEST_PADDING
    chat = np.flatnonzero(is_chat & is_short & _is_plain(examples.tokens))
    if not len(chat):
        return examples
    padded = np.flatnonzero(
        examples.spam | (is_chat & (random.random(len(examples)) < _CHAT_SHARE))
    )
    # Each copy is a run of chat, in which one place goes to the message that is being padded.
    sizes = 1 + random.integers(1, _MOST_PADDINGS, len(padded), endpoint=True)
    chances = examples.weights[chat] / examples.weights[chat].sum()
    parts = random.choice(chat, sizes.sum(), p=chances)
    parts[sizes.cumsum() - sizes + random.integers(sizes)] = padded
    bounds = np.concatenate([[0], originals + 1, len(examples) + sizes.cumsum()])
    return Examples(
        examples.tokens.select(np.append(originals, parts)).merged(bounds),
        np.append(examples.labels, examples.labels[padded]),
        np.append(examples.weights, _WEIGHT * examples.weights[padded]),
        examples.classes,
    )


def _is_plain(tokens: Tokens) -> np.ndarray:
    """Whether each message is free of links, amounts and long numbers."""
    marked = (tokens.kinds > SYMBOL) & (tokens.char_spans[:, 1] - tokens.char_spans[:, 0] > 2)
    return np.bincount(tokens.messages[marked], minlength=len(tokens)) == 0
