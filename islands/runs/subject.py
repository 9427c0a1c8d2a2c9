"""Whatever a question about causes may be put to: its networks, its settings and its rows."""

import os
from collections.abc import Mapping
from typing import Any

from islands.errors import InputError
from islands.graphs.confounding import Confounding
from islands.graphs.named import NamedGraph
from islands.networks.cautions import CausalGraph
from islands.networks.ensemble import Ensemble
from islands.networks.given_graphs import graph_in
from islands.networks.loading import Source, load
from islands.networks.network import Network
from islands.networks.origin import Origin
from islands.networks.pag import Pag
from islands.networks.separation import parts_of
from islands.result import Result, stored_result
from islands.result.contents import holding, origin_of
from islands.runs.folder import RunFolder
from islands.settings.questions import AskSettings
from islands.tables import Table
from islands.tables.matching import read_for
from islands.tables.notices import log_notices
from islands.tables.read.sources import Data


class Subject:
    def __init__(self, source: Result | Network | Ensemble | Source) -> None:
        self._folder, own = None, source
        self._origin: Origin | None
        if isinstance(source, str | os.PathLike):
            own = stored_result(source) or load(source)
            self._folder = RunFolder(source) if isinstance(own, Result) else None
        self._result = own if isinstance(own, Result) else None
        if isinstance(own, Result):
            self.model = own.bootstrap or own.ensemble or own.network
            self.best, self._origin = own.network, origin_of(own)
        elif isinstance(own, Network | Ensemble):
            self.model, self._origin = own, own.blend.origin
            self.best = own.members[0] if isinstance(own, Ensemble) else own
        else:
            raise InputError(f"This needs a result or a network; got {type(own).__name__}.")

    @property
    def config(self) -> Mapping[str, Any]:
        return self._origin.config if self._origin else {}

    @property
    def is_given(self) -> bool:
        """Whether its graph is the user's own, and was not learned."""
        return self.best.distribution.undirected is None

    @property
    def confounding(self) -> Confounding | None:
        """If its graph allows for hidden causes."""
        if self._result and self._result.pag:
            return parts_of(self._result.pag)[1]
        return self.best.distribution.confounding if self.best.distribution.confounded else None

    @property
    def rivals(self) -> list[Confounding]:
        """The other PAGs that the rows support, if it has one."""
        if not (pag := self._result and self._result.pag):
            return []
        return [parts_of(Pag(pag.variables, edges, pag.score))[1] for edges in pag.rivals]

    @property
    def resampled(self) -> bool:
        return isinstance(self.model, Ensemble) and self.model.resampled

    def resampled_graphs(self, table: Table, seed: int) -> list[CausalGraph]:
        """Its resamples' own or, if it has none, those of quick resamples of its rows."""
        if self.resampled:
            return [member.causal_graph for member in self.model.blend.members]
        from islands.runs.doubts import graphs_of_resamples  # loads numba

        known = self._result.resampled_arcs if self._result else []
        return graphs_of_resamples(table, self.best.distribution, self.config, known, seed)

    def result_with_rows(self, data: "Data | None") -> Result:
        if not (self._result and (table := self.rows(data))):
            raise InputError("Only a result has a report. Give its folder.")
        return holding(self._result, table)

    def rows(self, data: "Data | None") -> Table | None:
        variables = self.best.blend.variables
        if data is None and self._folder and self._folder.has_rows:
            return self._folder.load_run().table
        if self._origin:
            return self._origin.rows(variables, data)
        if data is None:
            return None
        return log_notices(read_for(variables, data, AskSettings()).in_order()).at_effective_size()


def pag_in(source: Any) -> Pag | None:
    result = stored_result(source) if isinstance(source, str | os.PathLike) else source
    return result.pag if isinstance(result, Result) else None


def with_pags(*sources: Any) -> list[NamedGraph]:
    """Their graphs. If one allows for hidden causes, or all have a PAG, a result gives its PAG."""
    graphs, pags = [graph_in(source, hidden=True) for source in sources], [*map(pag_in, sources)]
    if not (all(pags) or any(graph.hides_causes for graph in graphs)):
        return graphs
    return [parts_of(pag)[0] if pag else graph for pag, graph in zip(pags, graphs, strict=True)]
