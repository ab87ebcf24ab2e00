"""Test and add many elements of an array at once, with the processor's vector instructions.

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
from spamglove.memory import array_data, element_address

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
        values, most = _load(builder, address, vector), vector([255] * 8)
        values = builder.select(builder.icmp_unsigned("<", values, most), values, most)
        return builder.bitcast(
            builder.trunc(values, ir.VectorType(ir.IntType(8), 8)), ir.IntType(64)
        )

    return types.uint64(array, types.intp), generate


@intrinsic
def sum_rows(_: Any, table: Any, columns: Any, rows: Any, start: Any, end: Any) -> Any:
    """Add up the rows `rows[start:end]` of a flat table as wide as the tuple `columns`."""
    width, is_whole = len(columns), isinstance(table.dtype, types.Integer)
    number = types.int32 if is_whole else types.float64

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow = ir.VectorType(context.get_data_type(table.dtype), width)
        wide, index = ir.VectorType(context.get_data_type(number), width), arguments[3].type
        widen, add = (builder.sext, builder.add) if is_whole else (builder.fpext, builder.fadd)
        cells, numbers = (array_data(context, builder, signature, arguments, i) for i in (0, 2))
        total = cgutils.alloca_once_value(builder, wide(None))
        with cgutils.for_range_slice(builder, arguments[3], arguments[4], index(1)) as (i, _):
            row = builder.zext(builder.load(builder.gep(numbers, [i])), index)
            values = _load(builder, builder.gep(cells, [builder.mul(row, index(width))]), narrow)
            builder.store(add(builder.load(total), widen(values, wide)), total)
        sums = [builder.extract_element(builder.load(total), index(k)) for k in range(width)]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(number, width)(table, columns, rows, types.intp, types.intp), generate


def broadcast(builder: Any, value: Any, vector: Any) -> Any:
    """Add the instructions that put one value in every lane to the code that is being built."""
    lane = ir.IntType(32)
    first = builder.insert_element(vector(None), value, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, vector.count)(None))


def _load(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


@intrinsic
def _matches(_: Any, array: Any, start: Any, ranges: Any, bits: Any) -> Any:
    element = ir.IntType(array.dtype.bitwidth)
    vector, truths = ir.VectorType(element, LANES), ir.VectorType(ir.IntType(1), LANES)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any) -> Any:
            return broadcast(builder, builder.trunc(value, element), vector)

        address = element_address(context, builder, signature, arguments, 0)
        values = _load(builder, address, vector)
        values, inside = builder.and_(values, spread(arguments[3])), truths(None)
        for pair in cgutils.unpack_tuple(builder, arguments[2]):
            low, high = cgutils.unpack_tuple(builder, pair)
            above, width = builder.sub(values, spread(low)), spread(builder.sub(high, low))
            inside = builder.or_(inside, builder.icmp_unsigned("<=", above, width))
        return builder.zext(builder.bitcast(inside, ir.IntType(LANES)), ir.IntType(64))

    plain_ranges = types.UniTuple(types.UniTuple(types.int64, 2), len(ranges))
    return types.int64(array, types.intp, plain_ranges, types.int64), generate
