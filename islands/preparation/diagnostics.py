"""What the other columns of a table say about each one. That decides how its numbers are taken.

All is worked out on standardised columns, in which a gap is 0, and without a search.
"""

import math
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from islands.preparation.columns import label_columns, number_columns
from islands.preparation.ordering import DEGREES, log_odds_of_order
from islands.settings.aims import very_wide
from islands.stats.arrays import NO_VARIANCE
from islands.stats.least_squares import fit_each, gram_schmidt
from islands.stats.ranks import expected_normal_scores
from islands.tables.columns import Codes, Floats

_MOST_ROWS = 10_000  # which bounds the cost. A shape is plain long before that
_CELLS_AT_ONCE = 1 << 23  # of the neighbours that are held together, which is 32 MB
_CIRCLE = 500  # the columns that each is compared with, in a very wide table
_MOST_NEIGHBOURS = 16  # that a column is regressed on, which bounds the cost
_MOST_CANDIDATES = 48  # for the ties that show a column's order, which bounds the cost
_ROWS_PER_NEIGHBOUR = 15  # with fewer, such a regression would fit the noise
_RIDGE = 1e-5  # for neighbours that repeat each other. It is above the rounding of a float32
_ROWS_FOR_MORE_CURVES = 300, 1000  # from each, a curved variable gets one more column
_MOST_LOST = 0.2  # the share of variance that `blur` puts down to ties, at most
_PILE_CURVE = 0.16  # as much as a pile at a limit may bend a straight line
_LIGHT_TAILS = 3.6  # interquartile ranges that hold 95% of the values. A normal variable needs 2.9
_STRAY = 4  # interquartile ranges from the median, which light tails all but never reach
_LEAST_CURVE = 0.08  # a share of what straight lines leave. For less, more arcs are lost than won
_LEAST_UNITS_GAIN = 3  # nats, which is a likelihood ratio of 20
_KAPPA_SHARE = 0.85  # of a correlation, that equal values must explain to explain it all
_MOST_LEVERAGE = 0.1  # the share of a column's variance that one row may have, in its own units

LaggedCovariate = tuple[int, Floats]  # a variable, and its last value or its fellow rows' mean
Picker = Callable[[Floats], Floats]


