"""How kernels are compiled.

A kernel allocates nothing: its caller hands it the arrays to fill. That lets Numba leave out
reference counting, which would otherwise cost more than the work in the tightest loops.
"""

import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

Result = TypeVar("Result")

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """A function that Python calls on a whole batch. It is cached on disk and releases the GIL."""
    # Numba's cache notices neither an edited callee in another file nor that bounds checks were
    # switched on, but it does name its files after the function.
    checked = "_checked" if numba.config.BOUNDSCHECK else ""  # type: ignore[attr-defined]
    function.__qualname__ += f"_{_source_stamp(function.__module__):08x}{checked}"
    return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)  # type: ignore[no-any-return]


def inline(function: Callable[..., Result]) -> Callable[..., Result]:
    """A function that only kernels call."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}
    return numba.njit(**options)(function)  # type: ignore[no-any-return]


def instruction(typing_function: Callable[..., Any]) -> Callable[..., None]:
    """An operation that Numba has no name for, given as the instructions to emit."""
    return intrinsic(typing_function)


@instruction
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Starts loading array[row] into the cache, without waiting for it. Any row is safe."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        struct = context.make_array(array)(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(struct.strides, 0))
        address = builder.gep(builder.bitcast(struct.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        read, keep, data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, read, keep, data])

    return numba.void(array, numba.intp), generate


def _source_stamp(module: str) -> int:
    """A checksum of a module's source and of all the source of ours that it imports."""
    modules = [module]
    for name in modules:
        modules += [imported for imported in _read_module(name)[1] if imported not in modules]
    return zlib.crc32(repr([_read_module(name)[0] for name in modules]).encode())


@cache
def _read_module(name: str) -> tuple[int, list[str]]:
    source = Path(str(sys.modules[name].__file__)).read_text(encoding="utf-8")
    return zlib.crc32(source.encode()), re.findall(r"^from (fenlei\S*) import", source, re.MULTILINE)
