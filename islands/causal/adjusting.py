"""What a graph and the user's knowledge allow a study of one effect to adjust for."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from islands.graphs.directions import deciding_neighbours, possible_parents
from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import arcs_in, parents_in, reach
from islands.graphs.timing import forbidden_arcs
from islands.networks.cautions import CausalGraph
from islands.tables import Variable
from islands.tables.aliases import names_and_aliases

_MOST_PARENT_SETS = 32  # that are tried for a cause. Each open edge may double their number
AdjustmentSet = frozenset[int] | None  # what may be adjusted for, or None if there is no effect


class Knowledge:
    """What the user said of time and of arcs, as it bears on one cause and one target."""

    def __init__(
        self, variables: Sequence[Variable], config: Mapping[str, Any], cause: int, target: int
    ) -> None:
        names, self._cause, self._target = names_and_aliases(variables), cause, target
        self._all = frozenset(range(len(variables))) - {cause, target}
        stated = enumerate(config.get("tiers", ()))
        tiers = {names.index(name, "tiers"): tier for tier, some in stated for name in some}
        own = tiers.get(cause)
        ranked = {} if own is None else {other: tier - own for other, tier in tiers.items()}
        required = names.arcs(config.get("require", ()), "require")
        forbidden = forbidden_arcs(variables, config.get("forbid", ()))
        before = reach(parents_in(required, len(variables)), [cause])
        self.earlier = {other for other, rank in ranked.items() if rank < 0} | before - {cause}
        self.later = {other for other, rank in ranked.items() if rank > 0}
        self.later |= reach(parents_in((arc[::-1] for arc in required), len(variables)), [cause])
        self.later |= {other for other, tier in tiers.items() if tier > tiers.get(target, tier)}
        self._roots = {names.index(name, "roots") for name in config.get("roots", ())}
        self.earlier |= self._roots - {cause}
        self.later -= self._roots
        if cause in self._roots:  # nothing causes it, so only the other roots can confound
            self.later |= (self._all | {target}) - self.earlier
        ages = [math.inf if v.role == "fixed" else v.lag for v in variables]
        by_age = self._all | ({target} if variables[target].lag else set())
        self.earlier |= {other for other in by_age if ages[other] > ages[cause]} - self.later
        self.later |= {other for other in self._all if ages[other] < ages[cause]} - self.earlier
        self._all -= {index for index, variable in enumerate(variables) if variable.leaned_on}
        reached, frontier = {cause}, [cause]
        while frontier and target not in reached:
            start, unseen = frontier.pop(), (self._all | {target}) - reached - self.earlier
            onward = {end for end in unseen if (start, end) not in forbidden}
            frontier += onward
            reached |= onward
        self.rules_out = target not in reached

    def is_root(self, variable: int) -> bool:
        return variable in self._roots

    @property
    def is_complete(self) -> bool:
        """Whether it says what to adjust for, however the arcs turn out."""
        return (self._all | {self._target}) <= self.earlier | self.later

    def adjustment_sets(self, graph: CausalGraph) -> list[AdjustmentSet]:
        """One for each set of parents that the cause may have, starting with that as it is drawn.

        The search never rules an effect out: where it made the target a parent, it may have erred.
        """
        (drawn, known), cause, target = graph, self._cause, self._target
        classes = [(known.parents[cause], known)]
        if self.open_edges(graph):
            classes = list(islice(possible_parents(known, cause), _MOST_PARENT_SETS)) or classes
            classes.sort(key=lambda each: each[0] != drawn.parents[cause])
        sets = [None if target in own else self._before(own, each) for own, each in classes]
        if not any(each is not None for each in sets):
            sets.append(self._before(*classes[0]))
        return list(dict.fromkeys(sets))

    def open_edges(self, graph: CausalGraph) -> list[int]:
        """The variables for which it matters whether they come before or after the cause."""
        deciding = deciding_neighbours(graph.known, self._cause)
        ends = [end for end, onward in deciding.items() if self._target in onward]
        if self._target in graph.known.parents[self._cause]:
            ends.append(self._target)
        return ends

    def _before(self, parents: set[int], graph: MarkedGraph) -> frozenset[int]:
        """All that cannot follow from the cause or the target, with an arc to them or without."""
        after = reach(graph.onward, [self._cause, self._target], parents - {self._target})
        return (self._all - after - self.later) | (self.earlier & self._all)


def best_for_given(parents: Sequence[Sequence[int]], cause: int, target: int) -> AdjustmentSet:
    """In a graph that is taken to be true: the most precise set (Henckel and others 2022)."""
    children = MarkedGraph(len(parents), arcs_in(parents)).children
    after = reach(children, [cause])
    on_paths = (after & reach(parents, [target])) - {cause}
    if not on_paths:
        return None
    return frozenset(parent for each in on_paths for parent in parents[each]) - after
