"""The next steps of a dynamic network's series, by drawing many ways in which they may go on."""

from collections.abc import Iterator, Sequence

import numpy as np

from islands.networks.blend import Blend
from islands.networks.distribution import Distribution
from islands.tables import Codes, Floats, Table, Variable, gaps_in, to_normal_scale
from islands.tables.lags import by_series_and_lag

_PATHS, _CELLS_AT_ONCE = 2000, 1 << 24

# By variable: [steps, subjects, figures]. Those are a mean and the ends of its interval or, for
# labels, the chance of each state.
Forecasts = dict[int, Floats]


def forecasts(
    blend: Blend, history: Table, steps: int, level: float, seed: int, most: int | None = None
) -> Forecasts:
    """Of the `most` first series, from each subject's last row in a table that has its lags."""
    assert history.structure.subjects is not None
    variables, rng = history.variables, np.random.default_rng(seed)
    lasts = np.flatnonzero(np.diff(history.structure.subjects, append=-1))
    seen = np.add.reduceat(~gaps_in(history.codes), np.append(0, lasts[:-1] + 1), 1, int)
    shares = blend.weights or [1 / len(blend.members)] * len(blend.members)
    paths = rng.multinomial(_PATHS, shares)
    series = [index for index, variable in enumerate(variables) if not variable.role]
    found: dict[int, list[Floats]] = {index: [] for index in series[:most]}
    some = max(_CELLS_AT_ONCE // (_PATHS * len(variables)), 1)
    for part in (slice(start, start + some) for start in range(0, len(lasts), some)):
        last, counts = history.codes[:, lasts[part]], seen[:, part]
        walks = [
            _walk(member, last.repeat(count, axis=1), counts.repeat(count, axis=1), rng)
            for member, count in zip(blend.members, paths, strict=True)
            if count
        ]
        figures: dict[int, list[Floats]] = {index: [] for index in found}
        for _ in range(steps):
            drawn = [next(walk) for walk in walks]
            for index, own in figures.items():
                cells = np.hstack([each[index].reshape(len(lasts[part]), -1) for each in drawn])
                own.append(_figures(variables[index], cells, level))
        for index, own in figures.items():
            found[index].append(np.array(own))
    return {index: np.concatenate(parts, axis=1) for index, parts in found.items()}


def _figures(variable: Variable, cells: Floats, level: float) -> Floats:
    if not variable.has_mean:
        return np.array([(cells == state).mean(axis=1) for state in range(len(variable.states))]).T
    numbers = variable.as_numbers(variable.to_own(cells))
    ends = np.quantile(numbers, [(1 - level) / 2, (1 + level) / 2], axis=1, method="nearest")
    return np.array([numbers.mean(axis=1), *ends]).T


def _walk(
    network: Distribution, last: Codes, seen: Codes, rng: np.random.Generator
) -> Iterator[Floats]:
    """One step after another, on the normal scale. `seen` counts each variable's values so far."""
    variables = network.variables
    cells = to_normal_scale(variables, np.where(gaps_in(last), np.nan, last))
    at = by_series_and_lag(variables)
    network.draw_gaps(cells, rng)
    while True:
        cells, seen = _moved_on(variables, at, cells, seen), seen + 1
        network.draw_gaps(cells, rng)
        yield cells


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
