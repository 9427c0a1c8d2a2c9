"""The generation loop, with fitness sharing (Kim et al., sections 3 and 3.4)."""

from typing import NamedTuple

from islands.evolution.speciated.chromosome import (
    Chromosome,
    cross_cycle,
    decode,
    displace,
    flip_bits,
)
from islands.evolution.species import fill_differences
from islands.graphs.constraints import Constraints
from islands.graphs.dag import Walk, parents_of
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, kernel
from scoring.primitives import copy, rank
from scoring.random_streams import below, shuffle, uniform
from scoring.scorer import Scorer, family_score


@bundle
class Population(NamedTuple):
    orders: Array  # int64[size, variables]
    bits: Array  # bool[size, pairs]
    dags: Array  # uint16[size, variables, 1 + most parents]
    scores: Array  # int64[size, variables]
    totals: Array  # int64[size]
    course: Record  # generation; the fittest's place; the sharing radius, in arcs


@bundle
class Scratch(NamedTuple):
    orders: Array  # of the parents
    bits: Array
    differences: Array  # int64[size, size]
    shared: Array  # float64[size]: the shared fitness
    ranking: Array  # int64[size]
    places: Array  # int64[variables]
    walk: Walk


@kernel
def scatter(population: Population, stream: Array, density: float) -> None:
    for place in range(len(population.orders)):
        shuffle(stream, population.orders[place])
        flip_bits(stream, population.bits[place], density)


@kernel
def reassess(
    population: Population, scratch: Scratch, constraints: Constraints, scorer: Scorer
) -> None:
    _assess(population, scratch, constraints, scorer)


@kernel
def evolve(
    population: Population,
    scratch: Scratch,
    constraints: Constraints,
    scorer: Scorer,
    stream: Array,
    parameters: Record,
    stop: Array,
    until: int,
    to_beat: int,
) -> None:
    """Run to generation `until`. Returns early if stopped, or better than `to_beat`."""
    course = population.course
    while course["generation"] < until and not stop[0]:
        course["generation"] += 1
        share_fitness(population, scratch, scorer.unit)
        rank(scratch.ranking, scratch.shared)
        _breed(population, scratch, stream, parameters)
        _assess(population, scratch, constraints, scorer)
        if population.totals[course["fittest"]] > to_beat:
            return


@helper
def share_fitness(population: Population, scratch: Scratch, unit: float) -> None:
    """Divide each individual's fitness by how crowded it is, so that similar networks compete.

    Dividing a negative log score would reward crowding. So the fitness is the individual's lead
    over the worst score, plus one nat.
    """
    totals, radius = population.totals, population.course["radius"]
    worst = totals[0]
    for total in totals:
        worst = min(worst, total)
    if radius:
        fill_differences(population.dags, scratch.differences)
    for one in range(len(totals)):
        crowd = 1.0
        for other in range(len(totals)):
            if other != one and scratch.differences[one, other] < radius:
                crowd += 1 - scratch.differences[one, other] / radius
        scratch.shared[one] = (totals[one] - worst + unit) / crowd


@inline
def _breed(population: Population, scratch: Scratch, stream: Array, parameters: Record) -> None:
    """Replace the population by its children. The best by unshared score survives, at index 0."""
    copy(population.orders, scratch.orders)
    copy(population.bits, scratch.bits)
    copy(scratch.orders[population.course["fittest"]], population.orders[0])
    copy(scratch.bits[population.course["fittest"]], population.bits[0])
    base = donor = point = 0
    crossing = False
    for place in range(1, len(population.orders)):
        order, bits = population.orders[place], population.bits[place]
        if place % 2:
            base = scratch.ranking[below(stream, parameters["selected"])]
            donor = scratch.ranking[below(stream, parameters["selected"])]
            crossing = uniform(stream) < parameters["crossover_rate"]
            point = below(stream, len(bits))
        else:
            base, donor = donor, base
        copy(scratch.orders[base], order)
        copy(scratch.bits[base], bits)
        if crossing:
            cross_cycle(scratch.orders[base], scratch.orders[donor], order, scratch.places)
            copy(scratch.bits[donor, point:], bits[point:])
        if uniform(stream) < parameters["order_rate"]:
            displace(stream, order)
        flip_bits(stream, bits, parameters["bit_rate"])


@helper
def _assess(
    population: Population, scratch: Scratch, constraints: Constraints, scorer: Scorer
) -> None:
    totals, fittest = population.totals, 0
    for place in range(len(totals)):
        dag = population.dags[place]
        chromosome = Chromosome(population.orders[place], population.bits[place])
        decode(chromosome, constraints, dag, scratch.places, scratch.walk)
        totals[place] = 0
        for child in range(len(dag)):
            population.scores[place, child] = family_score(scorer, child, parents_of(dag[child]))
            totals[place] += population.scores[place, child]
        if totals[place] > totals[fittest]:
            fittest = place
    population.course["fittest"] = fittest
