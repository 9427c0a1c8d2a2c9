"""A graph as SVG."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree as ET

from islands.drawing.curves import clear_places, curve_through
from islands.drawing.labels import LINE_HEIGHT, Box, boxes_for, text_width
from islands.drawing.layout import FOLD, Point, lay_out
from islands.drawing.ports import between_boxes, widened
from islands.drawing.strokes import Stroke, Style
from islands.drawing.svg import BOX, FAINT, GRID, MUTED, PAPER, new_picture, to_svg
from islands.graphs.arcs import Arc
from islands.storage.safe_xml import add

_GAP, _APART = 40, 12  # pixels between rows of boxes, and aside where arcs go both ways
_KEY_LINE, _KEY_INDENT, _BAND_MARGIN = 18, 48, 56
_MOST_NUMBERED = 80  # arcs that have their share written on them
_MOST_SPREAD = 250  # arcs whose ends are kept apart
STRENGTH = "Width: the strength, which is the share of resamples that have the arc."
_NUMBERS = "That share is written on each arc where it is under 1.00."
WIDTH = "Width: the share of resamples that have the arc, at its surest lag."
LAGS = "Numbers: how many steps back an arc reaches, where 0 is within a step."
ROUNDED = "A rounded box is a continuous variable."


class Diagram(NamedTuple):
    names: Sequence[object]
    strokes: Sequence[Stroke]
    tiers: Sequence[Sequence[int]] = ()  # each is drawn as a band
    continuous: Collection[int] = ()
    about_shares: str = STRENGTH
    titles: Sequence[str] = ()  # of the tiers, unless they are numbered
    footnotes: Mapping[int, str] = {}  # a last line in some boxes

    @property
    def styles(self) -> list[Style]:
        return sorted({stroke.style for stroke in self.strokes})

    @property
    def shows_lags(self) -> bool:
        return bool(self.footnotes) or any(stroke.label for stroke in self.strokes)

    @property
    def remarks(self) -> list[str]:
        """What its legend says besides the styles."""
        shares = any(stroke.share is not None for stroke in self.strokes)
        lags = self.shows_lags
        about = [LAGS, *[WIDTH] * shares] if lags else [self.about_shares] * shares
        about += [_NUMBERS] * (shares and not lags and len(self.strokes) <= _MOST_NUMBERED)
        return about + [ROUNDED] * bool(self.continuous)

    def around(self, centre: int) -> "Diagram":
        """Only a variable's Markov blanket: its parents, its children, and their other parents."""
        family = {centre, *(s.child for s in self.strokes if s.parent == centre)}
        return self.only(sorted(family | {s.parent for s in self.strokes if s.child in family}))

    def only(self, kept: Sequence[int]) -> "Diagram":
        new = {old: place for place, old in enumerate(kept)}
        among = (s for s in self.strokes if s.parent in new and s.child in new)
        return self._replace(
            names=[self.names[old] for old in kept],
            strokes=[s._replace(parent=new[s.parent], child=new[s.child]) for s in among],
            tiers=[[new[old] for old in tier if old in new] for tier in self.tiers],
            continuous={new[old] for old in self.continuous if old in new},
            footnotes={new[old]: text for old, text in self.footnotes.items() if old in new},
        )


