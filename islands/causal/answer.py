"""An effect as users get it."""

import html
import math
from typing import Any, NamedTuple

from islands.causal.overlap import Overlap
from islands.causal.robustness import Robustness
from islands.errors import listed
from islands.stats.intervals import Interval
from islands.tables import Label

MOST_IN_A_SENTENCE = 8  # variables


class Wording(NamedTuple):
    """The parts of a question about an effect, as text.

    Attributes
    ----------
    cause : str
        The name of the variable that is forced.
    before : str
        Its value for comparison.
    after : str
        The value whose effect is wanted.
    target : str
        The name of the variable that may change.
    measure : str
        What is compared, such as "the mean of 'weight'".
    """

    cause: str
    before: str
    after: str
    target: str
    measure: str


class Effect(NamedTuple):
    """What forcing one variable would do to another, as `effect` returns it.

    Attributes
    ----------
    effect : float or None
        The change in the probability of the target's state, or in the target's mean. If the
        `overlap` leaves some cases out, it is the change among the others. It is None if the graph
        has a hidden cause that no set adjusts for. In a panel it is the lasting effect.
    low : float or None
        The lower end of the interval of the effect among all cases. It allows for chance in the
        rows, for every direction that is open and for doubt about the learned arcs. It
        is None for one network without rows.
    high : float or None
        Its upper end.
    level : float
        The share of samples in which such an interval is meant to hold the true effect.
    networks : int
        The number of networks that the figures are from.
    path_share : float
        The share of them in which a path of arcs leads from the cause to the target. An effect
        that is measured on rows does not depend on that.
    direction_range : tuple or None
        The least and the greatest effect over the directions that neither the data nor your
        knowledge fixes. It is None if they make no difference.
    adjustment_set : list or None
        The variables that were adjusted for or, without rows, that a study could adjust for. It is
        empty if none is needed, and None if none would do.
    exact : bool
        False if any figure had to be estimated by sampling from a network.
    notes : list of str
        What the answer assumes, and any reasons to doubt it.
    identified : bool
        False if the figure rests on a guess that more such rows would not settle: the order of
        some variables matters, some kinds of case do not overlap, or the rows speak against the
        design. The notes say which.
    robustness : Robustness or None
        How strong a hidden cause would have to be to explain it away, if it was measured on rows.
    overlap : Overlap or None
        The cases that are seen with both values of the cause. It is None without rows, and for a
        cause that is a number.
    question : str
        What was asked, in words.
    method : str
        What was estimated, in one sentence: in whom, over what time, holding what fixed, and by
        which method. This and all that follows is given only if the effect was measured on rows.
    before : float or None
        The target's mean or risk, with the cause forced to its value before.
    after : float or None
        The same with its value after.
    ratio : Interval or None
        The risk after over the risk before, if the target is a state or a time to an event.
    odds_ratio : Interval or None
        The same of the odds. Like every figure here, it is over all cases together.
    unadjusted : Interval or None
        The plain difference, with nothing adjusted for and no instrument. In a panel it still has
        the fixed effects of subjects and steps. It is None if it is the effect itself.
    as_a_line : Interval or None
        The effect of a cause that is a number, if it is taken to be straight.
    order_matters : tuple
        The variables for which the answer hangs on whether they come before the cause or after it,
        and of which you have not said so.
    direct : Interval or None
        With `through`, the part of the effect that would be left if the mediators stayed as they
        are under the cause's value before.
    indirect : Interval or None
        The rest, which passes through them.
    first_stage : float or None
        How strongly an instrument moves the cause, as a robust F. Under 10 is weak.
    horizon : float or None
        The time up to which an event is followed, or the steps for which a cause is held.
    risk : Interval or None
        With `event`, the change in the chance that it has come by the horizon.
    risk_before : float or None
        That chance, under the cause's value before.
    risk_after : float or None
        The same under its value after.
    same_step : Interval or None
        In a series or a panel, the effect in the step in which the cause changes.
    by_time : dict or None
        The effect at each number of steps since that change. Where subjects adopt a policy, the
        steps before it are there too, as negative numbers, and should show none.
    trend_before : Interval or None
        How far those subjects moved away from the others in each step before they adopted it. For
        one series, it is the trend that is taken to go on.
    by_dose : dict or None
        For a cause that is a number: the effect of forcing it from its value before to each of
        some values, which span those of the rows.
    risk_by_time : dict or None
        With `event`: at some times up to the horizon, the chance that it has come, under the
        cause's value before and under its value after.
    basis : str
        What the study was taken to be, and how it was decided what to adjust for, in words.
    wording : Wording or None
        The parts of `question`, with which a picture is labelled.
    command : str
        The command that asks the same question.
    """

    effect: float | None
    low: float | None
    high: float | None
    level: float
    networks: int
    path_share: float
    direction_range: tuple[float, float] | None
    adjustment_set: list[Label] | None
    exact: bool
    notes: list[str]
    identified: bool = True
    robustness: Robustness | None = None
    overlap: Overlap | None = None
    question: str = ""
    method: str = ""
    before: float | None = None
    after: float | None = None
    ratio: Interval | None = None
    odds_ratio: Interval | None = None
    unadjusted: Interval | None = None
    as_a_line: Interval | None = None
    order_matters: tuple[Label, ...] = ()
    direct: Interval | None = None
    indirect: Interval | None = None
    first_stage: float | None = None
    horizon: float | None = None
    risk: Interval | None = None
    risk_before: float | None = None
    risk_after: float | None = None
    same_step: Interval | None = None
    by_time: dict[int, Interval] | None = None
    trend_before: Interval | None = None
    by_dose: dict[float, Interval] | None = None
    risk_by_time: dict[float, tuple[float, float]] | None = None
    basis: str = ""
    wording: Wording | None = None
    command: str = ""

    def _repr_html_(self) -> str:
        lines = (map(html.escape, line) for line in in_lines(self).items())
        rows = "".join(f"<tr><th>{label}</th><td>{text}</td></tr>" for label, text in lines)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f"<p>{html.escape(self.question)}</p><table>{rows}</table><ul>{notes}</ul>"


