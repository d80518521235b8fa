"""How kernels are compiled, and the one machine instruction that they need and Numba lacks."""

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
