"""The main search, then trials of recipes on held-out rows, and then the ensemble's members."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from islands.cores import one_blas_thread
from islands.prediction.recipes import Recipe
from islands.prediction.tuning import Choice, Trial, Tuning
from islands.runs.follow_up import FollowUp, main_settings
from islands.runs.host import Host, Task
from islands.search.checkpoints import Checkpoints, State
from islands.search.findings import Findings, Tuned
from islands.search.searcher import Searcher
from islands.settings.search import MemeticSettings, SearchSettings
from islands.tables.table import Table

# Shares of a time limit: for the main search, at which trials end, and for one small search.
_MAIN, _TRIALS, _EACH = 0.1, 0.55, 0.12


def plain_settings(settings: MemeticSettings) -> SearchSettings:
    """Those of the main search, which gives the result its one network."""
    return main_settings(settings.changed(aim="score", ensemble=None), _MAIN)


class Prediction(FollowUp):
    def __init__(
        self,
        table: Table,
        settings: MemeticSettings,
        main: Searcher,
        host: Host,
        checkpoints: Checkpoints,
    ) -> None:
        saved = checkpoints.saved.get("prediction", {})
        super().__init__(settings.time_limit, main, host, checkpoints, saved.get("seconds", 0.0))
        self._table, self._settings = table, settings
        self._tuning = Tuning(table, settings, checkpoints.saved.get("trials", ()))
        self._choice: Choice | None = None
        if weights := {Recipe(*recipe): weight for recipe, weight in saved.get("weights", ())}:
            self._choice = self._tuning.chosen(weights)._replace(**saved["of_trials"])
        self._recipes = self._tuning.members(self._choice) if self._choice else []
        self._members: dict[int, bytes] = dict(saved.get("members", ()))
        self._hurried: int = saved.get("hurried", 0)
        self._too_slow = False  # whether a trial was given up

    def findings(self) -> Findings | None:
        found = self._main.findings()
        return found and found._replace(
            seconds=max(found.seconds, self._seconds),
            tuned=self._tuned(),
            hurried=self._hurried,
            stop_reason=self.stop_reason or "running",
        )

    def _tuned(self) -> Tuned:
        if not ((members := sorted(self._members.items())) and (choice := self._choice)):
            return Tuned([], [], None)
        recipes = self._tuning.members(choice, members[-1][0] + 1)
        had = Counter(recipes[number] for number, _ in members)
        return Tuned(
            [network for _, network in members],
            [choice.weights[recipes[number]] / had[recipes[number]] for number, _ in members],
            choice.summary,
        )

    @one_blas_thread
    def _follow(self, main: Findings) -> bool:
        """The dictionaries are copied as they grow, since other threads read them."""
        tuning = self._tuning
        while not self._choice and self._may_try() and (untried := tuning.untried()):
            for key, found in self._search_all(self._trials(untried)):
                self._too_slow |= not found.trial
                tuning.trials = tuning.trials | ({key: Trial(*found.trial)} if found.trial else {})
                self._checkpoints.save(self._state)
        if self._asked_to_stop:
            return False
        self._choice = self._choice or tuning.chosen()
        self._recipes = tuning.members(self._choice)
        left = (each for each in enumerate(self._recipes) if each[0] not in self._members)
        tasks = (self._task(number, recipe, self._table, number) for number, recipe in left)
        for number, found in self._search_all(tasks):
            assert found.network
            self._hurried += found.stop_reason == "time_limit"
            self._members = self._members | {number: found.network}
            self._checkpoints.save(self._state)
        return len(self._members) >= len(self._recipes)

    def _may_try(self) -> bool:
        limit = self._time_limit
        late = limit and self._seconds > _TRIALS * limit
        return not (self._asked_to_stop or late or self._too_slow)

    def _trials(self, untried: list[tuple[Recipe, int]]) -> Iterator[Task]:
        table, tuning = self._table, self._tuning
        for recipe, fold in untried:
            if not self._may_try():
                return
            training = table.recounted(table.counts - tuning.folds[fold])
            task = self._task((recipe, fold), recipe, training, fold)
            yield task._replace(held_out=tuning.held_out[fold])

    def _task(self, key: object, recipe: Recipe, table: Table, number: int) -> Task:
        parts = number, round(recipe.penalty * 1000), recipe.clusters, round(recipe.share * 10)
        [seed] = np.random.SeedSequence(self._settings.seed, spawn_key=parts).generate_state(1)
        seconds = self._time_limit and self._time_limit * _EACH
        settings = self._settings.changed(seed=int(seed), time_limit=seconds)
        return Task(key, table, settings, recipe=recipe)

    def _stage(self) -> tuple[str, float]:
        if not self._recipes:
            return f"tuning, trial {len(self._tuning.trials):,}", 0
        return f"member {len(self._members):,} of {len(self._recipes):,}", 0

    def _state(self) -> State:
        weights, sizes, summary = self._choice or Choice({}, [], None)
        return {
            "trials": list(self._tuning.trials.items()),
            "prediction": {
                "weights": list(weights.items()),
                "of_trials": {"sizes": sizes, "summary": summary},
                "members": list(self._members.items()),
                "hurried": self._hurried,
                "seconds": self._own_seconds,
            },
        }
