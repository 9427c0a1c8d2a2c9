"""The guesses in a table that is all discrete, which a kernel draws by Gibbs sampling."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from islands.networks.conditionals.family import Cases, Family, families_in
from islands.networks.conditionals.lookup import Lookup
from islands.networks.conditionals.smoothing import smoothed
from islands.networks.distribution import Distribution, Parents
from islands.networks.filling.crowds import Crowds
from islands.networks.filling.loop import Filling, Guesses, canonical_order
from islands.tables import GAP, Table
from islands.tables.limits import check_cells
from scoring.bundles import bundle
from scoring.jit import Array, inline, kernel
from scoring.random_streams import draw_uniform, island_stream, uniform

_STREAM = 2**31  # the number of a random stream that no island uses
_MOST_STEPS, _GAPS_PER_FIT = 60, 5_000_000
_FEW_ROWS = 100_000  # up to here, copies cost little
_CROWD = 32  # about as many copies as cost the same as one entry among the crowds


@bundle
class FlatTables(NamedTuple):
    """All tables in one array. A variable's links are the families that it is a member of."""

    arities: Array  # int64[variables]
    offsets: Array  # int64[variables + 1]: where each table starts
    starts: Array  # int64[variables + 1]: each variable's first link
    links: Array  # int64[links, 2]: a family, and the variable's stride in its table


@bundle
class RowsWithGaps(NamedTuple):
    gaps: Array  # bool[rows, variables]
    forced: Array  # likewise
    weights: Array  # float64[rows]


class StateFilling(Filling):
    def __init__(self, table: Table, seed: int, saved: Guesses) -> None:
        """A row is copied for each of its occurrences, unless it is one of the crowds."""
        super().__init__(table, saved)
        table, partial = self._source, (table.codes == GAP).any(axis=0)
        many = table.counts[partial].sum() > _FEW_ROWS and saved.get("crowds", ()) is not None
        plain = table.weights is None and table.forced is None  # crowds have neither
        crowded = partial & (table.counts >= _CROWD) & (many and plain)
        [single] = np.nonzero(partial & ~crowded)
        check_cells(table.counts[single].sum(), len(table.names), "The part of the table with gaps")
        single = single[canonical_order(table.taken(single, table.counts[single]))]
        single = single.repeat(table.counts[single])
        self._copies = copies = table.taken(single, np.ones(len(single), np.int64))
        self._complete = table.recounted(table.counts * ~partial)
        rows = np.ascontiguousarray(copies.codes.T)
        self._gaps = rows == GAP
        forced = np.zeros(rows.shape, bool) if copies.forced is None else copies.forced.T
        self._rows = RowsWithGaps(self._gaps, np.ascontiguousarray(forced), 1.0 * copies.mass)
        self.guesses = np.where(self._gaps, np.uint16(0), rows)  # [rows with gaps, variables]
        rows = table.codes.T[crowded]
        self._crowds = Crowds(rows == GAP, np.where(rows == GAP, 0, rows), table.counts[crowded])
        self.stream = island_stream(seed, _STREAM)
        alone: Parents = [()] * len(table.names)
        seen = zip(table.codes, table.codes != GAP, table.arities, strict=True)
        counts = (np.bincount(codes[at], table.mass[at], arity) for codes, at, arity in seen)
        self._prepare(alone)
        margins = [Lookup(smoothed(each, 1.0)) for each in counts]
        self._redraw(Distribution(table.variables, alone, margins))
        if saved:
            self.guesses[:], self.stream[:] = saved["guesses"], saved["stream"]
            self._crowds = Crowds(*saved["crowds"] or self._crowds)

    def state(self) -> Guesses:
        return super().state() | {
            "guesses": self.guesses.copy(),
            "stream": self.stream.copy(),
            "crowds": self._crowds if len(self._crowds.counts) else None,
        }

    def table(self) -> Table:
        table = self._complete.joined(replace(self._copies, codes=self.guesses.T))
        if len(self._crowds.counts):
            table = table.joined(self._crowds_table())
        return replace(table, codes=np.ascontiguousarray(table.codes))

    def _crowds_table(self) -> Table:
        return Table(self._complete.variables, self._crowds.guesses.T, self._crowds.counts)

    def _steps_for_a_fit(self) -> float:
        gaps = self._gaps.sum() + _CROWD * self._crowds.gaps.sum()
        return float(min(_GAPS_PER_FIT / gaps, _MOST_STEPS))

    def _begin(self, parents: Parents) -> list[Family]:
        self._prepare(parents)
        return families_in(self.table(), parents)

    def _prepare(self, parents: Parents) -> None:
        self._flat = _link(self._complete.arities, parents)
        self._fixed = [family.counts for family in families_in(self._complete, parents)]

    def _redraw(self, network: Distribution) -> list[Family]:
        """The kernel counts the rows as it goes, so a table of probabilities never needs them."""
        flat, variables = self._flat, network.variables
        chances = np.concatenate([table.ravel() for table in network.tables])
        drawn, cells = np.zeros(len(chances)), np.empty(len(variables), np.int64)
        odds = np.empty(flat.arities.max())
        _sweep(flat, chances, self.guesses, self._rows, self.stream, drawn, cells, odds)
        if len(self._crowds.counts):
            random = np.random.default_rng(int(draw_uniform(self.stream) * 2**53))
            self._crowds = crowds = self._crowds.redrawn(network, random)
            check_cells(len(crowds.counts), len(variables), "The part of the table with gaps")
            families = families_in(self._crowds_table(), network.parents)
            drawn += np.concatenate([family.counts.ravel() for family in families])
        cases, parts = Cases(variables, self.table), np.split(drawn, flat.offsets[1:-1])
        return [
            Family(cases, network.family(child), fixed + part.reshape(fixed.shape))
            for child, (fixed, part) in enumerate(zip(self._fixed, parts, strict=True))
        ]


