"""The size of an effect, from rows without gaps, once it is known what may be adjusted for.

The target is regressed on the cause, and on whatever predicts either of them: double selection
(Belloni, Chernozhukov and Hansen 2014). That includes the propensity score, so the answer is
doubly robust: it holds if that or the target is modelled well (Robins, Mark and Newey 1992).
As numbers, the cause is called the treatment here, and the target the outcome.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from islands.causal.covariates import Covariates
from islands.causal.nuisance import nuisance_terms, without_fixed_effects
from islands.causal.overlap import described, outside_overlap
from islands.causal.propensity import propensity_score
from islands.causal.robustness import Robustness, robustness_of
from islands.errors import InputError
from islands.stats.curves import squashed_powers
from islands.stats.least_squares import LeastSquares, variance_of_sum
from islands.stats.panels import predetermined_instruments
from islands.stats.selection import select_by_robust_z
from islands.tables import Codes, Floats, Table

_ROWS_PER_COLUMN = 10  # with more, every candidate is adjusted for
_ROWS_PER_MODIFIER = 30  # for each term by which the effect curves or differs between cases
_LEAST_ROWS = 3  # with each value of the cause, and as degrees of freedom, to have a variance
_DEGREE = 5  # of the curve that a numeric cause's effect may follow
_DETERMINED = 1e-6  # a share of the cause's variance. With less left over, it follows exactly
_UNSEEN_MEANS = 0.05, 0.95  # the quantiles between which an unseen mean of numbers is taken to lie


class Contrast(NamedTuple):
    cause: int
    values: tuple[list[float], list[float]]  # its states before and after, or a number for each
    target: int
    state_values: Floats | None  # what each state of the target counts for, unless it is continuous
    origins: Sequence[int] = ()  # in a dynamic network: the parents of both ends' series


class Estimate(NamedTuple):
    effect: float  # among the rows that overlap
    error: float
    adjusted: list[int]
    robustness: Robustness
    share: float = 1.0  # of the rows that overlap
    left_out: str = ""
    rest: tuple[float, float] = 0.0, 0.0  # the bounds of the effect in the others
    unexplained: float | None = None  # the share of a numeric cause's variance, once adjusted


def estimate(rows: Table, contrast: Contrast, candidates: Sequence[int]) -> Estimate:
    cause, outcome = rows.variables[contrast.cause], _outcome(rows, contrast)
    candidates = [index for index in candidates if np.ptp(rows.codes[index])]
    if cause.measured:
        return _of_number(rows, contrast, candidates, outcome - outcome.mean())
    arms = _arms(rows, contrast)
    for arm, states in zip(arms, contrast.values, strict=True):
        if rows.counts @ arm < _LEAST_ROWS:
            raise InputError(
                f"Only {rows.counts @ arm} rows have {cause.states[int(states[0])]!r} for "
                f"{cause.name!r}, which is too few to tell its effect."
            )
    return _of_label(rows, contrast, candidates, outcome, arms)


def unadjustable(rows: Table, contrast: Contrast) -> tuple[float, float]:
    """The bounds of an effect where no like cases differ in the cause."""
    return _bounds(
        rows.mass, _outcome(rows, contrast), _arms(rows, contrast), contrast.state_values
    )


def _arms(rows: Table, contrast: Contrast) -> list[Codes]:
    """Which rows have the cause's value before, and which its value after."""
    return [np.isin(rows.codes[contrast.cause], values) for values in contrast.values]


def _outcome(rows: Table, contrast: Contrast) -> Floats:
    target: Floats = rows.codes[contrast.target]
    return (
        target if contrast.state_values is None else contrast.state_values[target.astype(np.intp)]
    )


