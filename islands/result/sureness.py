"""What a reader may take from a result: its arcs with their strengths and verdicts."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from islands.graphs.arcs import GIVEN, OPEN, STABLE
from islands.result.contents import Contents
from islands.tables import Label

FIRM = 0.8  # the least strength of an arc that may be reported
_MOST_PIVOTS = 3
# As measured by scripts/sureness.py, whose figures are in docs/sureness.md.
TRACK_RECORD = (
    "Stable is not proven. On real tables, about one stable direction in six was wrong beside a "
    "column such as age, and two in five beside an outcome."
)


class JudgedArc(NamedTuple):
    parent: Label
    child: Label
    strength: float
    direction: float  # as in `ArcStrength`, but for this way round
    verdict: str

    @property
    def is_firm(self) -> bool:
        return self.strength >= FIRM

    @property
    def strength_text(self) -> str:
        """A weak one is not rounded up to look firm."""
        text = f"{self.strength:.2f}"
        return f"{self.strength:.3f}" if float(text) >= FIRM > self.strength else text


class Sureness(NamedTuple):
    arcs: list[JudgedArc]  # those of the network: given, then stable, then open; strongest first
    others: list[JudgedArc]  # the pairs that only resamples join

    @property
    def firm(self) -> list[JudgedArc]:
        return [arc for arc in self.arcs if arc.is_firm]

    def with_verdict(self, verdict: str) -> list[JudgedArc]:
        """Of the firm arcs."""
        return [arc for arc in self.firm if arc.verdict == verdict]

    @property
    def pivots(self) -> tuple[list[Label], int]:
        """A few columns that have the most firm arcs whose direction is open, and how many."""
        left, chosen = self.with_verdict(OPEN), list[Label]()
        while left and len(chosen) < _MOST_PIVOTS:
            [(name, _)] = Counter(chain(*(arc[:2] for arc in left))).most_common(1)
            chosen.append(name)
            left = [arc for arc in left if name not in arc[:2]]
        return chosen, len(self.with_verdict(OPEN)) - len(left)


def sureness_of(result: Contents) -> Sureness | None:
    """None without resamples. A result of version 0.3 has no verdicts, so all are open."""
    if not (sure := result.confidence):
        return None
    verdicts = sure.verdicts or [OPEN] * len(sure.strengths)
    listed = {own[:2]: JudgedArc(*own, v) for own, v in zip(sure.strengths, verdicts, strict=True)}
    arcs = []
    for parent, child in result.arcs:
        if turned := listed.pop((child, parent), None):
            arcs.append(JudgedArc(parent, child, turned.strength, 1 - turned.direction, OPEN))
        else:
            arcs.append(listed.pop((parent, child), JudgedArc(parent, child, 0.0, 0.5, OPEN)))
    order = [GIVEN, STABLE, OPEN]
    arcs.sort(key=lambda arc: (not arc.is_firm, order.index(arc.verdict), -arc.strength))
    return Sureness(arcs, list(listed.values()))
