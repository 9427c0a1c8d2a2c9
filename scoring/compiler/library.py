"""What numba writes a function's code into, in place of its own kind of library."""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import CodeLibrary
from numba.core.runtime import rtsys

from scoring.compiler.crew import Job

_ENVIRONMENT = "_ZN08NumbaEnv"  # the start of the name of a variable that numba sets for a kernel
_loaded: set[str] = set()  # the objects in this process, by name


class Code:
    """All that a caller needs of a function and its callees. Once `finished`, it pickles."""

    def __init__(self) -> None:
        self.texts: dict[str, None] = {}  # to be inlined; a set that keeps its order
        self.objects: dict[str, bytes | Job] = {}  # to be called, by name

    def finished(self) -> dict[str, bytes]:
        jobs = {name: job for name, job in self.objects.items() if isinstance(job, Job)}
        for job in reversed(jobs.values()):  # the crew begins at the other end
            job.do_unless_claimed()
        self.objects |= {name: job.result() for name, job in jobs.items()}
        return {name: code for name, code in self.objects.items() if isinstance(code, bytes)}


class Library(CodeLibrary):
    """`attributes` are LLVM's, for the function. A kernel has none."""

    def __init__(self, codegen: Any, attributes: tuple[str, ...], code: Code | None = None) -> None:
        super().__init__(codegen, "")
        self.code, self._finalized = code or Code(), code is not None
        self._attributes, self._exported = attributes, list[str]()

    def add_ir_module(self, module: Any) -> None:
        is_wrapper = bool(self._exported)  # by which Python calls a kernel; it comes second
        attributes = ("noinline", "optnone") if is_wrapper else self._attributes
        for function in module.functions:
            if function.blocks and not function.linkage:
                self._exported.append(function.name)
                function.attributes.update(attributes)
        if is_wrapper:
            self._exported += [name for name in module.globals if name.startswith(_ENVIRONMENT)]
        self.code.texts = {str(module): None} | self.code.texts

    def add_linking_library(self, library: Any) -> None:
        if isinstance(library, Library):
            self.code.texts |= library.code.texts
            self.code.objects |= library.code.objects
        elif library is not rtsys.library:  # one of numba's own functions, such as `min`
            self.code.texts[str(library._get_module_for_linking())] = None

    def finalize(self) -> None:
        self._finalized = True
        if "alwaysinline" in self._attributes:
            return
        target = {"opt": 3}
        self._codegen._customize_tm_options(target)
        job = Job(list(self.code.texts), self._exported, target)
        self.code.texts, self.code.objects[self._exported[0]] = {}, job
        if self._attributes:
            job.offer()

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        if self._attributes:
            return 0  # Python never calls a helper
        engine = self._codegen._engine._ee
        for own_name, code in self.code.finished().items():
            if own_name not in _loaded:
                engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                _loaded.add(own_name)
        return engine.get_function_address(name)

    @property
    def codegen(self) -> Any:
        """numba asks for it only to call `set_env`."""
        return self if self._attributes else self._codegen

    def set_env(self, _name: str, _environment: Any) -> None:
        """A helper has no use for one."""

    def get_llvm_str(self) -> str:
        raise NotImplementedError("To inspect a kernel, set ISLANDS_PLAIN_NUMBA=1.")

    get_function = get_asm_str = get_llvm_str
