"""Probabilities as logarithms, in which nothing underflows."""

import numpy as np

from islands.tables import Floats

Random = np.random.Generator | np.random.RandomState


def log_sum(values: Floats) -> Floats:
    """ln of the sum of exp, over the first axis."""
    peak = np.maximum(values.max(axis=0), -1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - peak).sum(axis=0)) + peak


def normalised(logs: Floats) -> Floats:
    """Along the last axis."""
    return logs - log_sum(np.moveaxis(logs, -1, 0))[..., None]


def draw_states(log_chances: Floats, rows: int, random: Random) -> Floats:
    bounds = np.exp(log_chances).cumsum(axis=-1)
    drawn = random.random((rows, 1)) * bounds[..., -1:]
    return (drawn >= bounds[..., :-1]).sum(axis=1, dtype=float)
