"""Grow the pool around the genes in use."""

from typing import NamedTuple

from islands.evolution.memetic.expansions import HEADER, Expansions, expand
from islands.evolution.memetic.orders import Order, choose_gene
from islands.evolution.memetic.pool import Pool, offer
from islands.evolution.messages import Individual
from islands.graphs.dag import add_parent, has_parent, has_room, parents_of, remove_parent
from islands.graphs.rules import FREE, Rules, rule
from scoring.bundles import bundle
from scoring.jit import Array, helper, inline
from scoring.primitives import copy
from scoring.random_streams import below
from scoring.scorer import Extender, Scorer

BLOCKED, FINISHED = -1, -2  # steps of `grow`; 0 and up are places in the gene
# An extension is blocked if its new parent comes later in the order. Only so many of those are
# pooled, besides any that would reverse an arc in use.
_MOST_BLOCKED = 12
_OFFER_WORK = 200


@bundle
class Grower(NamedTuple):
    scorer: Scorer
    extender: Extender
    expansions: Expansions
    rules: Rules
    required: Individual
    genes: Array  # uint16[2, 1 + most parents]: scratch


@helper
def grow(
    grower: Grower, pool: Pool, order: Order, stream: Array, variable: int, step: int, swaps: bool
) -> tuple[int, int]:
    """One expansion in a climb from the variable's gene. Returns the next step, and the work.

    Step 0 expands the gene. With `swaps`, step k expands it without its k-th parent. BLOCKED
    expands a better gene that the order rules out, since the next move may rule it in.
    """
    base, score, work = grower.genes[0], order.current.scores[variable], 0
    rank = below(stream, order.ranks[variable]) if step == BLOCKED else order.ranks[variable]
    copy(pool.genes[variable, rank], base)
    if step <= 0 or rule(grower.rules, variable, base[step]) == FREE:
        if step > 0:
            remove_parent(base, base[step])
        work = _offer_extensions(grower, pool, order, variable, base)
        choose_gene(pool, order, variable)
    if step == BLOCKED or order.current.scores[variable] > score:
        return 0, work
    return step + 1 if swaps and step < order.current.dag[variable, 0] else FINISHED, work


@inline
def _offer_extensions(grower: Grower, pool: Pool, order: Order, variable: int, base: Array) -> int:
    """Pool `base`, and those of its extensions that one move could bring into use."""
    expansions, scorer, extender = grower.expansions, grower.scorer, grower.extender
    start, work = expand(expansions, scorer, extender, grower.rules, variable, parents_of(base))
    entries, gene, positions = expansions.entries, grower.genes[1], order.positions
    offer(pool, variable, base, entries[start, 1])
    if not has_room(base):
        return work
    earliest, blocked = positions[variable], 0
    for row in range(start + HEADER, start + HEADER + entries[start + 1, 0]):
        score, parent = entries[row, 0], entries[row, 1]
        if positions[parent] < earliest:
            earliest = positions[parent]
        elif positions[parent] < positions[variable] or score <= order.current.scores[variable]:
            continue
        elif blocked < _MOST_BLOCKED or has_parent(order.current.dag[parent], variable):
            blocked += 1
        else:
            continue
        copy(base, gene)
        add_parent(gene, parent)
        offer(pool, variable, gene, score)
        work += _OFFER_WORK
    return work + pool.sizes[variable] * 4
