"""The decorators that compile kernels.

Kernels run without numba's runtime: they allocate nothing, so their memory is what the caller
passes in, and no call pays for reference counting. Under NUMBA_DISABLE_JIT=1 they are plain Python.
"""

import functools
import math
import mmap
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core import event
from numba.extending import overload, register_jitable
from numpy.typing import DTypeLike, NDArray

from scoring.sources import sources_digest

Array = NDArray[Any]
Record = Any  # one element of a structured array: mutable scalars that a kernel can update
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # numba's int() never widens
F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

TESTED_NUMBA = {(0, 68)}  # on any other version, kernels are compiled in numba's plain way
QUICK_COMPILER = numba.version_info.short in TESTED_NUMBA and not os.getenv("ISLANDS_PLAIN_NUMBA")
INTERPRETED = bool(numba.config.DISABLE_JIT)

_HUGE_PAGES_FROM = 4 << 20  # bytes
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
if QUICK_COMPILER:
    from scoring.compiler import store
    from scoring.compiler.pipeline import KernelCache, QuickCompiler

    OPTIONS["pipeline_class"] = QuickCompiler
UNCACHED: set[str] = set()  # the modules whose kernels every process has to compile again


def kernel(function: F) -> F:
    """An entry point: called from Python, releases the GIL, and is cached on disk."""
    if INTERPRETED:
        return cast(F, np.errstate(all="ignore")(function))  # hashes overflow on purpose
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    if QUICK_COMPILER:
        compiled._cache = KernelCache(function)
        is_kept = store.folder() is not None
    else:
        is_kept = _use_plain_cache(compiled)
    if not is_kept:
        UNCACHED.add(function.__module__)
    return cast(F, compiled)


def _use_plain_cache(compiled: Any) -> bool:
    """False if numba has found no folder that it may write in.

    It names a file after the function, and has no lock. So the name must tell apart the sources,
    the ways of compiling, and any unlike processors that share the folder.
    """
    processor = llvm.get_host_cpu_name() + llvm.get_host_cpu_features().flatten()
    way = zlib.crc32(f"{processor} {numba.config.BOUNDSCHECK}".encode())
    compiled.py_func.__qualname__ += f"_{sources_digest(compiled.py_func.__module__)}_{way:08x}"
    try:
        compiled.enable_caching()
    except RuntimeError:
        return False
    return True


def helper(function: F) -> F:
    """For kernels to call. It has no Python entry, which would double the time to compile.

    Left to itself, LLVM would merge all helpers into one vast function and unroll every loop.
    """
    return _register(function, ("noinline", "optsize"))


def vectorised(function: F) -> F:
    """A helper whose loops are long and simple enough to gain from vector instructions."""
    return _register(function, ("noinline",))


def inline(function: F) -> F:
    """A helper that is too small, or too hot, to be worth a call."""
    return _register(function, ("alwaysinline",))


def view(function: F) -> F:
    """An inline helper that returns a slice, which numba allows only with its runtime on."""
    return _register(function, ("alwaysinline",), _nrt=True)


def per_kind(stub: Callable[..., T]) -> "functools._SingleDispatchCallable[T]":
    """A helper that has one implementation for each class of its first argument, a named tuple.

    Add one with `@name.register(TheClass)` above its own decorator.
    """
    generic = functools.singledispatch(stub)

    @overload(generic, jit_options=OPTIONS, strict=False)
    def choose(*types: Any) -> Any:
        return generic.dispatch(types[0].instance_class)

    return generic


def compiled_as(instructions: Any) -> Callable[[F], F]:
    """An inline helper that kernels replace by an `intrinsic`, which writes LLVM instructions.

    The function's own body says the same in numpy, and runs only with the compiler off.
    """
    return lambda function: function if INTERPRETED else instructions


def _register(function: F, llvm_attributes: tuple[str, ...], **options: bool) -> F:
    # Only the quick compiler reads these. numba's own forceinline would spread to the callees.
    vars(function)["llvm_attributes"] = llvm_attributes
    return cast(F, register_jitable(**OPTIONS | options)(function))


@contextmanager
def announcing_compilation(announce: Callable[[int], object]) -> Iterator[None]:
    """If a kernel is not in the cache on disk, `announce` hears the number of each function."""

    class Announcer(event.Listener):
        count = 0

        def on_start(self, _event: Any) -> None:
            self.count += 1
            announce(self.count)

        def on_end(self, _event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


def compiled_here() -> dict[str, bytes]:
    """The kernels that this process has loaded, for another to `use_compiled`."""
    return dict(store.in_use) if QUICK_COMPILER else {}


def use_compiled(kernels: dict[str, bytes]) -> None:
    """Those for other sources or another kind of processor have other names, and are never used."""
    if QUICK_COMPILER:
        store.in_use.update(kernels)


def frozen(array: Array) -> Array:
    """Mark read-only, as Ray delivers arrays, so that one compilation serves both hosts."""
    array.flags.writeable = False
    return array


def sparse_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros for a large array that fills slowly and here and there.

    numpy would ask for huge pages, so that the first few writes had the system clear all of it.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _HUGE_PAGES_FROM:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)


def new_record(**fields: Any) -> Record:
    """A record with these fields and first values; floats and 64-bit integers."""
    layout = [(name, type(value)) for name, value in fields.items()]
    return np.array([tuple(fields.values())], layout)[0]
