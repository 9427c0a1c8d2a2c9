"""The trends and seasons of series: what the step says of each, beyond what its own past does."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from islands.stats.arrays import NO_VARIANCE, TINY, Codes, Floats, indicators, standardised
from islands.stats.curves import harmonics
from islands.stats.least_squares import fit_each, partial_out
from islands.stats.panels import complete_lagged_rows, within_transform
from islands.tables.clock import HINGES, Clock

_TRENDS = [0], [0, 4], [0, 2, 4, 6], [*range(HINGES + 1)]  # a clock's terms, with ever more hinges
_OWN_LAGS = 3  # of each series, so that mere autocorrelation is not taken for a trend
_ROWS_PER_TERM = 20  # of a trend. With fewer, it would follow the noise
_STEPS_PER_TERM = 8  # likewise, since one step's shock may be the same for any number of subjects
_LEAST_CYCLES = 2.5  # of a season. A slower wave cannot be told from a trend
_CALENDAR = 4, 5, 7, 12, 24  # quarters, working days, days, months and hours
_BY_CHANCE = 0.003  # how often a table without such a season may be given one
_ONE_WAVE = 0.05  # the p-value of its shorter waves, above which it does without them
_MOST_WAVES = 16  # which bounds the cost
_MOST_STEPS = 1 << 20  # of a spectrum, which bounds its memory
_PERSISTENT = 0.8  # a sum of slopes on its own past. Such a series wanders as if it had a trend
_OFF_PEAK = 1.3  # how much higher a peak may be between two of a spectrum's frequencies
_RIDGE = 1e-9  # for a series that the terms explain in full, whose lags are then 0
_HINT = 3  # nats: a trend that is too weak to forecast with, but might still make a false arc
_ROWS_PER_STEP = 10  # with so many, each step can afford a fixed effect of its own
_MOST_TIME_EFFECTS = 60  # such steps, each of which is a column in every regression


class TrendAndSeason(NamedTuple):
    clock: Clock
    of_column: list[list[int]]  # the clock's terms that each column follows, by their numbers
    hinted: bool  # whether any column may have a trend

    def columns(self, steps: Codes) -> Floats:
        """The terms that any column follows, or time fixed effects if many share a few steps."""
        distinct = np.unique(steps)
        if len(distinct) <= min(len(steps) / _ROWS_PER_STEP, _MOST_TIME_EFFECTS):
            return indicators(steps, distinct)
        return self.terms(steps)

    def terms(self, steps: Codes) -> Floats:
        numbers = {number for own in self.of_column for number in own}
        if self.hinted:
            numbers.add(0)
        terms = [self.clock.rhythm(number, steps) for number in sorted(numbers)]
        return np.reshape(terms, (-1, len(steps)))


class _Series:
    """Regressions of every column on its own past, and on terms of time that all share."""

    def __init__(self, columns: Floats, subjects: Codes, steps: Codes) -> None:
        lags = min(max(len(steps) // (subjects[-1] + 1) // 6, 1), _OWN_LAGS)
        window = complete_lagged_rows(subjects, steps, lags)
        self.steps, self._subjects = steps[window[0]], subjects[window[0]]
        if len(self.steps):
            each_lag = [within_transform(columns[:, at], self._subjects) for at in window]
            self._values = np.stack(each_lag, axis=1)

    def fit(self, terms: list[Floats], some: slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """For each column: the log-likelihood, the sum of its slopes, and its residuals."""
        values = self._values[some]
        if terms:
            values = partial_out(values, within_transform(np.array(terms), self._subjects))
        slopes, residuals = fit_each(values[:, 0], values[:, 1:], _RIDGE)
        df_resid = len(self.steps) - len(np.unique(self._subjects)) - len(terms) / 2
        variances = (residuals**2).mean(axis=1) + NO_VARIANCE
        return -df_resid / 2 * np.log(variances), slopes.sum(axis=1), residuals

    def waves(self, *periods: float) -> list[Floats]:
        return harmonics(self.steps, periods)


def find_trend_and_season(columns: Floats, subjects: Codes, steps: Codes) -> TrendAndSeason:
    """The columns have no gaps."""
    series, clock = _Series(columns, subjects, steps), Clock(int(steps.max()))
    if len(series.steps) < _ROWS_PER_TERM or not len(columns) or not np.ptp(series.steps):
        return TrendAndSeason(clock, [[] for _ in columns], False)
    most_terms = min(max(clock.last / _STEPS_PER_TERM, 1), len(series.steps) / _ROWS_PER_TERM)
    trends = [each for each in _TRENDS if len(each) <= most_terms]
    lines = [[clock.rhythm(number, series.steps) for number in each] for each in trends]
    chance, trend = math.log(len(columns)), lines[min(len(lines), 3) - 1]
    calendar, follows_it = _calendar_season(series, trend)
    periods = _periods(series, trend, calendar)
    waves = series.waves(*periods)
    plain, persistence, _ = series.fit(waves)
    gains = np.array([series.fit(waves + each)[0] - plain for each in lines])
    wanders, sizes = persistence > _PERSISTENT, np.c_[list(map(len, trends))]
    net = gains - chance - np.where(wanders, 6 + 4.5 * sizes, 3 + 1.5 * sizes)
    found = [[*trends[own.argmax()]] if own.max() > 0 else [] for own in net.T]
    whole = series.fit(waves + lines[-1])[0]
    for number, period in enumerate(periods):
        others = series.waves(*(each for each in periods if each != period))
        least = np.where(follows_it & (period in calendar), 1, 4 + chance / 2)
        sine = HINGES + 1 + 2 * number
        for column in np.flatnonzero(whole - series.fit(others + lines[-1])[0] > least):
            found[column] += [sine + 1] if period == 2 else [sine, sine + 1]  # that sine is 0
    return TrendAndSeason(
        clock._replace(periods=tuple(periods)), found, bool(gains[0].max() > _HINT)
    )


def gains_of_logarithms(logs: Floats, subjects: Codes, steps: Codes) -> Floats:
    """For each series that has a season, the nats by which that and its trend and its past fit
    its logarithms better than its values (Box and Cox 1964). The others get 0.
    """
    logs = logs - logs.mean(axis=1, keepdims=True)  # so that the Jacobian is 1
    found = find_trend_and_season(standardised(logs), subjects, steps)
    has_season = np.array([max(own, default=0) > HINGES for own in found.of_column])
    if not has_season.any():
        return np.zeros(len(logs))
    of_logs, of_values = (_Series(each, subjects, steps) for each in (logs, np.exp(logs)))
    terms = list(found.terms(of_logs.steps))
    return np.asarray((of_logs.fit(terms)[0] - of_values.fit(terms)[0]) * has_season)


def _calendar_season(series: _Series, trend: list[Floats]) -> tuple[list[float], Codes]:
    """The periods of the clearest season's waves, and the columns that follow it.

    A series' own past can mimic a slow wave, which then makes no peak in the spectrum of what is
    left. At a period that is known beforehand, less evidence will do.
    """
    plain = series.fit(trend)[0]
    best, periods = np.zeros(len(plain)), list[float]()
    for length in (each for each in _CALENDAR if np.ptp(series.steps) >= _LEAST_CYCLES * each):
        waves = [length / each for each in range(1, length // 2 + 1)]
        first, whole = (series.fit(trend + series.waves(*some))[0] for some in (waves[:1], waves))
        gains = np.maximum([first - plain, whole - plain, whole - first], 0)
        statistics = 2 * gains * (1 - (length + 3) / 2 / len(series.steps))
        *of_season, of_rest = _log_p_values(statistics, np.c_[[2, length - 1, length - 3]])
        logs = np.min(of_season, axis=0)
        if logs.min() < best.min():
            is_one_wave = of_rest.min() > math.log(_ONE_WAVE / len(plain))
            best, periods = logs, waves[:1] if is_one_wave else waves
    follows = best < math.log(_BY_CHANCE / len(plain) / len(_CALENDAR))
    return periods if follows.any() else [], follows


def _log_p_values(statistics: Floats, df: Codes) -> Floats:
    """Of chi-squared ones. Beyond a float's range, they go on falling as the statistic rises."""
    p_values = scipy.special.chdtrc(df, statistics)
    return np.where(p_values > TINY, np.log(p_values.clip(TINY)), math.log(TINY) - statistics + df)


