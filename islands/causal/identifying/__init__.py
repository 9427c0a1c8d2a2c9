"""From a question to an estimand: the effect in whom, by which design, holding what fixed.

knowledge       what the user has said of the order of the variables
adjustment      what that and the graphs allow to be adjusted for
follow_up       times that may be censored
population      the rows that count
groups          the variables that turn out to say to whom, and when, the cause was given
designs         which estimator suits those rows
"""

from dataclasses import replace

from islands.causal.estimand import Adjustment, AdjustmentSet, Estimand, NoEstimand
from islands.causal.identifying.adjustment import Graphs, adjustment_for, with_resamples
from islands.causal.identifying.designs import designed
from islands.causal.identifying.follow_up import other_follow_up, refuse_censored, with_horizon
from islands.causal.identifying.groups import forms_of_the_target
from islands.causal.identifying.knowledge import Knowledge
from islands.causal.identifying.population import population
from islands.causal.question import Question
from islands.tables import Table
from islands.tables.lags import by_series_and_lag

_OF_A_ROOT = (
    "Nothing in the table causes {!r}, so this is its whole effect, with all that passes through "
    "other variables. `through=` parts that off, and `adjust=` holds some fixed."
)


def identify(question: Question, table: Table, graphs: Graphs) -> Estimand | NoEstimand:
    knowledge = Knowledge(table.variables, graphs.config, question)
    ruled_out = graphs.ruling_out(knowledge, question)
    if ruled_out and not _may_act_later(question, table, graphs, knowledge):
        return ruled_out
    refuse_censored(question, table, knowledge)
    outcomes = other_follow_up(question, table) | forms_of_the_target(question, table, knowledge)
    knowledge.later |= outcomes - knowledge.earlier
    adjustment = adjustment_for(question, graphs, knowledge)
    if isinstance(adjustment, NoEstimand):
        return adjustment

    following = graphs.may_follow(question, knowledge) | knowledge.later
    present, lag = _in_the_present(question, table)
    rows, notes = population(present, table, graphs, following, adjustment.instruments)
    own = _of_the_present(adjustment, question, table)
    estimand, placing = designed(present, rows, own, lag, knowledge.stated_later, graphs.config)
    if ruled_out and estimand.design != "dynamic":
        return ruled_out
    if estimand.design in ("adoption", "step") and adjustment.unplaced:
        # The design removes what is constant, and what changes may well follow from the policy.
        adjustment = Adjustment([adjustment.sets[0] & knowledge.earlier])
    elif adjustment.unplaced:
        adjustment = with_resamples(adjustment, graphs, knowledge)
    if knowledge.is_root(question.contrast.cause) and not question.describes_the_study:
        notes.append(_OF_A_ROOT.format(table.names[question.contrast.cause]))
    estimand = replace(
        estimand,
        adjustment=_of_the_present(adjustment, question, table, placing),
        target_is_first=bool(ruled_out),
        notes=[*adjustment.notes, *estimand.notes, *notes],
    )
    return with_horizon(estimand)


def _may_act_later(question: Question, table: Table, graphs: Graphs, knowledge: Knowledge) -> bool:
    """What comes after the target within a step may still bear on it in the next."""
    cause, _, target, _ = question.contrast
    if table.structure.steps is None or knowledge.is_root(target):
        return False
    if table.variables[cause].role or table.variables[target].role:
        return False
    series = table.variables[cause].series
    lags = [index for index, each in enumerate(table.variables) if series and each.series == series]
    return not graphs.is_given or any(graphs.has_path(each, target) for each in lags)


def _in_the_present(question: Question, table: Table) -> tuple[Question, int | None]:
    """If it names a lag, the same of both series, with the steps from the one to the other."""
    contrast = question.contrast
    cause, target = table.variables[contrast.cause], table.variables[contrast.target]
    if not (cause.lag or target.lag):
        return question, None
    at = by_series_and_lag(table.variables)
    contrast = contrast._replace(
        cause=at.get((cause.series, 0), contrast.cause),
        target=at.get((target.series, 0), contrast.target),
    )
    return replace(question, contrast=contrast), max(cause.lag - target.lag, 0)


def _of_the_present(
    adjustment: Adjustment, question: Question, table: Table, placing: AdjustmentSet = frozenset()
) -> Adjustment:
    """Estimators allow for the past themselves, and for the variables that are `placing` rows."""
    lag, at = table.variables[question.contrast.cause].lag, by_series_and_lag(table.variables)

    def moved(some: AdjustmentSet) -> AdjustmentSet:
        variables = ((index, table.variables[index]) for index in some)
        own = (at.get((v.series, 0), i) for i, v in variables if v.lag == lag or not v.series)
        return frozenset(own) - placing

    return adjustment._replace(
        sets=list(dict.fromkeys(map(moved, adjustment.sets))),
        rivals=[list(map(moved, sets)) for sets in adjustment.rivals],
        unplaced=moved(adjustment.unplaced),
    )
