"""Test many elements of an array at once, with the processor's vector instructions.

A loop that stops at the end of a word is mispredicted about once a word, which costs more than
the word's letters do. A mask of bits says where it would stop, without a branch.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

from spamglove.jit import helper, intrinsic, kernel
from spamglove.memory import element_address

LANES = 32
Ranges = tuple[tuple[int, int], ...]  # the lowest and the highest value of each


def ranges_of(characters: str) -> Ranges:
    """A range for each character."""
    return tuple((ord(char), ord(char)) for char in characters)


@kernel
def places(array: np.ndarray, ranges: Ranges) -> np.ndarray:
    """The index of each element that lies in one of the ranges."""
    found, n = np.empty(len(array), np.int64), 0
    for start in range(0, len(array), LANES):
        mask = matches(array, start, ranges)
        while mask:
            found[np.uint64(n)] = start + first_bit(mask)
            n, mask = n + 1, mask & mask - 1
    return found[:n]


@helper
def matches(array: np.ndarray, start: int, ranges: Ranges, bits: int = -1) -> int:
    """Bit `k` says whether `array[start + k] & bits` lies in a range. Past the end it is 0."""
    if start + LANES <= len(array):
        return _matches(array, start, ranges, bits)
    mask = 0
    for k in range(len(array) - start):
        for low, high in ranges:
            mask |= (low <= array[start + k] & bits <= high) << k
    return mask


@helper
def matches_before(array: np.ndarray, start: int, end: int, ranges: Ranges, bits: int = -1) -> int:
    """Like `matches`, without the elements from `end` on."""
    return matches(array, start, ranges, bits) & (1 << min(end - start, LANES)) - 1


@helper
def any_match(array: np.ndarray, start: int, end: int, ranges: Ranges, bits: int = -1) -> bool:
    """Whether any element from `start` up to `end` matches."""
    while not matches_before(array, start, end, ranges, bits):
        start += LANES
        if start >= end:
            return False
    return True


@helper
def first_bit(mask: int) -> int:
    """The place of the lowest bit that is set, or LANES."""
    return trailing_zeros(mask | 1 << LANES)  # type: ignore[call-arg]


@intrinsic
def eight_bytes(_: Any, array: Any, start: Any) -> Any:
    """Eight numbers from `start` as the bytes of one, the first lowest. Each stops at 255."""
    vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), 8)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = element_address(context, builder, signature, arguments, 0)
        values, most = (
            builder.load(builder.bitcast(address, vector.as_pointer()), align=1),
            vector([255] * 8),
        )
        values = builder.select(builder.icmp_unsigned("<", values, most), values, most)
        return builder.bitcast(
            builder.trunc(values, ir.VectorType(ir.IntType(8), 8)), ir.IntType(64)
        )

    return types.uint64(array, types.intp), generate


@intrinsic
def _matches(_: Any, array: Any, start: Any, ranges: Any, bits: Any) -> Any:
    element = ir.IntType(array.dtype.bitwidth)
    vector, truths = ir.VectorType(element, LANES), ir.VectorType(ir.IntType(1), LANES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(value, element), element(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        address = element_address(context, builder, signature, arguments, 0)
        values = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        values, inside = builder.and_(values, spread(arguments[3])), truths(None)
        for pair in cgutils.unpack_tuple(builder, arguments[2]):
            low, high = cgutils.unpack_tuple(builder, pair)
            above, width = builder.sub(values, spread(low)), spread(builder.sub(high, low))
            inside = builder.or_(inside, builder.icmp_unsigned("<=", above, width))
        return builder.zext(builder.bitcast(inside, ir.IntType(LANES)), ir.IntType(64))

    plain_ranges = types.UniTuple(types.UniTuple(types.int64, 2), len(ranges))
    return types.int64(array, types.intp, plain_ranges, types.int64), generate
