"""Multiply, move and fetch the rows of a table, in the processor's vectors.

Left to itself, LLVM keeps a scalar tail on a row and runs five times slower. `steps` is a tuple,
whose length is part of its type: that fixes the number of vectors in a row at compile time.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from spamglove.jit import intrinsic
from spamglove.lanes import broadcast
from spamglove.memory import array_data, emit_prefetch

WIDTH_STEP = 16  # rows are padded with zeros to a multiple of this, which is a cache line
_LANES = ir.VectorType(ir.FloatType(), WIDTH_STEP)
_FUSE = ("contract",)
_CHAINS = 4  # of additions, so that one need not wait for the last


@intrinsic
def dot(_: Any, words: Any, i: Any, contexts: Any, j: Any, steps: Any) -> Any:
    """`words[i] @ contexts[j]`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        totals: list[Any] = []
        for pointers in _vector_pairs(context, builder, signature, arguments):
            term = builder.fmul(*(builder.load(p, align=4) for p in pointers), flags=_FUSE)
            if len(totals) == min(_CHAINS, 1 + len(steps) // _CHAINS // 2):
                term = builder.fadd(totals.pop(0), term, flags=_FUSE)
            totals.append(term)
        total = totals.pop()
        for other in totals:
            total = builder.fadd(total, other)
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _LANES])
        name = f"llvm.vector.reduce.fadd.v{WIDTH_STEP}f32"
        add_lanes = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_lanes, [ir.FloatType()(-0.0), total], fastmath=("reassoc",))

    return types.float32(words, types.intp, contexts, types.intp, steps), generate


@intrinsic
def move(_: Any, words: Any, i: Any, contexts: Any, j: Any, steps: Any, sizes: Any) -> Any:
    """Take `sizes[0]` times the context from the word, and `sizes[1]` times the word from it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        both = cgutils.unpack_tuple(builder, arguments[5])
        spread = [broadcast(builder, size, _LANES) for size in both]
        for pointers in _vector_pairs(context, builder, signature, arguments):
            old = [builder.load(pointer, align=4) for pointer in pointers]
            for pointer, own, other, size in zip(pointers, old, old[::-1], spread, strict=True):
                change = builder.fmul(size, other, flags=_FUSE)
                builder.store(builder.fsub(own, change, flags=_FUSE), pointer, align=4)

    two_floats = types.UniTuple(types.float32, 2)
    return types.none(words, types.intp, contexts, types.intp, steps, two_floats), generate


@intrinsic
def fetch(_: Any, words: Any, i: Any, contexts: Any, j: Any, steps: Any) -> Any:
    """Start to bring `words[i]` and `contexts[j]` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for pointers in _vector_pairs(context, builder, signature, arguments):
            for pointer in pointers:
                emit_prefetch(builder, pointer)

    return types.none(words, types.intp, contexts, types.intp, steps), generate


def _vector_pairs(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The address of each vector of the word, with that of the context's beside it."""
    steps, rows = len(signature.args[4]), []
    for table in (0, 2):
        data = array_data(context, builder, signature, arguments, table)
        first = builder.mul(arguments[table + 1], arguments[table + 1].type(steps))
        row = builder.gep(builder.bitcast(data, _LANES.as_pointer()), [first])
        rows.append([cgutils.gep(builder, row, k) for k in range(steps)])
    return list(zip(*rows, strict=True))
