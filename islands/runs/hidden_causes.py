"""The main search, and then one among ancestral graphs, and then draws of its answer's rivals."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from islands.evolution.ancestral.island import TOLL
from islands.evolution.methods import ANCESTRAL
from islands.graphs.ancestral import class_of, split_pairs
from islands.graphs.constraints import make_constraints
from islands.graphs.typical import typical
from islands.networks.filling import new_filling
from islands.search.checkpoints import Checkpoints
from islands.search.findings import Ancestral, Find, Findings
from islands.search.progress import Notify, Progress
from islands.search.searcher import Searcher
from islands.settings.aims import with_aim
from islands.settings.search import AncestralSettings, DrawingSettings, SearchSettings
from islands.tables import Table
from scoring.scores import MIXED

NewSearch = Callable[[Table, SearchSettings, Checkpoints, float], Searcher]
MAIN_SHARE = 0.4  # of a time limit
_PATIENCE, _MOST_GENERATIONS = 2, 5
_DRAWS, _DRAWS_IF_WIDE, _WIDE = 48, 16, 300
_DRAWN, _ENDED = "drawn", ("convergence", "generations")
_ALWAYS_SHARED = "seed", "time_limit", "require", "forbid", "tiers", "roots", "checkpoint_every"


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
        self._drawing: Searcher | None = None
        self._answer: Findings | None = None

    def warm_up(self, notify: Notify) -> None:
        self._main.warm_up(notify)
        self._new_search(self._table, self._settings, Checkpoints(), 0).warm_up(notify)

    def run(self) -> None:
        self._run_inner(self._main)
        self.stop_reason = self._search_further() or self._main.stop_reason

    def _search_further(self) -> str | None:
        """Returns the reason why it was cut short, if it was."""
        if self._asked_to_stop or not (main := self._main.findings()):
            return self._asked_to_stop
        own = self._settings
        if self._table.has_gaps and not self._table.totals:
            self._table = new_filling(self._table, own.seed, main.guesses).table()
        origins = [main.best, *main.optima][: own.islands]
        last = self._second = self._starting_from(origins, own, main.seconds, ANCESTRAL)
        self._run_inner(last)
        if last.stop_reason in _ENDED and (found := last.findings()):
            draws = _DRAWS_IF_WIDE if len(self._table.names) > _WIDE else _DRAWS
            turns = {"generations": math.ceil(draws / own.islands), "patience": None}
            drawing = DrawingSettings.check(dict(own) | turns | _price_in_draws(self._table, own))
            last = self._drawing = self._starting_from([found.best], drawing, found.seconds, _DRAWN)
            self._run_inner(last)
        self._answer = self._findings()
        return None if last.stop_reason in _ENDED else last.stop_reason

    def _starting_from(
        self, finds: Sequence[Find], settings: AncestralSettings, seconds: float, key: str
    ) -> Searcher:
        origins = tuple(tuple(map(tuple, find.arcs.tolist())) for find in finds)
        saved = self._checkpoints.within(key, hashlib.sha256(repr(origins).encode()).hexdigest())
        return self._new_search(self._table, settings.changed(origins=origins), saved, seconds)

    def _progress(self) -> Progress:
        main = self._main.progress()
        if not (later := [each.progress() for each in (self._second, self._drawing) if each]):
            return main
        return replace(
            main,
            stage=f"hidden causes, generation {sum(own.generation for own in later)}",
            restarts=sum(own.restarts for own in (main, *later)),
            seconds=max(own.seconds for own in (main, *later)),
            seconds_left=later[-1].seconds_left,
        )

    def _findings(self) -> Findings | None:
        if self._answer:
            return self._answer
        main = self._main.findings()
        own, drawn = (each.findings() if each else None for each in (self._second, self._drawing))
        if not (main and own):
            return main
        return main._replace(ancestral=self._by_votes(own, drawn), seconds=(drawn or own).seconds)

    def _by_votes(self, own: Findings, drawn: Findings | None) -> Ancestral:
        rivals = [find.arcs for find in drawn.optima] if drawn else []
        rules = make_constraints(self._table, self._settings).rules
        pags = [
            class_of(len(self._table.names), pairs, rules) for pairs in (own.best.arcs, *rivals)
        ]
        answer = np.array(typical(pags), own.best.arcs.dtype).reshape(-1, 2)
        optima = [
            (find.score / own.unit + TOLL * len(split_pairs(find.arcs)[1]), find.arcs)
            for find in (own.best, *own.optima)
        ]
        return Ancestral(answer, rivals[::2], optima)


def _own_settings(table: Table, settings: SearchSettings) -> AncestralSettings:
    """With the main search's prices, if its score has a likelihood for them to be set against."""
    names: tuple[str, ...] = _ALWAYS_SHARED
    if settings.score in ("bic", "aic", MIXED):
        names += "score", "penalty", "arc_penalty"
    given = {name: getattr(settings, name) for name in names}
    given = with_aim({"score": "bic"} | given | {"aim": "structure"}, table.shape)
    own = {"method": ANCESTRAL, "islands": getattr(settings, "islands", 1), "population": 1}
    stop = {"patience": _PATIENCE, "generations": _MOST_GENERATIONS, "migration_interval": 1}
    return AncestralSettings.check(given | own | stop)


def _price_in_draws(table: Table, own: AncestralSettings) -> dict[str, float]:
    """Draws need a log posterior: BIC's whole price, and prior odds of 1 in the variables.

    The default score has half of BIC's price, which suits only the best graph.
    """
    if (own.score, own.arc_penalty) != (MIXED, "auto"):
        return {}
    other_half = math.log(table.scored_rows) / 4
    return {"arc_penalty": round(math.log(table.shape.variables) + other_half, 1)}
