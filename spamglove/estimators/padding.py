"""Training examples padded with harmless chat, so that padding does not hide spam."""

import numpy as np

from spamglove.estimators.base import map_tokens
from spamglove.text.cleaner import Cleaner
from spamglove.text.tokens import SYMBOL, Tokens

WEIGHT = 0.6  # of a padded example, against a real one
_CHAT_SHARE = 0.22  # some chat is padded too, or length alone would look like spam
_LONGEST_PADDING = 200


def padded_examples(
    texts: np.ndarray, spam: np.ndarray, fold_of: np.ndarray, seed: int
) -> tuple[list[str], np.ndarray]:
    """New texts, and the message that each was made from. Padding comes from the same fold."""
    random = np.random.default_rng(seed)
    is_chat = ~spam & np.concatenate(map_tokens(_is_plain, Cleaner(), texts))
    chosen = spam | (is_chat & (random.random(len(texts)) < _CHAT_SHARE))
    examples, origins = [], []
    for fold in np.unique(fold_of):
        chat = texts[is_chat & (fold_of == fold)]
        for origin in np.flatnonzero(chosen & (fold_of == fold)) if len(chat) else ():
            parts = [
                text[:_LONGEST_PADDING]
                for text in chat[random.integers(len(chat), size=random.integers(1, 4))]
            ]
            parts.insert(random.integers(len(parts) + 1), texts[origin])
            examples.append(" ".join(parts))
            origins.append(origin)
    return examples, np.array(origins, np.int64)


def _is_plain(batch: Tokens) -> np.ndarray:
    """Whether each message is free of links, amounts and long numbers."""
    marked = (batch.kinds > SYMBOL) & (batch.places[:, 1] - batch.places[:, 0] > 2)
    return np.bincount(batch.messages[marked], minlength=len(batch)) == 0
