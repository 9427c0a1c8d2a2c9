"""A table with continuous variables, prepared for regressions."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from scoring.gaussian import growing, pruning  # noqa: F401 (they register their kernels)
from scoring.gaussian.families import Regressor, score_any_family
from scoring.gaussian.formulas import Formula, gain_of_parent, new_formula
from scoring.gaussian.lanes import padded
from scoring.gaussian.moments import Moments
from scoring.gaussian.steps import Stepper
from scoring.jit import Array, frozen, new_record, sparse_zeros
from scoring.scorer import ScoredTable
from scoring.scores import ALL_SCORES, LIKELIHOOD, Score
from scoring.units import linear_unit

_WORK_PER_CELL = 4


class GaussianTable(ScoredTable):
    stepwise = True

    def __init__(self, moments: Moments, formula: Formula, row_count: int) -> None:
        self.moments, self.formula, self.unit = moments, formula, formula.unit
        self.variables, self.row_count = len(moments.log_scales), row_count
        self._widths = np.diff(moments.starts)
        self.parameter_price = max(-gain_of_parent(formula, 0, 1, 1, 0.0, 0.0, 0.0), 1.0)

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
        unit, most = linear_unit(arities.tolist(), rows), max(most_columns, int(arities.max()))
        formula = new_formula(score, len(arities), rows, sample_size, most, unit)
        return cls(moments, formula._replace(most_columns=most_columns), rows)

    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        columns, most = self._widths[[child, *parents]].sum(), self.formula.most_columns
        if len(parents) and columns > most:
            raise OverflowError(f"its regression would have more than {most:,} columns of numbers")
        return int(score_any_family(self._exact_regressor, child, np.array(parents, np.uint16)))

    def by_likelihood(self) -> Self:
        most, size = self.formula.most_columns, (self.variables, self.row_count)
        widest = max(most, int(self._widths.max()))
        formula = new_formula(ALL_SCORES[LIKELIHOOD], *size, 0, widest, self.unit)
        return type(self)(self.moments, formula._replace(most_columns=most), self.row_count)

    def part(self, variables: Array) -> tuple[Self, int]:
        moments = self.moments.part(variables)
        work = _WORK_PER_CELL * len(moments.correlations)
        return type(self)(moments, self.formula, self.row_count), work

    @property
    def sweep_work(self) -> int:
        return 20 * self.variables * self.moments.stride

    @cached_property
    def _exact_regressor(self) -> Regressor:
        return self._for_scorer()

    @property
    def _pooled(self) -> int:
        """The most columns that two families have together."""
        return min(
            2 * max(self.formula.most_columns, int(self._widths.max())), int(self._widths.sum())
        )

    def _for_scorer(self) -> Regressor:
        size = self._pooled
        units = np.rint(-self.row_count * self.unit * self.moments.log_scales).astype(np.int64)
        scratch = np.zeros(size, np.int64), _floats(size + 1, padded(2 * size)), _floats(size)
        return Regressor(self.moments, self.formula, frozen(units), *scratch)

    def _for_extender(self) -> Stepper:
        size, stride, variables = self._pooled, self.moments.stride, self.variables
        rows = size + 2 * int(self._widths.max()) + 1
        return Stepper(
            rows=_floats(rows, stride),
            weights=_floats(rows),
            variances=_floats(stride),
            left=_floats(stride),
            gains=_floats(variables),
            inverse=_floats(size + 1, padded(size)),
            starts=np.zeros(variables + 1, np.int64),
            optional=np.zeros(variables, bool),
            pooled=new_record(log_determinant=0.0, singles=0),
            family=np.zeros(variables, np.uint16),
        )


def _floats(*lengths: int) -> Array:
    return sparse_zeros((math.prod(lengths),), np.float64)
