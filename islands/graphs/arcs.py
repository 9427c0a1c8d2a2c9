"""Arcs by index and by name, and checking them for a cycle."""

import graphlib
from collections.abc import Iterable, Sequence

from islands.errors import InputError
from islands.tables import Label, Names

Arc = tuple[int, int]  # a parent and a child, by their indices
NamedArc = tuple[Label, Label]  # the same by their names, as we return it
ArcPairs = Iterable[Sequence[object]]  # pairs of names, as a user may give them
# The verdicts on a direction: it was assumed, the rows bear it out, or they do not.
GIVEN, STABLE, OPEN = "given", "stable", "open"


def parents_by_child(arcs: Iterable[Arc]) -> dict[int, list[int]]:
    parents: dict[int, list[int]] = {}
    for parent, child in sorted(arcs):
        parents.setdefault(child, []).append(parent)
    return parents


def refuse_cycle(names: Names, arcs: Iterable[Arc], what: str) -> None:
    try:
        graphlib.TopologicalSorter(parents_by_child(arcs)).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][1:]
        first = cycle.index(min(cycle))
        path = names.path([*cycle[first:], *cycle[: first + 1]])
        raise InputError(f"{what} form a cycle: {path}.") from None
