"""The aim of finding the true graph, the price of an arc, and the warning about chance."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import islands
from islands.result.repeating import repeat_command
from islands.runs.plan import plan_run
from islands.settings.methods import make_settings
from tests.support import ALARM, linear_frame, random_frame


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu", "k2", "adaptive", "bge"])
def test_each_arc_has_its_price_under_any_score(score):
    frame = linear_frame(0, 5)
    arcs = [("v000", "v001"), ("v002", "v001"), ("v001", "v004")]
    options = {"score": score, "numbers": "continuous" if score == "bge" else "bins"}
    free, priced, auto = (
        islands.score(frame, arcs, arc_penalty=price, **options) for price in (None, 2.5, "auto")
    )
    assert (free - priced, free - auto) == pytest.approx((7.5, 3 * math.log(5)))


@pytest.mark.parametrize("numbers", ["bins", "continuous"])
@pytest.mark.parametrize("divide", [False, True])
def test_the_result_has_the_score_that_its_aim_picked(numbers, divide):
    frame, options = linear_frame(1, 12, discrete=3), {"aim": "structure", "numbers": numbers}
    result = islands.learn(frame, address="none", generations=10, divide=divide, **options)
    assert result.score == islands.score(frame, result.arcs, **options)


@pytest.mark.parametrize(
    ("numbers", "given", "picked"),
    [
        ("bins", {}, ("adaptive", 1, "auto")),
        ("bins", {"score": "bic", "arc_penalty": 0}, ("bic", 1, 0)),
        ("bins", {"penalty": 2}, ("bic", 2, "auto")),
        ("bins", {"method": "ges", "arc_penalty": "3"}, ("bdeu", 1, 3)),
        ("continuous", {}, ("bic", 0.5, 2.4)),
        ("continuous", {"penalty": 1}, ("bic", 1, 2.4)),
        ("continuous", {"sample_size": 2}, ("bge", 1, "auto")),
    ],
)
def test_explicit_settings_win(numbers, given, picked):
    run = plan_run(linear_frame(0, 5), None, {"aim": "structure", "numbers": numbers, **given})
    assert (run.settings.score, run.settings.penalty, run.settings.arc_penalty) == picked


def test_more_variables_than_rows_raise_the_price():
    noise = np.random.default_rng(0).normal(size=(25, 100))
    assert plan_run(noise, None, {"numbers": "bins"}).settings.arc_penalty == 5.3  # ln(200)


def test_the_report_s_command_repeats_the_run(cli):
    random_frame(0, 4).to_csv("rows.csv", index=False)
    options = {"aim": "structure", "score": "bic", "arc_penalty": 0, "generations": 5}
    result = islands.learn("rows.csv", address="none", **options)
    _, *words = repeat_command(replace(result, data="rows.csv")).split()
    assert json.loads(cli(*words, "--address", "none", "--json"))["config"] == result.config


@pytest.mark.parametrize("price", [-1, "often", math.nan])
def test_a_bad_price_is_refused(price):
    with pytest.raises(islands.InputError, match="a number from 0 to 1,000, or auto"):
        make_settings({"arc_penalty": price})


@pytest.mark.parametrize("numbers", ["bins", "continuous"])
def test_noise_is_warned_of_and_the_aim_leaves_it_out(numbers):
    noise = np.random.default_rng(0).normal(size=(40, 150))
    options = {"address": "none", "numbers": numbers, "generations": 5, "islands": 1}
    usual = islands.learn(noise, aim="score", max_parents=3, **options)
    assert len(usual.arcs) > 30
    assert '`aim="structure"`' in usual.notes[-1].text
    aimed = islands.learn(noise, **options)
    assert len(aimed.arcs) <= 5
    assert "chance alone" not in " ".join(map(str, aimed.notes))


def test_an_ordinary_table_gets_no_warning_and_the_aim_comes_closer():
    usual, aimed = (islands.learn(ALARM, address="none", aim=aim) for aim in ("score", None))
    assert "chance" not in " ".join(map(str, usual.notes))
    far, near = (islands.compare(each, "alarm").cpdag_distance for each in (usual, aimed))
    assert near < far
