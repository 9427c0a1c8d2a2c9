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
_FOLLOW_UP = re.compile(
    r"\w{0,6}time|t|surv\w*|follow\w*|fu|dur(ation)?|tenure|os|[pdr]fs|tt[a-z]|stop|exit"
)
_UNIT = re.compile(r"\w{0,4}(day|week|month|year)s?|yrs|hours|cycles")
_EVENT = re.compile(
    r"death|died?|dead|deceased|alive|event|\w{0,3}stat(us)?|cens\w*|delta|d|recur\w*|rel(apse\w*)?"
    r"|fail\w*|churn\w*|progress\w*"
)
_ENTRY = re.compile(r"t?start|entry|begin")
_PRESENT = "yes", "true", "dead", "died", "death", "event"  # labels that say that it came
_CLEAR = 3  # a z of the tie between a time and an event, where their names leave doubt
_SHORTER = 0.85  # how often a row with the event has the lower number, if that is a time (an AUC)
_MANY_TIMES = 30  # distinct values. A score that foretells the event seldom has more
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
    pairs = [pair for other in others for pair in ((target, other), (other, target))]
    ties = {pair: tie for pair in pairs if (tie := _tie(table, *pair, target)) is not None}
    if not ties:
        return

    def likelihood(pair: tuple[int, int]) -> tuple[bool, float]:
        """Of several, one with the same initial is meant, as with dtime and death."""
        return len({str(names[each])[:1].lower() for each in pair}) == 1, ties[pair]

    (time, event), *rest = sorted(ties, key=likelihood, reverse=True)
    states = table.variables[event].states
    state = states[_likely_event(table.variables[event])] if len(states) == 2 else "STATE"
    fault = (
        f"{names[time]!r} looks like a time that ends at {names[event]!r}, or when follow-up did"
    )
    if rest:
        fault += (
            f" ({listed(names[a if b == target else b] for a, b in rest)} may be meant instead)"
        )
    advice = "Give" if time == target else f"Make {names[time]!r} the target, and give"
    raise InputError(
        f"{fault}. A case that was followed for less long would then distort the effect. {advice} "
        f'`event="{names[event]}={state}"`, with whichever of {listed(states)} means that the '
        'event came, and perhaps `horizon=`. If no time is cut short, give `event="none"`.'
    )


def _likely_event(variable: Variable) -> int:
    """The state that says that it came: such a word, or else the greatest."""
    states = variable.states
    named = [i for i, state in enumerate(states) if str(state).lower() in _PRESENT]
    return named[0] if named else max(range(len(states)), key=lambda i: str(states[i]))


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


def _is_named_as_a_time(name: Label, least: float) -> bool:
    return _is_named(name, _FOLLOW_UP) or (_is_named(name, _UNIT) and least < _FIRST_YEAR)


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
    own, flag = table.variables[time], table.variables[event]
    if len(flag.states) not in (2, 3) or flag.role or own.role or own.time:
        return None
    is_named = _is_named(flag.name, _EVENT) or _is_named_as_a_time(own.name, 0)
    if not (is_named and (own.continuous or _has_many_numbers(own))):
        return None
    times, states = _numbers(table, time), table.codes[event]
    seen = ~(np.isnan(times) | gaps_in(states))
    times, states, counts = times[seen], states[seen], table.counts[seen]
    if len(np.unique(states)) < 2 or times.min() < 0:
        return None
    ranks, *groups = standardised(
        np.array([mid_ranks(times, counts), *np.equal.outer(np.unique(states), states)], float)
    )
    z = float(abs(np.array(groups) @ ranks).max() / np.sqrt(len(ranks)))
    if not _is_named_as_a_time(own.name, times.min()):
        came = states == _likely_event(flag)
        places = mid_ranks(times, counts)
        is_shorter = came.any() and 0.5 + places[~came].mean() - places[came].mean() > _SHORTER
        is_fine = len(np.unique(times)) > _MANY_TIMES
        return z if is_shorter and is_fine and z > _CLEAR and _is_named(flag.name, _EVENT) else None
    at_the_end = max((times[states == each] == times.max()).mean() for each in np.unique(states))
    if at_the_end >= _AT_THE_END:  # then the event is complete, and the time is not
        return z if time == target and z > _CLEAR else None
    if not _is_named(flag.name, _EVENT):
        return None
    words = words_of(flag.name)
    is_plain = _is_named(own.name, _FOLLOW_UP) and (len(words) == 1 or "status" not in words)
    return z if is_plain or z > _CLEAR else None


def with_horizon(estimand: Estimand) -> Estimand:
    """Both values of the cause must have been followed for so long."""
    rows, contrast, event = estimand.rows, estimand.contrast, estimand.question.event
    if not event:
        return estimand
    times, came, cause = contrast.outcome(rows), event.came(rows), rows.names[contrast.cause]
    if times.min() < 0:
        raise InputError(f"{rows.names[contrast.target]!r} is below 0 in some rows, so is no time.")
    for index, variable in enumerate(rows.variables):
        if index != contrast.target and variable.measured and _is_named(variable.name, _ENTRY):
            starts = _numbers(rows, index) if variable.numeric else np.zeros(len(times))
            if (starts > 0).any() and (starts < times).all():
                raise InputError(
                    f"{variable.name!r} looks like the time at which each row's follow-up starts, "
                    "and late entries are not modelled. Give one row for each case, with the time "
                    "since its cause was settled. If it is no such time, learn with `drop=`."
                )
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
