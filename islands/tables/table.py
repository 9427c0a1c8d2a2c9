"""The encoded table. Cells are numbers, and only the variables know the user's labels."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from islands.settings.aims import TableShape
from islands.tables.columns import Label, Names, Note
from islands.tables.handling import Handling, handling_from
from islands.tables.structure import RowStructure
from islands.tables.variable import Variable, gaps_in

_FEW_VARIABLES = 20  # up to so many, lags too raise the price of an arc


class Totals(NamedTuple):
    """All that a linear score needs of a tall table's rows."""

    rows: int
    widths: NDArray[np.int64]  # for each of the `score_columns`: 1, or its states less one
    covariances: NDArray[np.float64]


@dataclass(frozen=True)
class Table:
    """For a search, variables are sorted by name, so that the order of columns changes nothing."""

    variables: tuple[Variable, ...]
    codes: NDArray[Any]  # [variables, rows]: states or GAP as uint16, unless it is `linear`
    counts: NDArray[np.int64]  # [rows]: how often each occurred
    notes: tuple[Note, ...] = ()  # those that concern rows come first
    notices: tuple[str, ...] = ()  # the notes in short, to be logged; they are not stored
    weights: NDArray[np.float64] | None = None  # [rows]: survey weights; see `at_effective_size`
    forced: NDArray[np.bool_] | None = None  # [variables, rows]: the cells that were set
    structure: RowStructure = field(default_factory=RowStructure)
    settled: Mapping[str, Any] = field(default_factory=dict)  # settings that reading has chosen
    totals: Totals | None = None  # of all the rows, if these are a sample of a tall table
    handling: Handling = field(default_factory=Handling)

    @cached_property
    def names(self) -> tuple[Label, ...]:
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def arities(self) -> NDArray[np.int64]:
        """0 for a continuous variable."""
        return np.array([len(variable.states) for variable in self.variables], np.int64)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """As a score sees each variable: its states or, negated, its columns of numbers."""
        return np.array([-1 - v.curves if v.measured else len(v.states) for v in self.variables])

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """The columns of numbers that stand for each variable."""
        return np.maximum(self.sizes - 1, -self.sizes).clip(1)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The variable that each of those columns stands for."""
        return np.arange(len(self.variables)).repeat(self.widths)

    @cached_property
    def lags(self) -> int:
        return max(variable.lag for variable in self.variables)

    @cached_property
    def clusters(self) -> NDArray[np.int64] | None:
        return self.structure.clusters(self.lags)

    @cached_property
    def effective_rows(self) -> int:
        """The number of rows that a score counts, which uneven weights lower."""
        return self.row_count if self.weights is None else max(round(self.mass.sum()), 1)

    @property
    def scored_rows(self) -> int:
        return self.totals.rows if self.totals else self.effective_rows

    def at_effective_size(self) -> "Table":
        """With weights that sum to the number of equal rows that would say as much (Kish 1965)."""
        if self.weights is None:
            return self
        return replace(self, weights=self.weights / self.design_effect)

    @cached_property
    def row_count(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def mass(self) -> NDArray[Any]:
        """[rows]: what each counts for, which is its count times any weight."""
        return self.counts if self.weights is None else self.counts * self.weights

    @property
    def design_effect(self) -> float:
        """How many times more a mean varies because of the weights (Kish 1965)."""
        return 1.0 if self.weights is None else float(np.average(self.weights, weights=self.mass))

    @cached_property
    def experiments(self) -> NDArray[np.int64]:
        """[variables]: the same number for those that were set in the same rows."""
        if self.forced is None:
            return np.zeros(len(self.variables), np.int64)
        numbers: dict[bytes, int] = {}
        return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in self.forced])

    def own_rows(self, variable: int) -> int:
        """The number of rows in which the variable followed its parents, and was not set."""
        set_in = 0 if self.forced is None else int(self.counts @ self.forced[variable])
        return self.row_count - set_in

    @cached_property
    def has_gaps(self) -> bool:
        return bool(gaps_in(self.codes.max(keepdims=True)).any())

    @property
    def linear(self) -> bool:
        """Whether any variable counts as a number, so that the table is modelled by regressions.

        Its cells are then floats: numbers in the user's units, states, and NaN for a gap.
        """
        return self.codes.dtype == float

    @cached_property
    def labels(self) -> NDArray[np.bool_]:
        """[variables]: those whose states a score can count, as it cannot in whitened rows."""
        return (self.sizes > 0) & (self.structure.whitened is None)

    @property
    def shape(self) -> TableShape:
        children = sum(not variable.is_given for variable in self.variables)
        counted = max(children, min(len(self.variables), _FEW_VARIABLES))
        return TableShape(counted, self.scored_rows, self.linear, bool(self.labels.any()))

    def with_structure(self, **fields: Any) -> "Table":
        return replace(self, structure=self.structure._replace(**fields))

    def recording(self, **facts: Any) -> "Table":
        return replace(self, handling=self.handling._replace(**facts))

    def with_notes(self, first: Sequence[Note] = (), last: Sequence[Note] = ()) -> "Table":
        notices = *map(str, first), *self.notices, *map(str, last)
        return replace(self, notes=(*first, *self.notes, *last), notices=notices)

    def recounted(self, counts: NDArray[np.int64]) -> "Table":
        """The same variables, with each row as often as `counts` says."""
        rows = np.flatnonzero(counts)
        return self.taken(rows, counts[rows])

    def taken(self, rows: NDArray[Any], counts: NDArray[np.int64]) -> "Table":
        """These rows, by their numbers, each as often as `counts` says."""
        arrays: Any = {name: own.take(rows, axis=-1) for name, own in self._arrays().items()}
        arrays |= {"counts": counts, "structure": self.structure.taken(rows)}
        return replace(self, notices=(), totals=None, **arrays)

    @cached_property
    def spurious_arcs(self) -> set[tuple[int, int]]:
        """Both ways."""
        place_of = {name: place for place, name in enumerate(self.names)}
        known = (pair for pair in self.structure.spurious if {*pair} <= place_of.keys())
        pairs = [(place_of[a], place_of[b]) for a, b in known]
        return {*pairs, *((b, a) for a, b in pairs)}

    def of_variables(self, kept: list[int]) -> "Table":
        """The same rows, for a search among only these variables, in ascending order."""
        own: dict[str, Any] = {"variables": tuple(self.variables[each] for each in kept)}
        if self.forced is not None:
            own["forced"] = self.forced[kept]
        table, structure = replace(self, codes=self.codes[kept], totals=None, **own), self.structure
        if structure.whitened is not None:
            table = table.with_structure(whitened=structure.whitened[np.isin(self.owners, kept)])
        if structure.price_factors is not None:
            table = table.with_structure(price_factors=structure.price_factors[np.ix_(kept, kept)])
        return table

    def joined(self, other: "Table") -> "Table":
        """With the rows of another that has the same variables, and has weights if this does."""
        both = {name: [own, getattr(other, name)] for name, own in self._arrays().items()}
        arrays: Any = {name: np.concatenate(parts, axis=-1) for name, parts in both.items()}
        structure = self.structure.joined(other.structure)
        table = replace(self, structure=structure, **arrays)
        if structure.subjects is None:
            return table
        order = np.lexsort(
            [key for key in (structure.steps, structure.subjects) if key is not None]
        )
        return table.taken(order, table.counts[order])

    def named(self, arcs: NDArray[Any] | list[tuple[int, int]]) -> list[tuple[Label, Label]]:
        names = self.names
        return [(names[parent], names[child]) for parent, child in np.array(arcs).tolist()]

    def having(self, variable: int) -> "Table":
        """Without the rows that have a gap in this variable."""
        return self.recounted(self.counts * ~gaps_in(self.codes[variable]))

    def without_gaps(self) -> "Table":
        return self.recounted(self.counts * ~gaps_in(self.codes).any(axis=0))

    def index(self, name: object, where: str) -> int:
        return Names(self.names).index(name, where)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps([v.to_dict() for v in self.variables]).encode())
        places = (self.structure.subjects, self.structure.steps) if self.structure.is_placed else ()
        for array in (*self._arrays().values(), *places):  # all else follows from these
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def to_dict(self) -> dict[str, Any]:
        variables = [variable.to_dict() for variable in self.variables]
        own: dict[str, Any] = {"variables": variables, "notes": self.notes, "totals": self.totals}
        own["handling"] = self.handling._asdict()
        return {**own, **self._arrays(), **self.structure._asdict()}

    def _arrays(self) -> dict[str, NDArray[Any]]:
        names = "codes", "counts", "weights", "forced"
        return {name: own for name in names if (own := getattr(self, name)) is not None}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        own = {key: value for key, value in fields.items() if key not in RowStructure._fields}
        own["structure"] = RowStructure(**{key: fields[key] for key in fields.keys() - own.keys()})
        own["variables"] = tuple(map(Variable.from_dict, fields["variables"]))
        own["notes"] = tuple(Note(*note) for note in fields["notes"])
        own["totals"] = Totals(*totals) if (totals := fields.get("totals")) else None
        own["handling"] = handling_from(fields.get("handling"))
        return cls(**own)
