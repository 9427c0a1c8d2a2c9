"""A table has the same rows, states and gaps, whether it is read whole or in batches."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.preparation import prepare
from islands.tables.read import batches, decoding, text
from tests.tables.random_tables import LAYOUTS, MAX_ROWS, assert_same, random_table, read

FEW = {"max_rows": MAX_ROWS, "address": "none"}


@pytest.fixture
def in_small_batches(monkeypatch):
    """And with no reading whole to fall back on."""
    monkeypatch.setattr(batches, "_CELLS_AT_ONCE", 10_000)
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 30_011)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 50_021)
    monkeypatch.setattr(prepare, "_MOST_CELLS_READ_AGAIN", 0)


def stock(rows=60_000):
    rng = np.random.default_rng(0)
    kinds, sizes = rng.choice(["bolt", "nut"], rows), rng.choice(["S", "M", "L"], rows)
    return pd.DataFrame({"kind": kinds, "size": sizes}, dtype=object)


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.__name__)
@pytest.mark.parametrize("seed", range(5))
def test_a_random_table_is_the_frame_that_was_saved(in_small_batches, layout, seed):
    rng = np.random.default_rng([seed, LAYOUTS.index(layout)])
    frame = random_table(rng)
    stored, truth = layout(frame, rng), read(frame)
    assert {"late", "(rare)", 7} <= {state for each in truth.variables for state in each.states}
    assert_same(read(stored), truth)
    assert_same(batched := read(stored, max_rows=MAX_ROWS), truth)
    assert "in batches" in batched.notes[0].text
    assert_same(read(frame, max_rows=MAX_ROWS), truth)


def test_a_stray_quote_loses_no_rows():
    lines = stock().to_csv(index=False).splitlines()
    lines[15_000] = '12" pipe,S'
    Path("t.csv").write_text("\n".join(lines))
    seen = islands.inspect("t.csv", max_rows=MAX_ROWS)
    assert (seen.rows, seen.states["kind"]) == (60_000, ['12" pipe', "bolt", "nut"])


@pytest.mark.parametrize("settings", [{}, {"max_rows": MAX_ROWS}, {"drop": "size"}])
@pytest.mark.parametrize(
    ("rows", "fault"),
    [([59_990], "never closes"), ([15_000], "never closes"), ([900, 15_000], "several rows")],
)
def test_a_quote_that_would_swallow_rows_is_refused(settings, rows, fault):
    lines = stock().to_csv(index=False).splitlines()
    for row in rows:
        lines[row] = 'nut,"S'
    Path("t.csv").write_text("\n".join(lines))
    with pytest.raises(islands.InputError, match=fault):
        islands.inspect("t.csv", **settings)


@pytest.mark.parametrize("with_numbers", [False, True])
def test_a_label_that_the_sample_lacks_is_a_state(in_small_batches, with_numbers):
    frame = stock()
    frame.loc[59_001:59_007, "kind"] = "rivet"
    if with_numbers:
        frame["weight"] = np.random.default_rng(1).lognormal(size=len(frame)) ** 2
    frame.to_csv("t.csv", index=False)
    result = islands.learn("t.csv", **FEW)
    assert result.rows == len(frame)
    assert 0 < result.network.query("kind")["rivet"] < 0.002


def test_the_score_counts_the_rows_of_such_a_label(in_small_batches):
    frame = stock().assign(weight=np.random.default_rng(1).normal(size=60_000))
    frame.loc[59_001:59_020, ["kind", "weight"]] = "anchor", 4.0
    scoring = {"arcs": [("kind", "weight")], "numbers": "continuous"}
    whole = islands.score(frame, **scoring)
    assert islands.score(frame, **scoring, max_rows=MAX_ROWS) == pytest.approx(whole, abs=0.5)


def test_late_words_among_numbers_are_gaps_as_in_the_whole(in_small_batches):
    frame = stock(20_000).assign(dose=np.random.default_rng(1).normal(50, 9, 20_000).round(2))
    frame = frame.astype(str)
    frame.loc[[19_000, 19_500], "dose"] = ["refused", "61,9"]
    frame.to_csv("t.csv", index=False)
    results = [islands.learn("t.csv", max_rows=n, address="none") for n in (MAX_ROWS, 10**6)]
    assert [each.network.continuous for each in results] == [["dose"]] * 2
    assert (results[0].rows, results[1].tallies[0].gaps) == (20_000 - 2, 2)


def test_where_the_sample_misleads_the_table_is_read_whole():
    frame = stock(20_000)
    frame.loc[19_000, "size"] = None
    seen = islands.inspect(frame, missing="state", max_rows=MAX_ROWS)
    assert (seen.rows, seen.states["size"][-1]) == (20_000, "(missing)")


def test_parts_are_read_in_their_natural_order():
    Path("t").mkdir()
    for number in 1, 2, 10:
        Path(f"t/part.{number}.csv").write_text(f"smoke,part\nyes,{number}\n")
    assert islands.load("asia").fill("t")["part"].tolist() == ["1", "2", "10"]


def test_a_serial_number_and_a_late_code_are_what_they_are_in_the_whole():
    frame = stock(24_000).assign(row=range(1, 24_001))
    frame["zip"] = np.random.default_rng(0).integers(10_000, 10_100, len(frame)).astype(str)
    frame.loc[23_000:23_019, "zip"] = "00501"
    frame.to_csv("t.csv", index=False)
    assert islands.inspect("t.csv", max_rows=MAX_ROWS).states == islands.inspect("t.csv").states
    assert [*islands.inspect("t.csv", max_rows=MAX_ROWS, drop="zip").states] == ["kind", "size"]


def test_parts_that_write_a_column_in_two_ways_are_refused():
    for folder in "typed", "text":
        Path(folder).mkdir()
    pd.DataFrame({"ill": [True, False]}).to_parquet("typed/0.parquet")
    pd.DataFrame({"ill": [0, 1]}).to_parquet("typed/1.parquet")
    Path("text/0.csv").write_text("dose;ill\n1,5;y\n2,5;n\n")
    Path("text/1.csv").write_text("dose,ill\n1.5,y\n2.5,n\n")
    for folder, fault in ("typed", "disagree on column 'ill'"), ("text", "or separator"):
        with pytest.raises(islands.InputError, match=fault):
            islands.inspect(folder)
