"""Rows that come in groups or depend on their neighbours, with no setting that says so."""

import numpy as np
import pandas as pd
import pytest

import islands
from islands.preparation.prepare import prepared_table
from islands.resampling.draws import resampled
from islands.settings.search import FitSettings
from islands.tables.folds import Folds
from scripts.synthetic import shaped_sample
from scripts.synthetic_series import UNRELATED, alike_sample
from tests.support import ALARM, VISITS, blanked, linear_frame

LINKS = {frozenset(("v0", "v1")), frozenset(("v1", "v2"))}


def learned(rows, **settings):
    return islands.learn(rows, address="none", generations=2, **settings)


def noticed(rows):
    settled = dict(prepared_table(rows, noticing=True).settled)
    settled.pop("independent", None)
    return settled


@pytest.mark.parametrize("kind", UNRELATED)
def test_unrelated_columns_get_no_arcs(kind):
    assert sum(len(learned(alike_sample(kind, seed)).arcs) for seed in range(5)) <= 1


@pytest.mark.parametrize("kind", ["walks", "prices", "seasons", "subjects", "subjects' walks"])
@pytest.mark.parametrize("gaps", [0, 0.04])
def test_real_arcs_are_still_found(kind, gaps):
    rows = alike_sample(kind, 0, 0.8)
    rows.update(blanked(rows.filter(like="v"), gaps).fillna(np.inf))
    assert set(map(frozenset, learned(rows.replace(np.inf, np.nan)).arcs)) == LINKS


def test_one_line_names_the_setting_and_the_run_keeps_it():
    rows = alike_sample("subjects", 0, 0.5)
    result = learned(rows.sample(frac=1, random_state=0))
    assert (
        "60 groups by 'patient_id'" in result.notes[0].text == islands.inspect(rows).notes[0].text
    )
    assert result.config["subject"] == "patient_id"
    assert result.score == pytest.approx(learned(rows, subject="patient_id").score)
    assert islands.score(rows, result, aim="structure") == pytest.approx(result.score)


def test_a_shuffled_series_is_put_in_order_by_its_dates():
    rows = alike_sample("walks", 1).assign(when=pd.date_range("2020-01-01", periods=400))
    assert noticed(rows.sample(frac=1, random_state=0)) == {"time": "when", "lags": 0}


def test_a_column_that_the_user_names_stays_a_variable():
    rows = alike_sample("subjects' walks", 1).assign(visit=np.arange(600) % 10)
    assert "visit" not in learned(rows).variables
    assert "visit" in learned(rows, tiers=[["visit"], ["v0"]]).variables


@pytest.mark.parametrize(
    "rows", [pd.read_csv(ALARM), linear_frame(0, 8, 1000, 2), shaped_sample("curved", 8, 800, 0)[0]]
)
def test_sorted_rows_give_the_network_of_shuffled_ones(rows):
    keys = [*rows.columns[:8], list(rows.columns[:3])]
    usual = learned(rows).arcs
    assert [learned(rows.sort_values(key)).arcs for key in keys] == [usual] * len(keys)


def test_the_order_of_rows_with_gaps_changes_nothing():
    rows = blanked(linear_frame(0, 8, discrete=2), 0.2)
    one, other = learned(rows), learned(rows.sort_values("v001"))
    assert (one.arcs, one.score) == (other.arcs, other.score)


def test_conditions_that_take_turns_keep_their_arcs():
    dose, diet, rng = np.arange(240) % 3, np.arange(240) // 3 % 2, np.random.default_rng(0)
    responses = {name: 2 * dose + diet + rng.normal(size=240) for name in ("weight", "length")}
    rows = pd.DataFrame({"dose": dose, "diet": diet, **responses})
    assert learned(rows).arcs == learned(rows, independent=True).arcs


def test_two_series_that_move_by_the_same_rare_jumps_are_joined():
    rng = np.random.default_rng(0)
    index = (rng.normal(size=300) * (rng.random(300) < 0.03)).cumsum()
    rows = pd.DataFrame({"year": range(1700, 2000), "index": index.round(3)})
    rows = rows.assign(version=np.exp(index / 3).round(3), walk=rng.normal(size=300).cumsum())
    result = learned(rows)
    assert result.config["time"] == "year"
    assert set(map(frozenset, result.arcs)) == {frozenset(("index", "version"))}


def test_firms_of_very_different_sizes_keep_their_arc():
    rng = np.random.default_rng(0)
    size = np.linspace(1, 7, 10)[:, None]
    value = size + rng.normal(0.05, 0.15, (10, 20)).cumsum(axis=1)
    spending = value + rng.normal(0, 0.15, (10, 20))
    rows = pd.DataFrame({"value": np.exp(value).ravel(), "spending": np.exp(spending).ravel()})
    rows = rows.assign(firm=np.arange(10).repeat(20), year=np.tile(np.arange(1935, 1955), 10))
    result = learned(rows)
    assert (len(result.arcs), "'year' is taken for the time" in result.notes[1].text) == (1, True)
    assert learned(rows, time="year").config["subject"] == "firm"


