"""What the user has said of the order of the variables, as it bears on one effect."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from islands.causal.estimand import AdjustmentSet
from islands.causal.question import Question
from islands.graphs.directions import deciding_neighbours, possible_parents
from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import parents_in, reach
from islands.graphs.timing import forbidden_arcs
from islands.networks.cautions import CausalGraph
from islands.tables import Variable
from islands.tables.aliases import names_and_aliases

_MOST_PARENT_SETS = 32  # that are tried for a cause. Each open edge may double their number


class Knowledge:
    """The question counts too: to ask for an effect on the target is to say that it is no cause."""

    def __init__(
        self, variables: Sequence[Variable], config: Mapping[str, Any], question: Question
    ) -> None:
        cause, _, target, _ = question.contrast
        names, self._cause, self._target = names_and_aliases(variables), cause, target
        self._following = question.following
        others = frozenset(range(len(variables))) - {cause, target}
        stated = enumerate(config.get("tiers", ()))
        tiers = {names.index(name, "tiers"): tier for tier, some in stated for name in some}
        own = tiers.get(cause)
        ranked = {} if own is None else {other: tier - own for other, tier in tiers.items()}
        required = names.arcs(config.get("require", ()), "require")
        before = reach(parents_in(required, len(variables)), [cause])
        self.earlier = {other for other, rank in ranked.items() if rank < 0} | before - {cause}
        self.later = {other for other, rank in ranked.items() if rank > 0}
        self.later |= reach(parents_in((arc[::-1] for arc in required), len(variables)), [cause])
        self.later |= {other for other, tier in tiers.items() if tier > tiers.get(target, tier)}
        self.stated_earlier, self.stated_later = frozenset(self.earlier), frozenset(self.later)

        self._roots = {names.index(name, "roots") for name in config.get("roots", ())}
        self.earlier |= self._roots - {cause}
        self.later -= self._roots
        if cause in self._roots:  # nothing causes it, so only the other roots can confound
            self.later |= (others | {target}) - self.earlier
        ages = [math.inf if v.role == "fixed" else v.lag for v in variables]
        by_age = others | ({target} if variables[target].lag else set())
        self.earlier |= {other for other in by_age if ages[other] > ages[cause]} - self.later
        self.later |= {other for other in others if ages[other] < ages[cause]} - self.earlier

        instruments = {*question.instruments}
        said = (question.adjust or set()) | instruments
        self.earlier = (self.earlier | said) - (self._following - {target})
        self.later = (self.later | self._following) - said
        self.candidates = others - instruments - {i for i, v in enumerate(variables) if v.leaned_on}
        self.rules_out = not self._may_reach(forbidden_arcs(variables, config.get("forbid", ())))

    def _may_reach(self, forbidden: set[tuple[int, int]]) -> bool:
        reached, frontier = {self._cause}, [self._cause]
        while frontier and self._target not in reached:
            start = frontier.pop()
            unseen = (self.candidates | {self._target}) - reached - self.earlier
            onward = {end for end in unseen if (start, end) not in forbidden}
            frontier += onward
            reached |= onward
        return self._target in reached

    def is_root(self, variable: int) -> bool:
        return variable in self._roots

    @property
    def unplaced(self) -> frozenset[int]:
        """The variables that only the learned arcs can put before the cause, or after it."""
        return self.candidates - self.earlier - self.later

    def adjustment_sets(self, graph: CausalGraph) -> list[AdjustmentSet]:
        """One for each set of parents that the cause may have, the largest first."""
        known, cause = graph.known, self._cause
        classes = [(known.parents[cause], known)]
        if self.open_ends(graph):
            classes = list(islice(possible_parents(known, cause), _MOST_PARENT_SETS)) or classes
        classes = [each for each in classes if self._target not in each[0]] or classes
        sets = []
        for parents, own in classes:
            if own.leads_to(self._target, cause):  # then some arc on the way is the wrong way round
                sets.append(self._before(set(), own))
            sets.append(self._before(parents, own))
        return sorted(dict.fromkeys(sets), key=len, reverse=True)

    def open_ends(self, graph: CausalGraph) -> list[int]:
        """Those of the cause's edges for which it matters which way they point."""
        deciding = deciding_neighbours(graph.known, self._cause)
        return [end for end, onward in deciding.items() if self._following & onward]

    def _before(self, parents: set[int], graph: MarkedGraph) -> AdjustmentSet:
        """All that cannot follow from the cause or the target, with an arc to them or without."""
        after = reach(graph.onward, [self._cause, *self._following], parents - self._following)
        return (self.candidates - after - self.later) | (self.earlier & self.candidates)
