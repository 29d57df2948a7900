"""The network's layers, for Numba kernels, written with LLVM's portable vectors.

Numba's own loops keep their sums in memory, which is three times as slow. Dense layers multiply 8-bit
numbers, with a scale for each token and each output: whole numbers add up alike in any order, so a token's
result never depends on its batch, as BLAS's would. All arrays are C-contiguous.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from saywhy.arrays import Array
from saywhy.text.kernels import helper

LANES = 32
WIDTH = 2 * LANES  # The inputs of every dense layer
_STEPS, _ZERO = 127, 128  # An input is stored as an unsigned byte, so many steps either side of this.
# LLVM finds the instruction that sums pairs of 16-bit products by itself, but not the one for four bytes.
_HAS_VNNI = "+avx512vnni" in cpu_target.target_context.codegen().magic_tuple()[2]
NARROW = np.uint8 if _HAS_VNNI else np.int16  # What a byte is held in. The sums are the same either way.
ROWS = 8 if _HAS_VNNI else 2  # A dense layer's tile is ROWS × LANES, whose sums fit in the registers.
# Steps of a tile's sum in one turn of its loop. LLVM reorders plain additions, which spills them to memory.
_UNROLLED = WIDTH // 4 if _HAS_VNNI else 1
_FLOATS, _INTS = (ir.VectorType(kind, LANES) for kind in (ir.FloatType(), ir.IntType(32)))


class Embedding(NamedTuple):
    words: Array  # int8, a row for each known word
    scales: Array  # float32 per word: the size of one step of its row
    shapes: Array  # A row for each shape

    def through(self, layer: Array) -> "Embedding":
        """A dense layer's outputs for each word and shape, which are quicker to look up than to compute."""
        step = np.abs(layer[:-1]).max() / 2047  # The sums are then whole and under 2**24, and so exact.
        weights = np.round(layer[:-1] / step)
        words, scales = aligned(np.empty((len(self.words), layer.shape[1]), np.int8)), self.scales * step
        for start in range(0, len(words), 1024):
            rows = slice(start, start + 1024)
            sums = self.words[rows].astype(np.float32) @ weights
            size = np.abs(sums).max(axis=1).clip(1) / _STEPS
            words[rows], scales[rows] = np.round(sums / size[:, None]), scales[rows] * size
        return Embedding(
            words, scales, aligned((self.shapes[..., None] * layer[:-1]).sum(axis=1) + layer[-1])
        )


class Dense(NamedTuple):
    weights: Array  # int32, each of which packs one output's weights for neighbouring inputs
    offsets: Array  # int32, one row: it cancels the inputs' _ZERO
    scales: Array  # One row, as is the bias
    bias: Array


