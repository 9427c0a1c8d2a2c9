"""`forecast`: the next steps of the series that a dynamic network was learned from."""

from typing import Any, Unpack

import numpy as np

from islands.errors import InputError, counted, listed, logger
from islands.graphs.paths import arcs_in
from islands.networks.blend import Blend
from islands.networks.ensemble import Ensemble
from islands.networks.forecasts import forecasts, planned_steps
from islands.networks.loading import Source
from islands.networks.network import Network
from islands.result import Result
from islands.runs.subject import Subject
from islands.settings.catalogue import takes_settings
from islands.settings.keywords import ForecastKeywords
from islands.settings.questions import ForecastSettings
from islands.slow import pd
from islands.tables import Floats, Label, Variable
from islands.tables.encode.special_columns import columns_in
from islands.tables.lags import Places, places_of
from islands.tables.limits import check_limit
from islands.tables.matching import read_for
from islands.tables.notices import log_notices
from islands.tables.placing import Placing
from islands.tables.read.sources import Data

_MOST_VALUES = 2_000_000


@takes_settings("forecast")
def forecast(
    source: Result | Network | Ensemble | Source,
    history: Data,
    steps: int | None = None,
    **settings: Unpack[ForecastKeywords],
) -> "pd.DataFrame":
    """Predict the next steps of each series, with intervals, by a dynamic network.

    After a bootstrap, the intervals also carry the doubt about the arcs and their sizes.

    Parameters
    ----------
    source : Result, Network, Ensemble or path
        What was learned with the `time` or `lags` setting, or anything that `load` takes.
    history : table
        The steps so far, with the columns of the table that was learned from. Each subject goes on
        from its last row. Without a column of times, the rows must begin where that table did.
        The last rows may be a plan, with values for some series and gaps for the others. The
        forecast then starts with those rows, and takes their values as known.
    steps : int, optional
        How many steps to predict. Unless given, it is those of the plan, or else 1.
    **settings
        The `level` of the intervals, the `seed`, and how to read the table.

    Returns
    -------
    pandas.DataFrame
        A row for each subject and step. A number `x` has its mean under `x`, and its interval under
        `low(x)` and `high(x)`. A label has its likeliest state, and each chance as `P(x=state)`.

    Examples
    --------
    >>> import islands, numpy, pandas
    >>> walk = numpy.random.default_rng(0).normal(size=200).cumsum()
    >>> days = pandas.DataFrame({"day": range(200), "level": walk})
    >>> result = islands.learn(days, time="day", address="none")
    >>> list(islands.forecast(result, days, 3)["day"])
    [200, 201, 202]
    """
    asked, blend = ForecastSettings.check({**settings, "steps": steps}), Subject(source).model.blend
    if not (places := places_of(blend.variables)):
        raise InputError("Only a dynamic network forecasts. Learn one with `time=` or `lags=`.")
    rows = read_for(blend.variables, history, asked)
    if not (placing := rows.placing):
        raise InputError("A history has one row for each step, and no columns of lags.")
    log_notices(rows.table)
    table = rows.in_order()
    planned, lacking = planned_steps(table)
    if planned:
        logger.warning(
            "The history ends with %s without %s, so the forecast starts there, and takes the "
            "other values there as planned.",
            counted(planned, "step"),
            listed((table.names[index] for index in lacking), 5),
        )
        if not _bears_on(blend, lacking):
            logger.warning("No arc joins a planned series to those, so the plan changes nothing.")
    steps = asked.steps or planned or 1
    values = steps * (placing.subjects[-1] + 1) * sum(not v.role for v in blend.variables)
    check_limit(values, _MOST_VALUES, "values", "That forecast", "Give fewer `steps=`.")
    columns = _whose_and_when(places, placing, steps, planned)
    found = forecasts(blend, table, steps, asked.level, asked.seed, planned=planned)
    for index, figures in found.items():
        columns += _columns(blend.variables[index], np.concatenate(figures.swapaxes(0, 1)))
    return pd.concat([pd.Series(cells, name=name) for name, cells in columns], axis=1)


def _bears_on(blend: Blend, lacking: list[int]) -> bool:
    """Whether any network joins one of these series to another, at any lag."""
    series = {blend.variables[index].series for index in lacking}
    arcs = (arc for member in blend.members for arc in arcs_in(member.causes))
    pairs = ({blend.variables[end].series for end in arc} - {""} for arc in arcs)
    return any(pair & series and pair - series for pair in pairs)


def _whose_and_when(
    places: Places, placing: Placing, steps: int, planned: int
) -> list[tuple[Label, Any]]:
    moments = placing.moments[np.flatnonzero(np.diff(placing.subjects, append=-1)) - planned]
    moments = moments if places.time else 0 * moments
    whose = [label for label in placing.labels for _ in range(steps)]
    columns: list[tuple[Label, Any]] = [(places.subject, whose)] if places.subject else []
    if places.time and places.calendar.steps_in_a_day:  # no arc crosses a night, so the day goes on
        day, beep = columns_in(places.time, ())
        days, beeps = places.calendar.days_and_beeps(moments.repeat(steps))
        return [*columns, (day, days), (beep, beeps + 1 + np.arange(len(beeps)) % steps)]
    later = [places.calendar.after(moments, step) for step in range(1, steps + 1)]
    when = [one for own in zip(*later, strict=True) for one in own]
    return [*columns, (places.time or "steps ahead", when)]


def _columns(variable: Variable, figures: Floats) -> list[tuple[Label, Any]]:
    name = variable.name
    if variable.has_mean:
        shown = map(variable.decode, figures.T) if variable.time else figures.T
        return list(zip((name, f"low({name})", f"high({name})"), shown, strict=True))
    chances = zip((f"P({name}={state})" for state in variable.states), figures.T, strict=True)
    return [(name, variable.decode(figures.argmax(axis=1))), *chances]
