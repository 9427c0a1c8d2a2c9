"""Labels that would pick a person out: those that few cases have, in a column of many."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.tables.cells.numbers import MOST_STATES
from islands.tables.cells.quantities import is_quantity
from islands.tables.columns import Codes, Column, Label

FEW_CASES = 5  # the usual least count that a statistical office will publish


def rare_labels(column: Column, counts: NDArray[Any], people: Codes | None) -> set[Label]:
    """`people` numbers each row's person, if the table says who that is."""
    cases = _cases_of_each_label(column, counts, people)
    labels = len(column.labels)
    is_many = labels > MOST_STATES or (labels >= FEW_CASES and 2 * labels > cases.sum())
    is_scale = column.ordered and (labels <= MOST_STATES or all(map(is_quantity, column.labels)))
    if is_scale or not is_many:
        return set()
    return {label for label, count in zip(column.labels, cases, strict=True) if count < FEW_CASES}


def _cases_of_each_label(column: Column, counts: NDArray[Any], people: Codes | None) -> Codes:
    """Its people. Where those are few and each has many labels, as in an experiment, its rows."""
    rows = column.frequencies(counts)
    if people is None or column.elsewhere is not None:
        return rows
    known = (people >= 0) & ~column.gaps
    owners, labels = np.unique([people[known], column.codes[known]], axis=1)
    count = len(np.unique(owners))
    if count <= MOST_STATES and len(owners) >= 2 * count:
        return rows
    of_nobody = column.frequencies(counts * (people < 0))
    return np.bincount(labels, minlength=len(rows)) + of_nobody
