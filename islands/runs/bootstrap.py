"""The main search, and then a lighter one on each of many resamples of the table."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from islands.networks.blend import Blend
from islands.networks.fitting import stored_size
from islands.networks.inference.groups import by_pattern
from islands.runs.building import fit_learned
from islands.runs.follow_up import MAIN_SHARE, FollowUp
from islands.runs.tasks import Learner
from islands.search.findings import Findings
from islands.search.progress import Progress
from islands.search.scored_tables import is_stepwise
from islands.settings.methods import STOP_RULES
from islands.settings.search import FitSettings, IslandSettings, SearchSettings
from islands.tables import Table
from scoring.jit import Array

_LEAST_TURNS = 8  # resamples, for each core
_LEAST_KEPT, MOST_KEPT, _MOST_NUMBERS = 40, 1000, 1 << 22  # networks, and their probabilities
_PATIENCE, _MOST_MB = 20, 512
_AFTER_OPENING = 5  # the patience of `memetic` on a linear table
_SMOOTHING_SHARE = 0.05  # smoothing pulls all resamples the same way, so intervals would miss
_LEAST_STRATUM = 10  # rows; a smaller experiment would hardly vary if it were resampled alone


Fitting = TypeVar("Fitting", bound=FitSettings)


class Bootstrap(FollowUp):
    def _progress(self) -> Progress:
        return replace(super()._progress(), resamples=len(self._done("resamples")))

    def _with_outputs(self, main: Findings) -> Findings:
        return main._replace(resamples=list(self._learned("resamples").values()))

    def _follow(self, main: Findings) -> bool:
        table, kept = self._table, _networks_to_keep(self._table, main)
        settings = lighter(self._settings, is_stepwise(table, self._settings))
        settings = settings.changed(time_limit=self._seconds_for_each(main))
        resamples = (Resample(n, table, settings, n < kept) for n in range(self._wanted))
        self._map("resamples", resamples)
        return len(self._done("resamples")) == self._wanted

    def _stage(self) -> tuple[str, float]:
        done = len(self._done("resamples"))
        return f"resample {done:,} of {self._wanted:,}", done / self._wanted

    @property
    def _wanted(self) -> int:
        return self._settings.bootstrap or 0

    def _seconds_for_each(self, main: Findings) -> float | None:
        """Under a time limit, each core should finish several, even if none of them converges."""
        if not (limit := self._settings.time_limit):
            return None
        first, last = main.history[0].best_score, main.history[-1].best_score
        nearly = next(r for r in main.history if last - r.best_score <= abs(last - first) / 10)
        share = 0.9 * (limit - main.seconds) / min(self._wanted, _LEAST_TURNS)
        return max(share, min(2 * nearly.seconds, 2 * MAIN_SHARE * limit), 1e-3)


def _networks_to_keep(table: Table, main: Findings) -> int:
    """As many as fit in a file of reasonable size, if they are like the main search's."""
    size = stored_size(table.arities.tolist(), main.best.arcs)
    return min(max(_MOST_NUMBERS // size, _LEAST_KEPT), MOST_KEPT)


@dataclass
class Resample(Learner):
    """Its key is its number, from which its rows and its seed follow."""

    key: int
    kept: bool

    def searched(self) -> tuple[Table, SearchSettings]:
        self._drawn = resampled(self.table, self.settings, self.key)
        return self._drawn

    def model(self, found: Findings) -> Blend:
        table, settings = self._drawn
        return fit_learned(table, settings, found.best.arcs, found.guesses, rough=True).blend


def resampled(table: Table, settings: Fitting, number: int) -> tuple[Table, Fitting]:
    seeds = np.random.SeedSequence(settings.seed, spawn_key=(number, 0)).generate_state(4)
    random = np.random.RandomState(seeds)  # unlike a Generator's, the same under every numpy
    counts = np.zeros_like(table.counts)
    if (clusters := table.clusters) is not None:
        size = clusters.max() + 1
        counts = table.counts * random.multinomial(size, np.full(size, 1 / size))[clusters]
    for rows in _strata(table) if clusters is None else ():
        total = table.counts[rows].sum()
        counts[rows] = random.multinomial(total, table.counts[rows] / total)
    drawn = table.recounted(counts)
    if drawn.weights is not None:
        drawn = replace(drawn, weights=drawn.weights * table.mass.sum() / drawn.mass.sum())
    smoothing = _SMOOTHING_SHARE * (1 if settings.smoothing == "auto" else settings.smoothing)
    return drawn, settings.changed(seed=int(seeds[0]), smoothing=smoothing)


def _strata(table: Table) -> list[Array]:
    """The rows of each experiment, which keeps its size. The small ones count as one."""
    if table.forced is None:
        return [np.arange(len(table.counts))]
    strata = by_pattern(table.forced)
    large = [rows for rows in strata if table.counts[rows].sum() >= _LEAST_STRATUM]
    small = [rows for rows in strata if table.counts[rows].sum() < _LEAST_STRATUM]
    return [*large, np.concatenate(small)] if small else large


def lighter(settings: SearchSettings, stepwise: bool = False) -> SearchSettings:
    """They ignore the run's own limits, so that resuming with other limits changes no resample."""
    settings = settings.changed(time_limit=None, bootstrap=None, threshold=None)
    if not isinstance(settings, IslandSettings):
        return settings
    patience = _PATIENCE
    if stepwise and settings.method == "memetic" and not settings.resample_generations:
        settings = settings.changed(migration_interval=(patience := _AFTER_OPENING))
    return settings.changed(**dict.fromkeys((*STOP_RULES, "ensemble", "cluster_bits"))).changed(
        islands=1 if settings.method == "memetic" else min(settings.islands, 4),
        memory_mb=min(settings.memory_mb, _MOST_MB),
        generations=settings.resample_generations,
        patience=None if settings.resample_generations else patience,
    )
