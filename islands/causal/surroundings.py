"""What a study of rows that depend on each other allows for, besides the rest of each row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from islands.preparation.columns import columns_of
from islands.preparation.rows.alike import rhythm_columns
from islands.preparation.rows.rhythms import find_rhythms
from islands.stats.panels import earlier_means, earlier_rows, less_means, standardised
from islands.tables import Codes, Floats, Table

_STEPS_PER_LAG, _MOST_LAGS = 50, 3


class Surroundings(NamedTuple):
    columns: Floats  # trends, seasons and earlier rows
    usable: Codes  # the rows that have those
    within: bool  # whether only a subject's own rows are compared


def surroundings(
    rows: Table, cause: int, target: int, origins: Sequence[int], own: Floats, adjusted: Floats
) -> Surroundings:
    """`origins` are as in `Contrast`, and `own` holds the cause and the target."""
    within = rows.levelled and "fixed" not in (rows.variables[end].role for end in (cause, target))
    subjects, steps, count = rows.subjects, rows.steps, len(rows.counts)
    rhythms = np.empty((0, count))
    if subjects is None or (steps is None and subjects.any()):
        return Surroundings(rhythms, np.ones(count, bool), within)
    if steps is not None:  # without a time, only the rows before are allowed for
        found = find_rhythms(standardised(own), subjects, steps)
        rhythms = rhythm_columns(found.clock, found.shared, steps)
    if (
        rows.lags and steps is not None
    ):  # what drove a lag may lie further back than its row reaches
        lag = rows.variables[cause].lag
        far = [each for each in origins if rows.variables[each].lag + lag > rows.lags]
        values = np.nan_to_num(np.vstack([own[:0], *(columns_of(rows, each) for each in far)]))
        window = earlier_rows(subjects, steps, lag if far else 0)[-1:]
    else:
        lags = min(count // len(np.unique(subjects)) // _STEPS_PER_LAG + 1, _MOST_LAGS)
        values = np.vstack([own, adjusted[: count // _STEPS_PER_LAG]])
        window = earlier_rows(subjects, np.arange(count), lags)[1:]
    columns = np.vstack([rhythms, *(values[:, at] for at in window)])
    return Surroundings(standardised(columns), window.min(axis=0) >= 0, within)


def within_subjects(rows: Table, values: Floats) -> Floats:
    """Less each subject's level. With lags, that is the mean of its later rows alone, so that the
    noise of earlier steps stays out of it (Arellano and Bover 1995).
    """
    assert rows.subjects is not None
    if not rows.lags:
        return less_means(values, rows.subjects)
    means, counts = earlier_means(values[:, ::-1], -rows.subjects[::-1])
    return (values - means[:, ::-1]) * np.sqrt(counts / (counts + 1))[::-1]


def instruments(rows: Table, columns: Floats) -> Floats:
    """What is known of the columns at each step, and so cannot follow from later noise."""
    assert rows.subjects is not None
    means, counts = earlier_means(columns, rows.subjects)
    has_later = np.diff(rows.subjects, append=-1) == 0
    return np.vstack([columns, (columns - means) * (counts > 0)]) * has_later
