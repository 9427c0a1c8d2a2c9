"""The columns that a regression is adjusted for.

With few rows, they are those that predict either end: double selection (Belloni, Chernozhukov and
Hansen 2014).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from islands.causal.covariates import Covariates
from islands.causal.estimand import Estimand
from islands.causal.estimators.regression import Regression, time_terms
from islands.causal.robustness import Robustness, robustness_of
from islands.errors import InputError
from islands.stats.selection import select_by_robust_z
from islands.tables import Codes, Floats

MANY_UNITS = 50  # that were each given the cause. Fewer clusters cannot show how it was given
DETERMINED = 1e-6  # a share of the cause's variance. With less left over, it follows exactly
_ROWS_PER_COLUMN = 10  # with more, every candidate is adjusted for


class Confounders(NamedTuple):
    variables: list[int]
    covariates: Covariates
    columns: Floats  # the intercept, their straight terms, and the curves that predict either end
    time_terms: Floats

    @property
    def all_columns(self) -> Floats:
        return np.vstack([self.columns, self.time_terms])


def confounders(
    estimand: Estimand, candidates: Sequence[int], treatment: Floats, outcome: Floats
) -> Confounders:
    """The first of the `treatment`'s [columns, rows] is the one whose effect is wanted."""
    rows, cause = estimand.rows, estimand.contrast.cause
    variables = [index for index in candidates if np.ptp(rows.codes[index])]
    covariates = Covariates(rows, variables)
    are_many = len(covariates.straight) * _ROWS_PER_COLUMN > rows.effective_rows
    if are_many and not estimand.adjustment.is_stated:
        variables = _doubly_selected(estimand, covariates, treatment, outcome)
        covariates = Covariates(rows, variables)
    columns = [covariates.straight]
    if estimand.units >= MANY_UNITS or not estimand.is_assigned_by_subject:
        if not estimand.question.randomised:
            columns.append(covariates.nonlinear_terms(treatment[0]))
        columns.append(covariates.nonlinear_terms(outcome, besides=treatment))
    if rows.forced is not None and 0 < rows.forced[cause].mean() < 1:
        columns.append(rows.forced[[cause]].astype(float))  # an experiment may have other cases
    return Confounders(variables, covariates, np.vstack(columns), time_terms(estimand, outcome))


def _doubly_selected(
    estimand: Estimand, covariates: Covariates, treatment: Floats, outcome: Floats
) -> list[int]:
    rows, straight = estimand.rows, covariates.straight
    least = max(math.log(len(straight)), 2)
    most = max(rows.effective_rows // _ROWS_PER_COLUMN, 1)
    picked = []
    for base, response in (treatment[:0], treatment[0]), (treatment, outcome):
        base = np.vstack([straight[0], base])
        picked += select_by_robust_z(base, straight, response, rows.mass, rows.counts, least, most)
    return sorted({*covariates.owners[picked].tolist()})


def unexplained_share(
    estimand: Estimand, found: Confounders, treatment: Floats, used: Codes
) -> float:
    """Of the treatment's variance. If none is left, the effect is refused."""
    residuals = Regression(estimand, found.all_columns, used).residuals(treatment)
    share = float(residuals.var() / treatment[used].var()) if np.ptp(treatment[used]) else 0.0
    if share < DETERMINED:
        raise no_like_cases(estimand, found, treatment, used)
    return share


def no_like_cases(
    estimand: Estimand, found: Confounders, treatment: Floats, used: Codes
) -> InputError:
    """It names the variable that says most of the cause."""
    rows, (straight, owners) = estimand.rows, (found.covariates.straight, found.covariates.owners)
    cause = rows.names[estimand.contrast.cause]

    def left_by(columns: Floats) -> float:
        return float(Regression(estimand, columns, used).residuals(treatment).var())

    if not np.ptp(treatment[used]):
        return InputError(f"{cause!r} has one value in these rows, so they cannot tell its effect.")
    by_time = left_by(np.vstack([straight[0], found.time_terms]))
    if not found.variables or by_time < DETERMINED * treatment.var():
        return InputError(
            f"{cause!r} follows exactly from the subject and the step, so the rows cannot tell its "
            "effect from theirs. If time has no effect of its own, learn without `time=`."
        )
    worst = min(found.variables, key=lambda each: left_by(straight[np.isin(owners, [-1, each])]))
    name = rows.names[worst]
    groups = f' If it names the groups that {cause!r} was given to, learn with `subject="{name}"`.'
    if rows.arities[worst] <= 2 or rows.variables[worst].measured:
        groups = ""
    return InputError(
        f"{cause!r} follows all but exactly from what is adjusted for, above all from {name!r}, so "
        f"no like cases differ in it. If {name!r} is no common cause, give `adjust=` without it, "
        f"or `randomised=True` if {cause!r} was assigned by chance.{groups}"
    )


def robustness(
    estimand: Estimand, found: Confounders, effect: float, outcome: Floats, used: Codes
) -> Robustness | None:
    """Chance leaves no room for a hidden cause."""
    if estimand.question.randomised:
        return None
    covariates, names = found.covariates, estimand.rows.names
    regression = Regression(estimand, np.vstack([covariates.straight, found.time_terms]), used)
    columns_of = {
        names[each]: np.flatnonzero(covariates.owners == each) for each in found.variables
    }
    treatment, outcome = regression.as_fitted(np.array([estimand.treatment, outcome]))
    return robustness_of(effect, regression.fit, treatment, outcome, columns_of)
