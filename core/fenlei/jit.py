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


@cache
def _source_stamp(module: str) -> int:
    """A checksum of a module's source and of all the source of ours that it imports."""
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = re.findall(rb"^from (fenlei\S*) import", source, re.MULTILINE)
    return zlib.crc32(source + repr([_source_stamp(name.decode()) for name in imported]).encode())