def _periods(series: _Series, trend: list[Floats], known_periods: list[float]) -> list[float]:
    """One at a time, the highest peak in any column's spectrum, while it is beyond chance."""
    steps, periods = series.steps - series.steps.min(), [*known_periods]
    span = int(steps.max()) + 1
    while 4 * _LEAST_CYCLES < span < _MOST_STEPS and len(periods) < min(_MOST_WAVES, span // 12):
        known = trend + series.waves(*periods)
        fit, _, residuals = series.fit(known)
        sums = np.array([np.bincount(steps, column) for column in residuals], np.float32)
        size = 2 * scipy.fft.next_fast_len(span, True)
        power = abs(scipy.fft.rfft(sums, size)) ** 2
        power[:, : math.ceil(_LEAST_CYCLES * size / span)] = 0
        power /= (residuals**2).sum(axis=1, keepdims=True) + NO_VARIANCE * len(steps)
        least = math.log(len(residuals) * span) + 7  # nats, which chance reaches once in 1000
        if _OFF_PEAK * power.max() < least:
            break
        peaks = power.max(axis=1).argsort()[:-4:-1].tolist()
        tried = [
            _refined_period(series, known, c, int(power[c].argmax()) / size, span) for c in peaks
        ]
        gain, period = max((own - fit[c], p) for (own, p), c in zip(tried, peaks, strict=True))
        if gain < least or period in periods:
            break
        periods.append(period)
    return periods


def _refined_period(
    series: _Series, known: list[Floats], column: int, frequency: float, span: int
) -> tuple[float, float]:
    """The best fit near a frequency, and its period. That is whole, if a whole one does as well."""

    def fit(period: float) -> float:
        return float(series.fit(known + series.waves(period), slice(column, column + 1))[0][0])

    frequency = max(frequency, 1 / span)  # it is 0 for a column that has no noise left
    ends = max(frequency - 0.5 / span, 1 / span), min(frequency + 0.5 / span, 0.5)
    close = {"xatol": 1e-3 / span}
    best = scipy.optimize.minimize_scalar(lambda f: -fit(1 / f), bounds=ends, options=close)
    exact, whole = float(f"{1 / best.x:.7g}"), float(round(1 / best.x))
    return max((fit(whole) + 3, whole), (fit(exact), exact))
