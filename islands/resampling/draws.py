"""The rows that a resample draws. They follow from the seed and the resample's number."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from islands.networks.inference.groups import by_pattern
from islands.settings.search import FitSettings
from islands.tables import Table
from scoring.jit import Array

_SMOOTHING_SHARE = 0.05  # smoothing pulls all resamples the same way, so intervals would miss
_LEAST_STRATUM = 10  # rows; a smaller experiment would hardly vary if it were resampled alone

Fitting = TypeVar("Fitting", bound=FitSettings)


def resampled(table: Table, settings: Fitting, number: int) -> tuple[Table, Fitting]:
    drawn = table.recounted(drawn_counts(table, settings.seed, number))
    if drawn.weights is not None:
        drawn = replace(drawn, weights=drawn.weights * table.mass.sum() / drawn.mass.sum())
    smoothing = _SMOOTHING_SHARE * (1 if settings.smoothing == "auto" else settings.smoothing)
    own_seed = int(_seeds(settings.seed, number)[0])
    return drawn, settings.changed(seed=own_seed, smoothing=smoothing)


def drawn_counts(table: Table, seed: int, number: int) -> Array:
    """How often each row is drawn. Those of a cluster are drawn together."""
    random = np.random.RandomState(_seeds(seed, number))  # the same under every numpy
    if (clusters := table.clusters) is not None:
        size = clusters.max() + 1
        return np.asarray(
            table.counts * random.multinomial(size, np.full(size, 1 / size))[clusters]
        )
    counts = np.zeros_like(table.counts)
    for rows in _strata(table):
        total = table.counts[rows].sum()
        counts[rows] = random.multinomial(total, table.counts[rows] / total)
    return counts


def changes_of_mass(table: Table, seed: int, numbers: range) -> Array:
    """float32[rows, resamples]: how much more each row counts for than in the table."""
    changes = np.empty((len(numbers), len(table.counts)), np.float32)
    for place, number in enumerate(numbers):
        mass = drawn_counts(table, seed, number) * table.mass / table.counts
        changes[place] = mass * (table.mass.sum() / mass.sum()) - table.mass
    return np.ascontiguousarray(changes.T)


def _seeds(seed: int, number: int) -> Array:
    return np.random.SeedSequence(seed, spawn_key=(number, 0)).generate_state(4)


def _strata(table: Table) -> list[Array]:
    """The rows of each experiment, which keeps its size. The small ones count as one."""
    if table.forced is None:
        return [np.arange(len(table.counts))]
    strata = by_pattern(table.forced)
    large = [rows for rows in strata if table.counts[rows].sum() >= _LEAST_STRATUM]
    small = [rows for rows in strata if table.counts[rows].sum() < _LEAST_STRATUM]
    return [*large, np.concatenate(small)] if small else large
