"""Shortcuts through numba, which halve the time of the first run, and shorten every later start.

They override numba's internals, so `jit.py` imports them only on the versions in `TESTED_NUMBA`.
To add a version there, run the whole test suite on it.
"""

from collections.abc import Callable
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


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


class HelperCompiler(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), func.__name__)
        self.state.library.attributes = vars(func)["llvm_attributes"]
        return super().compile_extra(func)


class QuickCache(FunctionCache):
    """numba gets ready to compile before it looks in its cache, which takes half a second.

    Kernels need none of that, as they run without its runtime.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
