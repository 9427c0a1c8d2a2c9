"""The generation loop (Brouard et al., Fig. 2 and section 3.8), with niching and adaptive rates."""

from typing import NamedTuple

import numpy as np

from islands.evolution.ga.mutation import Mutator, adapt, mutate
from islands.evolution.ga.operators import cross, select_rank
from islands.evolution.messages import NO_SCORE, Individual
from islands.evolution.optima import niched_fitness
from islands.settings.search import GaSettings
from scoring.bundles import bundle
from scoring.jit import Array, Record, helper, inline, kernel, new_record
from scoring.primitives import copy, rank
from scoring.random_streams import uniform
from scoring.scorer import Scorer


@bundle
class Population(NamedTuple):
    """There are twice as many slots as individuals, so that children never overwrite parents."""

    dags: Array  # uint16[slots, variables, 1 + most parents]
    scores: Array  # int64[slots, variables]
    fitness: Array  # int64[slots]: the score, or NO_SCORE if equivalent to a listed optimum
    rates: Array  # float64[slots]: the mutation rate
    members: Array  # int64[size]: the slots of the individuals, fittest first
    nursery: Array  # int64[size]: the other slots
    best: Individual  # the best ever bred, penalised or not
    course: Record  # generation, best_score, best_generation, top_fitness, stalled generations


def new_population(start: Array, size: int, rate: float) -> Population:
    return Population(
        dags=np.zeros((2 * size, *start.shape), np.uint16),
        scores=np.zeros((2 * size, len(start)), np.int64),
        fitness=np.zeros(2 * size, np.int64),
        rates=np.full(2 * size, rate),
        members=np.arange(size),
        nursery=np.arange(size, 2 * size),
        best=Individual(start.copy(), np.zeros(len(start), np.int64)),
        course=new_record(
            generation=0, best_score=NO_SCORE, best_generation=0, top_fitness=NO_SCORE, stalled=0
        ),
    )


def new_parameters(settings: GaSettings, rate: float) -> Record:
    adaptive = settings.adaptive_rate
    return new_record(
        elites=settings.elites,
        crossover_rate=settings.crossover_rate,
        gamma=settings.gamma,
        stall_limit=settings.stall_generations if settings.niching else 2**62,
        shrink=settings.rate_shrink if adaptive else 1.0,
        growth=settings.rate_growth if adaptive else 1.0,
        floor=rate * settings.rate_floor,
        ceiling=min(rate * settings.rate_ceiling, 1.0),
    )


@kernel
def reassess(population: Population, listed: Array) -> None:
    """Rank the members again, after they or the optima list have changed."""
    for slot in population.members:
        _assess(population, slot, listed)
    rank(population.members, population.fitness)
    top_fitness, course = population.fitness[population.members[0]], population.course
    if top_fitness != course["top_fitness"]:
        course["top_fitness"], course["stalled"] = top_fitness, 0


@kernel
def evolve(
    population: Population,
    mutator: Mutator,
    scorer: Scorer,
    stream: Array,
    parameters: Record,
    listed: Array,
    stop: Array,
    until: int,
    to_beat: int,
) -> None:
    """Run to generation `until`. Returns early if stalled, stopped, or better than `to_beat`."""
    course = population.course
    while course["generation"] < until and course["stalled"] < parameters["stall_limit"]:
        if stop[0] or course["best_score"] > to_beat:
            return
        course["generation"] += 1
        _breed(population, mutator, scorer, stream, parameters, listed)
        adapt(mutator, parameters["gamma"])
        _replace(population, parameters)
        course["stalled"] += 1
        if population.fitness[population.members[0]] > course["top_fitness"]:
            course["top_fitness"], course["stalled"] = population.fitness[population.members[0]], 0


@inline
def _breed(
    population: Population,
    mutator: Mutator,
    scorer: Scorer,
    stream: Array,
    parameters: Record,
    listed: Array,
) -> None:
    members, rates = population.members, population.rates
    base, donor, crossing = 0, 0, False
    for place, slot in enumerate(population.nursery):
        if place % 2 == 0:
            base = members[select_rank(stream, len(members))]
            donor = members[select_rank(stream, len(members))]
            crossing = uniform(stream) < parameters["crossover_rate"]
        else:
            base, donor = donor, base
        child, parent = _individual(population, slot), _individual(population, base)
        copy(parent.dag, child.dag)
        copy(parent.scores, child.scores)
        if crossing:
            cross(child, parent, _individual(population, donor), mutator.walk)
        gain = mutate(mutator, scorer, stream, child, rates[base])
        rates[slot], rates[base] = adapted_rates(rates[base], gain, parameters)
        _assess(population, slot, listed)


@inline
def adapted_rates(rate: float, gain: int, parameters: Record) -> tuple[float, float]:
    """The new mutation rates of a mutant and of the individual that it came from.

    The fitter of the two gets the lower rate (Brouard et al., Fig. 4).
    """
    lower = max(rate * parameters["shrink"], parameters["floor"])
    higher = min(rate * parameters["growth"], parameters["ceiling"])
    return (lower, higher) if gain > 0 else (higher, lower)


@inline
def _replace(population: Population, parameters: Record) -> None:
    """The elites stay, and the best children take the other places."""
    members, nursery, elites = population.members, population.nursery, parameters["elites"]
    rank(nursery, population.fitness)
    for place in range(elites, len(members)):
        members[place], nursery[place - elites] = nursery[place - elites], members[place]
    rank(members, population.fitness)
    for slot in members[:elites]:
        rate = population.rates[slot] * parameters["shrink"]
        population.rates[slot] = max(rate, parameters["floor"])


@helper
def _assess(population: Population, slot: int, listed: Array) -> None:
    individual, course = _individual(population, slot), population.course
    score = 0
    for gene_score in individual.scores:
        score += gene_score
    population.fitness[slot] = niched_fitness(individual.dag, score, listed)
    if score > course["best_score"]:
        course["best_score"], course["best_generation"] = score, course["generation"]
        copy(individual.dag, population.best.dag)
        copy(individual.scores, population.best.scores)


@inline
def _individual(population: Population, slot: int) -> Individual:
    return Individual(population.dags[slot], population.scores[slot])
