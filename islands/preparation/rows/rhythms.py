"""The trends and seasons of series: what the step says of each, beyond what its own past does."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from islands.stats.panels import earlier_rows, less_means
from islands.tables.clock import HINGES, Clock
from islands.tables.columns import Codes, Floats

_TRENDS = [0], [0, 4], [0, 2, 4, 6], [*range(HINGES + 1)]  # each is a list of rhythms
_OWN_LAGS, _LEAST_CYCLES, _MOST_WAVES, _MOST_STEPS = 3, 2.5, 16, 1 << 20
_PERSISTENT = 0.8  # a sum of slopes on its own past. Such a series wanders as if it had a trend
_OFF_PEAK = 1.3  # how much higher a peak may be between two of a spectrum's frequencies
_HINT = 3  # nats: a trend that is too weak to forecast with, but might still make a false arc


class Rhythms(NamedTuple):
    clock: Clock
    of_column: list[list[int]]
    hinted: bool  # whether any column may have a trend

    @property
    def shared(self) -> list[int]:
        return sorted(set().union(*self.of_column, [0] * self.hinted))


class _Series:
    """Regressions of every column on its own past, and on rhythms that all share."""

    def __init__(self, columns: Floats, subjects: Codes, steps: Codes) -> None:
        lags = min(max(len(steps) // (subjects[-1] + 1) // 6, 1), _OWN_LAGS)
        window = earlier_rows(subjects, steps, lags)
        window = window[:, (window >= 0).all(axis=0)]
        self.steps, self._subjects = steps[window[0]], subjects[window[0]]
        if len(self.steps):
            self._values = np.stack([self._centred(columns[:, at]) for at in window], axis=1)

    def fit(
        self, rhythms: list[Floats], some: slice = slice(None)
    ) -> tuple[Floats, Floats, Floats]:
        """For each column: the log-likelihood, the sum of its slopes, and what is left of it."""
        values = self._values[some]
        if rhythms:
            basis = scipy.linalg.orth(self._centred(np.array(rhythms)).T, 1e-9)
            values = values - values @ basis @ basis.T
        products = values @ values.swapaxes(1, 2) + 1e-9 * np.eye(values.shape[1])
        slopes = np.linalg.solve(products[:, 1:, 1:], products[:, 1:, :1])
        left = values[:, 0] - (slopes * values[:, 1:]).sum(axis=1)
        freedom = len(self.steps) - len(np.unique(self._subjects)) - len(rhythms) / 2
        return -freedom / 2 * np.log((left**2).mean(axis=1) + 1e-9), slopes.sum((1, 2)), left

    def waves(self, *periods: float) -> list[Floats]:
        return [wave(2 * math.pi * self.steps / p) for p in periods for wave in (np.sin, np.cos)]

    def _centred(self, columns: Floats) -> Floats:
        return less_means(columns, self._subjects)


def find_rhythms(columns: Floats, subjects: Codes, steps: Codes) -> Rhythms:
    """The columns have no gaps."""
    series, clock = _Series(columns, subjects, steps), Clock(int(steps.max()))
    if len(series.steps) < 20 or not len(columns) or not np.ptp(series.steps):
        return Rhythms(clock, [[] for _ in columns], False)
    trends = [each for each in _TRENDS if len(each) <= min(clock.last, len(series.steps) / 20)]
    lines = [[clock.rhythm(number, series.steps) for number in each] for each in trends]
    chance, periods = math.log(len(columns)), _periods(series, lines[min(len(lines), 3) - 1])
    waves = series.waves(*periods)
    plain, persistence, _ = series.fit(waves)
    gains = np.array([series.fit(waves + each)[0] - plain for each in lines])
    wanders, sizes = persistence > _PERSISTENT, np.c_[list(map(len, trends))]
    net = gains - chance - np.where(wanders, 6 + 4.5 * sizes, 3 + 1.5 * sizes)
    found = [[*trends[own.argmax()]] if own.max() > 0 else [] for own in net.T]
    whole = series.fit(waves + lines[-1])[0]
    for number, period in enumerate(periods):
        others = series.waves(*(each for each in periods if each != period))
        for column in np.flatnonzero(whole - series.fit(others + lines[-1])[0] > 4 + chance / 2):
            found[column] += [HINGES + 1 + 2 * number, HINGES + 2 + 2 * number]
    return Rhythms(clock._replace(periods=tuple(periods)), found, bool(gains[0].max() > _HINT))


def _periods(series: _Series, trend: list[Floats]) -> list[float]:
    """One at a time, the highest peak in any column's spectrum, while it is beyond chance."""
    steps, periods = series.steps - series.steps.min(), list[float]()
    span = int(steps.max()) + 1
    while 4 * _LEAST_CYCLES < span < _MOST_STEPS and len(periods) < min(_MOST_WAVES, span // 12):
        fit, _, left = series.fit(known := trend + series.waves(*periods))
        sums = np.array([np.bincount(steps, column) for column in left], np.float32)
        power = abs(scipy.fft.rfft(sums, size := 2 * scipy.fft.next_fast_len(span, True))) ** 2
        power[:, : math.ceil(_LEAST_CYCLES * size / span)] = 0
        power /= (left**2).sum(axis=1, keepdims=True) + 1e-9 * len(steps)
        if _OFF_PEAK * power.max() < (least := math.log(len(left) * span) + 7):
            break
        peaks = power.max(axis=1).argsort()[:-4:-1].tolist()
        tried = [_sharpened(series, known, c, int(power[c].argmax()) / size, span) for c in peaks]
        gain, period = max((own - fit[c], p) for (own, p), c in zip(tried, peaks, strict=True))
        if gain < least or period in periods:
            break
        periods.append(period)
    return periods


def _sharpened(
    series: _Series, known: list[Floats], column: int, frequency: float, span: int
) -> tuple[float, float]:
    """The best fit near a frequency, and its period. That is whole, if a whole one does as well."""

    def fit(period: float) -> float:
        return float(series.fit(known + series.waves(period), slice(column, column + 1))[0][0])

    ends = max(frequency - 0.5 / span, 1 / span), min(frequency + 0.5 / span, 0.5)
    close = {"xatol": 1e-3 / span}
    best = scipy.optimize.minimize_scalar(lambda f: -fit(1 / f), bounds=ends, options=close)
    exact, whole = float(f"{1 / best.x:.7g}"), float(round(1 / best.x))
    return max((fit(whole) + 3, whole), (fit(exact), exact))
