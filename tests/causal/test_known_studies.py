"""Studies that were once answered wrongly or refused, each with its right answer."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import islands
from scripts.designs import STUDIES
from tests.causal.support import learned, path_of, said, table
from tests.support import INPUTS


def test_a_clear_trial_needs_no_flags_though_its_arc_is_reversed():
    result = learned("trial")
    assert ("event", "rx") in result.arcs
    found = islands.effect(result, "rx", "placebo", "drug", "event", "yes")
    assert (found.low, found.high) == approx((-0.116, -0.024), abs=0.002)
    assert found.identified and found.unadjusted.effect == approx(-0.07)


def test_three_doses_in_a_sorted_table_each_have_their_own_mean():
    dose = np.tile(np.repeat([0.5, 1, 2], 10), 2)
    noise = np.random.default_rng(0).normal(0, 3, 60)
    rows = pd.DataFrame(
        {"dose": dose, "growth": np.interp(dose, [0.5, 1, 2], [10, 20, 26]) + noise}
    )
    found = islands.effect(learned(rows), "dose", 0.5, 1, "growth")
    assert found.effect == approx(np.diff(rows.groupby("dose").growth.mean())[0], abs=0.05)
    assert found.high - found.low < 4


def test_a_cause_that_was_given_by_name_counts_the_names():
    found = islands.effect(learned("randomised-by-name"), "group", "a", "b", "call", "yes")
    assert found.low < -0.04 < found.high < 0 and "12 groups" in found.method


def test_a_yes_or_no_called_school_is_no_centre():
    rows = table("randomised-by-name").rename(columns={"city": "school"})
    rows["school"] = rows.school.map({"x": "yes", "y": "no"})
    assert learned(rows).config["subject"] == "name"


@pytest.mark.parametrize("settings", [{}, {"subject": "school"}])
def test_a_cluster_trial_counts_its_schools_whether_or_not_they_are_named(settings):
    result = learned("schools", **settings)
    found = islands.effect(result, "programme", "no", "yes", "score", randomised=True)
    assert found[:3] == approx((-1.9, -4.9, 1.1), abs=0.02)
    found = islands.effect(result, "programme", "no", "yes", "score")
    assert found[:3] == approx((-1.9, -4.9, 1.1), abs=0.3)


def test_no_events_in_a_small_arm_are_no_sure_benefit():
    found = islands.effect(learned("rare-outcome"), "device", "no", "yes", "bleed", "yes")
    assert (found.low, found.high) == approx((-0.030, 0.023), abs=0.003)
    assert found.unadjusted[1:] == approx((-0.030, 0.023), abs=0.002)
    assert found.ratio.high > 1


def test_six_sites_are_six_cases():
    found = islands.effect(learned("six-sites", subject="site"), "D", 0, 1, "Y")
    means = table("six-sites").groupby("site").mean()
    margin = 2.132 * np.sqrt(means.groupby("D").Y.var().sum() / 3)  # Student's t with 4 df
    assert found.high - found.effect == approx(margin, 1e-3)


@pytest.mark.parametrize("settings", [{}, {"subject": "State", "time": "Quarter_Num"}])
def test_one_treated_state(settings):
    found = islands.effect(learned("one-treated", **settings), "Treated", 0, 1, "Rate")
    assert found.low < -0.02 < found.high < 0 and "the 1 subject" in found.method


def test_about_one_placebo_state_in_ten_excludes_zero():
    rows, alarms = table("one-treated-placebo"), 0
    found = islands.effect(learned(rows), "Treated", 0, 1, "Rate")
    assert found.low < 0 < found.high
    for state in rows.State.unique():
        rows["Treated"] = 1 * ((rows.State == state) & (rows.Quarter > 3))
        found = islands.effect(learned(rows, bootstrap=0), "Treated", 0, 1, "Rate")
        alarms += not found.low < 0 < found.high
    assert 1 <= alarms <= 5


@pytest.mark.parametrize("settings", [{}, {"subject": "state", "time": "year"}])
def test_a_slow_cause_has_its_lasting_effect_beside_that_of_the_same_year(settings):
    result = learned("slow-cause", **settings)
    found = islands.effect(result, "tax", 0.3, 1.3, "deaths")
    assert found.low < -0.65 < found.high < 0 and found.effect < 2 * found.same_step.effect
    assert found.same_step.low < -0.26 < found.same_step.high
    assert found.unadjusted.effect == approx(-0.6, abs=0.05)
    assert "held for 7 steps" in found.method and "336 rows" in found.method
    assert islands.effect(result, "tax", 0.3, 1.3, "deaths", horizon=1)[:3] == approx(
        found.same_step
    )


@pytest.mark.parametrize("settings", [{}, {"subject": "county", "time": "year"}])
def test_a_staggered_policy_has_the_effect_on_the_treated_by_time(settings):
    result = learned("counties", **settings)
    found = islands.effect(result, "policy", 0, 1, "employment")
    assert found.low < 4 < found.high < found.low + 0.6
    assert [found.by_time[step].effect for step in range(-2, 4)] == approx(
        [0, 0, 1, 2, 3, 4], abs=0.3
    )
    assert found.trend_before.low < 0 < found.trend_before.high and found.identified
    back = islands.effect(result, "policy", 1, 0, "employment")
    assert (back.effect, back.before, back.after) == approx(
        (-found.effect, found.after, found.before)
    )


def test_a_trend_before_adoption_is_said():
    rows = table("counties")
    rows["employment"] += 0.5 * (rows.year - 2010) * rows.groupby("county").policy.transform("max")
    found = islands.effect(learned(rows), "policy", 0, 1, "employment")
    assert not found.identified and "already moving away" in said(found)


@pytest.mark.parametrize("settings", [{}, {"time": "date"}])
def test_a_step_in_one_series(settings):
    found = islands.effect(learned("shop", **settings), "policy", "no", "yes", "sales")
    assert found.low < 5 < found.high < found.low + 3
    assert found.same_step.effect == approx(5, abs=0.3)


def test_a_censored_time_is_refused_until_its_event_is_given():
    result, asked = learned("censored"), ("drug", "old", "new")
    for target in ["months"], ["died", 1]:
        with pytest.raises(islands.InputError, match=r'`event="died=1"`.*horizon='):
            islands.effect(result, *asked, *target)
    found = islands.effect(result, *asked, "months", event="died=1", horizon=24)
    assert found.effect == approx(2.6, abs=0.1) and found.risk.high < 0
    assert islands.effect(result, *asked, "months", event={"died": 1}, horizon=24) == found
    assert islands.effect(result, *asked, "months", event="died=1").horizon == 27
    assert islands.effect(result, *asked, "months", event="none").effect == approx(-8.2, abs=0.1)
    with pytest.raises(islands.InputError, match=r"longer than 29\.9"):
        islands.effect(result, *asked, "months", event="died=1", horizon=48)


def test_later_entry_cuts_no_deaths():
    result = learned("entry-year")
    with pytest.raises(islands.InputError, match="Make 'time' the target"):
        islands.effect(result, "year", 1982, 1992, "death", 1)
    found = islands.effect(result, "year", 1982, 1992, "time", event="death=1", horizon=1800)
    assert found.low < 0 < found.high and found.risk.low < 0 < found.risk.high < 0.1


def test_a_time_that_piles_up_at_the_end_of_follow_up_is_noticed_whatever_its_event_is_called():
    rows = table("censored").query("drug == 'old'").assign(aid=lambda own: own.index % 2)
    rows = pd.DataFrame({"aid": rows.aid, "week": rows.months.clip(upper=30)})
    result = learned(rows.assign(arrest=1 * (rows.week < 30)))
    with pytest.raises(islands.InputError, match="arrest=1"):
        islands.effect(result, "aid", 0, 1, "week")
    assert islands.effect(result, "aid", 0, 1, "arrest", 1, randomised=True).ratio


def test_a_dose_with_a_bend():
    found = islands.effect(learned("dose"), "dose", 10, 30, "relief", adjust="severity")
    assert found.low < 3.73 < found.high < found.low + 1.6


def test_without_tiers_the_variable_whose_order_matters_is_named_beside_the_plain_difference():
    found = islands.effect(learned("dose"), "dose", 10, 30, "relief")
    assert (found.identified, found.order_matters) == (False, ("severity",))
    assert found.low <= found.unadjusted.effect < 3.2 < found.effect <= found.high


def test_an_instrument_by_its_flag_or_from_the_graph():
    asked = "attended", "no", "yes", "earnings"
    found = islands.effect(learned("instrument"), *asked, instrument="invited")
    assert found.effect == approx(2.1, abs=0.05) and found.first_stage > 100
    network = islands.fit(path_of("instrument"), INPUTS / "instrument.dagitty.txt")
    assert islands.effect(network, *asked, data=path_of("instrument"))[:3] == approx(found[:3])
    with pytest.raises(islands.InputError, match="needs the rows"):
        islands.effect(network, *asked)


def test_the_bound_of_a_hidden_twin_is_sensemakrs():
    found = islands.effect(learned("twin-confounder"), "D", 0, 1, "Y", adjust=["X"])
    # As PySensemakr 0.0.8 gives them: ovb_bounds(benchmark_covariates="X"), and robustness_value.
    assert found.robustness.bound == approx(0.0568, abs=0.003)
    assert found.robustness.strength == approx(np.sqrt(0.464365 * 0.298376), 1e-3)
    assert found.robustness.value == approx(0.4331, abs=0.003)


def test_the_robustness_value_rests_on_the_classical_error():
    found = islands.effect(learned("uneven-noise"), "D", 0, 1, "Y")
    assert found.robustness.value == approx(0.162455, 1e-5)  # PySensemakr 0.0.8


@pytest.mark.parametrize(
    "settings", [{}, {"subject": "chick"}, {"subject": "chick", "time": "day"}]
)
@pytest.mark.parametrize("day", [2, 21])
def test_the_effect_at_one_visit(settings, day):
    random, days = np.random.default_rng(0), np.array([*range(0, 21, 2), 21])
    chick, at = np.divmod(np.arange(40 * 12), 12)
    diet = 1 + chick % 4
    gains = np.array([0, 6, 7, 11, 8])[diet] + random.normal(size=40)[chick]
    weight = 40 + gains * days[at] + random.normal(0, 3, len(at))
    rows = pd.DataFrame({"chick": chick + 1, "day": days[at], "diet": diet, "weight": weight})
    found = islands.effect(learned(rows, **settings), "diet", 1, 3, "weight", among={"day": day})
    means = rows[rows.day == day].groupby("diet").weight.mean()
    assert (found.before, found.after) == approx((means[1], means[3]), 0.01)


@pytest.mark.parametrize("name", STUDIES)
def test_each_design_of_the_benchmark_finds_its_truth(name):
    study = STUDIES[name](np.random.default_rng(0))
    found = study.effect(level=0.995)
    for figure, truth in study.truths.items():
        _, low, high = found[:3] if figure == "effect" else getattr(found, figure)
        assert low < truth < high


def test_a_dose_between_the_points_of_a_scale_is_not_moved_to_one():
    random = np.random.default_rng(0)
    years = random.choice([8, 9, 10, 11, 12, 14, 16], 400)
    result = learned(pd.DataFrame({"x": years, "y": years + random.normal(size=400)}))
    assert result.network.states["x"]
    for before, after in (12.4, 12.6), (10, 13):
        found = islands.effect(result, "x", before, after, "y")
        assert found.as_a_line.effect == approx(after - before, 0.05) == found.effect
    assert "compares 10 and 12" in said(islands.effect(result.network, "x", 10, 12.5, "y"))


@pytest.mark.parametrize("settings", [{}, {"subject": "near"}])
def test_two_groups_in_two_periods_with_other_cases_in_each(settings):
    random = np.random.default_rng(0)
    near, later = random.integers(2, size=(2, 400))
    price = 8e4 + 1e4 * (2 * later - 2 * near - near * later + random.normal(size=400))
    rows = pd.DataFrame({"near": near, "later": later, "x": near * later, "price": price})
    adjust = [name for name in ("near", "later") if name not in settings.values()]
    found = islands.effect(learned(rows, **settings), "x", 0, 1, "price", adjust=adjust)
    assert found.effect == approx(rows.groupby(["near", "later"]).price.mean() @ [1, -1, -1, 1])
    assert "e+" not in found._repr_html_()


def test_many_groups_with_other_cases_at_each_step_are_a_panel_of_groups():
    rows = table("counties")
    found = islands.effect(learned(rows), "policy", 0, 1, "employment")
    pairs = pd.concat([rows.assign(employment=rows.employment + each) for each in (-1, 1)])
    result = learned(pairs.sample(frac=1, random_state=0).rename(columns={"county": "region"}))
    assert islands.effect(result, "policy", 0, 1, "employment")[:3] == approx(found[:3])


def test_a_grade_that_settles_the_target_is_not_adjusted_for():
    random = np.random.default_rng(0)
    x = random.integers(2, size=300)
    grade = np.array(list("abcde"))[(x + random.normal(2, 1.2, 300)).clip(0, 4).astype(int)]
    rows = pd.DataFrame({"x": x, "grade": grade, "passed": 1 * (grade > "b")})
    found = islands.effect(learned(rows), "x", 0, 1, "passed")
    assert found.effect == approx(np.diff(rows.groupby("x").passed.mean())[0])


def test_a_time_of_any_name_is_noticed_if_it_is_far_shorter_where_the_event_came():
    rows = table("censored").query("drug == 'old'").rename(columns={"months": "edx"})
    rows["drug"] = rows.index % 2
    with pytest.raises(islands.InputError, match="'edx' looks like a time"):
        islands.effect(learned(rows), "drug", 0, 1, "edx")
    assert islands.effect(learned(rows), "drug", 0, 1, "edx", event="none").method


def test_an_event_of_three_states_is_not_guessed_and_several_may_count():
    rows, asked = table("censored"), ("drug", "old", "new", "months")
    whole = islands.effect(learned(rows), *asked, event="died=1")
    result = learned(rows.assign(died=rows.died * (1 + rows.index % 2)))
    with pytest.raises(islands.InputError, match=r"died=STATE.*0, 1, 2"):
        islands.effect(result, *asked)
    assert islands.effect(result, *asked, event="died=1|2")[:3] == approx(whole[:3])


def test_late_entries_are_refused():
    rows = table("censored").query("months > 1")
    result = learned(rows.assign(start=(rows.months * (rows.index % 7) / 7).round(2)))
    with pytest.raises(islands.InputError, match="late entries"):
        islands.effect(result, "drug", "old", "new", "months", event="died=1")


def test_a_trait_with_many_labels_is_no_poor_overlap_in_a_trial_with_visits():
    random, patient = np.random.default_rng(0), np.arange(110).repeat(5)
    town, x = (each[patient] for each in (random.integers(22, size=110), np.arange(110) % 2))
    rows = {"patient": patient, "town": [f"t{each}" for each in town], "x": x}
    rows["y"] = x + random.normal(size=110)[patient] + random.normal(size=550)
    found = islands.effect(learned(pd.DataFrame(rows)), "x", 0, 1, "y", adjust="town")
    assert found.identified and 0 < found.low < 1 < found.high


def test_a_trend_that_curves_is_no_effect_of_a_step():
    day = np.arange(120)
    y = ((day - 50) / 20) ** 2 + np.random.default_rng(0).normal(0, 0.3, 120)
    result = learned(pd.DataFrame({"day": day, "x": 1 * (day >= 70), "y": y}), time="day")
    found = islands.effect(result, "x", 0, 1, "y", level=0.99)
    assert -2 < found.low < 0 < found.high < 2


def counties_in_states(seed):
    """A policy that does nothing. Each state has good and bad years, which its counties share."""
    rng = np.random.default_rng(seed)
    county, year = np.divmod(np.arange(300 * 10), 10)
    state = county % 30
    start = rng.choice([3, 5, 7, 99], 30)[state]
    price = rng.normal(size=(30, 10))[state, year] + 0.3 * rng.normal(size=len(year))
    columns = {"county": county, "year": 2000 + year, "region_no": 7 * state, "price": price}
    return pd.DataFrame(columns | {"policy": 1 * (year >= start)})


def test_a_policy_that_is_set_for_groups_of_subjects_counts_the_groups():
    panel = {"subject": "county", "time": "year", "lags": 0}
    answers = [
        islands.effect(learned(counties_in_states(seed), **panel), "policy", 0, 1, "price")
        for seed in range(8)
    ]
    assert all("counts those 30 groups" in said(found) for found in answers)
    assert sum(found.low < 0 < found.high for found in answers) >= 6
    assert min(found.high - found.low for found in answers) > 0.4  # by county it is a third of that


def test_the_lasting_effect_on_a_series_that_hardly_forgets_is_doubted():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 10))
    y = (0.2 * x + rng.normal(size=x.shape) + rng.normal(size=(200, 1))).cumsum(axis=1)
    firm, year = np.divmod(np.arange(x.size), 10)
    rows = pd.DataFrame({"firm": firm, "year": year, "x": x.ravel(), "y": y.ravel()})
    result = learned(rows, subject="firm", time="year")
    found = islands.effect(result, "x", 0, 1, "y")
    assert not found.identified
    assert "hangs on a correction for bias" in said(found)
    assert found.low < 10 * 0.2 < found.high
    assert islands.effect(result, "x", 0, 1, "y", horizon=1).effect == approx(0.2, abs=0.06)
