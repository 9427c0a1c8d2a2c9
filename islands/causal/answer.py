"""An effect as users get it."""

import html
from typing import Any, NamedTuple

from islands.causal.overlap import Overlap
from islands.causal.robustness import Robustness
from islands.errors import listed
from islands.tables import Label


class Effect(NamedTuple):
    """What forcing one variable would do to another, as `effect` returns it.

    Attributes
    ----------
    effect : float or None
        The change in the probability of the target's state, or in the target's mean. If the
        `overlap` leaves some cases out, it is the change among the others. It is None if the graph
        has a hidden cause that no set adjusts for.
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
        False if no number of such rows could settle the effect, because a direction is open or
        some kinds of case do not overlap.
    robustness : Robustness or None
        How strong a hidden cause would have to be to explain it away, if it was measured on rows.
    overlap : Overlap or None
        The cases that are seen with both values of the cause. It is None without rows, and for a
        cause that is a number.
    question : str
        What was asked, in words.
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

    def _repr_html_(self) -> str:
        lines = (map(html.escape, line) for line in in_lines(self).items())
        rows = "".join(f"<tr><th>{label}</th><td>{text}</td></tr>" for label, text in lines)
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f"<p>{html.escape(self.question)}</p><table>{rows}</table><ul>{notes}</ul>"


def in_lines(found: Effect) -> dict[str, str]:
    """Its figures by label, as every display shows them."""
    span, level = "{:+.4g} to {:+.4g}".format, f"{100 * found.level:g}% interval"
    lines = {"effect": "unknown" if found.effect is None else f"{found.effect:+.4g}"}
    some = found.overlap if found.overlap and found.overlap.left_out else None
    if some:
        lines["effect"] += f" ({span(some.low, some.high)}), in the {some.share:.0%} that overlap"
        lines["left out"] = some.left_out
    if found.low is not None:
        lines[level] = span(found.low, found.high) + (", for all cases" if some else "")
    if found.direction_range:
        lines["by direction"] = span(*found.direction_range)
    share = f"in {found.path_share:.0%} of {found.networks:,} networks"
    has_path = "no" if not found.path_share else "possible" if found.effect is None else "yes"
    lines["causal path"] = share if found.networks > 1 else has_path
    lines["adjust for"] = named_set(found.adjustment_set)
    why_not = "no, for lack of overlap" if some else "no"
    lines["identified"] = "yes" if found.identified else why_not
    if found.overlap and not some:
        lines["overlap"] = "no kind of case is left out"
    robust = found.robustness
    if robust:
        if found.path_share < 1:
            lines["causal path"] += " (the effect does not rest on one)"
        lines["robustness"] = f"a hidden cause must explain {robust.value:.1%} of both"
        if robust.strongest is not None:
            lines["robustness"] += f"; {robust.strongest!r} explains {robust.strength:.1%}"
    return lines


def named_set(names: list[Any] | None) -> str:
    return "no set will do" if names is None else listed(names, len(names)) or "nothing"