def _link(arities: Array, parents: Parents) -> FlatTables:
    links: list[list[tuple[int, int]]] = [[] for _ in parents]
    sizes = []
    for child, some in enumerate(parents):
        stride = 1
        for member in (child, *reversed(some)):
            links[member].append((child, stride))
            stride *= int(arities[member])
        sizes.append(stride)
    flat = np.array([link for some in links for link in some], np.int64)
    offsets, starts = np.cumsum([0, *sizes]), np.cumsum([0, *map(len, links)])
    return FlatTables(np.array(arities), offsets, starts, flat)


@kernel
def _sweep(
    families: FlatTables,
    chances: Array,
    guesses: Array,
    rows: RowsWithGaps,
    stream: Array,
    counts: Array,
    cells: Array,
    odds: Array,
) -> None:
    """Redraw every gap once. `cells` is scratch: where the row falls in each family's table."""
    for row in range(len(guesses)):
        states, forced = guesses[row], rows.forced[row]
        for variable in range(len(states)):
            cells[variable] = families.offsets[variable]
        for variable in range(len(states)):
            _move(families, cells, variable, np.int64(states[variable]))
        for variable in range(len(states)):
            if rows.gaps[row, variable]:
                _move(families, cells, variable, -np.int64(states[variable]))
                drawn = _draw_state(families, chances, cells, forced, variable, stream, odds)
                states[variable] = drawn
                _move(families, cells, variable, np.int64(states[variable]))
        for variable, cell in enumerate(cells):
            counts[cell] += 0.0 if forced[variable] else rows.weights[row]


@inline
def _move(families: FlatTables, cells: Array, variable: int, by: np.int64) -> None:
    for link in range(families.starts[variable], families.starts[variable + 1]):
        cells[families.links[link, 0]] += by * families.links[link, 1]


@inline
def _draw_state(
    families: FlatTables,
    chances: Array,
    cells: Array,
    forced: Array,
    variable: int,
    stream: Array,
    odds: Array,
) -> int:
    """Draw a state, given the rest of the row. `cells` must have the variable at state 0."""
    arity = families.arities[variable]
    for state in range(arity):
        odds[state] = 1.0
    total = float(arity)
    for link in range(families.starts[variable], families.starts[variable + 1]):
        if forced[families.links[link, 0]]:
            continue
        cell, stride = cells[families.links[link, 0]], families.links[link, 1]
        scale, total = 1 / total, 0.0  # or the product over a hub's children would underflow
        for state in range(arity):
            odds[state] *= chances[cell + state * stride] * scale
            total += odds[state]
    left = uniform(stream) * total
    for state in range(arity - 1):
        left -= odds[state]
        if left < 0:
            return state
    return arity - 1
