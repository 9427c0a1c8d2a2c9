"""The probability of each row's observed cells, alone or jointly with a target's states.

The hidden variables fall into groups that share no family. Each group is summed out for all rows
together if that is cheap, else for each pattern of gaps, and sampled where even that is too wide.
"""

from collections.abc import Sequence

import numpy as np

from islands.deadlines import give_up_if_overdue
from islands.networks.distribution import Codes, Distribution, Floats, log_sum
from islands.networks.elimination import Factor, Plan, eliminate, plan_elimination
from islands.networks.groups import Group, by_pattern, hidden_groups
from islands.networks.inferred import Inferred
from islands.tables.variable import GAP

MOST_STEP_CELLS = 1 << 24  # in one step of exact inference
_CELLS_FOR_ALL_ROWS, _LEAST_CELLS = 1 << 31, 1 << 16  # a large batch lowers that limit
_MOST_SAMPLES, _LEAST_SAMPLES = 200_000, 2000  # likewise, per row
_CHUNK_CELLS = 1 << 19
_CELLS_PER_CALL = 5000  # what handling one family costs in Python


def infer(
    distribution: Distribution, codes: Codes, target: int | None, seed: int, relative: bool = False
) -> Inferred:
    """ln P(target's state, the row). With `relative`, each row may be off by a constant."""
    # Where evidence can be impossible, even unrelated parts of it must be looked at.
    inference = _Inference(
        distribution, target, relative and distribution.all_possible, codes, seed
    )
    return Inferred(inference.solve(distribution.order, codes), inference.exact)


class _Inference:
    def __init__(
        self,
        distribution: Distribution,
        target: int | None,
        relative: bool,
        codes: Codes,
        seed: int,
    ) -> None:
        self.exact = True
        self._distribution, self._target, self._relative = distribution, target, relative
        rows = codes.shape[1]
        self._most_cells = min(max(_CELLS_FOR_ALL_ROWS // rows, _LEAST_CELLS), MOST_STEP_CELLS)
        self._samples = max(_MOST_SAMPLES // rows, _LEAST_SAMPLES)
        self._rng = np.random.default_rng(seed)

    def solve(self, families: Sequence[int], codes: Codes) -> Floats:
        total = np.zeros((1, codes.shape[1]))
        for group in hidden_groups(self._distribution, families, codes == GAP, self._target):
            if self._relative and self._target not in group.hidden:
                continue
            if group.hidden:
                total = total + self._solve_group(group, codes)
            else:
                total = total + self._factor(group.families[0], codes, {}).values
        return total

    def _solve_group(self, group: Group, codes: Codes) -> Floats:
        distribution, rows = self._distribution, codes.shape[1]
        scopes = [[v for v in distribution.family(f) if v in group.hidden] for f in group.families]
        last = () if self._target is None else (self._target,)
        plan = plan_elimination(scopes, distribution.arities, last, self._most_cells)
        overhead = _CELLS_PER_CALL * len(group.families)
        if plan and (rows == 1 or plan.cells * rows <= overhead):
            return self._eliminate(group, plan, codes)
        patterns = by_pattern(codes[sorted(group.hidden)] == GAP)
        if plan and (len(patterns) == 1 or plan.cells * rows <= overhead * len(patterns)):
            return self._eliminate(group, plan, codes)
        if len(patterns) == 1:
            self.exact = False
            return np.column_stack([self._weigh(group, row) for row in codes.T.tolist()])
        states = distribution.arities[self._target] if self._target in group.hidden else 1
        logs = np.empty((states, rows))
        for alike in patterns:
            logs[:, alike] = self.solve(group.families, codes[:, alike])
        return logs

    def _eliminate(self, group: Group, plan: Plan, codes: Codes) -> Floats:
        position = {variable: place for place, variable in enumerate(plan.order)}
        step, parts = max(_CHUNK_CELLS // plan.widest, 1), []
        for start in range(0, codes.shape[1], step):
            give_up_if_overdue()
            chunk = codes[:, start : start + step]
            factors = [self._factor(family, chunk, position) for family in group.families]
            for variable in plan.order:
                if (seen := chunk[variable] != GAP).any():
                    states = np.arange(self._distribution.arities[variable])[:, None]
                    ruled_out = seen & (states != chunk[variable])
                    factors.append(Factor((variable,), np.where(ruled_out, -np.inf, 0.0)))
            logs = eliminate(factors, plan.order, keep_last=self._target in group.hidden)
            parts.append(np.broadcast_to(logs, (len(logs), chunk.shape[1])))
        return np.concatenate(parts, axis=1)

    def _factor(self, variable: int, codes: Codes, position: dict[int, int]) -> Factor:
        """The variable's table, at each row's states of those members that are not hidden."""
        family = self._distribution.family(variable)
        hidden = sorted((v for v in family if v in position), key=position.__getitem__)
        seen = [v for v in family if v not in position]
        table = self._distribution.log_tables[variable].transpose(
            [*map(family.index, hidden + seen)]
        )
        at = tuple(codes[v] for v in seen) or (np.newaxis,)
        return Factor(tuple(hidden), table[(..., *at)])

    def _weigh(self, group: Group, row: list[int]) -> Floats:
        """Likelihood weighting (Fung and Chang 1989; Shachter and Peot 1989)."""
        give_up_if_overdue()
        distribution, count = self._distribution, self._samples
        states: dict[int, Codes | int] = dict(enumerate(row))
        weights = np.zeros(count)
        for variable in group.families:
            if row[variable] == GAP:
                states[variable] = distribution.draw(variable, states, count, self._rng)
            else:
                at = tuple(states[member] for member in distribution.family(variable))
                weights += distribution.log_tables[variable][at]
        total = log_sum(weights) - np.log(count)
        if self._target is None or self._target not in group.hidden:
            return np.array([total])
        shares = np.exp(weights - max(weights.max(), -1e300))
        drawn = np.broadcast_to(states[self._target], count)
        sums = np.bincount(drawn, shares, distribution.arities[self._target])
        with np.errstate(divide="ignore"):
            return total + np.log(sums / max(sums.sum(), 1))
