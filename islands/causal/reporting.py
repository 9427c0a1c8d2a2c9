"""An estimand and its estimates, as the `Effect` that users get."""

import math
from typing import Any

import numpy as np

from islands.causal.answer import MOST_IN_A_SENTENCE, Effect
from islands.causal.estimand import Estimand, Estimate, NoEstimand
from islands.causal.estimating import Estimates
from islands.causal.overlap import Overlap
from islands.errors import counted, listed
from islands.stats.intervals import Interval
from islands.tables import gaps_in

_FEW_ROWS = 50  # below which the shape of the noise matters, and a confounder's is hardly seen


def without_a_figure(answer: NoEstimand, blank: Effect) -> Effect:
    """`blank` has what is known of the graphs, and an effect of 0."""
    if answer.is_zero:
        return blank._replace(notes=[*answer.notes])
    unknown = blank._replace(effect=None, low=None, high=None, adjustment_set=None)
    return unknown._replace(notes=[*answer.notes], identified=False)


def report(estimand: Estimand, found: Estimates, blank: Effect) -> Effect:
    own, names, states = found.own, estimand.rows.names, estimand.contrast.state_values
    least, most = -math.inf, math.inf
    if states is not None and not estimand.question.event:
        least, most = float(states.min()), float(states.max())

    def possible(change: float) -> float:
        return min(max(change, least - most), most - least) + 0.0

    overlap = None
    if own.is_overlap_checked:
        share, left_out = own.overlap[:2] if own.overlap else (1.0, "")
        overlap = Overlap(share, own.effect.low, own.effect.high, left_out)
    risks: dict[str, Any] = {}
    if own.risk_before is not None:
        both = own.risk_before, own.risk_before + own.figures["risk"].effect
        risks["risk_before"], risks["risk_after"] = (min(max(each, 0.0), 1.0) for each in both)
    doubts = own.overlap, found.order_matters, found.direction_range
    is_doubtful = own.is_doubtful or estimand.is_doubtful or estimand.adjustment.is_doubtful
    figures: dict[str, Any] = {name: _plain(name, each) for name, each in own.figures.items()}
    return blank._replace(
        effect=possible(own.effect.effect),
        low=possible(found.low),
        high=possible(found.high),
        direction_range=found.direction_range,
        adjustment_set=[names[index] for index in own.adjusted],
        notes=[*estimand.notes, *_notes(estimand, found), *own.notes],
        identified=not (is_doubtful or any(doubts)),
        robustness=own.robustness,
        overlap=overlap,
        method=_in_words(estimand, own),
        before=min(max(own.before, least), most),
        after=min(max(own.before + own.effect.effect, least), most),
        unadjusted=found.unadjusted,
        order_matters=tuple(names[index] for index in found.order_matters),
        horizon=estimand.horizon if estimand.lag is None else None,
        by_time=dict(own.by_time) or None,
        by_dose=dict(own.by_dose) or None,
        risk_by_time=dict(own.risk_by_time) or None,
        basis=_basis(estimand),
        first_stage=own.first_stage,
        **figures,
        **risks,
    )


def _plain(name: str, figure: Interval) -> Interval:
    """Pooling over gaps may take a ratio's end below 0."""
    return figure._replace(low=max(figure.low, 0.0)) if "ratio" in name else figure


def _in_words(estimand: Estimand, own: Estimate) -> str:
    """In whom, over what time, holding what fixed, and by which method."""
    rows, subjects = estimand.rows, estimand.rows.structure.subjects
    whom = f"in {counted(rows.row_count, 'row')}"
    if subjects is not None and 1 < (count := len({*subjects.tolist()})) < rows.row_count:
        whom += f" of {count:,} {'groups' if rows.structure.steps is None else 'subjects'}"
    compared = int(rows.counts @ estimand.contrast.compared(rows))
    if compared < rows.row_count:
        whom += f" ({compared:,} have one of the two values)"
    if own.overlap:
        whom = f"in the {own.overlap.share:.0%} of {counted(rows.row_count, 'row')} that overlap"
    held = []
    if own.adjusted:
        held.append(listed((rows.names[index] for index in own.adjusted), MOST_IN_A_SENTENCE))
    if estimand.fixed_effects and subjects is not None and subjects[0] != subjects[-1]:
        held.append("each subject's own level")
    if estimand.design == "dynamic":
        held.append("the steps before the change")
    steps = rows.structure.steps
    if rows.structure.is_placed and steps is not None and not estimand.is_doubtful:
        held += ["time"] if steps.min() < steps.max() else []
    when = own.when
    if not when and steps is not None and steps.min() < steps.max():
        when = "over all their steps"
    parts = (
        f"The average effect {own.whom or whom}",
        when,
        f"holding fixed {', and '.join(held)}" if held else "with nothing held fixed",
        f"by {own.method}",
    )
    return ", ".join(filter(None, parts)) + "."


