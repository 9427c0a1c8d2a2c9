"""Times to an event. Such a time is censored where follow-up ended before the event came."""

import re
from dataclasses import replace

import numpy as np

from islands.causal.estimand import Estimand
from islands.causal.identifying.knowledge import Knowledge
from islands.causal.question import Question
from islands.errors import InputError, listed
from islands.stats.arrays import standardised
from islands.stats.ranks import mid_ranks
from islands.tables import Floats, Label, Table, Variable, gaps_in
from islands.tables.encode.identifiers import words_of

# These match one word of a name. A unit, or a word such as "outcome", may mean much else.
_FOLLOW_UP = re.compile(r"\w{0,6}time|t|surv\w*|follow\w*|fu|dur(ation)?|tenure|os|[pdr]fs|tte")
_UNIT = re.compile(r"\w{0,4}(day|week|month|year)s?|yrs|hours|cycles")
_EVENT = re.compile(
    r"death|died?|dead|deceased|alive|event|\w{0,3}stat(us)?|cens\w*|delta|d|recur\w*|relapse\w*"
    r"|fail\w*|churn\w*|progress\w*"
)
_PRESENT = "1", "yes", "true", "dead", "died", "death", "event"  # labels that say that it came
_CLEAR = 3  # a z of the tie between a time and an event, where their names leave doubt
_FIRST_YEAR = 1800  # numbers from here up, under a name such as year, are those of the calendar
_AT_THE_END = 0.95  # of the cases without the event, if all were followed equally long
_LEAST_AT_RISK = 0.1  # of each arm, at a horizon that the rows choose (Pocock and others 2002)
_NEAR = 0.1  # the share of the rows that stand for a value of a cause that is a number


def refuse_censored(question: Question, table: Table, knowledge: Knowledge) -> None:
    """If the target is a time beside its event, or that event, and the user has not said so."""
    if question.event or question.is_uncensored:
        return
    target, names = question.contrast.target, table.names
    others = sorted(knowledge.candidates - knowledge.earlier - {*question.through})
    if _is_a_time(table, target):
        pairs = [(target, other) for other in others]
    else:
        pairs = [(other, target) for other in others if _is_a_time(table, other)]
    ties = {pair: tie for pair in pairs if (tie := _tie(table, *pair, target)) is not None}
    if not ties:
        return

    def likelihood(pair: tuple[int, int]) -> tuple[bool, float]:
        """Of several, one with the same initial is meant, as with dtime and death."""
        return len({str(names[each])[:1].lower() for each in pair}) == 1, ties[pair]

    (time, event), *rest = sorted(ties, key=likelihood, reverse=True)
    states = table.variables[event].states
    state = next((each for each in states[::-1] if str(each).lower() in _PRESENT), states[1])
    state = max(states) if all(isinstance(each, int) for each in states) else state
    fault = (
        f"{names[time]!r} looks like a time that ends at {names[event]!r}, or when follow-up did"
    )
    if rest:
        fault += (
            f" ({listed(names[a if b == target else b] for a, b in rest)} may be meant instead)"
        )
    raise InputError(
        f"{fault}. A case that was followed for less long would then distort the effect. "
        f"{'Give' if time == target else f'Make {names[time]!r} the target, and give'} "
        f'`event="{names[event]}={state}"`, with the state that means that the event came, and '
        'perhaps `horizon=`. If no time is cut short, give `event="none"`.'
    )


def other_follow_up(question: Question, table: Table) -> set[int]:
    """Beside one censored time, other times and events are outcomes too."""
    if not question.event:
        return set()
    variables = enumerate(table.variables)
    return {
        index
        for index, variable in variables
        if _is_named(variable.name, _FOLLOW_UP if variable.measured else _EVENT)
    } - {question.contrast.cause}


def _is_named(name: Label, pattern: re.Pattern[str]) -> bool:
    """By its first or last word. A marital status is no event."""
    words = words_of(name)
    return any(map(pattern.fullmatch, words[:1] + words[-1:])) and "age" not in words


def _is_a_time(table: Table, index: int) -> bool:
    variable = table.variables[index]
    if variable.role or variable.time or not (variable.continuous or _has_many_numbers(variable)):
        return False
    least = np.nanmin(_numbers(table, index), initial=np.inf)
    is_unit = _is_named(variable.name, _UNIT) and bool(least < _FIRST_YEAR)
    return bool(least >= 0) and (is_unit or _is_named(variable.name, _FOLLOW_UP))


def _has_many_numbers(variable: Variable) -> bool:
    return variable.numeric and not variable.cuts and len(variable.states) > 3


def _numbers(table: Table, index: int) -> Floats:
    variable, cells = table.variables[index], table.codes[index]
    if variable.continuous:
        return cells
    seen = ~gaps_in(cells)
    return np.where(seen, variable.positions[np.where(seen, cells, 0).astype(np.intp)], np.nan)


def _tie(table: Table, time: int, event: int, target: int) -> float | None:
    """The z of their tie, if the one may be the time to the other."""
    if len(table.variables[event].states) not in (2, 3) or table.variables[event].role:
        return None
    times, states = _numbers(table, time), table.codes[event]
    seen = ~(np.isnan(times) | gaps_in(states))
    times, states, counts = times[seen], states[seen], table.counts[seen]
    if len(np.unique(states)) < 2:
        return None
    ranks, *groups = standardised(
        np.array([mid_ranks(times, counts), *np.equal.outer(np.unique(states), states)], float)
    )
    z = float(abs(np.array(groups) @ ranks).max() / np.sqrt(len(ranks)))
    at_the_end = max((times[states == each] == times.max()).mean() for each in np.unique(states))
    if at_the_end >= _AT_THE_END:  # then the event is complete, and the time is not
        return z if time == target and z > _CLEAR else None
    words = words_of(table.names[event])
    if not _is_named(table.names[event], _EVENT):
        return None
    is_plain = _is_named(table.names[time], _FOLLOW_UP) and (
        len(words) == 1 or "status" not in words
    )
    return z if is_plain or z > _CLEAR else None


def with_horizon(estimand: Estimand) -> Estimand:
    """Both values of the cause must have been followed for so long."""
    rows, contrast, event = estimand.rows, estimand.contrast, estimand.question.event
    if not event:
        return estimand
    times, came, cause = contrast.outcome(rows), event.came(rows), rows.names[contrast.cause]
    if times.min() < 0:
        raise InputError(f"{rows.names[contrast.target]!r} is below 0 in some rows, so is no time.")
    arms = contrast.arms(rows)
    if rows.variables[contrast.cause].measured:
        distances = abs(estimand.treatment - np.c_[[0, 1]])
        arms = list(distances <= np.quantile(distances, _NEAR, axis=1, keepdims=True))
    horizon = estimand.question.horizon
    if horizon is None:
        usual = min(np.quantile(times[arm], 1 - _LEAST_AT_RISK, method="lower") for arm in arms)
        place = 10 ** np.floor(np.log10(usual) - 1) if usual else 1
        horizon = float(f"{usual // place * place:.2g}")
    # After an arm's last time, its curve is known only if it has reached 0.
    lasts = [times[arm].max() for arm in arms if not came[arm & (times == times[arm].max())].all()]
    if lasts and horizon > min(lasts):
        raise InputError(
            f"With one of those values of {cause!r}, no case was followed for longer than "
            f"{min(lasts):g}. Give a `horizon=` of at most that."
        )
    if not (came & (times <= horizon)).any():
        raise InputError(f"No case has the event by a time of {horizon:g}. Check `event=`.")
    return replace(estimand, horizon=horizon)
