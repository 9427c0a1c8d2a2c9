"""Test what a graph implies: that its parents part each variable from all that are not below it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from islands.causal.regressing import Basis, Fit
from islands.cores import one_blas_thread
from islands.graphs.paths import children_of, reach
from islands.networks.distribution import Parents
from islands.tables import Floats, Label, Table, gaps_in
from islands.tables.ranks import search_columns

_CHANCE = 0.02  # of rejecting anything in a graph that is right
_WORTH_A_LOOK = 8  # a rough chi-squared
_MOST_STATES, _LEAST_ROWS, _ROWS_PER_STRATUM, _MOST_STRATA = 12, 20, 4, 400
_CURVE_BLUR = 0.06  # the partial correlation that is put down to a parent's curves


class Rejection(NamedTuple):
    """An independence that a graph implies, and that the rows reject.

    Attributes
    ----------
    first : label
        One of two variables that no arc joins.
    second : label
        The other, from which no path of arcs leads to `first`.
    given : list
        The parents of `second`. Once they are known, `first` should say nothing more about it.
    p : float
        The p-value, multiplied by the number of tests.
    """

    first: Label
    second: Label
    given: list[Label]
    p: float


class Check(NamedTuple):
    """How well a graph agrees with the rows, as `check` returns it.

    Attributes
    ----------
    tested : int
        The number of independences that were tested: one for each pair that no arc joins.
    rejected : list of Rejection
        Those that the rows reject, worst first. Each suggests an arc that the graph lacks.
    """

    tested: int
    rejected: list[Rejection]


@one_blas_thread
def check_graph(table: Table, parents: Parents) -> Check:
    columns = [_columns(table, index) for index in range(len(parents))]
    factors = np.full(len(parents), 1 if table.subjects is None else 1 / table.design_effect)
    children, pairs, tests, found = children_of(parents), set[frozenset[int]](), 0, []
    for child in (index for index, each in enumerate(table.variables) if not each.is_given):
        near = reach(children, [child]).union(parents[child])
        others = [other for other, own in enumerate(columns) if other not in near and len(own)]
        useful = ~gaps_in(table.codes[[child, *parents[child]]]).any(axis=0)
        useful &= True if table.forced is None else ~table.forced[child]
        if not (others and len(columns[child])) or table.counts @ useful < _LEAST_ROWS:
            continue
        tests += len(others)
        pairs.update(frozenset((other, child)) for other in others)
        rows, own = table.recounted(table.counts * useful), columns[child][:, useful]
        own = own[:1] if table.variables[child].measured else own
        rest = {other: columns[other][:, useful] for other in others}
        factors = factors if table.price_factors is None else table.price_factors[child]
        found += [(*test, child) for test in _tests(rows, parents[child], own, rest, factors)]
    names, rejected = table.names, dict[frozenset[int], Rejection]()
    for p, _, other, child in sorted(found):
        if p * tests < _CHANCE:
            given = [names[parent] for parent in parents[child]]
            rejection = Rejection(names[other], names[child], given, p * tests)
            rejected.setdefault(frozenset((other, child)), rejection)
    return Check(len(pairs), list(rejected.values()))


def _columns(table: Table, index: int) -> Floats:
    """As the search sees it, with mean 0 and variance 1. A gap is 0."""
    variable, seen = table.variables[index], ~gaps_in(table.codes[index])
    cells, counts = table.codes[index, seen], table.counts[seen]
    if variable.leaned_on or not len(cells) or cells.min() == cells.max():
        return np.empty((0, len(seen)))
    if table.whitened is not None:
        own = table.whitened[table.widths[:index].sum() :][: table.widths[index]]
        return own[own.any(axis=1)].astype(float)
    if variable.measured:
        values = np.array(search_columns(cells, counts, variable.ranked, variable.curves))
    else:
        often = np.bincount(cells.astype(np.intp), counts)
        usual = np.argsort(-often, kind="stable")[1 : min((often > 0).sum(), _MOST_STATES)]
        values = 1.0 * np.equal.outer(usual, cells)
    columns = np.zeros((len(values), len(seen)))
    columns[:, seen] = values - values.mean(axis=1, keepdims=True)
    return columns / columns.std(axis=1, keepdims=True).clip(1e-150)


def _tests(
    rows: Table, parents: Sequence[int], own: Floats, others: dict[int, Floats], factors: Floats
) -> Iterator[tuple[float, float, int]]:
    """A p-value and a negated statistic for each other variable that could matter.

    What the parents leave of the two is multiplied row by row, and should have a mean of 0. That is
    the generalised covariance measure (Shah and Peters 2020), which assumes no distribution.
    Where rows are alike, each statistic is divided by its factor, as an arc's gain is.
    """
    fit = Fit(_given(rows, parents, own), rows)
    left, unseen = fit.left(own), fit.unseen(own)
    if fit.freedom < _LEAST_ROWS / 2:
        return
    varying = left**2 @ rows.mass > 1e-9 * rows.worth
    left, spread = left[varying], np.sqrt(left * unseen)[varying] * np.sign(left[varying])
    variables = [rows.variables[parent] for parent in parents]
    blurs = (max(each.blur / 2, _CURVE_BLUR * bool(each.curves)) for each in variables)
    blur = min(max(blurs, default=0), 2 * _CURVE_BLUR)
    starts = np.cumsum([0, *map(len, others.values())])
    rest = fit.left(np.vstack(list(others.values())))
    sums, sizes = left * rows.mass @ rest.T, rest**2 @ rows.mass
    rough = (sums**2 / np.outer(left**2 @ rows.mass, sizes.clip(1e-9 * rows.worth))).sum(axis=0)
    for other, start, end in zip(others, starts, starts[1:], strict=False):
        if rough[start:end].sum() * rows.worth < _WORTH_A_LOOK:
            continue
        products = (spread[:, None] * rest[start:end]).reshape(-1, len(rows.mass))
        scores = Fit(products * np.sqrt(fit.weights), rows).root.T @ sums[:, start:end].ravel()
        # A parent that is measured coarsely cannot part its neighbours completely.
        size = max(np.linalg.norm(scores) - blur * rows.worth**0.5, 0) ** 2 / factors[other]
        yield float(scipy.special.chdtrc(len(scores), size)), -size, other


def _given(rows: Table, parents: Sequence[int], own: Floats) -> Floats:
    """A column for each combination of the parents' states, or else their terms and bends."""
    if rows.whitened is not None:
        return np.vstack([np.ones(len(rows.counts)), rows.whitened[np.isin(rows.owners, parents)]])
    if parents and rows.arities[list(parents)].all():
        strata = np.unique(rows.codes[list(parents)], axis=1, return_inverse=True)[1].ravel()
        if strata.max() < min(rows.worth / _ROWS_PER_STRATUM, _MOST_STRATA):
            return 1.0 * np.equal.outer(range(strata.max() + 1), strata)
    basis = Basis(rows, parents)
    return np.vstack([basis.straight, basis.bends(own)])