def _basis(estimand: Estimand) -> str:
    question, adjustment, sentences = estimand.question, estimand.adjustment, []
    rows = estimand.rows
    if question.event:
        event = rows.variables[question.event.variable]
        states = " or ".join(str(event.states[state]) for state in question.event.states)
        sentences.append(
            f"That mean is restricted to the horizon. The event was that {event.name!r} is "
            f"{states}, and all other times were censored."
        )
    if question.randomised:
        sentences.append("The cause had been assigned by chance.")
    if adjustment.instruments:
        named = listed(estimand.rows.names[index] for index in adjustment.instruments)
        sentences.append(f"We took {named} to bear on the target only through the cause.")
    if question.adjust is not None:
        sentences.append("We named what to adjust for, whatever the graph said.")
    elif estimand.design in ("adoption", "step"):
        sentences.append("We adjusted only for what we had said to come before the cause.")
    elif question.through or not question.randomised:
        sentences.append("What to adjust for followed from the graph and our assumptions.")
    if adjustment.rivals:
        sentences.append("The interval also allows for what other plausible graphs would choose.")
    if estimand.design in ("adoption", "crossed"):
        sentences.append("We assumed that, without the change, all would have moved in parallel.")
    if estimand.clusters is not None and estimand.design not in ("step", "dynamic"):
        groups = counted(len(np.unique(estimand.clusters)), "group")
        sentences.append(f"Errors were clustered, in {groups} of rows.")
    if rows.handling.design_effect:
        sentences.append("Rows were weighted, and no strata or sampling units were allowed for.")
    return " ".join(sentences)


def _notes(estimand: Estimand, found: Estimates) -> list[str]:
    rows, notes = estimand.rows, []
    cause = rows.names[estimand.contrast.cause]
    if found.order_matters:
        some = listed((rows.names[index] for index in found.order_matters), MOST_IN_A_SENTENCE)
        notes.append(
            f"The answer hangs on what comes before {cause!r} and what after, of {some}. Only what "
            "comes before may be adjusted for, and the learned arcs are a guess at that. Say it "
            "with `adjust=`, or learn with `tiers=`. If the cause was assigned by chance, give "
            "`randomised=True`."
        )
    elif estimand.adjustment.unplaced:
        notes.append(
            "The learned arcs chose what to adjust for, and the interval allows for those that "
            "resamples give instead. `adjust=`, `randomised=True` or `tiers=` would settle it."
        )
    if found.own.overlap:
        share, left_out, _ = found.own.overlap
        notes.append(
            f"The overlap is poor: {1 - share:.0%} of the cases, {left_out}, nearly always have "
            f"the same {cause!r}. The effect is that among the others. The interval is for all "
            "cases, and so is wide. If that variable is no common cause, give `adjust=` without it."
        )
    if estimand.design != "dynamic":
        gaps = {i: int(rows.counts @ gaps_in(rows.codes[i])) for i in found.own.adjusted}
        if any(gaps.values()):
            worst = max(gaps, key=gaps.__getitem__)
            notes.append(
                f"Gaps in what is adjusted for were filled by random draws. {rows.names[worst]!r} "
                f"has the most: {gaps[worst]:,} of {rows.row_count:,}."
            )
    if rows.handling.design_effect:
        notes.append("The interval allows for the weights, but not for strata or sampling units.")
    if rows.row_count < _FEW_ROWS:
        notes.append(
            f"With {rows.row_count} rows, the interval needs the noise to be about normal."
        )
    return notes
