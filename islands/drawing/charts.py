"""Scores over time, forecasts and dendrograms, as SVG."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree as ET

from islands.drawing.labels import text_width
from islands.drawing.layout import Point
from islands.drawing.svg import COLOURS, FAINT, GRID, INK, MUTED, new_picture, to_svg
from islands.storage.safe_xml import add

_WIDTH, _HEIGHT = 760, 320
_LEFT, _TOP, _BOTTOM = 90, 16, _HEIGHT - 46
_SMALL = 340, 200
_CENTRED = {"text_anchor": "middle"}


def draw_scores(
    lines: Mapping[str, Sequence[Point]],
    x_label: str,
    dots: Sequence[Point] = (),
    size: Point = (_WIDTH, _HEIGHT),
    behind: Sequence[Sequence[Point]] = (),
    stretched: bool = False,
) -> str:
    """Step lines, with optima as `dots`. A line is thinner than those under it, so none is hidden.

    The height is the distance below the best score, on a log scale: late gains are small. The
    lines `behind` are faint, and have no names. If it is `stretched`, so is the early part of x.
    """
    points = [point for line in (*lines.values(), *behind, dots) for point in line]
    best, last = max(y for _, y in points), max(x for x, _ in points) or 1
    decades = max(math.ceil(math.log10(1 + best - min(y for _, y in points))), 1)
    left, top, right, bottom = 40 + 8 * decades + 12, 34, size[0] - 20, size[1] - 42

    def across(x: float) -> float:
        share = math.log1p(x) / math.log1p(last) if stretched else x / last
        return round(left + (right - left) * share, 1)

    def down(score: float) -> float:
        share = math.log10(1 + max(best - score, 0)) / decades
        return round(top + (bottom - top) * min(share, 1), 1)

    def steps(line: Sequence[Point]) -> str:
        (x0, y0), *rest = line
        return f"M{across(x0)} {down(y0)}" + "".join(f"H{across(x)}V{down(y)}" for x, y in rest)

    powers = [0, *(10**n for n in range(9) if across(10**n) < right - 35), last]
    picture = new_picture(*size, f"Score against {x_label}")
    for gap in (0, *(10**power for power in range(1, decades + 1))):
        _level(picture, down(best - gap), f"{gap:,}", left, right)
    for x in powers if stretched else (x for x in _round_steps(last, size[0] // 90) if x % 1 == 0):
        add(picture, "text", f"{x:,.0f}", x=across(x), y=bottom + 18, **_CENTRED, fill=MUTED)
    add(picture, "text", x_label.capitalize(), x=(left + right) / 2, y=size[1] - 6, **_CENTRED)
    turned = f"translate(13 {(top + bottom) / 2}) rotate(-90)"
    add(picture, "text", "Points below the best score", transform=turned, **_CENTRED)
    at = 8.0
    for line in behind:
        add(picture, "path", class_="behind", d=steps(line), fill="none", stroke=FAINT)
    for index, (name, line) in enumerate(lines.items()):
        pen = {"stroke": COLOURS[index % len(COLOURS)], "fill": "none"}
        pen["stroke_width"] = f"{1.5 + 3.5 * (len(lines) - 1 - index) / len(lines):.1f}"
        add(add(picture, "path", class_="line", d=steps(line), **pen), "title", name)
        add(picture, "path", d=f"M{at:.0f} 12h16", **pen)
        add(picture, "text", name, x=f"{at + 20:.0f}", y=16)
        at += text_width(name) + 28
    ring = {"r": 3, "fill": "none", "stroke": INK}
    for x, y in dots:
        add(picture, "circle", class_="optimum", cx=across(x), cy=down(y), **ring)
    if dots:
        add(picture, "circle", cx=f"{at + 4:.0f}", cy=12, **ring)
        add(picture, "text", "local optimum", x=f"{at + 12:.0f}", y=16)
    return to_svg(picture)


def draw_forecast(
    title: str, means: Sequence[float], lows: Sequence[float], highs: Sequence[float]
) -> str:
    """A line over the steps ahead, in a band."""
    (width, height), least, most = _SMALL, min(*lows, *means), max(*highs, *means)
    left, top, right, bottom, room = 64, 30, width - 12, height - 40, most - least or 1

    def across(step: int) -> float:
        return round(left + (right - left) * step / (len(means) - 1), 1)

    def down(value: float) -> float:
        return round(bottom - (bottom - top) * (value - least) / room, 1)

    def points(values: Sequence[float]) -> list[str]:
        return [f"{across(step)},{down(value)}" for step, value in enumerate(values)]

    picture = new_picture(width, height, f"The forecast of {title}")
    add(picture, "text", title, x=left, y=16)
    step = _round_steps(room, 4)[1]
    for multiple in range(math.ceil(least / step), math.floor(most / step) + 1):
        _level(picture, down(multiple * step), f"{multiple * step:,.10g}", left, right)
    band = " ".join(points(lows) + points(highs)[::-1])
    add(picture, "polygon", class_="band", points=band, fill=COLOURS[0], opacity=0.2)
    pen = {"fill": "none", "stroke": COLOURS[0], "stroke_width": 2}
    add(picture, "polyline", class_="line", points=" ".join(points(means)), **pen)
    for ahead in range(len(means)):
        add(picture, "text", ahead + 1, x=across(ahead), y=bottom + 16, **_CENTRED, fill=MUTED)
    add(picture, "text", "Steps ahead", x=(left + right) / 2, y=height - 6, **_CENTRED)
    return to_svg(picture)


def draw_dendrogram(merges: Sequence[Sequence[float]], members: Sequence[int] = ()) -> str:
    """Draw SciPy's linkage matrix as a tree. The leaves in `members` are numbered from 1."""
    leaves, highest = len(merges) + 1, max((merge[2] for merge in merges), default=0) or 1
    below = {leaf: [leaf] for leaf in range(leaves)}
    for step, (one, other, _, _) in enumerate(merges):
        below[leaves + step] = below.pop(int(one)) + below.pop(int(other))
    [order] = below.values()
    pitch = (_WIDTH - _LEFT - 16) / leaves
    at = {leaf: (_LEFT + pitch * (place + 0.5), float(_BOTTOM)) for place, leaf in enumerate(order)}

    def down(bits: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * bits / highest

    picture = new_picture(_WIDTH, _HEIGHT - 20, "Dendrogram")
    for bits in _round_steps(highest):
        _level(picture, down(bits), f"{bits:,g} bits", _LEFT, _WIDTH - 16)
    for step, (one, other, bits, _) in enumerate(merges):
        (x0, y0), (x1, y1), top = at[int(one)], at[int(other)], down(bits)
        link = f"M{x0:.1f} {y0:.1f}V{top:.1f}H{x1:.1f}V{y1:.1f}"
        add(picture, "path", d=link, fill="none", stroke=INK)
        at[leaves + step] = (x0 + x1) / 2, top
    for number, leaf in enumerate(members, 1):
        add(picture, "circle", cx=f"{at[leaf][0]:.1f}", cy=_BOTTOM, r=3.5, fill=COLOURS[1])
        x, y = f"{at[leaf][0]:.1f}", _BOTTOM + 18
        add(picture, "text", number, x=x, y=y, text_anchor="middle", fill=COLOURS[1])
    return to_svg(picture)


def _level(picture: ET.Element, y: float, label: str, left: float, right: float) -> None:
    add(picture, "path", d=f"M{left} {y:.1f}H{right}", stroke=GRID)
    add(picture, "text", label, x=left - 8, y=f"{y + 4:.1f}", text_anchor="end", fill=MUTED)


def _round_steps(most: float, count: float = 7) -> list[float]:
    power = 10 ** math.floor(math.log10(most / 2))
    step = next(power * factor for factor in (0.5, 1, 2, 5, 10) if most / (power * factor) <= count)
    return [step * number for number in range(int(most / step) + 1)]
