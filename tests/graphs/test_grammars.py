"""Other tools' graphs mean what their grammars say, and what we do not model is refused by name."""

from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest

import islands
from islands.networks.given_graphs import graph_in
from islands.networks.pag import Pag
from tests.support import INPUTS

DAGITTY, DOT, TETRAD, GRAPHML = "g.dagitty.txt", "g.dot", "g.tetrad.txt", "g.graphml"


def read(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return graph_in(name, hidden=True)


def edges_of(graph):
    return ", ".join(sorted(" ".join(edge) for edge in graph.edges()))


def tetrad(nodes, *edges, after=""):
    lines = "".join(f"{number}. {edge}\n" for number, edge in enumerate(edges, 1))
    return f"Graph Nodes:\n{nodes}\n\nGraph Edges:\n{lines}\n{after}"


def graphml(inside, keys=""):
    spaces = 'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml"'
    return f'<graphml {spaces}>{keys}<graph edgedefault="directed">{inside}</graph></graphml>'


@pytest.mark.parametrize("flag", ["u", "l", "latent=1", '"latent"', 'pos="1,2" l', "e;unobserved"])
def test_every_spelling_of_latent(cli, flag):
    text = (INPUTS / "short-latent.dagitty.txt").read_text()
    Path(DAGITTY).write_text(text.replace("[u]", f"[{flag}]"))
    assert "no set will do" in cli("graph", DAGITTY, "--adjust", "X", "Y")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (DOT, "digraph { U [u] U -> X }"),
        (DOT, "digraph { U [latent=true] X [latent=false] U -> X }"),
        (DOT, 'digraph { X; node [observed="no"] U -> X }'),
        (
            GRAPHML,
            graphml(
                '<node id="U"/><node id="X"><data key="k">false</data></node>',
                '<key id="k" for="node" attr.name="latent"><default>true</default></key>',
            ),
        ),
    ],
)
def test_latent_variables_in_other_formats(name, text):
    assert read(name, text).latent == ["U"]


def test_a_null_edge_is_none():
    graph = graph_in(INPUTS / "null-edge.tetrad.txt")
    assert (graph.pairs, graph.variables) == ([("X", "Y")], ["X", "Y", "Z"])


