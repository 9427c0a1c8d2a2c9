"""The answers to queries and predictions, in the user's labels and units, with their intervals."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from islands.errors import InputError, logger
from islands.networks.inference.inferred import Inferred
from islands.networks.inference.mixture import Mixture
from islands.networks.logs import log_sum
from islands.tables import Codes, Floats, Label, Variable

LEVELS = (0.025, 0.25, 0.5, 0.75, 0.975)
_COMPONENTS, _LEAST_COMPONENTS = 20_000, 64  # for sampled quantiles: in all, and in each row
_EACH_TAIL = 2  # networks, that should lie beyond each end of an interval


class Posterior(dict[Any, float]):
    """The probability of each state of one variable, given the evidence of a query.

    It is a dict from state to probability, in the order of the variable's states. The probabilities
    sum to 1. A continuous variable has a `ContinuousPosterior` instead. In the answer of `joint`,
    each key is a tuple of states.

    Attributes
    ----------
    exact : bool
        True if the probabilities were computed exactly. False if that would have been too costly,
        so that they were estimated by random sampling.
    error : float
        How far sampling may have put a probability off: the largest standard error among them.
        It is 0 if the answer is exact.
    intervals : dict or None
        For the `bootstrap` of a result, each state's (low, high) interval. Otherwise None.
    """

    exact = True
    error = 0.0
    intervals: dict[Any, tuple[float, float]] | None = None


class ContinuousPosterior(Posterior):
    """The distribution of a continuous variable, given the evidence of a query.

    It is a dict with the keys "mean", "sd" (the standard deviation), and "2.5%", "25%", "50%",
    "75%" and "97.5%", the values that the variable stays below with those probabilities. All are in
    the variable's own units.

    Attributes
    ----------
    exact : bool
        True if the figures were computed exactly, and False if they were estimated by sampling.
    error : float
        The standard error that sampling leaves in the mean, or 0 if the answer is exact.
    intervals : dict or None
        For the `bootstrap` of a result, each figure's (low, high) interval. Otherwise None.
    """

    def __init__(self, variable: Variable, inferred: Inferred) -> None:
        figures = summarised(variable, inferred, "The evidence")
        super().__init__({key: float(each[0]) for key, each in figures.items()})
        self._mixture: Any = inferred.mixture
        self._variable = variable

    def quantile(self, level: float) -> float:
        """Compute the value that the variable stays below with a given probability.

        Parameters
        ----------
        level : float
            The probability, above 0 and below 1.

        Returns
        -------
        float
            The value, in the variable's own units.
        """
        return float(self._mixture.quantile(_checked(level), self._variable)[0])


class JointState(dict[Label, Label]):
    """The likeliest combination of states, given the evidence: a dict from variable to state.

    Attributes
    ----------
    probability : float
        The probability that the variables have all these states, given the evidence.
    log_probability : float
        Its natural logarithm, which is still usable where the probability is too small for a float.
    exact : bool
        False if a likelier combination may exist, or the probability was estimated by sampling.
    """

    def __init__(self, states: dict[Label, Label], log_probability: float, exact: bool) -> None:
        super().__init__(states)
        self.log_probability, self.exact = min(log_probability, 0.0), exact
        self.probability = math.exp(self.log_probability)
        if not exact:
            logger.warning("That is the likeliest state found, and a likelier one may exist.")


def posterior_of(variable: Variable, inferred: Inferred) -> Posterior:
    """For the only row of `inferred`."""
    posterior: Posterior
    if inferred.mixture:
        posterior = ContinuousPosterior(variable, inferred)
    else:
        chances = chances_in(inferred, "The evidence")[:, 0].tolist()
        posterior = Posterior(zip(variable.states, chances, strict=True))
    posterior.exact = inferred.exact
    return posterior


def sampling_error(variable: Variable, runs: Sequence[Inferred]) -> float:
    """Of the mean of some runs that differ only in their seeds."""
    reached = [figures_of(variable, run, ()) for run in runs if np.isfinite(run.logs).any()]
    if len(reached) < 2:
        return math.inf
    errors = np.std(reached, axis=0, ddof=1) / math.sqrt(len(reached))
    return float(errors[0, 0] if variable.continuous else errors.max())


def best_guesses(variable: Variable, chances: Floats) -> Codes:
    """For each row, the likeliest state or, on a scale of numbers, the one nearest the mean."""
    return variable.nearest(variable.positions @ chances) if variable.graded else chances.argmax(0)


def summarised(
    variable: Variable, inferred: Inferred, what: str, levels: Iterable[float] = LEVELS
) -> dict[str, Floats]:
    """The figures of a continuous target, or of a scale of numbers, in each row."""
    chances = chances_in(inferred, what)
    mixture = inferred.mixture or Mixture.of_points(variable.positions, chances)
    figures = dict(zip(("mean", "sd"), mixture.moments(variable), strict=True))
    if (
        (levels := list(levels)) and inferred.mixture and not inferred.exact
    ):  # it has a component for every sample
        mixture = mixture.merged(max(_COMPONENTS // inferred.logs.shape[1], _LEAST_COMPONENTS))
    for level in map(_checked, levels):
        figures[f"{100 * level:g}%"] = (
            mixture.quantile(level, variable)
            if inferred.mixture
            else _on_scale(variable, chances, level)
        )
    return figures


def _on_scale(variable: Variable, chances: Floats, level: float) -> Floats:
    """Each state is spread half a step each way. Whole steps would make intervals far too wide."""
    points, chances = np.sort(variable.positions), chances[variable.positions.argsort()]
    beyond = np.pad(points, 1, "reflect", reflect_type="odd")
    ends = (beyond[1:] + beyond[:-1]) / 2
    passed = ((level - chances.cumsum(axis=0) + chances) / chances.clip(1e-300)).clip(0, 1)
    return np.asarray((ends[0] + np.diff(ends) @ passed).clip(points[0], points[-1]))


def chances_in(inferred: Inferred, what: str, rows: Codes | None = None) -> Floats:
    """`what` names an impossible row by its number, or by its entry in `rows`."""
    totals = log_sum(inferred.logs)
    if (impossible := np.isinf(totals)).any():
        row = impossible.argmax() if rows is None else rows[impossible.argmax()]
        verdict = "impossible" if inferred.exact else "impossible, or too unlikely to sample"
        raise InputError(
            f"{what.format(row + 1)} is {verdict}: the network gives it probability 0."
        )
    return np.exp(inferred.logs - totals)


def warn_unless_exact(exact: bool, what: str) -> bool:
    if not exact:
        why = "exact inference is out of reach, so it was sampled"
        logger.warning("%s is approximate: %s.", what, why)
    return exact


def _checked(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"The level of a quantile is above 0 and below 1; got {level!r}.")
    return level


def figures_of(variable: Variable, inferred: Inferred, levels: Iterable[float] = LEVELS) -> Floats:
    """[figures, rows]: each state's probability, or the figures of a continuous variable."""
    if not inferred.mixture:
        return chances_in(inferred, "The evidence")
    return np.array(list(summarised(variable, inferred, "The evidence", levels).values()))


def interval(lows: Floats, highs: Floats, estimate: float, level: float) -> tuple[float, float]:
    """Percentiles of each network's least and greatest answer, widened to hold the estimate.

    The k-th of n sorted answers stands at the share k / (n + 1), which keeps an interval from few
    networks from being too short.
    """
    low = np.quantile(lows, (1 - level) / 2, method="weibull")
    high = np.quantile(highs, (1 + level) / 2, method="weibull")
    return min(float(low), estimate), max(float(high), estimate)


def doubts_about_count(networks: int, level: float) -> list[str]:
    enough = round(2 * _EACH_TAIL / (1 - level))
    text = (
        f"An interval at {level:.3g} from {networks:,} resamples is rough, and may be too short. "
        f"It takes about {enough:,} or more."
    )
    return [text] if networks < enough else []