def _of_label(
    rows: Table, contrast: Contrast, candidates: Sequence[int], outcome: Floats, arms: list[Codes]
) -> Estimate:
    treated, compared = 1.0 * arms[1], arms[0] | arms[1]
    treatment = np.array([treated, ~compared])  # other states get a level of their own
    covariates, adjusted, columns = _confounders(rows, contrast, candidates, treatment, outcome)
    propensity = propensity_score(rows, columns, treated, compared)
    columns = np.vstack([columns, propensity])

    # A state that lasts follows from its own lags, but that is no lack of overlap between cases.
    series, kinds = rows.variables[contrast.cause].series, adjusted
    if series:
        kinds = [index for index in adjusted if rows.variables[index].series != series]
        propensity = propensity_score(rows, Covariates(rows, kinds).straight, treated, compared)
    inside = ~outside_overlap(rows, kinds, propensity, arms)
    if min(rows.counts @ (arm & inside) for arm in arms) < _LEAST_ROWS:
        raise InputError(
            f"{rows.names[contrast.cause]!r} follows all but exactly from the variables that come "
            "before it, so no like cases differ in it, and the rows cannot tell its effect."
        )

    # The effect may differ by any covariate, or by the outcome that they predict without treatment.
    fit = LeastSquares(np.vstack([columns, treatment]), rows.mass, rows.counts)
    prognostic_score = fit.coefficients(outcome)[:-2] @ columns
    modifiers = np.vstack([columns[1:], prognostic_score])

    def features(values: Floats) -> Floats:
        return np.vstack([values, values * modifiers])

    ends = np.zeros_like(treated), np.ones_like(treated)
    used = compared if series else compared & inside  # to pick steps by their past would bias it
    effect, error, df_resid = _average_effect(
        rows, contrast, columns, features, treated, ends, outcome, used, inside
    )
    robustness = robustness_of(rows, covariates, treated, outcome, effect, error, df_resid)
    found = Estimate(effect, error, adjusted, robustness)
    if inside.all():
        return found
    rest = _bounds(rows.mass * ~inside, outcome, arms, contrast.state_values)
    share = float(np.average(inside, weights=rows.mass))
    return found._replace(share=share, left_out=described(rows, kinds, ~inside), rest=rest)


def _of_number(
    rows: Table, contrast: Contrast, candidates: Sequence[int], outcome: Floats
) -> Estimate:
    cause = rows.variables[contrast.cause]
    treatment = cause.as_numbers(rows.codes[contrast.cause])
    mean, sd = treatment.mean(), float(treatment.std())
    if not sd:
        raise InputError(
            f"{cause.name!r} has one value in these rows, so they cannot tell its effect."
        )
    normal = cause.to_normal(treatment)

    def forms(values: Floats) -> Floats:
        """In its own units, as normal scores, and then as curves of those."""
        scores = (cause.to_normal(values) - normal.mean()) / normal.std()
        return np.array([(values - mean) / sd, scores, *squashed_powers(scores, _DEGREE)])

    own = forms(treatment)
    covariates, adjusted, columns = _confounders(rows, contrast, candidates, own[:2], outcome)
    fit = LeastSquares(columns, rows.mass, rows.counts)
    of_forms, of_outcome = fit.residuals(own[:2]), fit.residuals(outcome)
    unexplained = float((of_forms[0] ** 2).mean())
    if unexplained < _DETERMINED:
        raise InputError(f"{cause.name!r} follows exactly from the variables that come before it.")
    in_units, in_ranks = (of_forms @ (of_outcome * rows.mass)) ** 2 / (of_forms**2 @ rows.mass)
    by_ranks = (in_ranks - in_units) * rows.effective_rows > 2 * (of_outcome**2 @ rows.mass)
    by_ranks &= rows.structure.subjects is None  # since fixed effects and trends would decide that

    def features(values: Floats) -> Floats:
        curves = forms(values)
        if by_ranks:
            curves[[0, 1]] = curves[[1, 0]]
        return np.vstack([curves, curves[0] * columns[1:]])

    ends = [np.full(len(treatment), cause.as_numbers(value)) for [value] in contrast.values]
    every = np.ones(len(treatment), bool)
    effect, error, df_resid = _average_effect(
        rows, contrast, columns, features, treatment, ends, outcome, every, every
    )
    robustness = robustness_of(rows, covariates, own[0], outcome, effect, error, df_resid)
    return Estimate(effect, error, adjusted, robustness, unexplained=unexplained)


