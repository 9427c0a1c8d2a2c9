"""Scores over time, and dendrograms, as SVG."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree as ET

from islands.drawing.layout import Point
from islands.drawing.svg import COLOURS, FAINT, GRID, INK, new_picture, to_svg
from islands.storage.safe_xml import add

_WIDTH, _HEIGHT = 760, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 90, _WIDTH - 130, 16, _HEIGHT - 46


def draw_scores(
    lines: Mapping[str, Sequence[Point]],
    x_label: str,
    dots: Sequence[Point] = (),
    ticks: Sequence[float] = (),
) -> str:
    """Step lines, with optima as `dots` and migrations as `ticks`.

    The height is the distance below the best score, on a log scale: late gains are small.
    """
    points = [point for line in lines.values() for point in line]
    best, last = max(y for _, y in points), max(x for x, _ in points) or 1
    decades = max(math.ceil(math.log10(1 + best - min(y for _, y in points))), 1)

    def across(x: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * x / last, 1)

    def down(score: float) -> float:
        return round(
            _TOP + (_BOTTOM - _TOP) * min(math.log10(1 + max(best - score, 0)) / decades, 1), 1
        )

    picture = new_picture(_WIDTH, _HEIGHT, f"Score against {x_label}")
    for gap in (0, *(10**power for power in range(1, decades + 1))):
        _level(picture, down(best - gap), f"\N{MINUS SIGN}{gap:,}" if gap else "best")
    for x in _round_steps(last):
        add(
            picture,
            "text",
            f"{x:,g}",
            x=across(x),
            y=_BOTTOM + 20,
            text_anchor="middle",
            fill=FAINT,
        )
    add(picture, "text", x_label, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 8, text_anchor="middle")
    for x in ticks:
        add(picture, "path", class_="migration", d=f"M{across(x)} {_BOTTOM}v6", stroke=FAINT)
    key = []
    for index, (name, ((x0, y0), *rest)) in enumerate(lines.items()):
        colour = COLOURS[index % len(COLOURS)]
        steps = f"M{across(x0)} {down(y0)}" + "".join(f"H{across(x)}V{down(y)}" for x, y in rest)
        add(
            add(
                picture,
                "path",
                class_="line",
                d=steps,
                fill="none",
                stroke=colour,
                stroke_width=1.6,
            ),
            "title",
            name,
        )
        key.append((f"\N{EM DASH} {name}", colour))
    for x, y in dots:
        add(
            picture,
            "circle",
            class_="optimum",
            cx=across(x),
            cy=down(y),
            r=3,
            fill="none",
            stroke=INK,
        )
    key = key if len(key) <= len(COLOURS) else [(f"{len(key)} lines", INK)]
    key += [("\N{WHITE CIRCLE} optimum", INK)] * bool(dots) + [
        ("\N{DIVIDES} migration", FAINT)
    ] * bool(ticks)
    for place, (text, colour) in enumerate(key):
        add(picture, "text", text, x=_RIGHT + 16, y=_TOP + 8 + 18 * place, fill=colour)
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
        _level(picture, down(bits), f"{bits:,g} bits", _WIDTH - 16)
    for step, (one, other, bits, _) in enumerate(merges):
        (x0, y0), (x1, y1), top = at[int(one)], at[int(other)], down(bits)
        add(
            picture,
            "path",
            d=f"M{x0:.1f} {y0:.1f}V{top:.1f}H{x1:.1f}V{y1:.1f}",
            fill="none",
            stroke=INK,
        )
        at[leaves + step] = (x0 + x1) / 2, top
    for number, leaf in enumerate(members, 1):
        add(picture, "circle", cx=f"{at[leaf][0]:.1f}", cy=_BOTTOM, r=3.5, fill=COLOURS[1])
        add(
            picture,
            "text",
            number,
            x=f"{at[leaf][0]:.1f}",
            y=_BOTTOM + 18,
            text_anchor="middle",
            fill=COLOURS[1],
        )
    return to_svg(picture)


def _level(picture: ET.Element, y: float, label: str, right: float = _RIGHT) -> None:
    add(picture, "path", d=f"M{_LEFT} {y:.1f}H{right}", stroke=GRID)
    add(picture, "text", label, x=_LEFT - 8, y=f"{y + 4:.1f}", text_anchor="end", fill=FAINT)


def _round_steps(most: float) -> list[float]:
    power = 10 ** math.floor(math.log10(most / 2))
    step = next(power * factor for factor in (0.5, 1, 2, 5) if most / (power * factor) <= 7)
    return [step * count for count in range(int(most / step) + 1)]
