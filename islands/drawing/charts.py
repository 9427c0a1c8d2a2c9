"""Scores over time, lines and dendrograms, as SVG."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree as ET

from islands.drawing.labels import LINE_HEIGHT, text_width, wrapped
from islands.drawing.layout import Point
from islands.drawing.svg import COLOURS, FAINT, GRID, INK, MUTED, new_picture, to_svg
from islands.storage.safe_xml import add

_WIDTH, _HEIGHT = 760, 320
_LEFT, _TOP, _BOTTOM = 90, 16, _HEIGHT - 46
_SMALL = 340, 180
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


def draw_lines(
    title: str,
    x_label: str,
    xs: Sequence[float],
    lines: Mapping[str, Sequence[float]],
    band: Sequence[Point] = (),
    of_shares: bool = False,
) -> str:
    """Lines through some points, and a `band` from a low to a high value at each.

    Their names are shown if there are several. An axis `of_shares` goes from 0 to 1.
    """
    heading = wrapped(title, _SMALL[0] - 16)
    keys = [wrapped(name, _SMALL[0] - 40)[0] for name in lines] if len(lines) > 1 else []
    top = 16 + LINE_HEIGHT * (len(heading) + len(keys))
    width, height, left = _SMALL[0], _SMALL[1] + top, 64
    right, bottom = width - 20, height - 40
    ys = [0, 1] if of_shares else [y for values in (*lines.values(), *band) for y in values]

    def across(x: float) -> float:
        return round(left + (right - left) * (x - xs[0]) / (xs[-1] - xs[0] or 1), 1)

    def down(y: float) -> float:
        return round(bottom - (bottom - top) * (y - min(ys)) / (max(ys) - min(ys) or 1), 1)

    def points(values: Sequence[float]) -> list[str]:
        return [f"{across(x)},{down(y)}" for x, y in zip(xs, values, strict=True)]

    picture = new_picture(width, height, title)
    for place, text in enumerate(heading, 1):
        add(picture, "text", text, x=8, y=LINE_HEIGHT * place)
    for y in _ticks(min(ys), max(ys), 5):
        _level(picture, down(y), f"{y:,.10g}", left, right, FAINT if y == 0 else GRID)
    if band:
        lows, highs = zip(*band, strict=True)
        outline = " ".join(points(lows) + points(highs)[::-1])
        add(picture, "polygon", class_="band", points=outline, fill=COLOURS[0], opacity=0.2)
    for index, values in enumerate(lines.values()):
        pen = {"fill": "none", "stroke": COLOURS[index], "stroke_width": 2}
        pen["stroke_dasharray"] = "6 3" if index else "none"
        add(picture, "polyline", class_="line", points=" ".join(points(values)), **pen)
        if keys:
            y = LINE_HEIGHT * (len(heading) + index + 1)
            add(picture, "path", d=f"M8 {y - 4}h20", **pen)
            add(picture, "text", keys[index], x=34, y=y)
    are_steps = all(isinstance(x, int) for x in xs)
    for x in _ticks(xs[0], xs[-1], 5):
        if x % 1 == 0 or not are_steps:
            add(picture, "text", f"{x:,.10g}", x=across(x), y=bottom + 16, **_CENTRED, fill=MUTED)
    label = wrapped(x_label, right - left)[0]
    add(picture, "text", label, x=(left + right) / 2, y=height - 6, **_CENTRED)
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


def _level(
    picture: ET.Element, y: float, label: str, left: float, right: float, colour: str = GRID
) -> None:
    add(picture, "path", d=f"M{left} {y:.1f}H{right}", stroke=colour)
    add(picture, "text", label, x=left - 8, y=f"{y + 4:.1f}", text_anchor="end", fill=MUTED)


def _ticks(least: float, most: float, count: int) -> list[float]:
    step = _round_steps(most - least or 1, count)[1]
    multiples = range(math.ceil(least / step - 1e-9), math.floor(most / step + 1e-9) + 1)
    return [step * multiple for multiple in multiples]


def _round_steps(most: float, count: float = 7) -> list[float]:
    power = 10 ** math.floor(math.log10(most / 2))
    step = next(power * factor for factor in (0.5, 1, 2, 5, 10) if most / (power * factor) <= count)
    return [step * number for number in range(int(most / step) + 1)]
