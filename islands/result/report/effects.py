"""An effect's figures, and the picture that suits its design."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from islands.causal.answer import Effect, Wording, headline, in_lines
from islands.drawing.charts import draw_lines
from islands.stats.intervals import Interval


class Shown(NamedTuple):
    found: Effect
    headline: str
    lines: dict[str, str]
    chart: str = ""
    caption: str = ""


def describe_effect(found: Effect) -> Shown:
    picture = _picture(found, found.wording) if found.wording else ()
    return Shown(found, headline(found), in_lines(found), *picture)


def _picture(found: Effect, words: Wording) -> tuple[str, ...]:
    band = f"The band is the {100 * found.level:g}% interval at each point"
    if found.risk_by_time:
        before, after = (
            [1 - risks[side] for risks in found.risk_by_time.values()] for side in (0, 1)
        )
        lines = {f"{words.cause} = {words.before}": before, f"{words.cause} = {words.after}": after}
        title = "The share that has not yet had the event"
        caption = (
            f"Survival curves for the same cases, under each value of {words.cause}. They are "
            f"estimated at {len(before) - 1} times, and the effect is about the area between them."
        )
        return draw_lines(
            title, words.target, list(found.risk_by_time), lines, of_shares=True
        ), caption
    if found.by_dose:
        title = f"The change in {words.measure}, from {words.cause} = {words.before}"
        caption = f"The effect of each value. {band}, given what was adjusted for."
        return _with_band(title, words.cause, found.by_dose), caption
    if found.by_time and len(found.by_time) > 1:
        caption = f"The effect at each step since {words.cause} changed. {band}."
        if min(found.by_time) < 0:
            caption += " Before step 0 there should be none, or else the groups were moving apart."
        title = f"The effect on {words.measure}"
        return _with_band(title, "Steps since the change", found.by_time), caption
    return ()


def _with_band(title: str, x_label: str, points: Mapping[Any, Interval]) -> str:
    band = [(each.low, each.high) for each in points.values()]
    is_bounded = all(math.isfinite(high - low) for low, high in band)
    line = [each.effect for each in points.values()]
    return draw_lines(title, x_label, list(points), {title: line}, band if is_bounded else ())