def test_independent_rows_are_taken_at_the_users_word():
    rows = alike_sample("subjects' walks", 0).assign(day=np.arange(600) % 10)
    result = learned(rows, independent=True)
    assert (result.config["subject"], result.config["time"]) == (None, None)
    assert result.arcs == learned(rows.sample(frac=1, random_state=0), independent=True).arcs != []
    with pytest.raises(islands.InputError, match="independent does not apply"):
        learned(rows, independent=True, lags=1)


@pytest.mark.parametrize("usual, rare", [("no", "yes"), (0.0, 250.0)])
def test_rare_values_that_meet_by_chance_are_no_order(usual, rare):
    rows = linear_frame(0, 4, 400).assign(stroke=usual, bleed=usual)
    rows.loc[[100, 101], "stroke"] = rows.loc[[30, 250, 251], "bleed"] = rare
    assert not prepared_table(rows, noticing=True).handling.drifting


def test_a_finished_run_finds_the_same_pairs_spurious_when_it_goes_on():
    alike_sample("walks", 0, 0.8).to_csv("walks.csv", index=False)
    first = learned("walks.csv", out="run")
    assert islands.resume("run", generations=20, address="none").arcs == first.arcs
    assert set(map(frozenset, learned("walks.csv", bootstrap=3).confidence.consensus.arcs)) == LINKS


def test_an_effect_in_a_series_without_a_time_allows_for_the_row_before():
    held = 0
    for seed in range(30):
        result = learned(
            alike_sample("walks", seed, 0.5), tiers=[["v0"], ["v1"], ["v2", "v3", "v4"]]
        )
        found = islands.effect(result, "v0", 0, 1, "v1")
        held += found.low < 0.5 < found.high < found.low + 0.5
    assert held >= 23


def test_resamples_and_folds_keep_a_subject_together():
    table = prepared_table(alike_sample("subjects", 0), noticing=True)
    for part in resampled(table, FitSettings(), 0)[0], *Folds(table, 4, 0).held_out:
        per_subject = (
            pd.Series(part.counts).groupby(part.structure.subjects).agg(["size", "nunique"])
        )
        assert per_subject.drop_duplicates().to_numpy().tolist() == [[10, 1]]


def test_an_effect_compares_each_subject_with_itself():
    rows = alike_sample("subjects", 3, 0.5)
    rows["v1"] += rows.groupby("patient_id").v0.transform("mean")  # a hidden trait drives both
    for source in (
        learned(rows, tiers=[["v0"], ["v1"]]),
        islands.fit(rows, [("v0", "v1")], bootstrap=2),
    ):
        found = islands.effect(source, "v0", 0, 1, "v1", level=0.99)
        assert 0.25 < found.low < 0.5 < found.high < 0.75


def test_a_trait_counts_once_for_each_subject():
    rows = alike_sample("subjects with traits", 0)
    rows["v0"] += rows.v4
    result, means = learned(rows), rows.groupby("patient_id").mean()
    assert result.arcs == [("v4", "v0")]
    error = np.sqrt(np.polyfit(means.v4, means.v0, 1, cov=True)[1][0, 0])
    found = islands.effect(result, "v4", 0, 1, "v0")
    assert 0.9 < (found.high - found.low) / (2 * 1.645 * error) < 1.6  # it allows for a bend
    assert result.network.distribution.conditionals[0].errors[1] == pytest.approx(error, rel=0.35)


@pytest.mark.parametrize("kind", ["walks", "subjects"])
def test_a_check_rejects_only_what_is_wrong(kind):
    rows = alike_sample(kind, 0, 0.5)
    assert not islands.check([("v0", "v1"), ("v1", "v2")], data=rows).rejected
    assert {*islands.check([("v0", "v1")], data=rows).rejected[0][:2]} == {"v1", "v2"}


def walks(rows, drift=0.0):
    return pd.DataFrame(np.random.default_rng(0).normal(drift, size=(rows, 6)).cumsum(axis=0))


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (walks(25).assign(year=range(1990, 2015)), {"time": "year", "lags": 0}),
        (
            walks(280).assign(country=np.repeat([*"abcdefg"], 40), year=[*range(40)] * 7)[::-1],
            {"subject": "country", "time": "year", "lags": 0},
        ),
        (
            alike_sample("subjects", 0).pipe(lambda d: d.assign(patient_id=d.patient_id.drop(17))),
            {"subject": "patient_id"},
        ),
        (pd.concat([linear_frame(0, 6)[:292].sort_values("v000"), linear_frame(0, 6)[292:]]), {}),
    ],
    ids=["short", "few subjects", "a blank id", "nearly sorted"],
)
def test_awkward_layouts_are_noticed_for_what_they_are(rows, settings):
    assert noticed(rows) == settings


@pytest.mark.parametrize("target", [None, "pressure"])
@pytest.mark.parametrize("dependence", [{"subject": "patient"}, {"lags": 0, "drop": ["patient"]}])
def test_rows_that_are_alike_can_be_learned_for_prediction_with_clusters(dependence, target):
    rows = pd.read_csv(VISITS).drop(columns="month")[:240]
    options = {"aim": "prediction", "target": target, "clusters": 4, "ensemble": 2}
    result = islands.learn(rows, address="none", generations=5, **dependence | options)
    assert len(result.ensemble.members) == 2
    assert result.ensemble.predict(rows[:5], "pressure").between(100, 180).all()
