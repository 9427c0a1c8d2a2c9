"""`effect`: what forcing one variable would do to another, and how sure that is."""

import math
import os
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from islands.errors import InputError, listed, logger
from islands.networks.blend import Blend
from islands.networks.cautions import HIDDEN_CAUSES, cautions
from islands.networks.effects import Question, contrast
from islands.networks.ensemble import Ensemble
from islands.networks.evidence import spelled_out
from islands.networks.loading import Source, load
from islands.networks.network import Network
from islands.networks.posteriors import doubts_about_count, interval
from islands.result import Result, stored_result
from islands.settings.questions import IntervalSettings
from islands.tables import Label, plain

_NO_INTERVAL = "There is no interval. For one, learn with `bootstrap=200`, and give the result."
_AS_DRAWN = "The arcs are taken to point from cause to effect, as they were given."
_SAMPLED = "The figures are approximate: exact inference is out of reach, so they were sampled."
_CLUSTERED = (
    "These networks were tuned to predict, and their hidden clusters take the place of some arcs. "
    'For effects, learn with `aim="structure"`.'
)


class Effect(NamedTuple):
    """What forcing one variable would do to another, as `effect` returns it.

    Attributes
    ----------
    effect : float
        The change in the probability of the target's state, or in the target's mean. With a
        bootstrap or an ensemble, it is the mean over their networks.
    low : float or None
        The lower end of the interval, or None without a bootstrap. The interval allows for doubt
        about the arcs, their directions and the probabilities.
    high : float or None
        Its upper end.
    level : float
        The share of samples in which such an interval is meant to hold the true effect.
    networks : int
        The number of networks that the figures are from.
    path_share : float
        The share of them in which a path of arcs leads from the cause to the target. In the others,
        the effect is 0.
    direction_range : tuple or None
        The least and the greatest effect over the directions that neither the data nor your
        knowledge fixes, each as a mean over the networks. It is None if they make no difference.
    adjustment_set : list or None
        Variables that a study could adjust for to measure this effect, by the arcs of the best
        network. It is empty if none is needed, and None if none would do.
    exact : bool
        False if any figure had to be estimated by sampling.
    notes : list of str
        What the answer assumes, and any reasons to doubt it.
    """

    effect: float
    low: float | None
    high: float | None
    level: float
    networks: int
    path_share: float
    direction_range: tuple[float, float] | None
    adjustment_set: list[Label] | None
    exact: bool
    notes: list[str]


