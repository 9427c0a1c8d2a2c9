"""For one row of evidence: all marginals from one junction tree, or the likeliest states.

Eliminating a variable multiplies some tables into one, a clique, and sends a message to the clique
of the next variable in it. That makes the tree. On the way up, a clique becomes the probabilities
of its variable given the others in it. On the way down, those others' probabilities are known.
"""

from collections.abc import Collection, Sequence
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from islands.networks.distribution import Distribution
from islands.networks.inference.elimination import (
    MOST_STEP_CELLS,
    Factor,
    family_factor,
    multiply,
    plan_elimination,
)
from islands.networks.inference.inferred import Inferred
from islands.networks.logs import log_sum
from islands.tables import Codes, Floats, gaps_in

_MOST_CELLS = 1 << 25  # in all cliques, which are held together


class Tree(NamedTuple):
    cliques: list[Factor]  # the roots first. The first variable of each is its own
    log_total: float
    states: Codes  # the evidence, in which a variable with one state has it


def all_marginals(
    distribution: Distribution, families: Sequence[int], row: Codes, targets: Sequence[int]
) -> list[Inferred] | None:
    """For each target, by these families alone. None if no tree will do."""
    if not (tree := _upward(distribution, families, row, maximised=())):
        return None
    beliefs: dict[int, Factor] = {}
    for clique in tree.cliques:
        own, *others = clique.variables
        if others:
            np.multiply(clique.values, _marginal(beliefs[others[0]], others), out=clique.values)
        beliefs[own] = clique
    answers = []
    for target in targets:
        if target in beliefs:
            chances = _marginal(beliefs[target], [target])
        else:
            chances = 1.0 * (np.arange(distribution.arities[target]) == tree.states[target])
        with np.errstate(divide="ignore"):
            answers.append(Inferred(np.log(chances)[:, None] + tree.log_total, True))
    return answers


def likeliest_states(
    distribution: Distribution, families: Sequence[int], row: Codes, targets: Sequence[int]
) -> Codes | None:
    """The targets' likeliest joint state, or None if no tree will do."""
    if not targets:
        return row[:0, 0]
    if not (tree := _upward(distribution, families, row, maximised=set(targets))):
        return None
    for (own, *others), best in tree.cliques:
        tree.states[own] = best[tuple(tree.states[others].astype(np.intp))]
    return tree.states[targets]


def _upward(
    distribution: Distribution, families: Sequence[int], row: Codes, maximised: Collection[int]
) -> Tree | None:
    """If any variables are `maximised`, only their cliques are kept, as their best states."""
    cells = np.where(np.equal(distribution.arities, 1)[:, None], 0, row)
    hidden = gaps_in(cells[:, 0]).tolist()
    scopes = [[v for v in distribution.family(f) if hidden[v]] for f in families]
    if not all(distribution.arities[variable] for scope in scopes for variable in scope):
        return None  # a continuous variable cannot be summed out
    plan = plan_elimination(scopes, distribution.arities, maximised, MOST_STEP_CELLS)
    if not plan or plan.cells > _MOST_CELLS:
        return None
    position = {variable: place for place, variable in enumerate(plan.order)}
    buckets: dict[int, list[Factor]] = {variable: [] for variable in plan.order}
    cliques, total = [], np.zeros(())

    def send(scope: Sequence[int], logs: Floats) -> None:
        if scope:
            buckets[scope[0]].append(Factor(tuple(scope), logs))
        else:
            total[...] += logs

    for family in families:
        scope, logs = family_factor(distribution, family, cells, position)
        send(scope, logs[..., 0])
    for variable in plan.order:
        members, logs = multiply(buckets.pop(variable), position)
        message = logs.max(axis=0) if variable in maximised else log_sum(logs)
        send(members[1:], message)
        if variable in maximised:
            cliques.append(Factor(members, logs.argmax(axis=0)))
        elif not maximised:
            cliques.append(Factor(members, np.exp(logs - np.maximum(message, -1e300))))
    return Tree(cliques[::-1], float(total), cells[:, 0])


def _marginal(belief: Factor, kept: Sequence[int]) -> Floats:
    letters = dict(zip(belief.variables, ascii_letters, strict=False))
    axes = "".join(letters.values()) + "->" + "".join(letters[variable] for variable in kept)
    return np.asarray(np.einsum(axes, belief.values))  # quicker than `sum` over short axes
