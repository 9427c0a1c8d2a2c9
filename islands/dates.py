"""The one parser of dates, for cells, cuts and evidence. A date is a number of days."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from islands.slow import pd

EPOCH = datetime(1970, 1, 1)


def days_in(texts: Sequence[str], formats: Sequence[str]) -> Any:
    """An array of the days after EPOCH, by the first format that fits each text, or NaN."""
    days, cells = np.full(len(texts), np.nan), np.array(texts, object)
    for form in formats:
        if (left := np.isnan(days)).any():
            moments: Any = pd.to_datetime(cells[left], format=form, errors="coerce", utc=True)
            days[left] = (moments.tz_localize(None) - EPOCH) / timedelta(days=1)
    return days


def as_days(value: Any) -> Any:
    """A date, or its text as in 2024-03-01, becomes a number. All else stays as it is."""
    [days] = days_in([str(value)], ["ISO8601"]).tolist() if str(value)[4:5] == "-" else [np.nan]
    return value if np.isnan(days) else days
