"""What a user asks about an effect, and what they say of the study. Variables are indices."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from islands.tables import Codes, Floats, Table


class Contrast(NamedTuple):
    """As numbers, the cause is called the treatment, and the target the outcome."""

    cause: int
    values: tuple[list[float], list[float]]  # its states before and after, or a number for each
    target: int
    state_values: Floats | None  # what each state of the target counts for, unless it is continuous

    @property
    def is_of_risk(self) -> bool:
        return self.state_values is not None and {*self.state_values} == {0, 1}

    def arms(self, rows: Table) -> list[Codes]:
        """Which rows have the cause's value before, and which its value after."""
        return [np.isin(rows.codes[self.cause], values) for values in self.values]

    def compared(self, rows: Table) -> Codes:
        """Those in either arm or, if the cause is a number, all."""
        before, after = self.arms(rows)
        return before | after | rows.variables[self.cause].measured

    @property
    def doses(self) -> tuple[float, float]:
        """The two values of a cause that is a number."""
        [before], [after] = self.values
        return before, after

    def treatment(self, rows: Table) -> Floats:
        """On a scale that is 0 at the value before, and 1 at the value after."""
        cause = rows.variables[self.cause]
        if not cause.measured:
            return 1.0 * self.arms(rows)[1]
        before, after = self.doses
        return np.asarray((cause.as_numbers(rows.codes[self.cause]) - before) / (after - before))

    def outcome(self, rows: Table) -> Floats:
        cells: Floats = rows.codes[self.target]
        return cells if self.state_values is None else self.state_values[cells.astype(np.intp)]


class Event(NamedTuple):
    """The target is the time to this, or else to the end of follow-up."""

    variable: int
    states: tuple[int, ...]

    def came(self, rows: Table) -> Codes:
        return np.isin(rows.codes[self.variable], self.states)


@dataclass(frozen=True)
class Question:
    contrast: Contrast
    level: float
    seed: int
    among: Mapping[Any, Any] = field(default_factory=dict)
    randomised: bool = False
    adjust: frozenset[int] | None = None
    instruments: tuple[int, ...] = ()
    through: tuple[int, ...] = ()
    event: Event | None = None
    is_uncensored: bool = False  # whether the user says so of every time
    horizon: float | None = None

    @property
    def following(self) -> set[int]:
        """The variables that the question itself puts after the cause."""
        return {self.contrast.target, *self.through, *([self.event.variable] if self.event else [])}

    @property
    def describes_the_study(self) -> bool:
        """Whether it says more than a network's probabilities could answer to."""
        stated = self.adjust, self.event, self.horizon
        return (
            self.randomised
            or bool(self.through + self.instruments)
            or any(each is not None for each in stated)
        )
