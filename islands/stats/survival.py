"""Times to an event, of which some are censored: the event had not come when follow-up ended."""

from typing import NamedTuple

import numpy as np

from islands.stats.arrays import TINY, Codes, Floats

_MOST_TIMES = 400  # to which the times are rounded, which moves a mean by under 0.1%
_NEWTON_STEPS = 25  # of Cox's regression, which settles in under ten
_RIDGE = 1.0  # a normal prior of variance 1 on the log hazard ratio of each standardised column
_LEAST_FOLLOWED = 0.05  # the chance of being uncensored that weights stop at, to bound their noise


class PseudoObservations(NamedTuple):
    """[rows] each. They have the mean that the figures would, had no time been censored."""

    time: Floats  # without the event, up to the horizon
    event: Floats  # whether it came by then


class _Hazards(NamedTuple):
    baseline: Floats  # [strata, times]: the log of the chance to get through each
    relative: Floats  # [rows]: the hazard ratio


def pseudo_observations(
    times: Floats, events: Codes, horizon: float, columns: Floats, strata: Codes, mass: Floats
) -> PseudoObservations:
    """By the doubly robust transformation of Rubin and van der Laan (2007).

    The event and the censoring each get a Cox model on the standardised `columns`, with a baseline
    for each stratum. It is enough that either is right. Without columns, a stratum's means are
    those of its Kaplan-Meier curve (Andersen and Pohar Perme 2010).
    """
    grid = np.unique(times[times <= horizon])
    if len(grid) > _MOST_TIMES:
        grid = np.unique(np.quantile(times[times <= horizon], np.linspace(0, 1, _MOST_TIMES)))
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, times)
    ends = np.where(times > horizon, len(grid), nearest)
    came, lost = events & (times <= horizon), ~events & (times < horizon)
    of_event = _cox(ends, came, columns, strata, mass, len(grid))
    # An event comes before a censoring at the same time.
    of_censoring = _cox(ends - came, lost, columns, strata, mass, len(grid))
    followed = np.cumsum(of_censoring.baseline, axis=1) - of_censoring.baseline

    # From the horizon back: what is expected of a row that has got through each time.
    expected = np.array([np.full(len(times), horizon), np.zeros(len(times))])
    corrections = np.zeros_like(expected)
    for at in reversed(range(len(grid))):
        hazard = -np.expm1(of_event.baseline[strata, at] * of_event.relative)
        uncensored = np.exp(followed[strata, at] * of_censoring.relative).clip(_LEAST_FOLLOWED)
        surprise = (came & (ends == at)) - hazard * (ends >= at)
        change = np.array([[grid[at]], [1.0]]) - expected
        corrections += surprise / uncensored * change
        expected += hazard * change
    return PseudoObservations(*(expected + corrections))


def _cox(
    ends: Codes, came: Codes, columns: Floats, strata: Codes, mass: Floats, count: int
) -> _Hazards:
    """Cox's regression with Breslow's ties. A row is at risk up to the time numbered by `ends`."""
    shape = int(strata.max()) + 1, count + 2
    cells = np.ravel_multi_index((strata, ends + 1), shape)

    def at_each_time(values: Floats) -> Floats:
        return np.asarray(np.bincount(cells, values, shape[0] * shape[1]), float).reshape(shape)

    def at_risk(values: Floats) -> Floats:
        return at_each_time(values)[:, ::-1].cumsum(axis=1)[:, ::-1]

    slopes, events = np.zeros(len(columns)), at_each_time(mass * came)
    for _ in range(_NEWTON_STEPS if len(columns) else 0):
        risks = mass * np.exp(slopes @ columns)
        totals = at_risk(risks).clip(TINY)
        expected = risks * (events / totals).cumsum(axis=1).ravel()[cells]
        means = np.array([(at_risk(risks * column) / totals).ravel() for column in columns])
        information = (columns * expected) @ columns.T - (means * events.ravel()) @ means.T
        gradient = columns @ (mass * came - expected) - _RIDGE * slopes
        step = np.linalg.solve(information + _RIDGE * np.eye(len(slopes)), gradient)
        slopes += step / max(abs(step).max(), 1)
        if abs(step).max() < 1e-6:
            break
    relative = np.exp(slopes @ columns)
    # At the mean hazard ratio of those at risk, the chance of the event is the share that had it.
    totals = at_risk(mass).clip(TINY)
    through = np.log((1 - events / totals).clip(TINY))
    return _Hazards((through * totals / at_risk(mass * relative).clip(TINY))[:, 1:-1], relative)
