"""The page's answers are the library's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import islands
from islands.result.report import variables as described
from scripts.synthetic_series import dynamic_sample
from tests.drawing.support import suppose, wait_for_answers
from tests.support import ALARM, ROOT, linear_frame, random_network


def learned(data, **settings):
    return islands.learn(data, address="none", generations=10, **settings)


def give(page, result, evidence):
    for name, value in evidence.items():
        suppose(page, result, name, value)


def assert_same_answers(page, result, evidence, tolerance):
    """A continuous variable's tolerance is in standard deviations."""
    give(page, result, evidence)
    figures = dict(zip(result.variables, page.evaluate("whatIf.after.figures"), strict=True))
    others = [name for name in result.variables if name not in evidence]
    for name, answer in result.network.marginals(others, evidence).items():
        if name in result.network.continuous:
            expected = [answer[level] for level in ("2.5%", "50%", "97.5%")]
            assert figures[name] == pytest.approx(expected, abs=8 * tolerance * answer["sd"])
        else:
            assert figures[name] == pytest.approx(list(answer.values()), abs=tolerance)


def test_evidence_updates_the_other_variables_exactly(open_report):
    page, evidence = open_report(result := learned(ALARM)), {"BP": "LOW", "HR": "HIGH"}
    assert_same_answers(page, result, evidence, 1e-8)
    assert "exactly" in page.inner_text("#verdict")
    page.fill("#search", "HYPOVOLEMIA")
    before, after = (result.network.query("HYPOVOLEMIA", given) for given in ({}, evidence))
    row = f"TRUE\t{before['TRUE']:.1%}\t{after['TRUE']:.1%}"
    assert row in page.inner_text("#panel")
    assert row in page.inner_text("#answers")
    for _ in evidence:
        page.locator("#evidence button").first.click()
    wait_for_answers(page)
    assert page.inner_text("#answers") == page.inner_text("#verdict") == ""


@pytest.mark.parametrize("seed", range(4))
def test_on_random_networks_with_zeros(open_report, seed):
    network = random_network(seed, 14, most_states=4, zeros=0.2)
    result = learned(rows := network.sample(400, seed), require=network.arcs, smoothing=0)
    assert_same_answers(open_report(result), result, rows.iloc[0, ::4].to_dict(), 1e-8)


@pytest.mark.parametrize("transform", ["none", "rank"])
def test_continuous_variables_are_answered_exactly(open_report, transform):
    result = learned(rows := linear_frame(2, 8), numbers="continuous", transform=transform)
    assert_same_answers(page := open_report(result), result, rows.iloc[0, ::3].to_dict(), 1e-6)
    assert "exactly" in page.inner_text("#verdict")


def test_a_mixed_network_is_sampled_and_says_so(open_report):
    survey = ROOT / "examples/survey.csv"
    result = learned(survey, numbers="continuous", merge_case=True, na=["refused"])
    assert_same_answers(
        page := open_report(result), result, {"bmi": 29, "heart_disease": "yes"}, 0.02
    )
    assert "sampled" in page.inner_text("#verdict")


def test_curves_scales_and_counts_are_answered_and_drawn(open_report):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 2000))
    bent, scale = a**2 + 0.5 * b, np.searchsorted([-1, 0, 1], a + c)
    rows = pd.DataFrame({"a": a, "bent": bent, "scale": scale, "pay": (scale + d - 1).clip(0)})
    result = learned(rows, require=[("a", "bent"), ("a", "scale"), ("scale", "pay")])
    assert_same_answers(page := open_report(result), result, {"pay": 0}, 0.02)
    assert_same_answers(page, result, {"pay": 1.5, "bent": 2}, 0.03)
    for name in "scale", "pay", "bent":
        page.fill("#search", name)
        points = page.locator("#panel polyline").first.get_attribute("points").split()
        heights = [-float(point.split(",")[1]) for point in points]
        assert np.argmin(heights) == pytest.approx(20 * (name == "bent"), abs=2)


def test_evidence_that_no_sample_comes_near_gets_no_answer(open_report):
    rows = linear_frame(0, 3, discrete=1)
    result = learned(rows, numbers="continuous", require=[("v000", "v001")])
    give(page := open_report(result), result, {"v001": 9000})
    assert "too unlikely" in page.inner_text("#verdict")
    assert page.inner_text("#answers") == ""


def test_a_date_is_given_as_a_date(open_report):
    result = learned(ROOT / "tests/fixtures/inputs/dates.csv", numbers="continuous")
    assert_same_answers(page := open_report(result), result, {"date": "2024-01-20"}, 0.02)
    assert "date is 2024-01-20" in page.inner_text("#evidence")


def test_a_dense_network_is_sampled_and_a_huge_one_is_not_answered(open_report, monkeypatch):
    result = learned(ALARM)
    monkeypatch.setattr(described, "_MOST_CELLS", 10)
    assert_same_answers(page := open_report(result), result, {"BP": "LOW"}, 0.02)
    assert "sampled" in page.inner_text("#verdict")
    monkeypatch.setattr(described, "_MOST_NUMBERS", 10)
    monkeypatch.setattr(described, "_LEAST_NUMBERS", 10)
    page = open_report(result)
    assert "too large" in page.inner_text("#verdict")
    page.fill("#search", "VENTLUNG")
    assert "These are the first 2 of" in page.inner_text("#details")


def test_impossible_evidence_is_called_so(open_report):
    asia = islands.load("asia")
    result = learned(rows := asia.sample(3000), require=asia.arcs, smoothing=0)
    result = replace(result, tallies=[], network=islands.fit(rows, asia.arcs, smoothing=0))
    assert np.any(result.network.probabilities("either") == 0)
    give(page := open_report(result), result, {"lung": "yes", "either": "no"})
    assert "impossible" in page.inner_text("#verdict")


def test_a_dynamic_network_has_a_summary_forecasts_and_the_same_answers(open_report):
    frame, arcs = dynamic_sample(3, 300, lags=1)
    frame["v0"] += 3 * np.sin(frame.t * np.pi / 6) + abs(frame.t - 150) / 20
    page = open_report(result := learned(frame, time="t", lags=1))
    assert page.locator("#summary .node").count() == page.locator("#forecasts svg").count() == 3
    assert page.locator("#graph .arc").count() == len(result.arcs) >= len(arcs) - 2
    page.fill("#search", "v0")
    assert "not drawn" in page.inner_text("#panel")
    assert_same_answers(page, result, {"[step]": 205, "v1[t-1]": 0.5}, 0.02)
