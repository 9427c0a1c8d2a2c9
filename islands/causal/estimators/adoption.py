"""The effect on the treated of a policy that subjects adopt, perhaps at different times.

A cohort is the subjects that adopt at one step. At each step, its change from its own earlier mean
is compared with that of the subjects who have not yet adopted (Lee and Wooldridge 2023). So no
treated subject is ever a control, and the effect may differ by cohort and by time.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from islands.causal.covariates import Covariates
from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.errors import InputError, counted, listed
from islands.stats.arrays import TINY
from islands.stats.intervals import Interval, t_interval
from islands.stats.least_squares import LeastSquares
from islands.stats.panels import first_switches, two_way_effects
from islands.tables import Codes, Floats

_FEW = 4  # subjects. So few say too little of their own noise, which is taken to be the others'
_FURTHEST = 24  # steps from adoption that get an effect of their own
_SURE_TREND = 0.95  # the level at which a trend before adoption speaks against the design


class _Cohort(NamedTuple):
    """All is [subjects, steps], unless it says otherwise."""

    since: Codes  # [steps]: since adoption
    sizes: Floats  # [steps]: the cohort's mass, where it has controls
    baseline: Floats  # each step's share in a subject's earlier mean
    shares: Floats  # each subject's share in its group's mean, which is negative for a control
    is_noise_seen: Codes  # whether its group is large enough to show that
    changes: Floats
    residuals: Floats  # from the group's mean, scaled as in HC2


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, level = estimand.rows, estimand.question.level
    assert rows.structure.subjects is not None
    assert rows.structure.steps is not None
    subjects = np.unique(rows.structure.subjects, return_inverse=True)[1]
    distinct, steps = np.unique(rows.structure.steps, return_inverse=True)
    switches = first_switches(estimand.treatment, subjects, steps)
    assert switches is not None
    starts, adopted = switches
    is_treated = steps >= starts[subjects]
    net = _net_outcome(estimand, candidates, outcome.values, subjects, steps, ~is_treated)
    weights, units = rows.mass, "subject"
    if estimand.groups is not None:  # a subject that was never untreated has no level to take off
        weights, units = weights * (np.bincount(subjects, ~is_treated) > 0)[subjects], "group"
        subjects, starts = estimand.groups, np.full(estimand.groups.max() + 1, len(distinct))
        np.minimum.at(starts, subjects[is_treated], steps[is_treated])
    values, mass = np.zeros((2, len(starts), len(distinct)))
    np.add.at(mass, (subjects, steps), weights)  # a group may have several cases at a step
    np.add.at(values, (subjects, steps), net * weights / mass[subjects, steps].clip(TINY))
    cohorts = list(_cohorts(values, mass, starts, distinct))
    since, sizes = np.array([c.since for c in cohorts]), np.array([c.sizes for c in cohorts])
    sign = 1 if adopted else -1

    def mean_over(cells: Codes) -> Interval:
        return _weighted_sum(cohorts, sign * sizes * cells / (sizes * cells).sum(), level)

    is_wanted = (since >= 0) & (since < (estimand.horizon or np.inf))
    if not (sizes * is_wanted).any():
        raise InputError("No subject that has adopted can be compared with one that has not.")
    effect, figures, notes = mean_over(is_wanted), {}, [_PARALLEL]
    fixed = [rows.names[each] for each in candidates if rows.variables[each].role == "fixed"]
    if fixed and estimand.adjustment.is_stated:
        notes.append(f"A subject's own level already stands for {listed(fixed)}.")
    times = np.unique(since[(sizes > 0) & (abs(since) <= _FURTHEST)]).tolist()
    earlier, is_doubtful = sizes * (since < 0), False
    totals = earlier.sum(axis=1, keepdims=True).clip(TINY)
    centred = since - (earlier * since).sum(axis=1, keepdims=True) / totals
    if (spread := (earlier * centred**2).sum()) > 1e-9:
        slopes = earlier * centred / spread
        figures["trend_before"] = _weighted_sum(cohorts, sign * slopes, level)
        _, low, high = _weighted_sum(cohorts, slopes, _SURE_TREND)
        is_doubtful = low > 0 or high < 0
        notes += [_NOT_PARALLEL] if is_doubtful else []

    is_compared = np.zeros_like(mass, bool)
    for cohort, wanted in zip(cohorts, is_wanted, strict=True):
        is_compared |= (cohort.shares > 0) & wanted
    counts = is_compared[subjects, steps]
    treated_mean = float(np.average(outcome.values[counts], weights=rows.mass[counts]))
    return Estimate(
        effect,
        treated_mean - effect.effect if adopted else treated_mean,
        [each for each in candidates if rows.variables[each].role != "fixed"],
        "a difference in differences against those that had not yet done so",
        whom=f"in the {counted(int(is_compared.any(axis=1).sum()), units)} that changed",
        when=f"over up to {counted(int(since[is_wanted & (sizes > 0)].max()) + 1, 'step')} since",
        figures=figures,
        by_time={time: mean_over(since == time) for time in times},
        notes=notes,
        is_doubtful=is_doubtful,
    )


_PARALLEL = "This assumes that, without the change, all subjects would have moved in parallel."
_NOT_PARALLEL = (
    "Those that changed were already moving away from the others before they did, so the effect "
    "may be that trend going on."
)


def _net_outcome(
    estimand: Estimand,
    candidates: Sequence[int],
    outcome: Floats,
    subjects: Codes,
    steps: Codes,
    untreated: Codes,
) -> Floats:
    """Less what the subject, the step and the covariates say of it in the untreated rows."""
    rows = estimand.rows
    columns = np.vstack([outcome, Covariates(rows, candidates).straight[1:]])
    left = columns - np.add(*two_way_effects(columns, subjects, steps, untreated))
    covariates = left[1:][left[1:, untreated].std(axis=1) > 1e-6]
    if not len(covariates):
        return left[0]
    fit = LeastSquares(covariates[:, untreated], rows.mass[untreated], rows.counts[untreated])
    return left[0] - fit.coefficients(left[0, untreated]) @ covariates


def _cohorts(values: Floats, mass: Floats, starts: Codes, times: Codes) -> Iterator[_Cohort]:
    steps = np.arange(len(times))
    for start in np.unique(starts[(starts > 0) & (starts < len(times))]):
        baseline = (mass > 0) * (steps < start) * 1.0
        baseline /= baseline.sum(axis=1, keepdims=True).clip(1)
        changes = values - (values * baseline).sum(axis=1, keepdims=True)
        seen = mass * baseline.any(axis=1, keepdims=True)
        own = seen * (starts == start)[:, None]
        controls = seen * (starts[:, None] > np.maximum(steps, start))
        usable = own.any(axis=0) & controls.any(axis=0)
        shares, residuals = np.zeros((2, *mass.shape))
        is_noise_seen = np.zeros(mass.shape, bool)
        for sign, group, other in (1, own, controls), (-1, controls, own):
            share = group * usable / group.sum(axis=0).clip(TINY)
            members, others = np.count_nonzero([share, other], axis=1)
            shown = (share > 0) & (members > 1) & ((members > _FEW) | (members >= others))
            left = changes - (share * changes).sum(axis=0)
            residuals += left * shown / np.sqrt(np.where(shown, 1 - share, 1))
            shares += sign * share
            is_noise_seen |= shown
        since, sizes = times - times[start], own.sum(axis=0) * usable
        yield _Cohort(since, sizes, baseline, shares, is_noise_seen, changes, residuals)


def _weighted_sum(cohorts: Sequence[_Cohort], weights: Floats, level: float) -> Interval:
    """Of the [cohorts, steps] differences. Each subject varies as one."""
    value, scores = 0.0, np.zeros(len(cohorts[0].shares))
    on_all, on_seen = np.zeros((2, *cohorts[0].shares.shape))  # the weights of the outcomes
    for cohort, own in zip(cohorts, weights, strict=True):
        shares = cohort.shares * own
        value += float((shares * cohort.changes).sum())
        scores += (shares * cohort.residuals).sum(axis=1)
        for total, part in (on_all, shares), (on_seen, shares * cohort.is_noise_seen):
            total += part - cohort.baseline * part.sum(axis=1, keepdims=True)
    loads = (on_seen**2).sum(axis=1)
    if loads.sum() <= 1e-12 * (on_all**2).sum():
        return (
            Interval(value, value, value) if abs(value) < 1e-9 else Interval(value, -np.inf, np.inf)
        )
    variance = scores @ scores * (on_all**2).sum() / loads.sum()
    return t_interval(value, variance, loads.sum() ** 2 / (loads @ loads) - 1, level)
