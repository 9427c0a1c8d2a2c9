"""For one row of evidence: all marginals from one junction tree, or the likeliest states.

Eliminating a variable multiplies some tables into one, a clique, and sends a message to the clique
of the next variable in it. That makes the tree. On the way up, a clique becomes the probabilities
of its variable given the others in it. On the way down, those others' probabilities are known.
"""

from collections.abc import Collection, Sequence
from string import ascii_letters
from typing import NamedTuple

import numpy as np

from islands.networks.distribution import Codes, Distribution, Floats, log_sum
from islands.networks.elimination import Factor, multiply, plan_elimination
from islands.networks.groups import not_barren
from islands.networks.inference import MOST_STEP_CELLS
from islands.networks.inferred import Inferred
from islands.tables.variable import GAP

_MOST_CELLS = 1 << 25  # in all cliques, which are held together


class Tree(NamedTuple):
    cliques: list[Factor]  # the roots first. The first variable of each is its own
    log_total: float
    states: Codes  # the evidence, in which a variable with one state has it


def all_marginals(
    distribution: Distribution, row: Codes, targets: Sequence[int]
) -> list[Inferred] | None:
    """What `infer` gives for each target, or None if the tree would be too large."""
    if not (tree := _upward(distribution, row, targets, maximised=())):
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


def likeliest_row(distribution: Distribution, row: Codes, targets: Sequence[int]) -> Codes | None:
    """The row with the targets' likeliest joint state, or None if the tree would be too large."""
    if not targets:
        return row
    if not (tree := _upward(distribution, row, targets, maximised=set(targets))):
        return None
    for (own, *others), best in tree.cliques:
        tree.states[own] = best[tuple(tree.states[others])]
    row = row.copy()
    row[targets, 0] = tree.states[targets]
    return row


def _upward(
    distribution: Distribution, row: Codes, targets: Sequence[int], maximised: Collection[int]
) -> Tree | None:
    """If any variables are `maximised`, only their cliques are kept, as their best states."""
    families = not_barren(distribution, distribution.order, row[:, 0] == GAP, targets)
    states = np.where(np.array(distribution.arities) == 1, 0, row[:, 0])
    known = states.tolist()
    scopes = [[v for v in distribution.family(f) if known[v] == GAP] for f in families]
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

    for family, scope in zip(families, scopes, strict=True):
        at = tuple(slice(None) if v in scope else known[v] for v in distribution.family(family))
        ordered = sorted(scope, key=position.__getitem__)
        send(ordered, distribution.log_tables[family][at].transpose([*map(scope.index, ordered)]))
    for variable in plan.order:
        members, logs = multiply(buckets.pop(variable), position)
        message = logs.max(axis=0) if variable in maximised else log_sum(logs)
        send(members[1:], message)
        if variable in maximised:
            cliques.append(Factor(members, logs.argmax(axis=0)))
        elif not maximised:
            cliques.append(Factor(members, np.exp(logs - np.maximum(message, -1e300))))
    return Tree(cliques[::-1], float(total), states)


def _marginal(belief: Factor, kept: Sequence[int]) -> Floats:
    letters = dict(zip(belief.variables, ascii_letters, strict=False))
    axes = "".join(letters.values()) + "->" + "".join(letters[variable] for variable in kept)
    return np.asarray(np.einsum(axes, belief.values))  # quicker than `sum` over short axes
