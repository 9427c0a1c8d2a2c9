"""For many rows: the density of what each has, and what follows from that for one target.

The hidden variables fall into groups, and each group gets the cheapest method that suits it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from islands.deadlines import give_up_if_overdue
from islands.networks.distribution import Distribution
from islands.networks.inference import particles
from islands.networks.inference.elimination import (
    MOST_STEP_CELLS,
    Factor,
    Plan,
    eliminate,
    family_factor,
    plan_elimination,
)
from islands.networks.inference.groups import Group, by_pattern, hidden_groups
from islands.networks.inference.mixture import Mixture
from islands.networks.logs import log_sum
from islands.tables import GAP, Codes, Floats, gaps_in

# A large batch of rows shares these, so each row gets less, down to a floor.
_ALL_CELLS, _LEAST_CELLS = 1 << 31, 1 << 16  # in one step of elimination
_ALL_SAMPLES, _LEAST_SAMPLES = 200_000, 2000
_ALL_PARTICLES = 1_000_000
_CHUNK_CELLS = 1 << 19
_CELLS_PER_CALL = 5000  # what handling one family costs in Python

Solved = tuple[Floats, Mixture | None]  # as in `Inferred`


class Solver:
    def __init__(self, distribution: Distribution, rows: int, states: int, seed: int) -> None:
        """`states` is the number of the target's."""
        self.exact = True
        self._distribution, self._rng = distribution, np.random.default_rng(seed)
        self._most_cells = min(max(_ALL_CELLS // rows, _LEAST_CELLS), MOST_STEP_CELLS)
        self._samples = max(_ALL_SAMPLES // rows, _LEAST_SAMPLES)
        each = max(_ALL_PARTICLES // rows // states, particles.LEAST_PARTICLES)
        self._particles = min(each, particles.MOST_PARTICLES)

    def solve(
        self, families: Sequence[int], cells: Codes, target: int | None, relative: bool
    ) -> Solved:
        distribution, gaps = self._distribution, gaps_in(cells)
        total, mixture = np.zeros((1, cells.shape[1])), None
        if target is not None and not distribution.arities[target] and not gaps[target].any():
            mixture, target = Mixture.certain(cells[target]), None
        targets = () if target is None else (target,)
        for group in hidden_groups(distribution, families, gaps, targets):
            own = target if target in group.hidden else None
            if relative and own is None:
                continue
            if not group.hidden:
                total = total + distribution.log_density(group.families[0], cells)
                continue
            logs, part = self._solve_group(group, cells, own, relative)
            total, mixture = total + logs, part or mixture
        return total, mixture

    def _solve_group(
        self, group: Group, cells: Codes, target: int | None, relative: bool
    ) -> Solved:
        arities, rows, plan = self._distribution.arities, cells.shape[1], None
        if all(arities[variable] for variable in group.hidden):
            families = map(self._distribution.family, group.families)
            scopes = [[v for v in family if v in group.hidden] for family in families]
            last = () if target is None else (target,)
            plan = plan_elimination(scopes, arities, last, self._most_cells)
        overhead = _CELLS_PER_CALL * len(group.families)
        if plan and (rows == 1 or plan.cells * rows <= overhead):
            return self._eliminate(group, plan, cells, target), None
        patterns = by_pattern(gaps_in(cells[sorted(group.hidden)]))
        if plan and (len(patterns) == 1 or plan.cells * rows <= overhead * len(patterns)):
            return self._eliminate(group, plan, cells, target), None
        if len(patterns) > 1:
            parts = [self.solve(group.families, cells[:, at], target, relative) for at in patterns]
            return _joined(patterns, parts)
        if cells.dtype != float:
            self.exact = False
            weighed = [self._weigh(group, row, target) for row in cells.T.tolist()]
            return np.column_stack(weighed), None
        if target is not None and arities[target]:
            return self._state_by_state(group, cells, target), None
        return self._believe(group, cells, target)

    def _eliminate(self, group: Group, plan: Plan, cells: Codes, target: int | None) -> Floats:
        position = {variable: place for place, variable in enumerate(plan.order)}
        step, parts = max(_CHUNK_CELLS // plan.widest, 1), []
        for start in range(0, cells.shape[1], step):
            give_up_if_overdue()
            chunk = cells[:, start : start + step]
            factors = [
                family_factor(self._distribution, f, chunk, position) for f in group.families
            ]
            for variable in plan.order:
                if (seen := ~gaps_in(chunk[variable])).any():
                    states = np.arange(self._distribution.arities[variable])[:, None]
                    ruled_out = seen & (states != chunk[variable])
                    factors.append(Factor((variable,), np.where(ruled_out, -np.inf, 0.0)))
            logs = eliminate(factors, plan.order, keep_last=target is not None)
            parts.append(np.broadcast_to(logs, (len(logs), chunk.shape[1])))
        return np.concatenate(parts, axis=1)

    def _state_by_state(self, group: Group, cells: Floats, target: int) -> Floats:
        """Each state gets particles of its own, so that an unlikely one is not lost by chance."""
        known, cells, logs = cells[target], cells.copy(), []
        for state in range(self._distribution.arities[target]):
            cells[target] = state
            [own], _ = self.solve(group.families, cells, None, False)
            logs.append(np.where(np.isnan(known) | (known == state), own, -np.inf))
        return np.array(logs)

    def _believe(self, group: Group, cells: Floats, target: int | None) -> Solved:
        network = self._distribution
        normal = all(particles.is_normal(network, each) for each in group.families)
        normal = normal and not particles.would_draw(network, group)
        size = particles.CELLS_AT_ONCE // len(group.hidden) // (1 if normal else self._particles)
        batches = np.split(np.arange(rows := cells.shape[1]), range(size or 1, rows, size or 1))
        parts: list[Solved] = []
        for some in batches:
            own = cells[:, some]
            belief = particles.Belief(network, own, group, self._particles, self._rng)
            self.exact &= belief.exact
            mixture = None if target is None else belief.mixture(target)
            parts.append((belief.log_evidence[None], mixture))
        return _joined(batches, parts)

    def _weigh(self, group: Group, row: list[int], target: int | None) -> Floats:
        """Likelihood weighting (Fung and Chang 1989; Shachter and Peot 1989)."""
        give_up_if_overdue()
        distribution, count = self._distribution, self._samples
        states: dict[int, Any] = dict(enumerate(np.array(row)))
        weights = np.zeros(count)
        for variable in group.families:
            if row[variable] == GAP:
                given = distribution.given(variable, states)
                states[variable] = distribution.conditionals[variable].draw(given, count, self._rng)
            else:
                weights += distribution.log_density(variable, states)
        total = log_sum(weights) - np.log(count)
        if target is None:
            return np.array([total])
        shares = np.exp(weights - max(weights.max(), -1e300))
        drawn = np.broadcast_to(states[target], count).astype(np.intp)
        sums = np.bincount(drawn, shares, distribution.arities[target])
        with np.errstate(divide="ignore"):
            return total + np.log(sums / max(sums.sum(), 1))


def _joined(batches: list[Codes], parts: list[Solved]) -> Solved:
    """From the answers for some rows each."""
    logs, mixtures = np.empty((len(parts[0][0]), sum(map(len, batches)))), []
    for rows, (own, mixture) in zip(batches, parts, strict=True):
        logs[:, rows] = own
        mixtures += [mixture._replace(rows=rows[mixture.rows])] if mixture else []
    return logs, Mixture.joined(mixtures) if mixtures else None
