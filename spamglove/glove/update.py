"""GloVe's update rule, and the CPU kernel that applies it.

For a pair with count x, the loss is f(x) (w·c + b_w + b_c - log x)² / 2. The rule, `step_sizes`,
serves the GPU too; each device has only its own way to multiply and to subtract rows.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from spamglove.glove.blocks import LEAST_LOG, STEPS
from spamglove.jit import helper, kernel

# The columns of a row's state. AdaGrad keeps one sum for the whole vector and one for the bias.
BIAS, VECTOR_SUM, BIAS_SUM = range(3)
WIDTH_STEP = 8  # rows are padded with zeros to a multiple of this
_HALF, _CLIP = np.float32(0.5), np.float32(10)
_LOG_STEP, _LEAST_LOG = np.float32(1 / STEPS), np.float32(LEAST_LOG)
_LANES = ir.VectorType(ir.FloatType(), WIDTH_STEP)
_PAIRS_AHEAD = 4
_intrinsic: Any = intrinsic  # its type stubs count an argument that callers do not pass
_FUSE = ("contract",)


def weight_table(x_max: float, alpha: float) -> np.ndarray:
    """f(x) for each stored log count. It is capped, so that "of the" cannot dominate."""
    counts = np.exp(np.arange(1 << 16) / STEPS + LEAST_LOG)
    return np.asarray(np.minimum(counts / x_max, 1) ** alpha, np.float32)


@helper
def step_sizes(
    products: tuple[Any, Any, Any],
    word: np.ndarray,
    context: np.ndarray,
    code: int,
    weight: np.float32,
    rate: np.float32,
    per_dim: np.float32,
) -> tuple[Any, Any, Any]:
    """Given w·c, w·w and c·c, move two rows' biases and AdaGrad sums.

    Returns the multiple of c to take from w, the multiple of w to take from c, and the loss.
    """
    dot, word_square, context_square = products
    miss = dot + (word[BIAS] + context[BIAS] - (np.float32(code) * _LOG_STEP + _LEAST_LOG))
    error = min(max(weight * miss, -_CLIP), _CLIP)
    step = rate * error
    word_step = step / math.sqrt(word[VECTOR_SUM])
    context_step = step / math.sqrt(context[VECTOR_SUM])
    for state, other_square in ((word, context_square), (context, word_square)):
        state[BIAS] -= error / math.sqrt(state[BIAS_SUM])
        state[BIAS_SUM] += error * error
        state[VECTOR_SUM] += step * step * per_dim * other_square
    return word_step, context_step, _HALF * weight * miss * miss


# Left to itself, LLVM keeps a scalar tail on a 56-number row and runs five times slower, so the
# row operations are spelled out in vectors. `steps` is a tuple, whose length is part of its
# type: that fixes the width at compile time.


def _lane_pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> list[list[Any]]:
    pointers = []
    for row_type, row in zip(signature.args[:2], arguments[:2], strict=True):
        data = context.make_array(row_type)(context, builder, row).data
        lanes = builder.bitcast(data, _LANES.as_pointer())
        pointers.append([cgutils.gep(builder, lanes, k) for k in range(len(signature.args[2]))])
    return pointers


@_intrinsic
def _products(_: Any, word: Any, context: Any, steps: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        totals: list[Any] = []
        for pointers in zip(*_lane_pointers(target, builder, signature, arguments), strict=True):
            w, c = (builder.load(pointer, align=4) for pointer in pointers)
            terms = [builder.fmul(a, b, flags=_FUSE) for a, b in ((w, c), (w, w), (c, c))]
            totals = [
                builder.fadd(*two, flags=_FUSE) for two in zip(totals, terms, strict=False)
            ] or terms
        add_lanes = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.FloatType(), [ir.FloatType(), _LANES]),
            f"llvm.vector.reduce.fadd.v{WIDTH_STEP}f32",
        )
        zero = ir.FloatType()(-0.0)
        sums = [builder.call(add_lanes, [zero, total], fastmath=("reassoc",)) for total in totals]
        return target.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, 3)(word, context, steps), generate


@_intrinsic
def _move(_: Any, word: Any, context: Any, steps: Any, word_step: Any, context_step: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = ir.Constant(ir.VectorType(ir.IntType(32), WIDTH_STEP), None)
        sizes = [
            builder.insert_element(_LANES(None), size, ir.IntType(32)(0)) for size in arguments[3:]
        ]
        sizes = [builder.shuffle_vector(size, size, first) for size in sizes]
        for pointers in zip(*_lane_pointers(target, builder, signature, arguments), strict=True):
            old = [builder.load(pointer, align=4) for pointer in pointers]
            for pointer, own, other, size in zip(pointers, old, old[::-1], sizes, strict=True):
                change = builder.fmul(size, other, flags=_FUSE)
                builder.store(builder.fsub(own, change, flags=_FUSE), pointer, align=4)

    return types.none(word, context, steps, types.float32, types.float32), generate


@_intrinsic
def _prefetch(_: Any, word: Any, context: Any, steps: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        prefetch = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.VoidType(), [address, *[number] * 3]),
            "llvm.prefetch.p0",
        )
        for row in _lane_pointers(target, builder, signature, arguments):
            for line in row[:14:2]:  # the processor follows a longer row by itself
                builder.call(prefetch, [builder.bitcast(line, address), *map(number, (1, 3, 1))])

    return types.none(word, context, steps), generate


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
    total = 0.0
    for p in range(len(pairs)):
        ahead = np.uint64(min(p + _PAIRS_AHEAD, len(pairs) - 1))
        _prefetch(words[pairs[ahead, 0]], contexts[pairs[ahead, 1]], steps)
        i, j, code = pairs[p, 0], pairs[p, 1], pairs[p, 2]
        products = _products(words[i], contexts[j], steps)
        word_step, context_step, loss = step_sizes(
            products, word_states[i], context_states[j], code, weights[code], rate, per_dim
        )
        _move(words[i], contexts[j], steps, word_step, context_step)
        total += loss
    return total
