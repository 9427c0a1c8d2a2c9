"""Whatever a run does, the result that its folder held is replaced only by a whole, better one."""

import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import islands
from islands.storage.folder import Folder
from tests.support import ALARM, COMMAND, blanked, outcome, wait_for


def contents(folder):
    return {p: p.read_bytes() for p in Path(folder).rglob("*") if p.is_file() and p.name != "lock"}


def test_a_run_that_fails_leaves_the_one_that_it_was_to_replace():
    earlier = islands.learn(ALARM, generations=5, out="out")
    before = contents("out")
    with pytest.raises(islands.InputError, match="chromosomes"):
        islands.learn(ALARM, out="out", overwrite=True, method="speciated", population=50_000)
    assert contents("out") == before
    assert outcome(islands.resume("out")) == outcome(earlier)


@pytest.mark.slow
def test_a_killed_replacement_leaves_the_earlier_result_and_can_be_resumed():
    earlier = islands.learn(ALARM, method="gs", out="out")
    flags = ["--method=ga", "--time-limit=250", "--checkpoint-every=0.1", "--overwrite"]
    with subprocess.Popen([COMMAND, "learn", ALARM, *flags, "--out=out"]) as process:
        wait_for(lambda: list(Path("out").rglob("checkpoint-*")))
        process.kill()
    assert islands.Result.load("out") == earlier
    assert islands.resume("out", generations=1) == islands.Result.load("out")
    assert islands.Result.load("out").method == islands.resume("out").method == "ga"


@pytest.mark.parametrize(("share", "method"), [(0, "gs"), (0.05, "memetic")])
def test_a_resumed_run_never_gets_worse(alarm, caplog, share, method):
    earlier = islands.learn(rows := blanked(alarm, share), method=method, out="out")
    for checkpoint in Path("out").rglob("checkpoint-*"):
        checkpoint.unlink()
    assert (
        islands.resume("out", data=rows, time_limit=1e-6) == earlier == islands.Result.load("out")
    )
    assert "so it stays" in caplog.text


def test_another_runs_result_is_not_taken_for_a_better_one():
    ours = islands.learn(ALARM, method="ga", generations=2, out="out")
    islands.learn(ALARM, method="gs").save("out")
    assert outcome(islands.resume("out")) == outcome(ours)


@pytest.mark.parametrize("method", ["memetic", "ga-hn", "speciated"])
def test_resuming_with_fewer_generations_reports_those_that_were_run(method):
    earlier = islands.learn(ALARM, method=method, generations=50, out="out")
    assert outcome(islands.resume("out", generations=10)) == outcome(earlier)


def test_a_result_is_saved_even_if_its_report_fails(monkeypatch):
    result = islands.learn(ALARM, method="mwst")
    monkeypatch.setattr(islands.Result, "report", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        result.save("out")
    assert islands.Result.load("out") == result


def test_a_reader_sees_one_whole_result_while_another_process_writes(monkeypatch):
    results = [islands.learn(ALARM, method=method) for method in ("mwst", "gs")]
    monkeypatch.setattr(islands.Result, "report", lambda _: "")
    results[0].save("out")
    done = threading.Event()

    def write():
        while not done.wait(0.005):
            results.reverse()
            results[0].save("out")

    known = list(results)
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        try:
            assert all(islands.Result.load("out") in known for _ in range(100))
        finally:
            done.set()
    writing.result()


def test_an_empty_name_is_no_folder():
    for write in (lambda: islands.learn(ALARM, out=""), lambda: islands.Result.load("")):
        with pytest.raises(islands.InputError, match="name is empty"):
            write()


def test_a_plan_cannot_reach_outside_its_folder():
    Path("mine.txt").write_text("mine")
    Folder("out/.incoming").write("plan.json", b'{"deletions": ["../mine.txt"], "moves": {}}')
    with pytest.raises(islands.InputError, match="damaged"):
        islands.learn(ALARM, out="out")
    assert Path("mine.txt").exists()


@pytest.mark.slow
def test_sigterm_to_a_program_keeps_the_best_network():
    options = {"time_limit": 250, "out": "out", "checkpoint_every": 0.1}
    program = f"import islands; islands.learn({str(ALARM)!r}, **{options})"
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        wait_for(lambda: list(Path("out").rglob("checkpoint-*")))
        process.send_signal(signal.SIGTERM)
    assert islands.Result.load("out").stop_reason == "interrupted"


def test_what_is_written_to_s3_can_be_read_from_there(s3, cli):
    result = islands.learn(ALARM, generations=5, out=s3.uri("run"))
    assert islands.Result.load(s3.uri("run")) == result
    assert islands.load(s3.uri("run")) == islands.load(s3.uri("run/network.json")) == result.network
    assert islands.plot(s3.uri("run")) == islands.plot(result)
    result.save("here")
    assert cli("query", s3.uri("run"), "--target=BP") == cli("query", "here", "--target=BP")
    result.network.save(s3.uri("net.bif"))
    assert islands.load(s3.uri("net.bif")).arcs == result.arcs
    with pytest.raises(islands.InputError, match="no network"):
        islands.load(s3.uri("nothing"))
    later = islands.learn(ALARM, generations=5, seed=1, out=s3.uri("run"), overwrite=True)
    assert outcome(islands.resume(s3.uri("run"))) == outcome(later)


def test_a_role_that_is_limited_to_a_prefix_can_write_there_and_is_refused_once_elsewhere(s3):
    s3.allow_only("mine/")
    result = islands.learn(ALARM, generations=5, out=s3.uri("mine/run"))
    assert outcome(islands.resume(s3.uri("mine/run"))) == outcome(result)
    assert s3.refusals == 0
    for attempt in result.save, result.network.save:
        with pytest.raises(islands.StorageError, match="ACCESS_DENIED") as refusal:
            attempt(s3.uri("theirs/n.json"))
        assert not refusal.value.may_pass
    assert s3.refusals == 2


@pytest.mark.slow
def test_learning_outlasts_an_outage_at_a_checkpoint_and_another_at_its_end(s3, caplog):
    seen, ending = [], threading.Event()

    def watch(progress):
        seen.append(progress)
        if ending.is_set() and not progress.done:
            ending.clear()
            raise KeyboardInterrupt

    def learn():
        options = {"time_limit": 250, "checkpoint_every": 0.2, "on_progress": watch}
        return islands.learn(ALARM, out=s3.uri("run"), **options)

    with ThreadPoolExecutor(1) as thread:
        learning = thread.submit(learn)
        wait_for(lambda: seen and seen[-1].checkpoints)
        with s3.away():
            wait_for(lambda: "The search goes on" in seen[-1].message)
            ending.set()
            wait_for(lambda: "Trying again" in caplog.text)
        assert learning.result() == islands.Result.load(s3.uri("run"))


def test_a_full_disk_that_strikes_half_way_leaves_the_old_files(monkeypatch):
    islands.learn(ALARM, method="ga", generations=2, out="out")
    shutil.rmtree("out/resume")
    before, write = contents("out"), Folder.write

    def fill_up(folder, name, content):
        if name == "result.json":
            raise islands.SaveError("No space left on device")
        write(folder, name, content)

    monkeypatch.setattr(Folder, "write", fill_up)
    with pytest.raises(islands.SaveError):
        islands.learn(ALARM, method="gs").save("out")
    assert contents("out") == before
