"""The main search, and then a lighter one on each of many resamples of the table."""

from dataclasses import replace

from islands.networks.fitting import stored_size
from islands.runs.follow_up import MAIN_SHARE, FollowUp
from islands.runs.resamples import Resample, lighter
from islands.search.findings import Findings
from islands.search.progress import Progress
from islands.tables.table import Table

_LEAST_TURNS = 8  # resamples, for each core
_LEAST_KEPT, _MOST_KEPT, _MOST_NUMBERS = 40, 1000, 1 << 22  # networks, and their probabilities


class Bootstrap(FollowUp):
    def progress(self) -> Progress:
        return replace(super().progress(), resamples=len(self._done("resamples")))

    def _with_outputs(self, main: Findings) -> Findings:
        return main._replace(resamples=list(self._learned("resamples").values()))

    def _follow(self, main: Findings) -> bool:
        table, kept = self._table, _networks_to_keep(self._table, main)
        settings = lighter(self._settings).changed(time_limit=self._seconds_for_each(main))
        self._map(
            "resamples", (Resample(n, table, settings, n < kept) for n in range(self._wanted))
        )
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
        nearly = next(
            row for row in main.history if last - row.best_score <= abs(last - first) / 10
        )
        share = 0.9 * (limit - main.seconds) / min(self._wanted, _LEAST_TURNS)
        return max(share, min(2 * nearly.seconds, 2 * MAIN_SHARE * limit), 1e-3)


def _networks_to_keep(table: Table, main: Findings) -> int:
    """As many as fit in a file of reasonable size, if they are like the main search's."""
    return min(
        max(_MOST_NUMBERS // stored_size(table.arities.tolist(), main.best.arcs), _LEAST_KEPT),
        _MOST_KEPT,
    )
