"""Actors that wait for the next job."""

import gc
import os
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
import ray

import islands
from islands.cluster import placement, warm, workers
from islands.cluster.hosted_island import HostedIsland
from islands.search.problem import Problem
from islands.tables import Table
from scoring.jit import QUICK_COMPILER
from tests.cluster.support import (
    actor_processes,
    assert_nothing_left,
    finish_in_process,
    run_on,
    submit_endless,
    warm_actors,
)
from tests.support import ALARM, is_alive, linear_frame, outcome, wait_for

pytestmark = pytest.mark.ray


def pids(prefix=""):
    return set(warm_actors(prefix, lambda _: os.getpid()))


def run_job(client, data=ALARM, **settings):
    job = client.submit(data, **settings)
    result = job.result()
    job.delete()
    assert_nothing_left()
    return result


@pytest.fixture
def warmed(client):
    """The processes of the actors that a first job has left idle."""
    run_job(client)
    return pids()


@pytest.fixture
def reservation(client):
    yield placement.reserve("job", 1, print, threading.Event())
    placement.release("job")


def borrow_one(group, family):
    [worker] = workers.borrow(family, group, placement.nodes_of(group), HostedIsland)
    ray.get(worker.address)
    return worker


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (ALARM, {"seed": 3, "bootstrap": 40}),
        (ALARM, {"method": "ga-hn", "islands": 2, "generations": 60}),
        (linear_frame(0, 20, discrete=5), {}),
    ],
    ids=["resamples", "ga-hn", "mixed"],
)
def test_a_later_job_starts_no_process_and_finds_the_same_network(client, warmed, data, settings):
    there, here = run_job(client, data, **settings), islands.learn(data, address="none", **settings)
    assert (outcome(there), there.confidence) == (outcome(here), here.confidence)
    assert pids() == warmed


def test_programs_that_connect_to_ray_themselves_share_actors(head, warmed):
    program = f"""
import islands, ray
ray.init({head["address"]!r})
result = islands.learn({str(ALARM)!r}, time_limit=5, islands=2, bootstrap=0)
assert result.stop_reason == "time_limit"
"""
    subprocess.run([sys.executable, "-c", program], env=head["env"], check=True)
    assert pids() == warmed


def test_folds_use_warm_workers_too(client, alarm):
    first = islands.cross_validate(alarm, "gs")
    before = pids()
    assert islands.cross_validate(alarm, "gs") == first
    assert pids() == before


def test_an_idle_actor_has_no_cpu_and_nothing_of_the_last_table(client, alarm):
    secret = "patient-of-ward-nine"
    frame = alarm.iloc[:1234].rename(columns={alarm.columns[0]: secret})
    frame["weight"] = linear_frame(0, 2, len(frame)).iloc[:, 0]

    def traces(_actor):
        """Every container is tracked, or else is held by one that is."""
        found = []
        for holder in gc.get_objects():
            if isinstance(holder, Table) and secret in holder.names:
                found.append("table")
            elif isinstance(holder, Problem) and holder.scored.variables > 2:
                found.append("problem")
            for part in gc.get_referents(holder):
                if type(part).__name__ == "ndarray" and 1234 in part.shape:
                    found.append(f"rows in a {type(holder)}")
        return found

    job = client.submit(frame, time_limit=1e6)
    run_on(job)
    assert any(warm_actors("coordinator", traces))
    job.cancel()
    job.result()
    job.delete()
    run_job(client, frame, bootstrap=8)
    assert not any(warm_actors("", traces))
    assert ray.available_resources()["CPU"] == ray.cluster_resources()["CPU"]
    in_store = ray.cluster_resources()["object_store_memory"]
    wait_for(lambda: ray.available_resources()["object_store_memory"] == in_store)


@pytest.mark.parametrize("victim", ["Island", "Job"])
def test_a_reused_actor_survives_the_same_faults(client, warmed, victim):
    job = submit_endless(client, "memetic", checkpoint_every=0.2)
    wait_for(lambda: job.progress().checkpoints)
    run_on(job)
    assert {process.pid for process in actor_processes()} <= warmed
    actor_processes(victim)[0].kill()
    wait_for(lambda: job.progress().restarts == 1)
    finish_in_process(job)
    assert_nothing_left()


