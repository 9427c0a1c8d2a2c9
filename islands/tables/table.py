"""The encoded table. Cells are numbers, and only the variables know the user's labels."""

import hashlib
import json
from dataclasses import dataclass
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
        return Table(self.variables, self.codes.take(rows, axis=1), counts[rows], self.notes)

    def named(self, arcs: NDArray[Any] | list[tuple[int, int]]) -> list[tuple[Label, Label]]:
        return [
            (self.names[parent], self.names[child]) for parent, child in np.array(arcs).tolist()
        ]

    def fingerprint(self) -> str:
        return self._fingerprint

    @cached_property
    def _fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps([v.to_dict() for v in self.variables]).encode())
        digest.update(np.ascontiguousarray(self.codes).data)
        digest.update(self.counts.tobytes())
        return digest.hexdigest()

    def to_dict(self) -> dict[str, Any]:
        variables = [variable.to_dict() for variable in self.variables]
        return {
            "variables": variables,
            "codes": self.codes,
            "counts": self.counts,
            "notes": self.notes,
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        variables = tuple(map(Variable.from_dict, fields["variables"]))
        notes = tuple(Note(*note) for note in fields["notes"])
        return cls(variables, fields["codes"], fields["counts"], notes)
