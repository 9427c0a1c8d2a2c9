"""What the search did: a chart, and the figures that say if it had converged."""

from itertools import chain
from typing import NamedTuple

from islands.drawing.charts import draw_scores
from islands.drawing.layout import Point
from islands.result.contents import Contents

_MOST_LINES, _MOST_DOTS, _SIZE = 32, 300, (440, 300)
_TIE = 0.01  # nats


class Search(NamedTuple):
    chart: str
    islands: int  # 0 for a baseline
    at_best: int  # the islands that ended with the best score
    late_gain: float  # in the later half of the generations
    runner_up: float | None  # how far below the best the next local optimum is
    lines: int = 0  # the islands in the chart
    dots: int = 0  # and the optima


def describe_search(result: Contents) -> Search:
    whole: list[Point] = [(row.generation, row.best_score) for row in result.history]
    if not result.trace:
        return Search(draw_scores({result.method: whole}, "step", size=_SIZE), 0, 0, 0, None)
    lines: dict[int, list[Point]] = {}
    for row in result.trace:
        lines.setdefault(row.island, []).append((row.generation, row.best_score))
    whole = sorted(dict(whole).items())  # the best at each generation's end
    dots = [(each.generation, each.score) for each in result.optima[:_MOST_DOTS]]
    behind = list(lines.values())[:_MOST_LINES]
    is_flat = all(result.score - y <= _TIE for _, y in chain(whole, dots, *behind))
    best = {"the best so far": whole}
    chart = "" if is_flat else draw_scores(best, "generation", dots, _SIZE, behind, True)
    midway = max((s for g, s in whole if g <= result.generations / 2), default=whole[0][1])
    gaps = [gap for each in result.optima if (gap := result.score - each.score) > _TIE]
    at_best = sum(result.score - line[-1][1] <= _TIE for line in lines.values())
    return Search(
        chart,
        len(lines),
        at_best,
        result.score - midway,
        min(gaps, default=None),
        len(behind),
        len(dots),
    )
