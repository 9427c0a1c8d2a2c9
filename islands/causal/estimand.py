"""What is to be estimated, which identifying hands to estimating; and what that makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from islands.causal.question import Contrast, Question
from islands.causal.robustness import Robustness
from islands.stats.intervals import Interval
from islands.stats.panels import is_constant_within
from islands.tables import Codes, Floats, Table

_LEAST_SUBJECTS = 5  # whose own effects show how an effect varies. With fewer, it is theirs alone

Design = Literal[
    "arms", "dose", "crossed", "instrument", "mediation", "dynamic", "adoption", "step"
]
AdjustmentSet = frozenset[int]


class Adjustment(NamedTuple):
    """What may be adjusted for."""

    sets: Sequence[AdjustmentSet]  # the graph's own, and then one for each way its open edges go
    rivals: Sequence[Sequence[AdjustmentSet]] = ()  # the same of each other plausible graph
    is_stated: bool = False  # whether the user named them, so that none may be left out
    unplaced: frozenset[int] = frozenset()  # variables that only a guess puts before or after
    open_ends: Sequence[int] = ()  # those of the open edges
    instruments: tuple[int, ...] = ()
    notes: Sequence[str] = ()
    is_doubtful: bool = False  # whether many plausible graphs have no set at all


class NoEstimand(NamedTuple):
    """The graph or the user's knowledge has the last word."""

    is_zero: bool  # or else unknown
    notes: Sequence[str]


@dataclass(frozen=True)
class Estimand:
    question: Question  # in which the cause and the target are of the present step
    design: Design
    rows: Table  # the population. None lacks a variable that the question names
    adjustment: Adjustment
    fixed_effects: bool = False  # whether only a subject's own rows are compared
    lag: int | None = None  # the steps from the cause to the target, if it is not held for longer
    target_is_first: bool = False  # whether it comes before the cause within a step
    crossed: tuple[int, ...] = ()  # two variables that settle the cause, or one and the subject
    groups: Codes | None = None  # [rows]: if a panel's cause was set for several subjects at once
    horizon: float | None = None
    notes: Sequence[str] = ()
    is_doubtful: bool = False  # whether the design cannot tell the cause from the passing of time
    wants_curve: bool = False  # by dose or by time, which only the one that is reported needs

    @property
    def contrast(self) -> Contrast:
        return self.question.contrast

    @cached_property
    def treatment(self) -> Floats:
        return self.contrast.treatment(self.rows)

    @cached_property
    def is_assigned_by_subject(self) -> bool:
        subjects = self.rows.structure.subjects
        return subjects is not None and is_constant_within(self.treatment, subjects)

    @cached_property
    def clusters(self) -> Codes | None:
        """Numbers for the rows that vary together: a subject's, or a block of steps."""
        subjects = self.rows.structure.subjects
        if subjects is None or self.groups is not None:
            return self.groups
        subjects = np.unique(subjects, return_inverse=True)[1]
        if self.is_assigned_by_subject or subjects.max() + 1 >= _LEAST_SUBJECTS:
            return subjects
        return None if self.rows.structure.steps is None else self.rows.clusters

    @property
    def units(self) -> int:
        """How many times the cause was assigned."""
        if self.clusters is not None and self.is_assigned_by_subject:
            return int(self.clusters.max()) + 1
        return self.rows.effective_rows


class Outcome(NamedTuple):
    values: Floats
    is_risk: bool  # whether their mean is a probability


class PartialOverlap(NamedTuple):
    """Some kinds of case nearly always have the same value of the cause."""

    share: float  # of the other rows, among which the effect is
    left_out: str
    bounds: tuple[float, float]  # of the effect among those that are left out


@dataclass(frozen=True)
class Estimate:
    effect: Interval
    before: float  # the mean outcome under the cause's value before
    adjusted: Sequence[int]
    method: str  # these three are parts of a sentence
    whom: str = ""  # unless it is all the rows
    when: str = ""
    figures: Mapping[str, Interval] = field(default_factory=dict)  # by their names in `Effect`
    by_time: Mapping[int, Interval] = field(default_factory=dict)
    by_dose: Mapping[float, Interval] = field(default_factory=dict)
    risk_by_time: Mapping[float, tuple[float, float]] = field(default_factory=dict)
    risk_before: float | None = None  # of an event, by the horizon
    first_stage: float | None = None
    robustness: Robustness | None = None
    overlap: PartialOverlap | None = None
    is_overlap_checked: bool = False
    notes: Sequence[str] = ()
    is_doubtful: bool = False  # whether the rows speak against what the design assumes
