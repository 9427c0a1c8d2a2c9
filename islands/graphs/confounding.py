"""What a graph says of separation and adjustment, where some common causes may be hidden."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import Self

from islands.graphs import paths
from islands.graphs.ancestral import ARROW, both_ways, maximal, may_lead, one_member, pag_of
from islands.graphs.arcs import Arc
from islands.graphs.directions import hangs_on_a_direction
from islands.graphs.marked import MarkedGraph
from islands.graphs.paths import children_of, in_order, parents_in, reach


class Confounding:
    """Arcs, and pairs that have a hidden common cause.

    With a `pag`, they are one of its graphs. Likewise with a `pdag`, in which Meek's rules must
    have directed all the edges that they can.
    """

    def __init__(
        self,
        variables: int,
        arcs: Iterable[Arc],
        confounded: Iterable[Arc] = (),
        pag: MarkedGraph | None = None,
        pdag: MarkedGraph | None = None,
    ) -> None:
        self.variables, self.arcs, self.confounded = variables, list(arcs), sorted(confounded)
        self._pag, self._hidden = pag, range(variables, variables + len(self.confounded))
        self._pdag = pdag
        causes = zip(self._hidden, self.confounded, strict=True)
        hidden_arcs = [(cause, end) for cause, pair in causes for end in pair]
        self._dag = parents_in([*self.arcs, *hidden_arcs], self._hidden.stop)

    @classmethod
    def of_pag(cls, pag: MarkedGraph) -> Self:
        return cls(len(pag.marks), *one_member(pag), pag)

    @classmethod
    def of_pdag(cls, pdag: MarkedGraph) -> Self:
        return cls(len(pdag.marks), pdag.to_dag(), pdag=pdag)

    def without(self, latent: Collection[int]) -> Self:
        """The same among the other variables, which keep their numbers (Verma's projection)."""
        children, unseen = children_of(self._dag), {*latent, *self._hidden}
        through = {each: children[each] if each in unseen else () for each in range(len(children))}
        below = [reach(through, some) - unseen for some in children]
        arcs = [(a, b) for a, some in enumerate(below) if a not in unseen for b in sorted(some)]
        pairs = {pair for each in unseen for pair in combinations(sorted(below[each]), 2)}
        return type(self)(self.variables, arcs, pairs)

    @cached_property
    def pag(self) -> MarkedGraph:
        return self._pag or pag_of(maximal(self.variables, self.arcs, self.confounded))

    @cached_property
    def ordinary(self) -> list[list[int]]:
        """The parents in a DAG that claims no independence which this graph lacks (Tian 2002)."""
        parents = parents_in(self.arcs, self.variables)
        spouses = parents_in(both_ways(self.confounded), len(parents))
        later, found = set(range(len(parents))), [list[int]() for _ in parents]
        for variable in in_order(parents):
            later.remove(variable)
            district = reach(spouses, [variable], later)
            found[variable] = sorted(district.union(*(parents[d] for d in district)) - {variable})
        return found

    def separated(self, some: set[int], others: set[int], given: set[int]) -> bool:
        return paths.d_separated(self._dag, some, others, given)

    def may_follow(self, variables: Iterable[int]) -> set[int]:
        """They, and all that they may have an effect on."""
        return reach(self._pdag.onward if self._pdag else self._onward, variables)

    def adjustment_sets(
        self, cause: int, target: int, unmeasured: Collection[int] = ()
    ) -> Iterator[frozenset[int]]:
        if (barred := self._barred(cause, target)) is not None:
            unusable = {*unmeasured, *barred, *self._hidden}
            yield from paths.adjustment_sets(self._dag, cause, target, unusable)

    def is_adjustment_set(self, cause: int, target: int, given: Collection[int]) -> bool:
        """For a PAG, by the generalised criterion of Perković and others (2018)."""
        barred = self._barred(cause, target)
        allowed = barred is not None and barred.isdisjoint(given)
        return allowed and paths.is_adjustment_set(self._dag, cause, target, {*given})

    def widest_adjustment(self, cause: int, target: int) -> frozenset[int] | None:
        """All that may come before the two, but for what is barred. If it fails, every set does."""
        before = reach(children_of(self._onward), [cause, target]) - {cause, target}
        chosen = frozenset(before - (self._barred(cause, target) or set()))
        return chosen if self.is_adjustment_set(cause, target, chosen) else None

    @cached_property
    def _onward(self) -> paths.Links:
        if not (pag := self._pag):
            return children_of(parents_in(self.arcs, self.variables))
        each = enumerate(pag.marks)
        return [[far for far in around if may_lead(pag, near, far)] for near, around in each]

    def _barred(self, cause: int, target: int) -> set[int] | None:
        """Those that may not be adjusted for, or None if a causal path may itself be confounded."""
        # If a PDAG's members agree on the effect, a set that adjusts in one does so in each.
        if self._pdag and hangs_on_a_direction(self._pdag, cause, target):
            return None
        onward = self._onward
        leading = reach(children_of(onward), [target], {cause})
        firsts = leading.intersection(onward[cause])
        if self._pag and not all(_is_visible(self._pag, cause, first) for first in firsts):
            return None
        return reach(onward, reach(onward, firsts, {cause}) & leading)


def _is_visible(pag: MarkedGraph, cause: int, effect: int) -> bool:
    """Whether the edge is an arc that can have no hidden common cause beside it (Zhang 2008)."""
    marks, parents = pag.marks, pag.parents[effect]
    spouses = {
        each: [far for far in marks[each] if far in parents and pag.has_two_arrows(each, far)]
        for each in parents
    }
    return cause in parents and any(
        marks[other][each] is ARROW and other != effect and not pag.adjacent(other, effect)
        for each in reach(spouses, [cause])
        for other in marks[each]
    )
