"""A dynamic network in summary, and its forecasts."""

from typing import NamedTuple

import numpy as np

from islands.drawing.charts import draw_forecast
from islands.drawing.graph import Diagram
from islands.networks.diagrams import summary_of
from islands.networks.forecasts import forecasts
from islands.result.contents import Contents, origin_of

_MOST_CHARTS, _MOST_SUBJECTS, _MOST_STEPS, _MOST_SERIES = 12, 20, 10, 200


class Series(NamedTuple):
    summary: Diagram
    total: int
    charts: list[str]
    subjects: int = 1  # that the charts average


def describe_series(result: Contents, diagram: Diagram) -> Series | None:
    """It has charts if the rows are at hand. They show none of those."""
    blend, table = result.network.blend, origin_of(result).table
    if not any(variable.lag for variable in blend.variables):
        return None
    count = sum(not variable.role for variable in blend.variables)
    series = Series(summary_of(diagram, blend.variables), count, [])
    if (
        not table
        or table.structure.subjects is None
        or table.structure.steps is None
        or count > _MOST_SERIES
    ):
        return series
    every = np.unique(table.structure.subjects)
    some = every[:: -(-len(every) // _MOST_SUBJECTS)]
    history = table.recounted(table.counts * np.isin(table.structure.subjects, some))
    steps = int(np.clip(len(table.counts) // len(every), 2, _MOST_STEPS))
    for index, each in forecasts(blend, history, steps, 0.9, 0, _MOST_CHARTS).items():
        variable, figures = blend.variables[index], each.mean(axis=1)
        title = str(variable.name)
        if not variable.has_mean:
            state = int(figures.mean(axis=0).argmax())
            title, figures = f"P({title}={variable.states[state]})", figures[:, [state] * 3]
        series.charts.append(draw_forecast(title, *figures.T.tolist()))
    return series._replace(subjects=len(some))
