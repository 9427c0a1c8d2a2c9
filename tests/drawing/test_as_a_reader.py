"""What a reader does with the page, in both browsers, and whether it tells them only what is so."""

import io
import itertools
import re
from xml.etree import ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import islands
from scripts.synthetic import confounded_sample
from tests.drawing.support import learned, rows_of, suppose, wait_for_answers, words
from tests.support import ALARM, INPUTS

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
NARROW = {"viewport": {"width": 390, "height": 800}}
A4 = {"viewport": {"width": 700, "height": 1000}}  # within margins of 12 mm
ASKED = "During the past 12 months, how often did you "
# A browser's own way of saving a file is outside the page, so this takes what the page hands it.
SAVED = """async (button) => {
  const blob = await new Promise((resolve) => { download = resolve; button.click(); });
  return [...new Uint8Array(await blob.arrayBuffer())];
}"""


@pytest.fixture(scope="module")
def people():
    """Age is cut off at 80, weight is skewed, and most have no visits."""
    rng = np.random.default_rng(0)
    age, male = rng.integers(18, 92, 3000).clip(max=80), rng.random(3000) < 0.5
    weight = 40 + 25 * np.exp(0.3 * male + rng.normal(0, 0.45, 3000))
    ill = rng.random(3000) < 1 / (1 + np.exp(3 - 0.05 * (age - 50)))
    return pd.DataFrame(
        {"age": age, "sex": np.where(male, "m", "f"), "weight": weight.round(1)}
        | {"heart_disease": np.where(ill, "ill", "well"), "visits": rng.poisson(0.3 + 14 * ill)}
        | {"pulse": (70 + rng.normal(0, 8, 3000)).round(1)}
        | {f"{ASKED}{what}?": rng.random(3000) < 0.5 for what in ("smoke", "cough")}
    )


@pytest.fixture(scope="module")
def survey(people):
    return learned(people)


@pytest.fixture(scope="module")
def alarm():
    return learned(ALARM, generations=20, ensemble=3)


@pytest.fixture(scope="module")
def wages():
    """A year of school adds 0.07. Every 30th person is in a union, and so are none of the rest."""
    rng = np.random.default_rng(0)
    person, year = np.divmod(np.arange(600 * 7), 7)
    school, level = rng.normal(12, 3, 600).round(1)[person], rng.normal(0, 0.3, 600)[person]
    union = (person % 30 == 0) ^ (rng.random(len(year)) < 0.03)
    wage = 0.07 * school + level + 0.05 * year + rng.normal(0, 0.1, len(year))
    others = {f"other_{n}": rng.normal(size=len(year)) for n in range(6)}
    own = {"id": person, "year": year, "school": school, "wage": wage, "union": union}
    rows = pd.DataFrame(own | others)
    return learned(rows, subject="id", time="year", require=[("school", "wage")]), rows


def letter_sizes(page, figure):
    """In pixels, of the names that show."""
    return page.locator(f"{figure} .frame .node text:visible").evaluate_all(
        "(all) => all.map((text) => 12 * text.getScreenCTM().a)"
    )


def test_a_pile_is_put_where_it_is(open_report, survey):
    columns = {name: how for name, how, *_ in rows_of(open_report(survey), "#columns")}
    assert columns["age"] == "Measurement with many values at 80."
    assert columns["visits"].startswith("Count with many zeros")


def test_a_search_that_was_still_climbing_has_not_converged(open_report):
    result = learned(ALARM, patience=1, tolerance=10_000, migration_interval=2, bootstrap=0)
    assert result.stop_reason == "convergence"
    told = words(open_report(result), "#converged")
    assert told.startswith("Not quite. It stopped because its gains had slowed, and not because")
    assert f"found in generation {result.best_generation}," in told


def test_the_arcs_are_listed_and_can_be_sorted(open_report, alarm):
    page = open_report(alarm)
    assert len(rows_of(page, "#strengths") + rows_of(page, "#weak")) == len(alarm.arcs)
    page.click("#strengths th button:text('This way')")
    shares = [float(row[3]) for row in rows_of(page, "#strengths")]
    assert shares == sorted(shares, reverse=True) != sorted(shares)
    page.click("#strengths th button:text('This way')")
    assert [float(row[3]) for row in rows_of(page, "#strengths")] == sorted(shares)
    page.click("#strengths th button:text('Verdict')")
    verdicts = [row[2] for row in rows_of(page, "#strengths")]
    assert verdicts == sorted(verdicts)
    bare = learned(ALARM, method="gs")
    listed = [tuple(arc.split(" → ")) for arc, _ in rows_of(open_report(bare), "#arcs")]
    assert sorted(listed) == sorted(bare.arcs)


