"""Forecasts with a plan, and with seasons as real series have them."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import islands
from tests.causal.support import learned, table


@pytest.mark.parametrize("arc", [("promo", "sales"), ("sales", "promo")])
def test_the_last_rows_may_be_a_plan_whichever_way_the_arc_points(arc):
    rows = table("known-future")
    result = learned(rows, time="week", require=[arc])
    found = islands.forecast(result, rows)
    assert found[["week", "promo"]].equals(rows[["week", "promo"]][-4:].reset_index(drop=True))
    close = 1.5 if arc[0] == "promo" else 12
    assert found.sales.tolist() == pytest.approx([135, 114, 135, 144], abs=close)
    assert islands.forecast(result, rows, 6).week.iloc[-1] == "2024-11-11"


def test_a_last_gap_like_earlier_ones_is_no_plan():
    rows = table("known-future")[:301]
    rows.loc[100, "sales"] = np.nan
    assert islands.forecast(learned(rows, time="week"), rows).week.tolist() == ["2024-10-14"]


def test_each_subject_has_its_own_plan():
    rows = table("visits")
    result, last = learned(rows, subject="patient", time="month"), rows.month == rows.month.max()
    found = islands.forecast(result, rows.assign(pressure=rows.pressure.mask(last)))
    assert found.sleep.to_numpy() == pytest.approx(rows.sleep[last])
    assert (
        rows.pressure[last]
        .reset_index(drop=True)
        .between(found["low(pressure)"], found["high(pressure)"])
        .mean()
        > 0.8
    )


def monthly(multiplies):
    months, random = np.arange(144), np.random.default_rng(0)
    season = np.array([-9, -11, 2, -1, -1, 11, 21, 20, 6, -8, -22, -10])[months % 12] / 100
    noise = pd.Series(random.normal(0, 0.08, 144)).ewm(alpha=0.3).mean().to_numpy()
    trend = 120 * np.exp(0.01 * months)
    values = (
        trend * np.exp(season + noise) if multiplies else 120 + 2 * months + 200 * (season + noise)
    )
    return pd.DataFrame({"month": months, "value": values.round()})


@pytest.mark.parametrize("multiplies", [True, False])
def test_a_season_may_multiply(multiplies):
    rows = monthly(multiplies)
    past, later = rows[:120], rows.value[120:].to_numpy()
    assert ("log scale" in islands.inspect(past, time="month").kinds["value"]) == multiplies
    learned(past, time="month", out="run")
    ours = islands.forecast("run", past, 24).value
    seasonal = "mul" if multiplies else "add"
    model = ExponentialSmoothing(past.value, "add", seasonal=seasonal, seasonal_periods=12)
    theirs = model.fit().forecast(24).to_numpy()
    assert np.linalg.norm(ours - later) < 1.1 * np.linalg.norm(theirs - later)


def test_a_series_that_its_trend_explains_in_full_does_not_end_the_search_for_seasons():
    unit, year = np.divmod(np.arange(20 * 24), 24)
    waves = np.sin(year * 2 * np.pi / 9) + np.random.default_rng(0).normal(0, 0.1, len(year))
    rows = pd.DataFrame({"unit": unit, "year": year, "x": 1 * (unit == 0) * (year > 1), "y": waves})
    assert "y" in learned(rows, subject="unit", time="year").variables


def test_a_plan_that_bears_on_nothing_is_said(caplog):
    rows = table("known-future")
    islands.forecast(learned(rows, time="week"), rows)
    assert "changes nothing" not in caplog.text
    rows["promo"] = rows.promo.sample(frac=1, random_state=0).to_numpy()
    islands.forecast(learned(rows, time="week"), rows)
    assert "the plan changes nothing" in caplog.text


def test_one_year_that_is_good_for_all_subjects_is_no_turn_of_a_trend():
    rng = np.random.default_rng(0)
    unit, year = np.divmod(np.arange(400 * 12), 12)
    growth = rng.normal(0, 0.3, 12)[year] + 2 * (year == 11) + rng.normal(size=len(year))
    rows = pd.DataFrame({"unit": unit, "year": year, "growth": growth})
    ahead = islands.forecast(learned(rows, subject="unit", time="year"), rows, steps=6)
    assert ahead.groupby("year").growth.mean().max() < 2.5
