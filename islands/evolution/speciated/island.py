"""One population of the speciated genetic algorithm of Kim et al."""

from typing import Any

import numpy as np

from islands.errors import InputError
from islands.evolution.island import Island
from islands.evolution.messages import Bulletin, Individual
from islands.evolution.speciated.generations import Population, Scratch, evolve, reassess, scatter
from islands.evolution.species import measure_differences
from islands.evolution.workspace import Workspace
from islands.graphs.dag import arcs_of, new_walk
from islands.graphs.paths import in_order
from islands.settings.search import SpeciatedSettings
from scoring.jit import Array, new_record

_PAPER_RATE = 0.01  # the mutation rate of Kim et al., section 4
_MOST_BITS = 1 << 30


class SpeciatedIsland(Island):
    settings: SpeciatedSettings

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        settings, shape = self.settings, self.constraints.start.shape
        size, variables = settings.population, shape[0]
        pairs = variables * (variables - 1) // 2
        if size * max(pairs, size) > _MOST_BITS:
            raise InputError(
                f"{size:,} chromosomes of {pairs:,} bits are past the limit of "
                f"{_MOST_BITS:,} in all. "
                "Lower `population=`, or use another method."
            )
        orders, bits = np.tile(np.arange(variables), (size, 1)), np.zeros((size, pairs), bool)
        self.slots = Population(
            orders,
            bits,
            dags=np.zeros((size, *shape), np.uint16),
            scores=np.zeros((size, variables), np.int64),
            totals=np.zeros(size, np.int64),
            course=new_record(generation=0, fittest=0, radius=0.0, started=0),
        )
        self.scratch = Scratch(
            orders.copy(),
            bits.copy(),
            differences=np.zeros((size, size), np.int64),
            shared=np.zeros(size),
            ranking=np.arange(size),
            places=np.empty(variables, np.int64),
            walk=new_walk(variables),
        )
        rate = settings.mutation_rate
        self.parameters = new_record(
            selected=max(round(settings.selection_rate * size), 1),
            crossover_rate=settings.crossover_rate,
            order_rate=_PAPER_RATE if rate is None else rate,
            bit_rate=min(_PAPER_RATE, 1 / max(pairs, 1)) if rate is None else rate,
        )

    def population(self) -> tuple[Array, Array]:
        ranking = np.argsort(-self.slots.totals, kind="stable")[: None if self._started else 0]
        return self.slots.dags[ranking], self.slots.scores[ranking]

    @property
    def _started(self) -> bool:
        return bool(self.slots.course["started"])

    def _arrays(self) -> dict[str, Any]:
        return super()._arrays() | {"slots": self.slots}

    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        worst_first = np.argsort(self.slots.totals, kind="stable")
        for place, migrant in zip(worst_first, migrants, strict=False):
            self._encode(place, migrant.dag)
        if migrants:
            reassess(self.slots, self.scratch, self.constraints, self.scorer)

    def _evolve(self, bulletin: Bulletin) -> None:
        slots, stop = self.slots, self.workspace.stop
        if not self._started:
            if stop[0]:
                return
            self._start()
        while True:
            fittest = slots.course["fittest"]
            self._consider(Individual(slots.dags[fittest], slots.scores[fittest]), self.generation)
            if self.generation >= bulletin.until or stop[0]:
                return
            state = slots, self.scratch, self.constraints, self.scorer, self.stream
            evolve(*state, self.parameters, stop, bulletin.until, self.best.score)
            self.generation = int(slots.course["generation"])

    def _start(self) -> None:
        """Make random networks with about one arc a variable.

        The radius within which networks share fitness is half the mean distance among these.
        """
        slots, differences = self.slots, self.scratch.differences
        size, variables = slots.orders.shape
        scatter(slots, self.stream, min(2 / max(variables - 1, 1), 0.5))
        if self.settings.start:
            self._encode(0, self.constraints.start)
        reassess(slots, self.scratch, self.constraints, self.scorer)
        if self.settings.sharing:
            measure_differences(slots.dags, differences)
            slots.course["radius"] = differences.sum() / max(size * (size - 1), 1) / 2
        slots.course["started"] = True

    def _encode(self, place: int, dag: Array) -> None:
        self.slots.orders[place] = in_order([gene[1 : 1 + gene[0]] for gene in dag.tolist()])
        low, high = np.sort(arcs_of(dag).astype(np.int64), axis=1).T
        self.slots.bits[place] = False
        self.slots.bits[place, high * (high - 1) // 2 + low] = True
