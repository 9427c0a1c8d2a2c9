"""What must be said beside an answer about forcing a variable."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from islands.errors import listed
from islands.graphs.arcs import Arc
from islands.graphs.directions import deciding_neighbours
from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import reach
from islands.tables import Label

HIDDEN_CAUSES = "This assumes that no common cause of two variables is missing from the table."


class CausalGraph(NamedTuple):
    """One network's arcs, in two forms."""

    drawn: MarkedGraph
    known: MarkedGraph  # with an edge for each arc whose direction is open

    @classmethod
    def of(cls, variables: int, arcs: Sequence[Arc], open_edges: Iterable[Arc]) -> Self:
        edges = set(open_edges)
        fixed = (arc for arc in arcs if arc not in edges and arc[::-1] not in edges)
        return cls(MarkedGraph(variables, arcs), MarkedGraph(variables, fixed, edges))


def cautions(
    graphs: Sequence[CausalGraph], names: Sequence[Label], causes: Sequence[int], targets: set[int]
) -> list[str]:
    """About the targets that the causes have no path to, and the directions that matter."""
    targets, several = targets - set(causes), len(graphs) > 1
    unreached, edges = Counter[int](), Counter[tuple[int, int]]()
    for drawn, known in graphs:
        unreached.update(targets - reach(drawn.children, causes))
        for cause in causes:
            deciding = deciding_neighbours(known, cause).items()
            edges.update((cause, end) for end, onward in deciding if onward & targets)

    def where(counts: Iterable[int]) -> str:
        least, most = min(counts := list(counts)), max(counts)
        number = f"{least}" if least == most else f"{least} to {most}"
        return f"In {number} of the {len(graphs)} networks" if several else "In this network"

    said, forced = [], listed([names[cause] for cause in causes], 4)
    if unreached:
        said.append(
            f"{where(unreached.values())}, no path of arcs leads from {forced} to "
            f"{listed([names[target] for target in sorted(unreached)], 4)}, so the effect there is "
            "exactly 0. That is no proof of none: a weak effect may have been missed."
        )
    if edges:
        pairs = "; ".join(f"{names[a]!r} and {names[b]!r}" for (a, b), _ in edges.most_common(3))
        said.append(
            f"{where(count for _, count in edges.most_common(3))}, the answer hangs on a direction "
            f"that neither the data nor your knowledge fixes: between {pairs}. If you know it, "
            "learn again with `tiers=` or `require=`."
        )
    return said