def effect(
    source: Result | Network | Ensemble | Source,
    cause: Label,
    before: Any,
    after: Any,
    target: Label,
    state: Any = None,
    *,
    level: float = 0.9,
    seed: int = 0,
) -> Effect:
    """Estimate how one variable would change if another were forced from one value to another.

    The answer is causal only if no common cause of two variables is missing from the table. Its
    `notes` say so, and are logged. They also say if the cause has no path to the target, or if the
    answer hangs on the direction of an arc that nothing fixes.

    Parameters
    ----------
    source : Result, Network, Ensemble or path
        A result or its folder, or anything that `load` takes. There is an interval only for a
        result that was learned with the `bootstrap` setting, or for that result's `bootstrap`.
    cause : label
        The name of the variable to force.
    before : label or number
        The state or number that it is forced to for comparison.
    after : label or number
        The state or number whose effect is wanted.
    target : label
        The name of the variable that may change.
    state : label, optional
        The state of the target whose probability is compared. A continuous target takes none, and
        its mean is compared. So is that of a target whose states are all numbers, unless one is
        given.
    level : float, default 0.9
        The share of samples in which the interval is meant to hold the true effect.
    seed : int, default 0
        The seed of the random numbers, which matters only if the answer has to be sampled.

    Returns
    -------
    Effect
        The target's figure with the cause forced to `after`, less that with it forced to `before`.

    Raises
    ------
    InputError
        If a variable or state is unknown, or the cause is the target.

    Examples
    --------
    >>> import islands
    >>> round(islands.effect("asia", "smoke", "no", "yes", "lung", "yes").effect, 2)
    0.09
    >>> rows = islands.load("asia").sample(2000)
    >>> result = islands.learn(rows, address="none", tiers=[["smoke"], ["lung"]], bootstrap=50)
    >>> found = islands.effect(result, "smoke", "no", "yes", "lung", "yes")
    >>> found.low < found.effect < found.high
    True
    """
    asked = IntervalSettings.check({"level": level, "seed": seed})
    model = source = loaded(source)
    if isinstance(source, Result):
        model, source = source.bootstrap or source.ensemble or source.network, source.network
    assert not isinstance(model, Result)
    best = source.members[0] if isinstance(source, Ensemble) else source
    networks = model.blend.members
    (cause, pairs), each = _forced(best, cause, before, after), []
    for pair in pairs:
        question = _question(best.blend, cause, pair, target, state, asked.seed)
        each.append([contrast(network, question) for network in networks])
    contrasts = np.average(each, 0, list(pairs.values()))
    _, least, greatest, _, exact = contrasts.T
    mean, *ends, paths, _ = np.average(contrasts, 0, model.blend.weights).tolist()
    notes = [] if exact.all() else [_SAMPLED]
    graphs = [network.causal_graph for network in networks]
    notes += cautions(graphs, best.variables, [question.cause], {question.target})
    notes += [_CLUSTERED] if any(network.latent for network in networks) else []
    low = high = None
    if getattr(model, "resampled", False):
        low, high = interval(least, greatest, mean, asked.level)
        notes += doubts_about_count(len(networks), asked.level)
    else:
        notes.append(_NO_INTERVAL)
    notes += [_AS_DRAWN] * (best.distribution.undirected is None) + [HIDDEN_CAUSES]
    for note in notes:
        logger.warning("%s", note)
    return Effect(
        *(mean, low, high, asked.level, len(networks), paths),
        (ends[0], ends[1]) if (least < greatest).any() else None,
        next(filter(set(model.variables).issuperset, best.adjustment_sets(cause, target)), None),
        bool(exact.all()),
        notes,
    )


def loaded(source: Result | Network | Ensemble | Source) -> Result | Network | Ensemble:
    if isinstance(source, str | os.PathLike):
        return stored_result(source) or load(source)
    if not isinstance(source, Result | Network | Ensemble):
        raise InputError(f"An effect needs a result or a network; got {type(source).__name__}.")
    return source


def _forced(
    network: Network, cause: Label, before: Any, after: Any
) -> tuple[Label, dict[tuple[Any, Any], float]]:
    """The variable, and pairs of its values with their weights.

    A 0 in one of a variable's columns of 0 and 1 stands for its other states, each at its rate.
    """
    ends = [spelled_out(network.blend.variables, {cause: value}) for value in (before, after)]
    [name] = ends[0]
    if str(name) == str(plain(cause)):
        return name, {(before, after): 1.0}
    chances = network.query(name)
    sides = [own if isinstance(own := end[name], list) else [own] for end in ends]
    pairs = product(*sides) if before != after else [(sides[0][0], sides[0][0])]
    return name, {pair: math.prod(chances.get(x, 1) for x in pair) for pair in pairs}


def _question(
    blend: Blend, cause: Label, values: tuple[Any, Any], target: Label, state: Any, seed: int
) -> Question:
    start, end = blend.names.index(cause, "the cause"), blend.names.index(target, "the target")
    if start == end:
        raise InputError(f"{cause!r} is both the cause and the target.")
    first, second = (blend.encode({cause: value}, "the cause")[start, 0] for value in values)
    if first == second:
        raise InputError(
            f"{values[0]!r} and {values[1]!r} are the same value of {cause!r}, or lie in one bin."
        )
    states = blend.variables[end].states
    if state is not None and states:
        weights = np.arange(len(states)) == blend.encode({target: state}, "the target")[end, 0]
    elif state is not None:
        raise InputError(f"{target!r} is continuous, so its mean is compared. Give it no state.")
    elif any(isinstance(each, str) for each in states):
        raise InputError(f"Say which state of {target!r} is meant: {listed(states)}.")
    else:
        weights = np.array(states or (1, 0))  # a continuous target's figures are its mean and sd
    return Question(start, (first, second), end, weights.astype(float), seed)
