"""The tasks that learn and fit the networks of resamples."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from islands.evolution.memetic.island import generation_work
from islands.graphs.arcs import Arc
from islands.networks.blend import Blend
from islands.networks.filling import new_filling
from islands.networks.formats import native
from islands.resampling.batch import batch_networks, rehearse_batch
from islands.resampling.draws import resampled
from islands.resampling.fitting import ResampleFitter
from islands.resampling.lanes import LANES
from islands.runs.building import fit_learned
from islands.runs.tasks import Computation, Learner
from islands.search.findings import Findings
from islands.search.problem import TableKind, make_problem
from islands.settings.methods import STOP_RULES
from islands.settings.search import IslandSettings, SearchSettings
from islands.storage.packing import pack
from islands.tables import Table
from scoring.jit import Array

_LEAST_WORK, _WORK_SHARE = 250_000_000, 0.2  # of a batch; and that of the main search's island
_WORK_PER_SECOND = 300_000_000  # of a time limit, which leaves room for what is not counted
_PATIENCE, _MOST_MB = 20, 512
_AFTER_OPENING = 5  # the patience of `memetic` on a linear table


class Start(NamedTuple):
    """What quick resamples take from the main search."""

    arcs: list[Arc]
    generations: int = 0
    guesses: dict[str, Any] | None = None


@dataclass
class QuickBatch(Computation):
    """Its key is its number, and its output is each resample's arcs."""

    key: int
    start: Start

    @property
    def holds_the_lock(self) -> bool:
        return False

    def rehearse(self) -> None:
        rehearse_batch(TableKind.of(self.table, self.settings)._replace(variables=0))

    def compute(self, stop: Array) -> list[Array]:
        table = filled = self.table
        if table.has_gaps and not table.totals:
            filled = new_filling(table, self.settings.seed, self.start.guesses).table()
        problem = make_problem(filled, self.settings).starting_from(self.start.arcs)
        main_work = self.start.generations * generation_work(problem.scored)
        work = max(_WORK_SHARE * main_work, _LEAST_WORK)
        if seconds := self.settings.time_limit:
            work = min(work, seconds * _WORK_PER_SECOND)
        return batch_networks(problem, table, filled, self.key, int(work), stop)


def batches_for(resamples: int) -> range:
    return range(-(-resamples // LANES))


@dataclass
class ResampleFits(Computation):
    """The networks of some quick resamples. Its key is the first one's number."""

    key: int
    start: Start
    graphs: dict[int, Array]  # by number

    def compute(self, stop: Array) -> list[tuple[int, bytes]]:
        fitter = ResampleFitter(self.table, self.settings, self.start.arcs, self.start.guesses)
        return [
            (number, pack(native.fields_of(fitter.fitted(number, arcs.tolist()))))
            for number, arcs in self.graphs.items()
            if not stop[0]
        ]


@dataclass
class FullResample(Learner):
    """It is searched afresh. Its key is its number, from which its rows and its seed follow."""

    key: int
    kept: bool

    def searched(self) -> tuple[Table, SearchSettings]:
        self._drawn = resampled(self.table, self.settings, self.key)
        return self._drawn

    def model(self, found: Findings) -> Blend:
        table, settings = self._drawn
        return fit_learned(table, settings, found.best.arcs, found.guesses, rough=True).blend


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
