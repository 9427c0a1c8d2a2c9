"""What the report says, in a real browser."""

import re
import shlex
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import islands
from islands.result.repeating import repeat_command
from tests.support import ALARM, ROOT, linear_frame

HOSTILE = {"smoke": "</script><b>", "lung": '"a" -> b', "xray": "<img src=x onerror=alert(1)>"}
SURVEY = {"data": ROOT / "examples/survey.csv", "merge_case": True, "na": ["refused"]}


def learned(data, **settings):
    return islands.learn(data, address="none", **{"generations": 30} | settings)


def node(page, result, name):
    return page.locator(f"#graph .node[data-index='{result.variables.index(name)}']")


def numbers(page, selector):
    cells = page.locator(selector).all_inner_texts()
    return [float(cell.replace(",", "").replace("\N{MINUS SIGN}", "-")) for cell in cells]


@pytest.fixture(scope="module")
def result():
    frame = islands.load("asia").sample(3000).rename(columns=HOSTILE)
    frame["dysp"] = frame.dysp.cat.rename_categories(["<b>", "<B>"])
    search = {"method": "ga-hn", "islands": 4, "generations": 200}
    return learned(frame, **search, ensemble=3, bootstrap=5)


def test_the_graph_is_in_layers_with_its_kinds_of_arc_and_every_section(open_report, result):
    page = open_report(result)
    verdicts = result.network.to_dict()["verdicts"]
    for verdict in "stable", "open":
        assert page.locator(f"#graph .arc.{verdict}").count() == verdicts.count(verdict) > 0
    for arc in result.arcs:
        parent, child = (node(page, result, name).bounding_box()["y"] for name in arc)
        assert parent < child
    assert page.locator("#dendrogram svg, #scores svg, #consensus .frame svg").count() == 3
    assert "'<b>', '<B>' are kept apart. --merge-case" in page.inner_text("#columns")


def test_a_click_shows_a_variable_and_names_stay_text(open_report, result):
    page, name = open_report(result), HOSTILE["xray"]
    node(page, result, name).click()
    assert page.inner_text("#panel h3") == name
    assert page.locator("#panel button").all_inner_texts() == result.network.parents(name)
    expected = result.network.probabilities(name).ravel()
    assert numbers(page, "#details .bar") == pytest.approx(expected, abs=5e-4)
    assert f"The probability that {name} is" in page.inner_text("#details thead")
    assert "Its strength is" in page.inner_text("#panel")
    assert "No arc proves a cause" in page.inner_text("#graph figcaption")
    page.select_option("#panel select", "0")
    assert page.locator("img, :is(#panel, #details, #what-if, table, svg) b").count() == 0


def test_each_row_has_its_count_and_each_parent_its_influence(open_report):
    frame = pd.DataFrame(
        [("a", "x", "no")] * 30
        + [("b", "x", "yes")] * 18
        + [("a", "y", "yes")] * 9
        + [("b", None, "no")],
        columns=["p", "q", "c"],
    )
    result = learned(frame, require=[("p", "c"), ("q", "c")], max_cells=100)
    page = open_report(result)
    node(page, result, "c").click()
    assert numbers(page, "#details .cases") == [30, 9, 18, 0]
    assert page.locator("#details tr.empty").count() == 1
    table = result.network.probability_table("c").yes
    sentence = f"c is yes goes from {table['a', 'x']:.2%} when this is a to {table['b', 'x']:.1%}"
    assert sentence in page.inner_text("#panel")
    assert page.locator("#panel .bar").all_inner_texts() == [f"{31 / 58:.1%}", f"{27 / 58:.1%}"]


def test_an_influence_that_averages_out_is_not_passed_off_as_small(open_report):
    frame = pd.DataFrame([(p, q, p ^ q) for p in (0, 1) for q in (0, 1)] * 50, columns=list("pqc"))
    page = open_report(result := learned(frame, require=[("p", "c"), ("q", "c")], smoothing=1))
    node(page, result, "c").click()
    assert "goes up for some and down for others, by 96 points" in page.inner_text("#panel")


def test_a_parents_influence_allows_for_the_other_parents(open_report):
    ill = {0: (30, 6, 5), 1: (80, 56, 55)}  # per cent, by age and dose
    hundreds = {0: (14, 5, 1), 1: (1, 5, 14)}
    rows = [
        (old, dose, int(case < ill[old][dose]), hundreds[old][dose])
        for old in ill
        for dose in range(3)
        for case in range(100)
    ]
    frame = pd.DataFrame(rows, columns=["old", "dose", "ill", "n"])
    page = open_report(
        result := learned(frame, counts="n", require=[("old", "ill"), ("dose", "ill")])
    )
    node(page, result, "ill").click()
    found = re.search(r"from ([\d.]+)% when this is 0 to ([\d.]+)%", page.inner_text("#panel p"))
    assert float(found[1]) - float(found[2]) == pytest.approx(24, abs=1.5)


