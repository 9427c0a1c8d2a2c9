"""What hangs on the arcs whose direction is open, which are the edges of a CPDAG."""

from collections.abc import Iterator

from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import reach


def may_affect(pdag: MarkedGraph, cause: int, target: int) -> bool:
    """False if no DAG of the class has a path of arcs from the cause to the target."""
    return pdag.leads_to(cause, target, avoiding=reach(pdag.parents, [cause]))


def deciding_neighbours(pdag: MarkedGraph, cause: int) -> dict[int, set[int]]:
    """For each edge at the cause, by its other end: the variables whose effects hang on it.

    Those are the ones to which a causal path might start with that edge (Perković 2020).
    """
    earlier = reach(pdag.parents, [cause])
    return {end: reach(pdag.onward, [end], earlier) for end in sorted(pdag.neighbours[cause])}


def hangs_on_a_direction(pdag: MarkedGraph, cause: int, target: int) -> bool:
    """Whether the DAGs of the class differ in the effect. The PDAG is then not "amenable"."""
    return any(target in onward for onward in deciding_neighbours(pdag, cause).values())


def possible_parents(pdag: MarkedGraph, cause: int) -> Iterator[tuple[set[int], MarkedGraph]]:
    """Each set of parents that the cause has in some DAG of the class, and the class of those."""
    for turned in pdag.cliques(pdag.neighbours[cause]):
        chosen = MarkedGraph(len(pdag.parents), pdag.arcs(), pdag.edges())
        for end in pdag.neighbours[cause]:
            chosen.direct(*((end, cause) if end in turned else (cause, end)))
        if not any(chosen.leads_to(child, cause) for child in chosen.children[cause]):
            chosen.apply_meek_rules()
            dag = MarkedGraph(len(pdag.parents), chosen.to_dag())
            if dag.colliders() == pdag.colliders():
                yield chosen.parents[cause], chosen