def in_lines(found: Effect) -> dict[str, str]:
    """Its figures by label, as every display shows them."""
    lines = _size(found) | _further_figures(found) | _grounds(found)
    return lines | ({"method": found.method} if found.method else {})


def headline(found: Effect) -> str:
    """Its size with its interval. Where some cases do not overlap, both are for the others."""
    if found.effect is None:
        return "unknown"
    if found.overlap and found.overlap.left_out:
        span = _span(found.overlap.low, found.overlap.high)
        whom = f", in the {found.overlap.share:.0%} of the cases that overlap"
    elif found.low is not None:
        span, whom = _span(found.low, found.high), ""
    else:
        return _number(found.effect)
    return f"{_number(found.effect)} ({100 * found.level:g}% interval {span}){whom}"


def figures_for_a_paper(found: Effect) -> dict[str, str]:
    """Those that a paper gives beside the effect, by label."""
    wanted = "risk by then", "risk ratio", "direct", "indirect", "trend before", "first stage"
    return {label: text for label, text in _further_figures(found).items() if label in wanted}


def as_plain(value: Any) -> Any:
    """An effect or a part of it, as JSON can hold it. That has no infinity."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_plain(each) for key, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _number(value: Any, style: str = "+.4g") -> str:
    """A large one is written out, as a paper would have it."""
    sign, digits = style.split(".")
    text = format(value, f"{sign},.{digits}")
    return format(value, f"{sign},.0f") if "e+" in text and abs(value) < 1e15 else text


def _span(low: float | None, high: float | None, style: str = "+.4g") -> str:
    return "no bounds" if low == -math.inf else f"{_number(low, style)} to {_number(high, style)}"


def _figure(figure: Interval, style: str = "+.4g") -> str:
    return f"{_number(figure.effect, style)} ({_span(figure.low, figure.high, style)})"


def _size(found: Effect) -> dict[str, str]:
    lines = {"effect": "unknown" if found.effect is None else f"{_number(found.effect)}"}
    some = found.overlap if found.overlap and found.overlap.left_out else None
    if some:
        lines["effect"] += f" ({_span(some.low, some.high)}), in the {some.share:.0%} that overlap"
        lines["left out"] = some.left_out
    if found.low is not None:
        whom = ", for all cases" if some else ""
        lines[f"{100 * found.level:g}% interval"] = _span(found.low, found.high) + whom
    if found.before is not None:
        lines["before, after"] = f"{_number(found.before, '.4g')}, {_number(found.after, '.4g')}"
    if found.direction_range:
        lines["by direction"] = _span(*found.direction_range)
    return lines


def _further_figures(found: Effect) -> dict[str, str]:
    lines = {}
    if found.risk:
        before, after = (_number(each, ".4g") for each in (found.risk_before, found.risk_after))
        both = f"{before} before and {after} after"
        lines["risk by then"] = f"{_figure(found.risk)}; it is {both}"
    for label, ratio in ("risk ratio", found.ratio), ("odds ratio", found.odds_ratio):
        if ratio:
            lines[label] = _figure(ratio, ".3g")
    for name in "as_a_line", "unadjusted", "direct", "indirect", "same_step", "trend_before":
        if figure := getattr(found, name):
            lines[name.replace("_", " ")] = _figure(figure)
    if found.by_time:
        steps = (f"{step}: {_number(each.effect, '+.3g')}" for step, each in found.by_time.items())
        lines["by step"] = ", ".join(steps)
    if found.first_stage is not None:
        lines["first stage"] = f"F = {found.first_stage:,.1f}"
    return lines


def _grounds(found: Effect) -> dict[str, str]:
    share = f"in {found.path_share:.0%} of {found.networks:,} networks"
    has_path = "no" if not found.path_share else "possible" if found.effect is None else "yes"
    lines = {"causal path": share if found.networks > 1 else has_path}
    if found.method and found.path_share < 1:
        lines["causal path"] += " (the effect does not rest on one)"
    lines["adjust for"] = named_set(found.adjustment_set)
    lines["identified"] = "yes" if found.identified else "no"
    if found.overlap and found.overlap.left_out:
        lines["identified"] += ", for lack of overlap"
    elif found.order_matters:
        lines["identified"] += f", it hangs on the order of {listed(found.order_matters, 4)}"
    if found.overlap and not found.overlap.left_out:
        lines["overlap"] = "no kind of case is left out"
    robust = found.robustness
    if robust:
        lines["robustness"] = f"a hidden cause must explain {robust.value:.1%} of both to undo it"
    if robust and robust.bound is not None:
        outcome = "anything" if math.isinf(robust.bound) else f"{_number(robust.bound)}"
        lines["robustness"] += f"; one like {robust.strongest!r} could make it {outcome}"
    return lines


def named_set(names: list[Any] | None) -> str:
    return "no set will do" if names is None else listed(names, len(names)) or "nothing"
