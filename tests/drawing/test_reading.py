"""What a reader does with the page, and whether its figures are those in the result's files."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from scripts.synthetic import confounded_sample
from tests.drawing.support import PHONE, learned, rows_of, suppose, wait_for_answers, words
from tests.support import ALARM, INPUTS, ROOT, random_network

SURVEY = {"data": ROOT / "examples/survey.csv", "config": ROOT / "examples/survey.toml"}
RUNS = {
    "labels": {"data": ALARM},
    "survey": SURVEY | {"bootstrap": 4},
    "panel": {"data": ROOT / "examples/visits.csv", "subject": "patient", "time": "month"},
    "hidden": {"data": confounded_sample(6, 2, 500, 0)[0], "hidden_causes": True, "bootstrap": 2},
    "ensemble": {"data": ALARM, "ensemble": 3, "generations": 10},
    "predicting": {"data": islands.load("asia").sample(200), "aim": "prediction", "ensemble": 2},
    "baseline": {"data": ALARM, "method": "pc"},
}


@pytest.fixture(scope="module")
def survey():
    return learned(**SURVEY)


@pytest.mark.parametrize("kind", RUNS)
def test_the_page_has_the_figures_of_the_files(open_report, kind):
    learned(**RUNS[kind], out="run")
    result, stored = islands.Result.load("run"), json.loads(Path("run/result.json").read_text())
    page = open_report(result)
    assert f"{len(pd.read_csv('run/arcs.csv'))} arcs" in words(page, "h1 + p")
    assert f"{stored['rows']:,} rows" in words(page, "h1 + p")
    assert f"{stored['score']:,.2f} points" in words(page, "#convergence")
    assert words(page, "#methods p") == result.methods.partition("\n")[0]
    if result.pag:
        figures = pd.read_csv("run/pag.csv").select_dtypes("number")
        shown = [row[-figures.shape[1] :] for row in rows_of(page, "#edges")]
        assert np.array(shown, float) == pytest.approx(figures.to_numpy(), abs=0.0051)
    if result.confidence:
        page.evaluate("document.querySelector('#sureness details')?.setAttribute('open', '')")
        listed = {
            frozenset(re.split(" [→—] ", arc)): (float(strength), verdict)
            for arc, strength, verdict, _ in rows_of(page, "#sureness")
        }
        for one, other, strength, _, verdict in pd.read_csv("run/strengths.csv").to_numpy():
            assert listed[frozenset((one, other))] == (pytest.approx(strength, abs=0.0051), verdict)
    for index, own in enumerate(json.loads(Path("run/network.json").read_text())["variables"]):
        page.evaluate(f"viewer.choose({index})")
        cells = "#details .bar" if "probabilities" in own else "#details td:nth-last-child(2)"
        shown = list(map(float, page.locator(cells).all_inner_texts()))
        expected = np.ravel(own.get("probabilities") or own["coefficients"])
        assert shown == pytest.approx(expected, rel=1e-3, abs=5.1e-4)
    order = page.locator("#findings, section[id]").evaluate_all("(all) => all.map((e) => e.id)")
    assert (order[0], order[-1]) == ("findings", "convergence")
    assert open_report(result, **PHONE).evaluate("document.documentElement.scrollWidth") == 390


def test_on_a_phone_no_answer_or_table_is_cut_off(open_report):
    frame = pd.read_csv(ALARM).rename(columns={"LVFAILURE": "a very long question, " * 8})
    page = open_report(learned(frame), **PHONE)
    page.select_option("#asking label select", index=1)
    wait_for_answers(page)
    hidden = page.evaluate(
        """range(variables.length).flatMap((index) => {
          viewer.choose(index);
          return [...document.querySelectorAll(".scroll:has(table)")].map((box) =>
            box.scrollWidth - box.clientWidth + (box.querySelector("thead").offsetHeight > 110));
        })"""
    )
    assert set(hidden) == {0}
    assert page.locator("#answers th.variable").count() == 36


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (">60", islands.Range(60.5, np.inf)),
        ("60+", islands.Range(60, np.inf)),
        ("40..60", islands.Range(40, 60)),
        ("40 - 60", islands.Range(40, 60)),
        ("<40", islands.Range(-np.inf, 39.5)),
        ("46,5", 46.5),
        ("\N{FULLWIDTH DIGIT SIX}\N{FULLWIDTH DIGIT ZERO}", 60),
    ],
)
def test_what_is_typed_is_what_is_meant(open_report, survey, typed, meant):
    suppose(page := open_report(survey), survey, "age", typed)
    figures = page.evaluate("whatIf.after.figures")[survey.variables.index("hypertension")]
    expected = survey.network.query("hypertension", {"age": meant})
    assert figures == pytest.approx(list(expected.values()), abs=0.015)


def test_what_cannot_be_read_gets_a_message(open_report, survey):
    page = open_report(survey)
    for typed in "old", "1,200", "60..40", "6 0", "40...60":
        suppose(page, survey, "age", typed)
        assert words(page, "#asking .fault")
        assert not words(page, "#answers")
    suppose(page, survey, "age", "300")
    assert "Few rows, if any, are above" in words(page, "#evidence")


def test_typing_needs_no_enter_and_loses_no_click_and_no_place(open_report, survey):
    page = open_report(survey)
    page.fill("#search", "bmi")
    page.type("#panel input", "31")
    page.locator("#panel button").last.click(delay=500)
    assert words(page, "#panel h3") != "bmi"
    page.wait_for_selector("#evidence li:has-text('bmi is 31')")
    suppose(page, survey, "bmi", "25")
    place = page.evaluate("scrollY")
    suppose(page, survey, "bmi", "22")
    assert page.evaluate("scrollY") == place > 0


@pytest.mark.parametrize(("states", "last"), [(40, "s039"), (310, "first 300 of 310")])
def test_every_state_is_listed_or_the_cut_is_said(open_report, states, last):
    labels = [f"s{number:03}" for number in range(states)]
    rows = pd.DataFrame({"a": ["x", "y"] * states * 2, "b": labels * 4})
    page = open_report(learned(rows, categorical="b"))
    page.select_option("#asking label select", index=1)
    wait_for_answers(page)
    assert last in rows_of(page, "#answers")[-1][0]


def test_a_small_risk_and_a_small_unit_show_their_digits(open_report):
    rng = np.random.default_rng(0)
    grams = rng.normal(3000, 500, 4000)
    ill = rng.random(4000) < 1 / (1 + np.exp((3000 - grams) * 0.004))
    frame = pd.DataFrame({"grams": grams, "ill": ill, "rare": np.arange(4000) % 2000 == 7})
    page = open_report(learned(frame, require=[("grams", "ill")]))
    page.fill("#search", "rare")
    assert "True 0.050%" in words(page, "#panel")
    page.fill("#search", "ill")
    ratio = re.search(r"each 1,000 units more.* multiplied by ([\d.]+)", words(page, "#panel"))
    assert np.log(float(ratio[1])) == pytest.approx(4, abs=0.4)


def test_weights_and_dropped_rows_are_said(open_report):
    frame = islands.load("asia").sample(300).assign(w=np.arange(300) % 3 + 1)
    frame.loc[:6, "lung"] = None
    page = open_report(result := learned(frame, weights="w", missing="drop"))
    page.fill("#search", "lung")
    assert "Weighted share" in words(page, "#panel")
    assert "without their weights" in words(page, "#details")
    assert "Missing in 7 dropped rows" in words(page, "#columns")
    assert "Rows with a missing value were left out" in words(page, "#assumptions")
    assert "293 rows" in result.methods
    assert "Kish L (1965)" in result.methods


def test_the_disputes_of_one_variable_can_be_found(open_report):
    page = open_report(learned(**RUNS["ensemble"]))
    every = rows_of(page, "#disputes")
    page.select_option("#disputed", label=(name := every[-1][0]))
    shown = page.locator("#disputes tbody tr:visible").count()
    assert shown == sum(name in row[:2] for row in every) < len(every)
    assert page.locator("#agreement .chosen title").text_content() == name
    shared, disputed = (
        page.locator(f"#agreement .{kind} path").first.get_attribute("stroke-width")
        for kind in ("shared", "disputed")
    )
    assert float(shared) > float(disputed)


def test_names_too_small_to_read_give_way_to_a_tap(open_report):
    page = open_report(learned(random_network(0, 120).sample(500), bootstrap=0), **PHONE)
    page.click("#graph .fit")
    assert not page.locator("#graph .node text:visible").count()
    page.tap("#graph .frame")
    assert page.locator("#graph .chosen text").first.is_visible()


def test_a_reader_can_list_the_arcs_that_they_may_report(open_report):
    result = learned(ROOT / "examples/survey.csv", na=["refused"], merge_case=True, out="run")
    page, written = open_report(result), pd.read_csv("run/strengths.csv")
    firm = written[written.strength >= 0.8]
    page.click("#findings a[href='#sureness']")
    listed = rows_of(page, "#strengths")
    assert len(listed) == len(firm) > 5
    settled = {f"{a} → {b}" for a, b, *_ in firm[firm.verdict != "open"].to_numpy()}
    assert {arc for arc, *_ in listed if "→" in arc} == settled
    with_heads = page.locator("#graph .arc:has(path + path) title").all_text_contents()
    assert {title.rpartition(": ")[2].split(",")[0] for title in with_heads} <= {"given", "stable"}
    assert "Nothing else in the table causes age, sex" in words(page, "#assumptions")


def test_a_query_about_a_date_gives_dates(cli):
    learned(INPUTS / "dates.csv", out="run")
    assert re.search(r"50% +20\d\d-\d\d-\d\d\n", cli("query", "run", "--target=date"))
    assert json.loads(cli("query", "run", "--json"))["as_dates"]["date"]["sd"].endswith("days")


def test_the_first_page_of_help_is_one_screen_of_real_options(cli):
    brief, whole = cli("learn", "--help"), cli("learn", "--help-all")
    assert len(brief.splitlines()) <= 24 < 200 < len(whole.splitlines())
    assert set(re.findall(r"--[\w-]+", brief)) <= set(re.findall(r"--[\w-]+", whole))
