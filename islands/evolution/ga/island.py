"""One population of the genetic algorithm of Brouard et al."""

from typing import Any

import numpy as np

from islands.evolution.ga.generations import evolve, new_parameters, new_population, reassess
from islands.evolution.ga.mutation import new_mutator
from islands.evolution.island import Island
from islands.evolution.messages import NO_SCORE, Bulletin, Individual, Outbox
from islands.evolution.workspace import Workspace
from islands.graphs.dag import new_walk
from islands.graphs.trees import plant_trees
from islands.settings.search import GaSettings
from scoring.jit import Array
from scoring.random_streams import seeded_permutation


class GaIsland(Island):
    settings: GaSettings

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        settings, rules, start = self.settings, workspace.rules, self.constraints.start
        rate = 1 / len(start) if settings.mutation_rate is None else settings.mutation_rate
        self.parameters = new_parameters(settings, rate)
        self.slots = new_population(start, settings.population, rate)
        size, adaptive = settings.population, settings.adaptive_mutation
        self.mutator = new_mutator(
            rules, workspace.information, new_walk(len(start)), size, adaptive
        )

    @property
    def planted(self) -> bool:
        return self.slots.course["best_score"] != NO_SCORE

    def population(self) -> tuple[Array, Array]:
        members = self.slots.members[: None if self.planted else 0]
        return self.slots.dags[members], self.slots.scores[members]

    def _arrays(self) -> dict[str, Any]:
        mutator = {"zeta": self.mutator.zeta, "tally": self.mutator.tally}
        return super()._arrays() | mutator | {"slots": self.slots}

    def _outbox(self) -> Outbox:
        bred = self.generation * self.settings.population
        repair_rate = float(self.mutator.tally["repairs"] / max(bred, 1))
        return super()._outbox()._replace(repair_rate=repair_rate)

    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        for slot, migrant in zip(self.slots.members[::-1], migrants, strict=False):
            self.slots.dags[slot], self.slots.scores[slot] = migrant
        if self.planted:
            reassess(self.slots, self.listed)

    def _evolve(self, bulletin: Bulletin) -> None:
        tree, stop, course = self.workspace.tree(), self.workspace.stop, self.slots.course
        if tree is None or stop[0]:
            return
        if not self.planted:
            self._plant(tree)
        while True:
            if course["best_score"] > self.best.score:
                self._consider(self.slots.best, int(course["best_generation"]))
            if course["stalled"] >= self.parameters["stall_limit"]:
                self._list_fittest()
            if self.generation >= bulletin.until or stop[0]:
                return
            # The kernel returns at each new best score, so that the history can record its time.
            to_beat = max(self.best.score, bulletin.best_score)
            state = self.slots, self.mutator, self.scorer, self.stream
            evolve(*state, self.parameters, self.listed, stop, bulletin.until, to_beat)
            self.generation = int(course["generation"])

    def _plant(self, tree: Array) -> None:
        """Make the first population: the spanning tree, directed from a different root in each.

        Together the islands use every root once before any twice (Brouard et al., footnote 2).
        """
        size, dags = self.settings.population, self.slots.dags
        order = seeded_permutation(len(tree), self.settings.seed)
        roots = order.take(np.arange(size) + self.index * size, mode="wrap")
        dags[:size] = self.constraints.required
        plant_trees(dags, tree, roots, self.workspace.rules, self.mutator.walk)
        if self.settings.start:
            dags[0] = self.constraints.start
        for slot in range(size):
            self.slots.scores[slot] = self.scored(dags[slot]).scores
        reassess(self.slots, self.listed)

    def _list_fittest(self) -> None:
        slot = self.slots.members[0]
        if self.slots.fitness[slot] != NO_SCORE:
            fittest = Individual(self.slots.dags[slot], self.slots.scores[slot])
            self._list_optimum(fittest, self.generation)
            reassess(self.slots, self.listed)
        self.slots.course["stalled"] = 0
