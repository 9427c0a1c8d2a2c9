"""Where arcs meet boxes. Ends that met in one place would hide each other's marks."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from islands.drawing.labels import Box
from islands.drawing.layout import Point, apart
from islands.graphs.arcs import Arc

_PITCH, _CORNER, _WIDEST = 11, 4, 110  # pixels: between ends, clear at a corner, and of a box


def widened(boxes: Sequence[Box], arcs: Sequence[Arc]) -> list[Box]:
    """With room for the arcs that enter each, and for those that leave it."""
    most = Counter(parent for parent, _ in arcs) | Counter(child for _, child in arcs)
    needed = (min(_PITCH * most[index] + 2 * _CORNER, _WIDEST) for index in range(len(boxes)))
    return [box._replace(width=max(box.width, x)) for box, x in zip(boxes, needed, strict=True)]


def between_boxes(
    routes: Sequence[list[Point]], arcs: Sequence[Arc], boxes: Sequence[Box], spread: bool
) -> list[list[Point]]:
    """From centres to edges. An arc meets a box on the side that it comes from."""
    sides = defaultdict[tuple[int, float], list[tuple[float, int, int]]](list)
    for number, (route, (parent, child)) in enumerate(zip(routes, arcs, strict=True)):
        down = math.copysign(1, route[-1][1] - route[0][1])
        sides[parent, down].append((route[1][0] - route[0][0], number, 0))
        sides[child, -down].append((route[-2][0] - route[-1][0], number, -1))
    moved = [route.copy() for route in routes]
    for (variable, side), ends in sides.items():
        box, ends = boxes[variable], sorted(ends)
        room = box.width - 2 * _CORNER
        asides = [(room / 2 - _CORNER) * math.tanh(toward / 200) for toward, _, _ in ends]
        if spread and len(ends) > 1:
            asides = apart(asides, [min(_PITCH, room / len(ends))] * len(ends), room)
        for aside, (_, number, end) in zip(asides, ends, strict=True):
            x, y = routes[number][end]
            moved[number][end] = x + aside, y + side * box.height / 2
    return moved
