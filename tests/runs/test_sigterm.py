"""SIGTERM ends a program that is learning, but only once its result is saved."""

import signal
import subprocess
import sys

import pytest

import islands
from islands.cluster import store
from tests.support import ALARM

pytestmark = pytest.mark.slow

PROGRAM = """
import signal, islands
DATA, sent = {data!r}, []
def terminate(progress):
    if {when} and not sent:
        sent.append(progress)
        signal.raise_signal(signal.SIGTERM)
options = dict(time_limit=250, on_progress=terminate)
{call}
print("carried on")
"""
LEARN = 'islands.learn(DATA, out="out", address="none", **options)'


def terminated(call, when="progress.generation"):
    program = PROGRAM.format(data=str(ALARM), call=call, when=when)
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


@pytest.mark.parametrize("call", [LEARN, 'islands.resume("out", address="none", **options)'])
def test_the_result_is_saved_and_then_the_program_ends(call):
    if "resume" in call:
        islands.learn(ALARM, out="out", address="none", generations=1)
    ended = terminated(call, "progress.generation > 100")
    assert (ended.returncode, ended.stdout) == (-signal.SIGTERM, "")
    assert islands.Result.load("out").stop_reason == "interrupted"


def test_before_the_search_it_is_no_ctrl_c_that_the_program_could_catch():
    call = f"try: {LEARN}\nexcept KeyboardInterrupt: pass"
    ended = terminated(call, 'progress.stage == "loading the kernels"')
    assert (ended.returncode, ended.stdout) == (-signal.SIGTERM, "")


def test_a_result_that_cannot_be_saved_is_told_of():
    call = f"""
def refuse(*_): raise islands.SaveError("The disk is full.")
import islands.runs.folder
islands.runs.folder.RunFolder.keep_result = refuse
{LEARN}"""
    ended = terminated(call)
    assert ended.returncode == -signal.SIGTERM
    assert "The disk is full." in ended.stderr


@pytest.mark.parametrize("handler", ["signal.default_int_handler", "lambda *_: None"])
def test_a_program_with_its_own_handler_decides_for_itself(handler):
    call = f"signal.signal(signal.SIGTERM, {handler})\noptions['generations'] = 200\n{LEARN}"
    assert terminated(call).stdout == "carried on\n"


@pytest.mark.ray
@pytest.mark.parametrize("out", ["out", None])
def test_on_ray_the_job_is_cleared_away_first(out):
    before = store.job_ids()
    ended = terminated(f'islands.learn(DATA, out={out!r}, address="local", islands=2, **options)')
    assert (ended.returncode, ended.stdout) == (-signal.SIGTERM, "")
    assert store.job_ids() == before
    if out:
        assert islands.Result.load(out).stop_reason == "interrupted"
