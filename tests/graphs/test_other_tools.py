"""Graphs, knowledge and networks as other programs write them, and as they read ours."""

import bz2
import gzip
import itertools
import json
import lzma
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum
import pytest

import islands
from tests.support import BASE_SCORE, INPUTS, OTHER_TOOLS, islands_command, random_network

BASE, TRUTH = INPUTS / "base.csv", [("smoker", "cough"), ("cough", "visit")]
R_ARCS = [("school", "band"), ("school", "GP visit"), ("band", "GP visit")]


@pytest.mark.parametrize(
    "name",
    [
        "graph-source-target.csv",
        "graph-matrix.csv",
        "graph-tetrad.txt",
        "graph-model.txt",
        "graph.dot",
        "graph-strengths.csv",
        "graph-pdag.csv",
    ],
)
def test_every_form_of_a_graph_gives_the_same_score(name):
    assert islands.score(BASE, INPUTS / name) == BASE_SCORE


def test_graphs_in_memory():
    graph = nx.DiGraph(TRUTH)
    nx.write_graphml(graph, "g.graphml")
    for form in (
        nx.to_pandas_edgelist(graph),
        nx.to_pandas_adjacency(graph),
        nx.to_pandas_adjacency(graph).iloc[::-1].astype(bool),
        "[smoker][cough|smoker][visit|cough]",
        "g.graphml",
    ):
        assert islands.compare(form, TRUTH).distance == 0


def test_an_edge_that_is_listed_both_ways_has_no_direction():
    assert islands.compare(INPUTS / "graph-pdag.csv", TRUTH).cpdag_distance == 0
    collider = [("smoker", "cough"), ("visit", "cough")]
    assert islands.compare(INPUTS / "graph-pdag.csv", collider).cpdag_distance == 2


@pytest.mark.parametrize(
    "name", [".dot", "-amat.csv", "-model.txt", ".bif", ".net", "-cpdag.csv", "-cpdag.dot"]
)
def test_the_graphs_that_bnlearn_writes(name):
    comparison = islands.compare(OTHER_TOOLS / f"bnlearn{name}", R_ARCS)
    assert (comparison.distance, comparison.cpdag_distance) == (0, 0)


def test_only_strong_arcs_of_a_list_of_strengths_count(caplog):
    comparison = islands.compare(OTHER_TOOLS / "bnlearn-strengths.csv", R_ARCS)
    assert (comparison.added, comparison.missing) == (0, 1)
    assert "above 0.5" in caplog.text


@pytest.mark.parametrize("suffix", [".bif", ".net"])
def test_the_networks_that_bnlearn_writes(suffix):
    network = islands.load(OTHER_TOOLS / f"bnlearn{suffix}")
    bands = dict(zip(["[-5,1.5]", "(1.5,9]"], network.states["band"], strict=True))
    for visit, band, school, share in pd.read_csv(OTHER_TOOLS / "bnlearn-table.csv").to_numpy():
        answer = network.query("GP visit", {"band": bands[band], "school": school})
        assert answer[visit] == pytest.approx(share, abs=1e-6)
    spaced = islands.load(INPUTS / "bnlearn_spaces.bif").query("edu")
    assert spaced == pytest.approx({"high school": 0.4, "university": 0.6})


def test_hugins_dialect(caplog):
    assert islands.load(INPUTS / "hugin_counts.net").query("a")["no"] == pytest.approx(0.1)
    assert "scaled to sum to 1" in caplog.text
    assert islands.load(INPUTS / "hugin_numbered.net").query("p")["2"] == pytest.approx(0.5)
    assert islands.load(INPUTS / "hugin_model_and_data.net").query("a")["true"] == pytest.approx(
        0.7
    )
    for kind in ("decision", "utility"):
        Path("n.net").write_text(f'net {{ }}\n{kind} treat {{ label = ""; }}\n')
        with pytest.raises(islands.InputError, match=f"'treat' .* {kind}, which is not supported"):
            islands.load("n.net")


@pytest.mark.parametrize("seed", range(5))
def test_pyagrum_and_we_read_each_others_xdsl(seed):
    ours = random_network(seed, 7)
    ours.save("ours.agrum.xdsl")
    theirs = pyagrum.loadBN("ours.agrum.xdsl")
    pyagrum.saveBN(theirs, "theirs.xdsl")
    back = islands.load("theirs.xdsl")
    for row in ours.sample(20, seed=seed).to_dict("records"):
        for name in ours.variables:
            given = {parent: row[parent] for parent in ours.parents(name)}
            share = pytest.approx(ours.query(name, given)[row[name]], abs=1e-5)
            assert theirs.cpt(name)[given | {name: row[name]}] == share
            assert back.query(name, given)[row[name]] == share


def test_xdsl_has_genies_order_of_parents_as_pgmpy_reads_it():
    from pgmpy.readwrite import XDSLReader

    (asia := islands.load("asia")).save("asia.xdsl")
    theirs = islands.Network.from_pgmpy(XDSLReader("asia.xdsl").get_model())
    for network in (theirs, islands.load("asia.xdsl")):
        assert network.probabilities("dysp") == pytest.approx(asia.probabilities("dysp"))
        assert network.parents("dysp") == asia.parents("dysp")


