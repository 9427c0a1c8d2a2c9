"""Each call to storage fails in turn. A folder always holds one whole result, old or new."""

import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import islands
from islands.cluster import store
from islands.cluster.running_job import RunningJob
from islands.result.files import RESULT_FILES, format_files
from islands.runs.folder import run_files
from islands.runs.plan import plan_run
from tests.storage.support import FailingDisk
from tests.support import outcome

pytestmark = pytest.mark.slow
FRAME = islands.load("asia").sample(2000)
OLD = {"method": "ga", "generations": 1, "population": 6, "ensemble": 2}
NEW = {"method": "ga", "generations": 20, "seed": 1}


@pytest.fixture
def disk(monkeypatch):
    failing = FailingDisk()
    monkeypatch.setattr("pyarrow.fs.LocalFileSystem", lambda: failing)
    monkeypatch.setattr("islands.storage.retries._OUTAGE_PAUSE", 0)
    return failing


def each_failure(disk, action, for_good=True):
    """Do the action on a fresh copy of `before`, once for each call that it makes, and yield."""

    def attempt(*failure):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("before", "out")
        disk.fail(*failure)
        try:
            action()
        except islands.StorageError as error:
            return error
        finally:
            attempt.calls = disk.calls
            disk.fail(None)

    assert attempt(None) is None
    chance = random.Random(0)
    for call in range(attempt.calls):
        lengths = [2, 3, 8, *[10**6] * 3 * for_good]  # one failure alone is simply tried again
        yield attempt(call, call + chance.choice(lengths), chance.random() < 0.5)


def held(folder, old, new):
    """Which of the two the folder holds. Other programs must never see files of both."""
    loaded = islands.Result.load(folder)
    [result] = (each for each in (old, new) if outcome(each) == outcome(loaded))
    assert (loaded.ensemble, loaded.network) == (result.ensemble, result.network)
    assert islands.load(folder) == (result.ensemble or result.network)
    plain = {name for name in RESULT_FILES if Path(folder, name).exists()}
    if "result.json" in plain:
        assert plain in [{*format_files(each), "report.html"} for each in (old, new)]
    untimed = plain & {"arcs.csv", "network.json", "optima.json", "ensemble.json"}
    seen = {name: Path(folder, name).read_bytes() for name in untimed}
    assert any(seen.items() <= format_files(each).items() for each in (old, new))
    return result


def test_learning_over_an_earlier_run(disk):
    old, new = islands.learn(FRAME, out="before", **OLD), islands.learn(FRAME, **NEW)
    assert old.arcs != new.arcs
    ends = set()
    for error in each_failure(disk, lambda: islands.learn(FRAME, out="out", overwrite=True, **NEW)):
        result = held("out", old, new)
        ends.add((result is new, bool(error)))
        assert outcome(getattr(error, "result", None) or new) == outcome(new)
        allowed = [outcome(new)] if result is new else [outcome(old), outcome(new)]
        assert outcome(islands.resume("out", data=FRAME)) in allowed
        assert {path.name for path in Path("out").iterdir()} <= {*RESULT_FILES, "resume"}
    assert ends == {(False, True), (True, True), (True, False)}


def test_resuming(disk):
    old = islands.learn(FRAME, out="before", **OLD)
    new = islands.learn(FRAME, **OLD | {"generations": 20})
    assert old.arcs != new.arcs
    for error in each_failure(disk, lambda: islands.resume("out", data=FRAME, generations=20)):
        assert held("out", old, new) is new or error
        assert outcome(islands.resume("out", data=FRAME, generations=20)) == outcome(new)


def test_resuming_a_job(disk, monkeypatch):
    """The job runs in this process, without its actor. test_outages has Ray."""
    monkeypatch.setattr("islands.cluster.capacity.head_has_cpus", lambda: True)

    def run_actor():
        (running := RunningJob(job, "family")).run(restarted=False)
        assert not running.progress().done or running.is_stored()

    def resume():
        store.reopen(job, {"generations": 20}, files)
        run_actor()

    monkeypatch.setenv("ISLANDS_STORE", "before")
    store.create(job := store.new_job_id(), None, files := run_files(plan_run(FRAME, None, OLD)))
    run_actor()
    old = islands.Result.load(f"before/{job}")
    new = islands.learn(FRAME, **OLD | {"generations": 20})
    monkeypatch.setenv("ISLANDS_STORE", "out")
    for error in each_failure(disk, resume, for_good=False):
        finished = not error and store.read_status(job).state == "finished"
        assert held(f"out/{job}", old, new) is new or not finished


def test_a_job_that_cannot_be_created_leaves_no_table_unlisted(disk, monkeypatch):
    monkeypatch.setenv("ISLANDS_STORE", "jobs")
    files = run_files(plan_run(FRAME, None, OLD))
    for call in range(12):
        disk.fail(call, call + 4)
        with suppress(islands.SaveError):
            store.create(store.new_job_id(), "elsewhere", files)
        disk.fail(None)
        for job in store.job_ids():
            store.delete(job)
        assert not list(Path().rglob("*table*"))
