"""Saving and resuming, in process."""

import json
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import islands
from islands.storage import packing
from tests.support import (
    ALARM,
    COMMAND,
    EVOLUTIONARY,
    ISLAND_METHODS,
    assert_as_if_undisturbed,
    islands_command,
    outcome,
    stop_at,
    wait_for,
)


def checkpoints(folder="out"):
    return sorted(Path(folder, "resume").glob("checkpoint-*"))


def small_run(data=ALARM, **options):
    settings = {"method": "ga", "generations": 60, "checkpoint_every": 0, "out": "out"}
    return islands.learn(data, **settings | options)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("method", ISLAND_METHODS)
def test_a_killed_run_resumes_exactly(method, stop):
    flags = [f"--method={method}", "--islands=3", "--time-limit=250", "--checkpoint-every=0.3"]
    with subprocess.Popen([COMMAND, "learn", ALARM, *flags, "--out=out"]) as process:
        wait_for(lambda: len(checkpoints()) > 1)
        with pytest.raises(islands.InputError, match="Another process is running"):
            islands.resume("out")
        process.send_signal(stop)
    assert_as_if_undisturbed("out")


@pytest.mark.slow
@pytest.mark.parametrize("method", EVOLUTIONARY)
def test_a_finished_run_extends_as_if_it_had_never_stopped(method):
    small_run(method=method, islands=2, generations=27, ensemble=6)
    resumed = islands_command("resume", "out", "--generations=70", "--json")
    assert json.loads(resumed.stdout)["generations"] == 70
    straight = islands.learn(ALARM, method=method, islands=2, generations=70, ensemble=6)
    assert outcome(islands.Result.load("out")) == outcome(straight)
    assert islands.load("out") == straight.ensemble
    assert outcome(islands.resume("out")) == outcome(straight)  # nothing is left to do


def test_a_torn_last_checkpoint_falls_back_to_the_one_before(caplog):
    whole = small_run()
    checkpoints()[-1].write_bytes(checkpoints()[-1].read_bytes()[:-9])
    assert outcome(islands.resume("out")) == outcome(whole)
    assert "is damaged; continuing from" in caplog.text


def test_damage_and_newer_formats_are_named(monkeypatch):
    small_run()
    for path in checkpoints():
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    with pytest.raises(islands.InputError, match=r"Every checkpoint .* is damaged"):
        islands.resume("out")
    with monkeypatch.context() as future:
        future.setattr(packing, "FORMAT_VERSION", 99)
        checkpoints()[-1].write_bytes(packing.pack({}))
    with pytest.raises(islands.InputError, match="format 99, from a newer bn-islands"):
        islands.resume("out")


def test_an_unfinished_run_names_changed_data_and_needs_no_file(alarm):
    alarm.to_csv("data.csv", index=False)
    small_run("data.csv", generations=10**6, on_progress=stop_at("", 20))
    alarm[1:].to_csv("data.csv", index=False)
    with pytest.raises(islands.InputError, match=r"data\.csv has changed"):
        islands.resume("out")
    small_run("data.csv", out="other")
    Path("data.csv").unlink()
    resumed = islands.resume("out", generations=3000)
    assert outcome(resumed) == outcome(small_run(alarm, generations=3000, out=None))
    shutil.copy(checkpoints("other")[-1], checkpoints()[-1])
    with pytest.raises(islands.InputError, match="saved for other data or settings"):
        islands.resume("out", data=alarm)


def test_an_earlier_run_is_replaced_only_on_request():
    first = small_run()
    Path("out/notes.txt").write_text("mine")
    with pytest.raises(islands.InputError, match="holds an earlier run"):
        small_run(seed=1)
    assert islands.Result.load("out") == first
    assert small_run(seed=1, overwrite=True) == islands.Result.load("out") != first
    assert Path("out/notes.txt").exists()


def test_a_full_disk_harms_neither_the_last_checkpoint_nor_the_search():
    small_run()
    before = {path: path.read_bytes() for path in checkpoints()}

    def no_room_for_a_checkpoint():
        most = min(map(len, before.values())) * 9 // 10  # which leaves room for the settings
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    arguments = ["resume", "out", "--generations=200", "--json"]
    full = islands_command(*arguments, preexec_fn=no_room_for_a_checkpoint)
    assert "The search goes on, and its last checkpoint is intact" in full.stderr
    assert {path: path.read_bytes() for path in checkpoints()} == before
    assert not list(Path("out").rglob("*.partial"))
    straight = islands.learn(ALARM, method="ga", generations=200)
    assert json.loads(full.stdout)["score"] == straight.score
    assert outcome(islands.resume("out", generations=200)) == outcome(straight)
