"""The main search, and then the network of each of many resamples of the table."""

import hashlib
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from islands.networks.fitting import stored_size
from islands.resampling.lanes import LANES
from islands.runs.follow_up import MAIN_SHARE, FollowUp
from islands.runs.resamples import (
    FullResample,
    QuickBatch,
    ResampleFits,
    Start,
    batches_for,
    lighter,
)
from islands.search.findings import Findings, Learned
from islands.search.progress import Notify, Progress
from islands.search.scored_tables import is_stepwise
from islands.search.warm_up import telling_of_compilation
from islands.tables import Table
from scoring.jit import Array

FULL = "resamples"  # the key of full resamples in a checkpoint
_FITTED_TOGETHER, _SENT_TOGETHER = 100, 16  # the latter to be worth the message to a worker
_LEAST_TURNS = 8  # resamples, for each core
_LEAST_KEPT, MOST_KEPT, _MOST_NUMBERS = 40, 1000, 1 << 22  # networks, and their probabilities


class Bootstrap(FollowUp):
    def _progress(self) -> Progress:
        return replace(super()._progress(), resamples=len(self._resamples()))

    def _with_outputs(self, main: Findings) -> Findings:
        return main._replace(resamples=self._resamples())

    def _stage(self) -> tuple[str, float]:
        done = len(self._resamples())
        return f"resample {done:,} of {self._wanted:,}", done / self._wanted

    @abstractmethod
    def _resamples(self) -> list[Learned]:
        """Those that are done, in order."""

    @property
    def _wanted(self) -> int:
        return self._settings.resamples(len(self._table.names))


class QuickBootstrap(Bootstrap):
    """By `islands.resampling`. The networks are fitted only if the user asked for resamples."""

    _name = ""  # of what they started from, so that a search that goes on gets new ones

    def warm_up(self, notify: Notify) -> None:
        with telling_of_compilation(notify):
            super().warm_up(lambda _: None)
            QuickBatch(0, self._table, self._settings, Start([])).rehearse()

    def _with_outputs(self, main: Findings) -> Findings:
        return super()._with_outputs(main)._replace(quick_resamples=True)

    def _follow(self, main: Findings) -> bool:
        table, settings, limit = self._table, self._settings, self._settings.time_limit
        start = Start(main.best.arcs.tolist(), main.generations, main.guesses)
        self._name = hashlib.sha256(repr(start[:2]).encode()).hexdigest()
        seconds = limit and max(limit - main.seconds, 1e-3) / len(batches_for(self._wanted))
        batch = partial(QuickBatch, table=table, settings=settings.changed(time_limit=seconds))
        kept = min(self._wanted, _networks_to_keep(table, main)) if settings.bootstrap else 0
        # Those to be fitted come first, in case the time runs out.
        self._map(self._batches, (batch(key, start=start) for key in batches_for(kept)))
        self._map(self._fits, self._fitting(start, kept))
        self._map(self._batches, (batch(key, start=start) for key in batches_for(self._wanted)))
        return len(self._graphs()) == self._wanted and len(self._networks()) == kept

    def _fitting(self, start: Start, kept: int) -> Iterator[ResampleFits]:
        """Regressions are fitted many at a time, since they share the choice of their curves."""
        table, settings, graphs = self._table, self._settings, self._graphs()
        size = 1 if settings.time_limit else _FITTED_TOGETHER if table.linear else _SENT_TOGETHER
        left = sorted({*range(kept)} & graphs.keys() - self._networks().keys())
        for first in range(0, len(left), size):
            some = {number: graphs[number] for number in left[first : first + size]}
            yield ResampleFits(left[first], table, settings, start, some)

    def _stage(self) -> tuple[str, float]:
        if not (self._settings.bootstrap and self._graphs()):
            return super()._stage()
        done = len(self._networks())
        return f"fitting resample {done:,} of {self._wanted:,}", done / self._wanted

    def _resamples(self) -> list[Learned]:
        networks = self._networks()
        return [Learned(arcs, networks.get(n), hurried=False) for n, arcs in self._graphs().items()]

    def _graphs(self) -> dict[int, Array]:
        """By the resample's number."""
        return {
            number: arcs
            for key, batch in sorted(self._done(self._batches).items())
            for number, arcs in zip(range(key * LANES, self._wanted), batch, strict=False)
        }

    def _networks(self) -> dict[int, bytes]:
        return dict(chain.from_iterable(self._done(self._fits).values()))

    @property
    def _batches(self) -> str:
        return f"batches {self._name}"

    @property
    def _fits(self) -> str:
        return f"fits {self._name}"


class FullBootstrap(Bootstrap):
    """With a lighter search of its own on each resample."""

    def _follow(self, main: Findings) -> bool:
        table, kept = self._table, _networks_to_keep(self._table, main)
        settings = lighter(self._settings, is_stepwise(table, self._settings))
        settings = settings.changed(time_limit=self._seconds_for_each(main))
        self._map(FULL, (FullResample(n, table, settings, n < kept) for n in range(self._wanted)))
        return len(self._done(FULL)) == self._wanted

    def _resamples(self) -> list[Learned]:
        return list(self._learned(FULL).values())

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
