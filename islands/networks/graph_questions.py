"""The questions that a network answers from its arcs alone."""

from collections.abc import Iterable

from islands.graphs import paths
from islands.graphs.confounding import Confounding
from islands.networks.distribution import Distribution
from islands.networks.model import Model
from islands.networks.separation import Separation
from islands.tables import Label


class GraphQuestions(Model, Separation):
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

    @property
    def _confounding(self) -> Confounding:
        return self.distribution.confounding

    def _labels(self, indices: Iterable[int]) -> list[Label]:
        return [self._variables[index].name for index in sorted(indices)]

    @property
    def _for_separation(self) -> Confounding:
        """In a dynamic network, the background ties variables too."""
        own = self.distribution
        arcs = paths.arcs_in(own.parents)
        return own.confounding if own.confounded else Confounding(len(own.parents), arcs)
