"""Evidence that leaves several values open: a set of states, or a range of numbers.

Each becomes a sensor, which is a new child of its variable that is true just when the evidence
holds. Observing the sensor to be true then needs nothing new from inference.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.dates import as_days
from islands.errors import InputError, listed, logger
from islands.networks.conditionals.lookup import Lookup
from islands.networks.conditionals.within import Within
from islands.tables import GAP, Codes, Column, Label, Variable, plain
from islands.tables.aliases import names_and_aliases
from islands.tables.cells.amounts import split_limit
from islands.tables.cells.numbers import to_number
from islands.tables.encode.twins import truth_of

Evidence = Mapping[Any, Any]
_FAR = 0.2  # of the range of the data
_GUESS = "An answer there is a guess."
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


def spelled_out(variables: Sequence[Variable], evidence: Evidence) -> dict[Any, Any]:
    """By the variables' own names, and with a range for text such as ">60"."""
    names, spelled = names_and_aliases(variables), dict[Any, Any]()
    for given, value in evidence.items():
        if given not in names:
            spelled[given] = value
            continue
        variable, name = variables[names.index(given, "")], str(plain(given))
        side, rest = split_limit(value)
        if side and variable.numeric and value not in variable.states:
            value = _beyond(variable, side, rest)
        if name in map(str, variable.parts):
            value = _by_part(variable, name, value, spelled.pop(variable.name, variable.states))
        for offset, slope in (line for copy, *line in variable.copies if str(copy) == name):
            value = _by_copy(name, offset, slope, value)
        spelled.setdefault(variable.name, value)
    return spelled


def warn_if_far(variables: Sequence[Variable], codes: Codes, where: str) -> None:
    for variable, values in zip(variables, codes, strict=True):
        if variable.span:
            low, high = variable.span
            far = values[abs(values - (low + high) / 2) > (0.5 + _FAR) * (high - low)]
            if len(far):
                text = "%s %r is %s, far outside the data, which ran from about %s to %s. %s"
                shown = variable.decode(np.array([far[0], low, high]))
                logger.warning(text, where, variable.name, *map(plain, shown), _GUESS)


def _beyond(variable: Variable, side: str, rest: Label) -> Range:
    if (limit := to_number(rest)) is None:
        raise InputError(
            f"In the evidence, {variable.name!r} is {side} {rest!r}, which is no number."
        )
    if side in "<>" and (variable.whole or not (variable.continuous or variable.cuts)):
        limit = math.nextafter(limit, math.inf if side == ">" else -math.inf)
    return Range(high=limit) if side in "<≤" else Range(low=limit)


def _by_part(variable: Variable, name: str, value: Any, left: Any) -> Any:
    """The state, or the list of them, that it and any earlier parts have `left`."""
    if (truth := truth_of(plain(value))) not in (0, 1):
        raise InputError(f"{name!r} is a part of {variable.name!r}, so it takes 0 or 1.")
    left = left if isinstance(left, list | tuple) else [left]
    left = [state for state in left if (str(state) == name) == truth]
    return left[0] if len(left) == 1 else left


def _by_copy(name: str, offset: float, slope: float, value: Any) -> Any:
    if isinstance(value, Range):
        return Range(*sorted(offset + slope * end for end in (value.low, value.high)))
    [number] = Variable(name, (), continuous=True).encode(Column.of(name, [value]))
    return offset + slope * number


def is_vague(variable: Variable, value: object) -> bool:
    if isinstance(value, list | tuple | set | frozenset | range | np.ndarray):
        return plain(value) not in variable.states  # a frame's cells may have been tuples
    return isinstance(value, Range | Mapping)


def sensor_for(variable: Variable, value: Any) -> Lookup | Within:
    if isinstance(value, Mapping):
        return _uncertain(variable, value)
    if variable.continuous and isinstance(value, Range):
        if value.low == value.high and not variable.whole:
            raise InputError(f"The range of {variable.name!r} has no width. Give the number alone.")
        ends = np.array([value.low, value.high], float)
        if variable.whole:  # each stands for all that round to it
            ends = np.array([np.ceil(value.low) - 0.5, np.floor(value.high) + 0.5])

        least, most = variable.limits
        past = [-np.inf if value.low <= least else 0, np.inf if value.high >= most else 0]
        return Within(*variable.to_normal(ends + past))
    allowed = _in_range(variable, value) if isinstance(value, Range) else _in_set(variable, value)
    if not allowed.any():
        raise InputError(f"The evidence leaves {variable.name!r} no state; got {value!r}.")
    return Lookup(np.column_stack([~allowed, allowed]).astype(float))


def with_likelihoods(evidence: Evidence | None, likelihood: Evidence | None) -> Evidence:
    known = {} if evidence is None else dict(evidence.items())
    for name, numbers in (likelihood or {}).items():
        if name in known or not isinstance(numbers, Mapping):
            raise InputError(f"{name!r} needs a likelihood for each state, and no other evidence.")
        known[name] = numbers
    return known


def _uncertain(variable: Variable, likelihoods: Mapping[Any, Any]) -> Lookup:
    """Pearl's virtual evidence: how likely each state makes whatever was seen."""
    name, numbers = (
        variable.name,
        np.array([to_number(plain(x)) for x in likelihoods.values()], float),
    )
    codes = variable.encode(Column.of(name, likelihoods)) if variable.states else np.zeros(1)
    if sorted(codes) != list(range(len(variable.states))):
        states = listed(variable.states) or "it is continuous, and has none"
        raise InputError(f"A likelihood needs a number for each state of {name!r}: {states}.")
    if not (numbers.min() >= 0 and 0 < numbers.max() < np.inf):
        raise InputError(f"The likelihoods of {name!r} must be numbers from 0 up, and not all 0.")
    chances = numbers[np.argsort(codes)] / numbers.max()
    return Lookup(np.column_stack([1 - chances, chances]))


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
