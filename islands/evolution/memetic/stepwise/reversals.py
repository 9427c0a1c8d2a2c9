"""The two changes to a layout: a variable finds better parents, or it moves through the order.

Passing a variable to which it has no arc changes nothing. Passing a parent or a child turns that
arc round. The two then pool their other parents, which keeps the distribution as it is (Shachter
1986), and each prunes those that it does not need. So a move looks only at the families that it
passes, and costs the same however wide the table is.

The variable walks both ways, and one of the stretches that it reaches is drawn by temperature.
"""

import math
from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.stepwise.layout import (
    Arrangement,
    adopt,
    free_slots,
    latest_parent,
    list_children,
    place_between,
)
from islands.evolution.messages import Individual
from islands.graphs.dag import add_parent, has_parent, parents_of
from islands.graphs.rules import FORBIDDEN, FREE, Rules, rule
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, int64, sparse_zeros
from scoring.primitives import copy
from scoring.random_streams import uniform
from scoring.scorer import (
    Extender,
    Scorer,
    family_score,
    grow_parents,
    pool_variables,
    prune_parents,
)

_MOST_REVERSALS = 100  # each way
# A walk goes so many steps past those that come near its best, and each further one by chance.
_SURE_REVERSALS, _NEAR, _ONWARD = 2, 3, 0.96
_UNREACHABLE = 12  # temperatures below the best: such a position is never drawn
_LAST = 1 << 32  # above every variable


@bundle
class Reverser(NamedTuple):
    scorer: Scorer
    extender: Extender
    rules: Rules
    partners: Array  # on a lean table, the only candidates for parents; otherwise it has no rows
    roots: Array  # bool[variables]: those that may have no parent, and so never move
    required: Individual
    course: Record  # of which these count here: the temperature and the toll
    passed: Array  # int64[reversals]: the variable that each passes. This and the rest are scratch
    genes: Array  # uint16[reversals, 2, width]: the new genes of the mover, and of that variable
    scores: Array  # int64[reversals, 2]
    pooled: Array  # uint16: the variables among which parents are pruned
    roles: Array  # uint8: theirs
    children: Array  # int64[variables]: the mover's


def new_reverser(
    scorer: Scorer,
    extender: Extender,
    rules: Rules,
    partners: Array,
    required: Individual,
    course: Record,
) -> Reverser:
    (variables, width), reversals = required.dag.shape, 2 * _MOST_REVERSALS
    roots, pooled = np.zeros(variables, bool), 2 * width + partners.shape[1]
    roots[: len(rules.kinds)] = rules.roots()
    return Reverser(
        *(scorer, extender, rules, partners, roots, required, course),
        passed=np.zeros(reversals, np.int64),
        genes=sparse_zeros((reversals, 2, width), required.dag.dtype),
        scores=np.zeros((reversals, 2), np.int64),
        pooled=np.zeros(pooled, required.dag.dtype),
        roles=np.zeros(pooled, np.uint8),
        children=np.zeros(variables, np.int64),
    )


@helper
def regrow(reverser: Reverser, layout: Arrangement, variable: int) -> int:
    """Add the best parents among the earlier variables, and prune. Returns the work done."""
    scorer, gene, pooled = reverser.scorer, layout.network.dag[variable], reverser.pooled
    copy(parents_of(gene), pooled)
    if len(reverser.partners):
        count, work = _add_partners(reverser, layout, variable), 200
    else:
        count, work = _add_best(reverser, layout, variable)
    pooled[count], members, new_gene = variable, pooled[: count + 1], reverser.genes[0, 0]
    work += pool_variables(scorer.own, reverser.extender, members)
    work += _prune(reverser, members, variable, -1, new_gene)[1]
    score = family_score(scorer, variable, parents_of(new_gene))
    if _net(reverser, new_gene, score) > _net(reverser, gene, layout.network.scores[variable]):
        adopt(layout, variable, new_gene, score)
    return work


@inline
def _add_best(reverser: Reverser, layout: Arrangement, variable: int) -> tuple[int, int]:
    """To the parents in `pooled`. Returns their new number, and the work."""
    scorer, extender, gene = reverser.scorer, reverser.extender, layout.network.dag[variable]
    positions, rules = layout.positions, reverser.rules.rows[reverser.rules.kinds[variable]]
    for other in range(len(positions)):
        extender.wanted[other] = (rules[other] == FREE) & (positions[other] < positions[variable])
    for parent in parents_of(gene):
        extender.wanted[parent] = False
    room = reverser.pooled[: len(gene) + 1]  # a full gene swaps
    toll = reverser.course["toll"] / scorer.unit
    count, work = grow_parents(scorer.own, extender, variable, room, int64(gene[0]), toll)
    return count, work + 2 * len(positions)


@inline
def _add_partners(reverser: Reverser, layout: Arrangement, variable: int) -> int:
    """To the parents in `pooled`. Returns their new number."""
    gene, positions = layout.network.dag[variable], layout.positions
    count = int64(gene[0])
    for partner in parents_of(reverser.partners[variable]):
        if positions[partner] < positions[variable] and not has_parent(gene, partner):
            reverser.pooled[count] = partner
            count += 1
    return count


