"""The main search, and then the network of each of many resamples of the table."""

from abc import abstractmethod
from dataclasses import replace

from islands.networks.fitting import stored_size
from islands.resampling.lanes import LANES
from islands.runs.follow_up import MAIN_SHARE, FollowUp
from islands.runs.resamples import (
    FullResample,
    QuickBatch,
    ResampleFit,
    Start,
    batches_for,
    lighter,
)
from islands.search.findings import Findings, Learned
from islands.search.progress import Notify, Progress
from islands.search.scored_tables import is_stepwise
from islands.search.warm_up import telling_of_compilation
from islands.tables import Table

FULL = "resamples"  # the key of full resamples in a checkpoint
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

    _batch: QuickBatch | None = None  # the first

    def warm_up(self, notify: Notify) -> None:
        with telling_of_compilation(notify):
            super().warm_up(lambda _: None)
            QuickBatch(0, self._table, self._settings, Start([])).rehearse()

    def _with_outputs(self, main: Findings) -> Findings:
        return super()._with_outputs(main)._replace(quick_resamples=True)

    def _follow(self, main: Findings) -> bool:
        table, settings, limit = self._table, self._settings, self._settings.time_limit
        kept = _networks_to_keep(table, main) if settings.bootstrap else 0
        start = Start(main.best.arcs.tolist(), main.generations, main.guesses)
        seconds = limit and max(limit - main.seconds, 1e-3) / len(batches_for(self._wanted))
        first = self._batch = QuickBatch(0, table, settings.changed(time_limit=seconds), start)
        # Those to be fitted come first, in case the time runs out.
        for count in min(kept, self._wanted), self._wanted:
            self._map("batches", (replace(first, key=number) for number in batches_for(count)))
            found = self._found().items()
            self._map(
                "fits", (ResampleFit(n, table, settings, r.arcs) for n, r in found if n < kept)
            )
        resamples = self._resamples()
        return len(resamples) == self._wanted and all(each.network for each in resamples[:kept])

    def _stage(self) -> tuple[str, float]:
        if not self._settings.bootstrap or len(self._found()) < min(self._wanted, _LEAST_KEPT):
            return super()._stage()
        done = len(self._done("fits"))
        return f"fitting resample {done:,} of {self._wanted:,}", done / self._wanted

    def _resamples(self) -> list[Learned]:
        fits = self._learned("fits")
        return [
            fits[number] if number in fits and _are_alike(fits[number], own) else own
            for number, own in self._found().items()
        ]

    def _found(self) -> dict[int, Learned]:
        """By number, with their arcs alone."""
        return {
            number: Learned(arcs, None, hurried=False)
            for key, output in sorted(self._done("batches").items())
            if self._batch and self._batch.is_done(output)
            for number, arcs in zip(range(key * LANES, self._wanted), output[1], strict=False)
        }


def _are_alike(one: Learned, other: Learned) -> bool:
    return one.arcs.tobytes() == other.arcs.tobytes()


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
