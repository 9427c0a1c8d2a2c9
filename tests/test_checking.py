"""`check` tests every pair, raises no false alarm, says how far it is, and works in batches."""

import logging

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import islands
from islands.causal import independences
from islands.search.status_line import StatusLine
from islands.stats.least_squares import LeastSquares
from tests.support import blanked


def forest(variables, labels=False, rows=400):
    """Most variables have one parent, among the few before them."""
    rng = np.random.default_rng(0)
    cells, arcs = rng.normal(size=(rows, variables)), []
    for child in range(variables):
        if child % 10:
            parent = rng.integers(max(child - 5, 0), child)
            cells[:, child] = 0.7 * (cells[:, child] + cells[:, parent])
            arcs.append((f"v{parent}", f"v{child}"))
    if labels:
        cells = np.array(list("abc"))[np.digitize(cells, [-0.5, 0.5])]
    return pd.DataFrame(cells).add_prefix("v"), arcs


@pytest.mark.parametrize("labels", [False, True])
def test_every_pair_is_tested_with_a_few_regressions_for_each_variable(labels, monkeypatch):
    rows, arcs = forest(count := 200, labels)
    regressed, left = [], LeastSquares.residuals

    def counting(fit, values):
        regressed.append(len(np.atleast_2d(values)))
        return left(fit, values)

    monkeypatch.setattr(LeastSquares, "residuals", counting)
    tested, rejected = islands.check(arcs[1:], data=rows)
    assert tested == count * (count - 1) // 2 - len(arcs[1:])
    assert set(arcs[0]) in [set(each[:2]) for each in rejected]
    assert sum(regressed) < count**2 / 2


def test_batches_change_nothing(monkeypatch):
    rows, arcs = forest(60, labels=True)
    rows = blanked(rows, 0.05)
    together = islands.check(arcs[9:], data=rows)
    monkeypatch.setattr(independences, "_MOST_CHILDREN", 1)
    monkeypatch.setattr(independences, "_MOST_PRODUCTS", 1)
    alone = islands.check(arcs[9:], data=rows)
    assert len(together.rejected) >= 9
    assert [each[:3] for each in together.rejected] == [each[:3] for each in alone.rejected]
    assert [e.p for e in together.rejected] == pytest.approx([e.p for e in alone.rejected])


def test_a_pair_counts_only_if_one_of_the_two_has_rows_enough():
    rows, arcs = forest(12)
    rows.loc[15:, "v3"] = np.nan
    graph = nx.DiGraph(arcs)
    graph.add_nodes_from(rows)
    pairs = {
        frozenset((child, other))
        for child in set(graph) - {"v3", *graph["v3"]}
        for other in set(graph) - {child, *graph.pred[child], *nx.descendants(graph, child)}
    }
    assert islands.check(arcs, data=rows).tested == len(pairs)


def test_a_variable_whose_parents_use_up_its_rows_is_not_counted_as_tested():
    rows, _ = forest(18, rows=24)
    arcs = [(f"v{parent}", f"v{child}") for child in (16, 17) for parent in range(16)]
    assert islands.check(arcs, data=rows).tested == 16 * 15 // 2


def test_it_shows_its_progress_even_in_a_log(monkeypatch, caplog):
    rows, arcs = forest(20)
    shown = []
    monkeypatch.setattr(StatusLine, "show", lambda line, text: shown.append((line._on, text)))
    with caplog.at_level(logging.INFO, "islands"):
        islands.check(arcs, data=rows)
    assert (True, "10 of 20 variables are checked") in shown


@pytest.mark.parametrize("rows", [100, 1000])
@pytest.mark.parametrize("seed", range(5))
def test_rare_labels_that_never_meet_raise_no_alarm(rows, seed):
    cells = np.random.default_rng(seed).choice(list("abcd"), (rows, 8), p=[0.8, 0.15, 0.04, 0.01])
    frame = pd.DataFrame(cells).add_prefix("v")
    assert islands.check(islands.fit(frame, []), data=frame) == (28, [])


def test_alarm_passes_with_all_its_arcs_and_fails_without_one():
    alarm, gone = islands.load("alarm"), ("LVFAILURE", "HISTORY")
    rows = alarm.sample(5000)
    assert not islands.check(alarm, data=rows).rejected
    worst = islands.check([arc for arc in alarm.arcs if arc != gone], data=rows).rejected[0]
    assert "HISTORY" in worst[:2]
