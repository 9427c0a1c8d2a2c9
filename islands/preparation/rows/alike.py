"""A table without lags, whose rows are alike within subjects or from step to step."""

from dataclasses import replace

import numpy as np

from islands.preparation.columns import all_columns
from islands.preparation.rows.rhythms import find_rhythms
from islands.preparation.rows.whitening import (
    Whitened,
    drawn_into,
    filtered,
    subjects_differ,
    without,
)
from islands.preparation.rows.worth import for_gaps, inflation, with_prices
from islands.stats.panels import bridged, means_by, standardised
from islands.tables.clock import Clock
from islands.tables.columns import Codes, Floats
from islands.tables.table import Table
from islands.tables.variable import gaps_in

_MILD = 2  # a design effect. Below it, a discrete table keeps its counts, at a lower weight
_CROWDED, _FEW_STEPS = 10, 60  # rows in a step, and steps


def counted_for_their_worth(table: Table, may_regress: bool) -> Table:
    """Unless it `may_regress`, a discrete table stays so."""
    assert table.subjects is not None
    subjects, steps, (columns, owners) = table.subjects, table.steps, all_columns(table)
    gaps, columns = np.isnan(columns), bridged(columns, subjects)
    if not table.linear:
        factors = inflation(columns, subjects, steps is not None)[owners[:, None] != owners]
        if (worst := round(float(factors.max(initial=1)), 2)) < _MILD or not may_regress:
            return replace(table, weights=table.mass / table.counts / worst)
    fixed = np.array([variable.role == "fixed" for variable in table.variables])[owners]
    columns[fixed] = means_by(columns[fixed], subjects)
    own, rhythms = columns[~fixed], np.empty((0, len(subjects)))
    levelled = subjects_differ(own, subjects)
    groups = subjects * levelled
    if steps is not None and len(own):
        found = find_rhythms(own, subjects, steps)
        rhythms = rhythm_columns(found.clock, found.shared, steps)
        own = filtered(without(own, rhythms, groups), subjects)
    within, between = standardised(columns), None
    within[~fixed] = drawn_into(without(own, rhythms[:0], groups), gaps[~fixed])
    if levelled:
        between = means_by(without(columns, rhythms, 0 * groups), subjects) * ~fixed[:, None]
    whitened = Whitened(within, between)
    scored = with_prices(whitened, fixed, subjects, steps is not None, fixed & False)
    return with_whitened(replace(table, levelled=levelled), *scored)


def rhythm_columns(clock: Clock, numbers: list[int], steps: Codes) -> Floats:
    """Where many subjects share a few steps, each step has a level of its own."""
    distinct = np.unique(steps)
    if len(distinct) <= min(len(steps) / _CROWDED, _FEW_STEPS):
        return np.asarray(1.0 * np.equal.outer(distinct, steps))
    return np.reshape([clock.rhythm(number, steps) for number in numbers], (-1, len(steps)))


def with_whitened(table: Table, columns: Floats, factors: Floats | None) -> Table:
    """Both are rounded, so that they are the same whichever library has summed them."""
    if table.has_gaps:
        drawn = for_gaps(gaps_in(table.codes)).repeat(table.widths, 0).repeat(table.widths, 1)
        factors = drawn if factors is None else factors * drawn
    columns = standardised(columns) * (columns.std(axis=1, keepdims=True) > 1e-9)
    codes = table.codes if table.linear else np.where(gaps_in(table.codes), np.nan, table.codes)
    return priced(replace(table, codes=codes, whitened=columns.astype(np.float32)), factors)


def priced(table: Table, factors: Floats | None) -> Table:
    """`factors` are for each pair of its columns."""
    if factors is None:
        return table
    starts = table.widths.cumsum() - table.widths
    factors = np.maximum.reduceat(np.maximum.reduceat(factors, starts), starts, axis=1)
    steps = (16 * np.log2(np.maximum(factors, factors.T))).round()
    return replace(table, price_factors=np.exp2(steps / 16).astype(np.float32))
