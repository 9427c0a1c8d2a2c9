"""What the top of the page says in short."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from islands.graphs.arcs import NamedArc
from islands.result.contents import Contents
from islands.search.findings import CUT_SHORT
from islands.tables import Label

_FEW_ARCS, _NAMED_VARIABLES = 12, 3


class InShort(NamedTuple):
    arcs: list[NamedArc]  # if they are few, and have no verdicts by which to list them
    busiest: list[Label]
    alone: list[Label]
    cut_short: bool


def in_short(result: Contents) -> InShort:
    few, degrees = len(result.arcs) <= _FEW_ARCS, Counter(chain(*result.arcs))
    own = (variable.name for variable in result.network.blend.variables if not variable.is_given)
    return InShort(
        result.arcs if few and not (result.confidence or result.pag) else [],
        [] if few else [name for name, _ in degrees.most_common(_NAMED_VARIABLES)],
        [name for name in own if name not in degrees],
        result.stop_reason in CUT_SHORT,
    )
