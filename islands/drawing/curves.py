"""The smooth line of an arc, and where on it a number can be told from those of other arcs."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from islands.drawing.layout import Point

_NUMBER_SIZE = 28, 14  # pixels
_SHARES = np.linspace(0.08, 0.92, 22)[:, None]  # of a segment, at which it is looked at


def curve_through(points: list[Point]) -> str:
    """As an SVG path."""
    path = f"M{points[0][0]:.0f} {points[0][1]:.0f}"
    for _, *controls in _segments(points):
        path += "C" + " ".join(f"{number:.0f}" for point in controls for number in point)
    return path


def clear_places(routes: Sequence[list[Point]], numbered: Sequence[int]) -> Iterator[Point]:
    """For each of the `numbered` routes, a point of it that other lines and numbers keep off."""
    lines, taken = [_along(route) for route in routes] if numbered else [], np.empty((0, 2))
    for place in numbered:
        others = np.concatenate([np.empty((0, 2)), *lines[:place], *lines[place + 1 :]])
        own = lines[place][4:-6]  # clear of the boxes and of its head
        merit = 3 * _room(own, taken) + _room(own, others) - abs(np.linspace(-0.05, 0.05, len(own)))
        taken = np.vstack([taken, own[merit.argmax()]])
        yield tuple(taken[-1].tolist())


def _room(points: Any, obstacles: Any) -> Any:
    """Around each point, in sizes of a number, up to 1."""
    low, high = points.min(axis=0) - _NUMBER_SIZE, points.max(axis=0) + _NUMBER_SIZE
    near = obstacles[((low < obstacles) & (obstacles < high)).all(axis=1)]
    across, down = (abs(points[:, [axis]] - near[:, axis]) / _NUMBER_SIZE[axis] for axis in (0, 1))
    return np.maximum(across, down).min(axis=1, initial=1)


def _along(route: list[Point]) -> Any:
    weights = _SHARES ** np.arange(4) * (1 - _SHARES) ** np.arange(3, -1, -1) * [1, 3, 3, 1]
    return np.concatenate([weights @ segment for segment in _segments(route)])


def _segments(points: list[Point]) -> Iterator[list[Point]]:
    """Cubic Bézier curves: smooth together, and upright at the ends and wherever they turn back."""
    leans = [(x1 - x0) / (y1 - y0 or 1) for (x0, y0), (x1, y1) in pairwise(points)]
    inner = [
        min(a, b, math.copysign(0.8, a), key=abs) if a * b > 0 else 0 for a, b in pairwise(leans)
    ]
    for ((x0, y0), a), ((x1, y1), b) in pairwise(zip(points, [0, *inner, 0], strict=True)):
        pull = 0.45 * (y1 - y0)
        yield [(x0, y0), (x0 + a * pull, y0 + pull), (x1 - b * pull, y1 - pull), (x1, y1)]