def test_compare_names_what_only_one_graph_has(caplog):
    islands.compare(INPUTS / "renamed.bif", INPUTS / "renamed.json")
    assert "only in the learned graph: 'GP_visit'" in caplog.text
    assert "only in the reference: 'GP visit'" in caplog.text


def test_tetrads_knowledge(cli):
    cli(
        "learn",
        BASE,
        "--knowledge",
        INPUTS / "tetrad-knowledge.txt",
        "--generations=3",
        "--out=run",
    )
    config = json.loads(Path("run/result.json").read_text())["config"]
    assert config["tiers"] == [["smoker"], ["cough", "visit"]]
    assert config["require"] == [["smoker", "cough"]]
    Path("k.txt").write_text("/knowledge\naddtemporal\n1 smoker\n2* cough visit\n")
    arcs = islands.learn(BASE, knowledge="k.txt", generations=3, address="none").arcs
    assert sorted(arcs) == [("smoker", "cough"), ("smoker", "visit")]


def test_required_and_forbidden_arcs_may_be_any_graph():
    forbid = pd.DataFrame({"from": ["cough", "visit"], "to": ["visit", "cough"]})
    result = islands.learn(
        BASE, require="[visit][smoker|visit]", forbid=forbid, generations=3, address="none"
    )
    assert ("visit", "smoker") in result.arcs
    assert {"cough", "visit"} not in map(set, result.arcs)


def test_files_of_arcs_add_to_the_single_arcs_of_a_command():
    Path("blacklist.csv").write_text('"","from","to"\n"1","cough","visit"\n')
    Path("whitelist.dot").write_text("digraph { visit -> smoker }")
    flags = "--forbid visit cough --forbid-file blacklist.csv --require-file whitelist.dot"
    islands_command("learn", BASE, "--generations=3", "--out=run", *flags.split())
    result = islands.Result.load("run")
    assert result.config["forbid"] == [["visit", "cough"], ["cough", "visit"]]
    assert ("visit", "smoker") in result.arcs


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
@pytest.mark.parametrize("name", ["n.bif", "n.json", "n.dot", "n.csv"])
def test_a_graph_or_network_may_be_compressed(name, codec):
    (network := islands.load("asia")).save(name)
    packed = Path(name + {gzip: ".gz", bz2: ".bz2", lzma: ".xz"}[codec])
    packed.write_bytes(codec.compress(Path(name).read_bytes()))
    assert islands.compare(packed, network).distance == 0


@pytest.mark.parametrize(
    "name", ["g.csv", "g.matrix.csv", "g.model.txt", "g.tetrad.txt", "g.dot", "g.graphml"]
)
def test_we_read_the_graphs_that_we_write(name):
    (network := islands.load("alarm")).save(name)
    assert islands.compare(name, network).distance == 0


def test_a_network_gives_its_adjacency_matrix():
    asia = islands.load("asia")
    expected = nx.to_pandas_adjacency(asia.to_networkx(), asia.variables, dtype=int)
    assert asia.adjacency_matrix().equals(expected)


def test_awkward_names_survive_in_a_graph_file():
    names = ['say "a"', "b, c", "d\\e", "=1+1", "é&amp;", "node"]
    network = islands.fit(
        pd.DataFrame(dict.fromkeys(names, (0, 1))), list(itertools.pairwise(names))
    )
    for name in ("g.csv", "g.matrix.csv", "g.dot", "g.graphml"):
        network.save(name)
        assert islands.compare(name, network).distance == 0, name


def test_exports_carry_bootstrap_strengths(cli):
    cli("learn", BASE, "--generations=3", "--bootstrap=10", "--out=run")
    result = islands.Result.load("run")
    for name in ("g.graphml", "g.csv", "g.dot"):
        cli("convert", "run", name)
    shares = [about["strength"] for *_, about in nx.read_graphml("g.graphml").edges(data=True)]
    assert shares == pd.read_csv("g.csv").strength.tolist() == [1] * len(result.arcs)
    assert 'strength="1"' in Path("g.dot").read_text()
    assert islands.score(BASE, "run/strengths.csv") == BASE_SCORE


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (pd.DataFrame(np.eye(3) / 2 + 0.5, columns=list("abc")), "not the matrix of a graph"),
        (pd.DataFrame({"x": ["a"], "y": ["b"]}), "from,to"),
    ],
)
def test_what_is_no_graph_is_refused(graph, cause):
    with pytest.raises(islands.InputError, match=cause):
        islands.compare(graph, TRUTH)


def test_the_marks_at_an_edges_ends_say_what_it_is():
    edges = pd.DataFrame({"from": ["smoker", "visit"], "to": "cough", "edge": "---"})
    assert islands.compare(edges, TRUTH).cpdag_distance == 0
    Path("g.dot").write_text(
        "digraph { edge [dir=both, arrowtail=none]; smoker -> cough -> visit }"
    )
    assert islands.compare("g.dot", [arc[::-1] for arc in TRUTH]).reversed == 2
    Path("g.dot").write_text("digraph { edge [dir=both, arrowtail=odot]; {smoker visit} -> cough }")
    assert islands.compare("g.dot", edges.assign(edge="o->")).wrong_ends == 0


def test_a_variables_name_is_not_taken_for_a_kind_of_edge():
    edges = pd.DataFrame({"from": ["undirected"], "to": ["b"]})
    assert islands.compare(edges, [("b", "undirected")]).reversed == 1
