"""A linear table in which an experimenter set some variables in some rows.

A variable's own score leaves those rows out, so it needs correlations of its own. Variables that
were set in the same rows form a group, and share them. Each kernel here picks the child's group,
and then calls the one for a plain table.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from scoring.bundles import bundle
from scoring.gaussian.families import Regressor, regress_family
from scoring.gaussian.formulas import Formula
from scoring.gaussian.growing import add_best_parents, score_all_extensions
from scoring.gaussian.moments import Moments
from scoring.gaussian.pruning import drop_worst_parents, invert
from scoring.gaussian.steps import Stepper
from scoring.gaussian.table import GaussianTable
from scoring.jit import Array, frozen, helper, inline, view
from scoring.scorer import (
    Extender,
    ScoredTable,
    compute_extensions,
    compute_family,
    grow_parents,
    pool_variables,
    prune_parents,
)

_NO_GROUP = -1


@bundle
class Groups(NamedTuple):
    """But for the first, these are the fields of `Moments` and `Formula`, with a row a group."""

    of_variable: Array  # int64[variables]
    correlations: Array
    most_columns: Array
    ridges: Array
    constants: Array
    weights: Array


@bundle
class GroupRegressor(NamedTuple):
    """What such a table keeps in `Scorer.own`."""

    shared: Regressor
    groups: Groups


class ExperimentTable(ScoredTable):
    regresses = stepwise = True

    def __init__(self, tables: Sequence[GaussianTable], group_of: Array) -> None:
        """There is a table for each group, and all have the same columns."""
        formulas, first = [table.formula for table in tables], tables[0]
        self._groups = Groups(
            frozen(group_of.astype(np.int64)),
            frozen(np.array([table.moments.correlations for table in tables])),
            *(
                frozen(np.array([getattr(formula, field) for formula in formulas]))
                for field in ("most_columns", "ridge", "constants", "weights")
            ),
        )
        # Without their correlations, which would otherwise be held and sent twice.
        self._tables = [table.with_correlations(np.empty(0)) for table in tables]
        self.variables, self.row_count, self.unit = first.variables, first.row_count, first.unit
        self.parameter_price = max(table.parameter_price for table in tables)

    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        return self._table(self._groups.of_variable[child]).exact_score(child, parents)

    def every_family(self) -> Array:
        by_group = [self._table(group).every_family() for group in range(len(self._tables))]
        return np.array([by_group[g][child] for child, g in enumerate(self._groups.of_variable)])

    @property
    def enumeration_work(self) -> int:
        return sum(table.enumeration_work for table in self._tables)

    def by_likelihood(self) -> Self:
        tables = [self._table(group).by_likelihood() for group in range(len(self._tables))]
        return type(self)(tables, self._groups.of_variable)

    def part(self, variables: Array) -> tuple[Self, int]:
        used, group_of = np.unique(self._groups.of_variable[variables], return_inverse=True)
        tables, works = zip(*(self._table(group).part(variables) for group in used), strict=True)
        return type(self)(tables, group_of), sum(works)

    @property
    def sweep_work(self) -> int:
        return self._tables[0].sweep_work

    def _table(self, group: int) -> GaussianTable:
        return self._tables[group].with_correlations(self._groups.correlations[group])

    @property
    def roomiest(self) -> GaussianTable:
        return self._table(int(self._groups.most_columns.argmax()))

    def _for_scorer(self) -> GroupRegressor:
        by_group = np.array([table.own_units for table in self._tables])
        own_units = frozen(by_group[self._groups.of_variable, np.arange(self.variables)])
        shared = self.roomiest._for_scorer()._replace(own_units=own_units)
        return GroupRegressor(shared, self._groups)

    def _for_extender(self) -> Stepper:
        return self.roomiest._for_extender()


@view
def _for_child(own: GroupRegressor, child: int) -> Regressor:
    shared, groups = own.shared, own.groups
    moments, formula, group = shared.moments, shared.formula, groups.of_variable[child]
    most, ridge = groups.most_columns[group], groups.ridges[group]
    constants, slopes = groups.constants[group], groups.weights[group]
    unit, floor, arc_price = formula.unit, formula.floor, formula.arc_price
    has_prior, extra = formula.has_prior, formula.surcharges
    formula = Formula(unit, floor, arc_price, most, has_prior, ridge, constants, slopes, extra)
    correlations = groups.correlations[group]
    mine = Moments(correlations, moments.stride, moments.starts, moments.log_scales, moments.design)
    return Regressor(mine, formula, shared.own_units, shared.columns, shared.rows, shared.weights)


@compute_family.register(GroupRegressor)
@helper
def _regress(own: GroupRegressor, child: int, parents: Array) -> int:
    return regress_family(_for_child(own, child), child, parents)


@compute_extensions.register(GroupRegressor)
@helper
def _extend(own: GroupRegressor, extender: Extender, child: int, parents: Array) -> tuple[int, int]:
    return score_all_extensions(_for_child(own, child), extender, child, parents)


@grow_parents.register(GroupRegressor)
@helper
def _grow(
    own: GroupRegressor, extender: Extender, child: int, parents: Array, count: int, toll: float
) -> tuple[int, int]:
    return add_best_parents(_for_child(own, child), extender, child, parents, count, toll)


@pool_variables.register(GroupRegressor)
@inline
def _pool(own: GroupRegressor, extender: Extender, members: Array) -> int:
    """The work waits until the child, and so the group, is known."""
    extender.own.pooled["group"] = _NO_GROUP
    return 0


@prune_parents.register(GroupRegressor)
@helper
def _prune(
    own: GroupRegressor,
    extender: Extender,
    members: Array,
    child: int,
    roles: Array,
    most: int,
    toll: float,
) -> tuple[int, int]:
    regressor, group = _for_child(own, members[child]), own.groups.of_variable[members[child]]
    pooling = 0
    if extender.own.pooled["group"] != group:
        extender.own.pooled["group"], pooling = group, invert(regressor, extender, members)
    score, work = drop_worst_parents(regressor, extender, members, child, roles, most, toll)
    return score, pooling + work
