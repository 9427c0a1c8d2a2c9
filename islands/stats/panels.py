"""Panel data: fixed effects, lags and autocorrelation.

Wherever a function takes `subjects`, the rows are in order of subject, and then of step.
"""

from typing import NamedTuple

import numpy as np
import scipy

from islands.stats.arrays import Codes, Floats
from islands.stats.least_squares import partial_out

_ALL_EXPLAINED = 1e-7  # the sd of a standardised column's residuals, if they are only rounding
_MOST_SWEEPS = 500  # of alternating projections. A balanced panel needs one

# For the correction of Nickell's bias.
_ROWS_PER_SLOPE = 3  # with fewer, the slopes are too noisy to say how biased they are
_FURTHEST = 200  # steps for which a shock is followed, which bounds the cost
_MOST_PASSES = 40  # which bounds it too
_LEAST_PROGRESS = 0.85  # a correction over the one before. Above it, the passes do not converge
_SETTLED = 1e-4  # a correction, in standard deviations, that is too small to matter
_DIED_OUT = 1e-6  # the response to a shock, over the shock, from which it adds nothing
_EXPLOSIVE = 3  # the same, from which the slopes are those of no stable series


def group_means(columns: Floats, groups: Codes) -> Floats:
    """[columns, rows]: the mean of each row's group. This is the between transform."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    ranked = columns if (np.diff(places) >= 0).all() else columns[:, places.argsort(kind="stable")]
    return np.asarray(np.add.reduceat(ranked, sizes.cumsum() - sizes, axis=1) / sizes)[:, places]


def within_transform(columns: Floats, groups: Codes) -> Floats:
    """Less the groups' means. A regression on these is one with a fixed effect for each group."""
    return columns - group_means(columns, groups)


def is_constant_within(values: Floats, groups: Codes) -> bool:
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return bool((values == values[firsts][places]).all())


def two_way_effects(
    columns: Floats, subjects: Codes, steps: Codes, used: Codes
) -> tuple[Floats, Floats]:
    """[columns, rows] each: the fixed effect of a row's subject, and that of its step.

    They are fitted to the rows that are `used`, by alternating projections. Both count from 0.
    """
    effects = np.zeros((2, *columns.shape))
    for _ in range(_MOST_SWEEPS):
        before = effects[1].copy()
        for own, groups in enumerate((subjects, steps)):
            sums = [np.bincount(groups, used * left) for left in columns - effects[1 - own]]
            effects[own] = (sums / np.bincount(groups, used).clip(1))[:, groups]
        if (abs(effects[1] - before).max(axis=1) <= 1e-10 * columns.std(axis=1)).all():
            break
    return effects[0], effects[1]


def first_switches(treatment: Floats, subjects: Codes, steps: Codes) -> tuple[Codes, bool] | None:
    """If a treatment of 0 and 1 only ever changes one way: the step at which each subject first has
    the later value, or one past the last; and whether that value is 1. Subjects count from 0.
    """
    moves = {*np.diff(treatment)[np.diff(subjects) == 0].tolist()} - {0}
    if len(moves) != 1:
        return None
    rises = moves == {1}
    starts, has_it = np.full(subjects[-1] + 1, steps.max() + 1), treatment == rises
    np.minimum.at(starts, subjects[has_it], steps[has_it])
    starts[subjects[has_it & (np.diff(subjects, prepend=-1) > 0)]] = steps.min()  # always had it
    return starts, rises


def partial_out_fixed_effects(
    columns: Floats, groups: Codes | None, nuisance: Floats | None = None
) -> Floats:
    """The residuals of standardised columns, given fixed effects and any `nuisance` columns.

    Without `groups` there is one intercept. A column that is explained in full becomes exactly 0.
    """
    if groups is None:
        groups = np.zeros(columns.shape[1], np.int64)
    residuals = within_transform(columns, groups)
    if nuisance is not None and len(nuisance):
        residuals = partial_out(residuals, within_transform(nuisance, groups))
    return np.asarray(residuals * (residuals.std(axis=1, keepdims=True) > _ALL_EXPLAINED))


def fixed_effects_test(columns: Floats, groups: Codes) -> tuple[Floats, Floats]:
    """For each column, the p-value of the F test that all groups have one mean (one-way ANOVA),
    and the variance within the groups.
    """
    count = len(np.unique(groups))
    df_resid = len(groups) - count
    within = (within_transform(columns, groups) ** 2).sum(axis=1) / df_resid
    between = group_means(columns, groups).var(axis=1) * len(groups) / (count - 1)
    return scipy.special.fdtrc(count - 1, df_resid, between / within.clip(1e-12)), within


