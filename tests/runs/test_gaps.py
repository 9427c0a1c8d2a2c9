import itertools
import math

import numpy as np
import pandas as pd
import pytest

import islands
from islands.networks.filling import new_filling
from islands.preparation.prepare import prepared_table
from islands.settings.tables import TableSettings
from islands.storage.migrations import current_checkpoint
from tests.support import ALARM_OPTIMUM, blanked, briefly, outcome, random_frame, random_network


def test_em_recovers_more_than_a_state_or_dropping(alarm):
    holes, empty = blanked(alarm, 0.1), islands.score(alarm, [])

    def gap_left(missing):
        arcs = islands.learn(holes, missing=missing, generations=20).arcs
        return (ALARM_OPTIMUM - islands.score(alarm, arcs)) / (ALARM_OPTIMUM - empty)

    assert gap_left("em") < min(0.02, gap_left("state"), gap_left("drop"))


@pytest.mark.parametrize("seed", range(5))
def test_gaps_do_not_make_an_arc_between_independent_columns(seed):
    frame = pd.DataFrame(
        np.random.default_rng(seed).integers(2, size=(1000, 2)), columns=["A", "B"]
    )
    frame["A"] = frame.A.mask(frame.index % 2 == 0)
    assert islands.learn(frame, generations=5, seed=seed).arcs == []


def test_fitting_is_unbiased_where_gaps_depend_on_what_is_seen():
    tables = {"a": [0.5, 0.5], "b": [[0.9, 0.1], [0.2, 0.8]]}
    rows = islands.Network.from_tables(dict.fromkeys("ab", (0, 1)), {"b": "a"}, tables).sample(
        20_000
    )
    rows["a"] = rows.a.mask((rows.b == 1) & (rows.index % 3 > 0))
    assert islands.fit(rows, [("a", "b")]).probabilities("a") == pytest.approx(0.5, abs=0.015)
    assert islands.fit(rows, [("a", "b")], missing="drop").probabilities("a")[0] > 0.6


@pytest.mark.parametrize("method", ["memetic", "ga", "ges"])
def test_the_order_of_rows_and_columns_changes_nothing(method):
    frame = blanked(random_frame(0, 8), 0.1)
    one, other = (
        islands.learn(rows, **briefly(method, 10)) for rows in (frame, frame.iloc[::-1, ::-1])
    )
    assert (outcome(one), one.network) == (outcome(other), other.network)


def test_a_gap_state_serves_later_rows_too():
    frame = pd.DataFrame({"a": ["x", None] * 20, "b": ["seen", "unseen"] * 20})
    network = islands.learn(frame, missing="state", generations=2).network
    assert network.states["a"] == ["x", "(missing)"]
    assert network.predict(frame, "b").tolist() == frame.b.tolist()


def test_a_run_stopped_while_filling_resumes_to_the_same_network():
    frame = blanked(random_network(0, 60).sample(3000), 0.3)

    def interrupt_once(progress, asked=[]):  # noqa: B006
        if "filling" in progress.stage and progress.seconds and not asked:
            asked.append(True)
            raise KeyboardInterrupt

    stopped = islands.learn(frame, generations=5, out="run", on_progress=interrupt_once)
    assert stopped.stop_reason == "interrupted"
    assert outcome(islands.resume("run")) == outcome(islands.learn(frame, generations=5))


def counted_rows(times):
    """A chain a - b - c as its distinct rows, each cell missing a fifth of the time."""
    rows = []
    for cells, hidden in itertools.product(itertools.product("xy", repeat=3), repeat=2):
        chance = math.prod(0.9 if a == b else 0.1 for a, b in itertools.pairwise(cells)) / 2
        chance *= math.prod(0.2 if mark == "x" else 0.8 for mark in hidden)
        shown = (None if mark == "x" else cell for cell, mark in zip(cells, hidden, strict=True))
        rows.append((*shown, round(times * chance)))
    return pd.DataFrame(rows, columns=[*"abc", "n"])


def test_rows_that_occur_millions_of_times_are_filled_truly_without_copies():
    frame = counted_rows(20_000_000)
    table = prepared_table(frame, TableSettings(counts="n"))
    filling = new_filling(table, 0)
    filling.settle([[], [0], [1]], filling.usual_steps())
    assert filling.table().row_count == table.row_count
    assert len(filling.table().counts) < 500
    result = islands.learn(frame, counts="n", generations=5, out="out")
    assert {frozenset("ab"), frozenset("bc")} <= set(map(frozenset, result.arcs))
    assert result.network.query("c", {"a": "x"})["x"] == pytest.approx(0.82, abs=0.002)
    assert islands.resume("out", data=frame).network == result.network


def test_a_filling_that_was_saved_as_copies_goes_on_as_copies(monkeypatch):
    table = prepared_table(counted_rows(400_000), TableSettings(counts="n"))
    with monkeypatch.context() as earlier:
        earlier.setattr("islands.networks.filling.states._FEW_ROWS", math.inf)
        filling = new_filling(table, 0)
    old = {
        "round": 1,
        "arcs": [],
        "seconds": 0,
        "guesses": filling.guesses,
        "stream": filling.stream,
    }
    saved = current_checkpoint({"filling": old, "run": ""}, {})["guesses"]
    assert new_filling(table, 1, saved).table().fingerprint == filling.table().fingerprint
