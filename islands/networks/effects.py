"""The effect of one variable on another in one network, as drawn and under other directions."""

import math
from typing import NamedTuple

import numpy as np

from islands.graphs.directions import deciding_neighbours, may_affect, possible_parents
from islands.networks.distribution import Distribution
from islands.networks.inference import infer
from islands.networks.posteriors import figures_of
from islands.tables import Codes, Floats, unobserved

_MOST_STRATA, _DRAWN_STRATA = 4096, 500


class Question(NamedTuple):
    cause: int
    values: tuple[float, float]  # the states or numbers that it is forced to, first and second
    target: int
    weights: Floats  # of its `figures_of`, in the sum that is compared
    seed: int


class Contrast(NamedTuple):
    effect: float  # with every arc as it is drawn
    least: float  # over the directions that are open
    greatest: float
    has_path: bool
    exact: bool


def contrast(network: Distribution, question: Question) -> Contrast:
    (drawn, known), cause, target = network.causal_graph, question.cause, question.target
    has_path, effect, exact = drawn.leads_to(cause, target), 0.0, True
    if has_path:
        forced = [network.intervened({cause: value}) for value in question.values]
        nothing = unobserved(forced[0].variables, 1)
        (first, one), (second, other) = (_answers(each, nothing, question) for each in forced)
        effect, exact = float(second[0] - first[0]), one and other
    effects = [effect]
    if any(target in onward for onward in deciding_neighbours(known, cause).values()):
        for parents, chosen in possible_parents(known, cause):
            if not may_affect(chosen, cause, target):
                effects.append(0.0)
            elif parents != drawn.parents[cause]:
                adjusted, sure = _adjusted(network, question, sorted(parents))
                effects, exact = [*effects, adjusted], exact and sure
    return Contrast(effect, min(effects), max(effects), has_path, exact)


def _adjusted(network: Distribution, question: Question, parents: list[int]) -> tuple[float, bool]:
    """The effect if the cause had these parents (Maathuis, Kalisch and Bühlmann 2009).

    Equivalent DAGs share one distribution, in which an effect is the mean difference among rows
    that agree on the cause's parents.
    """
    strata, weights, exact = _strata(network, parents, question.seed)
    strata, count = np.tile(strata, 2), len(weights)
    strata[question.cause] = np.repeat(question.values, count)
    possible = np.isfinite(infer(network, strata, None, question.seed).logs[0])
    both = possible[:count] & possible[count:]  # without smoothing, a stratum may lack one value
    if not both.any():
        return 0.0, False
    answers, sure = _answers(network, strata[:, np.tile(both, 2)], question)
    first, second = answers.reshape(2, -1)
    return float(np.average(second - first, weights=weights[both])), exact and sure


def _strata(network: Distribution, parents: list[int], seed: int) -> tuple[Codes, Floats, bool]:
    """Rows that give only the parents, their weights, and whether those are exact."""
    variables = network.variables
    arities = [len(variables[parent].states) for parent in parents]
    if not 0 < (count := math.prod(arities)) <= _MOST_STRATA:
        strata = unobserved(variables, _DRAWN_STRATA)
        strata[parents] = network.sample(_DRAWN_STRATA, np.random.default_rng(seed))[parents]
        straight = all(variable.continuous and not variable.curve for variable in variables)
        straight = straight and not any(own.bent for own in network.conditionals)
        return strata, np.ones(_DRAWN_STRATA), straight  # then all strata have the same effect
    strata = unobserved(variables, count)
    strata[parents] = np.indices(arities).reshape(len(parents), count)
    inferred = infer(network, strata, None, seed)
    return strata, np.exp(inferred.logs[0]), inferred.exact


def _answers(network: Distribution, codes: Codes, question: Question) -> tuple[Floats, bool]:
    """For each row, the probability of the target's state, or its mean."""
    inferred = infer(network, codes, question.target, question.seed, True)
    variable = network.variables[question.target]
    return question.weights @ figures_of(variable, inferred, ()), inferred.exact
