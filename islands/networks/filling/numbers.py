"""The guesses in a table that has continuous variables, which are drawn a column at a time."""

import math
from dataclasses import replace

import numpy as np

from islands.graphs.paths import children_of, in_order
from islands.networks.conditionals.family import Family, families_in
from islands.networks.conditionals.regression import Regression
from islands.networks.distribution import Distribution, Parents
from islands.networks.filling.loop import Filling, Guesses, canonical_order
from islands.networks.logs import draw_states, normalised
from islands.tables import Codes, Floats, Table, to_normal_scale
from islands.tables.limits import check_cells
from islands.tables.variable import to_own_units

_MOST_STEPS, _CELLS_PER_FIT = 50, 20_000_000
_ROWS_PER_TERM, _FORGOTTEN = 3, 0.02
_MANY_GAPS = 0.2  # as a share of a column. With fewer, the guesses matter less


class NumberFilling(Filling):
    def __init__(self, table: Table, seed: int, saved: Guesses) -> None:
        """A row with gaps is copied for each of its occurrences."""
        super().__init__(table, saved)
        table, partial = self._source, np.isnan(table.codes).any(axis=0)
        copies = np.where(partial, table.counts, 1)
        check_cells(copies.sum(), len(table.names), "The table, with its rows that have gaps")
        self._as_given = saved.get("as_given", table.structure.is_placed)
        rows = np.arange(len(copies)) if self._as_given else canonical_order(table)
        rows = rows.repeat(copies[rows])
        self._own = table.taken(rows, (table.counts // copies)[rows])
        codes, forced = self._own.codes, self._own.forced
        self._forced = np.zeros(codes.shape, bool) if forced is None else forced
        self._gaps, self._seed, self._draws = np.isnan(codes), seed, 0
        self._values = to_normal_scale(table.variables, codes).copy()
        self._share = float(self._gaps.mean(axis=1).max())  # of the column with the most gaps
        if saved:
            self._values[self._gaps], self._draws = saved["guesses"], saved["steps"]
            return
        random = self._next_random()
        for column, gaps in zip(self._values, self._gaps, strict=True):
            seen = np.zeros(1) if gaps.all() else column[~gaps]  # a resample may have none
            column[gaps] = random.choice(seen, gaps.sum())

    def state(self) -> Guesses:
        own = {"guesses": self._values[self._gaps], "steps": self._draws}
        return super().state() | own | {"as_given": self._as_given}

    def table(self) -> Table:
        guesses = to_own_units(self._own.variables, self._values)
        return replace(self._own, codes=np.where(self._gaps, guesses, self._own.codes))

    def rough_steps(self) -> int:
        """Each step leaves of an error about the share of cells that are gaps."""
        needed = math.log(_FORGOTTEN) / math.log(min(max(self._share, _FORGOTTEN), 0.9))
        return min(max(math.ceil(needed), 2), super().rough_steps())

    def _steps_for_a_fit(self) -> float:
        need = min(self._share / _MANY_GAPS, 1)
        return float(min(_CELLS_PER_FIT / self._values.size, need * _MOST_STEPS))

    def _begin(self, parents: Parents) -> list[Family]:
        self._children = children_of(parents)
        # A row says nothing of a variable's regression unless it, or one below it, is observed.
        self._telling = telling = ~self._gaps
        for variable in reversed(in_order(parents)):
            telling[variable] |= telling[self._children[variable]].any(axis=0)
            telling[variable] &= ~self._forced[variable]
        return self._families(parents, first=True)

    def _redraw(self, network: Distribution) -> list[Family]:
        random = self._next_random()
        for variable in np.flatnonzero(self._gaps.any(axis=1)).tolist():
            self._redraw_column(network, variable, random)
        return self._families(network.parents, first=False)

    def _families(self, parents: Parents, first: bool) -> list[Family]:
        """A regression has only the telling rows, unless those are too few."""
        families = families_in(replace(self._own, codes=self._values), parents)
        for child, family in enumerate(families):
            rows, arities = self._telling[child], self._own.arities[family.members]
            if first and (complete := ~self._gaps[family.members].any(axis=0)).mean() < 0.5:
                rows = rows & complete  # from so many guesses, EM would take too long
            enough = rows.sum() >= _ROWS_PER_TERM * arities.clip(1).sum()
            if enough and not (rows.all() or arities.all()):
                families[child] = family.on_rows(rows)
        return families

    def _next_random(self) -> np.random.RandomState:
        """Unlike a Generator's, its draws are the same under every numpy version."""
        self._draws += 1
        seeds = np.random.SeedSequence(self._seed, spawn_key=(self._draws, 1))
        return np.random.RandomState(seeds.generate_state(4))

    def _redraw_column(
        self, network: Distribution, variable: int, random: np.random.RandomState
    ) -> None:
        """Draw the variable's gaps, given the rest of their rows.

        Where a variable was set, its parents have no say in it.
        """
        [rows], children = self._gaps[variable].nonzero(), self._children[variable]
        near = {member for family in (variable, *children) for member in network.family(family)}
        values = {member: self._values[member, rows] for member in near}
        follows = {family: ~self._forced[family, rows] for family in (variable, *children)}

        def log_density(among: list[int], value: Floats) -> Floats:
            cells = values | {variable: value}
            logs = (np.where(follows[each], network.log_density(each, cells), 0) for each in among)
            return sum(logs, np.zeros(len(rows)))

        if states := network.arities[variable]:
            logs = [log_density([*follows], np.full(len(rows), state)) for state in range(states)]
            log_chances = normalised(np.column_stack(logs))
            self._values[variable, rows] = draw_states(log_chances, len(rows), random)
            return
        own, now, column = network.conditionals[variable], values[variable], self._values[variable]
        if isinstance(own, Regression):
            drawn, others = _normal_draw(network, variable, own, values, follows, column, random)
        else:
            drawn, others = own.draw(network.given(variable, values), len(rows), random), children
            drawn = np.where(follows[variable], drawn, random.choice(column, len(rows)))
        # The children that the draw took no account of may refuse it: a Metropolis step.
        odds = log_density(others, drawn) - log_density(others, now)
        taken = random.standard_exponential(len(rows)) > -odds
        self._values[variable, rows] = np.where(taken, drawn, now)


def _normal_draw(
    network: Distribution,
    variable: int,
    own: Regression,
    values: dict[int, Floats],
    follows: dict[int, Codes],
    column: Floats,
    random: np.random.RandomState,
) -> tuple[Floats, list[int]]:
    """Its own regression and its children's together make it normal. With the other children."""
    now, others = values[variable], []
    centre, precision = own.predictor(network.given(variable, values)), np.ones(len(now))
    if not follows[variable].all():  # it was set to some value like the others of its column
        centre = np.where(follows[variable], centre, column.mean())
        precision[~follows[variable]] = (own.sd / max(column.std(), own.sd)) ** 2
    pull = precision * (centre - now) / own.sd
    for child in [*follows][1:]:
        regression, place = network.conditionals[child], network.parents[child].index(variable)
        if isinstance(regression, Regression) and place not in regression.bent:
            term = regression.terms.starts[place]
            slope = regression.coefficients[term] * own.sd / regression.sd * follows[child]
            error = values[child] - regression.predictor(network.given(child, values))
            pull, precision = pull + slope * error / regression.sd, precision + slope**2
        else:
            others.append(child)
    noise = random.standard_normal(len(now)) / precision**0.5
    return now + own.sd * (pull / precision + noise), others
