"""The door to inference. It picks the method: elimination, a junction tree, or sampling."""

from collections.abc import Sequence

import numpy as np

from islands.networks.distribution import Distribution
from islands.networks.inference import junction
from islands.networks.inference.groups import Group, hidden_groups, not_barren
from islands.networks.inference.inferred import Inferred
from islands.networks.inference.particles import MOST_PARTICLES, Belief, would_draw
from islands.networks.inference.solver import Solver
from islands.tables import Codes, gaps_in, to_normal_scale


def infer(
    distribution: Distribution, cells: Codes, target: int | None, seed: int, relative: bool = False
) -> Inferred:
    """ln P(target's state, the row). With `relative`, each row may be off by a constant.

    A continuous target gets one row of logs, and a mixture.
    """
    states = 1 if target is None else distribution.arities[target] or 1
    solver = Solver(distribution, cells.shape[1], states, seed)
    values = to_normal_scale(distribution.variables, cells)
    # Where evidence can be impossible, even unrelated parts of it must be looked at.
    relative = relative and distribution.all_possible
    logs, mixture = solver.solve(distribution.order, values, target, relative)
    for variable, column in zip(distribution.variables, cells, strict=True):
        if variable.curve and not variable.piled:  # a density per unit of the user's own
            logs += np.where(np.isnan(column), 0, variable.curve.log_slope(column))
    return Inferred(logs, solver.exact, mixture)


def infer_each(
    distribution: Distribution, row: Codes, targets: Sequence[int], seed: int, relative: bool
) -> list[Inferred]:
    """What `infer` gives for each target in one row, with the work shared between them."""
    shared: dict[int, Inferred] = {}
    if len(targets) > 1 and row.dtype != float:
        shared = _by_tree(distribution, row, targets, distribution.order)
    elif len(targets) > 1:
        values = to_normal_scale(distribution.variables, row)
        shared = _given_evidence(distribution, values, targets, seed)
        if not (relative and distribution.all_possible):
            total, exact, _ = infer(distribution, row, None, seed)
            for target, (logs, sure, mixture) in shared.items():
                shared[target] = Inferred(logs + total, sure and exact, mixture)
    return [shared.get(t) or infer(distribution, row, t, seed, relative) for t in targets]


def likeliest_row(distribution: Distribution, row: Codes, targets: Sequence[int]) -> Codes | None:
    """The row with the targets' likeliest joint state, or None if no junction tree will do."""
    families = not_barren(distribution, distribution.order, gaps_in(row[:, 0]), targets)
    values = to_normal_scale(distribution.variables, row)
    if (states := junction.likeliest_states(distribution, families, values, targets)) is None:
        return None
    row = row.copy()
    row[targets, 0] = states
    return row


def _by_tree(
    distribution: Distribution, row: Codes, targets: Sequence[int], families: Sequence[int]
) -> dict[int, Inferred]:
    families = not_barren(distribution, families, gaps_in(row[:, 0]), targets)
    answers = junction.all_marginals(distribution, families, row, targets)
    return dict(zip(targets, answers, strict=True)) if answers else {}


def _given_evidence(
    distribution: Distribution, row: Codes, targets: Sequence[int], seed: int
) -> dict[int, Inferred]:
    """For the targets that gain from sharing, where some variables are continuous."""
    gaps, arities = gaps_in(row), distribution.arities
    tied = {variable for variable, arity in enumerate(arities) if gaps[variable, 0] and not arity}
    apart = set(distribution.order)  # the families in which no hidden number has a say
    for group in hidden_groups(distribution, distribution.order, gaps, ()):
        if group.hidden & tied:
            tied, apart = tied | group.hidden, apart.difference(group.families)
    for variable in distribution.order:
        if gaps[variable, 0] and not tied.isdisjoint(distribution.family(variable)):
            tied.add(variable)
            apart.discard(variable)
    discrete = [target for target in targets if gaps[target, 0] and target not in tied]
    by_tree = _by_tree(distribution, row, discrete, [v for v in distribution.order if v in apart])
    answers = {target: answer.given_evidence() for target, answer in by_tree.items()}

    for target in (target for target in targets if arities[target] and not gaps[target, 0]):
        ruled_out = np.arange(arities[target])[:, None] != row[target]
        answers[target] = Inferred(np.where(ruled_out, -np.inf, 0.0), True)

    def around(some: Sequence[int]) -> Group:
        groups = hidden_groups(distribution, distribution.order, gaps, some)
        near = [group for group in groups if not group.hidden.isdisjoint(some)]
        families = {family for group in near for family in group.families}
        hidden = {variable for group in near for variable in group.hidden}
        return Group(hidden, [variable for variable in distribution.order if variable in families])

    rest = [target for target in targets if target in tied or (target in discrete and not by_tree)]
    if rest and would_draw(distribution, around(rest)):  # those that can be exact alone stay so
        rest = [target for target in rest if would_draw(distribution, around([target]))]
    if len(rest) > 1:
        rng = np.random.default_rng(seed)
        belief = Belief(distribution, row, around(rest), MOST_PARTICLES, rng)
        for target in rest:
            with np.errstate(divide="ignore"):
                logs = np.log(belief.chances(target) if arities[target] else np.ones(1))[:, None]
            mixture = None if arities[target] else belief.mixture(target)
            answers[target] = Inferred(logs, belief.exact, mixture)
    return answers
