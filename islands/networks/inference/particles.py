"""What is known of the hidden variables, as the families of a network are taken in one by one.

Each row has some particles, which are weighted guesses. A hidden discrete variable splits each
particle into one for every state. The hidden continuous variables stay jointly normal: states only
shift their means, so all particles of all rows share one covariance. That is exact until there
are too many particles, or a curve or another kind of conditional meets a hidden continuous
variable. Then it draws.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from islands.deadlines import give_up_if_overdue
from islands.networks.conditionals.regression import Regression, normal_log_density
from islands.networks.conditionals.within import Within
from islands.networks.distribution import Distribution
from islands.networks.inference.groups import Group
from islands.networks.inference.mixture import Mixture
from islands.networks.logs import log_sum
from islands.tables import Floats

MOST_PARTICLES, LEAST_PARTICLES = 200_000, 1000  # for a row
_MOST_DRAWS = 40_000
CELLS_AT_ONCE = 1 << 23


class _NormalRange:
    """A range under normal distributions, mirrored into the lower tail, where floats are dense."""

    def __init__(self, within: Within, means: Floats, sd: float) -> None:
        low, high = (within.low - means) / sd, (within.high - means) / sd
        self._signs = np.where(low > 0, -1, 1)
        low, high = np.sort([low * self._signs, high * self._signs], axis=0)
        self._log_below = scipy.special.log_ndtr(high)
        below = scipy.special.log_ndtr(low) - self._log_below
        self._share = -np.expm1(below)  # of that, inside the range
        with np.errstate(divide="ignore"):
            self.log_chance = self._log_below + np.log(self._share)

    def draw(self, rng: np.random.Generator) -> Floats:
        """In standard deviations from each mean."""
        logs = self._log_below + np.log1p(-self._share * rng.random(self._share.shape))
        return np.asarray(self._signs * scipy.special.ndtri_exp(logs))


def is_normal(network: Distribution, variable: int) -> bool:
    return isinstance(network.conditionals[variable], Regression)


def bent_parents(network: Distribution, variable: int) -> list[int]:
    return [network.parents[variable][at] for at in sorted(network.conditionals[variable].bent)]


def would_draw(network: Distribution, group: Group) -> bool:
    """Whether a `Belief` about the group in one row would not be exact."""
    others = (family for family in group.families if not is_normal(network, family))
    members = group.hidden & {member for each in others for member in network.family(each)}
    members |= group.hidden & {p for each in group.families for p in bent_parents(network, each)}
    combinations = math.prod(network.arities[variable] or 1 for variable in group.hidden)
    discrete = all(network.arities[member] for member in members)
    return combinations > _room(group, MOST_PARTICLES) or not discrete


def _room(group: Group, most: int) -> int:
    return min(most, max(CELLS_AT_ONCE // len(group.hidden), LEAST_PARTICLES))


class Belief:
    def __init__(
        self,
        network: Distribution,
        cells: Floats,
        group: Group,
        most: int,
        rng: np.random.Generator,
    ) -> None:
        """The rows of `cells` all lack the hidden variables. Each gets up to `most` particles."""
        self.exact = True
        self._network, self._cells, self._hidden = network, cells, group.hidden
        self._most, self._rng = _room(group, most), rng
        self._draws = min(self._most, _MOST_DRAWS)  # once it is not exact anyway
        normal = [variable for variable in sorted(group.hidden) if is_normal(network, variable)]
        self._places = {variable: place for place, variable in enumerate(normal)}
        self._logs = np.zeros((cells.shape[1], 1))  # [rows, particles]: the weights
        self._means = np.zeros((len(normal), *self._logs.shape))
        self._covariance = np.zeros((len(normal), len(normal)))
        self._values: dict[int, Floats] = {}  # of the hidden variables that are not normal
        for variable in self._in_turn(group.families):
            give_up_if_overdue()
            self._take_in(variable)

    @property
    def log_evidence(self) -> Floats:
        """For each row, the density of the observed variables."""
        return log_sum(self._logs.T)

    def mixture(self, variable: int) -> Mixture:
        (rows, particles), place = self._logs.shape, self._places.get(variable)
        means = self._values[variable] if place is None else self._means[place]
        sd = 0.0 if place is None else math.sqrt(max(self._covariance[place, place], 0))
        owners = np.arange(rows).repeat(particles)
        return Mixture(owners, self._shares().ravel(), means.flatten(), np.full(means.size, sd))

    def chances(self, variable: int) -> Any:
        """Of each state, in the first row."""
        states = self._values[variable][0].astype(np.intp)
        return np.bincount(states, self._shares()[0], self._network.arities[variable])

    def _in_turn(self, families: list[int]) -> list[int]:
        """Other variables wait if they can, so that any draws follow all the normal evidence."""
        parents, hidden = self._network.parents, self._hidden
        early = {family for family in families if is_normal(self._network, family)}
        for family in reversed(families):
            if family in early:
                early |= hidden.intersection(parents[family])
        for family in set(families) - hidden:
            needed = hidden.intersection(parents[family])
            if needed <= early and needed.isdisjoint(self._places):
                early.add(family)
        return sorted(families, key=lambda family: family not in early)

    def _take_in(self, variable: int) -> None:
        conditional = self._network.conditionals[variable]
        if isinstance(conditional, Regression):
            self._settle(bent_parents(self._network, variable))
            self._take_in_normal(variable, conditional)
            return
        if isinstance(conditional, Within):
            place = self._places.get(self._network.parents[variable][0])
            if place is not None and self._covariance[place, place] > 0:
                self._draw(place, conditional)
                return
        self._settle(self._network.parents[variable])
        if variable not in self._hidden:
            own = self._cells[variable, :, None]
            self._logs = self._logs + conditional.log_density(self._given(variable), own)
        elif states := self._network.arities[variable]:
            if self._logs.shape[1] * states > (self._most if self.exact else self._draws):
                self._resample(max(self._draws // states, 1))
            logs = self._logs[..., None] + conditional.log_chances(self._given(variable), states)
            self._keep(np.arange(self._logs.shape[1]).repeat(states)[None])
            self._logs = logs.reshape(len(logs), -1)
            self._values[variable] = np.resize(np.arange(states, dtype=float), self._logs.shape)
        else:
            self._spread()
            given = [np.broadcast_to(x, self._logs.shape).ravel() for x in self._given(variable)]
            drawn = conditional.draw(given, self._logs.size, self._rng)
            self._values[variable] = drawn.reshape(self._logs.shape)

    def _settle(self, variables: Iterable[int]) -> None:
        """Draw those that are hidden and normal, so that each particle has one value of them."""
        for variable in variables:
            if (place := self._places.get(variable)) is not None and self._covariance[place, place]:
                self._draw(place)

    def _given(self, variable: int) -> list[Any]:
        """A hidden continuous parent is given as its mean."""
        parents, places = self._network.parents[variable], self._places
        means = {parent: self._means[places[parent]] for parent in parents if parent in places}
        return [means.get(p, self._values.get(p, self._cells[p, :, None])) for p in parents]

    def _take_in_normal(self, variable: int, regression: Regression) -> None:
        starts = zip(self._network.parents[variable], regression.terms.starts, strict=False)
        terms = {self._places[parent]: start for parent, start in starts if parent in self._places}
        places, slopes = list(terms), regression.coefficients[list(terms.values())]
        mean, links = regression.predictor(self._given(variable)), slopes @ self._covariance[places]
        variance = max(float(links[places] @ slopes), 0) + regression.sd**2
        if (place := self._places.get(variable)) is not None:
            self._means[place], links[place] = mean, variance
            self._covariance[place] = self._covariance[:, place] = links
            return
        errors = self._cells[variable, :, None] - mean
        self._logs = self._logs + normal_log_density(errors, variance)
        self._condition(links, variance, errors)

    def _condition(self, links: Floats, variance: float, errors: Floats) -> None:
        """On a value that is `errors` from its mean, and has the covariances `links`."""
        [tied] = links.nonzero()
        gains = links[tied] / (variance or 1)
        self._means[tied] += gains[:, None, None] * errors
        self._covariance[np.ix_(tied, tied)] -= np.outer(gains, links[tied])

    def _draw(self, place: int, within: Within | None = None) -> None:
        """A draw `within` a range weighs as much as the range is likely, however little that is."""
        sd = math.sqrt(variance := max(self._covariance[place, place], 0))
        if within:
            self._logs = self._logs + _NormalRange(within, self._means[place], sd).log_chance
        self._spread()
        if within:
            normal = _NormalRange(within, self._means[place], sd).draw(self._rng)
        else:
            normal = self._rng.standard_normal(self._logs.shape)
        self._condition(self._covariance[place].copy(), variance, sd * normal)
        self._covariance[place] = self._covariance[:, place] = 0

    def _spread(self) -> None:
        """Make sure of enough particles to draw for, with weights that are even enough."""
        count, particles = self._draws, self._logs.shape[1]
        if particles != count or (self._shares() ** 2).sum(axis=1).max() > 2 / count:
            self._resample(count)
        self.exact = False

    def _resample(self, count: int) -> None:
        """One from each equal slice of the total weight, so that few are lost by chance."""
        (rows, particles), total = self._logs.shape, self.log_evidence
        row = np.arange(rows)[:, None]  # added to the shares, so that one search serves all rows
        points = row + (np.arange(count) + self._rng.random((rows, count))) / count
        bounds = row + self._shares().cumsum(axis=1).clip(max=1)
        chosen = np.searchsorted(bounds.ravel(), points, side="right") - row * particles
        self._keep(chosen.clip(0, particles - 1))
        self._logs = np.repeat(total[:, None] - math.log(count), count, axis=1)
        self.exact = False

    def _keep(self, chosen: Any) -> None:
        rows = np.arange(len(self._logs))[:, None]
        self._means = self._means[:, rows, chosen]
        self._values = {variable: each[rows, chosen] for variable, each in self._values.items()}

    def _shares(self) -> Floats:
        """Equal in a row that is impossible."""
        logs = np.maximum(self._logs, -1e300)
        shares = np.exp(logs - logs.max(axis=1, keepdims=True))
        return shares / shares.sum(axis=1, keepdims=True)