def test_comments_and_labels_hold_no_edges():
    assert graph_in(INPUTS / "comment.dot").pairs == [("A", "B"), ("B", "C")]


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        (DAGITTY, "DAG g { a -> {b -> c} }", "a --> b, a --> c, b --> c"),
        (DAGITTY, 'dag { "a" + "b" -> "c\\d" [beta=-.5] }', "ab --> c\\d"),
        (DAGITTY, "dag { edge [exposure] edge -> b }", "edge --> b"),
        (DAGITTY, "a -> b <- c", "a --> b, c --> b"),
        (DAGITTY, "# made by hand\ndag { a -> b // b -> c\n}", "a --> b"),
        (DAGITTY, "digraph { a -> b }", "a --> b"),
        (DOT, "graph { a <- b }", "b --> a"),
        (DOT, "digraph { a -- b }", "a --> b, b --> a"),
        (DOT, "digraph { a, b -> c:port:n [name=x; dir=back] }", "c --> a, c --> b"),
        (DOT, "strict digraph { a -> b; a -> b [dir=back] }", "b --> a"),
        (DOT, "digraph { subgraph s {a b} c -> subgraph s {} }", "c --> a, c --> b"),
        (DOT, "digraph { { Edge [dir=back] a -> b } b -> c }", "b --> a, b --> c"),
        (DOT, 'digraph { a -> b ["dir"=back]; -1 -> <c> [dir=""] }', "-1 --> c, b --> a"),
        (DOT, "digraph { a -> b [dir=both, arrowtail=noneodot] }", "a o-> b"),
        (DOT, "digraph { a -> b [label=<<i>x</i> # y>]; b -> c [style=invis] }", "a --> b"),
        ("g.txt", "digraph { a -> b }", "a --> b"),
        (TETRAD, tetrad("a b;c d", "a b --> c d"), "a b --> c d"),
        (TETRAD, tetrad("a b c", "a <-- b", after="Graph Attributes:\nBIC: 1.5\n"), "b --> a"),
        (TETRAD, "Parameters:\nalpha: 0.05\n\n" + tetrad("X:1,X", "X:1 --> X"), "X:1 --> X"),
        (TETRAD, tetrad("[a];(b);dd", "[a] --> (b)", "(b) --> dd"), "(b) --> dd, [a] --> (b)"),
        (TETRAD, tetrad("a;b", "a --> b", "a <-> b"), "a --> b, a <-> b"),
        (TETRAD, tetrad("a;b", "a o-> b [a o-> b]:0.9;[a --> b dd nl]:0.1;"), "a o-> b"),
        (
            GRAPHML,
            graphml(
                '<edge source="a" target="b"><data key="d"><y:PolyLineEdge>'
                '<y:Arrows source="standard" target="none"/></y:PolyLineEdge></data></edge>'
            ),
            "b --> a",
        ),
        (
            GRAPHML,
            graphml(
                '<node id="box"><graph edgedefault="undirected"><node id="a"/><node id="b"/>'
                '<edge source="a" target="b"/></graph></node>'
            ),
            "a --> b, b --> a",
        ),
        ("g.csv", "from,to,kind\na,b,bidirected\nb,c,directed\n", "a <-> b, b --> c"),
    ],
)
def test_what_the_grammar_says(name, text, edges):
    graph = read(name, text)
    assert edges_of(graph) == edges
    assert {"box", "subgraph", "s"}.isdisjoint(graph.variables)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (DAGITTY, "dag { S [s] X -> S <- Y }", "'S' stands for selection bias"),
        (DAGITTY, "dag { S [selected=1] X -> S <- Y }", "'S' stands for selection bias"),
        (DAGITTY, "dag { X -- Y }", "selection bias.* write pdag"),
        (DAGITTY, "dag { X -> Y Y -> X }", "cycle: X -> Y -> X"),
        (DAGITTY, "pdag { X -- Y Y <-> Z }", "both hidden causes and an edge without"),
        (DAGITTY, "dag { X-1 -> Y }", "'-' out of place"),
        (DOT, "digraph { S [selected=true] X -> S }", "'S' stands for selection bias"),
        (DOT, "digraph { a <-> b; b -> c [dir=back] }", "mixes dagitty's text"),
        (DOT, "digraph { subgraph s { a <-> b } }", "keyword subgraph"),
        (DOT, "digraph { a -> b [dir=reverse] }", "dir=reverse"),
        (DOT, "digraph { a -> b } b -> c }", "must hold one graph"),
        pytest.param(DOT, "digraph " + "{" * 3000 + "}" * 3000, "too deeply", id="nested"),
        (TETRAD, (INPUTS / "selection.tetrad.txt").read_text(), "'S' stands for selection bias"),
        (TETRAD, tetrad("a;b", "a --> b", "b --> a"), "cycle: a -> b -> a"),
        (TETRAD, tetrad("a;b;c", "a --> b --> c"), "is no edge"),
        (TETRAD, tetrad("a;b", "a --> b") * 2, "must hold one graph"),
        (
            TETRAD,
            tetrad("a;b;c", "a --- b", "b --- c", after="Ambiguous triples (i.e. x):\n<a, b, c>"),
            "ambiguous triples",
        ),
        (TETRAD, tetrad("a;b;c", after="Dotted underline triples:\n<a, b, c>"), "Cycles are not"),
        (GRAPHML, graphml('<hyperedge><endpoint node="a"/></hyperedge>'), "hyperedge"),
        (GRAPHML, graphml('<edge source="a"/>'), "lacks its source or its target"),
        ("g.txt", "[a|b][b|a]", "cycle: a -> b -> a"),
        ("g.csv", "from,to,kind\na,b,o--\n", "selection bias"),
    ],
)
def test_what_is_refused_by_name(name, text, message):
    with pytest.raises(islands.InputError, match=message):
        read(name, text)


def test_an_adjusted_variable_is_not_passed_over_in_silence(caplog):
    read(DAGITTY, "dag { Z [a] X -> Z <- Y }")
    assert "marks 'Z' as adjusted" in caplog.text


def test_an_arc_that_may_hide_a_cause_is_a_pags(cli):
    Path(TETRAD).write_text(tetrad("X;Y", "X --> Y pd pl"))
    assert "no set will do" in cli("graph", TETRAD, "--adjust", "X", "Y")


@pytest.mark.parametrize("name", [DAGITTY, DOT, TETRAD])
def test_a_pag_without_circles_stays_a_pag(cli, name):
    Pag(["X", "Y"], [("X", "-->", "Y")], 0).save(name)
    assert "no set will do" in cli("graph", name, "--adjust", "X", "Y")


@pytest.mark.parametrize("name", [DAGITTY, DOT, TETRAD, GRAPHML])
def test_names_that_look_like_syntax_survive(name):
    names = ["node", "graph", "a<->b", "x[t-1]", "1.", "#a", "//b", 'c\\"', "pl", "...", "Z:"]
    network = islands.fit(pd.DataFrame(dict.fromkeys(names, (0, 1))), list(pairwise(names)))
    network.save(name)
    assert set(graph_in(name).pairs) == set(pairwise(names))
