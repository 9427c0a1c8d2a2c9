"""Take out of the columns what makes one row like another, so that a score can count each row.

Every column gets the same treatment, and that is linear. So whatever holds between the columns in
each row still holds afterwards.
"""

from typing import NamedTuple

import numpy as np
import scipy

from islands.stats.panels import earlier_rows, less_means, means_by
from islands.tables.columns import Codes, Floats

_MOST_TAPS, _STEPS_PER_TAP, _MOST_CELLS = 8, 30, 2_000_000
_CHANCE, _LEAST_SHARE = 0.002, 0.03  # of a false alarm, and of a variance
_LEAST_PROGRESS = 0.85  # the most that a correction may be of the one before
_SWEEPS, _MOST_PASSES, _FURTHEST, _ROWS_PER_SLOPE = 8, 40, 200, 3


class Whitened(NamedTuple):
    within: Floats  # [columns, rows]
    between: Floats | None = None  # likewise: the levels of the subjects, if those were taken out
    doubts: Floats | None = None  # as in `Unbiased`, if that was done with lags


def subjects_differ(columns: Floats, subjects: Codes) -> bool:
    """In any of the columns, where enough subjects have several rows to compare those."""
    groups = len(np.unique(subjects))
    if groups < 2 or 3 * (freedom := len(subjects) - groups) < len(subjects) or not len(columns):
        return False
    within = (less_means(columns, subjects) ** 2).sum(axis=1) / freedom
    between = means_by(columns, subjects).var(axis=1) * len(subjects) / (groups - 1)
    beyond = scipy.special.fdtrc(groups - 1, freedom, between / within.clip(1e-12)) * len(columns)
    return bool(((beyond < _CHANCE) & (within < (1 - _LEAST_SHARE) * columns.var(axis=1))).any())


def without(columns: Floats, rhythms: Floats, groups: Codes) -> Floats:
    """Less the means of the groups, and all that the rhythms explain."""
    columns = less_means(columns, groups)
    if len(rhythms):
        basis = scipy.linalg.orth(less_means(rhythms, groups).T, 1e-9)
        columns -= columns @ basis @ basis.T
    return columns * (columns.std(axis=1, keepdims=True) > 1e-7)


def filtered(columns: Floats, subjects: Codes) -> Floats:
    """Less the one sum of earlier rows that predicts all the columns best."""
    taps = min(max(len(subjects) // (subjects[-1] + 1) // _STEPS_PER_TAP, 1), _MOST_TAPS)
    window = earlier_rows(subjects, np.arange(len(subjects)), taps)
    whole = (window >= 0).all(axis=0)
    some = window[:, whole][:, : max(_MOST_CELLS // len(columns) // taps, 200)]
    products = (values := columns[:, some]) @ values.swapaxes(1, 2)
    weights = np.eye(taps + 1)[0]
    for _ in range(10):  # each column counts by what is left of it, as in their joint likelihood
        pooled = np.tensordot(1 / (products @ weights @ weights).clip(1e-6), products, 1)
        weights[1:] = -np.linalg.lstsq(pooled[1:, 1:], pooled[1:, 0])[0].round(3)
    return np.asarray(
        sum(w * columns[:, at] for w, at in zip(weights, window, strict=True)) * whole
    )


def drawn_into(columns: Floats, gaps: Codes) -> Floats:
    """With seeded draws for the gaps, each from a regression on the rest of its row."""
    random, columns = np.random.RandomState(0), np.where(gaps, 0, columns)
    count, rows = columns.shape
    for _ in range(_SWEEPS if gaps.any() else 0):
        products = columns @ columns.T / rows
        ridge = np.diag(products) * (count / rows) ** 2 + 1e-12
        precision = np.linalg.inv(products + np.diag(ridge))
        for column in np.flatnonzero(gaps.any(axis=1) & columns.any(axis=1)):
            own, at = precision[column, column], gaps[column]
            noise = random.standard_normal(at.sum()) / np.sqrt(own)
            columns[column, at] += noise - precision[column] @ columns[:, at] / own
    return columns


class Unbiased(NamedTuple):
    present: Floats  # with the slopes that its columns would have in long series
    slopes: Floats
    doubts: Floats  # [columns]: how many times less sure each one's slopes are for it


def own_levels_out(present: Floats, past: Floats, subjects: Codes, steps: Codes) -> Unbiased:
    """All columns come less their subjects' means, and `past` has one lag after another.

    A mean holds the noise of later steps, which biases every slope on the past (Nickell 1981). The
    slopes themselves say by how much, so the two are worked out in turn (Breitung, Kripfganz and
    Hayakawa 2022). A series that hardly forgets may never settle, and stops where it comes closest.
    """
    count, freedom = len(present), len(subjects) - len(np.unique(subjects))
    if _ROWS_PER_SLOPE * len(past) > freedom:
        return Unbiased(present, np.zeros((count, len(past))), np.ones(count))
    inverse = np.linalg.pinv(past @ past.T, 1e-9, hermitian=True)
    plain = slopes = present @ past.T @ inverse
    window = earlier_rows(subjects, steps, min(int(np.ptp(steps)), _FURTHEST))
    pairs = np.trim_zeros((window[1:] >= 0) @ (1 / np.bincount(subjects)[subjects]), "b")
    moves, moving = [np.full(count, np.inf)], np.ones(count, bool)
    while moving.any() and len(moves) <= _MOST_PASSES:
        left = present - slopes @ past
        noise = left @ left.T / freedom
        response, total = np.eye(len(past), count) @ noise, np.zeros((len(past), count))
        for weight in pairs:
            total += weight * response
            response = np.vstack([slopes @ response, response[:-count]])
            if not 1e-6 < np.linalg.norm(response) / np.linalg.norm(noise) < 3:
                break
        move = plain + total.T @ inverse - slopes
        moves.append(np.linalg.norm(move @ past, axis=1) / np.sqrt(freedom))
        moving &= (moves[-1] < _LEAST_PROGRESS * moves[-2]) & (moves[-1] > 1e-4)
        slopes = slopes + move * moving[:, None]
    shift = (slopes - plain) @ past
    doubts = np.linalg.norm(shift, axis=1) / np.sqrt(freedom) / moves[1].clip(1e-4)
    return Unbiased(present + shift, slopes, doubts.clip(1) ** 2)
