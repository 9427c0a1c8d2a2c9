"""`hidden_causes=True` as a user meets it, and users' own graphs with hidden causes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islands
from islands.graphs.ancestral import class_of
from islands.graphs.typical import typical
from islands.networks.given_graphs import graph_in
from scripts.synthetic import confounded_sample
from tests.support import ROOT

INPUTS = ROOT / "tests/fixtures/inputs"
EDGES = {("a", "o->", "b"), ("b", "<->", "c"), ("d", "o->", "c"), ("c", "-->", "e")}


def study(rows=3000):
    rng = np.random.default_rng(0)
    a, d, hidden, *noise = rng.normal(size=(6, rows))
    b, c = a + hidden + noise[0], d + hidden + noise[1]
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "e": 0.5 * c + noise[2]})


def learn(frame, **settings):
    return islands.learn(frame, hidden_causes=True, address="none", **settings)


def in_labels(frame):
    return frame.assign(
        a=np.where(frame.a > 0, "yes", "no"), e=pd.qcut(frame.e, 3, list("xyz")).astype(str)
    )


SHAPES = {
    "straight": lambda frame: frame,
    "skewed": lambda frame: np.exp(frame / 2),
    "labels": in_labels,
    "gaps": lambda frame: frame.mask(np.random.default_rng(1).random(frame.shape) < 0.05),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hidden_cause_is_found(shape):
    result = learn(SHAPES[shape](study()))
    assert set(result.pag) == EDGES
    # The mixed score counts labels, and a PAG's cannot, so compare under regressions alone.
    compared = (
        learn(in_labels(study()), aim="structure", score="bic") if shape == "labels" else result
    )
    assert compared.pag.score > compared.score


def test_a_table_of_labels_alone_is_refused_and_the_remedy_works():
    codes = study().apply(lambda column: pd.qcut(column, 3, labels=False))
    for frame, given in (codes, {}), (study(), {"numbers": "bins"}):
        with pytest.raises(islands.InputError, match=r"needs a column of numbers.*`continuous=`"):
            learn(frame, **given)
    assert ("b", "<->", "c") in set(learn(codes, continuous=list(codes)).pag)


@pytest.mark.parametrize("bootstrap", [None, 2])
def test_an_earlier_run_on_labels_resumes_with_the_pag_of_its_network(bootstrap, monkeypatch):
    frame = islands.load("asia").sample(1000, 1)
    with monkeypatch.context() as earlier:
        earlier.setattr("islands.runs.plan._check_hidden_causes", lambda table: None)
        learn(frame, out="run", bootstrap=bootstrap)
    result = islands.resume("run", data=frame, address="none", patience=50)
    assert islands.compare(result.pag, result.arcs).wrong_ends == 0
    assert any("not sought among labels alone" in note.text for note in result.notes)


def test_it_beats_the_ordinary_network_and_is_the_same_in_any_column_order():
    frame, truth = confounded_sample(20, 4, 5000, seed=3)
    result = learn(frame)
    wrong = [islands.compare(graph, truth).wrong_ends for graph in (result, result.arcs)]
    assert wrong[0] < wrong[1]
    assert learn(frame[frame.columns[::-1]]).pag == result.pag


def test_constraints_hold_and_settle_marks():
    pag = learn(study(), tiers=[["a", "d"], ["b", "c"], ["e"]], require=[("a", "b")]).pag
    assert set(pag) == EDGES - {("a", "o->", "b")} | {("a", "-->", "b")}
    apart = learn(study(), forbid=[("b", "c"), ("c", "b")]).pag
    assert not any({one, other} == {"b", "c"} for one, _, other in apart)


@pytest.mark.parametrize("seed", range(4))
def test_no_variable_is_a_cause_of_one_in_an_earlier_tier(seed):
    frame, _ = confounded_sample(8, 2, 600, seed)
    pag = learn(frame, tiers=[[name] for name in frame]).pag
    assert all(a < b for edges in (pag, *pag.rivals) for a, mark, b in edges if mark != "<->")


def test_an_earlier_tier_is_adjusted_for_without_an_edge():
    frame = study().assign(z=np.random.default_rng(5).normal(size=3000))
    result = learn(frame, tiers=[["z"], ["c"]])
    assert "z" in islands.effect(result, "c", 0, 1, "e").adjustment_set


def test_the_folder_has_the_pag_for_every_command(cli):
    study().to_csv("t.csv", index=False)
    printed = cli(
        "learn", "t.csv", "--hidden-causes", "--address=none", "--out=run", "--bootstrap=4"
    )
    assert "4 edges, with a hidden cause (<->) on 1" in printed
    rows, result = pd.read_csv("run/pag.csv"), islands.Result.load("run")
    assert set(map(tuple, rows[["from", "mark", "to"]].to_numpy())) == EDGES == set(result.pag)
    assert (rows[["strength", "from_mark", "to_mark"]] >= 0.75).all(axis=None)
    assert islands.to_frame(result.pag).equals(rows)
    assert islands.compare("run/pag.csv", "run").wrong_ends == 0
    assert not islands.check("run").rejected
    assert not islands.check("run/pag.csv", data="t.csv").rejected
    assert cli("graph", "run", "--adjust", "b", "c").split(None, 1)[1] == "no set will do\n"
    assert cli("graph", "run", "--separated", "a", "c").split() == ["separated", "yes"]
    for picture in cli("plot", "run", "--show=pag"), cli("plot", "run/pag.csv"):
        assert (picture.count("<circle"), "b &lt;-&gt; c" in picture) == (2, True)
    assert "a hidden cause, and neither causes the other" in Path("run/report.html").read_text()
    cli("learn", "t.csv", "--address=none", "--out=run", "--overwrite")
    assert not Path("run/pag.csv").exists()


def test_a_picture_shows_the_doubt_about_a_mark():
    result = learn(study(), bootstrap=2)
    result.pag.confidence[0] = result.pag.confidence[0]._replace(to_mark=0.37)
    assert ">0.37<" in islands.plot(result, show="pag")


def test_an_effect_has_a_number_only_where_a_set_adjusts(cli):
    result = learn(study())
    found = islands.effect(result, "c", 0, 1, "e")
    assert found.identified
    assert found.low < 0.5 < found.high
    for cause, target in ("b", "c"), ("a", "b"), ("c", "b"):
        found = islands.effect(result, cause, 0, 1, target)
        assert (found.identified, found.effect, found.low, found.high) == (False, None, None, None)
    result.save("run")
    study().to_parquet("t.parquet")
    asked = "effect", "run", "--data=t.parquet", "--cause=b", "--from=0", "--to=1", "--target=c"
    assert json.loads(cli(*asked, "--json"))["effect"] is None
    assert "unknown" in cli(*asked, "--report=page.html")


def test_an_effect_allows_for_the_rivals_of_the_pag():
    result = learn(study())
    narrow, unsure = islands.effect(result, "c", 0, 1, "e"), [("c", "o-o", "e")]
    assert narrow.networks == len(result.pag.rivals) > 10
    result.pag.rivals[:] = [result.pag.edges] * 2 + [unsure]
    found = islands.effect(result, "c", 0, 1, "e")
    assert (found.identified, found.effect) == (False, narrow.effect)
    assert "In 33% of them" in found.notes[1]
    result.pag.rivals[:] = [result.pag.edges, unsure, unsure]
    assert islands.effect(result, "c", 0, 1, "e").effect is None


def test_the_answer_takes_each_part_from_the_graphs_that_agree_on_it():
    colliders = [{(at, at + 1), (at + 2, at + 1)} for at in (0, 3, 6)]
    every = set().union(*colliders)
    sample = [class_of(9, every - lacking) for lacking in colliders]
    assert typical(sample) == sorted(every)


def test_an_interrupted_run_resumes_to_the_same_pag():
    frame, _ = confounded_sample(30, 6, 1000, seed=1)

    pressed = []

    def interrupt(progress):
        if (progress.stage or "").endswith("hidden causes, generation 1") and not pressed:
            pressed.append(progress)  # a second Ctrl-C would give up the result
            raise KeyboardInterrupt

    early = learn(frame, out="run", on_progress=interrupt)
    assert early.pag.edges
    assert islands.resume("run", data=frame, address="none").pag == learn(frame).pag


@pytest.mark.parametrize("given", [{"aim": "prediction"}, {"lags": 1}])
def test_what_it_cannot_take_is_refused(given):
    with pytest.raises(islands.InputError, match=r"hidden_causes.* does not apply"):
        learn(study(200), **given)


@pytest.mark.parametrize("name", ["g.dot", "g.dagitty.txt", "g.tetrad.txt"])
def test_a_pag_is_written_and_read_again(name):
    pag = learn(study().rename(columns={"a": 'a"1'})).pag
    pag.save(name)
    assert set(graph_in(name, hidden=True).marked) == set(pag)


def confounded_rows(rows=4000):
    rng = np.random.default_rng(0)
    hidden, *noise = rng.normal(size=(4, rows))
    coffee = (age := hidden + noise[0]) + noise[1]
    return pd.DataFrame({"age": age, "coffee": coffee, "sleep": 2 * hidden - coffee + noise[2]})


def test_an_edge_with_two_arrows_is_kept_by_fit(cli):
    confounded_rows().to_csv("t.csv", index=False)
    cli("fit", "t.csv", INPUTS / "bidirected.dot", "--out=n.json")
    for source in "n.json", INPUTS / "bidirected.dot":
        assert cli("graph", source, "--adjust", "coffee", "sleep").split() == ["adjust", "'age'"]
    network = islands.load("n.json")
    assert network.arcs == [("age", "coffee"), ("coffee", "sleep")]
    for data in None, "t.csv":
        found = islands.effect(network, "coffee", 0, 1, "sleep", data=data)
        assert (found.effect, found.adjustment_set) == (pytest.approx(-1, abs=0.07), ["age"])
    assert islands.effect(network, "age", 0, 1, "sleep").effect is None
    with pytest.raises(islands.InputError, match="'age' has a hidden cause"):
        network.do({"age": 1})
    for name in "g.dot", "g.dagitty.txt", "g.tetrad.txt":
        network.save(name)
        assert cli("graph", name, "--adjust", "coffee", "sleep").split() == ["adjust", "'age'"]


def test_a_latent_variable_is_not_adjusted_for(cli):
    assert "no set will do" in cli("graph", INPUTS / "dagitty.txt", "--adjust", "coffee", "sleep")
    network = islands.fit(confounded_rows(), INPUTS / "dagitty.txt")
    assert network.variables == ["age", "coffee", "sleep"]
    found = islands.effect(network, "coffee", 0, 1, "sleep", data=confounded_rows())
    assert (found.identified, found.effect) == (False, None)
    assert "(stress)" in islands.plot(INPUTS / "dagitty.txt")
    with pytest.raises(islands.InputError, match="hidden causes"):
        islands.score(confounded_rows(), INPUTS / "dagitty.txt")


@pytest.mark.parametrize(
    "text",
    [
        'dag { "age" -> coffee -> sleep; sleep <-> age }',
        'dag{u[unobserved,pos="1,2"] u->{age sleep} sleep<-coffee<-age}',
        "digraph { age -> coffee -> sleep; age -> sleep [dir=both, style=dashed] }",
        "Graph Nodes:\nage;coffee;sleep;(u)\n\nGraph Edges:\n1. u --> age\n2. u --> sleep\n"
        "3. age --> coffee\n4. coffee --> sleep\n",
    ],
)
def test_other_ways_to_write_that_graph(cli, text):
    (path := Path("g.dot" if "digraph" in text else "g.txt")).write_text(text)
    assert cli("graph", path, "--adjust", "coffee", "sleep").split() == ["adjust", "'age'"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag { a -> b -> a2 -> a }", "cycle"),
        ("dag { a -> }", "where a name should be"),
        ("dag { a -> {b }", "incomplete"),
        ("dag { s [selected] a -> s <- b }", "selection bias"),
        ("pag { a @-- b }", "selection bias"),
        ("pag { a -> b a <-> b }", "at most one edge"),
    ],
)
def test_a_faulty_graph_is_refused(text, message):
    Path("g.txt").write_text(text)
    with pytest.raises(islands.InputError, match=message):
        islands.compare("g.txt", [("a", "b")])
