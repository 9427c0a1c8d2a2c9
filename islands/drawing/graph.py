"""A graph as SVG."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree as ET

from islands.drawing.layout import Point, lay_out
from islands.drawing.svg import COLOURS, FAINT, INK, new_picture, to_svg
from islands.graphs.arcs import ArcPairs
from islands.graphs.equivalence import Equivalence
from islands.graphs.pdag import Pdag
from islands.storage.safe_xml import add
from islands.tables.columns import Label, Names

_ROW, _BOX, _LETTER, _LONGEST = 62, 24, 7.6, 22  # pixels, and the characters of a name shown
_KEY_WIDTH = 130


class Style(NamedTuple):
    name: str
    colour: str
    dashes: str = "none"


COMPELLED, REVERSIBLE = Style("compelled", INK), Style("reversible", COLOURS[0], "5 3")
SAME, ADDED = Style("same", FAINT), Style("added", COLOURS[0])
REVERSED, MISSING = Style("reversed", COLOURS[4]), Style("missing", COLOURS[1], "5 3")


class Stroke(NamedTuple):
    parent: int
    child: int
    style: Style
    strength: float | None = None


def draw_network(
    variables: Sequence[Label],
    arcs: ArcPairs,
    strengths: Mapping[frozenset[Label], float] | None = None,
    equivalence: Equivalence | None = None,
) -> str:
    """A reversible arc points the other way in some allowed network that fits equally well."""
    indices = sorted(Names(variables).arcs(arcs, "the arcs"))
    compelled = set((equivalence or Equivalence(len(variables))).cpdag(indices).arcs())
    strokes = [
        Stroke(
            a,
            b,
            COMPELLED if (a, b) in compelled else REVERSIBLE,
            None
            if strengths is None
            else strengths.get(frozenset((variables[a], variables[b])), 0),
        )
        for a, b in indices
    ]
    return _draw(variables, strokes, indices, (COMPELLED, REVERSIBLE))


def draw_differences(variables: Sequence[Label], arcs: ArcPairs, reference: ArcPairs) -> str:
    found, true = (Names(variables).arcs(some, "the arcs") for some in (arcs, reference))
    strokes = [
        Stroke(*arc, SAME if arc in true else REVERSED if arc[::-1] in true else ADDED)
        for arc in sorted(found)
    ]
    scaffold = Pdag(len(variables), found)  # the layers follow both graphs, as far as they agree
    for parent, child in sorted(true):
        if not scaffold.adjacent(parent, child):
            strokes.append(Stroke(parent, child, MISSING))
            scaffold.direct(
                *(child, parent) if scaffold.leads_to(child, parent) else (parent, child)
            )
    return _draw(variables, strokes, scaffold.arcs(), (SAME, ADDED, REVERSED, MISSING))


def _draw(
    variables: Sequence[Label],
    strokes: list[Stroke],
    scaffold: list[tuple[int, int]],
    key: Sequence[Style],
) -> str:
    texts = [t if len(t) <= _LONGEST else t[: _LONGEST - 1] + "…" for t in map(str, variables)]
    layout, column = lay_out(len(texts), scaffold), max(map(len, texts)) * _LETTER + 30
    columns, rows = layout.size()

    def pixels(point: Point) -> Point:
        return (point[0] + 0.5) * column, (point[1] + 0.5) * _ROW

    picture = new_picture(
        max(columns * column, _KEY_WIDTH * len(key)), rows * _ROW + 20, "The network"
    )
    for stroke in strokes:
        arc = stroke.parent, stroke.child
        bends = layout.bends.get(arc) or layout.bends.get(arc[::-1], [])[::-1]
        points = [layout.places[arc[0]], *bends, layout.places[arc[1]]]
        group = _arrow(picture, list(map(pixels, points)), stroke, len(texts[arc[1]]) * _LETTER / 2)
        group.attrib |= {"class": f"arc {stroke.style.name}", "data-ends": f"{arc[0]} {arc[1]}"}
        sure = "" if stroke.strength is None else f", strength {stroke.strength:.2f}"
        add(group, "title", f"{variables[arc[0]]} → {variables[arc[1]]}: {stroke.style.name}{sure}")
    for index, text in enumerate(texts):
        (x, y), width = pixels(layout.places[index]), len(text) * _LETTER + 14
        node = add(
            picture, "g", class_="node", data_index=index, transform=f"translate({x:.0f} {y:.0f})"
        )
        add(node, "title", variables[index])
        box = {"x": f"{-width / 2:.0f}", "y": -_BOX // 2, "width": f"{width:.0f}", "height": _BOX}
        add(node, "rect", rx=6, fill="#f5f7fa", stroke=FAINT, **box)
        add(node, "text", text, y=4, text_anchor="middle")
    legend = add(picture, "g", class_="key", transform=f"translate(12 {rows * _ROW + 6:.0f})")
    for place, style in enumerate(key):
        left = place * _KEY_WIDTH
        add(
            legend,
            "path",
            d=f"M{left} 0h28",
            stroke=style.colour,
            stroke_dasharray=style.dashes,
            stroke_width=2,
        )
        add(legend, "text", style.name, x=left + 34, y=4)
    return to_svg(picture)


def _arrow(picture: ET.Element, points: list[Point], stroke: Stroke, reach: float) -> ET.Element:
    """Draw an arc. It meets the child's box on the near side, up to `reach` from the middle."""
    (x0, y0), (x1, y1), (before, _) = points[0], points[-1], points[-2]
    down, width = (
        math.copysign(1, y1 - y0),
        1.3 if stroke.strength is None else 0.4 + 3 * stroke.strength,
    )
    x1, y1, head = x1 + reach * math.tanh((before - x1) / 200), y1 - down * _BOX / 2, 5 + width
    points = [(x0, y0 + down * _BOX / 2), *points[1:-1], (x1, y1 - down * head)]
    curves = (
        f"C{a:.0f} {(b + d) / 2:.0f} {c:.0f} {(b + d) / 2:.0f} {c:.0f} {d:.0f}"
        for (a, b), (c, d) in pairwise(points)
    )
    group, style = add(picture, "g"), stroke.style
    line = f"M{points[0][0]:.0f} {points[0][1]:.0f}{''.join(curves)}"
    add(
        group,
        "path",
        d=line,
        fill="none",
        stroke=style.colour,
        stroke_width=f"{width:.1f}",
        stroke_dasharray=style.dashes,
    )
    tip = f"M{x1:.0f} {y1:.0f}l{head * 0.55:.1f} {-down * head:.1f}h{-head * 1.1:.1f}z"
    add(group, "path", d=tip, fill=style.colour)
    return group
