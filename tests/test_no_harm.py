"""With no flags, no guess removes, merges or cuts a user's data. The tables are all simulated."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import islands
from islands.tables.waves import tiers_by_wave
from scripts.real_tables import edges_of, untied_pairs
from scripts.synthetic import shaped_sample
from tests.support import INPUTS, ROOT


def table(name):
    return pd.read_csv(INPUTS / f"{name}.csv.gz")


def learned(rows, **settings):
    rows = INPUTS / f"{rows}.csv.gz" if isinstance(rows, str) else rows
    return islands.learn(rows, address="none", **settings)


def said(result):
    return " ".join(map(str, result.notes))


def shuffled(rows):
    return rows.sample(frac=1, random_state=0)


@pytest.mark.parametrize("name", ["sorted-by-size", "sorted-by-group"])
def test_a_sorted_table_gives_what_its_shuffled_rows_do(name):
    assert edges_of(learned(name)) == edges_of(learned(shuffled(table(name))))


def test_a_species_goes_with_the_sizes_that_it_is_sorted_with():
    result = learned("sorted-by-group")
    assert {"bill", "depth", "flipper", "mass"} <= {*nx.Graph(result.arcs)["species"]}
    assert islands.check([], data=table("sorted-by-group")).rejected


def like_a_real_table(seed):
    """Few rows, rounded and tied, and sorted by a label and then by a number."""
    rng = np.random.default_rng(seed)
    rows = shaped_sample("straight", 7, int(rng.choice([50, 120, 400])), seed)[0]
    rows = (rows - rows.mean()) / rows.std()
    group, size, scale, *_ = rng.permutation(rows.columns)
    rows = (10 + 3 * rows).round(1)
    rows[group] = pd.qcut(rows[group], 3, labels=["b", "c", "a"]).astype(str)
    rows[scale] = 1 + pd.qcut(rows[scale], 5, labels=False)
    return rows.sort_values([[group, size], [size], [group], [scale, group]][seed % 4])


def test_the_order_of_such_tables_changes_next_to_nothing():
    edges = changed = untied = 0
    for rows in map(like_a_real_table, range(24)):
        as_saved, usual = learned(rows), learned(shuffled(rows))
        edges += len(usual.arcs)
        changed += len(edges_of(as_saved) ^ edges_of(usual))
        untied += len(untied_pairs(rows, as_saved)) - len(untied_pairs(rows, usual))
    assert (changed <= 0.03 * edges, untied) == (True, 0)


def test_a_measurement_that_towns_share_is_no_subject():
    rng, town = np.random.default_rng(0), np.arange(70).repeat(7)
    tax = rng.integers(190, 710, 70)[town]
    rows = pd.DataFrame({"tax": tax, "crime": tax + rng.normal(0, 60, 490)})
    rows["value"] = 700 - tax + rng.normal(0, 60, 70)[town] + rng.normal(0, 30, 490)
    result = learned(rows)
    assert (result.config["subject"], "tax" in result.network.continuous) == (None, True)
    assert nx.is_connected(nx.Graph(result.arcs))
    assert len(result.arcs) >= 2


def test_an_age_that_has_one_row_for_each_value_is_no_serial_number():
    age = np.arange(10, 61)
    rows = pd.DataFrame({"age": age, "wage": age + np.random.default_rng(0).normal(0, 5, 51)})
    assert len(learned(rows).arcs) == 1


def test_many_occupations_are_a_variable():
    assert edges_of(learned("occupations")) == {
        frozenset(("occupation", other)) for other in ("pay", "injury")
    }


@pytest.mark.parametrize("name", ["Subject", "Chick", "patient_id"])
@pytest.mark.parametrize("count", [3, 18])
def test_a_subject_is_known_by_its_name_at_any_number(name, count):
    rows = table("few-subjects").rename(columns={"Subject": name})[: 10 * count]
    result = learned(rows)
    assert (result.config["subject"], result.variables) == (name, ["Days", "Reaction"])


def test_a_column_that_may_be_a_subject_stays_and_is_named():
    result = learned(ROOT / "examples/schools.csv")
    assert "school" in result.variables
    assert '`subject="school"`' in said(result)


def test_ids_that_restart_in_each_centre_are_other_people():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"centre": np.repeat([*"abc"], 40), "id": np.tile(np.arange(40) // 4, 3)})
    result = learned(rows.assign(x=rng.normal(size=120), y=rng.normal(size=120)))
    assert (result.config["subject"], result.variables) == ("centre,id", ["centre", "x", "y"])
    assert "30 groups" in said(result)


def test_severe_reactions_are_kept():
    result = learned("severe-reactions", tiers=[["age"], ["drug"], ["enzyme"]])
    found = islands.effect(result, "drug", "no", "yes", "enzyme")
    assert (found.low, found.effect, found.high) == pytest.approx((11.5, 15.0, 18.5), abs=0.1)


def test_so_are_the_last_steps_of_a_series_that_jumps():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"day": range(300), "x": rng.normal(size=300), "y": rng.normal(size=300)})
    rows.loc[296:, "x"] += 60
    assert islands.inspect(rows, time="day", lags=1).gaps["x"] == 0


def test_a_number_that_one_site_did_not_record_stays_a_number():
    result = learned("site-gap", tiers=[["bmi"], ["drug"], ["bp"]])
    found = islands.effect(result, "drug", "no", "yes", "bp")
    assert ("bmi" in result.network.continuous, found.low < 0 < found.high) == (True, True)


def test_a_column_of_too_many_labels_cuts_no_number():
    result, without = learned("many-towns"), learned("many-towns", drop="town")
    assert (result.arcs, result.network.continuous) == (without.arcs, ["bmi", "bp"])
    assert "'town': left out with its 251 labels" in said(result)


def test_a_score_before_is_no_copy_of_the_score_after():
    assert {("before", "after"), ("coached", "after")} <= {*learned("before-after").arcs}


def test_a_true_copy_fills_the_gaps_of_its_twin():
    celsius = pd.Series(np.random.default_rng(0).normal(18, 6, 200).round(1))
    rows = pd.DataFrame({"c": celsius.mask(celsius.index < 3), "x": celsius.to_numpy()[::-1]})
    rows["f"] = (1.8 * celsius + 32).mask(celsius.index > 195)
    result = learned(rows, out="run")
    assert (result.variables, [each.gaps for each in result.tallies]) == (["c", "x"], [0, 0])
    assert islands.resume("run", data=rows, address="none").score == result.score


def test_flags_that_exclude_each_other_stay_two():
    assert learned("exclusive-flags").variables == ["age", "hb", "is_male", "is_pregnant"]


def test_one_more_row_does_not_change_how_scales_are_taken():
    rows = shaped_sample("straight", 10, 2500, 0)[0]
    rows = rows.apply(lambda column: 1 + pd.qcut(column, 4, labels=False))
    assert islands.inspect(rows).kinds == islands.inspect(rows[:2499]).kinds
    assert edges_of(learned(rows)) == edges_of(learned(rows[:2499]))


@pytest.mark.parametrize("cell", ["odd", None])
def test_one_odd_or_empty_cell_changes_next_to_nothing(cell):
    rows = shuffled(table("sorted-by-group"))[:237]
    usual = learned(rows)
    for row, name in enumerate(["species", "island", "sex"]):
        changed = rows.astype({name: object})
        changed.loc[changed.index[row], name] = cell
        result = learned(changed)
        assert edges_of(result) == edges_of(usual)
        assert result.score == pytest.approx(usual.score, abs=20)


def test_a_column_of_counts_is_pointed_out():
    cells = pd.MultiIndex.from_product([["yes", "no"], ["m", "f"], [*"ABCDEF"]])
    rows = cells.to_frame(index=False, name=["admit", "sex", "dept"])
    result = learned(rows.assign(Freq=np.random.default_rng(0).integers(8, 512, 24)))
    assert '`counts="Freq"`' in said(result)
    assert "independent" not in said(result).replace("`independent=True`", "")


def test_bedtimes_go_on_past_midnight():
    result = learned("midnight", tiers=[["age"], ["screen_hours"], ["lights_out"]])
    assert result.network.query("lights_out")["mean"] == pytest.approx(23 + 40 / 60, abs=0.05)
    assert islands.effect(result, "screen_hours", 2, 4, "lights_out").effect == pytest.approx(
        0.6, abs=0.05
    )
    early, late = (
        result.network.query("screen_hours", {"lights_out": t}) for t in ("22:30", "00:30")
    )
    assert early["mean"] < late["mean"]


def test_no_lag_crosses_a_night():
    result = learned("beeps", time=["day", "beep"], out="run")
    assert (result.rows, result.config["time"]) == (759, "day,beep")
    found = islands.effect("run", "worry[t-1]", 50, 60, "fatigue")
    assert 4 < found.low < 5.0 < found.high < 6
    last = table("beeps").query("participant == 1").iloc[-1]
    future = islands.forecast("run", table("beeps"), 2)
    assert future[["participant", "day", "beep"]][:2].to_numpy().tolist() == [
        [1, last.day, last.beep + step] for step in (1, 2)
    ]


def test_but_one_crosses_a_new_year():
    rng, months = np.random.default_rng(0), np.arange(60)
    rows = pd.DataFrame({"year": 2020 + months // 12, "month": 1 + months % 12})
    assert learned(rows.assign(x=rng.normal(size=60)), time="year,month", lags=1).rows == 59


def test_no_arc_points_back_to_an_earlier_wave():
    arcs = learned("wide").arcs
    assert len(arcs) > 10
    assert all(parent[-1] <= child[-1] for parent, child in arcs)
    assert (
        learned(table("wide").rename(columns=lambda n: n.replace("_w", ""))).config["tiers"] == []
    )


def test_numbered_columns_are_no_waves_where_some_numbers_look_like_years():
    assert tiers_by_wave(f"gene_{number}" for number in range(3000)) == []
    assert tiers_by_wave(["q7", "income2001", "income2003"]) == [["income2001"], ["income2003"]]


def test_a_running_total_that_starts_again_is_named():
    notes = learned("counters", time="date").notes
    counters = [note.column for note in notes if "running total" in note.text]
    assert counters == ["gas_to_date", "water_to_date"]


@pytest.mark.parametrize("step", ["1h", "15min"])
def test_a_series_is_read_in_order_when_the_clocks_go_back(step):
    times = pd.date_range("2023-10-27", periods=400, freq=step, tz="Europe/Paris")
    walk = np.random.default_rng(0).normal(size=400).cumsum()
    rows = pd.DataFrame({"time": times.strftime("%Y-%m-%d %H:%M"), "x": walk})
    local, counted = learned(rows, time="time", lags=1), learned(rows[["x"]], lags=1)
    assert (local.rows, local.score) == (399, counted.score)
    assert learned("clock-change", time="time").rows == len(table("clock-change")) - 1
