"""A network of tables that stands in for any other, in the formats that hold only tables."""

from dataclasses import replace

import numpy as np

from islands.errors import listed, logger
from islands.networks.conditionals.family import families_in
from islands.networks.conditionals.lookup import Lookup
from islands.networks.distribution import Distribution
from islands.tables import Table, Variable
from islands.tables.encode.binning import choose_cuts
from islands.tables.limits import check_table_size

_MOST_BINS, _MOST_CELLS = 5, 20_000  # the latter in a table, if fewer bins can see to it
_MOST_ROWS, _DRAWN_CELLS = 200_000, 20_000_000


def discretised(network: Distribution, where: str) -> Distribution:
    """Numbers are cut into equally likely ranges. Tables that need those come from drawn rows."""
    if all(own.table is not None for own in network.conditionals):
        return network
    variables, count = [*network.variables], len(network.variables)
    rows = min(_MOST_ROWS, _DRAWN_CELLS // count)
    cells, bins = network.sample(rows, np.random.default_rng(0)), _bins(network)
    numbers = [index for index, variable in enumerate(variables) if variable.continuous]
    for index in numbers:
        cuts = choose_cuts(*np.unique(cells[index], return_counts=True), bins[index], "quantile")
        variables[index] = Variable.binned(variables[index].name, cuts, variables[index].time)
        cells[index] = np.searchsorted(cuts, cells[index])
    variables = [replace(variable, shape="") for variable in variables]
    table, tables = Table(tuple(variables), cells.astype(np.uint16), np.ones(rows, np.int64)), []
    for index, family in enumerate(families_in(table, network.parents)):
        check_table_size(family.variable.name, table.arities[family.members].tolist())
        own = network.table_of(index)
        tables.append(Lookup.fit(family, "auto") if own is None else Lookup(own))
    if numbers:
        names = listed([variables[index].name for index in numbers], 4)
        text = "%s holds only tables, so it gets a discretised network, with %s cut into ranges."
        logger.warning(text, where, names)
    return replace(network, variables=variables, conditionals=tables)


def _bins(network: Distribution) -> list[int]:
    bins = [_MOST_BINS] * len(network.variables)
    for child in network.order:
        numbers = [member for member in network.family(child) if not network.arities[member]]
        states = np.prod([network.arities[m] or 1 for m in network.family(child)], dtype=float)
        for member in numbers:
            bins[member] = min(
                bins[member], max(int((_MOST_CELLS / states) ** (1 / len(numbers))), 2)
            )
    return bins
