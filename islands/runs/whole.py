"""A run from its first search to its result, with one clock and one stop.

A time limit is shared out as: reading, which is over by now; the search with all its stages; and
the fits and the report.
"""

from dataclasses import replace
from functools import partial

from islands.deadlines import Deadline
from islands.result import Result
from islands.runs.building import make_result
from islands.runs.host import Host
from islands.runs.plan import Run
from islands.runs.stages import whole_stage
from islands.search.checkpoints import Checkpoints
from islands.search.findings import Findings
from islands.search.progress import Progress
from islands.settings.search import SearchSettings

FITTING, REPORTING = "fitting the network", "writing the report"
_LEAST_SEARCH, _MOST_ENDING = 0.5, 0.2  # shares of a time limit
# Seconds. However late it is, the fits get the first, which is all that a small table needs. Then
# they are hurried, and after the second any that are left are given up.
_GRACE, _PATIENCE = 0.5, 2.0
# Rough seconds for one fit, by variable and by cell, and for a variable in the report.
_FIT_VARIABLE, _FIT_CELL, _FIT_LINEAR_CELL, _REPORT_VARIABLE = 1e-4, 2e-8, 4e-7, 4e-4
_FITS_FOR_GAPS = 100


class WholeRun:
    """One thread calls `search.run` and then `result`. Any thread may call the rest."""

    def __init__(self, run: Run, host: Host, checkpoints: Checkpoints | None) -> None:
        self.search = whole_stage(run.table, _search_settings(run), host, checkpoints)
        self.after_search = ""  # what it is doing, once the search is over
        self._run, self._host = run, host
        self._deadline = Deadline(patience=_PATIENCE)
        self._asked_to_stop: str | None = None

    def stop(self, reason: str) -> None:
        self._asked_to_stop = self._asked_to_stop or reason
        self.search.stop(reason)
        if self.after_search:
            self._deadline.shorten(_GRACE)

    def progress(self) -> Progress:
        progress = self.search.progress()
        if not self.after_search:
            return progress
        return replace(progress, state="running", seconds_left=None, stage=self.after_search)

    def result(self) -> Result | None:
        """None if the search was stopped before it had a network."""
        self.after_search, limit = FITTING, self._run.settings.time_limit
        if not (found := self.search.findings()):
            return None
        left = limit and limit - self._run.reading_seconds - found.seconds
        self._deadline.shorten(_GRACE if self._asked_to_stop else limit and max(left or 0, _GRACE))
        result = self._build(found, self._deadline)
        if self._deadline.seconds_left > 0 or result.stop_reason == "failed":
            return result
        return replace(result, stop_reason=self._asked_to_stop or "time_limit")

    def result_so_far(self) -> Result | None:
        found = self.search.findings()
        return self._build(found, Deadline(_GRACE, _PATIENCE), searching=True) if found else None

    def _build(self, found: Findings, deadline: Deadline, searching: bool = False) -> Result:
        work = partial(make_result, self._run, found, self._host.name)
        return self._host.compute(work, deadline, searching)


def _search_settings(run: Run) -> SearchSettings:
    if not (limit := run.settings.time_limit):
        return run.settings
    left = limit - run.reading_seconds - min(_ending_seconds(run), _MOST_ENDING * limit)
    return run.settings.changed(time_limit=max(left, _LEAST_SEARCH * limit))


def _ending_seconds(run: Run) -> float:
    """A guess at the time that the fits and the report will take."""
    table, settings = run.table, run.settings
    variables, per_cell = len(table.names), _FIT_LINEAR_CELL if table.linear else _FIT_CELL
    fit = variables * _FIT_VARIABLE + table.codes.size * per_cell
    members = 0 if settings.aim == "prediction" else getattr(settings, "ensemble", None) or 0
    consensus = 1 if settings.resamples(variables) else 0
    fits = (1 + members + consensus) * (_FITS_FOR_GAPS if table.has_gaps else 1)
    return fits * fit + variables * _REPORT_VARIABLE