class BiasCorrected(NamedTuple):
    present: Floats  # with the slopes that its columns would have in long series
    slopes: Floats
    variance_inflation: Floats  # [columns]: how many times more each one's slopes vary for it


def correct_nickell_bias(
    present: Floats, past: Floats, subjects: Codes, steps: Codes
) -> BiasCorrected:
    """All columns come within-transformed, and `past` has one lag after another.

    A mean holds the noise of later steps, which biases every slope on the past (Nickell 1981). The
    slopes themselves say by how much, so the two are worked out in turn (Breitung, Kripfganz and
    Hayakawa 2022). A series that hardly forgets may never settle, and stops where it comes closest.
    """
    count, df_resid = len(present), len(subjects) - len(np.unique(subjects))
    if _ROWS_PER_SLOPE * len(past) > df_resid:
        return BiasCorrected(present, np.zeros((count, len(past))), np.ones(count))
    # Not rescaled as in `LeastSquares`: a lag that hardly varies within subjects gets no slope.
    inverse = np.linalg.pinv(past @ past.T, 1e-9, hermitian=True)
    biased = slopes = present @ past.T @ inverse
    window = lagged_rows(subjects, steps, min(int(np.ptp(steps)), _FURTHEST))
    pairs = np.trim_zeros((window[1:] >= 0) @ (1 / np.bincount(subjects)[subjects]), "b")
    moves, moving = [np.full(count, np.inf)], np.ones(count, bool)
    while moving.any() and len(moves) <= _MOST_PASSES:
        residuals = present - slopes @ past
        noise = residuals @ residuals.T / df_resid
        response, total = np.eye(len(past), count) @ noise, np.zeros((len(past), count))
        for weight in pairs:
            total += weight * response
            response = np.vstack([slopes @ response, response[:-count]])
            if not _DIED_OUT < np.linalg.norm(response) / np.linalg.norm(noise) < _EXPLOSIVE:
                break
        move = biased + total.T @ inverse - slopes
        moves.append(np.linalg.norm(move @ past, axis=1) / np.sqrt(df_resid))
        moving &= (moves[-1] < _LEAST_PROGRESS * moves[-2]) & (moves[-1] > _SETTLED)
        slopes = slopes + move * moving[:, None]
    shift = (slopes - biased) @ past
    gain = np.linalg.norm(shift, axis=1) / np.sqrt(df_resid) / moves[1].clip(_SETTLED)
    return BiasCorrected(present + shift, slopes, gain.clip(1) ** 2)


def autocorrelations(columns: Floats, subjects: Codes, lag: int) -> tuple[Floats, int]:
    """Of standardised columns, and the number of pairs of a subject's rows that they rest on."""
    same = subjects[lag:] == subjects[:-lag]
    sums = np.einsum("cr,cr,r->c", columns[:, lag:], columns[:, :-lag], same)
    return sums / max(same.sum(), 1), int(same.sum())


def interpolated(columns: Floats, subjects: Codes) -> Floats:
    """With each gap on the line between its subject's nearest values, or else 0."""
    columns = columns.copy()
    # Subjects lie far apart, so that another subject's value has all but no weight.
    places = np.arange(len(subjects)) + 1e6 * subjects
    for index in np.flatnonzero(np.isnan(columns).any(axis=1)):
        seen = ~np.isnan(columns[index])
        line = np.interp(places, places[seen], columns[index, seen]) if seen.any() else 0.0
        columns[index] = line * np.isin(subjects, subjects[seen])
    return columns


def lagged_rows(subjects: Codes, steps: Codes, lags: int) -> Codes:
    """[lags + 1, rows]: the row that lies so many steps before each, or -1."""
    keys = steps - steps.min() + subjects * (np.ptp(steps) + lags + 1)
    wanted = keys - np.arange(lags + 1)[:, None]
    places = np.searchsorted(keys, wanted)
    return np.where(keys[places] == wanted, places, -1)


def complete_lagged_rows(subjects: Codes, steps: Codes, lags: int) -> Codes:
    """The same, for only the rows that have all their lags."""
    window = lagged_rows(subjects, steps, lags)
    return window[:, (window >= 0).all(axis=0)]


def earlier_sums(columns: Floats, subjects: Codes) -> Floats:
    """[columns, rows]: over the earlier rows of each row's subject."""
    sums = np.pad(columns, ((0, 0), (1, 0))).cumsum(axis=1)
    return np.asarray(sums[:, :-1] - sums[:, np.searchsorted(subjects, subjects)])


def earlier_means(columns: Floats, subjects: Codes) -> tuple[Floats, Codes]:
    """Likewise, with how many those rows are. A first row has a mean of 0."""
    counts = np.arange(len(subjects)) - np.searchsorted(subjects, subjects)
    return earlier_sums(columns, subjects) / counts.clip(1), counts
