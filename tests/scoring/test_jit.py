"""The compile cache, and that every way of running the kernels finds the same networks."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from scoring.jit import QUICK_COMPILER
from tests.support import COMMAND, ROOT


@pytest.mark.parametrize(
    ("imports", "value", "source"),
    [
        ("from toy.inner import inner", "inner()", "@helper\ndef inner(): return {}"),
        ("from toy.inner import (\n    N,\n)", "N", "N = {}"),
        ("from . import middle", "middle.N", "N = {}"),
    ],
    ids=["helper", "constant", "constant passed on"],
)
def test_an_edit_in_another_file_recompiles_a_kernel(tmp_path, monkeypatch, imports, value, source):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")  # the checkout's may have it from an earlier run
    (package := tmp_path / "toy").mkdir()
    (package / "__init__.py").touch()
    (package / "middle.py").write_text("from toy.inner import N\n")
    (package / "outer.py").write_text(
        f"from scoring.jit import kernel\n{imports}\n@kernel\ndef outer(): return {value}\n"
    )
    program = "from toy.outer import outer; print(outer(), len(outer.stats.cache_hits))"

    def run(number):
        (package / "inner.py").write_text(
            f"from scoring.jit import helper\n{source.format(number)}"
        )
        (package / "unrelated.py").write_text(f"# {os.urandom(8).hex()}")
        return subprocess.check_output([sys.executable, "-B", "-c", program], text=True).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


TOY = """
from typing import NamedTuple
import numpy as np
from scoring.bundles import bundle
from scoring.jit import helper, kernel, new_record

@bundle
class Inner(NamedTuple):
    flag: bool
    cells: np.ndarray
    tally: object

@bundle
class Outer(NamedTuple):
    scale: float
    inner: Inner

@helper
def corner(inner):
    inner.tally["calls"] += 1
    inner.cells[0, -1] = 7
    return inner.cells[-1, -2] if inner.flag else 0

@kernel
def scaled(outer):
    return outer.scale * corner(outer.inner)

def run():
    inner = Inner(True, np.arange(6).reshape(2, 3), new_record(calls=0))
    print(scaled(Outer(0.5, inner)), inner.cells[0, 2], inner.tally["calls"])
    print(len(scaled.stats.cache_hits))
"""


def run_toy(before=""):
    if not Path("toy.py").exists():  # numba's own cache goes by its time
        Path("toy.py").write_text(TOY)
    command = [sys.executable, "-B", "-c", f"{before}import toy; toy.run()"]
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    return subprocess.check_output(command, text=True, env=environment).split()


def test_a_kernel_reads_and_writes_through_bundles_and_is_then_cached():
    assert [run_toy(), run_toy()] == [["2.0", "7", "1", "0"], ["2.0", "7", "1", "1"]]


@pytest.mark.skipif(not QUICK_COMPILER, reason="numba's own cache is in use")
def test_a_damaged_file_in_the_cache_is_compiled_again():
    first = run_toy()
    files = list(Path("cache").rglob("*.code"))
    for file in files:
        file.write_bytes(file.read_bytes()[:-100])
    assert (len(files), run_toy(), run_toy()[-1]) == (2, first, "1")


@pytest.mark.parametrize("python", ["missing", "/bin/false"])
def test_it_compiles_by_itself_if_no_other_process_will_start(python):
    assert run_toy(f"import sys; sys.executable = {python!r}; ")[:3] == ["2.0", "7", "1"]


@pytest.mark.slow
def test_after_the_command_that_compiles_ahead_no_default_run_compiles():
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONPATH": str(ROOT)}
    subprocess.run([COMMAND, "compile"], env=environment, check=True)
    program = """
import sys, islands
from scoring.jit import announcing_compilation
from tests.support import ALARM, VISITS, blanked, linear_frame, random_frame

mixed, compiled = linear_frame(0, 20, discrete=5), []
with announcing_compilation(compiled.append):
    for table in ALARM, VISITS, blanked(random_frame(0, 6, 300), 0.1), linear_frame(0, 20), mixed:
        islands.learn(table, address="none")
    islands.learn(mixed, address="none", hidden_causes=True)
sys.exit(len(compiled))
"""
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


SEARCHES = """
import json, sys
import islands
from tests.support import blanked, briefly, linear_frame, outcome, random_frame

frame, found = random_frame(0, 7, 120), []
for method in sys.argv[1:]:
    own = briefly(method, 3, islands=2, population=6, migration_interval=1, stall_generations=1)
    found.append(islands.learn(frame, address="none", **own))
    found.append(islands.learn(blanked(frame, 0.01), address="none", score="bdeu", **own))
mixed, own = linear_frame(0, 5, 40, discrete=2), briefly("memetic", 1, islands=1)
found.append(islands.learn(mixed, address="none", numbers="continuous", **own))
print(json.dumps(list(map(outcome, found))))
"""


def searches(*methods, before="", **environment):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", before + SEARCHES, *methods]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | environment))


@pytest.mark.slow
def test_with_the_compiler_off_every_method_finds_the_same_networks():
    methods = "memetic", "ga-hn", "ga-am", "ga-ar", "speciated", "k2-t", "gs", "ges", "pc"
    assert searches(*methods, NUMBA_DISABLE_JIT="1") == searches(*methods)


@pytest.mark.slow
def test_an_untested_numba_takes_the_plain_path_to_the_same_networks():
    pretend = (
        "import numba, sys; numba.version_info = numba.version_info._replace(short=(0, 999))\n"
        "sys.modules['scoring.compiler'] = None  # so that importing it would fail\n"
    )
    usual = searches("memetic", "ga-hn")
    assert searches("memetic", "ga-hn", before=pretend) == usual
    forbid = "import sys; sys.modules['scoring.compiler'] = None\n"
    assert searches("memetic", "ga-hn", before=forbid, ISLANDS_PLAIN_NUMBA="1") == usual
