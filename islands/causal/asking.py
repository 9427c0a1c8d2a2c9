"""From the names and labels of a user's question about an effect, to a `Question`."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from islands.causal.answer import Wording
from islands.causal.question import Contrast, Event, Question
from islands.errors import InputError, listed
from islands.networks.blend import Blend
from islands.networks.evidence import Evidence, Range, spelled_out
from islands.settings.questions import EffectSettings
from islands.tables import Label, plain
from islands.tables.aliases import names_and_aliases
from islands.tables.cells.numbers import to_number
from islands.tables.encode.special_columns import columns_in

_NO_EVENT = "none"


class Asked(NamedTuple):
    """As `effect` takes them."""

    cause: Label
    before: Any
    after: Any
    target: Label
    state: Any
    among: Evidence
    adjust: Any
    instrument: Any
    through: Any
    event: Any

    def wording(self, horizon: float | None) -> Wording:
        what = f"the mean of {self.target!r}"
        if self.state is not None:
            what = f"the chance that {self.target!r} is {self.state!r}"
        elif horizon is not None:
            what += f" up to {horizon:g}"
        return Wording(str(self.cause), str(self.before), str(self.after), str(self.target), what)

    def in_words(self, horizon: float | None) -> str:
        what = self.wording(horizon).measure
        words = f"The effect on {what} of forcing {self.cause!r} from {self.before} to {self.after}"
        group = " and ".join(f"{name!r} is {_written(value)}" for name, value in self.among.items())
        return f"{words}, where {group}." if group else f"{words}."


def question_of(
    asked: Asked, settings: Mapping[str, Any], blend: Blend, config: Mapping[str, Any]
) -> Question:
    checked = EffectSettings.check(settings)
    for role in "time", "subject":
        for name in {asked.cause, asked.target} & {config.get(role)} - {None}:
            if name not in blend.names:
                raise InputError(
                    f"{name!r} was taken for the {role}, so it is no variable. To make it one, "
                    f"learn with it in one of the `tiers=`, and without `{role}=`."
                )
    contrast, is_uncensored = _contrast(asked, blend), asked.event == _NO_EVENT
    event = None if asked.event is None or is_uncensored else _event(asked, blend, contrast)
    adjust, through, instruments = (
        _variables(getattr(asked, key), blend, key) for key in ("adjust", "through", "instrument")
    )
    if instruments and (through or checked.randomised):
        raise InputError(
            "`instrument=` goes with neither `through=` nor `randomised=True`. Where only the "
            "offer of a treatment was randomised, that offer is the instrument."
        )
    roles = [contrast.cause, contrast.target, *adjust, *through, *instruments, event and event[0]]
    for index in roles:
        if index is not None and roles.count(index) > 1:
            raise InputError(f"{blend.variables[index].name!r} has two roles in that question.")
    return Question(
        contrast,
        checked.level,
        checked.seed,
        asked.among,
        checked.randomised,
        None if asked.adjust is None else frozenset(adjust),
        instruments,
        through,
        event,
        is_uncensored,
        checked.horizon,
    )


def _variables(given: Any, blend: Blend, where: str) -> tuple[int, ...]:
    """One name, or several, which may be parted by commas."""
    if given is None:
        return ()
    names = names_and_aliases(blend.variables)
    some = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = [name for each in some for name in columns_in(str(each), names)]
    texts = [] if texts == ["none"] and "none" not in names else texts
    return tuple(dict.fromkeys(names.index(name, where) for name in texts))


def _event(asked: Asked, blend: Blend, contrast: Contrast) -> Event:
    given = asked.event
    if isinstance(given, str):
        splits = [
            (given[:i].strip(), given[i + 1 :]) for i, sign in enumerate(given) if sign == "="
        ]
        given = next((each for each in splits if each[0] in blend.names), splits and splits[0])
    elif isinstance(given, Mapping) and len(given) == 1:
        [given] = given.items()
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise InputError('Give the event with the state that means that it came: `event="died=1"`.')
    name, state = given
    index = blend.names.index(name, "event")
    if not blend.variables[index].states:
        raise InputError(f"{name!r} is continuous, so it cannot say whether an event came.")
    if asked.state is not None or index == contrast.target:
        raise InputError("With `event=`, the target is the column of times, and takes no state.")
    if blend.variables[contrast.target].time:
        raise InputError(
            f"{asked.target!r} holds dates. Give the time since the start in its place."
        )
    if isinstance(state, str) and state not in blend.variables[index].states:
        state = re.split("[|,]", state)
    states = state if isinstance(state, list | tuple | set) else [state]
    return Event(index, tuple(int(blend.encode({name: x}, "event")[index, 0]) for x in states))


def _contrast(asked: Asked, blend: Blend) -> Contrast:
    """A 0 in one of a variable's columns of 0 and 1 stands for all its other states."""
    cause, target, state, values = asked.cause, asked.target, asked.state, asked[1:3]
    ends = [spelled_out(blend.variables, {cause: value}) for value in values]
    [name] = ends[0]
    start, end = blend.names.index(name, "the cause"), blend.names.index(target, "the target")
    if start == end:
        raise InputError(f"{cause!r} is both the cause and the target.")
    if idle := [str(v.name) for v in (blend.variables[start], blend.variables[end]) if v.leaned_on]:
        raise InputError(f"{idle[0]!r} only serves the fit, and is neither a cause nor an effect.")
    several = bool(blend.variables[start].parts)
    sides = (own if several and isinstance(own, list) else [own] for own in (e[name] for e in ends))
    first, second = ([_value(blend, start, each) for each in side] for side in sides)
    if first == second:
        raise InputError(
            f"{values[0]!r} and {values[1]!r} are the same value of {cause!r}, or lie in one bin."
        )
    states, state_values = blend.variables[end].states, None
    if state is not None and states:
        state_values = 1.0 * (
            np.arange(len(states)) == blend.encode({target: state}, "the target")[end, 0]
        )
    elif state is not None:
        raise InputError(f"{target!r} is continuous, so its mean is compared. Give it no state.")
    elif any(isinstance(each, str) for each in states):
        raise InputError(f"Say which state of {target!r} is meant: {listed(states)}.")
    elif states:
        state_values = np.array(states, float)
    return Contrast(start, (first, second), end, state_values)


def _value(blend: Blend, cause: int, given: Any) -> float:
    """Its state or, if it counts as a number, that. A number may lie between a scale's points."""
    variable = blend.variables[cause]
    number = to_number(plain(given)) if variable.graded and np.isscalar(given) else None
    if number is not None and math.isfinite(number):
        return float(number)
    return float(variable.as_numbers(blend.encode({variable.name: given}, "the cause")[cause, 0]))


def _written(value: Any) -> str:
    if not isinstance(value, Range):
        return str(value)
    if math.isinf(value.low) or math.isinf(value.high):
        return f"at least {value.low:g}" if math.isinf(value.high) else f"at most {value.high:g}"
    return f"from {value.low:g} to {value.high:g}"
