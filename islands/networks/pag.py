"""A partial ancestral graph as users get it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from islands.graphs.ancestral import shared_causes
from islands.graphs.named import NamedGraph
from islands.networks.formats.extensions import kind_of, marked_text
from islands.networks.separation import BareGraph
from islands.storage.folder import split_file
from islands.storage.outputs import write_output
from islands.tables import Label
from islands.tables.writing import format_rows

Edge = tuple[Label, str, Label]


class EdgeConfidence(NamedTuple):
    """How often the PAGs of the resamples agree with one edge of a `Pag`.

    Attributes
    ----------
    strength : float
        The share of the resamples that join its two variables, by any kind of edge.
    from_mark : float
        The share that join them with the same mark at the first variable.
    to_mark : float
        The same for the second variable.
    """

    strength: float
    from_mark: float
    to_mark: float


class Pag(BareGraph):
    """A partial ancestral graph: what all the best graphs agree on, if causes may be hidden.

    An arrow at a variable says that it is no cause of the other, a tail says that it is one, and a
    circle that the data cannot tell. Iterating over it gives its edges.

    Attributes
    ----------
    variables : list of label
        The names of the variables.
    edges : list of tuple
        Each is (from, mark, to), where the mark is "-->", "<->", "o->" or "o-o".
    score : float
        The best score of any ancestral graph that was found.
    confidence : list of EdgeConfidence
        One for each edge. It is empty unless the `bootstrap` setting was given.
    optima : list of tuple
        The score and the edges of each other class at which an island stalled, best first.
    rivals : list of list
        The edges of PAGs that the rows support about as well. With `bootstrap`, they are those of
        the first 50 resamples. Effects allow for them.
    """

    def __init__(
        self,
        variables: Sequence[Label],
        edges: Sequence[Sequence[Any]],
        score: float,
        confidence: Sequence[Sequence[float]] = (),
        optima: Sequence[Sequence[Any]] = (),
        rivals: Sequence[Sequence[Sequence[Any]]] = (),
    ) -> None:
        self.variables, self.edges, self.score = list(variables), _as_edges(edges), score
        self.confidence = [EdgeConfidence(*shares) for shares in confidence]
        self.optima = [(own, _as_edges(some)) for own, some in optima]
        self.rivals = list(map(_as_edges, rivals))
        super().__init__(NamedGraph([], self.variables, marked=self.edges))

    def __iter__(self) -> Iterator[Edge]:
        return iter(self.edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pag) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Pag({len(self.variables):,} variables, {len(self.edges):,} edges)"

    def shared_causes(self) -> list[list[Label]]:
        """List the groups of three or more variables that seem to share one hidden cause.

        Returns
        -------
        list of list
            In each, any two variables are joined by an edge that has no tail.
        """
        return list(map(self._labels, shared_causes(self._confounding.pag)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the graph for another program.

        Parameters
        ----------
        path : str or path
            A file whose name ends in `.dot`, `.dagitty.txt` or `.tetrad.txt`.
        """
        name = Path(split_file(path)[1])
        write_output(path, marked_text(self._graph, name).encode(), kind_of(name))

    def to_dict(self) -> dict[str, Any]:
        """Describe it in plain values, as `result.json` holds them.

        Returns
        -------
        dict
            Its attributes, by name.
        """
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}


def _as_edges(edges: Sequence[Sequence[Any]]) -> list[Edge]:
    return [(one, mark, other) for one, mark, other in edges]


def pag_as_csv(pag: Pag) -> str:
    header = "from", "mark", "to", *(EdgeConfidence._fields if pag.confidence else ())
    shares: Sequence[Sequence[float]] = pag.confidence or [()] * len(pag.edges)
    return format_rows(header, ((*edge, *own) for edge, own in zip(pag, shares, strict=True)))
