"""The network's layers, for Numba kernels, written with LLVM's portable vectors.

Numba's own loops keep their sums in memory, which is three times as slow. Dense layers are in 16-bit fixed
point: whole numbers add up alike in any order, so a token's result never depends on its batch, as BLAS's
would, and processors multiply them twice as fast. All arrays are C-contiguous.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from saywhy.arrays import Array
from saywhy.text.kernels import helper

ROWS, LANES = 4, 32  # A dense layer's tile, whose sums fit in the processor's registers
INPUT_STEPS, WEIGHT_STEPS = 256, 2048  # In 1.0. So inputs lie within ±128, weights ±16 and outputs ±4,096.
_FLOATS, _INTS, _SHORTS = (
    ir.VectorType(kind, LANES) for kind in (ir.FloatType(), ir.IntType(32), ir.IntType(16))
)


def pack(layer: Array) -> tuple[Array, Array]:
    """A layer's weights as `dense` reads them, with each two rows interleaved; and its last row, the bias."""
    weights = np.round(layer[:-1] * WEIGHT_STEPS).astype(np.int16)
    paired = weights.reshape(-1, 2, weights.shape[1]).transpose(0, 2, 1)
    return aligned(np.ascontiguousarray(paired).view(np.int32)[..., 0]), aligned(
        layer[-1:].astype(np.float32)
    )


