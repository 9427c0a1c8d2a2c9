"""Greedy search: the best addition, removal or reversal of an arc, until none gains."""

from collections.abc import Iterator
from typing import NamedTuple

from islands.baselines.workbench import Families, Family, Steps, Workbench
from islands.graphs.paths import in_order
from islands.graphs.rules import FREE


class Move(NamedTuple):
    gain: int
    child: int
    parent: int
    reverse: bool = False  # if not, the arc is added if absent and removed if present


def greedy_search(bench: Workbench) -> Steps:
    families = bench.start if bench.settings.start else bench.tree()
    while True:
        yield families
        best = max(_moves(bench, families), default=None)
        if best is None or best.gain <= 0:
            return
        families = list(families)
        families[best.child] ^= {best.parent}
        if best.reverse:
            families[best.parent] |= {best.child}


def _moves(bench: Workbench, families: Families) -> Iterator[Move]:
    """Each variable's best legal addition, and the removals and reversals that could gain."""
    ancestors = _ancestors(families)
    for child, parents in enumerate(families):
        for gain, parent in bench.additions(child, parents):
            if not ancestors[parent] >> child & 1:
                yield Move(gain, child, parent)
                break
        for parent in parents:
            if bench.rules[child, parent] != FREE:
                continue
            others = parents - {parent}
            removal = bench.score(child, others) - bench.score(child, parents)
            yield Move(removal, child, parent)
            gain = _gain_of(bench, parent, families[parent], child, least=-removal)
            if gain and not any(ancestors[other] >> parent & 1 for other in others):
                yield Move(removal + gain, child, parent, reverse=True)


def _gain_of(bench: Workbench, child: int, parents: Family, parent: int, least: int) -> int:
    """The gain from adding `parent`, or 0 if that gain is not above `least`."""
    for gain, candidate in bench.additions(child, parents):
        if gain <= least:
            break
        if candidate == parent:
            return gain
    return 0


def _ancestors(families: Families) -> list[int]:
    """Each variable's ancestors, as a bit mask."""
    masks = [0] * len(families)
    for child in in_order(families):
        for parent in families[child]:
            masks[child] |= masks[parent] | 1 << parent
    return masks
