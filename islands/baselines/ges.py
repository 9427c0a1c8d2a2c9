"""Greedy equivalence search (Chickering 2002): insert edges while that gains, and then delete.

The names are Chickering's. Insert(x, y, T) adds x -> y, and directs the edges from T into y.
Delete(x, y, H) parts x and y, and directs their edges to H. NA(y, x) is the set of y's undirected
neighbours that are adjacent to x.
"""

import heapq
from collections.abc import Callable, Iterator
from typing import NamedTuple

from islands.baselines.workbench import Families, Steps, Workbench
from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import arcs_in


class Operator(NamedTuple):
    loss: int  # the gain, negated, so that the best sorts first
    y: int
    x: int
    directed: tuple[int, ...]  # T of Insert(x, y, T), or H of Delete(x, y, H)


def ges(bench: Workbench) -> Steps:
    families = bench.start
    yield families
    for candidates in (_insertions, _deletions):
        while better := _best_step(bench, families, candidates):
            yield (families := better)


def _best_step(
    bench: Workbench,
    families: Families,
    candidates: Callable[[Workbench, MarkedGraph], Iterator[Operator]],
) -> Families | None:
    pdag, score = bench.equivalence.cpdag(arcs_in(families)), bench.total(families)
    for operator in candidates(bench, pdag):
        bench.check_stop()
        applied = _applied(pdag, operator)
        after = bench.families(arcs := applied.to_dag())
        # Only constraints can make a valid operator fail these checks.
        acyclic = len(arcs) == len(applied.arcs() + applied.edges())
        changed = (v for v, parents in enumerate(after) if parents != families[v])
        allowed = acyclic and all(bench.allows(v, after[v]) for v in changed)
        if allowed and bench.total(after) > score:
            return after
    return None


def _insertions(bench: Workbench, pdag: MarkedGraph) -> Iterator[Operator]:
    """The valid insertions that gain, best first (Chickering, Theorem 15).

    NA(y, x) and T together must form a clique, so this goes through the cliques of y's neighbours.
    """

    def into(y: int, clique: frozenset[int]) -> Iterator[Operator]:
        for gain, x in bench.additions(y, clique | pdag.parents[y]):
            if not pdag.adjacent(x, y):
                common = _common(pdag, y, x)
                if common <= clique:
                    yield Operator(-gain, y, x, tuple(sorted(clique - common)))

    streams = (into(y, c) for y, some in enumerate(pdag.neighbours) for c in pdag.cliques(some))
    for operator in heapq.merge(*streams):
        _, y, x, directed = operator
        common = _common(pdag, y, x)
        if not pdag.leads_to(y, x, avoiding=common.union(directed)):
            yield operator


def _deletions(bench: Workbench, pdag: MarkedGraph) -> Iterator[Operator]:
    """The valid deletions that gain, best first (Chickering, Theorem 17).

    NA(y, x) without H must form a clique, so this goes through the cliques within NA(y, x).
    """
    operators = []
    for y in range(bench.variables):
        for x in pdag.parents[y] | pdag.neighbours[y]:
            common = _common(pdag, y, x)
            for clique in pdag.cliques(common):
                parents = clique | pdag.parents[y]
                loss = bench.score(y, parents | {x}) - bench.score(y, parents - {x})
                if loss < 0:
                    operators.append(Operator(loss, y, x, tuple(sorted(common - clique))))
    return iter(sorted(operators))


def _applied(pdag: MarkedGraph, operator: Operator) -> MarkedGraph:
    _, y, x, directed = operator
    after = MarkedGraph(len(pdag.parents), pdag.arcs(), pdag.edges())
    if not pdag.adjacent(x, y):
        for parent in (x, *directed):
            after.direct(parent, y)
        return after
    after.remove(x, y)
    for child in directed:
        after.direct(y, child)
        if child in after.neighbours[x]:
            after.direct(x, child)
    return after


def _common(pdag: MarkedGraph, y: int, x: int) -> set[int]:
    """NA(y, x): the neighbours of y that are adjacent to x."""
    return {other for other in pdag.neighbours[y] if pdag.adjacent(x, other)}
