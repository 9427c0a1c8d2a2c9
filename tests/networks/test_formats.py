"""Files are checked against other tools', since a round trip hides mirrored errors."""

import itertools
from importlib.util import find_spec
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyagrum
import pytest
from pgmpy import readwrite

import islands
from tests.support import random_network

PGMPY = {"bif": "BIF", "bifxml": "XMLBIF", "net": "NET"}
PUBLISHED = sorted(Path(find_spec("pgmpy").origin).parent.rglob("*.bif.gz"))
HOSTILE = ["</script><b>", '"a" -> b', "R&amp;D\\", "âge band"]


def cells(network):
    """Every variable, assignment of its family by label, and probability."""
    for name in network.variables:
        family = [*network.parents(name), name]
        labels = itertools.product(*(network.states[member] for member in family))
        for row, chance in zip(labels, network.probabilities(name).flat, strict=True):
            yield name, dict(zip(family, row, strict=True)), chance


def by_label(network):
    return {(name, frozenset(row.items())): chance for name, row, chance in cells(network)}


@pytest.fixture(scope="module")
def network():
    return random_network(4, 7, most_states=4)


@pytest.mark.parametrize("suffix", PGMPY)
def test_pyagrum_reads_our_files_and_we_read_its(network, suffix):
    network.save(f"ours.{suffix}")
    theirs = pyagrum.loadBN(f"ours.{suffix}")
    for name, row, chance in cells(network):
        assert theirs.cpt(name)[row] == pytest.approx(chance, abs=1e-6)
    pyagrum.saveBN(theirs, f"theirs.{suffix}")
    assert by_label(islands.load(f"theirs.{suffix}")) == pytest.approx(by_label(network), abs=1e-5)


@pytest.mark.parametrize("suffix", PGMPY)
def test_pgmpy_reads_our_files_and_we_read_its(network, suffix):
    network.save(f"ours.{suffix}")
    theirs = getattr(readwrite, f"{PGMPY[suffix]}Reader")(f"ours.{suffix}").get_model()
    for name, row, chance in cells(network):
        assert theirs.get_cpds(name).get_value(**row) == pytest.approx(chance)
    getattr(readwrite, f"{PGMPY[suffix]}Writer")(network.to_pgmpy()).write(f"theirs.{suffix}")
    assert by_label(islands.load(f"theirs.{suffix}")) == pytest.approx(by_label(network), abs=2e-4)


@pytest.mark.slow
def test_all_24_networks_in_pgmpys_wheel_load():
    sizes = {path.name.partition(".")[0]: islands.load(path) for path in PUBLISHED}
    assert len(sizes) == 24
    assert (len(sizes["link"].variables), len(sizes["link"].arcs)) == (724, 1125)
    for name in ("asia", "insurance", "alarm"):
        assert by_label(islands.load(name)) == pytest.approx(by_label(sizes[name]), abs=1e-12)


HEAD = """network x {}
variable rain { type discrete [2] {yes, no}; }
variable wet { type discrete [3] {dry, damp, soaked}; }
probability (rain) { table 0.2, 0.8; }
"""
LABELLED = HEAD + "probability (wet | rain) { (no) 0.7, 0.2, 0.1; (yes) 0.1, 0.3, 0.6; }"
DRESSED = """// a comment
network "x" { property "author = a; b"; }
variable "rain" { /* two
  states */ type discrete[2] { "yes" "no" }; property position = (1, 2); }
variable "wet" { type discrete[3] { "dry" "damp" "soaked" }; }
probability ("rain") { table .2 8e-1; }
probability ("wet" "rain") { default 0.7 0.2 0.1; ("yes") 0.1 0.3 0.6; }"""


@pytest.mark.parametrize(
    "text", [HEAD + "probability (wet | rain) { table 0.1 0.7 0.3 0.2 0.6 0.1; }", DRESSED]
)
def test_the_dialects_of_bif_read_the_same(text):
    Path("a.bif").write_text(LABELLED)
    Path("b.bif").write_text(text.replace("\n", "\r\n"), "utf-8-sig")
    assert islands.load("a.bif") == islands.load("b.bif")
    assert islands.load("b.bif").query("wet", {"rain": "yes"})["soaked"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("discrete [3]", "discrete (3)", "Line 3: cannot make sense"),
        ("[3]", "[4]", "Line 3: 'wet' must .* list its 4 states"),
        ("0.2, 0.8", "0.2, 0.3", "Line 4: .* sum to 1"),
        ("(no)", "(never)", "Line 5: .* not states of the parents"),
        ("(no) 0.7, 0.2, 0.1;", "", "Line 5: 'wet' lacks 1 of its 2 rows"),
        ("0.6; }", "0.6;", "Line 5: the file ends too soon"),
    ],
)
def test_a_broken_bif_gives_the_line(right, wrong, message):
    Path("n.bif").write_text(LABELLED.replace(right, wrong))
    with pytest.raises(islands.InputError, match=message):
        islands.load("n.bif")


@pytest.mark.parametrize("suffix", ["json", "xmlbif", "bif", "net"])
def test_awkward_names_survive_or_are_renamed_one_to_one(suffix, caplog):
    states = {"âge band": ["(0, 18]", "a b", "a_b", ">=7.5"]}
    network = islands.Network.from_tables(states, {}, {"âge band": [0.1, 0.2, 0.3, 0.4]})
    network.save(f"n.{suffix}")
    loaded = islands.load(f"n.{suffix}")
    if suffix in ("json", "xmlbif"):
        assert (loaded, caplog.text) == (network, "")
    else:
        assert loaded.states == {"age_band": ["x_0_18", "a_b_2", "a_b", "ge_7_5"]}
        assert "'a b' as a_b_2" in caplog.text
        assert loaded.probabilities("age_band").tolist() == [0.1, 0.2, 0.3, 0.4]


def test_the_native_format_keeps_types():
    frame = pd.DataFrame({7: [1, 2, 1, 1], "flag": [True, False, True, True]})
    network = islands.fit(frame, [(7, "flag")])
    network.save("n.json")
    loaded = islands.load("n.json")
    assert repr(loaded.states) == "{7: [1, 2], 'flag': [False, True]}"
    for target in frame:
        pd.testing.assert_series_equal(loaded.predict(frame, target), frame[target])


def test_names_stay_text_in_graph_files():
    import pydot

    frame = pd.DataFrame(np.eye(4, dtype=int), columns=HOSTILE)
    network = islands.fit(frame, list(itertools.pairwise(HOSTILE)))
    for suffix in ("graphml", "dot", "xmlbif"):
        network.save(f"n.{suffix}")
    assert set(nx.read_graphml("n.graphml").edges) == set(network.arcs)
    assert set(islands.load("n.xmlbif").arcs) == set(network.to_networkx().edges)
    [graph] = pydot.graph_from_dot_file("n.dot", "utf-8")
    assert (len(graph.get_nodes()), len(graph.get_edges())) == (4, 3)


def test_a_newer_format_asks_for_an_upgrade():
    Path("n.json").write_text('{"format_version": 99}')
    with pytest.raises(islands.InputError, match="from a newer bn-islands"):
        islands.load("n.json")


def test_pyagrums_unquoted_states_may_start_with_digits():
    pyagrum.saveBN(pyagrum.fastBN("a{0|1|2}->b{1|1a|x}"), "n.net")
    assert islands.load("n.net").states == {"a": ["0", "1", "2"], "b": ["1", "1a", "x"]}
