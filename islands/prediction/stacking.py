"""How much of an ensemble to give to each recipe, by how each predicted rows that it never saw."""

from collections.abc import Iterator

import numpy as np

from islands.tables.arrays import Floats

_STEPS, _LEAST_WEIGHT = 200, 0.02


def stacked(logs: Floats, mass: Floats) -> Floats:
    """The weights whose mixture gives the rows the greatest likelihood (Smyth and Wolpert 1999).

    `logs` is [recipes, rows]. EM finds them, and those that are tiny become 0.
    """
    logs = np.maximum(logs, -1e300)
    chances, weights = np.exp(logs - logs.max(axis=0)), np.full(len(logs), 1 / len(logs))
    for _ in range(_STEPS):
        weights *= (chances * (mass / (weights[:, None] * chances).sum(axis=0))).sum(axis=1)
        weights /= weights.sum()
    # Rounded, so that no machine's last digit changes which recipes come next.
    weights = np.where(weights >= min(_LEAST_WEIGHT, weights.max()), weights.round(6), 0)
    return weights / weights.sum()


def in_proportion(weights: Floats) -> Iterator[int]:
    """Recipes without end, so that wherever this is cut off, each has had about its share."""
    had = np.zeros(len(weights))
    while True:
        yield (chosen := int((weights / (had + 0.5)).argmax()))
        had[chosen] += 1
