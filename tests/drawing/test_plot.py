import itertools
import struct
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

import islands
from islands.drawing.labels import boxes_for
from tests.support import ROOT


def parts(picture, kind):
    return [e for e in ET.fromstring(picture).iter() if kind in e.get("class", "").split()]


def texts(picture, kind):
    return [
        " ".join(text.text for text in part.findall("{*}text")) for part in parts(picture, kind)
    ]


def heights(picture):
    ys = (float(node.get("transform")[:-1].split()[1]) for node in parts(picture, "node"))
    return dict(zip(texts(picture, "node"), ys, strict=True))


@pytest.fixture(scope="module")
def result():
    survey = ROOT / "examples/survey"
    return islands.learn(
        f"{survey}.csv", config=f"{survey}.toml", bootstrap=4, generations=10, address="none"
    )


def test_each_kind_of_difference_is_marked_and_explained():
    picture = islands.plot(
        [("a", "b"), ("c", "b"), ("a", "d")], [("a", "b"), ("b", "c"), ("d", "c")]
    )
    for kind in ("same", "added", "reversed", "missing"):
        assert len(parts(picture, kind)) == 1
        assert any(text.startswith(kind.title()) for text in texts(picture, "key"))


def test_a_result_has_its_tiers_as_rows_and_its_strengths(result):
    picture = islands.plot(result)
    rows = [[heights(picture)[name] for name in tier] for tier in result.config["tiers"]]
    assert all(max(upper) < min(lower) for upper, lower in itertools.pairwise(rows))
    assert texts(picture, "band") == ["Tier 1", "Tier 2", "Tier 3", "Tier 4"]
    strengths = {frozenset(arc[:2]): arc.strength for arc in result.confidence.strengths}
    below_1 = [strength for arc in result.arcs if (strength := strengths[frozenset(arc)]) < 1]
    assert sorted(map(float, texts(picture, "share"))) == sorted(below_1)
    assert "the strength" in " ".join(texts(picture, "key"))
    assert not parts(islands.plot(result, tiers=[]), "band")
    assert not parts(islands.plot(result, legend=False), "key")


def test_tiers_may_go_against_the_arcs_and_leave_variables_out():
    picture = islands.plot("asia", tiers=[["dysp", "xray"], ["smoke"]])
    at = heights(picture)
    assert at["dysp"] == at["xray"] < at["smoke"] < at["lung"] < at["either"]
    assert (len(parts(picture, "arc")), texts(picture, "band")[-1]) == (8, "No tier")


def test_the_consensus_and_the_cpdag(result):
    consensus = islands.plot(result, show="consensus")
    assert len(parts(consensus, "arc")) == len(result.confidence.consensus.arcs)
    undirected = parts(islands.plot("asia", show="cpdag"), "undirected")
    assert [len(arc.findall("{*}path")) for arc in undirected] == [1, 1, 1]  # without heads


def test_a_saved_network_keeps_its_strengths_and_the_directions_that_were_fixed(result):
    shares = [0.5 + place / 100 for place in range(len(result.arcs))]
    islands.Network(replace(result.network.distribution, strengths=shares)).save("n.json")
    picture = islands.plot("n.json")
    assert len(parts(picture, "reversible")) == len(result.cpdag.undirected)
    assert len(parts(picture, "share")) == len(result.arcs)


def test_one_variables_neighbourhood_with_display_names():
    picture = islands.plot("asia", around="lung", names={"lung": "Lung <cancer>"})
    assert set(texts(picture, "node")) == {
        "Lung <cancer>",
        *islands.load("asia").markov_blanket("lung"),
    }
    assert len(parts(picture, "compelled")) == 2  # as in the whole graph


def test_endless_names_are_shortened_and_still_differ():
    one, other = boxes_for(f"{'word ' * 60}{middle} {'word ' * 60}" for middle in "ab")
    assert one.lines != other.lines
    assert len(one.lines) <= 8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"show": "consensus"}, "bootstrap="),
        ({"show": "cpdga"}, "Did you mean 'cpdag'"),
        ({"around": "lugn"}, "Did you mean 'lung'"),
        ({"names": {"lugn": "x"}}, "Did you mean 'lung'"),
        ({"tiers": [["lung"], ["lung"]]}, "only one tier"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(islands.InputError, match=cause):
        islands.plot("asia", **options)


def test_it_is_written_as_svg_pdf_and_png(cli, monkeypatch):
    for name in ("a.svg", "a.pdf", "a.png"):
        cli("plot", "asia", "--out", name, "--tier=smoke,asia", "--name", "tub", "Tuberculosis")
    assert "Tuberculosis" in texts(svg := Path("a.svg").read_text("utf-8"), "node")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    [width] = struct.unpack(">I", Path("a.png").read_bytes()[16:20])
    assert width == 3 * int(ET.fromstring(svg).get("width"))
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    for name, cause in (("b.pdf", r"bn-islands\[figures\]"), ("b.jpg", "ends in .svg")):
        with pytest.raises(islands.InputError, match=cause):
            islands.plot("asia").save(name)


def test_notebooks_get_pictures_with_names_as_text():
    rows = islands.load("asia").sample(300).rename(columns={"smoke": "<img src=x>"})
    result = islands.learn(rows, generations=2, address="none")
    for shown in (result.network, islands.plot(result)):
        assert "<img src=x>" in texts(shown._repr_svg_(), "node")
    assert "<svg" in result._repr_html_()
    assert "<img" not in result._repr_html_()
