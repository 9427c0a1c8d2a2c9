"""Where each variable and arc goes: in layers, parents above their children."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from islands.drawing.layers import (
    Layers,
    Node,
    depths_by_tier,
    depths_of,
    downward,
    in_shorter_rows,
    make_layers,
)
from islands.graphs.arcs import Arc

Point = tuple[float, float]  # in columns and rows, from the top left
_MOST_ROUTED_ARCS = 250  # past this, arcs run straight and wide layers are folded
_WIDEST_TIER = 24  # variables in a layer; past this too
FOLD = 0.55  # the rows of a folded layer are so close
_LEAST_COLUMNS, _STAGGER = 12, 0.382  # of a folded picture; this share never repeats soon
_BEND_WIDTH, _NARROW_BEND_WIDTH = 0.3, 0.08  # of a column
_FOR_BOXES = 0.85  # the share of a narrow page's width. Arcs pass through the rest
_SQUEEZE = 0.97  # a pull to the middle, since lining parents up with children wastes width
_SETTLING_SWEEPS = 6
_SHAPE = 0.75  # columns per row, for a whole picture that suits a screen


class Layout(NamedTuple):
    places: dict[int, Point]
    bends: dict[Arc, list[Point]]  # where an arc crosses the layers between its ends
    folded: bool = False
    bands: Mapping[str, Point] = {}  # the first and last row of each tier

    def size(self) -> Point:
        bends = ((x - 0.4, y) for some in self.bends.values() for x, y in some)  # they are narrow
        points = [*self.places.values(), *bends]
        return max(x for x, _ in points) + 1, max(y for _, y in points) + 1


def lay_out(
    variables: int,
    arcs: Sequence[Arc],
    tiers: Mapping[str, Sequence[int]] = {},
    columns: float = math.inf,
) -> Layout:
    """For a narrow page, it keeps within so many `columns` as far as its arcs leave room."""
    arcs, routed = downward(arcs), len(arcs) <= _MOST_ROUTED_ARCS
    if any(tiers.values()):
        return _in_bands(variables, arcs, tiers, routed, columns)
    parts = [_laid(part, depths_of(part), routed, columns) for part in _connected(arcs)]
    parts.sort(key=lambda part: (-len(part.places), min(part.places)))
    joined = {variable for arc in arcs for variable in arc}
    alone = [Layout({v: (0, 0)}, {}) for v in range(variables) if v not in joined]
    return _shelved(parts + alone, columns)


def _in_bands(
    variables: int,
    arcs: list[Arc],
    tiers: Mapping[str, Sequence[int]],
    routed: bool,
    columns: float,
) -> Layout:
    named = {**tiers, "No tier": sorted(set(range(variables)).difference(*tiers.values()))}
    depths = depths_by_tier(arcs, named.values())
    routed &= max(Counter(depths.values()).values()) <= _WIDEST_TIER or columns < math.inf
    arcs = [arc if depths[arc[0]] < depths[arc[1]] else arc[::-1] for arc in arcs]
    layout = _laid(arcs, depths, routed, columns)
    rows = {name: [layout.places[variable][1] for variable in tier] for name, tier in named.items()}
    return layout._replace(bands={name: (min(ys), max(ys)) for name, ys in rows.items() if ys})


def _laid(arcs: Sequence[Arc], depths: dict[int, int], routed: bool, columns: float) -> Layout:
    if not routed:
        return _folded(make_layers(arcs, depths, with_bends=False))
    if columns == math.inf:
        return _placed(make_layers(arcs, depths, with_bends=True), _BEND_WIDTH, columns)
    depths = in_shorter_rows(arcs, depths, max(int(_FOR_BOXES * columns), 1))
    layers = make_layers(arcs, depths, with_bends=True, swapping=False)
    return _placed(layers, _NARROW_BEND_WIDTH, columns)


def _connected(arcs: Sequence[Arc]) -> list[list[Arc]]:
    part_of = {variable: [variable] for arc in arcs for variable in arc}
    for arc in arcs:
        small, large = sorted((part_of[variable] for variable in arc), key=len)
        if small is not large:
            large += small
            part_of.update(dict.fromkeys(small, large))
    parts: dict[int, list[Arc]] = {}
    for arc in sorted(arcs):
        parts.setdefault(part_of[arc[0]][0], []).append(arc)
    return list(parts.values())


def _placed(layers: Layers, bend_width: float, columns: float) -> Layout:
    """Draw each node towards those that it is joined to, as far as its row has room."""

    def placed(row: list[Node], wanted: Sequence[float]) -> dict[Node, float]:
        widths = [bend_width if isinstance(node, tuple) else 1 for node in row]
        return dict(zip(row, apart(wanted, widths, columns), strict=True))

    xs: dict[Node, float] = {}
    for row in layers.rows:
        xs |= placed(row, [0] * len(row))
    for row in (layers.rows + layers.rows[::-1]) * _SETTLING_SWEEPS:
        pulls = [fmean(xs[m] for m in layers.above[n] + layers.below[n] or [n]) for n in row]
        xs |= placed(row, [_SQUEEZE * x for x in pulls])
    spare = (1 - bend_width) / 2  # beside a bend, which is narrower than a column
    left = min(x + spare if isinstance(node, tuple) else x for node, x in xs.items())
    layout = Layout({}, {})
    for y, row in enumerate(layers.rows):
        for node in row:
            if isinstance(node, tuple):
                layout.bends.setdefault(node[0], []).append((xs[node] - left, y))
            else:
                layout.places[node] = xs[node] - left, y
    return layout


def apart(wanted: Sequence[float], widths: Sequence[float], room: float) -> list[float]:
    """Near the wanted places, but in order, without overlap, and within a `room` around 0."""
    ends = np.cumsum(widths)
    packed = ends - np.divide(widths, 2)
    slack = np.array(wanted) - packed
    pushed = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    half = max(room, ends[-1]) / 2
    places: list[float] = (packed + pushed.clip(-half, half - ends[-1])).tolist()
    return places


def _folded(layers: Layers) -> Layout:
    """Wrap each wide layer onto as many rows as it needs, keeping its order.

    Narrow ones are staggered, or the straight arcs between them would all lie on one line.
    """
    columns = max(math.ceil(_SHAPE * math.sqrt(sum(map(len, layers.rows)))), _LEAST_COLUMNS)
    places, row = {}, 0.0
    for depth, nodes in enumerate(layers.rows):
        layer = [node for node in nodes if not isinstance(node, tuple)]
        rows = math.ceil(len(layer) / columns)
        step = columns / math.ceil(len(layer) / rows)
        aside = (step - 1) * (depth * _STAGGER % 1)
        for index, variable in enumerate(layer):
            places[variable] = index // rows * step + aside, row + FOLD * (index % rows)
        row += FOLD * rows + (0.2 if len(layer) <= 3 else 0.45 if rows == 1 else 1.0)
    return Layout(places, {}, folded=True)


def _shelved(parts: list[Layout], columns: float) -> Layout:
    sizes = [part.size() for part in parts]
    pleasing = max(_SHAPE * math.sqrt(sum(w * h for w, h in sizes)), 4)
    width = max(*(w for w, _ in sizes), pleasing if columns == math.inf else columns)
    whole, left, top, height = Layout({}, {}, any(part.folded for part in parts)), 0.0, 0.0, 0.0
    for part, (w, h) in zip(parts, sizes, strict=True):
        if left + w > width:
            left, top, height = 0, top + height, 0
        whole.places.update({v: (x + left, y + top) for v, (x, y) in part.places.items()})
        whole.bends.update({a: [(x + left, y + top) for x, y in b] for a, b in part.bends.items()})
        left, height = left + w, max(height, h)
    return whole
