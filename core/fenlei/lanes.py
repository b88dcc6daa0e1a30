"""Arithmetic on rows of 16 numbers, as single vector instructions.

Numba does not vectorise a loop this short. Each lane is summed on its own and in order, so the
result has the same bits as the plain loop's on any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from fenlei.jit import instruction

LANES = 16
_CACHE_LINE = 64
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def zero_rows(count: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros of shape (count, LANES), placed so that no row straddles two cache lines."""
    size = count * LANES * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(count, LANES)


@instruction
def add_scaled(_: Any, target: Any, into: Any, source: Any, row: Any, scale: Any) -> Any:
    """target[into] += source[row] * scale, where `source` is float32 or int16."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows = _Rows(context, builder, signature, values)
        rows.add(builder.fmul(rows.load(2), rows.spread(4)))

    return types.void(target, types.intp, source, types.intp, types.float32), generate


@instruction
def add_product(_: Any, target: Any, into: Any, left: Any, i: Any, right: Any, j: Any, scale: Any) -> Any:
    """target[into] += left[i] * right[j] * scale."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows = _Rows(context, builder, signature, values)
        rows.add(builder.fmul(builder.fmul(rows.load(2), rows.load(4)), rows.spread(6)))

    return types.void(target, types.intp, left, types.intp, right, types.intp, types.float32), generate


class _Rows:
    """Writes the instructions for an intrinsic whose arguments are pairs of an array and a row number."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self._context, self._builder, self._types, self._values = context, builder, signature.args, values

    def load(self, argument: int) -> Any:
        row = self._builder.load(self._pointer(argument), align=1)
        return row if row.type == _FLOATS else self._builder.sitofp(row, _FLOATS)

    def spread(self, argument: int) -> Any:
        first = self._builder.insert_element(_FLOATS(None), self._values[argument], ir.IntType(32)(0))
        return self._builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    def add(self, row: Any) -> None:
        self._builder.store(self._builder.fadd(self.load(0), row), self._pointer(0), align=1)

    def _pointer(self, argument: int) -> Any:
        context, builder, kind = self._context, self._builder, self._types[argument]
        array = context.make_array(kind)(context, builder, self._values[argument])
        row = self._values[argument + 1]
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
        vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
        start = builder.gep(array.data, [builder.mul(row, row.type(LANES))])
        return builder.bitcast(start, vector.as_pointer())
