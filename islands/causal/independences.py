"""Test what a graph implies: that its parents part each variable from all that are not below it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from islands.causal.covariates import Covariates
from islands.cores import one_blas_thread
from islands.graphs.paths import children_of, reach
from islands.networks.distribution import Parents
from islands.preparation.columns import tested_columns
from islands.preparation.leakage import leak
from islands.stats.arrays import NO_VARIANCE, indicators
from islands.stats.least_squares import COLLINEAR, LeastSquares
from islands.tables import Codes, Floats, Label, Table, gaps_in

_FALSE_ALARMS = 0.02  # of rejecting anything in a graph that is right
_WORTH_A_LOOK = 8  # a rough chi-squared, below which the exact test is not worth its cost
_LEAST_ROWS = 20  # to test a variable, since the statistic is chi-squared only in large samples
_ROWS_PER_STRATUM = 4  # on average. With fewer, a mean for each would use up most of the rows
_MOST_STRATA = 400  # each of which is a column, which bounds the cost
_MOST_CHILDREN = 32  # that are screened at once
_COLUMNS_PER_CHILD = 50  # of the table for each of those, which keeps them within its own memory
_MOST_PRODUCTS = 1 << 17  # that are held at once, which keeps them in the processor's cache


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


class _Columns:
    """Those of all the variables, in one matrix."""

    def __init__(self, table: Table) -> None:
        parts = [tested_columns(table, index) for index in range(len(table.names))]
        self.cells = np.vstack(parts)  # [columns, rows]
        self.squares = self.cells**2
        self.widths = np.array([len(part) for part in parts])
        self.starts = self.widths.cumsum() - self.widths
        self.owners = np.arange(len(parts)).repeat(self.widths)

    def of(self, variables: Codes, width: int) -> Floats:
        """[variables, columns, rows], for some that have the same width."""
        return self.cells[self.starts[variables, None] + np.arange(width)]


class _Child(NamedTuple):
    """A variable, regressed on its parents in the rows that show how it follows them."""

    variable: int
    useful: NDArray[np.bool_]  # those rows, of the whole table
    rows: Table  # the same, with its family alone
    fit: LeastSquares
    residuals: Floats  # [columns, rows]
    spread: Floats  # the same, enlarged for what the fit has taken from each row
    leaking: Floats  # [columns, all rows]: see `_leaking`


@one_blas_thread
def check_graph(
    table: Table, parents: Parents, on_progress: Callable[[int, int], object] | None = None
) -> Check:
    """`on_progress` hears how many variables are done, and how many there are."""
    columns, children = _Columns(table), children_of(parents)
    waiting = [
        i for i, each in enumerate(table.variables) if columns.widths[i] and not each.is_given
    ]
    at_once = min(1 + len(columns.cells) // _COLUMNS_PER_CHILD, _MOST_CHILDREN)
    tested, tests, pairs = np.zeros(len(parents), bool), 0, 0
    found: list[tuple[float, float, int, int]] = []
    for done in range(0, len(waiting), at_once):
        if on_progress:
            on_progress(done, len(waiting))
        fitted = (_fitted(table, columns, i, parents[i]) for i in waiting[done : done + at_once])
        for each, rough in _screened(table, columns, [each for each in fitted if each]):
            child, others = each.variable, columns.widths > 0
            others[[*reach(children, [child]), *parents[child]]] = False
            others[[other for one, other in table.spurious_arcs if one == child]] = False
            again = others & tested  # the pairs that have been tested the other way round
            again[list(reach(parents, [child]))] = False
            tested[child] = True
            tests += int(others.sum())
            pairs += int(others.sum() - again.sum())
            # The number of tests only grows, so one that passes now passes in the end.
            level = _FALSE_ALARMS / max(tests, 1)
            found += _failures(table, columns, each, others & (rough >= _WORTH_A_LOOK), level)
    names, rejected = table.names, dict[frozenset[int], Rejection]()
    for p, _, other, child in sorted(found):
        if p * tests < _FALSE_ALARMS:
            given = [names[parent] for parent in parents[child]]
            rejection = Rejection(names[other], names[child], given, p * tests)
            rejected.setdefault(frozenset((other, child)), rejection)
    return Check(pairs, list(rejected.values()))


def _fitted(table: Table, columns: _Columns, child: int, parents: Sequence[int]) -> _Child | None:
    """None if it has too few rows to be tested."""
    family = sorted([child, *parents])
    useful = np.asarray(~gaps_in(table.codes[family]).any(axis=0))
    if table.forced is not None:
        useful &= ~table.forced[child]
    if table.counts @ useful < _LEAST_ROWS:
        return None
    rows = table.of_variables(family).recounted(table.counts * useful)
    width = 1 if table.variables[child].measured else columns.widths[child]
    own = columns.cells[columns.starts[child] :][:width, useful]
    given = _given(rows, [family.index(parent) for parent in parents], own)
    fit = LeastSquares(given, rows.mass, rows.counts)
    if fit.df_resid < _LEAST_ROWS / 2:
        return None
    residuals, loo_residuals = fit.residuals(own), fit.loo_residuals(own)
    varying = residuals**2 @ rows.mass > NO_VARIANCE * rows.effective_rows
    spread = np.sqrt(residuals * loo_residuals) * np.sign(residuals)
    leaking = _leaking(table, columns, child, parents)
    return _Child(child, useful, rows, fit, residuals[varying], spread[varying], leaking)


def _leaking(table: Table, columns: _Columns, child: int, parents: Sequence[int]) -> Floats:
    """The columns of its blurred parents, each times the blur and that parent's tie to the child.

    So the product of one with another variable's column is a leak (`preparation/leakage.py`).
    """
    rows, parts = len(table.counts), [np.empty((0, len(table.counts)))]
    own = columns.cells[columns.starts[child] :][: columns.widths[child]]
    for parent in parents:
        if blur := table.variables[parent].blur:
            cells = columns.cells[columns.starts[parent] :][: columns.widths[parent]] / rows
            parts.append(blur * min(float(np.linalg.norm(cells @ own.T)), 1) * cells)
    return np.vstack(parts)


def _screened(
    table: Table, columns: _Columns, children: list[_Child]
) -> Iterator[tuple[_Child, Floats]]:
    """Each child, with a rough chi-squared for every variable, from their partial correlations.

    The children share two products with the whole table, which is most of the work on a wide one.
    """
    if not children:
        return
    probes, masses = [], np.array([table.mass * child.useful for child in children], float)
    for child, mass in zip(children, masses, strict=True):
        own = np.vstack([child.residuals, child.fit.orthonormal])
        probe = np.zeros((len(own), len(mass)))
        probe[:, child.useful] = own
        probes.append(probe * mass)
    ends = np.cumsum([len(probe) for probe in probes])
    products = np.split(np.vstack(probes) @ columns.cells.T, ends[:-1])
    for child, own, squares in zip(children, products, masses @ columns.squares.T, strict=True):
        rows = child.rows
        sums, explained = np.split(own, [len(child.residuals)])
        sizes = (squares - (explained**2).sum(axis=0)).clip(NO_VARIANCE * rows.effective_rows)
        rough = (sums**2 / np.outer(child.residuals**2 @ rows.mass, sizes)).sum(axis=0)
        by_variable = np.bincount(columns.owners, rough, len(columns.widths))
        yield child, np.asarray(by_variable * rows.effective_rows, float)


def _failures(
    table: Table, columns: _Columns, child: _Child, doubted: NDArray[np.bool_], level: float
) -> Iterator[tuple[float, float, int, int]]:
    """A p-value under `level`, a negated statistic, one of the `doubted` variables and the child.

    Where rows are alike, each statistic is divided by its factor, as an arc's gain is.
    """
    for width in np.unique(columns.widths[doubted]):
        alike = np.flatnonzero(doubted & (columns.widths == width))
        at_once = max(_MOST_PRODUCTS // (width * child.spread.size), 1)
        for others in np.split(alike, range(at_once, len(alike), at_once)):
            cells = columns.of(others, width)
            lengths, degrees = _covariance_measures(child, cells)
            # A parent that is measured coarsely cannot part its neighbours completely.
            leaks = leak(((cells @ child.leaking.T) ** 2).sum(axis=(1, 2)))
            sizes = (lengths - leaks * child.rows.effective_rows**0.5).clip(0) ** 2
            if table.structure.price_factors is not None:
                sizes /= table.structure.price_factors[child.variable, others]
            elif table.structure.subjects is not None:
                sizes *= table.design_effect
            p_values = scipy.special.chdtrc(degrees, sizes)
            for place in np.flatnonzero(p_values < level):
                yield float(p_values[place]), -sizes[place], int(others[place]), child.variable


def _covariance_measures(child: _Child, others: Floats) -> tuple[Floats, Codes]:
    """For each of the `others`, the root of a chi-squared, and its degrees of freedom.

    What the parents leave of the two is multiplied row by row, and should have a mean of 0. That is
    the generalised covariance measure (Shah and Peters 2020), which assumes no distribution.

    The products of two rare labels that never meet hardly vary, which would pass for certainty. So
    no mix of products is taken to vary less than those of independent residuals do.
    """
    count, mass = len(others), child.rows.mass
    cells = others.reshape(-1, others.shape[2]).compress(child.useful, axis=1)
    residuals = child.fit.residuals(cells).reshape(count, -1, len(mass))
    weights = child.fit.weights * mass
    spread = child.spread * np.sqrt(weights)
    own, own_rank = _whitening(spread @ spread.T)
    theirs, their_ranks = _whitening(residuals * (weights / weights.sum()) @ residuals.mT)
    residuals = theirs @ residuals
    sums = (own @ child.residuals * mass @ residuals.mT).reshape(count, -1)
    products = ((own @ spread)[:, None] * residuals[:, None]).reshape(count, -1, len(mass))
    variances, mixes = np.linalg.eigh(products @ products.mT)
    scores = (sums[:, None] @ mixes)[:, 0]
    return np.sqrt((scores**2 / variances.clip(1)).sum(axis=1)), own_rank * their_ranks


def _whitening(covariances: Floats) -> tuple[Floats, Codes]:
    """What makes columns uncorrelated, with a variance of 1, and how many do not repeat others."""
    variances, mixes = np.linalg.eigh(covariances)
    kept = variances > COLLINEAR * variances.max(axis=-1, keepdims=True)
    return mixes.mT / np.sqrt(np.where(kept, variances, np.inf))[..., None], kept.sum(axis=-1)


def _given(rows: Table, parents: Sequence[int], own: Floats) -> Floats:
    """A column for each combination of the parents' states, or else their usual terms."""
    if rows.structure.whitened is not None:
        return np.vstack(
            [np.ones(len(rows.counts)), rows.structure.whitened[np.isin(rows.owners, parents)]]
        )
    if parents and rows.arities[list(parents)].all():
        strata = np.unique(rows.codes[list(parents)], axis=1, return_inverse=True)[1].ravel()
        if strata.max() < min(rows.effective_rows / _ROWS_PER_STRATUM, _MOST_STRATA):
            return indicators(strata, range(strata.max() + 1))
    covariates = Covariates(rows, parents)
    return np.vstack([covariates.straight, covariates.nonlinear_terms(own)])
