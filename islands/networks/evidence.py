"""Evidence that leaves several values open: a set of states, or a range of numbers.

Each becomes a sensor, which is a new child of its variable that is true just when the evidence
holds. Observing the sensor to be true then needs nothing new from inference.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.dates import as_days
from islands.errors import InputError, listed
from islands.networks.conditionals.lookup import Lookup
from islands.networks.conditionals.within import Within
from islands.tables import GAP, Column, Variable, plain
from islands.tables.cells.numbers import to_number

Evidence = Mapping[Any, Any]
SENSOR = Variable("", (False, True))


@dataclass(frozen=True)
class Range:
    """Evidence that a number lies between two others.

    It suits a continuous variable, one whose states are numbers, and a binned one. For a binned
    variable each end must be one of its `cuts`, and the range stands for the bins between them.

    Attributes
    ----------
    low : float, default minus infinity
        The least value that the number may have. Either end may be given as a date.
    high : float, default infinity
        The greatest.

    Examples
    --------
    >>> import islands
    >>> die = islands.Network.from_tables({"die": [1, 2, 3, 4]}, {}, {"die": [0.25] * 4})
    >>> die.query("die", {"die": islands.Range(low=3)})[4]
    0.5
    """

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        ends = as_days(self.low), as_days(self.high)
        vars(self).update(low=ends[0], high=ends[1])
        if not (all(isinstance(end, Real) for end in ends) and self.low <= self.high):
            raise InputError(f"A range needs two numbers, the lower first; got {listed(ends)}.")


def is_vague(variable: Variable, value: object) -> bool:
    if isinstance(value, list | tuple | set | frozenset | range | np.ndarray):
        return plain(value) not in variable.states  # a frame's cells may have been tuples
    return isinstance(value, Range)


def sensor_for(variable: Variable, value: Any) -> Lookup | Within:
    if variable.continuous and isinstance(value, Range):
        if value.low == value.high:
            raise InputError(f"The range of {variable.name!r} has no width. Give the number alone.")
        ends, curve = np.array([value.low, value.high], float), variable.curve
        return Within(*(curve.at(ends) if curve else ends))
    allowed = _in_range(variable, value) if isinstance(value, Range) else _in_set(variable, value)
    if not allowed.any():
        raise InputError(f"The evidence leaves {variable.name!r} no state; got {value!r}.")
    return Lookup(np.column_stack([~allowed, allowed]).astype(float))


def _in_set(variable: Variable, labels: Any) -> NDArray[np.bool_]:
    numbers = [to_number(plain(label)) is not None for label in labels]
    might_be_ends = isinstance(labels, tuple) and numbers == [True, True]
    if variable.continuous or (variable.cuts and any(numbers)) or might_be_ends:
        states = ", or a list of its states" if variable.states else ""
        raise InputError(
            f"For several values of {variable.name!r}, give a range{states}; got {labels!r}."
        )
    if GAP in (codes := variable.encode(Column.of(variable.name, labels))):
        raise InputError(f"In the evidence, {variable.name!r} has a gap among its states.")
    return np.isin(range(len(variable.states)), codes)


def _in_range(variable: Variable, within: Range) -> NDArray[np.bool_]:
    named = variable.states[: len(variable.states) - variable.gap_is_state]
    if variable.cuts:
        bounds = [-math.inf, *variable.cuts, math.inf]
        if not {within.low, within.high} <= {*bounds}:
            raise InputError(
                f"{variable.name!r} is binned, so a range must end at its cuts: "
                f"{listed(variable.cuts)}. For other ends, learn with `cuts=` or `continuous=`."
            )
        allowed = [within.low <= bound < within.high for bound in bounds[:-1]]
    else:
        numbers = [number for state in named if (number := to_number(state)) is not None]
        if len(numbers) < len(named):
            raise InputError(f"The states of {variable.name!r} are no numbers: {listed(named)}.")
        allowed = [within.low <= number <= within.high for number in numbers]
    return np.array(allowed + [False] * variable.gap_is_state)
