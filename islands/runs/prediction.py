"""The main search, then trials of recipes on held-out rows, and then the ensemble's members."""

from collections import Counter
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from islands.prediction.recipes import Recipe
from islands.prediction.tuning import Choice, Trial, Tuning
from islands.runs.follow_up import FollowUp, main_settings
from islands.runs.members import Member, tested
from islands.runs.tasks import cross_validation
from islands.search.checkpoints import State
from islands.search.findings import Findings, Tuned
from islands.settings.search import MemeticSettings, SearchSettings
from islands.tables import Table

# Shares of a time limit: for the main search, at which trials end, and for one small search.
_MAIN, _TRIALS, _EACH = 0.1, 0.55, 0.12


def plain_settings(settings: MemeticSettings) -> SearchSettings:
    """Those of the main search, which gives the result its one network."""
    return main_settings(settings.changed(aim="score", ensemble=None), _MAIN)


class Prediction(FollowUp):
    _settings: MemeticSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._tuning = Tuning(self._table, self._settings)
        self._hear_of_trials()
        self._choice: Choice | None = None
        if saved := self._checkpoints.saved.get("choice"):
            weights = {Recipe(*recipe): weight for recipe, weight in saved["weights"]}
            self._choice = self._tuning.chosen(weights)._replace(**saved["of_trials"])
        self._recipes = self._tuning.members(self._choice) if self._choice else []
        self._too_slow = False  # whether a trial of this start was given up

    def _with_outputs(self, main: Findings) -> Findings:
        if not ((members := self._learned("members")) and (choice := self._choice)):
            return main._replace(tuned=Tuned([], [], None))
        recipes = self._tuning.members(choice, max(members) + 1)
        had = Counter(recipes[number] for number in members)
        weights = [choice.weights[recipes[number]] / had[recipes[number]] for number in members]
        return main._replace(tuned=Tuned(list(members.values()), weights, choice.summary))

    def _follow(self, main: Findings) -> bool:
        tuning, judge = self._tuning, partial(tested, self._settings)
        while not self._choice and self._may_try() and (untried := tuning.untried()):
            trials = cross_validation(tuning.folds, untried, self._member, judge)
            self._map("trials", takewhile(lambda _: self._may_try(), trials))
            self._hear_of_trials()
        if self._asked_to_stop:
            return False
        self._choice = self._choice or tuning.chosen()
        self._recipes = recipes = tuning.members(self._choice)
        self._map("members", (self._member(r, self._table, n) for n, r in enumerate(recipes)))
        return len(self._done("members")) >= len(recipes)

    def _hear_of_trials(self) -> None:
        """One that was given up is forgotten, so that a run with more time can try it again."""
        self._too_slow = not all((trials := self._done("trials")).values())
        self._outputs["trials"] = trials = {key: each for key, each in trials.items() if each}
        self._tuning.trials = {(Recipe(*r), fold): Trial(*t) for (r, fold), t in trials.items()}

    def _may_try(self) -> bool:
        late = (limit := self._settings.time_limit) and self._seconds > _TRIALS * limit
        return not (self._asked_to_stop or late or self._too_slow)

    def _member(self, recipe: Recipe, table: Table, number: int) -> Member:
        parts = number, round(recipe.penalty * 1000), recipe.clusters, round(recipe.share * 10)
        [seed] = np.random.SeedSequence(self._settings.seed, spawn_key=parts).generate_state(1)
        limit = self._settings.time_limit
        settings = self._settings.changed(seed=int(seed), time_limit=limit and limit * _EACH)
        return Member(number, table, settings, recipe, patience=1)

    def _stage(self) -> tuple[str, float]:
        if not self._recipes:
            return f"tuning, trial {len(self._done('trials')):,}", 0
        return f"member {len(self._done('members')):,} of {len(self._recipes):,}", 0

    def _state(self) -> State:
        if not (choice := self._choice):
            return super()._state()
        of_trials = {"sizes": choice.sizes, "summary": choice.summary}
        saved = {"weights": [*choice.weights.items()], "of_trials": of_trials}
        return super()._state() | {"choice": saved}
