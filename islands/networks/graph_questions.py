"""The questions that a network answers from its arcs alone."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from islands.errors import InputError
from islands.graphs import paths
from islands.networks.distribution import Distribution
from islands.networks.model import Model
from islands.tables import Label

OneOrMore = Label | Iterable[Label]


class GraphQuestions(Model):
    """A part of `Network`. The answers take every arc's direction as it is drawn."""

    distribution: Distribution

    def ancestors(self, name: Label) -> list[Label]:
        """List the variables from which a path of arcs leads to this one.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        list
            Their names, in the order of `variables`.

        Examples
        --------
        >>> import islands
        >>> islands.load("asia").ancestors("either")
        ['asia', 'tub', 'smoke', 'lung']
        """
        [own] = self._indices([name])
        return self._labels(paths.reach(self.distribution.causes, [own]) - {own})

    def descendants(self, name: Label) -> list[Label]:
        """List the variables to which a path of arcs leads from this one.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        list
            Their names, in the order of `variables`.
        """
        [own], children = self._indices([name]), paths.children_of(self.distribution.causes)
        return self._labels(paths.reach(children, [own]) - {own})

    def markov_blanket(self, name: Label) -> list[Label]:
        """List a variable's parents, its children, and its children's other parents.

        Once these are known, no other variable says anything more about it.

        Parameters
        ----------
        name : label
            The name of the variable.

        Returns
        -------
        list
            Their names, in the order of `variables`.

        Examples
        --------
        >>> import islands
        >>> islands.load("asia").markov_blanket("lung")
        ['tub', 'smoke', 'either']
        """
        return self._labels(paths.markov_blanket(self.distribution.parents, *self._indices([name])))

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
        return paths.d_separated(self.distribution.parents, *self._apart(one, other, given))

    def adjustment_sets(
        self, cause: Label, target: Label, unmeasured: OneOrMore = (), most: int = 20
    ) -> list[list[Label]]:
        """List the sets of variables that a study of one variable's effect could adjust for.

        If the arcs are causal and no common cause is hidden, then comparing only rows that agree on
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
        found = paths.adjustment_sets(self.distribution.causes, start, end, hidden)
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
        return paths.is_adjustment_set(self.distribution.causes, start, end, chosen)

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

    def _labels(self, indices: Iterable[int]) -> list[Label]:
        return [self._variables[index].name for index in sorted(indices)]
