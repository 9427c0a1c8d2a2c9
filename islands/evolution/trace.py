"""Every island's best score, now and then. It is thinned, so a long run costs no more to keep."""

from collections.abc import Iterable, Iterator

from islands.search.progress import HistoryRow

Point = tuple[int, float, list[float]]  # a generation, its seconds, and each island's best
_MOST_ROWS, _LEAST_POINTS, _MOST_WITHIN = 2000, 20, 10


class Trace:
    def __init__(self, points: Iterable[Point] = (), every: int = 1) -> None:
        self.points, self.every = list(points), every  # `every` counts epochs

    def extend(self, epoch: int, end: Point, gains: list[HistoryRow]) -> None:
        if self.every == 1 and self.points:
            self.points += _within(self.points[-1], end, gains)
        if epoch % self.every == 0:
            self.points.append(end)
        if len(self.points) > max(_MOST_ROWS // len(end[2]), _LEAST_POINTS):
            self.points, self.every = self.points[::2], 2 * self.every

    def rows(self, last: Point) -> list[HistoryRow]:
        by_generation = {point[0]: point[1:] for point in (*self.points, last)}
        return [
            HistoryRow(generation, seconds, score, island)
            for generation, (seconds, scores) in by_generation.items()
            for island, score in enumerate(scores)
        ]


def _within(start: Point, end: Point, gains: list[HistoryRow]) -> Iterator[Point]:
    """The first generations of an epoch in which an island gained. Their seconds are estimates."""
    (first, began, scores), (last, ended, _) = start, end
    moments = {gain.generation for gain in gains if first < gain.generation < last}
    for now in sorted(moments)[:_MOST_WITHIN]:
        scores = list(scores)
        for gain in gains:
            if gain.generation <= now:
                scores[gain.island] = max(scores[gain.island], gain.best_score)
        yield now, began + (ended - began) * (now - first) / (last - first), scores
