"""The report, in a real browser."""

import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest
from playwright.sync_api import sync_playwright

import islands
from tests.support import ALARM, linear_frame

HOSTILE = {"smoke": "</script><b>", "lung": '"a" -> b', "xray": "<img src=x onerror=alert(1)>"}


@pytest.fixture(scope="module")
def result():
    frame = islands.load("asia").sample(3000).rename(columns=HOSTILE)
    frame["dysp"] = frame.dysp.cat.rename_categories(["<b>", "<B>"])
    search = {"method": "ga-hn", "islands": 4, "generations": 200}
    return islands.learn(frame, **search, ensemble=2, bootstrap=5, address="none")


@pytest.fixture
def page(result):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium")
    result.save("run")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        page = playwright.chromium.launch(executable_path=browser, args=offline).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address := Path("run/report.html").absolute().as_uri())
        yield page
    assert (requests, errors) == ([address], [])


def node(page, result, name):
    return page.locator(f"#graph .node[data-index='{result.variables.index(name)}']")


def test_the_graph_is_in_layers_with_its_kinds_of_arc_and_every_section(page, result):
    assert page.locator("#graph .arc.compelled").count() == len(result.cpdag.directed)
    assert page.locator("#graph .arc.reversible").count() == len(result.cpdag.undirected)
    for arc in result.arcs:
        parent, child = (node(page, result, name).bounding_box()["y"] for name in arc)
        assert parent < child
    assert page.locator(".member").count() == 2
    assert page.locator("#dendrogram svg, #scores svg, #consensus svg").count() == 3
    assert "'<b>', '<B>' are kept apart" in page.inner_text("#notes")


def test_a_click_shows_neighbours_and_probabilities_and_names_stay_text(page, result):
    name = HOSTILE["xray"]
    node(page, result, name).click()
    assert page.inner_text("#panel h3") == name
    assert page.locator("#panel button").all_inner_texts() == result.network.parents(name)
    shown = [float(cell) for cell in page.locator("#panel td").all_inner_texts()]
    assert shown == pytest.approx(result.network.probabilities(name).ravel(), abs=1e-3)
    assert page.locator("img, #graph b, #panel b, #notes b, #strengths b").count() == 0


class TestAMixedNetwork:
    @pytest.fixture
    def result(self):
        frame = linear_frame(1, 3, discrete=1).set_axis(["x", "<b>y", "kind"], axis=1)
        arcs = [("x", "kind"), ("x", "<b>y"), ("kind", "<b>y")]
        return islands.learn(frame, numbers="continuous", require=arcs, generations=1)

    def test_it_shows_coefficients_with_their_errors(self, page, result):
        for name in ("<b>y", "kind"):
            node(page, result, name).click()
            shown = [float(cell) for cell in page.locator("#panel td").all_inner_texts()]
            expected = result.network.coefficients(name).to_numpy().ravel()
            assert shown == pytest.approx(expected, 1e-3)
        assert "odds against a" in page.inner_text("#panel")
        assert page.locator("#panel b").count() == 0


def test_search_and_zoom(page, result):
    page.fill("#search", "</SCRIPT")
    assert (page.inner_text("#found"), page.inner_text("#panel h3")) == ("1 found", "</script><b>")
    before = node(page, result, "bronc").bounding_box()["width"]
    page.click("#zoom-in")
    assert node(page, result, "bronc").bounding_box()["width"] == pytest.approx(1.5 * before, 0.05)


def test_notebooks_get_pictures_with_names_as_text(result):
    texts = {element.text for element in ET.fromstring(result.network._repr_svg_()).iter()}
    assert set(HOSTILE.values()) <= texts
    assert "<svg" in result._repr_html_()
    assert "<img" not in result._repr_html_()


def test_the_reports_command_repeats_the_run(cli):
    from islands.result.command import repeat_command

    knowledge = {"tiers": [["HR"], ["CO", "BP"]], "require": [("HR", "CO")], "na": ["it's"]}
    first = islands.learn(ALARM, method="ga-sn", patience=5, drop=["CVP"], seed=3, **knowledge)
    cli(*shlex.split(repeat_command(first.data, first.config))[1:], "--out=again")
    cli("learn", ALARM, "--config=again/result.json", "--out=third")
    for again in map(islands.Result.load, ("again", "third")):
        assert (again.config, again.arcs) == (first.config, first.arcs)


def test_plot_marks_each_kind_of_difference():
    picture = islands.plot(
        [("a", "b"), ("c", "b"), ("a", "d")], [("a", "b"), ("b", "c"), ("c", "d")]
    )
    kinds = [element.get("class") for element in ET.fromstring(picture).iter()]
    assert all(kinds.count(f"arc {kind}") == 1 for kind in ("same", "added", "reversed", "missing"))
