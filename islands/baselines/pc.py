"""PC (Spirtes and Glymour 1991), with the order-independent skeleton of Colombo and Maathuis."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from islands.baselines.workbench import Steps, Workbench
from islands.graphs.arcs import Arc
from islands.graphs.assembly import Link, assemble
from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import arcs_in
from islands.graphs.rules import FORBIDDEN, REQUIRED, Rules
from islands.search.independence import IndependenceTest
from islands.settings.search import PcSettings
from scoring.jit import Array

Test = Callable[[int, int, tuple[int, ...]], float]  # the p-value of "independent, given these"
Separations = dict[Arc, tuple[float, set[int]]]  # by pair, lower first: p-value and separating set


def pc(bench: Workbench) -> Steps:
    """Yields a DAG after each size of conditioning set."""
    settings, rules, information = bench.settings, bench.rules, bench.information()
    assert isinstance(settings, PcSettings)
    arities, remembered = bench.constraints.arities.tolist(), (settings.memory_mb << 20) // 1000
    independence = IndependenceTest(bench.scored, arities, information, remembered)

    def test(x: int, y: int, given: tuple[int, ...]) -> float:
        bench.check_stop()
        return independence.p_value(x, y, given)

    search = thin_skeleton(rules, test, settings.alpha, settings.max_conditioning)
    for adjacent, separations in search:
        pdag = orient(adjacent, separations, rules, bench.check_stop)
        links = [Link(*arc, True) for arc in pdag.arcs()] + [Link(*e, False) for e in pdag.edges()]
        links.sort(key=lambda link: -information[link.parent, link.child])
        yield bench.families(assemble(links, bench.constraints, turn=True)[0])


def thin_skeleton(
    rules: Array, test: Test, alpha: float, most: int | None = None
) -> Iterator[tuple[list[set[int]], Separations]]:
    """Part the pairs that test as independent, given ever larger sets of their neighbours.

    Every set of one size is tried before any edge goes, so the variables' order does not matter.
    """
    adjacent = [set(np.flatnonzero(row).tolist()) for row in (rules | rules.T) != FORBIDDEN]
    separations: Separations = {}
    size = 0
    while size <= (len(rules) if most is None else most) and size < max(map(len, adjacent)):
        found: Separations = {}
        for x, y in ((x, y) for x, some in enumerate(adjacent) for y in some if x < y):
            if REQUIRED in (rules[x, y], rules[y, x]):
                continue
            sides = (sorted(adjacent[a] - {b}) if size else [] for a, b in ((x, y), (y, x)))
            p_values = {z: test(x, y, z) for side in sides for z in combinations(side, size)}
            if (highest := max(p_values.values(), default=0)) > alpha:
                likeliest = (given for given, p_value in p_values.items() if p_value == highest)
                found[x, y] = highest, set().union(*likeliest)
        for x, y in found:
            adjacent[x].remove(y)
            adjacent[y].remove(x)
        separations |= found
        size += 1
        yield adjacent, separations


def orient(
    adjacent: list[set[int]],
    separations: Separations,
    rules: Array,
    check_stop: Callable[[], None] = lambda: None,
) -> MarkedGraph:
    """Direct the v-structures, surest first, and then the edges that Meek's rules imply.

    A v-structure that contradicts an earlier one is skipped.
    """
    pdag = MarkedGraph(len(adjacent), edges=arcs_in(adjacent))
    pdag.direct_by_rules(Rules.one_each(rules))
    colliders = (
        (-separations[pair][0], pair, middle)
        for middle, some in enumerate(adjacent)
        for pair in combinations(sorted(some), 2)
        if pair in separations and middle not in separations[pair][1]
    )
    for _, pair, middle in sorted(colliders):
        check_stop()
        open_ends = [end for end in pair if end not in pdag.parents[middle]]
        if not any(end in pdag.children[middle] or pdag.leads_to(middle, end) for end in open_ends):
            for end in open_ends:
                pdag.direct(end, middle)
    pdag.apply_meek_rules()
    return pdag
