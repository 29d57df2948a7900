"""A dense layer in 16-bit fixed point, for Numba kernels.

Whole numbers add up alike in any order, so a token's result never depends on its batch, as BLAS's would; and
processors multiply them twice as fast. Numba's own loops keep their sums in memory, so the innermost tile is
written with LLVM's portable vectors.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from saywhy.arrays import Array
from saywhy.text.kernels import helper

ROWS, COLUMNS = 4, 32  # A tile, whose sums fit in the processor's registers
INPUT_STEPS, WEIGHT_STEPS = 256, 2048  # In 1.0. So inputs lie within ±128, weights ±16 and outputs ±4,096.


def pack(layer: Array) -> tuple[Array, Array]:
    """A layer's weights as `dense` reads them, with each two rows interleaved; and its last row, the bias."""
    weights = np.round(layer[:-1] * WEIGHT_STEPS).astype(np.int16)
    paired = weights.reshape(-1, 2, weights.shape[1]).transpose(0, 2, 1)
    return np.ascontiguousarray(paired).view(np.int32)[..., 0], layer[-1].astype(np.float32)


@helper
def dense(inputs: Array, count: int, weights: Array, bias: Array, fixed: Array, outputs: Array) -> None:
    """outputs[:count] = inputs[:count] @ weights + bias, where `fixed` is int16 room of the inputs' shape.

    All are C-contiguous, with room for `count` rounded up to ROWS. The width is a multiple of COLUMNS.
    """
    limit = np.float32(2**15 - 1)
    for row in range(count):
        for k in range(inputs.shape[1]):
            fixed[row, k] = np.int32(min(max(inputs[row, k] * np.float32(INPUT_STEPS), -limit), limit))
    for column in range(0, len(bias), COLUMNS):
        for row in range(0, count, ROWS):
            _tile(fixed, weights, bias, outputs, row, column)  # type: ignore[call-arg]


@intrinsic
def _tile(typing: Any, fixed: Any, weights: Any, bias: Any, outputs: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        whole = ir.IntType(32)
        sums, floats = ir.VectorType(whole, COLUMNS), ir.VectorType(ir.FloatType(), COLUMNS)
        x, w, b, y = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], arguments, strict=False)
        )
        row, column = arguments[4:]
        rows = [builder.add(row, row.type(offset)) for offset in range(ROWS)]
        pairs, width = (builder.extract_value(w.shape, axis) for axis in (0, 1))

        def at(array: Any, i: Any, stride: Any, j: Any, kind: Any) -> Any:
            """A pointer to cell (i, j), counted in fours of bytes."""
            data = builder.bitcast(array.data, whole.as_pointer())
            return builder.bitcast(
                builder.gep(data, [builder.add(builder.mul(i, stride), j)]), kind.as_pointer()
            )

        def halves(packed: Any) -> Any:
            shorts = builder.bitcast(packed, ir.VectorType(ir.IntType(16), 2 * COLUMNS))
            return builder.sext(shorts, ir.VectorType(whole, 2 * COLUMNS))

        def choose(vector: Any, places: Any) -> Any:
            return builder.shuffle_vector(vector, vector, sums(list(places)))

        totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in rows]
        with cgutils.for_range(builder, pairs) as loop:
            factors = halves(builder.load(at(w, loop.index, width, column, sums), align=4))
            for i, total in zip(rows, totals, strict=True):
                pair = builder.load(at(x, i, pairs, loop.index, whole))
                spread = choose(builder.insert_element(sums(None), pair, whole(0)), [0] * COLUMNS)
                products = builder.mul(halves(spread), factors)
                even, odd = (choose(products, range(first, 2 * COLUMNS, 2)) for first in (0, 1))
                builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        step = floats([1 / (INPUT_STEPS * WEIGHT_STEPS)] * COLUMNS)
        offsets = builder.load(at(b, row.type(0), width, column, floats), align=4)
        for i, total in zip(rows, totals, strict=True):
            value = builder.fadd(builder.fmul(builder.sitofp(builder.load(total), floats), step), offsets)
            builder.store(value, at(y, i, width, column, floats), align=4)

    return types.void(fixed, weights, bias, outputs, types.intp, types.intp), generate
