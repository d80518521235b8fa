"""How kernels are compiled, and the machine instructions that they need and Numba lacks."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import event, types
from numba.extending import intrinsic, is_jitted

from wordprint.runtime import kernel_cache, progress


@cache
def _checksum(module: str) -> int:
    return zlib.crc32(Path(sys.modules[module].__file__ or "").read_bytes())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, keep the result on disk, and release the GIL. Kernels check no bounds: callers do."""
    # Numba notices a change only in the kernel's own file. Naming the cached code after the files of the steps that
    # it imports keeps an upgrade from running stale code.
    steps = {
        value.__module__ for value in function.__globals__.values() if is_jitted(value) or isinstance(value, _Step)
    }
    function.__qualname__ += f"_{sum(map(_checksum, steps - {function.__module__})):x}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    kernel_cache.keep_on_disk(compiled)
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A step of a kernel, which Python never calls."""
    return numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


def emit_prefetch(builder: Any, pointer: Any) -> None:
    address, word = builder.bitcast(pointer, ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    builder.call(builder.module.declare_intrinsic("llvm.prefetch", fnty=kind), [address, word(0), word(3), word(1)])


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading the element at a flat index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        emit_prefetch(builder, builder.gep(data, [arguments[1]]))
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@intrinsic
def first_of_eight(typing_context: Any, array: Any, start: Any, value: Any, within: Any) -> Any:
    """The first i below 8 for which the uint64 `x = array[start + i]` is 0 or has `x ^ value <= within`; or else 8.

    One vector instruction compares all eight, so there is no branch to mispredict.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        eight, data = ir.VectorType(ir.IntType(64), 8), context.make_array(array)(context, builder, arguments[0]).data
        held = builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), eight.as_pointer()), align=8)
        wanted, most = (_repeated(builder, each, 8) for each in arguments[2:])
        near = builder.icmp_unsigned("<=", builder.xor(held, wanted), most)
        flags = builder.bitcast(builder.or_(near, builder.icmp_unsigned("==", held, eight(None))), ir.IntType(8))
        return builder.zext(builder.cttz(flags, ir.IntType(1)(0)), ir.IntType(64))

    return types.uint64(array, types.uint64, types.uint64, types.uint64), generate


def _repeated(builder: Any, scalar: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(scalar.type, count)(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), count)(None))


_Step = type(prefetch)


class _FirstRunNotice(event.Listener):
    """Numba reports only real compilations, not loads from its cache."""

    said = False

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if self.said or not dispatcher.py_func.__module__.startswith("wordprint."):
            return
        self.said = True
        if dispatcher.stats.cache_path:
            progress.announce("Compiling for this machine. It takes some seconds, and is done only once.")
        else:
            kernel_cache.tell_not_kept()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
