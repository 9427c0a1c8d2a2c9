"""Columns as researchers have them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import islands

ROWS = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def learned(columns, **settings):
    pd.DataFrame(columns).to_csv("rows.csv", index=False)
    return islands.learn("rows.csv", address="none", generations=3, **settings)


def test_a_question_that_was_not_asked_is_no_gap_to_fill(rng):
    smoker, daily = rng.random(ROWS) < 0.4, pd.Series(rng.choice(["many", "few"], ROWS))
    network = learned(
        {"smoker": np.where(smoker, "yes", "no"), "daily": daily.where(smoker)}
    ).network
    assert network.query("smoker", {"daily": "many"})["yes"] > 0.98
    assert network.fill("rows.csv").daily.isna().equals(pd.Series(~smoker))


def test_gaps_that_only_lean_on_another_column_are_filled(rng):
    group = rng.choice(["a", "b"], ROWS)
    value = pd.Series(rng.normal(size=ROWS)).mask(rng.random(ROWS) < 0.1 + 0.6 * (group == "a"))
    assert learned({"group": group, "value": value}).network.continuous == ["value"]


def test_a_value_past_a_limit_stays_on_its_side(rng):
    lead = np.exp(rng.normal(-3, 1, ROWS)).round(3)
    cells = np.where(lead < 0.02, "<0.02", np.where(lead > 0.2, ">0.2", lead.astype(str)))
    result = learned({"lead": cells, "ill": np.log(lead) + rng.normal(size=ROWS) > -3})
    drawn = result.network.sample(20_000).lead
    assert len(result.arcs) == 1
    assert (drawn < 0.02).mean() == pytest.approx((lead < 0.02).mean(), abs=0.03)
    assert (drawn > 0.2).mean() == pytest.approx((lead > 0.2).mean(), abs=0.03)
    low, high = (result.network.query("ill", {"lead": cell}) for cell in ("<0.02", ">0.2"))
    assert list(low.values())[1] < 0.25 < 0.75 < list(high.values())[1]


@pytest.mark.parametrize(
    "written",
    [
        lambda x: f"{x} kg",
        lambda x: f"{x}mg/dL",
        lambda x: f"({-x})" if x < 0 else f"{x}",
        lambda x: f"{-x}-" if x < 0 else f"{x}",
    ],
)
def test_units_and_a_ledgers_losses_read_as_the_plain_numbers(rng, written):
    x = rng.normal(5, 20, ROWS).round(2)
    y = x + rng.normal(0, 9, ROWS)
    plain, dressed = learned({"x": x, "y": y}), learned({"x": map(written, x), "y": y})
    assert (dressed.score, dressed.arcs) == (plain.score, plain.arcs)
    assert dressed.network.query("y", {"x": written(-3.5)}) == plain.network.query("y", {"x": -3.5})
    with pytest.raises(islands.InputError, match="not a number"):
        dressed.network.query("y", {"x": "150 lb"})


def test_numbers_in_different_units_are_not_taken_for_one_measurement(rng):
    cells = [f"{x:.2f} {rng.choice(['kg', 'lb'])}" for x in rng.normal(100, 20, ROWS)]
    assert (
        "different units: 'kg', 'lb'"
        in learned({"x": cells, "y": rng.normal(size=ROWS)}).notes[0].text
    )


def test_one_gross_error_is_kept_and_moves_nothing(rng):
    height = rng.normal(170, 9, ROWS)
    columns = {"height": height.copy(), "weight": height - 100 + rng.normal(0, 7, ROWS)}
    columns["height"][40] *= 10
    result = learned(columns)
    assert [tally.gaps for tally in result.tallies] == [0, 0]
    assert result.network.query("weight", {"height": 190})["mean"] == pytest.approx(90, abs=2)


@pytest.mark.parametrize(("times", "gaps"), [(1, 0), (2, 2), (40, 40)])
def test_only_a_code_that_repeats_is_a_gap(rng, times, gaps):
    age = rng.integers(20, 80, ROWS)
    age[:times] = 999
    result = learned({"age": age, "x": rng.normal(size=ROWS)})
    assert (result.tallies[0].gaps, "999" in str(result.notes)) == (gaps, True)
    assert result.network.fill("rows.csv").age.eq(999).sum() == times - gaps


def test_columns_of_zeros_and_ones_are_one_variable(rng):
    arm = pd.Series(rng.choice(["control", "high", "low"], ROWS))
    well = np.where(rng.random(ROWS) < arm.map({"control": 0.2, "high": 0.8, "low": 0.4}), "y", "n")
    rows = pd.get_dummies(arm, "arm", dtype=int).assign(well=well)
    result = learned(rows, tiers=[["arm_high", "arm_low"], ["well"]])
    assert result.arcs == [("arm", "well")]
    seen = (well[arm == "high"] == "y").mean() - (well[arm != "high"] == "y").mean()
    found = islands.effect(result, "arm_high", 0, 1, "well", "y")
    assert found.effect == pytest.approx(seen, abs=0.02)
    assert (result.network.predict(rows, "well") == "y").equals(arm == "high")
    assert "arm" in result.report()
    assert "arm_high" in islands.fit(rows, [("arm_high", "well")]).variables


def test_a_rounded_copy_is_named_and_either_name_serves(rng):
    heat = rng.normal(18, 6, ROWS)
    rows = {
        "c": heat.round(1),
        "f": (heat * 1.8 + 32).round(1),
        "sales": 5 * heat + rng.normal(0, 9, ROWS),
    }
    result = learned(rows, tiers=[["c", "f"], ["sales"]])
    assert "copy of 'c'" in str(result.notes)
    for cause in ("c", 10, 20), ("f", 50, 68):
        assert islands.effect(result, *cause, "sales").effect == pytest.approx(50, abs=2)
    by_copy = result.network.evaluate(pd.DataFrame(rows).drop(columns="c"), "sales")
    assert by_copy["rmse"] < 10
    with pytest.raises(islands.InputError, match="stands for 'c'"):
        result.network.query("f")


def wages(rng):
    school = rng.integers(8, 20, ROWS)
    return {"school": school, "wage": np.exp(0.1 * school + rng.normal(0, 0.5, ROWS)).round(2)}


@pytest.mark.parametrize(
    "scale",
    [
        lambda x: np.log(x).astype(np.float32),
        lambda x: np.log10(x).round(3),
        np.log1p,
        lambda x: np.where(x > 2, np.log(x), np.nan),
        lambda x: x**2 / 100,
        np.sqrt,
    ],
)
def test_a_column_on_another_scale_does_not_share_the_strength_of_an_arc(rng, scale):
    rows = wages(rng)
    result = islands.learn(pd.DataFrame(rows).assign(other=scale(rows["wage"])))
    assert result.variables == ["school", "wage"]
    assert [arc.strength for arc in result.confidence.strengths] == [1]
    assert "'wage' on another scale" in str(result.notes)


def test_the_scale_that_the_user_names_is_kept(rng):
    frame = pd.DataFrame(wages(rng)).assign(lwage=lambda rows: np.log(rows.wage))
    assert learned(frame, tiers=[["school"], ["lwage"]]).variables == ["lwage", "school"]
    assert learned(frame, drop="wage").variables == ["lwage", "school"]
    assert len(learned(frame, numeric="lwage").variables) == 3


def test_columns_that_only_rise_together_are_both_kept(rng):
    wage = wages(rng)["wage"]
    one_off = np.log(wage) + 0.1 * (np.arange(ROWS) == 7)
    totals = rng.exponential(size=(2, ROWS)).cumsum(axis=1)
    signed = rng.normal(3, 2, ROWS)  # whose square has lost the sign
    columns = wage, one_off, *totals, signed, signed**2
    assert len(islands.inspect(np.column_stack(columns)).states) == len(columns)


def test_an_answer_that_was_turned_around_is_a_copy(rng):
    item = rng.integers(1, 6, ROWS)
    network = learned({"q": item, "turned": 6 - item, "y": item + rng.normal(size=ROWS)}).network
    assert network.variables == ["q", "y"]
    assert network.query("y", {"turned": 5}) == network.query("y", {"q": 1})


def test_a_stray_index_is_left_out(rng):
    rows = pd.DataFrame({"a": np.sort(rng.choice(["x", "y"], ROWS)), "b": rng.normal(size=ROWS)})
    assert learned(
        rows.sample(frac=0.5, random_state=0).reset_index(names="Unnamed: 0")
    ).variables == ["a", "b"]


def test_the_only_labelled_value_of_a_statistics_file_is_a_gap_if_it_is_far(rng):
    income = pd.DataFrame({"income": np.append(rng.normal(3000, 800, 99).round(), 99999)})
    pyreadstat.write_sav(income, "t.sav", variable_value_labels={"income": {99999: "refused"}})
    seen = islands.inspect("t.sav", numbers="continuous")
    assert (seen.rows, "refused" in str(seen.notes)) == (99, True)
