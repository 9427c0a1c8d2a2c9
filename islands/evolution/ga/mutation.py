"""Mutation adds, removes or reverses arcs (Brouard et al., section 3.7 and Fig. 5).

Adaptive mutation (their Eqs. 7 to 11) gives each operation on each arc a weight, zeta. The weight
rises when that change improves an individual, and falls when it makes one worse.
"""

from typing import NamedTuple

import numpy as np

from islands.evolution.ga.operators import break_cycle
from islands.evolution.messages import Individual
from islands.graphs.dag import Walk, add_parent, has_parent, has_room, parents_of, remove_parent
from islands.graphs.rules import FREE
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, new_record
from scoring.random_streams import below, uniform
from scoring.scorer import Scorer, family_score

ADD, REMOVE, REVERSE = 0, 1, 2
ZETA_CEILING = 0.9


@bundle
class Mutator(NamedTuple):
    rules: Array
    information: Array  # float32[variables, variables]
    zeta: Array  # float32[operation, child, parent]; empty unless mutation is adaptive
    omega: Array  # int32, like zeta: this generation's successes less its failures
    trials: Array  # int64[mutations, 3]: operation, child and parent of each, this generation
    tally: Record  # `trials` in use; `repairs`, the offspring that have needed one
    odds: Array  # float64[3, variables]: scratch, each parent's weight under each operation
    heads: Array  # int64[variables]: scratch, the variables that gained a parent
    walk: Walk


def new_mutator(rules: Array, information: Array, walk: Walk, size: int, adaptive: bool) -> Mutator:
    variables = len(rules)
    shape = (3 if adaptive else 0, variables, variables)
    return Mutator(
        rules,
        information,
        zeta=np.full(shape, 1 / max(variables - 1, 1), np.float32),  # Brouard et al., Eq. 9
        omega=np.zeros(shape, np.int32),
        trials=np.empty((size * variables, 3), np.int64),
        tally=new_record(trials=0, repairs=0),
        odds=np.empty((3, variables)),
        heads=np.empty(variables, np.int64),
        walk=walk,
    )


@helper
def mutate(mutator: Mutator, scorer: Scorer, stream: Array, child: Individual, rate: float) -> int:
    """Mutate each gene with probability `rate`, then repair. Returns the gain in score."""
    dag, trials, tally = child.dag, mutator.trials, mutator.tally
    first, heads = tally["trials"], 0
    for variable in range(len(dag)):
        if uniform(stream) >= rate:
            continue
        operation, parent = _choose(mutator, stream, dag, variable)
        if parent < 0:
            continue
        if operation == ADD:
            add_parent(dag[variable], parent)
        else:
            remove_parent(dag[variable], parent)
        if operation == REVERSE:
            add_parent(dag[parent], variable)
        if operation != REMOVE:
            mutator.heads[heads] = variable if operation == ADD else parent
            heads += 1
        trial = trials[tally["trials"]]
        trial[0], trial[1], trial[2] = operation, variable, parent
        tally["trials"] += 1

    gain, repaired = 0, False
    while True:
        gained = mutator.heads[:heads]
        cut = break_cycle(dag, gained, mutator.information, mutator.rules, mutator.walk)
        if cut < 0:
            break
        gain, repaired = gain + _rescore(scorer, child, cut), True
    tally["repairs"] += repaired
    for trial in trials[first : tally["trials"]]:
        gain += _rescore(scorer, child, trial[1])
        if trial[0] == REVERSE:
            gain += _rescore(scorer, child, trial[2])
    if len(mutator.zeta):
        for trial in trials[first : tally["trials"]]:
            mutator.omega[trial[0], trial[1], trial[2]] += np.sign(gain)
    return gain


@helper
def adapt(mutator: Mutator, gamma: float) -> None:
    """End a generation: multiply each weight that was tried by (1 + gamma) ** omega.

    That is our reading of Brouard et al., Eq. 11. The bounds are those of their Eq. 10.
    """
    if len(mutator.zeta):
        # On a wide table, the paper's floor of 0.01 would be above the weights' starting value.
        floor = min(0.01, 0.36 / len(mutator.rules))
        for trial in mutator.trials[: mutator.tally["trials"]]:
            at = trial[0], trial[1], trial[2]
            change = (1 + gamma) ** float(mutator.omega[at])
            if change != 1:
                mutator.zeta[at] = min(max(mutator.zeta[at] * change, floor), ZETA_CEILING)
            mutator.omega[at] = 0
    mutator.tally["trials"] = 0


@helper
def _choose(mutator: Mutator, stream: Array, dag: Array, child: int) -> tuple[int, int]:
    """Draw an allowed operation, and then a parent for it by weight (Brouard et al., Eq. 8).

    The parent is -1 if no operation is allowed.
    """
    rules, odds, gene = mutator.rules, mutator.odds, dag[child]
    for parent in range(len(dag)):
        odds[ADD, parent] = (rules[child, parent] == FREE) & has_room(gene)
        odds[REMOVE, parent] = odds[REVERSE, parent] = 0
    for parent in parents_of(gene):
        odds[ADD, parent] = 0
        if rules[child, parent] == FREE:
            odds[REMOVE, parent] = 1
            odds[REVERSE, parent] = _may_gain(dag[parent], rules[parent], child)
    allowed = 0  # as a bit mask
    for operation in range(3):
        for weight in odds[operation]:
            allowed |= (weight > 0) << operation
    if not allowed:
        return ADD, -1
    operation = below(stream, 3)
    while not allowed >> operation & 1:
        operation = below(stream, 3)

    weights, total = odds[operation], 0.0
    for parent in range(len(dag)):
        zeta = mutator.zeta[operation, child, parent] if len(mutator.zeta) else 1
        total += weights[parent] * zeta
        weights[parent] = total
    draw, chosen = uniform(stream) * total, 0
    while weights[chosen] <= draw:
        chosen += 1
    return operation, chosen


@inline
def _may_gain(gene: Array, rules: Array, parent: int) -> bool:
    return rules[parent] == FREE and has_room(gene) and not has_parent(gene, parent)


@inline
def _rescore(scorer: Scorer, individual: Individual, variable: int) -> int:
    before = individual.scores[variable]
    parents = parents_of(individual.dag[variable])
    individual.scores[variable] = family_score(scorer, variable, parents)
    return individual.scores[variable] - before
