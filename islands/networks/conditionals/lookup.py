"""A table of probabilities, for a discrete variable whose parents are discrete."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from islands.errors import InputError
from islands.networks.conditionals.base import Conditional, Fields, Given, shortened
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.smoothing import Smoothing, smoothed
from islands.networks.logs import Random
from islands.tables import Floats, Variable
from islands.tables.limits import MAX_PARENTS, check_table_size

ROUNDING = 0.02  # published tables have few digits
_ROWS_PER_CELL = 25  # with fewer, a regression that follows the order of a scale does better


class Lookup(Conditional):
    field = "probabilities"
    table: Floats

    def __init__(self, table: Floats, counts: Floats | None = None) -> None:
        self.table, self._counts, self.all_possible = table, counts, bool(table.all())

    @classmethod
    def suits(cls, family: Family) -> bool:
        cells = math.prod(family.arities) * len(family.variable.states)
        ordered = any(each.ordered for each in (family.variable, *family.parents))
        if (
            ordered
            and family.parents
            and _ROWS_PER_CELL * cells > family.cases.table.effective_rows
        ):
            return False
        return 0 < cells <= family.cases.most_cells and len(family.parents) <= MAX_PARENTS

    @classmethod
    def fit(cls, family: Family, smoothing: Smoothing) -> Self:
        return cls(smoothed(counts := family.counts, smoothing), counts)

    @classmethod
    def pooled(cls, fits: Sequence[Self], smoothing: Smoothing) -> Self:
        counts: list[Any] = [fit._counts for fit in fits]
        return cls(smoothed(np.mean(counts, axis=0), smoothing))

    def log_density(self, given: Given, own: Floats) -> Floats:
        return self._logs[_places((*given, own))]

    def log_factor(self, values: Sequence[Any], arities: Sequence[int]) -> Floats:
        axes = sorted(range(len(values)), key=lambda axis: values[axis] is not None)
        at = _places([each for each in values if each is not None]) or (np.newaxis,)
        return self._logs.transpose(axes)[(..., *at)]

    def draw(self, given: Given, rows: int, random: Random) -> Any:
        bounds = self.table.cumsum(axis=-1).reshape(-1, self.table.shape[-1])
        row = np.ravel_multi_index(_places(given), self.table.shape[:-1]) if given else 0
        chance, drawn = random.random(rows) * bounds[row, -1], np.zeros(rows, np.uint16)
        for bound in bounds.T[:-1]:
            drawn += chance >= bound[row]
        return drawn

    def to_fields(self) -> Fields:
        return {self.field: self.table.reshape(-1, self.table.shape[-1]).tolist()}

    @classmethod
    def from_fields(cls, variable: Variable, parents: Sequence[Variable], fields: Fields) -> Self:
        """The numbers may have any shape. The last parent, and then the state, changes fastest."""
        name, shape = variable.name, [len(member.states) for member in (*parents, variable)]
        if not all(shape):
            raise InputError(f"{name!r} or a parent is continuous, so it needs coefficients.")
        check_table_size(name, shape)
        table = np.array(fields[cls.field], float)
        if table.size != (size := math.prod(shape)):
            raise InputError(f"{name!r} needs {size:,} probabilities, and has {table.size:,}.")
        sums = (table := table.reshape(shape)).sum(axis=-1, keepdims=True)
        if not ((table >= 0).all() and (abs(sums - 1) <= ROUNDING).all()):
            raise InputError(
                f"The probabilities of {name!r} must be at least 0, and sum to 1 in each row."
            )
        return cls(np.where(abs(sums - 1) < 1e-12, table, table / sums))

    @property
    def size(self) -> int:
        return self.table.size

    def for_report(self, most: int) -> Fields:
        """Whole rows of the table, in which the last parent changes fastest."""
        states = self.table.shape[-1]
        return {"chances": shortened(self.table.ravel()[: max(most // states, 1) * states])}

    @cached_property
    def _logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.table)


def _places(states: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(np.asarray(each, np.intp) for each in states)
