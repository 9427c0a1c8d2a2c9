"""Stochastic EM where a table has continuous variables. It is used as `filling.Filling` is."""

from dataclasses import replace
from typing import Any

import numpy as np

from islands.deadlines import in_a_hurry
from islands.graphs.paths import children_of
from islands.networks.distribution import Codes, Floats, Parents, Structure
from islands.networks.mixed.conditionals import (
    Conditional,
    Lookup,
    Regression,
    draw_states,
    normalised,
)
from islands.networks.mixed.distribution import MixedDistribution, to_normal_scale, to_own_units
from islands.networks.mixed.fitting import Fitter, family_table
from islands.networks.smoothing import Smoothing
from islands.tables.limits import check_cells
from islands.tables.table import Table
from islands.tables.thinning import thinned, thinning

_LEAST_STEPS, _MOST_STEPS, _CELLS_PER_FIT = 4, 50, 20_000_000
_ROWS_PER_TERM = 3


class MixedFilling:
    def __init__(self, table: Table, seed: int, saved: dict[str, Any] | None = None) -> None:
        """A row with gaps is copied for each of its occurrences."""
        partial, saved = np.isnan(table.codes).any(axis=0), saved or {}
        self._thinning = saved.get("thinning", thinning(table))
        table = thinned(table, self._thinning)
        copies = np.where(partial, table.counts, 1)
        check_cells(copies.sum(), len(table.names), "The table, with its rows that have gaps")
        rows = np.arange(len(copies)).repeat(copies)
        self._own = table.taken(rows, (table.counts // copies)[rows])
        codes, forced = self._own.codes, self._own.forced
        self._forced = np.zeros(codes.shape, bool) if forced is None else forced
        self._gaps, self._seed, self._draws = np.isnan(codes), seed, 0
        self.steps = 0  # that `settle` last took
        self._values = to_normal_scale(table.variables, codes).copy()
        if saved:
            self._values[self._gaps], self._draws = saved["guesses"], saved["steps"]
            return
        random = self._next_random()
        for column, gaps in zip(self._values, self._gaps, strict=True):
            seen = np.zeros(1) if gaps.all() else column[~gaps]  # a resample may have none
            column[gaps] = random.choice(seen, gaps.sum())

    def state(self) -> dict[str, Any]:
        return {
            "guesses": self._values[self._gaps],
            "steps": self._draws,
            "thinning": self._thinning,
        }

    def table(self) -> Table:
        guesses = to_own_units(self._own.variables, self._values)
        return replace(self._own, codes=np.where(self._gaps, guesses, self._own.codes))

    def usual_steps(self, share: float = 1.0) -> int:
        return max(int(share * min(_CELLS_PER_FIT / self._values.size, _MOST_STEPS)), _LEAST_STEPS)

    def settle(self, parents: Parents, steps: int, smoothing: Smoothing = 1.0) -> MixedDistribution:
        """Fit and redraw the gaps, in turn. Return the mean of the later half's fits."""
        children, structure, fits = children_of(parents), Structure(parents), []
        # A row says nothing of a variable's regression unless it, or one below it, is observed.
        telling = ~self._gaps
        for variable in reversed(structure.order):
            telling[variable] |= telling[children[variable]].any(axis=0)
            telling[variable] &= ~self._forced[variable]
        for step in range(steps):
            whole = Fitter(replace(self._own, codes=self._values), smoothing)
            conditionals = []
            for child in range(len(parents)):
                family, rows = list(structure.family(child)), telling[child]
                if step == 0 and (complete := ~self._gaps[family].any(axis=0)).mean() < 0.5:
                    rows = rows & complete  # from so many guesses, EM would take too long
                conditionals.append(
                    self._fit(family, rows, smoothing) or whole.fit(child, family[:-1])
                )
            network = MixedDistribution(parents, conditionals, self._own.variables)
            fits.append(network.conditionals)
            random = self._next_random()
            for variable in np.flatnonzero(self._gaps.any(axis=1)).tolist():
                self._redraw(network, variable, children[variable], random)
            if in_a_hurry():
                break
        self.steps = len(fits)
        pooled = list(map(_pooled, zip(*fits[self.steps // 2 :], strict=True)))
        return replace(network, conditionals=pooled)

    def _fit(self, family: list[int], rows: Codes, smoothing: Smoothing) -> Conditional | None:
        """Its last member's regression on some rows. None if those are all, or too few."""
        arities = self._own.arities[family]
        if rows.all() or arities.all() or rows.sum() < _ROWS_PER_TERM * arities.clip(1).sum():
            return None
        part = family_table(replace(self._own, codes=self._values), family, rows)
        return Fitter(part, smoothing).fit(len(family) - 1, range(len(family) - 1))

    def _next_random(self) -> np.random.RandomState:
        """Unlike a Generator's, its draws are the same under every numpy version."""
        self._draws += 1
        seeds = np.random.SeedSequence(self._seed, spawn_key=(self._draws, 1))
        return np.random.RandomState(seeds.generate_state(4))

    def _redraw(
        self,
        network: MixedDistribution,
        variable: int,
        children: list[int],
        random: np.random.RandomState,
    ) -> None:
        """Draw the variable's gaps, given the rest of their rows.

        Where a variable was set, its parents have no say in it.
        """
        [rows], families = self._gaps[variable].nonzero(), [variable, *children]
        near = {member for family in families for member in network.family(family)}
        values = {member: self._values[member, rows] for member in near}
        follows = {family: ~self._forced[family, rows] for family in families}

        def log_density(among: list[int], value: Floats) -> Floats:
            cells = values | {variable: value}
            logs = (np.where(follows[each], network.log_density(each, cells), 0) for each in among)
            return sum(logs, np.zeros(len(rows)))

        own, now = network.conditionals[variable], values[variable]
        if not isinstance(own, Regression):
            states = range(len(network.variables[variable].states))
            logs = np.column_stack([log_density(families, np.full(len(rows), s)) for s in states])
            self._values[variable, rows] = draw_states(normalised(logs), len(rows), random)
            return
        # The regressions together make it normal. Its discrete children may then refuse the draw.
        centre, precision = own.predictor(network.given(variable, values)), np.ones(len(rows))
        if not follows[variable].all():  # it was set to some value like the others of its column
            column = self._values[variable]
            centre = np.where(follows[variable], centre, column.mean())
            precision[~follows[variable]] = (own.sd / max(column.std(), own.sd)) ** 2
        pull = precision * (centre - now) / own.sd
        discrete = []
        for child in children:
            if isinstance(regression := network.conditionals[child], Regression):
                term = regression.starts[network.parents[child].index(variable)]
                slope = regression.coefficients[term] * own.sd / regression.sd * follows[child]
                error = values[child] - regression.predictor(network.given(child, values))
                pull, precision = pull + slope * error / regression.sd, precision + slope**2
            else:
                discrete.append(child)
        drawn = now + own.sd * (
            pull / precision + random.standard_normal(len(rows)) / precision**0.5
        )
        odds = log_density(discrete, drawn) - log_density(discrete, now)
        taken = random.standard_exponential(len(rows)) > -odds
        self._values[variable, rows] = np.where(taken, drawn, now)


def _pooled(fits: tuple[Any, ...]) -> Conditional:
    """The spread between the fits widens the standard errors, by Rubin's rule."""
    if len(fits) == 1:
        return fits[0]
    if isinstance(fits[0], Lookup):
        return Lookup(np.mean([fit.table for fit in fits], axis=0))
    coefficients = np.array([fit.coefficients for fit in fits])
    within = np.mean([fit.errors**2 for fit in fits], axis=0)
    errors = np.sqrt(within + (1 + 1 / len(fits)) * coefficients.var(axis=0, ddof=1))
    pooled = replace(fits[0], coefficients=coefficients.mean(axis=0), errors=errors)
    if isinstance(pooled, Regression):
        return replace(pooled, sd=float(np.mean([fit.sd**2 for fit in fits]) ** 0.5))
    return pooled
