"""A table with continuous variables, prepared for regressions."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from scoring.gaussian import districts, growing, pruning  # noqa: F401 (they register their kernels)
from scoring.gaussian.families import Regressor, family_work
from scoring.gaussian.formulas import Constants, Formula, gain_of_parent
from scoring.gaussian.lanes import padded
from scoring.gaussian.lean import LENGTH, blank_columns, keep_closest, product_work, residual
from scoring.gaussian.moments import Moments
from scoring.gaussian.steps import Stepper
from scoring.jit import Array, frozen, new_record, sparse_zeros
from scoring.scorer import MOST_POOLED_PARTNERS, ScoredTable, Scorer, score_one_family
from scoring.scores import ALL_SCORES, LIKELIHOOD, Score
from scoring.units import index_type, linear_unit

_WORK_PER_CELL, _FEW_BY_CHANCE = 4, 5
_BEYOND_ANY_GAIN = 50  # nats for each row


class GaussianTable(ScoredTable):
    regresses = stepwise = True

    def __init__(self, moments: Moments, recipe: Constants, formula: Formula | None = None) -> None:
        self.moments, self._recipe, self.formula = moments, recipe, formula or recipe.formula()
        self.variables, self.row_count = len(moments.log_scales), recipe.row_count
        self._widths, self.unit = np.diff(moments.starts), recipe.unit
        self.lean = moments.design.cells.size > 0
        self.parameter_price = max(-gain_of_parent(self.formula, 0, 1, 1, 0.0, 0.0, 0.0), 1.0)

    @classmethod
    def scored_by(
        cls,
        moments: Moments,
        arities: Array,
        rows: int,
        score: Score,
        sample_size: float,
        most_columns: int,
    ) -> Self:
        """A family with parents and over `most_columns` columns scores the floor."""
        unit, room = linear_unit(arities.tolist(), rows), max(most_columns, int(arities.max()))
        if moments.design.cells.size:
            room = max(room, int(np.sort(arities)[-MOST_POOLED_PARTNERS:].sum()))
        recipe = Constants(score, len(arities), rows, rows, sample_size, most_columns, room, unit)
        return cls(moments, recipe)

    def with_prices(self, factors: Array | None, added: Array | None) -> Self:
        """With each arc's price multiplied, and then raised. Both are the same either way."""
        if factors is None and added is None:
            return self
        extra = np.zeros((self.variables,) * 2, np.float32) if added is None else added
        if factors is not None:
            usual = self.usual_prices(every := np.arange(self.variables), every)
            extra = extra + np.minimum((factors - 1) * usual, _BEYOND_ANY_GAIN * self.row_count)
        surcharges = frozen(extra.astype(np.float32))
        return type(self)(self.moments, self._recipe._replace(surcharges=surcharges))

    def usual_prices(self, ones: Array, others: Array) -> Array:
        """Of an arc from each of the `ones` to each of the `others`, with its coefficients."""
        coefficients = np.outer(self._widths[ones], self._widths[others])
        return np.asarray(
            coefficients * self.coefficient_price + self.formula.arc_price / self.unit
        )

    @property
    def coefficient_price(self) -> float:
        """In nats, without the price of its arc."""
        return -gain_of_parent(self.formula._replace(arc_price=0), 0, 1, 1, 0.0, 0.0, 0.0)

    def on_rows(self, moments: Moments, rows: float, most_columns: int) -> Self:
        """The score of some of the rows, at the whole table's prices."""
        most_columns = min(most_columns, self._recipe.most_columns)
        return type(self)(moments, self._recipe._replace(rows=rows, most_columns=most_columns))

    def with_correlations(self, correlations: Array) -> Self:
        moments = self.moments._replace(correlations=frozen(correlations.view()))
        return type(self)(moments, self._recipe, self.formula)

    @property
    def own_units(self) -> Array:
        """What each variable's units add to its family's score."""
        return np.rint(-self._recipe.rows * self.unit * self.moments.log_scales).astype(np.int64)

    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        columns, most = self._widths[[child, *parents]].sum(), self.formula.most_columns
        if len(parents) and columns > most:
            raise OverflowError(f"its regression would have more than {most:,} columns of numbers")
        return int(
            score_one_family(
                self._exact_scorer, child, np.array(parents, index_type(self.variables))
            )
        )

    def every_family(self) -> Array:
        """All complete DAGs on a set tie, and a family scores the difference of two such sets."""
        complete, fits = np.zeros(1, np.int64), np.ones(1, bool)
        for last in range(self.variables):
            scores = self._with_each_set(last, last)
            complete = np.append(complete, complete + scores)
            fits = np.append(fits, fits & (scores != self.formula.floor))
        with_child = np.arange(len(complete)) | 1 << np.arange(self.variables)[:, None]
        return np.where(fits[with_child], complete[with_child] - complete, self.formula.floor)

    @property
    def enumeration_work(self) -> int:
        columns = min(int(self._widths.sum()) // 2 + 1, self.formula.most_columns)
        return 2**self.variables * 2 * family_work(columns)

    def by_likelihood(self) -> Self:
        plain = self._recipe._replace(surcharges=frozen(self._recipe.surcharges[:0, :0].copy()))
        return type(self)(self.moments, plain._replace(score=ALL_SCORES[LIKELIHOOD]))

    def part(self, variables: Array) -> tuple[Self, int]:
        moments = self.moments.part(variables)
        work = len(moments.correlations) * (_WORK_PER_CELL + product_work(self.moments.design) // 2)
        recipe, formula = self._recipe, self.formula
        if len(formula.surcharges):
            own = frozen(formula.surcharges[np.ix_(variables, variables)])
            recipe, formula = recipe._replace(surcharges=own), formula._replace(surcharges=own)
        return type(self)(moments, recipe, formula), work

    def new_district_space(self) -> districts.Space:
        return districts.new_space(self.variables)

    def closest(
        self, children: Array, given: list[list[int]], wanted: Array, count: int
    ) -> tuple[list[list[int]], int]:
        design, starts = self.moments.design, self.moments.starts
        owners, rows = (
            np.arange(len(children)).repeat(self._widths[children]),
            design.cells.shape[1],
        )
        residuals = blank_columns(len(owners), rows)
        lines, work = iter(residuals), len(owners) * len(design.cells) * (4 + product_work(design))
        for child, others in zip(children, given, strict=True):
            known = [c for other in others for c in range(starts[other], starts[other + 1])]
            for column in range(starts[child], starts[child + 1]):
                columns = np.array([*known[: self.formula.most_columns // 2], column])
                residual(design, columns, next(lines))
                work += len(columns) * rows
        # A squared z of half what would pay, or else one that a few others pass by chance.
        squared = min(self.parameter_price, 2 * math.log(self.variables) - _FEW_BY_CHANCE)
        least = math.sqrt(-math.expm1(-squared / self.row_count))
        best = np.tile([int(least * LENGTH**2), -1], (len(owners), count, 1))
        keep_closest(design, starts, residuals, wanted[owners], best)
        found: list[list[int]] = [[] for _ in children]
        for owner, some in zip(owners, best[:, :, 1].tolist(), strict=True):
            found[owner] += (variable for variable in some if variable >= 0)
        return found, work

    @property
    def sweep_work(self) -> int:
        return 20 * self.variables * self.moments.stride

    @cached_property
    def _exact_scorer(self) -> Scorer:
        return self.new_scorer()

    @property
    def _pooled(self) -> int:
        """The most columns that two families have together, or one and its partners."""
        largest = max(self._recipe.room, int(self._widths.max()))
        return min(2 * largest, int(self._widths.sum()))

    def _for_scorer(self) -> Regressor:
        size = self._pooled
        scratch = np.zeros(size, np.int64), _floats(size + 1, padded(2 * size)), _floats(size)
        return Regressor(self.moments, self.formula, frozen(self.own_units), *scratch)

    def _for_extender(self) -> Stepper:
        size, variables = self._pooled, self.variables
        stride = padded(size) if self.lean else self.moments.stride
        rows = size + 2 * int(self._widths.max()) + 1
        return Stepper(
            rows=_floats(rows, stride),
            weights=_floats(rows),
            variances=_floats(stride),
            left=_floats(stride),
            gains=_floats(variables),
            surcharges=_floats(variables),
            inverse=_floats(size + 1, padded(size)),
            starts=np.zeros(variables + 1, np.int64),
            optional=np.zeros(variables, bool),
            pooled=new_record(log_determinant=0.0, singles=0, group=0),
            family=np.zeros(variables, index_type(self.variables)),
        )


def _floats(*lengths: int) -> Array:
    return sparse_zeros((math.prod(lengths),), np.float64)
