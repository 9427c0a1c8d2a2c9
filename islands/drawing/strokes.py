"""Which arcs a picture has, and what each one's style says."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from islands.drawing.svg import COLOURS, FAINT, INK
from islands.graphs.arcs import GIVEN, OPEN, STABLE, Arc
from islands.graphs.equivalence import Equivalence


class Style(NamedTuple):
    name: str
    meaning: str
    colour: str
    dashes: str = "none"
    pointed: bool = True
    marks: str = ""  # of a PAG's edge, such as o->. They take the place of the usual head


_EITHER_WAY = "It points the other way in some network that fits equally well."
COMPELLED = Style("compelled", "It points this way in every network that fits equally well.", INK)
REVERSIBLE = Style("reversible", _EITHER_WAY, COLOURS[0], "5 3")
UNDIRECTED = Style(
    "undirected", "The data cannot tell which way it points.", COLOURS[0], pointed=False
)
_FROM_ASSUMPTION = "The arc was learned, but its direction follows from an assumption."
ASSUMED = Style("assumed", _FROM_ASSUMPTION, FAINT)
_UNSETTLED = "The two are tied, but the rows do not settle which way it points."
BY_VERDICT = {
    GIVEN: Style(GIVEN, "An assumption, time or an experiment fixes its direction.", INK),
    STABLE: Style(STABLE, "The rows bear its direction out. That is no proof.", COLOURS[2]),
    OPEN: Style(OPEN, _UNSETTLED, COLOURS[0], pointed=False),
}
REQUIRED = Style("required", "The arc itself was assumed, and not learned.", COLOURS[3], "2 2")
FIXED = Style("fixed", "The data or the assumptions fix its direction.", INK)
LAGGED = Style("lagged", "It leads from an earlier step.", COLOURS[4])
SAME = Style("same", "Both graphs have it.", FAINT)
ADDED = Style("added", "The reference does not have it.", COLOURS[0])
REVERSED = Style("reversed", "It points the other way in the reference.", COLOURS[4])
MISSING = Style("missing", "Only the reference has it.", COLOURS[1], "5 3")
SHARED = Style("shared", "Every member joins these two variables.", FAINT, pointed=False)
DISPUTED = Style("disputed", "Only some members join them.", COLOURS[1], "5 3", pointed=False)

BY_MARKS = {
    style.marks: style
    for style in (
        Style(
            "cause",
            "The first is a cause of the second, though perhaps not a direct one.",
            INK,
            marks="-->",
        ),
        Style(
            "hidden",
            "Neither is a cause of the other. Something unmeasured ties them.",
            COLOURS[1],
            "5 3",
            marks="<->",
        ),
        Style(
            "either",
            "The circled one is a cause of the other, or something unmeasured ties them.",
            COLOURS[2],
            marks="o->",
        ),
        Style(
            "open",
            "They are tied, and the data cannot tell how.",
            COLOURS[0],
            pointed=False,
            marks="o-o",
        ),
    )
}


class Stroke(NamedTuple):
    parent: int
    child: int
    style: Style
    share: float | None = None  # of the resamples or members, which sets its width
    label: str = ""  # written on it, in place of the share


class Assumptions(NamedTuple):
    """What the user said of directions, by index."""

    equivalence: Equivalence
    required: Collection[Arc] = ()
    forbidden: Collection[Arc] = ()
    tiers: Sequence[Sequence[int]] = ()


def by_direction(
    arcs: Collection[Arc], assumed: Assumptions, strengths: Mapping[frozenset[int], float] | None
) -> list[Stroke]:
    """An arc is compelled only if no assumption has a part in its direction."""
    by_data = assumed.equivalence._replace(rules=None)
    compelled = set(by_data.cpdag(arcs).arcs())
    directed = set(assumed.equivalence.cpdag(arcs).arcs())
    if assumed.required:
        compelled &= set(by_data.cpdag([a for a in arcs if a not in assumed.required]).arcs())
    tier = {variable: place for place, some in enumerate(assumed.tiers) for variable in some}

    def style(parent: int, child: int) -> Style:
        if (parent, child) in assumed.required:
            return REQUIRED
        if (child, parent) in assumed.forbidden or tier.get(parent, len(tier)) < tier.get(child, 0):
            return ASSUMED
        arc = parent, child
        return COMPELLED if arc in compelled else ASSUMED if arc in directed else REVERSIBLE

    return [
        Stroke(*arc, style(*arc), None if strengths is None else strengths.get(frozenset(arc), 0))
        for arc in sorted(arcs)
    ]


def by_verdict(
    strokes: Iterable[Stroke], verdicts: Mapping[Arc, str], equivalence: Equivalence
) -> list[Stroke]:
    """An arc that has no verdict is open, unless its direction is given."""

    def style(stroke: Stroke) -> Style:
        if stroke.style is REQUIRED:
            return REQUIRED
        arc = stroke.parent, stroke.child
        return BY_VERDICT[GIVEN if equivalence.fixes(*arc) else verdicts.get(arc, OPEN)]

    return [stroke._replace(style=style(stroke)) for stroke in strokes]


def as_cpdag(strokes: Iterable[Stroke]) -> list[Stroke]:
    return [s._replace(style=UNDIRECTED) if s.style is REVERSIBLE else s for s in strokes]


def by_difference(found: Collection[Arc], true: Collection[Arc]) -> list[Stroke]:
    styles = {
        arc: SAME if arc in true else REVERSED if arc[::-1] in true else ADDED for arc in found
    }
    missing = [arc for arc in sorted(true) if arc not in found and arc[::-1] not in found]
    return [Stroke(*arc, styles.get(arc, MISSING)) for arc in (*sorted(found), *missing)]


def by_agreement(graphs: Sequence[Collection[Arc]]) -> list[Stroke]:
    """One for each pair that any graph joins. Those of the first graph come first."""
    votes = Counter(frozenset(arc) for arcs in graphs for arc in arcs)
    first: dict[frozenset[int], Arc] = {}
    for arc in (arc for arcs in graphs for arc in sorted(arcs)):
        first.setdefault(frozenset(arc), arc)
    return [
        Stroke(*arc, SHARED if votes[pair] == len(graphs) else DISPUTED, votes[pair] / len(graphs))
        for pair, arc in first.items()
    ]
