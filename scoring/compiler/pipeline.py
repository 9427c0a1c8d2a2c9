"""The steps from a Python function to LLVM's text, and the way round them for what is stored."""

import copy
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import typed_passes, untyped_passes
from numba.core.caching import NullCache
from numba.core.compiler import CompilerBase, compile_result
from numba.core.compiler_machinery import PassManager
from numba.core.environment import Environment
from numba.core.types.functions import BaseFunction

from scoring.compiler import store
from scoring.compiler.library import Library
from scoring.compiler.lowering import BriefLowering

# Those of numba's usual passes that kernels need. They have no closures, `with` or `raise`.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    BriefLowering,
    typed_passes.NoPythonBackend,
)
_unsaved: dict[str, Any] = {}  # numba's results for helpers that may still be with the crew
_CALL_TYPE, _call_types, _sizes = BaseFunction.get_call_type, dict[Any, Any](), dict[str, int]()


class QuickCompiler(CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("kernels")
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        context, attributes = self.state.targetctx, vars(func).get("llvm_attributes", ())
        name = store.name_for(func, self.state.args, context.codegen())
        if name in _unsaved:
            return _unsaved[name]._replace(metadata=None)  # which numba may write only once
        if attributes and (stored := store.read(name)):
            return _restored(stored, context, attributes)
        self.state.library = Library(context.codegen(), attributes)
        context.get_abi_sizeof = lambda kind: _size_of(kind, context.target_data)
        with _remembering_types():
            compiled = super().compile_extra(func)
        if attributes:
            _unsaved[name] = compiled
        return compiled


@contextmanager
def _remembering_types() -> Iterator[None]:
    """numba would work out the type of `a + b` afresh each time, by trying hundreds of rules."""

    def remembered(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        key = function, tuple(arguments), tuple(dict(keywords).items())
        if key not in _call_types:
            _call_types[key] = _CALL_TYPE(function, context, arguments, keywords)
        return _call_types[key]

    rules: Any = BaseFunction
    before, rules.get_call_type = rules.get_call_type, remembered
    try:
        yield  # under numba's lock, so no other function is compiled meanwhile
    finally:
        rules.get_call_type = before


def _size_of(kind: Any, target: Any) -> int:
    """LLVM would parse a module each time."""
    if str(kind) not in _sizes:
        _sizes[str(kind)] = kind.get_abi_size(target)
    return _sizes[str(kind)]


class KernelCache(NullCache):
    """numba gets ready to compile before it looks in its own cache, which takes half a second."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        name = store.name_for(self._function, sig, target_context.codegen())
        if not (stored := store.read(name)):
            return None
        store.in_use[name] = stored
        return _restored(stored, target_context, ())

    def save_overload(self, sig: Any, cres: Any) -> None:
        name = store.name_for(self._function, sig, cres.codegen)
        store.in_use[name] = _stored(cres)
        store.write({helper: _stored(compiled) for helper, compiled in _unsaved.items()})
        store.write({name: store.in_use[name]})
        _unsaved.clear()


def _stored(compiled: Any) -> bytes:
    description, code = copy.copy(compiled.fndesc), compiled.library.code
    description.typemap = description.calltypes = None
    code.finished()
    return pickle.dumps((description, compiled.signature, code))


def _restored(stored: bytes, context: Any, attributes: tuple[str, ...]) -> Any:
    description, signature, code = pickle.loads(stored)
    library = Library(context.codegen(), attributes, code)
    environment = Environment.from_fndesc(description)
    entry = context.get_executable(library, description, environment)
    if attributes:  # numba does this for a kernel
        context.insert_user_function(entry, description, [library])
    return compile_result(
        typing_context=context.typing_context,
        target_context=context,
        entry_point=entry,
        signature=signature,
        objectmode=False,
        lifted=(),
        library=library,
        fndesc=description,
        environment=environment,
    )
