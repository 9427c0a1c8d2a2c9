"""Split a question into parts that can be answered apart, by which variables are hidden."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from islands.deadlines import give_up_if_overdue
from islands.graphs.paths import moral_graph, reach
from islands.networks.distribution import Distribution
from islands.tables import Codes


class Group(NamedTuple):
    """Hidden variables that families tie together. A family with none is a group of its own."""

    hidden: set[int]
    families: list[int]  # parents first


def hidden_groups(
    distribution: Distribution, families: Sequence[int], gaps: Codes, targets: Sequence[int]
) -> Iterator[Group]:
    """The targets count as hidden, and so does a variable that has a gap in any row."""
    hidden = set(np.flatnonzero(gaps.any(axis=1)).tolist())
    hidden.update(targets)
    kept = not_barren(distribution, families, np.all(gaps, axis=1), targets)
    return _groups(distribution, kept, hidden)


def by_pattern(gaps: Codes) -> list[Codes]:
    """The rows, grouped by which variables they lack."""
    packed = np.ascontiguousarray(np.packbits(gaps, axis=0).T)
    patterns = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    return np.split(np.argsort(patterns, kind="stable"), np.bincount(patterns).cumsum()[:-1])


def not_barren(
    distribution: Distribution, families: Sequence[int], never_seen: Codes, targets: Iterable[int]
) -> list[int]:
    """Leave out each variable with nothing observed at or below it, since it sums to one."""
    needed, kept = set(targets), []
    for variable in reversed(families):
        if variable in needed or not never_seen[variable]:
            kept.append(variable)
            needed.update(distribution.parents[variable])
    return kept[::-1]


def _groups(distribution: Distribution, families: list[int], hidden: set[int]) -> Iterator[Group]:
    scopes = {family: hidden.intersection(distribution.family(family)) for family in families}
    neighbours, groups = moral_graph(scopes.values()), []
    group_of: dict[int, Group] = {}
    for family, scope in scopes.items():
        if not (group := group_of.get(min(scope, default=-1))):
            groups.append(group := Group(reach(neighbours, scope), []))
            group_of |= dict.fromkeys(group.hidden, group)
        group.families.append(family)
    for group in groups:
        give_up_if_overdue()  # all inference on many rows passes here, again and again
        yield group
