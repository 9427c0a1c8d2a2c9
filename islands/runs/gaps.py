"""Structural EM (Friedman 1997), with gaps filled by seeded draws so that counts stay whole.

Each round fills the gaps from the network so far, and searches briefly from that network. The
user's own method then runs on the table as the last round left it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from islands.cores import one_blas_thread
from islands.deadlines import Deadline
from islands.evolution.archipelago import ThreadArchipelago
from islands.evolution.loop import IslandSearch
from islands.networks.filling import new_filling
from islands.networks.filling.loop import Filling
from islands.networks.fitting import parent_lists
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import CUT_SHORT, Findings
from islands.search.progress import Notify, Progress
from islands.search.scored_tables import is_stepwise
from islands.search.searcher import Searcher
from islands.search.warm_up import TOY, telling_of_compilation
from islands.settings.search import SearchSettings
from islands.tables import GAP, Table, gaps_in

_LEAST_ROUNDS, _MOST_ROUNDS, _ROUNDS_PER_SHARE = 2, 16, 50  # more where more is missing
_TIME_SHARE = 0.5  # the rounds take at most this share of a time limit
_MOST_GENERATIONS = 2000  # in one round
_NO_TIME = 1e-3  # seconds; a time limit must be above 0


class StructuralEm(Searcher):
    def __init__(
        self,
        table: Table,
        rounds: Searcher,
        new_search: Callable[[Table, float], Searcher],
        checkpoints: Checkpoints,
    ) -> None:
        """`new_search` makes the user's own search, given the filled table and the seconds used."""
        super().__init__(checkpoints)
        self._table, self._rounds, self._new_search = table, rounds, new_search
        self._main: Searcher | None = None

    def warm_up(self, notify: Notify) -> None:
        with telling_of_compilation(notify):
            self._rounds.warm_up(lambda _: None)
            self._new_search(self._table, 0.0).warm_up(lambda _: None)

    def run(self) -> None:
        if (filled := self._run_inner(self._rounds)) is None:
            self.stop_reason = self._asked_to_stop
            return
        self._main = self._new_search(filled, self._rounds.progress().seconds)
        self._run_inner(self._main)
        self.stop_reason = self._main.stop_reason

    def _progress(self) -> Progress:
        rounds = self._rounds.progress()
        if not self._main:
            return rounds
        main = self._main.progress()
        if main.best_score is None:
            clock: dict[str, Any] = {"seconds": rounds.seconds, "seconds_left": rounds.seconds_left}
            main = replace(main, state="running", **clock)
        return replace(main, restarts=main.restarts + rounds.restarts)

    def _findings(self) -> Findings | None:
        """A main search that is cut short may not yet have caught up with the rounds."""
        rounds, main = self._rounds.findings(), self._main and self._main.findings()
        if not (rounds and main):
            return rounds
        if main.stop_reason in CUT_SHORT and main.best.score < rounds.best.score:
            main = main._replace(best=rounds.best, history=rounds.history, trace=())
        return main._replace(guesses=rounds.guesses, proven=False)  # other draws might differ


class FillingRounds(Searcher):
    def __init__(self, table: Table, settings: SearchSettings, checkpoints: Checkpoints) -> None:
        super().__init__(checkpoints)
        self._table, self._settings = table, settings
        gaps = float(gaps_in(table.codes).sum(axis=0) @ table.counts)
        share = gaps / table.row_count / len(table.names)
        self._rounds = min(_LEAST_ROUNDS + int(_ROUNDS_PER_SHARE * share), _MOST_ROUNDS)
        saved = self._checkpoints.saved
        # Its `log` has each round's arcs and steps, from which the guesses can be drawn again.
        self._state = saved.get("filling", {"round": 0, "arcs": None, "seconds": 0.0, "log": []})
        self._guesses: State | None = saved.get("guesses")
        self._seconds_so_far = self._state["seconds"]
        self._round_findings: Findings | None = None

    def warm_up(self, notify: Notify) -> None:
        with telling_of_compilation(notify):
            if not self._table.linear:
                _rehearse()
            self._new_round(self._table).warm_up(lambda _: None)

    @one_blas_thread
    def run(self) -> Table | None:
        """Returns the filled table, unless it is stopped first."""
        self.warm_up(self._notify)
        with self._deadline:
            filling = self._as_saved()
            with self._clock(None):
                while self._state["round"] < self._rounds and self._next_round(filling):
                    pass
                if self._state["round"] < self._rounds or not self._guesses:
                    self.stop_reason = self._asked_to_stop
                    return None
                self._search(filled := filling.table(), only_score=True)
        return filled

    def _progress(self) -> Progress:
        number = min(self._state["round"] + 1, self._rounds)
        return Progress(
            state="running" if self._seconds else "pending",
            seconds=self._seconds,
            seconds_left=self._seconds_left(self._settings.time_limit),
            stage=f"filling gaps, round {number} of {self._rounds}",
        )

    def _findings(self) -> Findings | None:
        return self._round_findings and self._round_findings._replace(seconds=self._seconds)

    def _as_saved(self) -> Filling:
        """A finished run keeps no guesses, so its rounds' draws are repeated."""
        filling = new_filling(self._table, self._settings.seed, self._guesses)
        if not self._guesses:
            for arcs, steps in self._state["log"]:
                if not self._asked_to_stop:
                    filling.settle(parent_lists(self._table, arcs), steps, sketch=True)
            if not (self._asked_to_stop and self._state["log"]):
                self._guesses = filling.state()
        return filling

    def _next_round(self, filling: Filling) -> bool:
        """Run one round. If it is stopped from outside, return False; resuming then repeats it."""
        if not self._guesses:
            return False
        arcs, done = self._search(filling.table()).best.arcs, self._state["round"] + 1
        if not self._asked_to_stop:
            left = self._time_left()
            with Deadline(left and left / (self._rounds - done + 1)):
                filling.settle(parent_lists(self._table, arcs), filling.rough_steps(), sketch=True)
        if going_on := not self._asked_to_stop:
            self._guesses = filling.state()
            self._state = {
                "round": self._rounds if self._time_left() == _NO_TIME else done,
                "arcs": arcs,
                "seconds": self._seconds,
                "log": [*self._state["log"], (arcs, filling.steps)],
            }
        ending = not going_on or self._state["round"] == self._rounds
        self._checkpoints.save({"filling": self._state, "guesses": self._guesses}.copy, now=ending)
        return going_on

    def _search(self, filled: Table, only_score: bool = False) -> Findings:
        """From the last round's network, which is the outcome if the search is stopped at once."""
        search = self._new_round(filled)
        if only_score:
            search.stop("interrupted")
        self._run_inner(search)
        found = search.findings()
        assert found is not None
        self._round_findings = found._replace(guesses=self._guesses)
        return found

    def _time_left(self) -> float | None:
        limit = self._settings.time_limit
        return limit and max(limit * _TIME_SHARE - self._seconds, _NO_TIME)

    def _new_round(self, filled: Table) -> IslandSearch:
        settings, arcs = self._settings, self._state["arcs"]
        least = 1 if is_stepwise(filled, settings) else 10  # there, the opening comes on top
        own = {
            "seed": (settings.seed + self._state["round"]) % 2**63,
            "generations": min(least + len(self._table.names) // 5, _MOST_GENERATIONS),
            "time_limit": self._time_left(),
            "start": settings.start if arcs is None else self._table.named(arcs),
        }
        return IslandSearch(filled, settings.as_memetic(**own), ThreadArchipelago(1))


@cache
def _rehearse() -> None:
    new_filling(replace(TOY, codes=np.array([[0, GAP], [0, 1]], np.uint16)), 0)
