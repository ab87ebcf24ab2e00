"""GloVe's update rule, which serves every device.

For a pair with count x, the loss is f(x) (w·c + b_w + b_c - log x)² / 2.
"""

import math
from typing import Any

import numpy as np

from spamglove.glove.blocks import LEAST_LOG, STEPS
from spamglove.jit import helper

# A row's state. AdaGrad keeps one sum for the whole vector and one for the bias. SQUARE is w·w.
BIAS, VECTOR_SUM, BIAS_SUM, SQUARE = range(4)
State = tuple[Any, Any, Any, Any]
_HALF, _TWO, _CLIP = np.float32(0.5), np.float32(2), np.float32(10)
_LOG_STEP, _LEAST_LOG = np.float32(1 / STEPS), np.float32(LEAST_LOG)


def weight_table(x_max: float, alpha: float) -> np.ndarray:
    """f(x) for each stored log count. It is capped, so that "of the" cannot dominate."""
    counts = np.exp(np.arange(1 << 16) / STEPS + LEAST_LOG)
    return np.asarray(np.minimum(counts / x_max, 1) ** alpha, np.float32)


@helper
def update(
    dot: Any, word: State, context: State, code: Any, weight: Any, rate: Any, per_dim: Any
) -> tuple[tuple[Any, Any], State, State, Any]:
    """One pair's step, from w·c, the two rows' states, and its count's code and weight.

    Returns the multiples of c to take from w and of w to take from c, the new states, and the loss.
    """
    miss = dot + (word[BIAS] + context[BIAS] - (np.float32(code) * _LOG_STEP + _LEAST_LOG))
    error = min(max(weight * miss, -_CLIP), _CLIP)
    step = rate * error
    growth = step * step * per_dim
    word_step = step / math.sqrt(word[VECTOR_SUM])
    context_step = step / math.sqrt(context[VECTOR_SUM])
    new_word = (
        word[BIAS] - error / math.sqrt(word[BIAS_SUM]),
        word[VECTOR_SUM] + growth * context[SQUARE],
        word[BIAS_SUM] + error * error,
        word[SQUARE] + word_step * (word_step * context[SQUARE] - _TWO * dot),
    )
    new_context = (
        context[BIAS] - error / math.sqrt(context[BIAS_SUM]),
        context[VECTOR_SUM] + growth * word[SQUARE],
        context[BIAS_SUM] + error * error,
        context[SQUARE] + context_step * (context_step * word[SQUARE] - _TWO * dot),
    )
    return (word_step, context_step), new_word, new_context, _HALF * weight * miss * miss
