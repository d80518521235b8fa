"""One sparse row against several weight vectors at once, as vector instructions.

Weights are a panel: float32, features by lanes. A lane is one label, or one label at one cost. A pass over a row's
features reads one cache line each and scores every lane. Numba does not keep sums of a run-time length in registers,
so these two loops are written in LLVM. The length of the tuple `lanes` tells them the width when they are compiled.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from wordprint.runtime.kernels import emit_prefetch

WIDTHS = (1, 4, 16)
AHEAD = 128
"""Weights are fetched this many entries before they are needed. On blog_posts, 24 took up to half as long again."""


def panel(features: int, width: int) -> np.ndarray:
    """Zeros, with each feature's lanes inside one cache line."""
    memory = np.zeros(features * width + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + features * width].reshape(features, width)


class _Code:
    """The arguments of an intrinsic, and the instructions that both loops use."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.builder = builder
        self.vector = ir.VectorType(ir.FloatType(), signature.args[0].count)
        self.start, self.stop = arguments[1:3]
        pairs = zip(signature.args[3:], arguments[3:], strict=True)
        self.arrays = [
            context.make_array(kind)(context, builder, value).data for kind, value in pairs if kind != types.none
        ]

    def entries(self) -> Any:
        return cgutils.for_range_slice(self.builder, self.start, self.stop, self.start.type(1))

    def element(self, array: Any, index: Any) -> Any:
        return self.builder.load(self.builder.gep(array, [index]))

    def lanes(self, array: Any, row: Any = None) -> Any:
        pointer = self.builder.bitcast(array, self.vector.as_pointer())
        return pointer if row is None else self.builder.gep(pointer, [self.builder.zext(row, ir.IntType(64))])

    def load(self, pointer: Any) -> Any:
        return self.builder.load(pointer, align=4)

    def add_product(self, pointer: Any, scalar: Any, vector: Any) -> None:
        one = self.builder.insert_element(self.vector(None), scalar, ir.IntType(32)(0))
        spread = self.builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), self.vector.count)(None))
        self.builder.store(self.builder.fadd(self.load(pointer), self.builder.fmul(spread, vector)), pointer, align=4)


@intrinsic
def gather(
    typing_context: Any, lanes: Any, start: Any, stop: Any, indices: Any, values: Any, weights: Any, out: Any
) -> Any:
    """out = sum of values[j] * weights[indices[j]], for j from start to stop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(context, builder, signature, arguments)
        indices, values, weights, out = code.arrays
        total = cgutils.alloca_once_value(builder, code.vector(None))
        with code.entries() as (j, _):
            ahead = builder.add(j, j.type(AHEAD))
            coming = code.element(indices, builder.select(builder.icmp_signed("<", ahead, code.stop), ahead, j))
            emit_prefetch(builder, code.lanes(weights, coming))
            code.add_product(total, code.element(values, j), code.load(code.lanes(weights, code.element(indices, j))))
        builder.store(code.load(total), code.lanes(out), align=4)
        return context.get_dummy_value()

    return types.void(lanes, types.int64, types.int64, indices, values, weights, out), generate


@intrinsic
def scatter(
    typing_context: Any,
    lanes: Any,
    start: Any,
    stop: Any,
    indices: Any,
    values: Any,
    weights: Any,
    step: Any,
    stretch: Any,
) -> Any:
    """weights[indices[j]] += values[j] * step * stretch[indices[j]], for those j. `stretch` may be None."""
    stretched = isinstance(stretch, types.Array)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(context, builder, signature, arguments)
        indices, values, weights, step, *stretch = code.arrays
        change = code.load(code.lanes(step))
        with code.entries() as (j, _):
            feature = code.element(indices, j)
            move = builder.fmul(change, code.load(code.lanes(stretch[0], feature))) if stretched else change
            code.add_product(code.lanes(weights, feature), code.element(values, j), move)
        return context.get_dummy_value()

    return types.void(lanes, types.int64, types.int64, indices, values, weights, step, stretch), generate
