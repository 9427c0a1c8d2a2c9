"""What can be done without a search: inspect a table, and score, fit or compare given graphs."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

from islands.config import OPTIONS, Config, Fitting, Scoring, read_config
from islands.errors import InputError
from islands.graphs.arcs import Arc, parents_by_child, refuse_cycle
from islands.graphs.distances import Comparison, compare_arcs
from islands.networks.files import Graph, graph_in
from islands.networks.filling import Filling
from islands.networks.fitting import fit_network, parent_lists
from islands.networks.network import Network
from islands.tables.columns import Label, Names, Note
from islands.tables.options import TableOptions
from islands.tables.reading import log_notes, read_table
from islands.tables.sources import Data
from islands.tables.table import Table
from islands.tables.variable import GAP
from scoring.families import exact_family_score, new_scorer
from scoring.rows import merge_rows

M = TypeVar("M", bound=TableOptions)


class Inspection(NamedTuple):
    rows: int
    states: dict[Label, list[Label]]
    gaps: dict[Label, int]
    notes: list[Note]


class Rescorer:
    """Exact scores on a table without gaps, however large a family is."""

    def __init__(self, table: Table, scoring: Scoring) -> None:
        rows = merge_rows(table.codes, table.arities, table.counts)
        self._names, self._scorer = (
            table.names,
            new_scorer(rows, scoring.score, scoring.sample_size),
        )

    def score(self, arcs: Iterable[Arc]) -> float:
        parents, total = parents_by_child(arcs), 0
        for child, name in enumerate(self._names):
            try:
                total += exact_family_score(self._scorer, child, parents.get(child, []))
            except OverflowError as error:
                raise InputError(f"{name!r} has too many parents: {error}.") from None
        return total / int(self._scorer.formula.unit)


def inspect(data: Data, *, config: Config = None, **options: Any) -> Inspection:
    """What a search would make of a table. It takes the table options of `learn`."""
    table = read_table(data, _checked(TableOptions, config, options))
    gaps = {
        name: int((codes == GAP) @ table.counts)
        for name, codes in zip(table.names, table.codes, strict=True)
    }
    states = {variable.name: list(variable.states) for variable in table.variables}
    return Inspection(table.row_count, states, gaps, list(table.notes))


def score(
    data: Data, arcs: Graph, score: str | None = None, *, config: Config = None, **options: Any
) -> float:
    """The score of a DAG on a table, in natural logs; higher is better.

    `arcs` is a list of (from, to) pairs, an arcs file, a network or a result folder. Gaps are
    filled from that DAG, by EM, before counting.
    """
    scoring = _checked(Scoring, config, options | {"score": score})
    table, indices = _read(data, arcs, scoring)
    if table.has_gaps:
        filling = Filling(table, scoring.seed)
        filling.settle(parent_lists(table, indices))
        table = filling.table()
    return Rescorer(table, scoring).score(indices)


def fit(data: Data, arcs: Graph, *, config: Config = None, **options: Any) -> Network:
    """The network with these arcs, and probabilities from the table."""
    fitting = _checked(Fitting, config, options)
    table, indices = _read(data, arcs, fitting)
    return fit_network(table, indices, fitting.smoothing, fitting.seed)


def compare(learned: Graph, reference: Graph) -> Comparison:
    """How `learned` differs from `reference`."""
    return compare_arcs(graph_in(learned)[1], graph_in(reference)[1])


def _checked(model: type[M], config: Config, options: dict[str, Any]) -> M:
    """A config file may be a search's, so its settings for searching are passed over."""
    stored = read_config(config) if config else {}
    stored = {k: v for k, v in stored.items() if k in model.model_fields or k not in OPTIONS}
    return model.check(
        stored | {name: value for name, value in options.items() if value is not None}
    )


def _read(data: Data, graph: Graph, options: TableOptions) -> tuple[Table, set[Arc]]:
    named, table = graph_in(graph)[1], log_notes(read_table(data, options))
    names = Names(table.names)
    refuse_cycle(names, arcs := names.arcs(named, "the arcs"), "The arcs")
    return table, arcs