@helper
def move(reverser: Reverser, layout: Arrangement, stream: Array, variable: int) -> int:
    """Draw a new place with weight exp(score / temperature). Returns the work done.

    It walks earlier, past its parents, and then later, past its children. The places between two
    of those form a stretch. `drawn` is the stretch chosen so far, reached by the steps from `first`
    to `last`, and each new one replaces it with its share of the `total` weight.
    """
    dag, scores, children = layout.network.dag, layout.network.scores, reverser.children
    temperature, ahead = reverser.course["temperature"], list_children(layout, variable, children)
    drawn = latest_parent(layout, dag[variable]), children[ahead - 1] if ahead else -1
    best, total, first, last, work = 0, 1.0, 0, 0, 300
    for start in (0, _MOST_REVERSALS):
        later, gene, record, record_step = start > 0, dag[variable], 0, start
        other = _next_to_pass(reverser, layout, gene, ahead, later)
        besides = -_net(reverser, gene, scores[variable])  # the gain, but for the mover's new gene
        for step in range(start, start + _MOST_REVERSALS):
            if other < 0 or reverser.roots[other] or _is_required(reverser, variable, other):
                break
            if step - record_step > _SURE_REVERSALS and uniform(stream) > _ONWARD:
                break
            work += _reverse(reverser, layout.network, variable, gene, other, step, later)
            besides += _net(reverser, reverser.genes[step, 1], reverser.scores[step, 1])
            besides -= _net(reverser, dag[other], scores[other])
            gene, left = reverser.genes[step, 0], ahead - 1 - (step - start)
            gain = besides + _net(reverser, gene, reverser.scores[step, 0])
            following = _next_to_pass(reverser, layout, gene, left, later)
            stretch, other = ((other, following) if later else (following, other)), following
            if gain > record - _NEAR * temperature:
                record, record_step = max(record, gain), step
            if free_slots(layout, *stretch)[1] < 1:
                continue
            if gain > best:
                best, total = gain, total * math.exp((best - gain) / temperature)
            if best - gain <= _UNREACHABLE * temperature:
                weight = math.exp((gain - best) / temperature)
                total += weight
                if uniform(stream) * total < weight:
                    drawn, first, last = stretch, start, step + 1
    for step in range(first, last):
        _keep(reverser, layout, reverser.passed[step], reverser.genes[step, 1])
    if last:
        _keep(reverser, layout, variable, reverser.genes[last - 1, 0])
    place_between(layout, variable, drawn[0], drawn[1], stream)
    return work + 2000 * (last - first)


@inline
def _next_to_pass(
    reverser: Reverser, layout: Arrangement, gene: Array, left: int, later: bool
) -> int:
    """The earliest of the children that are `left`, or else the latest parent; or -1 for none."""
    if later:
        return reverser.children[left - 1] if left else -1
    return latest_parent(layout, gene)


@inline
def _net(reverser: Reverser, gene: Array, score: int) -> int:
    return score - reverser.course["toll"] * int64(gene[0])


@inline
def _is_required(reverser: Reverser, variable: int, other: int) -> bool:
    required = reverser.required.dag
    return has_parent(required[variable], other) or has_parent(required[other], variable)


@inline
def _keep(reverser: Reverser, layout: Arrangement, variable: int, gene: Array) -> None:
    """With its exact score, where the walk had an estimate."""
    if variable < len(reverser.rules.kinds):
        adopt(layout, variable, gene, family_score(reverser.scorer, variable, parents_of(gene)))


@helper
def _reverse(
    reverser: Reverser,
    network: Individual,
    variable: int,
    gene: Array,
    other: int,
    step: int,
    later: bool,
) -> int:
    """Fill in the step at which `variable`, which has `gene` by now, passes `other`."""
    pooled, reverser.passed[step] = reverser.pooled, other
    count = _merge_parents(gene, network.dag[other], pooled)
    was_parent, pooled[count] = (variable, other) if later else (other, variable)
    members = pooled[: count + 1]
    work = pool_variables(reverser.scorer.own, reverser.extender, members)
    for side in range(2):
        child, new_gene = other if side else variable, reverser.genes[step, side]
        if child < len(reverser.rules.kinds):
            score, pruning = _prune(reverser, members, child, was_parent, new_gene)
        else:  # it is on the border of a region, and stays as it is
            score, pruning = network.scores[child], 0
            copy(network.dag[child], new_gene)
        reverser.scores[step, side], work = score, work + pruning
    return work


@inline
def _merge_parents(one: Array, other: Array, merged: Array) -> int:
    """Those of two genes. Returns their number."""
    count, here, there = 0, 1, 1
    while here <= one[0] or there <= other[0]:
        ours = int64(one[here]) if here <= one[0] else _LAST
        theirs = int64(other[there]) if there <= other[0] else _LAST
        merged[count] = min(ours, theirs)
        count, here, there = count + 1, here + (ours <= theirs), there + (theirs <= ours)
    return count


@helper
def _prune(
    reverser: Reverser, members: Array, child: int, without: int, gene: Array
) -> tuple[int, int]:
    """Make `gene` of the best parents among the pooled members. Returns its score, and the work."""
    scorer, roles, own_place = reverser.scorer, reverser.roles[: len(members)], 0
    for place, member in enumerate(members):
        roles[place] = FORBIDDEN if member == without else rule(reverser.rules, child, member)
        if member == child:
            own_place = place
    toll = reverser.course["toll"] / scorer.unit
    score, work = prune_parents(
        scorer.own, reverser.extender, members, own_place, roles, len(gene) - 1, toll
    )
    gene[0] = 0
    for place, member in enumerate(members):
        if roles[place] != FORBIDDEN:
            add_parent(gene, member)
    return score, work
