"""The encoded table. Cells are numbers, and only the variables know the user's labels."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from islands.tables.columns import Label, Note
from islands.tables.variable import Variable, gaps_in


@dataclass(frozen=True)
class Table:
    """For a search, variables are sorted by name, so that the order of columns changes nothing."""

    variables: tuple[Variable, ...]
    codes: NDArray[Any]  # [variables, rows]: states or GAP as uint16, unless it is `linear`
    counts: NDArray[np.int64]  # [rows]: how often each occurred
    notes: tuple[Note, ...] = ()  # those that concern rows come first
    notices: tuple[str, ...] = ()  # the notes in short, to be logged; they are not stored
    weights: NDArray[np.float64] | None = None  # [rows]: survey weights, with a mean of about 1
    forced: NDArray[np.bool_] | None = None  # [variables, rows]: the cells that were set

    @cached_property
    def names(self) -> tuple[Label, ...]:
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def arities(self) -> NDArray[np.int64]:
        """0 for a continuous variable."""
        return np.array([len(variable.states) for variable in self.variables], np.int64)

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
        return self.row_count - (
            0 if self.forced is None else int(self.counts @ self.forced[variable])
        )

    @cached_property
    def has_gaps(self) -> bool:
        return bool(gaps_in(self.codes.max(keepdims=True)).any())

    @property
    def linear(self) -> bool:
        """Whether any variable is continuous, so that the table is modelled by regressions.

        Its cells are then floats: numbers in the user's units, states, and NaN for a gap.
        """
        return self.codes.dtype == float

    def recounted(self, counts: NDArray[np.int64]) -> "Table":
        """The same variables, with each row as often as `counts` says."""
        rows = np.flatnonzero(counts)
        return self.taken(rows, counts[rows])

    def taken(self, rows: NDArray[Any], counts: NDArray[np.int64]) -> "Table":
        """These rows, by their numbers, each as often as `counts` says."""
        return Table(
            *(self.variables, self.codes.take(rows, axis=1), counts, self.notes),
            weights=None if self.weights is None else self.weights[rows],
            forced=None if self.forced is None else self.forced.take(rows, axis=1),
        )

    def joined(self, other: "Table") -> "Table":
        """With the rows of another that has the same variables, and has weights if this does."""
        arrays = {
            name: np.concatenate([own, getattr(other, name)], axis=-1)
            for name, own in self._arrays().items()
        }
        return replace(self, **arrays)  # type: ignore[arg-type]

    def named(self, arcs: NDArray[Any] | list[tuple[int, int]]) -> list[tuple[Label, Label]]:
        return [
            (self.names[parent], self.names[child]) for parent, child in np.array(arcs).tolist()
        ]

    def fingerprint(self) -> str:
        return self._fingerprint

    @cached_property
    def _fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps([v.to_dict() for v in self.variables]).encode())
        for array in self._arrays().values():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def to_dict(self) -> dict[str, Any]:
        variables = [variable.to_dict() for variable in self.variables]
        return {"variables": variables, **self._arrays(), "notes": self.notes}

    def _arrays(self) -> dict[str, NDArray[Any]]:
        names = "codes", "counts", "weights", "forced"
        return {name: own for name in names if (own := getattr(self, name)) is not None}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        variables = tuple(map(Variable.from_dict, fields["variables"]))
        notes = tuple(Note(*note) for note in fields["notes"])
        own: dict[str, Any] = {"variables": variables, "notes": notes}
        return cls(**fields | own)