def test_a_mixed_network_shows_coefficients_with_their_errors(open_report):
    frame = linear_frame(1, 3, discrete=1).set_axis(["x", "<b>y", "kind"], axis=1)
    frame["<b>y"] -= 9 * frame.x
    arcs = [("x", "kind"), ("x", "<b>y"), ("kind", "<b>y")]
    page = open_report(result := learned(frame, numbers="continuous", require=arcs))
    for name in ("kind", "<b>y"):
        node(page, result, name).click()
        expected = result.network.coefficients(name)
        assert numbers(page, "#details td") == pytest.approx(expected.to_numpy().ravel(), 1e-3)
    slope = expected.estimate["x"]
    way = "higher" if slope > 0 else "lower"
    assert f"each unit more of this, <b>y is {abs(slope):.4g} {way}" in page.inner_text("#panel")
    assert page.locator("#panel .bar").count() == 10
    ends = re.findall(r"interval (\S+) to (\S+)\)", page.inner_text("#panel"))
    assert [float(low) < float(high) for low, high in ends] == [True, True]


def test_assumptions_are_shown_as_assumptions(open_report):
    knowledge = {"require": [("sex", "exercise")], "tiers": [["age", "sex"], ["hypertension"]]}
    page = open_report(result := learned(**SURVEY, **knowledge))
    titles = page.locator("#graph .arc title").all_text_contents()
    assert {"sex → exercise: required, 1.00", "age → hypertension: given, 1.00"} <= set(titles)
    assert not [title for title in titles if "exercise: stable" in title]
    words = " ".join(page.inner_text("#assumptions").split())
    assert "no say in them: sex → exercise" in words
    assert "earlier tier. A variable in no tier is free. age, sex hypertension" in words
    assert "does not depend on the value itself" in words
    assert (
        node(page, result, "age").bounding_box()["y"]
        == node(page, result, "sex").bounding_box()["y"]
    )


def test_every_column_is_accounted_for(open_report):
    page = open_report(learned(**SURVEY, drop=["cough", "sex"]))
    rows = dict(row.split("\t", 1) for row in page.locator("#columns tbody tr").all_inner_texts())
    assert "as --drop asked" in rows["cough"] == rows["sex"]
    assert "identifier" in rows["id"]
    assert re.search(r"Measurement, in its own units.*133$", rows["bmi"], re.S)
    assert len(rows) == 9


def test_the_charts_show_what_each_island_did(open_report):
    result = learned(ALARM, generations=40, bootstrap=2)
    early = [row.best_score for row in result.trace if 0 < row.generation <= 6][-4:]
    assert result.score - min(early) < 200  # though they first report in generation 20
    trace = islands.to_frame(result.trace).pivot(index="generation", columns="island").best_score
    assert (trace.diff().dropna(how="all") >= 0).all(axis=None)
    page = open_report(result)
    assert page.locator("#scores .behind").count() == result.config["islands"]
    texts = page.locator("#scores text").all_text_contents()
    assert {"Generation", "Points below the best score", "1", "10", "40"} <= {*texts}
    corners = re.findall(r"H([\d.]+)", page.get_attribute("#scores .line", "d"))
    assert float(corners[-1]) - float(corners[0]) > 250
    assert page.inner_text("#converged").startswith("Not for certain.")


def test_convergence_is_claimed_only_of_a_search_that_converged(open_report):
    rows = islands.load("asia").sample(500)
    assert open_report(learned(rows, generations=None)).inner_text("#converged").startswith("Yes.")
    greedy = open_report(learned(rows, generations=None, method="gs")).inner_text("#converged")
    assert "may well find a better network" in greedy


def test_an_ensemble_shows_shared_and_disputed_arcs_and_each_score(open_report):
    result = learned(ALARM, ensemble=4)
    page, members = open_report(result), result.ensemble.members
    scores = [islands.score(ALARM, member, aim="structure") for member in members]
    assert numbers(page, "#members td:nth-child(2)") == pytest.approx(scores, abs=0.006)
    pairs = [set(map(frozenset, member.arcs)) for member in members]
    shared, joined = set.intersection(*pairs), set.union(*pairs)
    assert page.locator("#agreement .arc.shared").count() == len(shared)
    assert page.locator("#agreement .arc.disputed").count() == len(joined - shared) > 0
    for row in page.locator("#disputes tbody tr").all_inner_texts():
        one, other, _, *marks = row.split("\t")
        assert list(map(bool, marks)) == [{one, other} in some for some in pairs]


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/fixtures/v*/*")), ids=lambda path: path.name
)
def test_every_variable_of_every_stored_result_can_be_shown(open_report, folder):
    page = open_report(result := islands.Result.load(folder))
    texts = page.evaluate(
        "range(variables.length).map((i) => { viewer.goTo(i); return document.body.innerText; })"
    )
    assert len(texts) == len(result.variables)
    assert not re.search(r"undefined|NaN|\bnull\b", " ".join(texts))


def test_the_reports_command_repeats_the_run(cli):
    knowledge = {"tiers": [["HR"], ["CO", "BP"]], "require": [("HR", "CO")], "na": ["it's"]}
    first = islands.learn(
        ALARM, method="ga-sn", patience=5, drop=["CVP"], seed=3, skip_rows=[2, 3], **knowledge
    )
    cli(*shlex.split(repeat_command(first))[1:], "--out=again")
    cli("learn", ALARM, "--config=again/result.json", "--out=third")
    cli("learn", ALARM, "--config=again/repeat.toml", "--out=fourth")
    written = tomllib.loads(Path("again/repeat.toml").read_text())
    assert written.keys() == {"method", "patience", "drop", "seed", "skip-rows", *knowledge}
    for again in map(islands.Result.load, ("again", "third", "fourth")):
        assert (again.config, again.arcs) == (first.config, first.arcs)
