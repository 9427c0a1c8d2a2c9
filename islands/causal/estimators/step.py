"""The effect of one lasting change in one series: an interrupted time series.

The trend and the season before the change are carried on, and the steps after it are compared with
that. A few subjects make one series: the mean of those that change, less that of any others.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from islands.causal.covariates import Covariates
from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.errors import InputError, counted
from islands.preparation.rows.trend_and_season import find_trend_and_season
from islands.stats.arrays import standardised
from islands.stats.curves import harmonics
from islands.stats.intervals import scaled, t_interval
from islands.stats.least_squares import partial_out
from islands.stats.panels import first_switches, two_way_effects
from islands.stats.serial import averaged_over_noise
from islands.tables import Codes, Floats

_STRAIGHT = 50  # the prior odds against a curve, which take a z of 2.8 to even
_LEAST_BEFORE = 4  # steps, to have a trend and its noise


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, level = estimand.rows, estimand.question.level
    assert rows.structure.subjects is not None
    assert rows.structure.steps is not None
    subjects = np.unique(rows.structure.subjects, return_inverse=True)[1]
    switches = first_switches(estimand.treatment, subjects, rows.structure.steps)
    assert switches is not None
    starts, adopted = switches
    start = starts[starts > rows.structure.steps.min()].min()
    changes = starts[subjects] == start
    columns = np.vstack([outcome.values, Covariates(rows, candidates).straight[1:]])
    steps, series = _one_series(columns, subjects, rows.structure.steps, changes)
    since = steps - start
    after = 1.0 * (since >= 0)
    if (since < 0).sum() < _LEAST_BEFORE or len(steps) < len(columns) + 2 * _LEAST_BEFORE:
        raise InputError(
            f"{(since < 0).sum()} steps before the change are too few to show a trend."
        )

    lines = np.array([after, after * since, np.ones(len(steps)), since])
    left = standardised(partial_out(series[:1], lines))
    periods = find_trend_and_season(left, np.zeros(len(steps), int), steps).clock.periods
    waves = [wave for wave in harmonics(steps, periods) if wave.std() > 1e-6]
    design = np.vstack([lines, *waves, series[1:]])
    is_wanted = (since >= 0) & (since < (estimand.horizon or np.inf))
    combinations = np.zeros((3, len(design)))
    combinations[:2, 0], combinations[0, 1], combinations[2, 3] = 1, since[is_wanted].mean(), 1
    values, variances, df = _straight_or_curved(design, series[0], since, combinations)
    effect, jump, trend = (
        t_interval(*each, df, level) for each in zip(values, variances, strict=True)
    )

    treated = changes & np.isin(rows.structure.steps, steps[is_wanted])
    treated_mean, sign = float(outcome.values[treated].mean()), 1 if adopted else -1
    return Estimate(
        scaled(effect, sign),
        treated_mean - effect.effect if adopted else treated_mean,
        [each for each in candidates if rows.variables[each].role != "fixed"],
        "an interrupted time series whose noise may wander",
        whom="in the series that changed",
        when=f"over the {counted(int(is_wanted.sum()), 'step')} since",
        figures={"same_step": scaled(jump, sign), "trend_before": trend},
        notes=[
            "This assumes that the trend before the change would have gone on, and that nothing "
            "else changed at that time."
        ],
    )


def _straight_or_curved(
    design: Floats, series: Floats, since: Codes, combinations: Floats
) -> tuple[Floats, Floats, int]:
    """A trend that curves would pass for an effect, so it counts as far as the rows show one."""
    straight, straight_variances, _ = averaged_over_noise(design, series, since, combinations)
    design = np.vstack([design, (since / np.ptp(since)) ** 2])
    combinations = scipy.linalg.block_diag(combinations, 1)
    curved, variances, df = averaged_over_noise(design, series, since, combinations)
    share = scipy.special.expit(curved[-1] ** 2 / variances[-1] / 2 - np.log(_STRAIGHT))
    apart = curved[:-1] - straight
    mixed = (1 - share) * (straight_variances + share * apart**2) + share * variances[:-1]
    return straight + share * apart, mixed, df


def _one_series(
    columns: Floats, subjects: Codes, steps: Codes, changes: Codes
) -> tuple[Codes, Floats]:
    """The steps that both groups have, and each column's difference between them there."""
    groups = [changes] if changes.all() else [changes, ~changes]
    distinct, firsts, places = np.unique(steps, return_index=True, return_inverse=True)
    series, is_seen = np.zeros((len(columns), len(distinct))), np.ones(len(distinct), bool)
    for sign, group in zip((1, -1), groups, strict=False):
        of_steps = two_way_effects(columns, subjects, places, group)[1]
        series += sign * of_steps[:, firsts]
        is_seen &= np.bincount(places, group) > 0
    return distinct[is_seen], series[:, is_seen]