def _confounders(
    rows: Table, contrast: Contrast, candidates: Sequence[int], treatment: Floats, outcome: Floats
) -> tuple[Covariates, list[int], Floats]:
    """With the variables that are adjusted for, and all their columns."""
    covariates, adjusted = Covariates(rows, candidates), list(candidates)
    straight = covariates.straight
    if len(straight) * _ROWS_PER_COLUMN > rows.effective_rows:  # double selection
        least, most = (
            max(math.log(len(straight)), 2),
            max(rows.effective_rows // _ROWS_PER_COLUMN, 1),
        )
        intercept, picked = straight[:1], []
        for base, response in (
            (intercept, treatment[0]),
            (np.vstack([intercept, treatment]), outcome),
        ):
            picked += select_by_robust_z(
                base, straight, response, rows.mass, rows.counts, least, most
            )
        adjusted = sorted({*covariates.owners[picked].tolist()})
        covariates = Covariates(rows, adjusted)
    columns = [
        covariates.straight,
        covariates.nonlinear_terms(treatment[0]),
        covariates.nonlinear_terms(outcome, besides=treatment),
    ]
    if rows.forced is not None and 0 < rows.forced[contrast.cause].mean() < 1:
        # An experiment may have other cases.
        columns.append(rows.forced[[contrast.cause]].astype(float))
    return covariates, adjusted, np.vstack(columns)


def _average_effect(
    rows: Table,
    contrast: Contrast,
    columns: Floats,
    features: Callable[[Floats], Floats],
    treatment: Floats,
    ends: Sequence[Floats],
    outcome: Floats,
    used: Codes,
    among: Codes,
) -> tuple[float, float, int]:
    """The mean effect `among` some rows, its standard error, and the degrees of freedom.

    The first of the treatment's `features` always counts. The others, by which its effect curves or
    differs between cases, count where the rows that are `used` show them. The fit then predicts
    each row at both `ends` (the g-formula).
    """
    cause, target, both = contrast.cause, contrast.target, np.array([treatment, outcome])
    nuisance = nuisance_terms(rows, cause, target, contrast.origins, both, columns[1:])
    used = used & nuisance.usable
    if used.sum() <= _LEAST_ROWS and rows.structure.subjects is not None:
        raise InputError(f"{used.sum()} rows are too few to tell this effect.")
    part = rows.recounted(rows.counts * used)
    mass, counts = part.mass, part.counts
    raw_own, raw_columns = (
        features(treatment)[:, used],
        np.vstack([columns, nuisance.columns])[:, used],
    )
    own, columns, outcome = raw_own, raw_columns, outcome[used]
    if nuisance.fixed_effects:
        own, columns = without_fixed_effects(part, own), without_fixed_effects(part, columns)
        [outcome] = without_fixed_effects(part, outcome[None])
        columns[columns.std(axis=1) <= 1e-9] = 0  # a time-invariant one, of which rounding is left
    if part.structure.subjects is not None:
        unexplained = LeastSquares(columns, mass, counts).residuals(own[0]).var()
        if unexplained <= _DETERMINED * raw_own[0].var():
            raise InputError(
                f"{rows.names[cause]!r} follows exactly from the subject and the step."
            )

    least, most = 3 + 1.5 * math.log(len(own)), part.effective_rows // _ROWS_PER_MODIFIER
    base = np.vstack([columns, own[0]])
    more = select_by_robust_z(base, own[1:], outcome, mass, counts, least, most)
    kept = [0, *(place + 1 for place in more)]
    design = regressors = np.vstack([own[kept], columns])
    if nuisance.fixed_effects and part.lags:  # two-stage least squares
        assert part.structure.subjects is not None
        instruments = predetermined_instruments(
            np.vstack([raw_own[kept], raw_columns]), part.structure.subjects
        )
        regressors = design - LeastSquares(instruments, mass, counts).residuals(design)
    fit = LeastSquares(regressors, mass, counts)
    if fit.df_resid < _LEAST_ROWS:
        raise InputError(f"{part.row_count:,} rows are too few to tell this effect.")

    changes = (features(ends[1]) - features(ends[0]))[kept]
    shares = rows.mass * among / (rows.mass * among).sum()
    slopes = fit.coefficients(outcome)
    effects = slopes[: len(kept)] @ changes
    effect = effects @ shares

    # The slopes are uncertain, and so is the mix of cases that their effects are averaged over.
    # With instruments, the residuals that count are those of the design, not of its first stage.
    loo_residuals = fit.loo_residuals(outcome + slopes @ (regressors - design))
    influence = fit.influence(np.append(changes @ shares, np.zeros(len(columns))), loo_residuals)
    variance = variance_of_sum(influence, counts, part.clusters)
    variance += variance_of_sum(
        (effects - effect) * shares / rows.counts, rows.counts, rows.clusters
    )
    units = fit.df_resid if part.clusters is None else max(int(part.clusters.max()), 1)
    return float(effect), math.sqrt(variance * (1 + 2 / units)), fit.df_resid  # nearly Student's t


def _bounds(
    mass: Floats, outcome: Floats, arms: Sequence[Codes], state_values: Floats | None
) -> tuple[float, float]:
    """Manski's (1990): what was not seen of a row may be anything that the target can be."""
    ends = (
        np.quantile(outcome, _UNSEEN_MEANS)
        if state_values is None
        else np.sort(state_values)[[0, -1]]
    )
    before, after = (np.where(arm, outcome, ends[:, None]) @ mass / mass.sum() for arm in arms)
    return float(after[0] - before[1]), float(after[1] - before[0])
