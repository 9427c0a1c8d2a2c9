import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import islands
from tests.support import ALARM, COMMAND, islands_command


def test_learn_then_score():
    learned = islands_command("learn", ALARM, "--method", "ga", "--generations", 50, "--json")
    [folder] = Path("runs").iterdir()
    assert json.loads(learned.stdout) == json.loads((folder / "result.json").read_text())
    assert "Running in this process" in learned.stderr
    assert "generation 50, best -2" in learned.stderr
    scored = islands_command("score", ALARM, folder / "arcs.csv", "--json")
    assert json.loads(scored.stdout)["score"] == json.loads(learned.stdout)["score"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "absent.csv"], "There is no file absent.csv"),
        (["learn", ALARM, "--islands", 0], "islands should be greater than or equal to 1"),
        (["learn", ALARM, "--generation", 5], "--generations"),
        (["learn", ALARM, "--config", "absent.toml"], "Cannot read absent.toml"),
        (["learn", ALARM, "--require", "HR", "BPP"], "Did you mean 'BP'"),
        (["learn", ALARM, "--out", ALARM], "Cannot write in"),
        (["learn", ALARM, "--address", "127.0.0.1:1"], "No Ray answers at 127.0.0.1:1"),
        (["score", ALARM, "absent.csv"], "There is no file absent.csv"),
        (["submit", ALARM], "ray start --head"),
        (["resume", "."], "holds no run to resume"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(arguments, message):
    failed = islands_command(*arguments)
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (2, "", 1)
    assert message in failed.stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_writes_the_best_so_far(stop):
    command = [COMMAND, "learn", ALARM, "--aim=score", "--time-limit=250", "--out=out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("generation"))
        process.send_signal(stop)
        assert process.wait() == 130
    result = islands.Result.load("out")
    assert result.stop_reason == "interrupted"
    assert result.score == islands.score(ALARM, "out") > islands.score(ALARM, [])


def test_help_loads_nothing_heavy():
    program = (
        "import sys, driver.cli; driver.cli.islands.main(['--help'], standalone_mode=False);"
        "assert not {'numba', 'numpy', 'pydantic', 'ray'} & sys.modules.keys()"
    )
    assert "learn" in subprocess.check_output([sys.executable, "-c", program], text=True)
