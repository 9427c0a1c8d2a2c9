"""Labels that are one word, written in several ways."""

from collections.abc import Callable, Iterator
from typing import Any

from numpy.typing import NDArray

from islands.tables.columns import Column, Label, plain
from islands.tables.variable import RARE_STATE


def with_one_spelling(
    column: Column, counts: NDArray[Any], form: Callable[[Label], Label]
) -> tuple[Column, list[list[Label]]]:
    """With the commonest of the labels that have the same `form`, and each group of those."""
    frequency = dict(zip(column.labels, column.frequencies(counts), strict=True))
    groups = list(spellings_among(in_order(column), form))
    usual_of = {label: max(group, key=frequency.__getitem__) for group in groups for label in group}
    if groups:
        column = column.relabelled(usual_of.get(label, label) for label in column.labels)
    return column, groups


def in_order(column: Column) -> list[Label]:
    """Its labels, in the order that their states have."""
    labels = [plain(label) for label in column.labels]
    if not column.declared:
        labels.sort(key=lambda label: (isinstance(label, str), label))
    return sorted(labels, key=lambda label: label == RARE_STATE)


def spellings_among(labels: list[Label], form: Callable[[Label], Label]) -> Iterator[list[Label]]:
    spellings: dict[Label, list[Label]] = {}
    for label in labels:
        spellings.setdefault(form(label), []).append(label)
    return (group for group in spellings.values() if len(group) > 1)
