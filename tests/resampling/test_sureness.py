"""Every plain run says how sure its arcs are, and shows no guess as a finding."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.errors import InputError
from islands.resampling import batch
from islands.result.repeating import repeat_command
from islands.result.sureness import TRACK_RECORD, sureness_of
from scoring.gaussian.table import GaussianTable
from tests.support import random_network, stop_at


def learn(frame, **options):
    return islands.learn(frame, address="none", **options)


def verdicts(result):
    return {arc[:2]: arc.verdict for arc in sureness_of(result).arcs}


def strength(result, *pair):
    found = (each.strength for each in result.confidence.strengths if {*each[:2]} == {*pair})
    return next(found, 0.0)


@pytest.fixture(scope="module")
def frame():
    """a -> c <- b, and apart from those, x -> y."""
    a, b, c, x, y = np.random.default_rng(0).normal(size=(5, 1000))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "x": x, "y": x + y})


@pytest.fixture(scope="module")
def people():
    """By the rows alone, age is the effect of two independent causes."""
    pulse, pay, noise, sex = np.random.default_rng(1).normal(size=(4, 1000))
    columns = {"pulse": pulse, "pay": pay, "Age": 40 + 5 * (pulse + pay + noise)}
    return pd.DataFrame(columns | {"sex": np.where(sex > 0, "f", "m")})


def test_a_collider_is_stable_and_a_lone_arc_is_open(frame):
    result = learn(frame, out="run")
    written = pd.read_csv("run/strengths.csv")
    assert list(written) == ["from", "to", "strength", "direction", "verdict"]
    by_pair = {frozenset(row[:2]): row[4] for row in written.itertuples(index=False)}
    assert [by_pair[frozenset(pair)] for pair in ("ac", "bc", "xy")] == ["stable", "stable", "open"]
    assert result.confidence.resamples == len(result.resampled_arcs) == 64
    assert islands.to_frame(result.confidence).verdict.tolist() == written.verdict.tolist()
    assert islands.Result.load("run") == result
    assert not Path("run/bootstrap.json").exists()


@pytest.mark.parametrize(
    "known", [{"tiers": [["y"], ["x"]]}, {"forbid": [("x", "y")]}, {"require": [("y", "x")]}]
)
def test_knowledge_gives_a_direction(frame, known):
    assert verdicts(learn(frame, **known))["y", "x"] == "given"


def test_an_experiment_gives_a_direction(frame):
    marked = frame.assign(set=["x", ""] * 500)
    assert verdicts(learn(marked, intervened="set"))["x", "y"] == "given"


def test_a_direction_that_the_correlations_do_not_back_is_open(frame):
    """The chain c -> d is compelled, but d is less closely tied to the others than c is."""
    result = learn(frame.assign(d=frame.c + np.random.default_rng(1).normal(0, 3, len(frame))))
    assert ("c", "d") in result.cpdag.directed
    assert (verdicts(result)["c", "d"], verdicts(result)["b", "c"]) == ("open", "stable")


@pytest.mark.parametrize("source", ["run", "run/network.json"])
def test_only_a_given_or_stable_direction_has_an_arrowhead(frame, source):
    learn(frame, out="run")
    picture = islands.plot(source)
    assert sorted(re.findall(r"<title>\w (.) \w: (\w+)", picture)) == [
        ("—", "open"),
        ("→", "stable"),
        ("→", "stable"),
    ]


def test_without_resamples_no_direction_is_drawn_as_a_finding(frame):
    result = learn(frame, bootstrap=0, out="run")
    assert result.confidence is None
    assert not Path("run/strengths.csv").exists()
    assert "→" not in islands.plot(result)
    assert result.arcs == learn(frame).arcs


@pytest.mark.parametrize("options", [{"aim": "score"}, {"method": "gs"}])
def test_other_aims_and_methods_have_no_resamples_and_ignore_names(people, options):
    result = learn(people, **options)
    assert result.confidence is None
    assert ("pay", "Age") in result.arcs


def test_the_summary_prints_strengths_and_verdicts(frame, cli):
    frame.to_csv("rows.csv", index=False)
    printed = cli("learn", "rows.csv", "--address", "none")
    assert "'a' -> 'c'  1.00 stable" in printed
    assert re.search(r"'[xy]' -- '[xy]'  1.00 open", printed)
    assert TRACK_RECORD in printed
    assert re.search(r"The order of '[xy]' \(--tier\) would settle up to 1 more", printed)


def test_nothing_causes_age_or_sex(people, caplog):
    result = learn(people)
    assert result.config["roots"] == ["Age", "sex"]
    assert caplog.text.count("nothing else causes 'Age', 'sex'") == 1
    assert (verdicts(result)["Age", "pay"], verdicts(result)["Age", "pulse"]) == ("given", "given")
    assert not any(child == "Age" for arcs in result.resampled_arcs for _, child in arcs)
    assert "no other variable causes Age and sex" in result.methods
    assert islands.effect(result, "pay", 0, 1, "Age").effect == 0


@pytest.mark.parametrize(
    "known",
    [
        {"tiers": [["pay"], ["Age"]]},
        {"require": [("pay", "Age")]},
        {"roots": []},
        {"roots": ["sex"]},
    ],
)
def test_the_user_may_say_otherwise(people, known):
    assert {("pay", "Age"), ("pulse", "Age")} <= set(learn(people, **known, out="run").arcs)
    assert ("pay", "Age") in learn(people, config="run/repeat.toml").arcs


def test_an_empty_flag_means_no_roots_and_the_command_repeats_it(people, cli):
    people.to_csv("rows.csv", index=False)
    cli("learn", "rows.csv", "--address", "none", "--roots", "", "--out", "run")
    result = islands.Result.load("run")
    assert ("pay", "Age") in result.arcs
    command = shlex.split(repeat_command(result))
    cli(*command[1:], "--address", "none", "--out", "again")
    assert islands.Result.load("again").arcs == result.arcs


@pytest.mark.parametrize("name", ["age_years", "Race/Ethnicity", "race_eth", "raceth"])
def test_names_as_surveys_write_them(people, name):
    roots = learn(people.rename(columns={"Age": name}), bootstrap=0).config["roots"]
    assert set(roots) == {name, "sex"}


@pytest.mark.parametrize("name", ["age_at_death", "stage", "average", "sex_partners", "trace"])
def test_other_names_say_nothing(people, name):
    assert learn(people.rename(columns={"Age": name}), bootstrap=0).config["roots"] == ["sex"]


def test_an_arc_into_a_root_is_refused(people):
    with pytest.raises(InputError, match="enters one of the `roots=`"):
        learn(people, roots=["Age"], require=[("pay", "Age")])


def test_the_seed_decides_and_the_cores_and_the_order_of_columns_do_not(alarm, monkeypatch):
    rows = alarm.iloc[:300, :20]
    usual = learn(rows).confidence
    monkeypatch.setattr("islands.runs.in_process.usable_cpus", lambda: 1)
    assert learn(rows[rows.columns[::-1]]).confidence == usual
    assert learn(rows, seed=1).confidence.strengths != usual.strengths


def test_quick_resamples_resume_to_the_same_figures(alarm):
    rows, options = alarm[:200], {"bootstrap": 200, "generations": 5}
    stopped = learn(rows, out="run", on_progress=stop_at("fitting resample"), **options)
    assert stopped.stop_reason == "interrupted"
    resumed, whole = islands.resume("run"), learn(rows, **options)
    assert (resumed.confidence, resumed.bootstrap) == (whole.confidence, whole.bootstrap)


def test_a_search_that_goes_on_gets_the_resamples_of_its_new_network(alarm):
    learn(alarm, generations=1, out="run")
    assert (
        islands.resume("run", generations=30, data=alarm).confidence
        == learn(alarm, generations=30).confidence
    )


def test_strong_arcs_are_true_and_strengths_err_less_than_the_best_graph():
    brier = errors = 0
    for seed in range(4):
        network = random_network(seed, 20)
        result, true = learn(network.sample(150, seed)), set(map(frozenset, network.arcs))
        found = {frozenset(each[:2]): each.strength for each in result.confidence.strengths}
        assert np.mean([pair in true for pair in found if found[pair] >= 0.9]) >= 0.9
        brier += sum((found.get(pair, 0) - (pair in true)) ** 2 for pair in {*found, *true})
        errors += len(true ^ set(map(frozenset, result.arcs)))
    assert brier < errors


def test_filled_gaps_are_no_evidence():
    """Each pair has a weak tie, which the filling of its gaps would magnify."""
    x, noise, chance = np.random.default_rng(0).normal(size=(3, 6, 2000))
    y = np.where(chance > 0.7, 0.12 * x + noise, np.nan)
    result = learn(
        pd.DataFrame({f"{n}{i}": v[i] for n, v in (("x", x), ("y", y)) for i in range(6)})
    )
    for i in range(6):
        seen = ~np.isnan(y[i])
        z = np.corrcoef(x[i, seen], y[i, seen])[0, 1] * seen.sum() ** 0.5
        assert z > 4 or strength(result, f"x{i}", f"y{i}") < 0.8


def test_intervals_from_resamples_allow_for_gaps():
    x, noise, chance = np.random.default_rng(0).normal(size=(3, 1000))
    for least in 0.85, -0.3:  # a fifth of the column is gaps, or most of it
        y = np.where(chance < least, x + noise, np.nan)
        result = learn(pd.DataFrame({"x": x, "y": y}), tiers=[["x"], ["y"]], bootstrap=160)
        slopes = [each.coefficients("y").estimate["x"] for each in result.bootstrap.members]
        assert np.std(slopes) == pytest.approx((~np.isnan(y)).sum() ** -0.5, rel=0.2)


def test_a_wide_table_finds_its_rivals_nearby(monkeypatch):
    """Two causes are all but the same, so each resample takes one or the other."""
    rng = np.random.default_rng(3)
    hidden, *noise = rng.normal(size=(7, 400))
    columns = {name: hidden + 0.2 * own for name, own in zip("ab", noise, strict=False)}
    rows = pd.DataFrame(columns | {"y": hidden + 2 * noise[2], "z": noise[3]})
    among_all = learn(rows, forbid=[("y", "a"), ("y", "b")])
    monkeypatch.setattr(batch, "_WIDE", 0)
    monkeypatch.setattr(GaussianTable, "sweep_work", 10**15)
    nearby = learn(rows, forbid=[("y", "a"), ("y", "b")])
    for cause in "ab":
        assert 0 < strength(nearby, cause, "y") < 1
        assert strength(nearby, cause, "y") == pytest.approx(
            strength(among_all, cause, "y"), abs=0.1
        )
