"""A discrete table, prepared for counting."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from scoring.discrete.adaptive import new_ladder
from scoring.discrete.extensions import ExtensionCounter, new_extension_counter
from scoring.discrete.families import FamilyCounter, fit_one_family
from scoring.discrete.formulas import SCORABLE_CELLS, Formula, new_formula
from scoring.discrete.onehot import OneHot, new_onehot
from scoring.discrete.rows import Rows, new_grouping
from scoring.discrete.strips import STRIP
from scoring.jit import Array
from scoring.scorer import ScoredTable
from scoring.scores import ALL_SCORES, LIKELIHOOD
from scoring.units import fixed_point_unit, index_type

_WORK_PER_CELL, _FAMILY_WORK, _ROW_WORK = 1, 2000, 8


class DiscreteTable(ScoredTable):
    def __init__(self, rows: Rows, formula: Formula) -> None:
        self.rows, self.formula, self.unit = rows, formula, formula.unit
        self.variables, self.row_count = len(rows.arities), rows.total

    @classmethod
    def scored_by(
        cls,
        rows: Rows,
        score: str,
        sample_size: float = 1.0,
        most_cells: float = SCORABLE_CELLS,
        penalty: float = 1.0,
        arc_price: float = 0.0,
        unit: float | None = None,
    ) -> Self:
        """`score` is a key of ALL_SCORES. A family of over `most_cells` cells scores the floor."""
        priced = ALL_SCORES[score].priced(penalty, arc_price)
        unit = unit or fixed_point_unit(len(rows.arities), rows.total)
        return cls(rows, new_formula(priced, rows, sample_size, most_cells, unit))

    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        arities = self.rows.arities
        configurations, arity = math.prod(int(arities[p]) for p in parents), int(arities[child])
        if configurations * arity > SCORABLE_CELLS:
            raise OverflowError(f"its table would have more than {SCORABLE_CELLS:.0e} cells")
        fit = fit_one_family(
            self._exact_counter, child, np.array(parents, index_type(self.variables))
        )
        price = self.formula.penalty * configurations * (arity - 1)
        return int(fit) - price - self.formula.arc_price * len(parents)

    def by_likelihood(self) -> Self:
        plain = self.scored_by(self.rows, LIKELIHOOD)
        plain._onehot = self._onehot
        return plain

    def part(self, variables: Array) -> tuple[Self, int]:
        rows = self.rows.part(variables)
        return type(self)(rows, self.formula), _WORK_PER_CELL * rows.codes.size

    @property
    def sweep_work(self) -> int:
        strips = len(self._onehot.totals) // STRIP
        return self.variables * len(self.rows.weights) * (2 + strips)

    @property
    def enumeration_work(self) -> int:
        each = _FAMILY_WORK + len(self.rows.weights) * (_ROW_WORK + self.variables // 4)
        return self.variables * 2 ** (self.variables - 1) * each

    def __getstate__(self) -> dict[str, Any]:
        """The bits travel with the table, so that the islands on a node share one copy."""
        return vars(self) | {"_onehot": self._onehot}

    @cached_property
    def _onehot(self) -> OneHot:
        """Made on first use, because scoring a given graph does not need it."""
        return new_onehot(self.rows)

    @cached_property
    def _exact_counter(self) -> FamilyCounter:
        return self._for_scorer()

    def _for_scorer(self) -> FamilyCounter:
        formula = self.formula._replace(memo=np.zeros(self.formula.memo.shape, np.int64))
        ladder = new_ladder(formula, self.rows.arities)
        return FamilyCounter(self.rows, formula, new_grouping(self.rows), ladder)

    def _for_extender(self) -> ExtensionCounter:
        return new_extension_counter(self._onehot)
