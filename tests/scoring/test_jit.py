import subprocess
import sys


def test_editing_a_helper_recompiles_its_caller_in_another_file(tmp_path):
    package = tmp_path / "toy"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "outer.py").write_text(
        "from scoring.jit import kernel\nfrom toy.inner import inner\n"
        "@kernel\ndef outer(): return inner()\n"
    )
    program = "from toy.outer import outer; print(outer(), len(outer.stats.cache_hits))"

    def run(value):
        source = f"from scoring.jit import helper\n@helper\ndef inner(): return {value}\n"
        (package / "inner.py").write_text(source)
        return subprocess.check_output([sys.executable, "-B", "-c", program], text=True).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
