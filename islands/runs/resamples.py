"""One resample of a bootstrap: its rows, its settings, and the network that is fitted to it."""

from dataclasses import replace

import numpy as np

from islands.networks.fitting import fit_distribution
from islands.networks.inference.groups import by_pattern
from islands.networks.network import Network
from islands.runs.host import Task
from islands.search.findings import Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings
from islands.storage.packing import pack
from islands.tables.table import Table
from scoring.jit import Array

_PATIENCE, _MOST_MB = 20, 512
_SMOOTHING_SHARE = 0.05  # smoothing pulls all resamples the same way, so intervals would miss
_LEAST_STRATUM = 10  # rows; a smaller experiment would hardly vary if it were resampled alone


def resample_task(table: Table, settings: SearchSettings, number: int) -> Task:
    seeds = np.random.SeedSequence(settings.seed, spawn_key=(number, 0)).generate_state(4)
    random = np.random.RandomState(seeds)  # unlike a Generator's, the same under every numpy
    counts = np.zeros_like(table.counts)
    for rows in _strata(table):
        total = table.counts[rows].sum()
        counts[rows] = random.multinomial(total, table.counts[rows] / total)
    drawn = table.recounted(counts)
    if drawn.weights is not None:
        drawn = replace(drawn, weights=drawn.weights * drawn.row_count / drawn.mass.sum())
    smoothing = "auto" if settings.smoothing == "auto" else settings.smoothing * _SMOOTHING_SHARE
    return Task(number, drawn, _lighter(settings).changed(seed=int(seeds[0]), smoothing=smoothing))


def _strata(table: Table) -> list[Array]:
    """The rows of each experiment, which keeps its size. The small ones count as one."""
    if table.forced is None:
        return [np.arange(len(table.counts))]
    strata = by_pattern(table.forced)
    large = [rows for rows in strata if table.counts[rows].sum() >= _LEAST_STRATUM]
    small = [rows for rows in strata if table.counts[rows].sum() < _LEAST_STRATUM]
    return [*large, np.concatenate(small)] if small else large


def _lighter(settings: SearchSettings) -> SearchSettings:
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


class FittedSearch(Searcher):
    """A task that also fits the network that it finds, so that the fitting is shared out too."""

    def __init__(self, task: Task, search: Searcher) -> None:
        super().__init__(None)
        self._task, self._search = task, search
        self._network: bytes | None = None

    def warm_up(self, notify: Notify) -> None:
        self._search.warm_up(notify)

    def run(self) -> None:
        self._search.run()
        table, settings = self._task.table, self._task.settings
        if not self._asked_to_stop and (found := self._search.findings()):
            with self._deadline, self._task.time_to_fit():
                arcs, guesses = found.best.arcs, found.guesses
                network = Network(
                    fit_distribution(table, arcs, settings.smoothing, settings.seed, guesses)
                )
            self._network = pack(network.to_dict())
        self.stop_reason = self._search.stop_reason

    def progress(self) -> Progress:
        return self._search.progress()

    def findings(self) -> Findings | None:
        found = self._search.findings()
        return found and found._replace(network=self._network, guesses=None)

    def _interrupt(self) -> None:
        self._search.stop(self._asked_to_stop or "interrupted")
