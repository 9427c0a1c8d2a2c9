"""What users may say of a study, and what they are told when it makes no sense."""

import json
from pathlib import Path

import pandas as pd
import pytest

import islands
from tests.causal.support import learned, table
from tests.support import ROOT, blanked

TRIAL = ROOT / "examples/trial.csv"
OFFER = "offered", "no", "yes"


@pytest.fixture(scope="module")
def result():
    return learned(TRIAL)


@pytest.mark.parametrize(
    ("target", "more", "message"),
    [
        ("pressure", {"adjust": ["agee"]}, "Did you mean 'age'"),
        ("pressure", {"adjust": ["pressure"]}, "two roles"),
        ("pressure", {"adjust": "fitness", "through": "fitness"}, "two roles"),
        ("pressure", {"instrument": "age", "randomised": True}, "goes with neither"),
        ("pressure", {"horizon": 3}, "is for a time to an `event=`"),
        ("months", {"event": "died"}, "with the state"),
        ("months", {"event": "died=2"}, "no state"),
        ("months", {"event": "pressure=120"}, "is continuous"),
        ("months", {"event": "died=1", "horizon": -1}, "horizon"),
        ("months", {"event": "died=1", "horizon": 0.001}, "No case has the event"),
        ("died", {"event": "died=1"}, "the column of times"),
    ],
)
def test_mistakes_are_named(result, target, more, message):
    with pytest.raises(islands.InputError, match=message):
        islands.effect(result, *OFFER, target, **more)


def test_a_network_without_rows_cannot_answer_about_a_study():
    with pytest.raises(islands.InputError, match="needs the rows"):
        islands.effect("asia", "smoke", "no", "yes", "lung", "yes", randomised=True)


def test_the_time_of_a_run_is_no_cause():
    with pytest.raises(islands.InputError, match="'year' was taken for the time"):
        islands.effect(learned("slow-cause"), "year", 1982, 1988, "deaths")


def test_a_trial_adjusts_for_earlier_tiers_and_the_users_own_set_for_no_other():
    result = learned(TRIAL, tiers=[["age"], ["offered"]])
    for more, adjusted in ({"randomised": True}, ["age"]), ({"adjust": []}, []):
        assert islands.effect(result, *OFFER, "pressure", **more).adjustment_set == adjusted


def test_the_order_of_the_rows_changes_nothing():
    rows = table("counties")
    found, shuffled = (
        islands.effect(learned(each), "policy", 0, 1, "employment")
        for each in (rows, rows.sample(frac=1, random_state=0))
    )
    assert shuffled[:3] == pytest.approx(found[:3])


def test_gaps_in_a_confounder_are_drawn_for_every_figure(result):
    rows = pd.read_csv(TRIAL)
    rows["age"] = blanked(rows[["age"]], 0.2)
    asked = {"event": "died=1", "horizon": 36, "adjust": "age"}
    whole, holed = (
        islands.effect(each, *OFFER, "months", **asked) for each in (result, learned(rows))
    )
    assert "800 rows" in holed.method
    assert holed[:3] == pytest.approx(whole[:3], abs=0.3)
    assert holed.ratio == pytest.approx(whole.ratio, abs=0.03)


def test_the_flags_are_the_keywords(cli):
    result = learned(TRIAL, out="run")
    asked = "effect", "run", "--cause=offered", "--from=no", "--to=yes"
    flags = "--target=pressure", "--through=fitness,attended", "--adjust=age", "--randomised"
    found = islands.effect(
        result, *OFFER, "pressure", through=["fitness", "attended"], adjust=["age"], randomised=True
    )
    printed = json.loads(cli(*asked, *flags, "--json"))
    assert (printed["indirect"], printed["method"]) == (found.indirect._asdict(), found.method)
    flags = "--target=months", "--event=died=1", "--horizon=36", "--adjust="
    printed = json.loads(cli(*asked, *flags, "--json", "--report=page.html"))
    assert (printed["horizon"], printed["adjustment_set"]) == (36, [])
    assert printed["ratio"]["effect"] == pytest.approx(
        printed["risk_after"] / printed["risk_before"]
    )
    assert "Risk by then" in Path("page.html").read_text("utf-8")


def test_an_instrument_that_does_not_vary_is_named(result):
    with pytest.raises(islands.InputError, match="'offered' has one value"):
        asked = "fitness", 20, 21, "pressure"
        islands.effect(result, *asked, instrument="offered", among={"offered": "yes"})


def test_a_panel_of_labels_with_gaps_keeps_its_first_steps():
    rows = table("counties")
    rows["high"] = blanked((rows[["employment"]] > 57).map(str), 0.05)
    result = learned(rows.drop(columns="employment"), subject="county", time="year", lags=2)
    assert -9 in islands.effect(result, "policy", 0, 1, "high", "True").by_time
