"""The CPU's kernel: one block of pairs, with the updates of several pairs worked out at once.

Those pairs share no row, so the result is that of taking them one at a time.
"""

import numpy as np

from spamglove.glove import rows
from spamglove.glove.update import State, update
from spamglove.jit import helper, kernel
from spamglove.memory import copy, prefetch

_AT_ONCE, _AT_ONCE_IF_WIDE = 16, 8  # their rows, and the next ones, must fit the fastest cache
_WIDE = 8  # vectors in a row
_STATE = 4  # numbers
_PAIR = 3


@kernel
def train_block(
    pairs: np.ndarray,
    words: np.ndarray,
    word_states: np.ndarray,
    contexts: np.ndarray,
    context_states: np.ndarray,
    weights: np.ndarray,
    rate: np.float32,
    per_dim: np.float32,
    steps: tuple[int, ...],
) -> float:
    """Update two groups of rows from one block of pairs, and return the summed loss."""
    most = _AT_ONCE_IF_WIDE if len(steps) > _WIDE else _AT_ONCE
    # One array, so that the compiler sees that its parts do not overlap.
    scratch = np.ones((2 * _STATE + 6, most), np.float32)
    of_words, of_contexts = scratch[:_STATE].ravel(), scratch[_STATE : 2 * _STATE].ravel()
    dots, codes, own_weights = scratch[-6], scratch[-5], scratch[-4]
    word_steps, context_steps, losses = scratch[-3], scratch[-2], scratch[-1]
    word_turns, context_turns = np.zeros(len(words), np.int32), np.zeros(len(contexts), np.int32)
    flat, done, turn, total = pairs.ravel(), 0, 0, 0.0
    while done < len(pairs):
        waiting, count, turn = flat[_PAIR * done :], min(most, len(pairs) - done), turn + 1
        for k in range(count):
            i, j, code = _pair(waiting, k)
            if (word_turns[i] == turn) | (context_turns[j] == turn):
                count = k
                break
            word_turns[i] = context_turns[j] = turn
            dots[k] = rows.dot(words, i, contexts, j, steps)
            codes[k], own_weights[k] = code, weights[code]
            copy(word_states, _STATE * i, _STATE, of_words, _STATE * k)
            copy(context_states, _STATE * j, _STATE, of_contexts, _STATE * k)
        for k in range(most):  # a fixed number compiles to vectors; the spare ones are not used
            word, context = _state(of_words, k), _state(of_contexts, k)
            (word_steps[k], context_steps[k]), word, context, losses[k] = update(
                dots[k], word, context, codes[k], own_weights[k], rate, per_dim
            )
            _set_state(of_words, k, word)
            _set_state(of_contexts, k, context)
        following = flat[_PAIR * min(done + count, len(pairs) - count) :]
        for k in range(count):
            i, j, _ = _pair(following, k)
            rows.fetch(words, i, contexts, j, steps)
            prefetch(word_states, _STATE * i)
            prefetch(context_states, _STATE * j)
            i, j, _ = _pair(waiting, k)
            rows.move(words, i, contexts, j, steps, (word_steps[k], context_steps[k]))
            copy(of_words, _STATE * k, _STATE, word_states, _STATE * i)
            copy(of_contexts, _STATE * k, _STATE, context_states, _STATE * j)
            total += losses[k]
        done += count
    return total


@helper
def _pair(pairs: np.ndarray, k: int) -> tuple[int, int, int]:
    return pairs[_PAIR * k], pairs[_PAIR * k + 1], pairs[_PAIR * k + 2]


@helper
def _state(states: np.ndarray, k: int) -> State:
    at = _STATE * k
    return states[at], states[at + 1], states[at + 2], states[at + 3]


@helper
def _set_state(states: np.ndarray, k: int, state: State) -> None:
    at = _STATE * k
    states[at], states[at + 1], states[at + 2], states[at + 3] = state