def test_the_figure_is_saved_whole_with_its_legend(open_report, alarm):
    page = open_report(alarm)
    page.fill("#search", "HISTORY")
    page.click("#graph .zoom-in")
    svg, png = (
        bytes(page.locator(f"#graph button:text('Save as {kind}')").evaluate(SAVED))
        for kind in ("SVG", "PNG")
    )
    picture, plotted = ET.fromstring(svg), ET.fromstring(islands.plot(alarm))
    assert [*picture.itertext()] == [*plotted.itertext()]
    assert picture.get("viewBox") == plotted.get("viewBox")
    assert "style" not in picture.attrib
    image = Image.open(io.BytesIO(png)).convert("L")
    assert image.size == (3 * int(plotted.get("width")), 3 * int(plotted.get("height")))
    pixels = np.asarray(image)
    assert 0.8 < (pixels > 240).mean() < 0.99
    assert pixels[-50:].min() < 100  # the legend's last line


def test_evidence_beyond_the_rows_is_doubted_in_true_words(open_report, survey):
    page = open_report(survey)
    suppose(page, survey, "age", 12)
    assert "Few rows, if any, are below 18" in words(page, "#evidence")
    for age in 18, 80:
        suppose(page, survey, "age", age)
        assert "guess" not in words(page, "#evidence")


@pytest.mark.parametrize(
    ("typed", "said", "meant"),
    [("<1", "under 1", (-np.inf, 0)), (">0", "over 0", (1, np.inf)), ("<=1", "1 or less", (0, 1))],
)
def test_a_strict_range_lacks_its_end(open_report, survey, typed, said, meant):
    suppose(page := open_report(survey), survey, "visits", typed)
    assert f"visits is {said}" in words(page, "#evidence")
    visits, ill = (survey.variables.index(name) for name in ("visits", "heart_disease"))
    figures = page.evaluate("whatIf.after.figures")
    assert meant[0] <= figures[visits][0] <= figures[visits][2] <= meant[1]
    expected = survey.network.query("heart_disease", {"visits": islands.Range(*meant)})
    assert figures[ill] == pytest.approx(list(expected.values()), abs=0.015)


def test_several_narrow_ranges_are_answered_after_a_sign_of_work(open_report, survey):
    page = open_report(survey)
    for name, typed in ("weight", "120..125"), ("pulse", "88..90"):
        suppose(page, survey, name, typed)
    sign = """() => {
      whatIf.set(variables.findIndex(({ name }) => name === "age"), { low: 30, high: 32 });
      return byId("verdict").textContent;
    }"""
    assert page.evaluate(sign) == "Working…"
    wait_for_answers(page)
    assert "sampled cases" in words(page, "#verdict")
    expected = survey.network.query("sex", {"weight": 122.5})
    figures = page.evaluate("whatIf.after.figures")[survey.variables.index("sex")]
    assert figures == pytest.approx(list(expected.values()), abs=0.03)


def test_a_curve_is_of_the_event_and_stays_within_the_rows(open_report, survey):
    page = open_report(survey)
    page.fill("#search", "heart disease")
    assert "The chance that heart_disease is ill, as age goes from 18 to 80" in words(
        page, "#panel"
    )
    assert "is well" not in words(page, "#panel").replace("and not well", "")


def test_a_slope_on_ranks_is_in_the_users_units(open_report, survey, people):
    page = open_report(survey)
    page.fill("#search", "weight")
    found = re.search(
        r"When this is m and not f, the median of weight is (\S+) higher .95% interval (\S+) to "
        r"([\d.]+)",
        words(page, "#panel"),
    )
    size, low, high = map(float, found.groups())
    medians = people.groupby("sex").weight.median()
    assert size == pytest.approx(medians.m - medians.f, rel=0.1)
    assert low < 25 * np.expm1(0.3) < high
    assert "rank step" not in words(page, "#panel")


def test_a_panels_charts_are_of_all_its_subjects(open_report, wages):
    result, rows = wages
    page = open_report(result)
    assert "all 600 subjects" in words(page, "#series")
    for term in "x[mean] is", "[step] is", "Fit only has":
        assert term in words(page, "#series")
    chart = page.locator("#forecasts svg[aria-label*='union is True']")
    bottom, top = (
        float(re.search(r" ([\d.]+)H", line.get_attribute("d"))[1])
        for line in (chart.locator("path").first, chart.locator("path").last)
    )
    height = float(chart.locator(".line").get_attribute("points").split()[0].split(",")[1])
    assert (bottom - height) / (bottom - top) == pytest.approx(rows.union.mean(), abs=0.02)
    assert page.locator("#forecasts svg[aria-label='wage'] .band").count() == 1


def test_a_panels_slope_says_what_it_holds_fixed(open_report, wages):
    page = open_report(wages[0])
    page.fill("#search", "wage")
    told = words(page, "#panel")
    assert re.search(r"with .*wage\[mean\] and wage\[t-1\] held the same", told)
    between = re.search(r"Between subjects, .* wage is ([\d.]+) higher", told)
    assert float(between[1]) == pytest.approx(0.07, abs=0.01)


