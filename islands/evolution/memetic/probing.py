"""Look for parents that help only jointly, as in XOR. Adding one at a time never finds them."""

from islands.evolution.memetic.expansions import count_extensions
from islands.evolution.memetic.growth import Grower
from islands.evolution.memetic.pool import Pool, offer
from islands.evolution.messages import Individual
from islands.graphs.dag import add_parent, has_parent, has_room, parents_of
from islands.graphs.rules import FREE, Rules, rule
from scoring.jit import Array, helper, inline, int64
from scoring.primitives import copy
from scoring.random_streams import below, uniform
from scoring.scorer import Extender, family_score

_NEAR_MISS, _TWO_AT_RANDOM = 0, 1  # of four kinds; the other two add one parent at random


@helper
def probe(grower: Grower, pool: Pool, network: Individual, stream: Array) -> tuple[int, bool]:
    """Add parents that do not help on their own, and look for one more that makes them pay.

    Returns the work done, and whether some variable has a new best gene.
    """
    scorer, extender, rules = grower.scorer, grower.extender, grower.rules
    base, gene, variables = grower.genes[0], grower.genes[1], len(rules.kinds)
    child, other = below(stream, variables), below(stream, variables)
    child = other if network.dag[other, 0] < network.dag[child, 0] else child  # the less explained
    kind, work = below(stream, 4), 200
    origin = network if kind == _NEAR_MISS else grower.required
    anchor, anchor_score = origin.dag[child], origin.scores[child]
    copy(anchor, base)
    if kind == _NEAR_MISS:
        work += count_extensions(scorer, extender, rules, child, parents_of(base))[1]
    for _ in range(2 if kind == _TWO_AT_RANDOM else 1):
        parent = below(stream, variables)
        if kind == _NEAR_MISS:
            parent = near_miss(extender, anchor_score, stream)
        if parent < 0 or not _may_add(rules, base, child, parent):
            return work, False
        add_parent(base, parent)
    if not has_room(base):
        return work, False
    base_score, counting = count_extensions(scorer, extender, rules, child, parents_of(base))
    if base_score > anchor_score:
        return work + counting, False

    best, partner = anchor_score, -1
    for parent in range(variables):
        if extender.wanted[parent] and extender.scores[parent] > best:
            copy(anchor, gene)
            add_parent(gene, parent)
            work += 200
            if extender.scores[parent] > family_score(scorer, child, parents_of(gene)):
                best, partner = extender.scores[parent], parent
    if partner < 0:
        return work + counting, False
    add_parent(base, partner)
    return work + 2 * counting, _offer_every_orientation(grower, pool, network, child, base)


@inline
def near_miss(extender: Extender, base_score: int, stream: Array) -> int:
    """Of some random candidates that fail to improve on the set, the one that comes closest."""
    scores, nearest, share = extender.scores, -1, uniform(stream)
    for _ in range(1 + int(share * share * 2 * len(scores))):
        parent = below(stream, len(scores))
        fails = extender.wanted[parent] and scores[parent] <= base_score
        if fails and (nearest < 0 or scores[parent] > scores[nearest]):
            nearest = parent
    return nearest


@inline
def _offer_every_orientation(
    grower: Grower, pool: Pool, network: Individual, child: int, found: Array
) -> bool:
    """Any member of such a family may be the true child, and may have other parents besides."""
    gene, new_best = grower.genes[1], False
    for trial in range(2 * (1 + found[0])):
        member = int64(found[trial // 2]) if trial > 1 else child
        copy(network.dag[member] if trial % 2 else grower.required.dag[member], gene)
        for place in range(1 + found[0]):
            parent = int64(found[place]) if place else child
            if _may_add(grower.rules, gene, member, parent):
                add_parent(gene, parent)
        new_best |= offer(pool, member, gene, family_score(grower.scorer, member, parents_of(gene)))
    return new_best


@inline
def _may_add(rules: Rules, gene: Array, child: int, parent: int) -> bool:
    return rule(rules, child, parent) == FREE and has_room(gene) and not has_parent(gene, parent)
