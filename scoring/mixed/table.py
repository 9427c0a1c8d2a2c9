"""A table of labels and numbers, prepared both for counting and for regressions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from scoring.cache import new_cache
from scoring.discrete.table import DiscreteTable
from scoring.gaussian.experiments import ExperimentTable
from scoring.gaussian.table import GaussianTable
from scoring.jit import Array, frozen
from scoring.mixed.discriminant import Cases, new_discriminant
from scoring.mixed.extensions import MixedExtender
from scoring.mixed.families import Mixer, Prices
from scoring.scorer import ScoredTable, Scorer, score_one_family
from scoring.units import index_type

_CACHE_BYTES_EACH, _MOST_CACHE_BYTES = 1 << 15, 1 << 22  # for each variable, and in all
_MOST_DRAFTED = 4  # columns of a typical variable. With more, counts are quicker than regressions


class MixedTable(ScoredTable):
    regresses = True

    def __init__(
        self,
        regressions: GaussianTable | ExperimentTable,
        counts: DiscreteTable,
        cases: Cases,
        is_label: Array,
    ) -> None:
        """Both tables have all the variables, and one `unit`. In `counts`, numbers are constant."""
        self._regressions, self._counts, self._is_label = regressions, counts, frozen(is_label)
        self._cases = cases
        self.variables, self.row_count = regressions.variables, regressions.row_count
        self.unit = regressions.unit

    def exact_score(self, child: int, parents: Sequence[int]) -> int:
        if not self._is_label[child]:
            return self._regressions.exact_score(child, parents)
        labels = [parent for parent in parents if self._is_label[parent]]
        if len(labels) == len(parents):
            return self._counts.exact_score(child, labels) - int(
                self._surcharges(child)[labels].sum()
            )
        family = np.array(parents, index_type(self.variables))
        score = int(score_one_family(self._exact_scorer, child, family))
        if score == self._counts.formula.floor:
            raise OverflowError("its table or its regression would be too large")
        return score

    def every_family(self) -> Array:
        families, floor = self._regressions.every_family(), self._counts.formula.floor
        labels, sets = np.flatnonzero(self._is_label), np.arange(families.shape[1])
        members = sets[:, None] >> labels & 1  # [set, label]
        only_labels, among_labels = members @ (1 << labels), members @ (1 << np.arange(len(labels)))
        counts_of_each = self._counts.part(labels)[0].every_family()
        for child, counts in zip(labels.tolist(), counts_of_each, strict=True):
            regressed, counted = families[child], counts[among_labels]
            fits = (counted != floor) & ((regressed != floor) | (sets == only_labels))
            counted -= members @ self._surcharges(child)[labels]
            families[child] = np.where(fits, counted + regressed - regressed[only_labels], floor)
        return families

    def may_score_less(self) -> Array:
        """A label with numbers as parents may be overrated by their regression."""
        sets, labels = (
            np.arange(1 << self.variables),
            self._is_label @ (1 << np.arange(self.variables)),
        )
        return np.outer(self._is_label, sets & ~labels > 0)

    @property
    def enumeration_work(self) -> int:
        counts, _ = self._counts.part(np.flatnonzero(self._is_label))
        return self._regressions.enumeration_work + counts.enumeration_work

    def by_likelihood(self) -> ScoredTable:
        """That of the regressions, whose tests have a known distribution."""
        return self._regressions.by_likelihood()

    def part(self, variables: Array) -> tuple[Self, int]:
        regressions, work = self._regressions.part(variables)
        counts, more_work = self._counts.part(variables)
        cases, is_label = self._cases.part(variables), self._is_label[variables]
        work += more_work + cases.numbers.size + cases.labels.codes.size
        return type(self)(regressions, counts, cases, is_label), work

    @property
    def sweep_work(self) -> int:
        counting = self._counts.sweep_work * int(self._is_label.sum()) // self.variables
        return self._regressions.sweep_work + counting

    @property
    def draft(self) -> ScoredTable | None:
        """A step of a regression costs the cube of its columns, and a label has one a state."""
        widths = np.diff(self._plain.moments.starts)
        return self._regressions if (widths**3).mean() <= _MOST_DRAFTED**3 else None

    @property
    def _plain(self) -> GaussianTable:
        """For the prices and the columns, which all the groups of an experiment share."""
        regressions = self._regressions
        return regressions.roomiest if isinstance(regressions, ExperimentTable) else regressions

    @cached_property
    def _exact_scorer(self) -> Scorer:
        return self.new_scorer()

    def _surcharges(self, child: int) -> Array:
        """int64[parents]"""
        if not len(self._plain.formula.surcharges):
            return np.zeros(self.variables, np.int64)
        return (self._plain.formula.surcharges[child].astype(float) * self.unit).astype(np.int64)

    def _for_scorer(self) -> Mixer:
        formula, widths = self._plain.formula, frozen(np.diff(self._plain.moments.starts))
        coefficient = round(self._plain.coefficient_price * self.unit)
        return Mixer(
            self._regressions.new_scorer().own,
            self._counts.new_scorer().own,
            new_discriminant(self._cases, formula.most_columns),
            frozen(self._is_label),
            Prices(coefficient, formula.arc_price, formula.surcharges, widths),
            new_cache(min(_CACHE_BYTES_EACH * self.variables, _MOST_CACHE_BYTES)),
            np.zeros(self.variables, index_type(self.variables)),
        )

    def _for_extender(self) -> MixedExtender:
        of_parents = self._regressions.new_extender()
        of_labels = of_parents._replace(
            wanted=of_parents.wanted.copy(), scores=of_parents.scores.copy()
        )
        family = np.zeros(self.variables, index_type(self.variables))
        unsettled = np.zeros(self.variables, bool)
        return MixedExtender(of_parents, of_labels, self._counts.new_extender(), family, unsettled)
