"""What the paths of a DAG say: which variables are separated, and which to adjust for.

A DAG is given here as each variable's parents.
"""

import graphlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

Links = Sequence[Collection[int]]  # for each variable: its parents, its children or its neighbours


def children_of(parents: Links) -> list[list[int]]:
    return parents_in((arc[::-1] for arc in arcs_in(parents)), len(parents))


def arcs_in(parents: Links) -> list[tuple[int, int]]:
    """By child, and then in the order in which its parents are listed."""
    return [(parent, child) for child, some in enumerate(parents) for parent in some]


def parents_in(arcs: Iterable[Sequence[int]], variables: int) -> list[list[int]]:
    """Each variable's, in ascending order."""
    parents: list[list[int]] = [[] for _ in range(variables)]
    for parent, child in sorted((int(parent), int(child)) for parent, child in arcs):
        parents[child].append(parent)
    return parents


def in_order(parents: Links) -> list[int]:
    """The variables, with every parent before its children."""
    return list(graphlib.TopologicalSorter(dict(enumerate(parents))).static_order())


def reach(
    links: Links | Mapping[int, Collection[int]],
    starts: Iterable[int],
    avoiding: Collection[int] = (),
) -> set[int]:
    """The starts, and all that the links lead to from them."""
    stack = list(seen := set(starts))
    while stack:
        onward = [each for each in links[stack.pop()] if each not in seen and each not in avoiding]
        seen.update(onward)
        stack += onward
    return seen


def markov_blanket(parents: Links, variable: int) -> set[int]:
    children = children_of(parents)[variable]
    return set(children).union(*(parents[each] for each in (variable, *children))) - {variable}


def d_separated(parents: Links, some: set[int], others: set[int], given: set[int]) -> bool:
    """By the criterion of Lauritzen, Dawid, Larsen and Leimer (1990)."""
    return reach(_ancestors_joined(parents, some | others | given), some, given).isdisjoint(others)


def is_adjustment_set(parents: Links, cause: int, target: int, given: set[int]) -> bool:
    """By the criterion of Shpitser, VanderWeele and Robins (2010)."""
    back_doors, forbidden = _back_door_graph(parents, cause, target)
    return given.isdisjoint(forbidden) and d_separated(back_doors, {cause}, {target}, given)


def adjustment_sets(
    parents: Links, cause: int, target: int, unmeasured: Collection[int] = ()
) -> Iterator[frozenset[int]]:
    """Each one from which nothing can be left out, starting with that nearest to the cause.

    They are the minimal separators of a moral graph (van der Zander, Liśkiewicz and Textor 2019),
    which are listed as by Kloks and Kratsch (1998).
    """
    back_doors, forbidden = _back_door_graph(parents, cause, target)
    moral = _ancestors_joined(back_doors, {cause, target})
    for variable in forbidden.union(unmeasured) - {cause, target}:  # paths may always pass these
        for neighbour in moral[variable]:
            moral[neighbour] = (moral[neighbour] | moral[variable]) - {neighbour, variable}
        moral[variable] = set()

    def nearest_to(blocked: Collection[int]) -> frozenset[int]:
        side = reach(moral, [target], blocked)
        return frozenset().union(*(moral[variable] for variable in side)) - side

    found = [] if target in moral[cause] else [nearest_to(moral[cause])]
    for separator in found:
        yield separator
        for variable in sorted(separator - moral[target]):
            if (further := nearest_to(separator | moral[variable])) not in found:
                found.append(further)


def _back_door_graph(parents: Links, cause: int, target: int) -> tuple[Links, set[int]]:
    """The DAG without the first arc of each causal path, and the variables never to adjust for."""
    children = children_of(parents)
    on_paths = reach(children, children[cause]) & reach(parents, [target])
    cut = [set(some) - {cause} if child in on_paths else some for child, some in enumerate(parents)]
    return cut, reach(children, on_paths) | {cause}


def moral_graph(families: Iterable[Collection[int]]) -> dict[int, set[int]]:
    """Each variable's neighbours, where all the members of each family are joined."""
    neighbours: dict[int, set[int]] = defaultdict(set)
    for family in families:
        for member in family:
            neighbours[member].update(other for other in family if other != member)
    return neighbours


def _ancestors_joined(parents: Links, variables: set[int]) -> dict[int, set[int]]:
    return moral_graph((child, *parents[child]) for child in reach(parents, variables))
