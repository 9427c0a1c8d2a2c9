"""The decorators that compile kernels.

Kernels run without numba's runtime: they allocate nothing, so their memory is what the caller
passes in, and no call pays for reference counting.
"""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any  # one element of a structured array: mutable scalars that a kernel can update
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # numba's int() never widens
F = TypeVar("F", bound=Callable[..., Any])


class _LinkOnlyLibrary(JITCodeLibrary):
    """numba optimises and assembles each function with all its callees, level upon level.

    A helper only ever runs as part of a kernel, so leaving both to the kernel halves the time.
    """

    attributes: tuple[str, ...] = ()

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and not function.attributes:
                function.attributes.update(self.attributes)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:  # numba spends as long on those
                manager, builder = self._codegen._function_pass_manager()
                manager.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy that kernels link
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM emits no code for these
        super()._finalize_final_module()


class _HelperCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__name__)
        self.state.library.attributes = vars(func)["llvm_attributes"]
        return super().compile_extra(func)


_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """An entry point: called from Python, releases the GIL, and is cached on disk."""
    # numba names the cache file after the function, and would not notice an edit to a callee.
    function.__qualname__ += "_" + _kernel_sources_digest(function.__module__.partition(".")[0])
    return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))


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


def _register(function: F, llvm_attributes: tuple[str, ...], **options: bool) -> F:
    # Not numba's own forceinline, which the function's callees would inherit.
    vars(function)["llvm_attributes"] = llvm_attributes
    return cast(F, register_jitable(pipeline_class=_HelperCompiler, **_OPTIONS | options)(function))


@contextmanager
def announcing_compilation(announce: Callable[[], object]) -> Iterator[None]:
    """Calls `announce`, once, if a kernel turns out not to be in the cache on disk."""

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _event: Any) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


def frozen(array: Array) -> Array:
    """Mark read-only, as Ray delivers arrays, so that one compilation serves both hosts."""
    array.flags.writeable = False
    return array


def new_record(**fields: Any) -> Record:
    """A record with these fields and first values; floats and 64-bit integers."""
    layout = [(name, type(value)) for name, value in fields.items()]
    return np.array([tuple(fields.values())], layout)[0]


@cache
def _kernel_sources_digest(package: str) -> str:
    digest = hashlib.sha256()
    for name in sorted({package, "scoring"}):
        for path in sorted(Path(sys.modules[name].__path__[0]).rglob("*.py")):
            source = path.read_bytes()
            if re.search(rb"@(kernel|helper|vectorised|inline|intrinsic)|import numba", source):
                digest.update(source)
    return digest.hexdigest()[:12]
