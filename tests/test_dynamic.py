"""Dynamic networks: their arcs, times, forecasts, effects and pictures."""

import numpy as np
import pandas as pd
import pytest

import islands
from scripts.synthetic_series import alike_sample, dynamic_sample
from tests.support import VISITS, blanked, outcome

PANEL = {"subject": "patient", "time": "month"}


def learned(rows, **settings):
    return islands.learn(rows, address="none", **{"generations": 5, **settings})


def errors(result, arcs):
    return len(set(map(frozenset, result.arcs)) ^ set(map(frozenset, arcs)))


@pytest.fixture(scope="module")
def series():
    return dynamic_sample(4, 600, seed=1)


@pytest.fixture(scope="module")
def plain(series):
    return learned(series.frame, time="t")


@pytest.mark.parametrize(
    ("steps", "options"),
    [
        (1500, {"lags": 1}),
        (1500, {"lags": 3}),
        (8000, {"kind": "labels"}),
        (8, {"subjects": 500, "lags": 1}),
        (8, {"subjects": 500, "lags": 1, "levels": 2}),
    ],
)
def test_the_arcs_and_their_depth_are_found(steps, options):
    rows, arcs = dynamic_sample(6, steps, **options)
    result = learned(rows, time="t", subject="id" if "id" in rows else None)
    assert result.config["lags"] == options.get("lags", 2)
    assert errors(result, arcs) <= 1


@pytest.mark.parametrize("kind", ["trends", "seasons", "walks"])
def test_trends_and_seasons_join_no_series(kind):
    arcs = learned(alike_sample(kind, 0).filter(like="v"), lags=2).arcs
    assert [arc for arc in arcs if arc[0][:2] != arc[1]] == []


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (pd.date_range("1970-01-31", periods=600, freq="ME"), "2020-01-31"),
        (pd.bdate_range("2020-01-06", periods=600).strftime("%d/%m/%Y"), "2022-04-25"),
        (pd.period_range("1850Q1", periods=600, freq="Q").astype(str), "2000-01-01"),
        (pd.date_range("1970-01", periods=600, freq="MS").strftime("%b-%y"), "2020-01-01"),
        ([f"Day {number}" for number in range(-5, 595)], 595),
        ([f"wave {number}" for number in range(600)], 600),
        (np.arange(600) / 10, 60),
    ],
)
def test_times_are_read_as_people_write_them_and_in_any_order(series, plain, times, following):
    rows = series.frame.assign(t=times).sample(frac=1, random_state=0)
    result = learned(rows, time="t")
    assert (result.arcs, result.score) == (plain.arcs, plain.score)
    assert islands.forecast(result, rows).t.tolist() == [following]


def test_no_lag_crosses_a_missing_step_or_a_subject(series):
    assert learned(series.frame.drop([100, 300]), time="t", lags=2).rows == 598 - 3 * 2
    assert learned(VISITS, **PANEL, lags=2).rows == 120 * 6


def test_gaps_are_filled(series, plain):
    rows = blanked(series.frame, 0.03).assign(t=series.frame.t)
    rows.iloc[-1, 0] = np.nan
    assert errors(result := learned(rows, time="t", lags=2), plain.arcs) <= 1
    assert islands.forecast(result, rows, 2).notna().all(axis=None)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({"t": 5}, {}, "twice, in data rows 1 and 2.*subject="),
        ({"t": [None, *range(599)]}, {}, "empty in data row 1"),
        ({"t": ["soon", "late"] * 300}, {}, "tells no time"),
        ({}, {"lags": 599}, "Too few"),
        ({}, {"require": [("v0", "v1[t-1]")]}, "into the present"),
    ],
)
def test_mistakes_are_named(series, change, settings, message):
    with pytest.raises(islands.InputError, match=message):
        learned(series.frame.assign(**change), time="t", **settings)


def test_a_constraint_names_a_series_or_one_lag():
    def into_pressure(**settings):
        arcs = learned(VISITS, **PANEL, lags=1, **settings).arcs
        return {parent for parent, child in arcs if child == "pressure"}

    assert "sleep[t-1]" in into_pressure(forbid=[("sleep[t]", "pressure")])
    assert not {"sleep", "sleep[t-1]"} & into_pressure(forbid=[("sleep", "pressure")])
    assert "stress[t-1]" in into_pressure(require=[("stress[t-1]", "pressure")])


def test_a_forecast_is_that_of_the_formula():
    noise, values = np.random.default_rng(0).normal(size=(2, 5000)), np.zeros(5000)
    for step in range(1, 5000):
        values[step] = 0.8 * values[step - 1] + noise[0, step]
    rows = pd.DataFrame({"x": values, "y": noise[1]})
    found = islands.forecast(learned(rows, lags="auto"), rows[:9].assign(x=3.0), 4)
    ahead = np.arange(1, 5)
    assert found.x.to_numpy() == pytest.approx(3 * 0.8**ahead, abs=0.15)
    widths = 2 * 1.645 * np.sqrt((1 - 0.64**ahead) / 0.36)
    assert (found["high(x)"] - found["low(x)"]).to_numpy() == pytest.approx(widths, rel=0.08)


def test_a_forecast_follows_a_trend_and_a_season():
    steps = np.arange(324)
    truth = steps / 20 + 3 * np.sin(steps * np.pi / 6)
    rows = pd.DataFrame({"t": steps, "x": truth + np.random.default_rng(0).normal(size=324)})[:300]
    found = islands.forecast(learned(rows, time="t"), rows[-5:], 24)
    assert found.x.to_numpy() == pytest.approx(truth[300:], abs=0.6)


