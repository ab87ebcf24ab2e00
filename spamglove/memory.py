"""Copy and prefetch memory inside kernels."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from spamglove.jit import helper, intrinsic

_CACHE_LINE = 64  # bytes
_READ_DATA_AND_KEEP = 0, 3, 1  # the options of llvm.prefetch


@intrinsic
def copy(_: Any, source: Any, start: Any, size: Any, target: Any, at: Any) -> Any:
    """`target[at : at + size] = source[start : start + size]`, where they do not overlap."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        from_, to = (element_address(context, builder, signature, arguments, i) for i in (0, 3))
        cgutils.raw_memcpy(builder, to, from_, arguments[2], source.dtype.bitwidth // 8)

    return types.none(source, types.intp, types.intp, target, types.intp), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch the element at this flat index. One past the array's end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_prefetch(builder, element_address(context, builder, signature, arguments, 0))

    return types.none(array, types.intp), generate


@helper
def prefetch_all(array: np.ndarray) -> None:
    """Fetch a flat array in order, which is many times faster than fetching its parts at random."""
    for index in range(0, len(array), _CACHE_LINE // array.itemsize):
        prefetch(array, index)


def emit_prefetch(builder: Any, address: Any) -> None:
    """Add the instruction that fetches an address to the code that is being built."""
    pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, pointer), *map(number, _READ_DATA_AND_KEEP)])


def element_address(context: Any, builder: Any, signature: Any, arguments: Any, number: int) -> Any:
    """The address of an element. Argument `number` is the array, and the next one its index."""
    data = array_data(context, builder, signature, arguments, number)
    return builder.gep(data, [arguments[number + 1]])


def array_data(context: Any, builder: Any, signature: Any, arguments: Any, number: int) -> Any:
    """The address of the first element of argument `number`."""
    return context.make_array(signature.args[number])(context, builder, arguments[number]).data
