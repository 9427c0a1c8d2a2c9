"""The main search, and then one among ancestral graphs, which starts from its networks."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from islands.evolution.methods import ANCESTRAL
from islands.networks.filling import new_filling
from islands.runs.vetting import vetted
from islands.search.checkpoints import Checkpoints
from islands.search.findings import Findings
from islands.search.independence import IndependenceTest
from islands.search.progress import Notify, Progress
from islands.search.scored_tables import scored_table
from islands.search.searcher import Searcher
from islands.settings.aims import with_aim
from islands.settings.search import AncestralSettings, SearchSettings
from islands.tables import Table, gaps_in

NewSearch = Callable[[Table, SearchSettings, Checkpoints, float], Searcher]
MAIN_SHARE = 0.4  # of a time limit
_PATIENCE, _MOST_GENERATIONS = 8, 20
_ALWAYS_SHARED = "seed", "time_limit", "require", "forbid", "tiers", "checkpoint_every"


class HiddenCauses(Searcher):
    def __init__(
        self,
        table: Table,
        settings: SearchSettings,
        main: Searcher,
        new_search: NewSearch,
        checkpoints: Checkpoints,
    ) -> None:
        super().__init__(checkpoints)
        self._table, self._main, self._new_search = table, main, new_search
        self._settings = _own_settings(table, settings)
        self._second: Searcher | None = None

    def warm_up(self, notify: Notify) -> None:
        self._main.warm_up(notify)
        self._new_search(_as_linear(self._table), self._settings, Checkpoints(), 0).warm_up(notify)

    def run(self) -> None:
        self._run_inner(self._main)
        if self._asked_to_stop or not (main := self._main.findings()):
            self.stop_reason = self._asked_to_stop or self._main.stop_reason
            return
        table, own = self._table, self._settings
        if table.has_gaps and not table.totals:
            table = new_filling(table, own.seed, main.guesses).table()
        self._table = table
        finds = [main.best, *main.optima][: 1 if own.confined else own.islands]
        origins = tuple(tuple(map(tuple, find.arcs.tolist())) for find in finds)
        saved = self._checkpoints.within(
            ANCESTRAL, hashlib.sha256(repr(origins).encode()).hexdigest()
        )
        search = self._new_search(
            _as_linear(table), own.changed(origins=origins), saved, main.seconds
        )
        self._second = search
        self._run_inner(search)
        ended = search.stop_reason in ("convergence", "generations")
        self.stop_reason = self._main.stop_reason if ended else search.stop_reason

    def _progress(self) -> Progress:
        main = self._main.progress()
        if not self._second:
            return main
        own = self._second.progress()
        return replace(
            main,
            stage=f"hidden causes, generation {own.generation}",
            restarts=main.restarts + own.restarts,
            seconds=max(own.seconds, main.seconds),
            seconds_left=own.seconds_left,
        )

    def _findings(self) -> Findings | None:
        main = self._main.findings()
        own = self._second.findings() if self._second else None
        if not (main and own):
            return main
        table, graphs, unit = self._table, [own.best, *own.optima], own.unit
        if not table.linear:
            test = IndependenceTest(scored_table(table, self._settings), table.sizes.tolist())
            pairs = vetted(len(table.names), main.best.arcs, own.best.arcs, test)
            graphs, unit = [main.best._replace(arcs=pairs)], main.unit
        return main._replace(ancestral=graphs, ancestral_unit=unit, seconds=own.seconds)


def _as_linear(table: Table) -> Table:
    """So that labels are scored by regressions, as they are beside numbers."""
    if table.linear:
        return table
    return replace(table, codes=np.where(gaps_in(table.codes), np.nan, table.codes))


def _own_settings(table: Table, settings: SearchSettings) -> AncestralSettings:
    """With the main search's prices, if its score has a likelihood for them to be set against."""
    names: tuple[str, ...] = _ALWAYS_SHARED
    if settings.score in ("bic", "aic"):
        names += "score", "penalty", "arc_penalty"
    given = {name: getattr(settings, name) for name in names}
    given = with_aim(given | {"aim": "structure"}, table.shape._replace(linear=True))
    own = {"method": ANCESTRAL, "islands": getattr(settings, "islands", 1), "population": 1}
    stop = {"patience": _PATIENCE, "generations": _MOST_GENERATIONS, "migration_interval": 1}
    return AncestralSettings.check(given | own | stop | {"confined": not table.linear})
