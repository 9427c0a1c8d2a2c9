"""One resample of a bootstrap: its rows, its settings, and the network that is fitted to it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from islands.networks.fitting import fit_distribution
from islands.networks.inference.groups import by_pattern
from islands.networks.network import Network
from islands.runs.tasks import Task
from islands.search.findings import Findings, Learned
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings
from islands.storage.packing import pack
from islands.tables.table import Table
from scoring.jit import Array

_PATIENCE, _MOST_MB = 20, 512
_SMOOTHING_SHARE = 0.05  # smoothing pulls all resamples the same way, so intervals would miss
_LEAST_STRATUM = 10  # rows; a smaller experiment would hardly vary if it were resampled alone


@dataclass
class Resample(Task):
    """Its key is its number, from which its rows and its seed follow."""

    key: int
    fitted: bool  # whether its network is kept

    def searched(self) -> tuple[Table, SearchSettings]:
        table, settings = self.table, self.settings
        seeds = np.random.SeedSequence(settings.seed, spawn_key=(self.key, 0)).generate_state(4)
        random = np.random.RandomState(seeds)  # unlike a Generator's, the same under every numpy
        counts = np.zeros_like(table.counts)
        for rows in _strata(table):
            total = table.counts[rows].sum()
            counts[rows] = random.multinomial(total, table.counts[rows] / total)
        drawn = table.recounted(counts)
        if drawn.weights is not None:
            drawn = replace(drawn, weights=drawn.weights * drawn.row_count / drawn.mass.sum())
        smoothing = (
            "auto" if settings.smoothing == "auto" else settings.smoothing * _SMOOTHING_SHARE
        )
        self._drawn = drawn, settings.changed(seed=int(seeds[0]), smoothing=smoothing)
        return self._drawn

    def model(self, found: Findings) -> Network:
        (table, settings), arcs = self._drawn, found.best.arcs
        return Network(
            fit_distribution(table, arcs, settings.smoothing, settings.seed, found.guesses)
        )

    def output(self, found: Findings) -> Learned:
        network = pack(self.model(found).to_dict()) if self.fitted else None
        return Learned(found.best.arcs, network, found.stop_reason == "time_limit")

    def is_done(self, output: Any) -> bool:
        return not self.fitted or Learned(*output).network is not None  # format 1 kept none


def _strata(table: Table) -> list[Array]:
    """The rows of each experiment, which keeps its size. The small ones count as one."""
    if table.forced is None:
        return [np.arange(len(table.counts))]
    strata = by_pattern(table.forced)
    large = [rows for rows in strata if table.counts[rows].sum() >= _LEAST_STRATUM]
    small = [rows for rows in strata if table.counts[rows].sum() < _LEAST_STRATUM]
    return [*large, np.concatenate(small)] if small else large


def lighter(settings: SearchSettings) -> SearchSettings:
    """They ignore the run's own limits, so that resuming with other limits changes no resample."""
    settings = settings.changed(time_limit=None, bootstrap=None, threshold=None)
    if not isinstance(settings, IslandSettings):
        return settings
    return settings.changed(**dict.fromkeys((*STOP_RULES, "ensemble", "cluster_bits"))).changed(
        islands=1 if settings.method == "memetic" else min(settings.islands, 4),
        memory_mb=min(settings.memory_mb, _MOST_MB),
        generations=settings.resample_generations,
        patience=None if settings.resample_generations else _PATIENCE,
    )