def aligned(array: Array) -> Array:
    """A copy that starts on a cache line, so that no vector straddles two."""
    room = np.empty(array.nbytes + 64, np.uint8)
    copy = room[-room.ctypes.data % 64 :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


class _Code:
    """Builds instructions on vectors of LANES cells of two-dimensional arrays."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def cell(self, array: Any, row: Any, column: Any, kind: Any) -> Any:
        b, width = self.builder, self.builder.extract_value(array.shape, 1)
        return b.bitcast(b.gep(array.data, [b.add(b.mul(row, width), column)]), kind.as_pointer())

    def load(self, array: Any, row: Any, column: Any, kind: Any = _FLOATS) -> Any:
        return self.builder.load(self.cell(array, row, column, kind), align=1)

    def store(self, value: Any, array: Any, row: Any, column: Any) -> None:
        self.builder.store(value, self.cell(array, row, column, value.type), align=1)

    def choose(self, vector: Any, places: Iterable[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, _INTS(list(places)))

    def spread(self, value: Any) -> Any:
        first = self.builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INTS.element(0))
        return self.choose(first, [0] * LANES)

    def bound(self, value: Any, test: str, limit: Any) -> Any:
        """The larger of two for ">", and the smaller for "<"."""
        return self.builder.select(self.builder.fcmp_ordered(test, value, limit), value, limit)


def _all(value: float) -> Any:
    return _FLOATS([float(value)] * LANES)


def _instructions(generate: Callable[..., None], *kinds: Any) -> Any:
    """What an intrinsic returns, for a function of a `_Code`, arrays and whole numbers."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        generate(_Code(builder), *arguments)

    return types.void(*(kind if isinstance(kind, types.Array) else types.intp for kind in kinds)), lower


@intrinsic
def _tile(typing: Any, fixed: Any, weights: Any, bias: Any, outputs: Any, row: Any, column: Any) -> Any:
    def generate(code: _Code, x: Any, w: Any, bias: Any, y: Any, row: Any, column: Any) -> None:
        b, rows = code.builder, [code.builder.add(row, row.type(offset)) for offset in range(ROWS)]

        def halves(packed: Any) -> Any:
            shorts = b.bitcast(packed, ir.VectorType(_SHORTS.element, 2 * LANES))
            return b.sext(shorts, ir.VectorType(_INTS.element, 2 * LANES))

        totals = [cgutils.alloca_once_value(b, _INTS(None)) for _ in rows]
        with cgutils.for_range(b, b.extract_value(w.shape, 0)) as loop:
            factors = halves(code.load(w, loop.index, column, _INTS))
            for i, total in zip(rows, totals, strict=True):
                pair = code.load(x, i, b.add(loop.index, loop.index), _INTS.element)
                products = b.mul(halves(code.spread(pair)), factors)
                even, odd = (code.choose(products, range(first, 2 * LANES, 2)) for first in (0, 1))
                b.store(b.add(b.load(total), b.add(even, odd)), total)
        for i, total in zip(rows, totals, strict=True):
            value = b.fmul(b.sitofp(b.load(total), _FLOATS), _all(1 / (INPUT_STEPS * WEIGHT_STEPS)))
            code.store(b.fadd(value, code.load(bias, row.type(0), column)), y, i, column)

    return _instructions(generate, fixed, weights, bias, outputs, row, column)


@intrinsic
def _fix(typing: Any, inputs: Any, fixed: Any, row: Any, column: Any, rectify: Any) -> Any:
    def generate(code: _Code, x: Any, fixed: Any, row: Any, column: Any, rectify: Any) -> None:
        b = code.builder
        least = b.select(b.icmp_signed("!=", rectify, rectify.type(0)), _all(0), _all(-(2**15)))
        steps = code.bound(b.fmul(code.load(x, row, column), _all(INPUT_STEPS)), ">", least)
        code.store(
            b.trunc(b.fptosi(code.bound(steps, "<", _all(2**15 - 1)), _INTS), _SHORTS), fixed, row, column
        )

    return _instructions(generate, inputs, fixed, row, column, rectify)


@intrinsic
def _scan(typing: Any, u: Any, x: Any, column: Any, first: Any, step: Any, count: Any) -> Any:
    def generate(code: _Code, u: Any, x: Any, column: Any, first: Any, step: Any, count: Any) -> None:
        b, state = code.builder, cgutils.alloca_once_value(code.builder, _all(0))
        with cgutils.for_range(b, count) as loop:
            t = b.add(first, b.mul(step, loop.index))
            z = code.bound(code.load(u, t, column), ">", _all(0))
            g = code.load(u, t, b.add(column, b.extract_value(x.shape, 1)))
            f = b.fdiv(g, b.fadd(code.bound(g, ">", b.fneg(g)), _all(1)))
            f = b.fmul(b.fadd(f, _all(1)), _all(0.5))
            h = b.fadd(b.fmul(f, b.load(state)), b.fsub(z, b.fmul(f, z)))
            b.store(h, state)
            code.store(b.fadd(code.load(x, t, column), h), x, t, column)

    return _instructions(generate, u, x, column, first, step, count)


@intrinsic
def embed(typing: Any, words: Any, word: Any, scales: Any, shapes: Any, shape: Any, x: Any, t: Any) -> Any:
    """x[t] = words[word] * scales[word] + shapes[shape], for int8 rows of 2·LANES."""

    def generate(
        code: _Code, words: Any, word: Any, scales: Any, shapes: Any, shape: Any, x: Any, t: Any
    ) -> None:
        b = code.builder
        scale = code.spread(b.load(b.gep(scales.data, [word])))
        for column in t.type(0), t.type(LANES):
            steps = b.sitofp(code.load(words, word, column, ir.VectorType(ir.IntType(8), LANES)), _FLOATS)
            code.store(b.fadd(b.fmul(steps, scale), code.load(shapes, shape, column)), x, t, column)

    return _instructions(generate, words, word, scales, shapes, shape, x, t)


@helper
def dense(
    inputs: Array, count: int, rectify: bool, weights: Array, bias: Array, fixed: Array, outputs: Array
) -> None:
    """outputs[:count] = inputs[:count] @ weights + bias, with the inputs clipped at 0 if `rectify`.

    `fixed` is int16 room of the inputs' shape. Each array has room for `count` rounded up to ROWS.
    """
    for row in range(count):
        for column in range(0, inputs.shape[1], LANES):
            _fix(inputs, fixed, row, column, rectify)  # type: ignore[call-arg]
    for column in range(0, bias.shape[1], LANES):
        for row in range(0, count, ROWS):
            _tile(fixed, weights, bias, outputs, row, column)  # type: ignore[call-arg]


@helper
def recur(u: Array, start: int, end: int, x: Array) -> None:
    """Add a sentence's forward states to the first LANES columns of x, and its backward ones to the rest."""
    _scan(u, x, 0, start, 1, end - start)  # type: ignore[call-arg]
    _scan(u, x, LANES, end - 1, -1, end - start)
