"""Epochs on an NVIDIA GPU: a warp a pair, without locks, so runs differ slightly."""

from typing import Any

import numpy as np

from spamglove.errors import InputError, import_extra
from spamglove.glove.blocks import Blocks
from spamglove.glove.parameters import CONTEXTS, WORDS, Parameters
from spamglove.glove.settings import Settings
from spamglove.glove.update import BIAS, BIAS_SUM, VECTOR_SUM, update, weight_table

cuda: Any = import_extra("numba.cuda", "cuda")

LANES = 32
WARPS_A_BLOCK = 8
_MOST_WARPS = 8192  # about what a large GPU runs at once
_ROWS_A_WARP = 8  # with fewer rows to share, warps overwrite too many of each other's updates
_EVERY_LANE = 0xFFFFFFFF
_ZERO = np.float32(0)

_update = cuda.jit(device=True)(update)


def require_gpu() -> None:
    """Fail before any work is done if there is no GPU to use."""
    if not cuda.is_available():
        raise InputError(
            "no CUDA GPU was found; train on the CPU, or check the driver and, "
            'in the spamglove folder, run: pip install ".[cuda]"'
        )


class GpuEpochs:
    """Holds every pair on the GPU, at six bytes each, and runs one round a launch."""

    def __init__(self, blocks: Blocks, parameters: Parameters, settings: Settings, threads: int):
        groups, self._parameters = blocks.groups, parameters
        needed = 6 * blocks.pairs + parameters.vectors.nbytes + parameters.states.nbytes
        if needed > cuda.current_context().get_memory_info().free:
            raise InputError(f"the GPU needs {needed / 1e9:.1f} GB free; train on the CPU instead")
        pairs, bounds = cuda.device_array((blocks.pairs, 3), np.uint16), [0]
        for group, other in np.ndindex(groups, groups):
            block = blocks.get(group, other)
            bounds.append(bounds[-1] + len(block))
            if len(block):
                pairs[bounds[-2] : bounds[-1]].copy_to_device(block)
        warps = min(_MOST_WARPS // groups, parameters.vectors.shape[2] // _ROWS_A_WARP)
        self._grid = max(1, warps // WARPS_A_BLOCK), groups
        self._vectors, self._states = map(cuda.to_device, (parameters.vectors, parameters.states))
        self._constants = (
            pairs,
            cuda.to_device(np.array(bounds, np.int64)),
            cuda.to_device(weight_table(settings.x_max, settings.alpha)),
            np.float32(settings.learning_rate),
            np.float32(1 / settings.dim),
        )

    def run(self, rounds: np.ndarray) -> float:
        """Train on the rounds in this order, and return the summed loss."""
        loss, launch = cuda.to_device(np.zeros(1)), train_round[self._grid, LANES * WARPS_A_BLOCK]
        for shift in rounds.tolist():
            launch(shift, self._vectors, self._states, *self._constants, loss)
        self._vectors.copy_to_host(self._parameters.vectors)
        self._states.copy_to_host(self._parameters.states)
        return float(loss.copy_to_host()[0])


@cuda.jit(device=True)
def _warp_sum(value: Any) -> Any:
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(_EVERY_LANE, value, distance)
    return value


@cuda.jit(device=True)
def _state(stored: Any, square: Any) -> Any:
    return stored[BIAS], stored[VECTOR_SUM], stored[BIAS_SUM], square


@cuda.jit(device=True)
def _set_state(stored: Any, state: Any) -> None:
    stored[BIAS], stored[VECTOR_SUM], stored[BIAS_SUM], _ = state


@cuda.jit(fastmath=True)
def train_round(
    shift: int,
    vectors: Any,
    states: Any,
    pairs: Any,
    bounds: Any,
    weights: Any,
    rate: Any,
    per_dim: Any,
    loss: Any,
) -> None:
    """Each row of the grid takes one block of the round, and each warp a share of its pairs."""
    groups, group, lane = cuda.gridDim.y, cuda.blockIdx.y, cuda.threadIdx.x % LANES
    other, warps = (group + shift) % groups, cuda.blockDim.x // LANES
    block, total = group * groups + other, _ZERO
    first = bounds[block] + cuda.blockIdx.x * warps + cuda.threadIdx.x // LANES
    for p in range(first, bounds[block + 1], cuda.gridDim.x * warps):
        i, j, code = pairs[p, 0], pairs[p, 1], pairs[p, 2]
        word, context = vectors[WORDS, group, i], vectors[CONTEXTS, other, j]
        dot, word_square, context_square = _ZERO, _ZERO, _ZERO
        for k in range(lane, len(word), LANES):
            dot += word[k] * context[k]
            word_square += word[k] * word[k]
            context_square += context[k] * context[k]
        dot, word_square = _warp_sum(dot), _warp_sum(word_square)
        context_square, word_step, context_step = _warp_sum(context_square), _ZERO, _ZERO
        if lane == 0:
            # The squares are summed afresh, because kept ones would drift with each lost update.
            word_state, context_state = states[WORDS, group, i], states[CONTEXTS, other, j]
            old_word, old_context = (
                _state(word_state, word_square),
                _state(context_state, context_square),
            )
            (word_step, context_step), new_word, new_context, pair_loss = _update(
                dot, old_word, old_context, code, weights[code], rate, per_dim
            )
            _set_state(word_state, new_word)
            _set_state(context_state, new_context)
            total += pair_loss
        word_step = cuda.shfl_sync(_EVERY_LANE, word_step, 0)
        context_step = cuda.shfl_sync(_EVERY_LANE, context_step, 0)
        for k in range(lane, len(word), LANES):
            word[k], context[k] = (
                word[k] - word_step * context[k],
                context[k] - context_step * word[k],
            )
    if lane == 0:
        cuda.atomic.add(loss, 0, total)
