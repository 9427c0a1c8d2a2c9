"""A discrete table, prepared for counting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from scoring.discrete.extensions import Buckets, new_buckets
from scoring.discrete.families import FamilyCounter, fit_one_family
from scoring.discrete.formulas import SCORABLE_CELLS, new_formula
from scoring.discrete.onehot import OneHot, new_onehot
from scoring.discrete.rows import Rows, new_grouping
from scoring.discrete.strips import STRIP
from scoring.scorer import ScoredTable
from scoring.scores import ALL_SCORES, LIKELIHOOD
from scoring.units import fixed_point_unit


@dataclass
class DiscreteTable(ScoredTable):
    rows: Rows
    score: str  # a key of ALL_SCORES
    sample_size: float = 1.0
    most_cells: float = SCORABLE_CELLS  # a family with a larger table scores the floor

    def __post_init__(self) -> None:
        self.variables, self.row_count = len(self.rows.arities), int(self.rows.weights.sum())
        self.unit = fixed_point_unit(self.variables, self.row_count)

    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        arities, counter = self.rows.arities, self._exact_counter
        configurations, arity = math.prod(int(arities[p]) for p in parents), int(arities[child])
        if configurations * arity > SCORABLE_CELLS:
            raise OverflowError(f"its table would have more than {SCORABLE_CELLS:.0e} cells")
        fit = fit_one_family(counter, child, np.array(parents, np.uint16))
        return int(fit) - counter.formula.penalty * configurations * (arity - 1)

    def by_likelihood(self) -> Self:
        plain = replace(self, score=LIKELIHOOD, most_cells=SCORABLE_CELLS)
        plain._onehot = self._onehot
        return plain

    @property
    def sweep_work(self) -> int:
        strips = len(self._onehot.totals) // STRIP
        return self.variables * len(self.rows.weights) * (2 + strips)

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
        size = self.variables, self.row_count
        formula = new_formula(ALL_SCORES[self.score], *size, self.sample_size, self.most_cells)
        return FamilyCounter(self.rows, formula, new_grouping(self.rows))

    def _for_extender(self) -> Buckets:
        return new_buckets(self._onehot)
