"""The next steps of a dynamic network's series, by drawing many ways in which they may go on."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from islands.networks.blend import Blend
from islands.networks.distribution import Distribution
from islands.tables import Codes, Floats, Table, Variable, gaps_in, to_normal_scale
from islands.tables.lags import by_series_and_lag

_PATHS, _CELLS_AT_ONCE = 2000, 1 << 24
_LEAST_PATHS = 20  # for each subject of many, among which a plan must choose

# By variable: [steps, subjects, figures]. Those are a mean and the ends of its interval or, for
# labels, the chance of each state.
Forecasts = dict[int, Floats]


def planned_steps(history: Table) -> tuple[int, list[int]]:
    """How many of each subject's last rows are a plan, and the series that those lack.

    A plan lacks some series for every subject, and for longer than any of its earlier gaps did.
    """
    assert history.structure.subjects is not None
    subjects, places = history.structure.subjects, np.arange(len(history.counts))
    lasts, firsts = (
        np.flatnonzero(np.diff(subjects, append=-1)),
        np.searchsorted(subjects, subjects),
    )
    lengths = {}
    for index in (index for index, variable in enumerate(history.variables) if not variable.role):
        gaps = gaps_in(history.codes[index])
        runs = places - np.maximum.accumulate(np.where(gaps, firsts - 1, places))
        ended = runs[:-1][(runs[1:] == 0) & (np.diff(subjects) == 0)]
        is_seen = (runs[lasts] <= lasts - firsts[lasts]).all()
        if is_seen and runs[lasts].min() > ended.max(initial=0):
            lengths[index] = int(runs[lasts].min())
    return max(lengths.values(), default=0), sorted(lengths)


def forecasts(
    blend: Blend,
    history: Table,
    steps: int,
    level: float,
    seed: int,
    planned: int = 0,
) -> Forecasts:
    """From a table that has its lags. Each subject goes on from its last row before the `planned`
    ones, and what those hold is taken as known.
    """
    variables, rng = history.variables, np.random.default_rng(seed)
    ends, seen = _last_rows(history, planned)
    shares = blend.weights or [1 / len(blend.members)] * len(blend.members)
    paths = rng.multinomial(_PATHS, shares)
    series = [index for index, variable in enumerate(variables) if not variable.role]
    found: dict[int, list[Floats]] = {index: [] for index in series}
    some = max(_CELLS_AT_ONCE // (_PATHS * len(variables)), 1)
    for part in (slice(start, start + some) for start in range(0, len(ends), some)):
        rows = [history.codes[:, ends[part] - back] for back in range(planned, -1, -1)]
        walks = [
            _walk(member, rows, seen[:, part], count, rng)
            for member, count in zip(blend.members, paths, strict=True)
            if count
        ]
        figures: dict[int, list[Floats]] = {index: [] for index in found}
        for _ in range(steps):
            drawn = [next(walk) for walk in walks]
            for index, own in figures.items():
                cells = np.hstack([each[index].reshape(len(ends[part]), -1) for each in drawn])
                own.append(_figures(variables[index], cells, level))
        for index, own in figures.items():
            found[index].append(np.array(own))
    return {index: np.concatenate(parts, axis=1) for index, parts in found.items()}


def pooled_forecasts(
    network: Distribution, history: Table, steps: int, level: float, series: Sequence[int]
) -> dict[int, Floats]:
    """[steps, figures] of all the subjects together, so most of them are in an interval."""
    planned = planned_steps(history)[0]
    ends, seen = _last_rows(history, planned)
    rows = [history.codes[:, ends - back] for back in range(planned, -1, -1)]
    paths = max(_PATHS // len(ends), min(_LEAST_PATHS, _CELLS_AT_ONCE // seen.size), 1)
    walk = _walk(network, rows, seen, paths, np.random.default_rng(0))
    found: dict[int, list[Floats]] = {index: [] for index in series}
    for cells in islice(walk, steps):
        for index, own in found.items():
            own.append(_figures(history.variables[index], cells[[index]], level)[0])
    return {index: np.array(own) for index, own in found.items()}


def _last_rows(history: Table, planned: int) -> tuple[Codes, Codes]:
    """Each subject's, and [variables, subjects]: how many values it had before its plan."""
    assert history.structure.subjects is not None
    ends = np.flatnonzero(np.diff(history.structure.subjects, append=-1))
    known = np.pad(~gaps_in(history.codes), ((0, 0), (1, 0))).cumsum(axis=1)
    return ends, known[:, ends + 1 - planned] - known[:, np.append(0, ends[:-1] + 1)]


