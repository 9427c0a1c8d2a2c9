"""Where each variable and arc goes: in layers, parents above their children."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import fast_sugiyama
import numpy as np

from islands.graphs.arcs import Arc

Point = tuple[float, float]  # in columns and rows, from the top left
_MOST_ROUTED_ARCS = 250  # past this, arcs run straight and wide layers are folded
_BEND_WIDTH = 0.3  # of a column
_SQUEEZE = 0.55
_SHAPE = 0.75  # columns per row, for a whole picture that suits a screen


class Layout(NamedTuple):
    places: dict[int, Point]
    bends: dict[Arc, list[Point]]  # where an arc crosses the layers between its ends

    def size(self) -> Point:
        points = [*self.places.values(), *(point for some in self.bends.values() for point in some)]
        return max(x for x, _ in points) + 1, max(y for _, y in points) + 1


def lay_out(variables: int, arcs: Sequence[Arc]) -> Layout:
    """The arcs must have no cycle."""
    routed = len(arcs) <= _MOST_ROUTED_ARCS
    options: dict[str, Any] = (
        {"dummy_size": _BEND_WIDTH} if routed else {"ranking_type": "up", "transpose": False}
    )
    edges = [(str(parent), str(child)) for parent, child in arcs]
    found = (
        fast_sugiyama.from_edges(edges, vertex_spacing=1, dummy_vertices=routed, **options)
        if arcs
        else []
    )
    parts = [_part(points, list(links or [])) for points, _, _, links in found]
    parts = parts if routed else [_folded(part) for part in parts]
    parts.sort(key=lambda part: (-len(part.places), min(part.places)))
    joined = {variable for arc in arcs for variable in arc}
    return _shelved(parts + [Layout({v: (0, 0)}, {}) for v in range(variables) if v not in joined])


def _part(
    points: Sequence[tuple[int | str, Point]], links: list[tuple[int | str, int | str]]
) -> Layout:
    """Lay out one connected part. Within it, variables are named by text and bends by numbers."""
    squeezed = _squeezed(points)
    left, top = min(x for x, _ in squeezed.values()), max(y for _, y in squeezed.values())
    at = {name: (x - left, top - y) for name, (x, y) in squeezed.items()}
    onward, bends = dict(links), {}
    for parent, step in links:
        if isinstance(parent, str):
            path = []
            while not isinstance(step, str):
                path.append(at[step])
                step = onward[step]
            bends[int(parent), int(step)] = path
    return Layout({int(name): point for name, point in at.items() if isinstance(name, str)}, bends)


def _squeezed(points: Sequence[tuple[int | str, Point]]) -> dict[int | str, Point]:
    """Narrow the layers where there is room, since lining parents up with children wastes width."""
    squeezed: dict[int | str, Point] = {}
    for y, members in groupby(sorted(points, key=lambda p: p[1][::-1]), key=lambda p: p[1][1]):
        layer = dict(members)
        widths = np.array([1 if isinstance(name, str) else _BEND_WIDTH for name in layer])
        packed = widths.cumsum() - widths / 2
        slack = _SQUEEZE * np.array([x for x, _ in layer.values()]) - packed
        pushed = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
        squeezed |= {name: (x, y) for name, x in zip(layer, packed + pushed / 2, strict=True)}
    return squeezed


def _folded(part: Layout) -> Layout:
    """Wrap each wide layer onto as many rows as it needs, keeping its order."""
    columns, places, row = math.ceil(_SHAPE * math.sqrt(len(part.places))), {}, 0.0
    by_layer = sorted(part.places, key=lambda variable: part.places[variable][::-1])
    for _, members in groupby(by_layer, key=lambda variable: part.places[variable][1]):
        layer = list(members)
        rows = math.ceil(len(layer) / columns)
        step = columns / math.ceil(len(layer) / rows)
        for index, variable in enumerate(layer):
            places[variable] = (index // rows + 0.5) * step - 0.5, row + 0.55 * (index % rows)
        row += 0.55 * rows + (0.45 if rows == 1 else 1.0)
    return Layout(places, {})


def _shelved(parts: list[Layout]) -> Layout:
    sizes = [part.size() for part in parts]
    width = max(*(w for w, _ in sizes), _SHAPE * math.sqrt(sum(w * h for w, h in sizes)), 4)
    whole, left, top, height = Layout({}, {}), 0.0, 0.0, 0.0
    for part, (w, h) in zip(parts, sizes, strict=True):
        if left + w > width:
            left, top, height = 0, top + height - 0.3, 0
        whole.places.update({v: (x + left, y + top) for v, (x, y) in part.places.items()})
        whole.bends.update({a: [(x + left, y + top) for x, y in b] for a, b in part.bends.items()})
        left, height = left + w, max(height, h)
    return whole
