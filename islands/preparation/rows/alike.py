"""A table without lags, whose rows are alike within subjects or from step to step."""

from dataclasses import replace

import numpy as np

from islands.preparation.columns import all_columns
from islands.preparation.rows.prices import (
    columns_and_factors,
    factors_for_gaps,
    variance_inflation,
    with_price_factors,
)
from islands.preparation.rows.trend_and_season import find_trend_and_season
from islands.preparation.rows.whitening import Whitened, imputed, needs_fixed_effects, prewhitened
from islands.stats.arrays import Floats, standardised
from islands.stats.panels import group_means, interpolated, partial_out_fixed_effects
from islands.tables.table import Table
from islands.tables.variable import gaps_in

_MILD = 2  # a design effect. Below it, a discrete table keeps its counts, at a lower weight
_CONSTANT = 1e-9  # an sd that is only rounding, which standardising must not blow up


def allowing_for_dependence(table: Table, may_regress: bool) -> Table:
    """With fixed effects, trend, season and autocorrelation taken out of what a score sees.

    Unless it `may_regress`, a discrete table stays so, and its rows only count for less.
    """
    assert table.structure.subjects is not None
    subjects, steps = table.structure.subjects, table.structure.steps
    columns, owners = all_columns(table)
    gaps, columns = np.isnan(columns), interpolated(columns, subjects)
    in_order = steps is not None
    if not table.linear:
        factors = variance_inflation(columns, subjects, in_order)[owners[:, None] != owners]
        worst = round(float(factors.max(initial=1)), 2)
        if worst < _MILD or not may_regress:
            return replace(table, weights=table.mass / table.counts / worst)

    time_invariant = np.array([variable.role == "fixed" for variable in table.variables])[owners]
    columns[time_invariant] = group_means(columns[time_invariant], subjects)
    varying, time_terms = columns[~time_invariant], None
    fixed_effects = needs_fixed_effects(varying, subjects)
    groups = subjects if fixed_effects else None
    if steps is not None and len(varying):
        time_terms = find_trend_and_season(varying, subjects, steps).columns(steps)
        varying = prewhitened(partial_out_fixed_effects(varying, groups, time_terms), subjects)
    within, between = standardised(columns), None
    varying = partial_out_fixed_effects(varying, groups)
    within[~time_invariant] = imputed(varying, gaps[~time_invariant])
    if fixed_effects:
        between = group_means(partial_out_fixed_effects(columns, None, time_terms), subjects)
        between[time_invariant] = 0
    past = np.zeros(len(columns), bool)
    scored = columns_and_factors(
        Whitened(within, between), time_invariant, subjects, in_order, past
    )
    table = table.recording(fixed_effects=fixed_effects, detrended=time_terms is not None)
    return with_whitened(table.with_structure(levelled=fixed_effects), *scored)


def with_whitened(table: Table, columns: Floats, factors: Floats | None) -> Table:
    """Both are rounded, so that they are the same whichever library has summed them."""
    if table.has_gaps:
        drawn = factors_for_gaps(gaps_in(table.codes))
        drawn = drawn.repeat(table.widths, 0).repeat(table.widths, 1)
        factors = drawn if factors is None else factors * drawn
    columns = standardised(columns) * (columns.std(axis=1, keepdims=True) > _CONSTANT)
    codes = table.codes if table.linear else np.where(gaps_in(table.codes), np.nan, table.codes)
    table = replace(table, codes=codes).with_structure(whitened=columns.astype(np.float32))
    return with_price_factors(table, factors)
