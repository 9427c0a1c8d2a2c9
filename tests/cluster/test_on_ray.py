"""Searches on a real `ray start`."""

import json
from pathlib import Path

import pytest
import ray

import islands
from scripts.synthetic import confounded_sample
from tests.cluster.support import actor_processes, assert_nothing_left, every_search
from tests.support import (
    ALARM,
    VISITS,
    blanked,
    islands_command,
    linear_frame,
    outcome,
    wait_for,
)

pytestmark = pytest.mark.ray


@every_search
def test_one_actor_an_island_finds_the_same_network_as_threads(client, alarm, search):
    options = search | {"islands": 3, "generations": 100, "seed": 5, "topology": "random"}
    counts, earlier = set(), len(client.jobs())

    def count_actors(_progress):
        counts.add((len(actor_processes("Job")), len(actor_processes("Island"))))

    on_ray = islands.learn(alarm, on_progress=count_actors, **options)
    in_process = islands.learn(alarm, address="none", **options)
    assert (on_ray.ran_on, in_process.ran_on) == ("ray", "process")
    assert outcome(on_ray) == outcome(in_process)
    assert max(counts) == (1, 3)
    wait_for(lambda: not actor_processes() and ray.available_resources().get("CPU") == 2)
    assert len(client.jobs()) == earlier


def test_a_panel_gives_the_same_dynamic_network_as_in_process(client):
    options = {"subject": "patient", "time": "month", "generations": 20, "bootstrap": 2}
    on_ray, in_process = (islands.learn(VISITS, address=at, **options) for at in (None, "none"))
    assert (on_ray.ran_on, outcome(on_ray)) == ("ray", outcome(in_process))
    assert on_ray.bootstrap == in_process.bootstrap


def test_a_mixed_table_with_gaps_gives_the_same_result_as_in_process(client):
    frame = blanked(linear_frame(0, 12, discrete=3), 0.03)
    options = {"numbers": "continuous", "islands": 2, "generations": 60, "bootstrap": 2}
    on_ray, in_process = (islands.learn(frame, address=at, **options) for at in (None, "none"))
    assert (on_ray.ran_on, outcome(on_ray)) == ("ray", outcome(in_process))
    assert on_ray.confidence.strengths == in_process.confidence.strengths


def test_one_population_is_one_actor_and_reports_progress(client, alarm):
    job = client.submit(alarm, method="ga-sn", time_limit=250)
    progress = wait_for(lambda: (now := job.progress()).optima and now)
    assert (progress.state, len(progress.islands), len(actor_processes())) == ("running", 1, 1)
    assert 0 < progress.seconds_left < 250
    job.cancel()
    assert job.result().score >= progress.best_score
    job.delete()


def test_the_command_finds_ray_start_and_a_users_scoring_py_is_harmless(head, alarm):
    Path("scoring.py").write_text("raise SystemExit('shadowed')")
    flags = ["--islands=2", "--generations=40"]
    learned = islands_command("learn", ALARM, *flags, "--json", env=head["env"])
    assert "Running on Ray" in learned.stderr
    summary = json.loads(learned.stdout)
    assert summary["ran_on"] == "ray"
    assert summary["score"] == islands.learn(alarm, islands=2, generations=40, address="none").score


@pytest.mark.parametrize(
    "options",
    [
        {"method": "speciated", "generations": 30},
        {"method": "ges"},
        {"islands": 2, "generations": 10, "ensemble": 3, "bootstrap": 4},
        {"aim": "prediction", "generations": 10, "ensemble": 3, "score": "aic", "clusters": 2},
    ],
    ids=["speciated", "ges", "bootstrap", "prediction"],
)
def test_gaps_ensembles_and_resamples_come_out_as_in_process(client, alarm, options):
    frame = blanked(alarm.iloc[:500, :12], 0.05)
    job = client.submit(frame, **options)
    here, there = islands.learn(frame, address="none", **options), job.result()
    assert outcome(there) == outcome(here)
    assert (there.ensemble, there.confidence) == (here.ensemble, here.confidence)
    assert there.bootstrap == here.bootstrap
    job.delete()


def test_a_bootstrap_job_is_polled_cancelled_and_resumed(client, alarm):
    options = {"method": "k2-r", "bootstrap": 24}
    job = client.submit(alarm, **options)
    wait_for(lambda: job.progress().resamples)
    job.cancel()
    assert 0 < job.result().confidence.resamples < 24
    job.resume()
    assert job.result().confidence == islands.learn(alarm, address="none", **options).confidence
    job.delete()


def test_cross_validation_spreads_over_ray(client, alarm):
    there, here = (islands.cross_validate(alarm, "gs", address=at) for at in (None, "none"))
    assert there == here


def test_auto_is_an_island_for_each_free_cpu_of_the_cluster(client, alarm, monkeypatch):
    monkeypatch.setattr("islands.settings.methods.usable_cpus", lambda: 7)  # the client's own
    assert_nothing_left()
    assert islands.learn(alarm, islands="auto", generations=1).config["islands"] == 2


def test_the_heads_report_is_copied_and_not_drawn_again(client, alarm, monkeypatch):
    monkeypatch.delattr(islands.Result, "report")
    result = islands.learn(alarm, method="mwst", out="out")
    assert islands.Result.load("out") == result
    assert "on Ray" in Path("out/report.html").read_text()


def test_hidden_causes_are_those_found_in_process(client):
    frame, _ = confounded_sample(12, 3, 1000, seed=0)
    on_ray = client.submit(frame, hidden_causes=True).result()
    assert on_ray.pag == islands.learn(frame, hidden_causes=True, address="none").pag