def test_a_resample_is_run_again_if_its_worker_dies(client, alarm):
    settings = {"method": "k2-r", "bootstrap": 24}
    job = client.submit(alarm, **settings)
    wait_for(lambda: job.progress().resamples)
    wait_for(lambda: actor_processes("Tasks"))[0].kill()
    assert job.result().confidence == islands.learn(alarm, address="none", **settings).confidence
    assert_nothing_left()


def test_idle_actors_that_have_died_do_not_hold_up_a_job(client, warmed):
    for pid in warmed:
        psutil.Process(pid).kill()
    assert run_job(client).arcs == islands.learn(ALARM, address="none").arcs


def test_another_job_store_gets_other_actors(head, warmed):
    with islands.Client(head["address"], store=Path.cwd()) as other:
        job = submit_endless(other, "memetic")
        run_on(job)
        assert warmed.isdisjoint(process.pid for process in actor_processes())
        job.cancel()
        assert_nothing_left()


def test_another_version_gets_other_actors(client, monkeypatch):
    ours = warm.family_of()
    monkeypatch.setattr(islands, "__version__", "99.0")
    assert warm.family_of() != ours


def test_an_actor_whose_code_was_upgraded_ends_rather_than_serve(reservation):
    workers.give_back([borrow_one(reservation, "upgraded")])
    [pid] = pids("worker-upgraded")
    old = psutil.Process(pid)
    warm_actors("worker-upgraded", lambda _: setattr(warm, "_BEGAN", 0))
    workers.give_back([borrow_one(reservation, "upgraded")])
    wait_for(lambda: not is_alive(old))
    assert len(pids("worker-upgraded")) == 1


def test_an_idle_actor_ends_by_itself_and_a_busy_one_does_not(reservation, monkeypatch):
    monkeypatch.setattr(warm, "IDLE_SECONDS", 0.1)
    idle, busy = (borrow_one(reservation, family) for family in ("idle", "busy"))
    workers.give_back([idle])
    wait_for(lambda: not warm.names("worker-idle"))
    assert warm.names("worker-busy")
    workers.give_back([busy])
    wait_for(lambda: not warm.names("worker-busy"))


def test_a_worker_refuses_a_job_that_gave_it_back(reservation):
    workers.give_back([worker := borrow_one(reservation, "returned")])
    with pytest.raises(islands.ClusterError, match="does not hold it"):
        ray.get(worker.call("finds"))


@pytest.mark.skipif(not QUICK_COMPILER, reason="numba's own cache is not sent")
def test_a_node_that_is_sent_the_kernels_compiles_nothing(tmp_path):
    program = """
import pickle, sys, islands
from scoring.jit import announcing_compilation, compiled_here, use_compiled
if sys.argv[1] == "node":
    use_compiled(pickle.load(open("kernels", "rb")))
with announcing_compilation(lambda _: sys.argv[1] == "node" and sys.exit("compiling")):
    islands.learn(sys.argv[2], address="none")
pickle.dump(compiled_here(), open("kernels", "wb"))
"""
    subprocess.run([sys.executable, "-c", program, "head", ALARM], check=True)
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty")}
    subprocess.run([sys.executable, "-c", program, "node", ALARM], check=True, env=empty)
    assert not list(tmp_path.glob("empty/**/*.code"))


@pytest.mark.skipif(not QUICK_COMPILER, reason="numba's own cache is not sent")
def test_workers_are_sent_the_heads_kernels(client):
    def kernels(_actor):
        from scoring.jit import compiled_here

        return set(compiled_here())

    run_job(client, method="speciated", generations=2)  # which the coordinator runs itself
    run_job(client)
    own = set.union(*warm_actors("coordinator", kernels))
    sent = set.union(*warm_actors("worker", kernels))
    assert any(name.startswith("scatter-") for name in own & sent)
