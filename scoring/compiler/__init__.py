"""A quicker way through numba, for the first run and for the start of every later one.

numba optimises and assembles each function together with all that it calls, level upon level, and
on one core. Here numba only writes each function as LLVM's text (`pipeline.py`). Each is then
assembled once (`library.py`), by other processes while numba writes the next (`assembler.py`), and
is kept for every kernel that calls it (`store.py`).

This rests on numba's internals, so `jit.py` uses it only on the versions in `TESTED_NUMBA`.
To add a version there, run the whole test suite on it.
"""
