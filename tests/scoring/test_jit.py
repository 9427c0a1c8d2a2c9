"""The compile cache, and that every way of running the kernels finds the same networks."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.parametrize(
    ("imports", "value", "source"),
    [
        ("from toy.inner import inner", "inner()", "@helper\ndef inner(): return {}"),
        ("from toy.inner import (\n    N,\n)", "N", "N = {}"),
        ("from . import middle", "middle.N", "N = {}"),
    ],
    ids=["helper", "constant", "constant passed on"],
)
def test_an_edit_in_another_file_recompiles_a_kernel(tmp_path, imports, value, source):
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
        "sys.modules['scoring.quick_compiler'] = None  # so that importing it would fail\n"
    )
    usual = searches("memetic", "ga-hn")
    assert searches("memetic", "ga-hn", before=pretend) == usual
    forbid = "import sys; sys.modules['scoring.quick_compiler'] = None\n"
    assert searches("memetic", "ga-hn", before=forbid, ISLANDS_PLAIN_NUMBA="1") == usual
