"""What the top of the page says in short."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from islands.drawing.strokes import SURE
from islands.graphs.arcs import NamedArc
from islands.result.contents import Contents
from islands.search.findings import CUT_SHORT
from islands.tables import Label

_FEW_ARCS, _NAMED_ARCS, _NAMED_VARIABLES = 12, 5, 3


class InShort(NamedTuple):
    closest: list[NamedArc]  # the surest arcs, or all of a few
    busiest: list[Label]
    alone: list[Label]
    steady: int  # arcs that most resamples have
    cut_short: bool


def in_short(result: Contents) -> InShort:
    listed = result.confidence.strengths if result.confidence else ()
    strengths = {frozenset(each[:2]): each.strength for each in listed}
    ranked = sorted(result.arcs, key=lambda arc: -strengths.get(frozenset(arc), 0))
    steady = [arc for arc in ranked if strengths.get(frozenset(arc), 0) >= SURE]
    few, degrees = len(ranked) <= _FEW_ARCS, Counter(chain(*result.arcs))
    own = (variable.name for variable in result.network.blend.variables if not variable.is_given)
    return InShort(
        steady[:_NAMED_ARCS] if result.confidence else ranked * few,
        [] if few else [name for name, _ in degrees.most_common(_NAMED_VARIABLES)],
        [name for name in own if name not in degrees],
        len(steady),
        result.stop_reason in CUT_SHORT,
    )