def test_a_panel_s_forecasts_keep_to_each_subject_and_cover():
    rows = dynamic_sample(3, 10, lags=1, subjects=300, levels=3).frame
    rows["age"] = rows.t + 20 + rows.id * 7 % 40
    rows["side"] = np.where(rows.v0 > 0, "up", "down")
    past, later = rows[rows.t < 8], rows[rows.t >= 8].reset_index(drop=True)
    result = learned(past, subject="id", time="t", bootstrap=3)
    found = islands.forecast(result, past.sample(frac=1, random_state=0), 2)
    assert found[["id", "t"]].equals(later[["id", "t"]])
    assert 0.85 < later.v1.between(found["low(v1)"], found["high(v1)"]).mean() < 0.95
    assert (found.side == later.side).mean() > 0.8
    assert "age[t-1]" not in result.variables


def test_effects_take_lags_and_time_rules_some_out():
    result = learned(VISITS, **PANEL)
    found = islands.effect(result, "sleep[t-1]", 6, 7, "pressure", level=0.99)
    assert found.low < -4.5 < found.high < 0  # as the file was simulated
    assert "Time rules" in islands.effect(result, "sleep", 6, 7, "stress[t-1]").notes[0]
    assert not islands.check(result).rejected


def test_rows_get_their_lags_when_they_are_asked_about(series, plain):
    lags = {f"v{i}[t-{k}]": series.frame[f"v{i}"].shift(k) for i in range(4) for k in (1, 2)}
    by_hand = plain.network.predict(series.frame.assign(**lags), "v1")
    assert plain.network.predict(series.frame[::-1], "v1").sort_index().to_numpy() == pytest.approx(
        by_hand
    )
    normal = -4 * (1 + np.log(2 * np.pi)) / 2
    assert plain.network.evaluate(series.frame)["log_likelihood_per_row"] == pytest.approx(
        normal, abs=0.15
    )


def test_the_commands_work_from_a_folder_that_resumes(cli):
    cli("learn", VISITS, "--subject=patient", "--time=month", "--generations=20", "--out=run")
    assert outcome(islands.resume("run", generations=40)) == outcome(
        learned(VISITS, **PANEL, generations=40)
    )
    for _ in range(2):
        cli("forecast", "run/network.json", VISITS, "--steps=2", "--out=next.csv", "--overwrite")
    assert pd.read_csv("next.csv").month[:3].tolist() == ["2024-09-01", "2024-10-01", "2024-09-01"]
    assert islands.compare("run/arcs.csv", "run/network.json").distance == 0
    with pytest.raises(islands.InputError, match="lacks 'patient'"):
        islands.forecast("run", pd.read_csv(VISITS).drop(columns="patient"))
    with pytest.raises(islands.InputError, match="Only a dynamic network"):
        islands.forecast("asia", VISITS)


def test_pictures_are_in_summary_or_unrolled(plain):
    summary, unrolled = islands.plot(plain), islands.plot(plain.network, show="unrolled")
    assert (summary.count('class="node"'), unrolled.count('class="node"')) == (4, 12)
    assert summary.count("(own past: 1)") == 4
    assert "at lag 2" in summary
    assert unrolled.count('class="arc ') == len(plain.arcs)


def test_running_totals_keep_their_own_units():
    totals = pd.DataFrame(np.random.default_rng(0).poisson(20, (300, 4)).cumsum(axis=0))
    result = learned(totals := totals.add_prefix("v"), lags=1)
    assert len(result.arcs) <= 5
    found = islands.forecast(result, totals).iloc[0]
    assert found["high(v0)"] - found["low(v0)"] == pytest.approx(2 * 1.645 * 20**0.5, abs=2)


def test_a_trend_that_counts_rows_refuses_a_history_that_begins_later():
    rows = alike_sample("trends", 0).drop(columns="day")
    with pytest.raises(islands.InputError, match="from the first"):
        islands.forecast(learned(rows, lags=1), rows[-20:])


def test_a_fixed_column_is_filled_from_its_subject_whose_id_stays_as_written():
    rows = pd.read_csv(VISITS).assign(patient=lambda d: d.patient.str[1:])
    rows.assign(smoker=rows.smoker[::8]).to_csv("once.csv", index=False)
    result = learned("once.csv", **PANEL)
    assert result.arcs == learned(VISITS, **PANEL).arcs
    assert result.network.fill("once.csv").smoker.tolist() == rows.smoker.tolist()
    assert islands.forecast(result, "once.csv").patient[0] == "001"


def test_lags_reach_as_far_as_a_constraint_and_never_across_a_noticed_subject():
    assert learned(VISITS, **PANEL, require=[("sleep[t-3]", "stress")]).config["lags"] == 3
    assert learned(VISITS, lags=1).config["subject"] == "patient"


def test_noise_that_swells_in_all_series_at_once_joins_none():
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(6, 600, 6)) * np.exp(np.sin(np.arange(600) / 40))[:, None] ** 2
    assert sum(len(learned(pd.DataFrame(each), lags=1).arcs) for each in tables) <= 1


def test_traits_count_once_in_a_panel_of_labels():
    rows, arcs = dynamic_sample(3, 60, lags=1, subjects=40, kind="labels")
    traits = np.random.default_rng(0).choice(["yes", "no"], (4, 40))[:, rows.id]
    result = learned(rows.assign(**dict(zip("pqrs", traits, strict=True))), subject="id", time="t")
    assert {*result.arcs} <= {*arcs, *(arc[::-1] for arc in arcs)}
    assert len(result.arcs) >= 3