def draw(
    diagram: Diagram, legend: bool = True, widest: float = math.inf, cropped: bool = False
) -> str:
    """It tries to be no wider than so many pixels. If `cropped`, its legend lies out of view."""
    strokes, is_roomy = diagram.strokes, len(diagram.strokes) <= _MOST_SPREAD
    boxes = boxes_for(diagram.names, diagram.footnotes, widest)
    if is_roomy:
        boxes = widened(boxes, [stroke[:2] for stroke in strokes])
    arcs = {frozenset(s[:2]): (s.parent, s.child) for s in strokes}  # two may join one pair
    titles = diagram.titles or [f"Tier {number + 1}" for number in range(len(diagram.tiers))]
    tiers, column = dict(zip(titles, diagram.tiers, strict=True)), max(b.width for b in boxes) + 16
    left = _BAND_MARGIN if any(diagram.tiers) else 0
    layout = lay_out(len(boxes), [*arcs.values()], tiers, (widest - left) / column)
    tallest, (columns, rows) = max(box.height for box in boxes), layout.size()
    row = max(tallest + _GAP, (tallest + 8) / FOLD if layout.folded else 0)

    def pixels(point: Point) -> Point:
        return left + (point[0] + 0.5) * column, (point[1] + 0.5) * row

    key = list(_key(diagram)) if legend else []
    bare = (left + columns * column, rows * row + 4)
    whole = max([bare[0], *(text_width(text) + _KEY_INDENT for text, _ in key)])
    whole_size = whole, bare[1] + _KEY_LINE * len(key)
    width, height = bare if cropped else whole_size
    picture = new_picture(width, height, "The network")
    if cropped:
        picture.set("data-whole", "{:.0f} {:.0f}".format(*whole_size))
    for tier, (top, bottom) in layout.bands.items():
        band = add(picture, "g", class_="band", transform=f"translate(0 {top * row + 3:.0f})")
        size = {"width": f"{width - 4:.0f}", "height": f"{(bottom - top + 1) * row - 6:.0f}"}
        add(band, "rect", x=2, rx=6, fill="none", stroke=GRID, stroke_width=2, **size)
        add(band, "text", tier, x=9, y=17, fill=MUTED)
    routes, ends = [], {stroke[:2] for stroke in strokes}
    for stroke in strokes:
        arc: Arc = stroke.parent, stroke.child
        bends = layout.bends.get(arc) or layout.bends.get(arc[::-1], [])[::-1]
        points = list(map(pixels, [layout.places[arc[0]], *bends, layout.places[arc[1]]]))
        if stroke.label and arc[::-1] in ends:
            points = [(x + math.copysign(_APART, arc[0] - arc[1]), y) for x, y in points]
        routes.append(points)
    routes = between_boxes(routes, [stroke[:2] for stroke in strokes], boxes, is_roomy)
    for points, stroke in zip(routes, strokes, strict=True):
        _add_arc(picture, points, stroke, [diagram.names[end] for end in stroke[:2]])
    numbers = [s.label for s in strokes] if diagram.shows_lags else list(map(_share, strokes))
    numbered = [p for p, text in enumerate(numbers) if text and len(strokes) <= _MOST_NUMBERED]
    # After all the lines, so that none covers them:
    for place, (x, y) in zip(numbered, clear_places(routes, numbered), strict=True):
        stroke = strokes[place]
        at = f"translate({x:.0f} {y:.0f})"
        mark = add(picture, "g", class_="share", data_ends=_ends(stroke), transform=at)
        text = numbers[place]
        half, rim = 3 * len(text) + 2, {"stroke": stroke.style.colour, "stroke_width": 0.7}
        add(mark, "rect", x=-half, y=-6, width=2 * half, height=12, rx=3, fill=PAPER, **rim)
        add(mark, "text", text, y=4, font_size=10.5, text_anchor="middle")
    for index, (name, box) in enumerate(zip(diagram.names, boxes, strict=True)):
        node = _add_box(picture, pixels(layout.places[index]), box, index in diagram.continuous)
        node.set("data-index", str(index))
        add(node, "title", name)
    for place, (text, style) in enumerate(key):
        at = f"translate(10 {bare[1] + _KEY_LINE * (place + 0.5):.0f})"
        line = add(picture, "g", class_="key", transform=at)
        if style:
            add(line, "path", d="M0 0h28", stroke_width=2, **_pen(style))
        add(line, "text", text, x=_KEY_INDENT - 14 if style else 0, y=4)
    return to_svg(picture)


def _key(diagram: Diagram) -> Iterator[tuple[str, Style | None]]:
    yield from ((f"{style.name.title()}: {style.meaning}", style) for style in diagram.styles)
    yield from ((remark, None) for remark in diagram.remarks)


def _add_box(picture: ET.Element, centre: Point, box: Box, rounded: bool) -> ET.Element:
    node = add(picture, "g", class_="node", transform=f"translate({centre[0]:.0f} {centre[1]:.0f})")
    size = {"x": -box.width / 2, "y": -box.height / 2, "width": box.width, "height": box.height}
    rounding = {name: f"{value:.0f}" for name, value in size.items()}
    add(node, "rect", rx=12 if rounded else 3, fill=BOX, stroke=FAINT, **rounding)
    for place, line in enumerate(box.lines):
        down = 4 + LINE_HEIGHT * (place - (len(box.lines) - 1) / 2)
        add(node, "text", line, y=f"{down:g}", text_anchor="middle")
    return node


def _add_arc(picture: ET.Element, points: list[Point], stroke: Stroke, ends: list[object]) -> None:
    style, (x, y) = stroke.style, points[-1]
    width = 1.3 if stroke.share is None else 0.5 + 2.3 * stroke.share
    head = math.copysign(5 + width, y - points[0][1]) if style.pointed else 0
    group = add(picture, "g", class_=f"arc {style.name}", data_ends=_ends(stroke))
    line = curve_through([*points[:-1], (x, y - head)])
    (x0, y0), down = points[0], math.copysign(1, y - points[0][1])
    add(group, "path", d=line, fill="none", stroke_width=f"{width:.1f}", **_pen(style))
    if head:
        tip = f"M{x:.0f} {y:.0f}l{head * 0.55:.1f} {-head:.1f}h{-head * 1.1:.1f}z"
        add(group, "path", d=tip, fill=style.colour)
    if style.marks.startswith("<"):
        tip = f"M{x0:.0f} {y0:.0f}l{head * 0.55:.1f} {head:.1f}h{-head * 1.1:.1f}z"
        add(group, "path", d=tip, fill=style.colour)
    for mark, across, height in zip(
        style.marks[::2], (x0, x), (y0 + 4 * down, y - 4 * down), strict=False
    ):
        if mark == "o":
            ring = {"cx": f"{across:.0f}", "cy": f"{height:.0f}", "r": 3.5, "stroke_width": 1.3}
            add(group, "circle", fill=PAPER, stroke=style.colour, **ring)
    share = "" if stroke.share is None else f", {stroke.share:.2f}"
    share += f", at lag {stroke.label}" * bool(stroke.label)
    sign = style.marks or ("→" if head else "—")
    add(group, "title", f"{ends[0]} {sign} {ends[1]}: {style.name}{share}")


def _share(stroke: Stroke) -> str:
    return "" if stroke.share is None else f"{stroke.share:.2f}".removeprefix("1.00")


def _ends(stroke: Stroke) -> str:
    return f"{stroke.parent} {stroke.child}"


def _pen(style: Style) -> dict[str, str]:
    return {"stroke": style.colour, "stroke_dasharray": style.dashes}
