"""Where the members of an ensemble agree, and where they do not."""

from typing import NamedTuple

from islands.drawing.charts import draw_dendrogram
from islands.drawing.graph import Diagram
from islands.drawing.strokes import by_agreement
from islands.graphs.constraints import stated_equivalence
from islands.result.contents import Contents

_MOST_DRAWN, _MOST_LISTED, _MOST_COLUMNS = 3000, 3000, 16  # pairs, pairs, and members
_SHARE = "Width: the share of the members that join the two."


class Member(NamedTuple):
    arcs: int
    own: int  # pairs that no other member joins
    score: float | None
    weight: float | None
    clusters: int


class Dispute(NamedTuple):
    one: int
    other: int
    joined: int  # by so many members
    marks: list[str]  # how each of the first members joins them


class Members(NamedTuple):
    members: list[Member]
    shared: int  # pairs that all join
    disputed: int
    turned: int  # of the shared pairs, those whose direction is not agreed
    disputes: list[Dispute]  # the most evenly split first
    diagram: Diagram | None
    dendrogram: str | None


def describe_members(result: Contents) -> Members | None:
    if not (ensemble := result.ensemble):
        return None
    count = len(ensemble.members)
    parts = ensemble.blend.members
    graphs = [{arc for arc in own.arcs if arc[0] not in own.latent} for own in parts]
    equivalence = stated_equivalence(
        result.network.blend.variables, result.config, result.intervened
    )
    marks: dict[tuple[int, int], dict[int, str]] = {}  # by pair, and then by member
    for number, arcs in enumerate(graphs):
        directed = set(equivalence.cpdag(arcs).arcs())
        for a, b in arcs:
            mark = "—" if (a, b) not in directed else "→" if a < b else "←"
            marks.setdefault((min(a, b), max(a, b)), {})[number] = mark
    shared = [pair for pair, some in marks.items() if len(some) == count]
    turned = [pair for pair in shared if len(set(marks[pair].values())) > 1]
    split = sorted(marks.keys() - {*shared}, key=lambda p: (abs(len(marks[p]) - count / 2), p))
    disputes = []
    for a, b in [*split, *sorted(turned)][:_MOST_LISTED]:
        shown = [marks[a, b].get(number, "") for number in range(min(count, _MOST_COLUMNS))]
        disputes.append(Dispute(a, b, len(marks[a, b]), shown))
    alone = [number for some in marks.values() if len(some) == 1 for number in some]
    members = []
    for number, own in enumerate(parts):
        score = result.member_scores[number] if result.member_scores else None
        weight = ensemble.weights[number] if ensemble.weights else None
        clusters = sum(own.arities[index] for index in own.latent)
        members.append(Member(len(graphs[number]), alone.count(number), score, weight, clusters))
    diagram = Diagram(result.variables, by_agreement(graphs), about_shares=_SHARE)
    return Members(
        *(members, len(shared), len(split), len(turned), disputes),
        diagram if len(marks) <= _MOST_DRAWN else None,
        ensemble.dendrogram and draw_dendrogram(*ensemble.dendrogram),
    )