class Diagnostics:
    def __init__(
        self,
        cells: Floats,
        mass: Floats,
        numeric: Sequence[bool],
        states: Sequence[Hashable],
        lagged_covariates: Sequence[LaggedCovariate] = (),
    ) -> None:
        """`cells` has numbers, or places in `states`. A `numeric` one gets a column of ranks."""
        self._sources = [*range(len(cells)), *(source for source, _ in lagged_covariates)]
        codings = {own: number for number, own in enumerate(states)}
        self._codings = np.array([codings[states[source]] for source in self._sources])
        if lagged_covariates:
            cells = np.vstack([cells, *(column for _, column in lagged_covariates)])
            numeric = [*numeric, *[True] * len(lagged_covariates)]
        step = math.ceil(len(mass) / _MOST_ROWS)
        if step > 1:  # in an order that the file's is not
            rows = np.lexsort(cells[:8])[::step]
            cells, mass = cells[:, rows], mass[rows]
        self.cells, self.rows, self._mass = cells, float(mass.sum()), mass
        self.curves = 2 + sum(self.rows >= least for least in _ROWS_FOR_MORE_CURVES)
        self._roots = np.sqrt(mass / mass.sum())
        columns = [self.of(i, True)[:1] if n else self._states(i) for i, n in enumerate(numeric)]
        self._owners = np.repeat(np.arange(len(cells)), list(map(len, columns)))
        self._columns = np.concatenate(columns)
        self._own_units = self._columns.copy()
        self._circle_size = _CIRCLE if very_wide(len(cells)) else len(self._columns)
        for index in np.flatnonzero(numeric).tolist():
            self._own_units[self._place(index)] = self.of(index, False)[0]

    def of(self, index: int, ranked: bool, curves: int = 0) -> Codes:
        """A variable's columns, each of length 1 and at right angles to those before it."""
        seen = ~np.isnan(self.cells[index])
        columns = np.zeros((1 + curves, len(seen)), np.float32)
        if seen.any():
            parts = number_columns(self.cells[index, seen], self._mass[seen], ranked, curves)
            roots = self._roots[seen]
            columns[:, seen] = gram_schmidt(roots, [(x - x[0]) * roots for x in parts])
        return columns

    def is_normal(self, index: int) -> bool:
        """Whether its ranks would change it by hardly more than chance does."""
        place = self._place(index)
        return bool(1 - self._columns[place] @ self._own_units[place] < max(0.003, 2 / self.rows))

    def straight_in_own_units(self, indices: Sequence[int]) -> list[int]:
        """Those that their neighbours explain better in their own units than by their ranks."""
        places = [
            p for p in map(self._place, indices) if self._has_low_leverage(self._own_units[p])
        ]
        found = []
        for some, near in self._neighbours(places):
            both = np.concatenate([near(self._columns), near(self._own_units)], axis=1)
            ranks, units = (
                (fit_each(each[some], both, _RIDGE)[1] ** 2).sum(axis=1).clip(NO_VARIANCE)
                for each in (self._columns, self._own_units)
            )
            gains = self.rows / 2 * np.log(ranks / units)
            found += self._owners[some][gains > _LEAST_UNITS_GAIN].tolist()
        return found

    def curved(self, ranked: dict[int, bool], piled: Container[int]) -> set[int]:
        """Both ends of each pair in which one's curves explain what straight lines leave."""
        indices = [index for index, source in enumerate(self._sources) if source in ranked]
        own = np.array([self.of(i, ranked[self._sources[i]], self.curves) for i in indices])
        places = list(map(self._place, indices))
        self._columns[places] = own[:, 0]
        curves = own[:, 1:].reshape(-1, own.shape[-1])
        nats = math.log(self.rows) / 2 + 2 * math.log(len(self.cells)) + self.curves - 1
        least, found = max(-math.expm1(-2 * nats / self.rows), _LEAST_CURVE), set[int]()
        for some, near in self._neighbours(places[: len(ranked)]):
            _, residuals = fit_each(self._columns[some], near(self._columns), _RIDGE)
            shares = ((residuals @ curves.T) ** 2).reshape(len(some), -1, self.curves).sum(axis=2)
            shares /= (residuals**2).sum(axis=1, keepdims=True).clip(1e-6)
            for one, other in np.argwhere(shares > least).tolist():
                ends = {int(self._owners[some[one]]), self._sources[indices[other]]}
                share = shares[one, other]
                if len(ends) > 1 and (share > _PILE_CURVE or not any(end in piled for end in ends)):
                    found |= ends
        return found

    def blur(self, index: int) -> float:
        """The share of the true quantity's variance that ties and stray values hide."""
        seen = ~np.isnan(self.cells[index])
        values = self.cells[index, seen]
        scores = expected_normal_scores(values, self._mass[seen])
        least, low, middle, high, most = np.quantile(values, [0.025, 0.25, 0.5, 0.75, 0.975])
        light = most - least < _LIGHT_TAILS * (high - low)
        stray = light & (abs(values - middle) > _STRAY * (high - low))
        lost = 1 - np.average(scores**2 * (1 - 1.5 * stray), weights=self._mass[seen])
        return round(min(float(lost), _MOST_LOST), 3)

    def log_odds_of_order(self, index: int) -> float:
        """That its values are a scale, against their being codes that only look like numbers."""
        seen = ~np.isnan(self.cells[index])
        values, levels = np.unique(self.cells[index, seen], return_inverse=True)
        if len(values) < 2:
            return 0.0
        circle = self._circle(self._place(index))
        columns, sources = self._columns[circle], np.array(self._sources)[self._owners[circle]]
        smooth = self.of(index, True, min(len(values) - 1, DEGREES) - 1)
        candidates = others = np.flatnonzero(sources != index)
        if len(smooth) == len(values) - 1:  # so they span every tie, and soon show the strongest
            between = ((columns @ smooth.T) ** 2).sum(axis=1)[others]
            others = np.sort(others[np.argsort(-between, kind="stable")[:_MOST_CANDIDATES]])
        correlations = columns[others] @ smooth[0]
        others = others[~self._only_agree(index, self._owners[circle][others], correlations)]
        rows = np.sqrt(self._mass[seen]), smooth[:, seen], columns[others][:, seen]
        return log_odds_of_order(levels, *rows, len(candidates))

    def _only_agree(self, index: int, others: Codes, correlations: Floats) -> Codes:
        """Which others are correlated with it only by often having the same value.

        A place of birth and one of residence do, however the places are numbered. Their correlation
        is then no more than Cohen's kappa, where that of two scales is about twice as much.
        """
        own = self.cells[index]
        shares = (shares := self._mass * ~np.isnan(own)) / shares.sum()
        by_chance = (np.bincount(np.unique(own, return_inverse=True)[1], shares) ** 2).sum()
        kappas = ((self.cells[others] == own) @ shares - by_chance) / (1 - by_chance)
        surely = abs(correlations) - 2 / math.sqrt(self.rows)  # less two standard errors
        same_states = self._codings[others] == self._codings[index]
        return same_states & (kappas > _KAPPA_SHARE * surely.clip(0))

    def _place(self, index: int) -> int:
        return int(np.searchsorted(self._owners, index))

    def _circle(self, place: int) -> slice:
        start = place - place % self._circle_size
        return slice(start, start + self._circle_size)

    def _states(self, index: int) -> Codes:
        seen = ~np.isnan(self.cells[index])
        dummies = label_columns(self.cells[index, seen], np.ones(seen.sum()))
        columns, roots = np.zeros((len(dummies), len(seen)), np.float32), self._roots[seen]
        if len(dummies):
            columns[:, seen] = gram_schmidt(roots, list(dummies * roots))
        return columns

    def _has_low_leverage(self, column: Floats) -> bool:
        return bool((column**2).max() < max(_MOST_LEVERAGE, 9 / len(column)))

    def _neighbours(self, places: list[int]) -> Iterator[tuple[Codes, Picker]]:
        """Some columns at a time, with a way to pick those that each is most correlated with."""
        for circle, own in groupby(places, self._circle):
            yield from self._neighbours_in(circle, list(own))

    def _neighbours_in(self, circle: slice, places: list[int]) -> Iterator[tuple[Codes, Picker]]:
        count, rows = self._columns[circle].shape
        most = max(min(_MOST_NEIGHBOURS, count - 1, rows // _ROWS_PER_NEIGHBOUR), 1)
        step = max(_CELLS_AT_ONCE // max(most * rows, count), 1)
        for start in range(0, len(places), step):
            some = np.array(places[start : start + step])
            sizes = abs(self._columns[some] @ self._columns[circle].T)
            sizes[np.arange(len(some)), some - circle.start] = 0
            chosen = np.argpartition(-sizes, most - 1, axis=1)[:, :most]
            real = np.take_along_axis(sizes, chosen, 1) ** 2 * self.rows > 2 * math.log(count) + 4
            kept = real.any(axis=0)
            yield some, partial(_picked, circle.start + chosen[:, kept], real[:, kept])


def _picked(chosen: Codes, real: Codes, columns: Floats) -> Floats:
    return columns[chosen] * real[..., None]
