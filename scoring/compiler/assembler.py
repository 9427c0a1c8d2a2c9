"""From LLVM's text to machine code. Run as a program, it does so for the process that started it.

It imports only llvmlite, so that such a program is ready in a tenth of a second.
"""

import pickle
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from llvmlite import binding as llvm

# No array of a kernel has a count of references, since none was allocated by numba.
_NO_COUNTING = """
define void @NRT_incref(ptr %array) alwaysinline { ret void }
define void @NRT_decref(ptr %array) alwaysinline { ret void }
"""


def assemble(texts: Sequence[str], exported: Collection[str], target: dict[str, Any]) -> bytes:
    """An object file in which only the `exported` names can be seen."""
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**target)
    context = llvm.create_context()
    module, *others = (llvm.parse_assembly(text, context) for text in (*texts, _NO_COUNTING))
    for other in others:
        for definition in _definitions(other):
            if definition.linkage in (llvm.Linkage.external, llvm.Linkage.linkonce_odr):
                definition.linkage = "weak_odr"  # two texts may have it
        other.data_layout = module.data_layout
        module.link_in(other)
    for definition in _definitions(module):
        if definition.name not in exported:
            definition.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)


def _definitions(module: Any) -> list[Any]:
    return [
        each for each in (*module.functions, *module.global_variables) if not each.is_declaration
    ]


def _serve() -> None:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    with suppress(EOFError):
        while True:
            pickle.dump(assemble(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
