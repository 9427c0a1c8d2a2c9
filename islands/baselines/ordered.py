"""The spanning tree, and K2 (Cooper and Herskovits 1992) from its order or from random ones."""

from collections.abc import Iterable

from islands.baselines.workbench import Families, Steps, Workbench
from islands.graphs.paths import in_order
from scoring.random_streams import seeded_permutation

_ORDERS_PER_VARIABLE = 5


def mwst(bench: Workbench) -> Steps:
    yield bench.tree()


def k2_tree(bench: Workbench) -> Steps:
    yield k2(bench, in_order([*map(sorted, bench.tree())]))


def k2_random(bench: Workbench) -> Steps:
    best = bench.required
    for attempt in range(_ORDERS_PER_VARIABLE * bench.variables):
        order = seeded_permutation(bench.variables, bench.settings.seed, attempt).tolist()
        best = max(best, k2(bench, _legal(order, bench.required)), key=bench.total)
        yield best


def k2(bench: Workbench, order: Iterable[int]) -> Families:
    """Each variable takes the best earlier parent, for as long as one gains."""
    families, earlier = list(bench.required), set()
    for child in order:
        while best := [p for _, p in bench.additions(child, families[child]) if p in earlier][:1]:
            families[child] |= {*best}
        earlier.add(child)
    return families


def _legal(order: list[int], required: Families) -> list[int]:
    """The same order, but with each required parent moved to before its child."""
    placed: dict[int, None] = {}
    stack = order[::-1]
    while stack:
        if waiting := sorted(parent for parent in required[stack[-1]] if parent not in placed):
            stack += waiting
        else:
            placed[stack.pop()] = None
    return list(placed)