def _figures(variable: Variable, cells: Floats, level: float) -> Floats:
    if not variable.has_mean:
        return np.array([(cells == state).mean(axis=1) for state in range(len(variable.states))]).T
    numbers = variable.as_numbers(variable.to_own(cells))
    ends = np.quantile(numbers, [(1 - level) / 2, (1 + level) / 2], axis=1, method="nearest")
    return np.array([numbers.mean(axis=1), *ends]).T


def _walk(
    network: Distribution, rows: Sequence[Codes], seen: Codes, paths: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """One step after another, on the normal scale, with so many paths for each subject.

    The first of the `rows` is the last that happened, and the others are planned. `seen` counts
    each variable's values so far.
    """
    variables, at = network.variables, by_series_and_lag(network.variables)
    cells, *plans = (
        to_normal_scale(variables, np.where(gaps_in(row), np.nan, row)) for row in rows
    )
    cells, seen = cells.repeat(paths, axis=1), seen.repeat(paths, axis=1)
    network.draw_gaps(cells, rng)
    while True:
        cells, seen = _moved_on(variables, at, cells, seen), seen + 1
        if plans:
            cells = _given_a_plan(network, cells, plans.pop(0).repeat(paths, axis=1), paths, rng)
        network.draw_gaps(cells, rng)
        yield cells


def _given_a_plan(
    network: Distribution, cells: Floats, plan: Floats, paths: int, rng: np.random.Generator
) -> Floats:
    """The step's other series, given the planned ones, whichever way their arcs point.

    Paths are drawn again by how well they suit the plan, as in a particle filter.
    """
    is_planned = np.isnan(cells) & ~np.isnan(plan)
    cells = np.where(is_planned, plan, cells)
    network.draw_gaps(cells, rng)
    logs = np.zeros(cells.shape[1])
    for index in np.flatnonzero(is_planned.any(axis=1)).tolist():
        parents = [network.variables[parent] for parent in network.parents[index]]
        if not all(parent.role for parent in parents):  # a plan says nothing of the past
            logs += np.where(is_planned[index], network.log_density(index, cells), 0)
    by_subject = np.nan_to_num(logs).reshape(-1, paths)
    shares = np.exp(by_subject - by_subject.max(axis=1, keepdims=True)).cumsum(axis=1)
    shares = shares / shares[:, -1:] + np.arange(len(shares))[:, None]
    return cells[:, np.searchsorted(shares.ravel(), (np.arange(logs.size) + 0.5) / paths)]


def _moved_on(
    variables: Sequence[Variable], at: dict[tuple[str, int], int], cells: Floats, seen: Codes
) -> Floats:
    """The present becomes the first lag, and is itself unknown."""
    later = cells.copy()
    for index, variable in enumerate(variables):
        if variable.role == "clock":
            later[index] += 1
        elif variable.drift:
            later[index] = variable.to_normal(variable.to_own(cells[index]) + variable.drift)
        elif variable.role == "mean":
            own, mean = at[variable.series, 0], variable.to_own(cells[index])
            value = variables[own].as_numbers(variables[own].to_own(cells[own]))
            later[index] = variable.to_normal(mean + (value - mean) / seen[own].clip(1))
        elif variable.series:
            later[index] = cells[at[variable.series, variable.lag - 1]] if variable.lag else np.nan
    return later
