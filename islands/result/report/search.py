"""What the search did: a chart for each island, and the figures that say if it had converged."""

from typing import NamedTuple

from islands.drawing.charts import draw_scores
from islands.drawing.layout import Point
from islands.result.contents import Contents

_MOST_CHARTS, _MOST_DOTS, _SIZE = 12, 60, (340, 240)
_TIE = 0.01  # nats


class Search(NamedTuple):
    charts: list[str]
    islands: int  # 0 for a baseline
    at_best: int  # the islands that ended with the best score
    late_gain: float  # in the later half of the generations
    runner_up: float | None  # how far below the best the next local optimum is


def describe_search(result: Contents) -> Search:
    whole: list[Point] = [(row.generation, row.best_score) for row in result.history]
    if not result.trace:
        return Search([draw_scores({result.method: whole}, "step", size=_SIZE)], 0, 0, 0, None)
    lines: dict[int, list[Point]] = {}
    for row in result.trace:
        lines.setdefault(row.island, []).append((row.generation, row.best_score))
    whole = sorted(dict(whole).items())  # the best at each generation's end
    lowest = min([*(row.best_score for row in result.trace), *(o.score for o in result.optima)])
    charts = []
    for island, line in list(lines.items())[:_MOST_CHARTS]:
        dots = [(each.generation, each.score) for each in result.optima if each.island == island]
        both = {"all islands": whole, f"island {island}": line}
        charts.append(draw_scores(both, "generation", dots[:_MOST_DOTS], _SIZE, lowest))
    midway = max((s for g, s in whole if g <= result.generations / 2), default=whole[0][1])
    gaps = [gap for each in result.optima if (gap := result.score - each.score) > _TIE]
    at_best = sum(result.score - line[-1][1] <= _TIE for line in lines.values())
    return Search(charts, len(lines), at_best, result.score - midway, min(gaps, default=None))
