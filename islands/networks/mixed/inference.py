"""The density of each row's observed cells, and what follows from them for a target."""

from collections.abc import Sequence

import numpy as np

from islands.deadlines import give_up_if_overdue
from islands.networks.distribution import Codes, Floats
from islands.networks.groups import Group, by_pattern, hidden_groups, not_barren
from islands.networks.inferred import Inferred
from islands.networks.mixed.belief import Belief
from islands.networks.mixed.distribution import MixedDistribution, to_normal_scale
from islands.networks.mixture import Mixture

_MOST_PARTICLES, _LEAST_PARTICLES = 200_000, 1000  # for a row; a large batch lowers the first
_ALL_PARTICLES = 4_000_000
_CELLS_AT_ONCE = 1 << 23


def infer_mixed(
    network: MixedDistribution, cells: Floats, target: int | None, seed: int, relative: bool = False
) -> Inferred:
    """As `inference.infer`. A continuous target gets one row of logs, and a mixture."""
    values, rows = to_normal_scale(network.variables, cells), cells.shape[1]
    families: Sequence[int] = network.order
    if relative and network.all_possible:
        groups = hidden_groups(network, families, np.isnan(values), target)
        families = next(group.families for group in groups if target in group.hidden)
    states = 0 if target is None else len(network.variables[target].states)
    solver, mixture = _Solver(network, rows * (states or 1), seed), None
    if target is None or not states:
        total, mixture = solver.solve(families, values, target)
        logs = total[None]
    else:
        logs, known = np.empty((states, rows)), values[target]
        values = values.copy()
        for state in range(len(logs)):
            values[target] = state
            allowed = np.isnan(known) | (known == state)
            logs[state] = np.where(allowed, solver.solve(families, values, None)[0], -np.inf)
    for variable, column in zip(network.variables, cells, strict=True):
        if variable.curve:  # a density per unit of the user's own
            logs += np.where(np.isnan(column), 0, variable.curve.log_slope(column))
    return Inferred(logs, solver.exact, mixture)


def normal_marginals(
    network: MixedDistribution, row: Floats, targets: Sequence[int]
) -> list[Inferred]:
    """For each target in one pass, where all variables are continuous, on their normal scale."""
    values = to_normal_scale(network.variables, row)
    families = not_barren(network, network.order, unseen := np.isnan(row[:, 0]), targets)
    hidden = {variable for variable in families if unseen[variable]}
    belief = Belief(network, values, hidden, 1, np.random.default_rng(0))  # it draws nothing
    for variable in families:
        belief.take_in(variable)
    logs = belief.log_evidence[None]
    mixtures = (belief.mixture(t) if t in hidden else _certain(values[t]) for t in targets)
    return [Inferred(logs, True, mixture) for mixture in mixtures]


def _certain(values: Floats) -> Mixture:
    ones = np.ones(len(values))
    return Mixture(np.arange(len(values)), ones, values, 0 * ones)


class _Solver:
    def __init__(self, network: MixedDistribution, rows: int, seed: int) -> None:
        self.exact = True
        self._network, self._rng = network, np.random.default_rng(seed)
        self._most = min(max(_ALL_PARTICLES // rows, _LEAST_PARTICLES), _MOST_PARTICLES)

    def solve(
        self, families: Sequence[int], values: Floats, target: int | None
    ) -> tuple[Floats, Mixture | None]:
        """The target, if there is one, is continuous."""
        total, mixture, gaps = np.zeros(values.shape[1]), None, np.isnan(values)
        if target is not None and not gaps[target].any():
            mixture, target = _certain(values[target]), None
        for group in hidden_groups(self._network, families, gaps, target):
            if not group.hidden:
                total += self._network.log_density(group.families[0], values)
                continue
            own_target, parts = target if target in group.hidden else None, []
            patterns = by_pattern(gaps[sorted(group.hidden)])
            for rows in patterns if len(patterns) > 1 else self._batches(group, len(total)):
                if len(patterns) > 1:
                    logs, part = self.solve(group.families, values[:, rows], own_target)
                else:
                    logs, part = self._believe(group, values[:, rows], own_target)
                total[rows] += logs
                parts += [part._replace(rows=rows[part.rows])] if part else []
            mixture = Mixture.joined(parts) if parts else mixture
        return total, mixture

    def _batches(self, group: Group, rows: int) -> list[Codes]:
        variables = self._network.variables
        normal = all(variables[family].continuous for family in group.families)
        size = max(_CELLS_AT_ONCE // len(group.hidden) // (1 if normal else self._most), 1)
        return np.split(np.arange(rows), range(size, rows, size))

    def _believe(
        self, group: Group, values: Floats, target: int | None
    ) -> tuple[Floats, Mixture | None]:
        most = min(self._most, max(_CELLS_AT_ONCE // len(group.hidden), _LEAST_PARTICLES))
        belief = Belief(self._network, values, group.hidden, most, self._rng)
        for variable in self._in_turn(group):
            give_up_if_overdue()
            belief.take_in(variable)
        self.exact &= belief.exact
        return belief.log_evidence, None if target is None else belief.mixture(target)

    def _in_turn(self, group: Group) -> list[int]:
        """Discrete variables wait if they can, so that any draws follow all the normal evidence."""
        variables, parents = self._network.variables, self._network.parents
        early = {family for family in group.families if variables[family].continuous}
        for family in reversed(group.families):
            if family in early:
                early |= group.hidden.intersection(parents[family])
        for family in set(group.families) - group.hidden:
            needed = group.hidden.intersection(parents[family])
            if needed <= early and not any(variables[parent].continuous for parent in needed):
                early.add(family)
        return sorted(group.families, key=lambda family: family not in early)
