"""The questions about separation and adjustment, which a network and a bare graph both answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any

from islands.errors import InputError
from islands.graphs.confounding import Confounding
from islands.graphs.named import NamedGraph
from islands.tables import Label, Names

OneOrMore = Label | Iterable[Label]


class Separation(ABC):
    _names: Names

    def d_separated(self, one: OneOrMore, other: OneOrMore, given: OneOrMore = ()) -> bool:
        """Tell whether the arcs make two variables independent, once some others are known.

        Parameters
        ----------
        one : label or list
            The name of a variable, or of several.
        other : label or list
            Likewise.
        given : label or list, optional
            The variables that are known.

        Returns
        -------
        bool
            True if every path between them is blocked, which is called d-separation.

        Raises
        ------
        InputError
            If a variable is unknown, or is named in two of the three.

        Examples
        --------
        >>> import islands
        >>> asia = islands.load("asia")
        >>> asia.d_separated("tub", "smoke"), asia.d_separated("tub", "smoke", given="xray")
        (True, False)
        """
        return self._for_separation.separated(*self._apart(one, other, given))

    def adjustment_sets(
        self, cause: Label, target: Label, unmeasured: OneOrMore = (), most: int = 20
    ) -> list[list[Label]]:
        """List the sets of variables that a study of one variable's effect could adjust for.

        If the graph is causal and lacks no common cause, then comparing only rows that agree on
        such a set removes all confounding. Nothing can be left out of any set that is listed.

        Parameters
        ----------
        cause : label
            The variable whose effect is wanted.
        target : label
            The variable that it may affect.
        unmeasured : label or list, optional
            Variables that no set may include.
        most : int, default 20
            Stop after finding this many sets.

        Returns
        -------
        list of list
            The sets, smallest first. One empty set means that no adjustment is needed. No set at
            all means that none will do, as when the target is a parent of the cause.

        Examples
        --------
        >>> import islands
        >>> islands.load("asia").adjustment_sets("bronc", "dysp")
        [['smoke'], ['lung'], ['either']]
        """
        [start], [end], hidden = self._apart([cause], [target], unmeasured)
        found = self._confounding.adjustment_sets(start, end, hidden)
        return sorted(map(self._labels, islice(found, max(most, 0))), key=len)

    def is_adjustment_set(self, cause: Label, target: Label, given: OneOrMore) -> bool:
        """Tell whether adjusting for some variables gives one variable's effect on another.

        Parameters
        ----------
        cause : label
            The variable whose effect is wanted.
        target : label
            The variable that it may affect.
        given : label or list
            The variables to adjust for.

        Returns
        -------
        bool
            True if they remove all confounding and add no bias, provided that the arcs are causal
            and no common cause is hidden.
        """
        [start], [end], chosen = self._apart([cause], [target], given)
        return self._confounding.is_adjustment_set(start, end, chosen)

    def _indices(self, names: Any) -> set[int]:
        several = isinstance(names, Iterable) and not isinstance(names, str)
        return {self._names.index(name, "the call") for name in (names if several else [names])}

    def _apart(self, *groups: Any) -> list[set[int]]:
        sets, seen = list(map(self._indices, groups)), set[int]()
        for some in sets:
            for name in self._labels(some & seen):
                raise InputError(f"{name!r} is named twice, and can have only one part to play.")
            seen |= some
        return sets

    @property
    @abstractmethod
    def _confounding(self) -> Confounding: ...

    @property
    def _for_separation(self) -> Confounding:
        return self._confounding

    @abstractmethod
    def _labels(self, indices: Iterable[int]) -> list[Label]: ...


class BareGraph(Separation):
    """A graph without probabilities."""

    def __init__(self, graph: NamedGraph) -> None:
        self._graph, self._own = graph, {str(name): name for name in graph.declared}
        self._names = Names(graph.measured, "The graph has no measured variable")

    @cached_property
    def _confounding(self) -> Confounding:
        return self._graph.confounding(self._names)

    def _labels(self, indices: Iterable[int]) -> list[Label]:
        return [self._own.get(text := self._names.texts[i], text) for i in sorted(indices)]


def parts_of(bare: BareGraph) -> tuple[NamedGraph, Confounding]:
    """By name, and by the places of its measured variables."""
    return bare._graph, bare._confounding