def pack(layer: Array) -> Dense:
    """From a matrix whose last row is the bias."""
    scales = np.abs(layer[:-1]).max(axis=0, keepdims=True).clip(1e-9) / _STEPS
    steps, rest = np.divmod(layer[:-1] / scales, 1)
    # The inputs are mostly positive, so an output is biased unless its rounding errors add up to nothing.
    steps = (steps + ((-rest).argsort(0, kind="stable").argsort(0) < rest.sum(0).round())).astype(np.int32)
    grouped = steps.astype(NARROW).reshape(-1, 4 // NARROW().itemsize, steps.shape[1]).transpose(0, 2, 1)
    weights = np.ascontiguousarray(grouped).view(np.int32)[..., 0]
    offsets = -_ZERO * steps.sum(axis=0, keepdims=True, dtype=np.int32)
    return Dense(*map(aligned, (weights, offsets, scales.astype(np.float32), layer[-1:].astype(np.float32))))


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

    def cell(self, array: Any, row: Any, column: Any, kind: Any, width: int = 0) -> Any:
        """A `width` that is known now saves the processor a register for each row."""
        b = self.builder
        row, column = (cgutils.intp_t(at) if isinstance(at, int) else at for at in (row, column))
        start = b.mul(row, row.type(width) if width else b.extract_value(array.shape, 1))
        return b.bitcast(b.gep(array.data, [b.add(start, column)]), kind.as_pointer())

    def load(self, array: Any, row: Any, column: Any, kind: Any = _FLOATS, width: int = 0) -> Any:
        return self.builder.load(self.cell(array, row, column, kind, width), align=1)

    def store(self, value: Any, array: Any, row: Any, column: Any, width: int = 0) -> None:
        self.builder.store(value, self.cell(array, row, column, value.type, width), align=1)

    def rows(self, first: Any) -> list[Any]:
        return [self.builder.add(first, first.type(offset)) for offset in range(ROWS)]

    def entry(self, vector: Any, at: Any) -> Any:
        """One cell of a one-dimensional array, in every lane."""
        return self.spread(self.builder.load(self.builder.gep(vector.data, [at])))

    def choose(self, vector: Any, places: Iterable[int], more: Any = None) -> Any:
        places = list(places)
        mask = ir.VectorType(_INTS.element, len(places))(places)
        return self.builder.shuffle_vector(vector, vector if more is None else more, mask)

    def spread(self, value: Any) -> Any:
        first = self.builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INTS.element(0))
        return self.choose(first, [0] * LANES)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), values)

    def larger(self, one: Any, other: Any) -> Any:
        """Unless both are negative, floats are ordered as their bits are, which are quicker to compare."""
        b, ints = self.builder, ir.VectorType(_INTS.element, one.type.count)
        bits = b.bitcast(one, ints), b.bitcast(other, ints)
        return b.bitcast(b.select(b.icmp_signed(">", *bits), *bits), one.type)

    def clipped(self, array: Any, row: Any, column: Any, least: Any) -> Any:
        return self.larger(self.load(array, row, column), self.spread(least))

    def largest(self, vectors: list[Any]) -> Any:
        """Each vector's largest lane, as one vector. Reducing them one by one would leave most lanes idle."""
        halves = range(LANES // 2), range(LANES // 2, LANES)
        parts = [self.larger(*(self.choose(vector, half) for half in halves)) for vector in vectors]
        while len(parts) > 1 or parts[0].type.count > len(vectors):
            pairs = [parts[at : at + 2] for at in range(0, len(parts), 2)]
            lanes = range(len(pairs[0]) * parts[0].type.count)
            parts = [
                self.larger(*(self.choose(one, lanes[odd::2], *more) for odd in (0, 1)))
                for one, *more in pairs
            ]
        return parts[0]

    def size(self, value: Any) -> Any:
        return self.call(f"llvm.fabs.v{LANES}f32", _FLOATS, value)

    def times_plus(self, one: Any, other: Any, more: Any) -> Any:
        return self.call(f"llvm.fmuladd.v{LANES}f32", _FLOATS, one, other, more)

    def dot(self, total: Any, inputs: Any, weights: Any) -> Any:
        """Add to each lane the products of the NARROW numbers that are packed in it."""
        b = self.builder
        if _HAS_VNNI:
            halves = []
            for lanes in range(LANES // 2), range(LANES // 2, LANES):
                sums, *factors = (self.choose(vector, lanes) for vector in (total, inputs, weights))
                quads = (b.bitcast(factor, ir.VectorType(ir.IntType(8), 2 * LANES)) for factor in factors)
                halves.append(self.call("llvm.x86.avx512.vpdpbusd.512", sums.type, sums, *quads))
            return self.choose(halves[0], range(LANES), halves[1])
        shorts, ints = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        products = b.mul(*(b.sext(b.bitcast(factor, shorts), ints) for factor in (inputs, weights)))
        return b.add(total, b.add(*(self.choose(products, range(first, 2 * LANES, 2)) for first in (0, 1))))


def _all(value: float) -> Any:
    return _FLOATS([float(value)] * LANES)


def _instructions(generate: Callable[..., None], *kinds: Any) -> Any:
    """What an intrinsic returns, for a function of a `_Code`, arrays and whole numbers."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def opened(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.BaseTuple):
                return [*map(opened, cast(Any, kind), cgutils.unpack_tuple(builder, value))]
            return (
                context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            )

        generate(_Code(builder), *map(opened, signature.args, values))

    return types.void(*(types.intp if isinstance(kind, types.Integer) else kind for kind in kinds)), lower


@intrinsic
def _tile(typing: Any, steps: Any, sizes: Any, layer: Any, outputs: Any, row: Any, column: Any) -> Any:
    def generate(code: _Code, x: Any, sizes: Any, layer: Any, y: Any, row: Any, at: Any) -> None:
        b, group, (w, offsets, scales, bias) = code.builder, 4 // NARROW().itemsize, layer
        rows = code.rows(row)
        totals = [cgutils.alloca_once_value(b, code.load(offsets, 0, at, _INTS)) for _ in rows]
        with cgutils.for_range(b, row.type(WIDTH // group // _UNROLLED)) as loop:
            for offset in range(_UNROLLED):
                step = b.add(b.mul(loop.index, row.type(_UNROLLED)), row.type(offset))
                factors = code.load(w, step, at, _INTS)
                for i, total in zip(rows, totals, strict=True):
                    inputs = code.load(x, i, b.mul(step, row.type(group)), _INTS.element, WIDTH)
                    b.store(code.dot(b.load(total), code.spread(inputs), factors), total)
        scale, shift = code.load(scales, 0, at), code.load(bias, 0, at)
        for i, total in zip(rows, totals, strict=True):
            value = b.fmul(b.sitofp(b.load(total), _FLOATS), scale)
            code.store(code.times_plus(value, code.entry(sizes, i), shift), y, i, at)

    return _instructions(generate, steps, sizes, layer, outputs, row, column)


@intrinsic
def _measure(typing: Any, inputs: Any, row: Any, least: Any, sizes: Any) -> Any:
    def generate(code: _Code, x: Any, row: Any, least: Any, sizes: Any) -> None:
        b = code.builder
        halves = ([code.size(code.clipped(x, i, at, least)) for at in (0, LANES)] for i in code.rows(row))
        most = code.largest([code.larger(*both) for both in halves])
        size = b.fmul(b.fadd(most, most.type(1e-9)), most.type(1 / _STEPS))
        b.store(size, b.bitcast(b.gep(sizes.data, [row]), size.type.as_pointer()), align=1)

    return _instructions(generate, inputs, row, least, sizes)


@intrinsic
def _quantise(typing: Any, inputs: Any, row: Any, least: Any, sizes: Any, steps: Any) -> Any:
    def generate(code: _Code, x: Any, row: Any, least: Any, sizes: Any, steps: Any) -> None:
        b, narrow = code.builder, ir.VectorType(ir.IntType(8 * NARROW().itemsize), LANES)
        inverse = b.fdiv(_all(1), code.entry(sizes, row))
        values = [
            code.times_plus(code.clipped(x, row, at, least), inverse, _all(_ZERO + 0.5)) for at in (0, LANES)
        ]
        whole = [b.trunc(b.fptosi(value, _INTS), narrow) for value in values]
        code.store(code.choose(whole[0], range(WIDTH), whole[1]), steps, row, 0, WIDTH)

    return _instructions(generate, inputs, row, least, sizes, steps)


def _recur(code: _Code, inputs: Callable, gates: Callable, continues: Any, count: Any, x: Any) -> None:
    """`inputs` and `gates` give the layer's x and u at a token and a column."""
    b = code.builder
    states = [cgutils.alloca_once_value(b, _all(0)) for _ in range(2)]
    with cgutils.for_range(b, count) as loop:
        after = b.sub(count, loop.index)
        places = (loop.index, loop.index, 0), (b.sub(after, count.type(1)), after, LANES)
        for state, (t, link, column) in zip(states, places, strict=True):
            z, g = code.larger(gates(t, column), _all(0)), gates(t, column + WIDTH)
            f = code.times_plus(b.fdiv(g, b.fadd(code.size(g), _all(1))), _all(0.5), _all(0.5))
            h = code.times_plus(f, code.times_plus(b.load(state), code.entry(continues, link), b.fneg(z)), z)
            b.store(h, state)
            code.store(b.fadd(inputs(t, column), h), x, t, column)


@intrinsic
def recur(typing: Any, u: Any, continues: Any, count: Any, x: Any) -> Any:
    """Add the forward states to the first LANES columns of x, and the backward ones to the rest.

    `continues` is 0 where a sentence starts, also at `count`, and 1 elsewhere.
    """

    def generate(code: _Code, u: Any, continues: Any, count: Any, x: Any) -> None:
        _recur(code, partial(code.load, x), partial(code.load, u), continues, count, x)

    return _instructions(generate, u, continues, count, x)


@intrinsic
def recur_embedded(
    typing: Any, inputs: Any, gates: Any, word: Any, shape: Any, continues: Any, count: Any, x: Any
) -> Any:
    """As `recur`, for the first layer, whose x and u come from an `Embedding` each."""

    def generate(code: _Code, inputs: Any, gates: Any, word: Any, shape: Any, *rest: Any) -> None:
        def embedded(words: Any, scales: Any, shapes: Any, t: Any, column: int) -> Any:
            b = code.builder
            own, kind = (b.zext(b.load(b.gep(rows.data, [t])), t.type) for rows in (word, shape))
            steps = b.sitofp(code.load(words, own, column, ir.VectorType(ir.IntType(8), LANES)), _FLOATS)
            return code.times_plus(steps, code.entry(scales, own), code.load(shapes, kind, column))

        _recur(code, partial(embedded, *inputs), partial(embedded, *gates), *rest)

    return _instructions(generate, inputs, gates, word, shape, continues, count, x)


@intrinsic
def prefetch(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """Start to bring a cell's line into the cache."""

    def generate(code: _Code, table: Any, row: Any, column: Any) -> None:
        cell = code.cell(table, row, column, ir.IntType(8))
        code.call("llvm.prefetch.p0", ir.VoidType(), cell, *map(_INTS.element, (0, 2, 1)))

    return _instructions(generate, table, row, column)


@helper
def dense(
    inputs: Array, count: int, rectify: bool, layer: Dense, steps: Array, sizes: Array, outputs: Array
) -> None:
    """outputs[:count] = inputs[:count] @ weights + bias, with the inputs clipped at 0 if `rectify`.

    `steps` is NARROW room of the inputs' shape, and `sizes` has room for a float per row. Each array has
    room for `count` rounded up to ROWS.
    """
    least = np.float32(0.0 if rectify else -0.0)  # By its bits, no number is less than -0.
    for row in range(0, count, ROWS):
        _measure(inputs, row, least, sizes)  # type: ignore[call-arg]
    for row in range(count):
        _quantise(inputs, row, least, sizes, steps)  # type: ignore[call-arg]
    for row in range(0, count, ROWS):
        for column in range(0, layer.bias.shape[1], LANES):
            _tile(steps, sizes, layer, outputs, row, column)  # type: ignore[call-arg]
