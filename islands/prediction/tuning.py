"""Which recipes to try next, and at last which members to learn."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from islands.networks.logs import log_sum
from islands.prediction.recipes import Recipe, first_recipes, neighbours
from islands.settings.search import MemeticSettings
from islands.tables import Floats, Table
from islands.tables.folds import Folds

_FOLDS, _MOST_HELD_OUT = 5, 10_000  # rows in one fold
_ENOUGH_CELLS, _ENOUGH_TARGETS = 100_000, 3000  # to tell recipes apart
_LEADERS = 2  # recipes, whose neighbours are tried next
_ROUNDS, _MEMBERS = 3, 24  # without a time limit
_TIMED_ROUNDS, _TIMED_MEMBERS = 8, 100
_LEAST_MEMBERS, _MOST_NUMBERS = 4, 1 << 21  # probabilities in all members: a file of some 40 MB
_STEPS, _LEAST_WEIGHT = 200, 0.02


class Trial(NamedTuple):
    logs: Floats  # of the probability of each row of one fold, or of its target
    size: int  # of the network, as `stored_size` counts it


class Choice(NamedTuple):
    """All that is needed of the trials once they are over. It tells nothing of single rows."""

    weights: dict[Recipe, float]  # of each recipe that earns one
    sizes: list[int]  # of their networks
    summary: str | None  # in words, for the result


class Tuning:
    def __init__(self, table: Table, settings: MemeticSettings) -> None:
        self._table, self._settings, rows = table, settings, table.row_count
        wanted = _ENOUGH_CELLS / len(table.names) if settings.target is None else _ENOUGH_TARGETS
        parts = min(max(_FOLDS, rows // _MOST_HELD_OUT), rows)
        self.folds = Folds(table, parts, settings.seed, math.ceil(wanted * parts / rows))
        if settings.target is not None:  # a row that lacks it cannot be tested on
            place = table.index(settings.target, "target")
            self.folds.held_out = [rows.having(place) for rows in self.folds.held_out]
        self._mass = np.concatenate([rows.mass for rows in self.folds.held_out])
        self.trials: dict[tuple[Recipe, int], Trial] = {}  # by recipe and fold

    def untried(self) -> list[Recipe]:
        """What is left of the first round that is not done.

        Each round follows from those before it alone, so the order in which trials end is nothing
        to it.
        """
        table, settings = self._table, self._settings
        recipes = first_recipes(table, settings)
        for _ in range(_TIMED_ROUNDS if settings.time_limit else _ROUNDS):
            if left := [recipe for recipe in recipes if recipe not in self._tested()]:
                return left
            for leader, _ in Counter(self._weights(recipes)).most_common(_LEADERS):
                recipes = list(dict.fromkeys([*recipes, *neighbours(leader, table, settings)]))
        return []

    def chosen(self, weights: dict[Recipe, float] | None = None) -> Choice:
        """Unless `weights` are given, the trials decide. Without any, the first recipe has all."""
        tested, first = self._tested(), first_recipes(self._table, self._settings)[0]
        weights = weights or (self._weights(tested) if tested else {first: 1.0})
        sizes = [self.trials.get((recipe, 0), Trial(self._mass, 0)).size for recipe in weights]
        return Choice(weights, sizes, self._summary(weights))

    def members(self, choice: Choice, count: int | None = None) -> list[Recipe]:
        """The recipe of each member to learn, or of the first `count`."""
        weights, settings = choice.weights, self._settings
        recipes = list(weights)
        turns = (recipes[place] for place in in_proportion(np.array([*weights.values()])))
        if count := count or settings.ensemble:
            return list(islice(turns, count))
        members = list(islice(turns, _TIMED_MEMBERS if settings.time_limit else _MEMBERS))
        sizes = np.cumsum([choice.sizes[recipes.index(recipe)] for recipe in members])
        return members[: max(int((sizes <= _MOST_NUMBERS).sum()), _LEAST_MEMBERS)]

    def _summary(self, weights: dict[Recipe, float]) -> str | None:
        first = first_recipes(self._table, self._settings)[0]
        if not {first, *weights} <= {*(recipes := self._tested())}:
            return None
        shares = np.log([*weights.values()])[:, None]
        blend = np.average(log_sum(self._logs(weights) + shares), weights=self._mass)
        plain = np.average(self._logs([first])[0], weights=self._mass)
        what = "a row" if self._settings.target is None else f"{self._settings.target!r} in a row"
        return (
            f"{len(recipes)} ways to learn a network were tried, each time with some rows held out "
            f"to test on, {self._mass.sum():,.0f} in all. There, the log-likelihood (the logarithm "
            f"of the probability; higher is better) of {what} was {blend:.4g} for the average of "
            f"the {len(weights)} that were chosen, and {plain:.4g} for one plain network."
        )

    def _tested(self) -> list[Recipe]:
        folds = Counter(recipe for recipe, _ in self.trials)
        return sorted(recipe for recipe in folds if folds[recipe] == len(self.folds.held_out))

    def _logs(self, recipes: Iterable[Recipe]) -> Floats:
        folds = range(len(self.folds.held_out))
        return np.array([np.concatenate([self.trials[r, f].logs for f in folds]) for r in recipes])

    def _weights(self, recipes: list[Recipe]) -> dict[Recipe, float]:
        weights = stacked(self._logs(recipes), self._mass).tolist()
        return {recipe: weight for recipe, weight in zip(recipes, weights, strict=True) if weight}


def stacked(logs: Floats, mass: Floats) -> Floats:
    """The weights whose mixture gives the rows the greatest likelihood (Smyth and Wolpert 1999).

    `logs` is [recipes, rows]. EM finds them, and those that are tiny become 0.
    """
    logs = np.maximum(logs, -1e300)
    chances, weights = np.exp(logs - logs.max(axis=0)), np.full(len(logs), 1 / len(logs))
    for _ in range(_STEPS):
        weights *= (chances * (mass / (weights[:, None] * chances).sum(axis=0))).sum(axis=1)
        weights /= weights.sum()
    # Rounded, so that no machine's last digit changes which recipes come next.
    weights = np.where(weights >= min(_LEAST_WEIGHT, weights.max()), weights.round(6), 0)
    return weights / weights.sum()


def in_proportion(weights: Floats) -> Iterator[int]:
    """Recipes without end, so that wherever this is cut off, each has had about its share."""
    had = np.zeros(len(weights))
    while True:
        yield (chosen := int((weights / (had + 0.5)).argmax()))
        had[chosen] += 1
