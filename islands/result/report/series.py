"""A dynamic network in summary, and its forecasts."""

from typing import NamedTuple

import numpy as np

from islands.drawing.charts import draw_lines
from islands.drawing.graph import Diagram
from islands.networks.diagrams import summary_of
from islands.networks.forecasts import pooled_forecasts
from islands.result.contents import Contents, origin_of
from islands.result.report.variables import baseline_state
from islands.tables import Floats, Variable

_MOST_CHARTS, _MOST_STEPS, _MOST_SERIES = 12, 10, 200


class Series(NamedTuple):
    summary: Diagram
    total: int
    charts: list[str]
    subjects: int = 1  # that the charts are of


def describe_series(result: Contents, diagram: Diagram) -> Series | None:
    """It has charts if the rows are at hand. They show none of those."""
    network, table = result.network.distribution, origin_of(result).table
    if not any(variable.lag for variable in network.variables):
        return None
    own = [index for index, variable in enumerate(network.variables) if not variable.role]
    series = Series(summary_of(diagram, network.variables), len(own), [])
    if not table or table.structure.subjects is None or len(own) > _MOST_SERIES:
        return series
    subjects = len(np.unique(table.structure.subjects))
    steps = int(np.clip(len(table.counts) // subjects, 2, _MOST_STEPS))
    found = pooled_forecasts(network, table, steps, 0.9, own[:_MOST_CHARTS])
    charts = [_chart(network.variables[index], each, subjects) for index, each in found.items()]
    return series._replace(charts=charts, subjects=subjects)


def _chart(variable: Variable, figures: Floats, subjects: int) -> str:
    title, ahead, band = str(variable.name), range(1, len(figures) + 1), figures[:, 1:].tolist()
    line = figures[:, 0]
    if not variable.has_mean:
        shares = figures.mean(axis=0)
        shares[baseline_state(variable, shares.tolist())] = -1
        state, band = int(shares.argmax()), []
        whose = "The share of subjects for whom" if subjects > 1 else "The chance that"
        title, line = f"{whose} {title} is {variable.states[state]}", figures[:, state]
    return draw_lines(title, "Steps ahead", ahead, {title: line.tolist()}, band, not band)
