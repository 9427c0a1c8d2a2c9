"""The questions that a network answers from its arcs alone."""

from collections.abc import Iterable, Mapping
from typing import Any

from islands.errors import logger
from islands.graphs import paths
from islands.graphs.confounding import Confounding
from islands.graphs.directions import hangs_on_a_direction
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


def warn_of_open_directions(network: GraphQuestions, asked: Mapping[str, Any]) -> None:
    """Name the questions of `islands graph` whose answers an equivalent network may not share."""
    known = network.distribution.causal_graph.known
    if not known.edges():
        return
    doubtful = []
    if "adjust" in asked:
        [cause], [target] = (network._indices([name]) for name in asked["adjust"])
        if hangs_on_a_direction(known, cause, target):
            doubtful.append("adjust")
    relatives: dict[str, tuple[paths.Links, paths.Links]] = {
        "ancestors": (known.parents, paths.children_of(known.onward)),
        "descendants": (known.children, known.onward),
    }
    for question, (certain, possible) in relatives.items():
        if question in asked:
            start = network._indices([asked[question]])
            if paths.reach(certain, start) != paths.reach(possible, start):
                doubtful.append(question)
    for question in doubtful:
        logger.warning(
            "The answer to --%s takes the arcs as they are drawn, but hangs on some whose "
            "direction is open. A network that fits equally well may answer otherwise.",
            question,
        )