def test_each_mark_of_a_pag_is_clear_and_the_summary_is_the_pags(open_report):
    result = learned(confounded_sample(6, 2, 2000, 0)[0], hidden_causes=True)
    page = open_report(result)
    ends = page.locator("#pag .frame .arc > path:first-child").evaluate_all(
        """(lines) => lines.flatMap((line) => [0, line.getTotalLength()].map((along) =>
          line.getPointAtLength(along)).map(({ x, y }) => [x, y]))"""
    )
    assert len(ends) == 2 * len(result.pag.edges) > 10
    for (x0, y0), (x1, y1) in itertools.combinations(ends, 2):
        assert abs(x0 - x1) > 8 or abs(y0 - y1) > 14
    causes = {(one, other) for one, mark, other in result.pag.edges if mark == "-->"}
    assert {*re.findall(r"(\w+) → (\w+)", words(page, "#findings"))} <= causes
    assert "go by the PAG" in words(page, "#findings")


def test_on_a_phone_the_whole_graph_opens_with_its_names(open_report, alarm, wages):
    for result in alarm, wages[0]:
        page = open_report(result, **NARROW)
        for _ in range(2):
            frame = page.locator("#graph .frame").bounding_box()
            picture = page.locator("#graph .frame svg").bounding_box()
            assert picture["width"] <= frame["width"] <= 390
            assert picture["height"] <= frame["height"]
            sizes = letter_sizes(page, "#graph")
            assert len(sizes) >= len(result.variables)
            assert min(sizes) > 8.5
            page.click("#graph .fit")
        page.evaluate("range(variables.length).forEach((index) => viewer.choose(index))")
        hidden = page.locator(".scroll, #panel").evaluate_all(
            "(boxes) => boxes.map((box) => box.scrollHeight - box.clientHeight)"
        )
        assert max(hidden) <= 1
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_on_paper_a_panels_names_can_be_read(open_report, wages):
    page = open_report(wages[0], **A4)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    width, height = page.evaluate("[viewer.size.width, viewer.size.height]")
    assert 9 * min(700 / width, 810 / height) > 6.5  # points, in a box of 186 by 215 mm
    assert page.locator("#graph .frame .node").count() == len(wages[0].variables)


def test_long_names_differ_where_a_menu_shows_them(open_report, survey):
    options = open_report(survey, **NARROW).locator("#asking > select option").all_text_contents()
    assert len({option[:30] for option in options}) == len(survey.variables)


def test_a_search_finds_words_and_a_match_is_not_the_chosen_box(open_report, survey):
    page = open_report(survey)

    def fill(selector):
        return page.locator(f"{selector} rect").first.evaluate("(e) => getComputedStyle(e).fill")

    page.fill("#search", "Heart disease")
    assert words(page, "#panel h3") == "heart_disease"
    chosen = fill("#graph .chosen")
    page.fill("#search", "months often")
    assert words(page, "#found") == "2 found"
    assert fill("#graph .match") != chosen


def test_after_back_a_filter_and_its_rows_agree(open_report, alarm):
    page = open_report(alarm)
    every = rows_of(page, "#disputes")
    page.select_option("#disputed", label=every[-1][0])
    page.goto("about:blank")
    page.evaluate("void setTimeout(() => history.back())")
    page.wait_for_timeout(1500)  # a browser fills forms in again after the page has loaded
    chosen, hidden = page.evaluate(
        "[byId('disputed').value, document.querySelectorAll('#disputes tr[hidden]').length]"
    )
    assert bool(chosen) == bool(hidden)


PANEL = {"subject": "State", "time": "Quarter_Num", "lags": 0, "drop": "Quarter"}
STUDIES = {
    "censored": ({}, ("drug", "old", "new", "months"), {"event": "died=1", "horizon": 24}, 2),
    "dose": ({}, ("dose", 10, 30, "relief"), {"adjust": "severity"}, 1),
    "one-treated": (PANEL, ("Treated", 0, 1, "Rate"), {}, 1),
}


@pytest.mark.parametrize("study", STUDIES)
def test_an_effect_has_its_picture_its_method_and_its_command(open_report, study):
    settings, question, design, lines = STUDIES[study]
    result = learned(INPUTS / f"{study}.csv.gz", **settings)
    found = islands.effect(result, *question, **design)
    page = open_report(result, [found], **NARROW)
    assert page.locator("#effects svg .line").count() == lines
    assert page.locator("#effects svg").bounding_box()["width"] <= 390
    assert found.method[1:] in words(page, "#methods p:nth-of-type(2)")
    assert words(page, ".effect-command") == found.command
    saved = bytes(page.locator("#effects button:text('Save as SVG')").evaluate(SAVED))
    assert question[3] in " ".join(ET.fromstring(saved).itertext())
