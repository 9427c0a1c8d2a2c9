"""What every island does, whatever its method: take an inbox, evolve, and fill an outbox."""

import time
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from islands.evolution.messages import NO_SCORE, Bulletin, Improvement, Individual, Optimum, Outbox
from islands.evolution.optima import is_listed, list_capacity, listing, merge_listings
from islands.evolution.snapshots import copy_in, copy_out, rebuilt
from islands.evolution.workspace import Workspace
from islands.graphs.dag import arcs_of, parents_of
from islands.search.findings import Find
from scoring.jit import Array, kernel
from scoring.random_streams import island_stream
from scoring.scorer import Scorer, family_score


class Island(ABC):
    """One population. A method subclasses this.

    `step` is called once an epoch. It calls `_receive` with the migrants, then `_evolve`, and then
    `_outbox`, which reads `population`. Between steps, `state` may be taken; a new island that is
    given it through `restore` must go on exactly as this one would.
    """

    def __init__(self, workspace: Workspace, index: int) -> None:
        self.workspace, self.index = workspace, index
        self.settings, self.constraints = workspace.settings, workspace.problem.constraints
        self.equivalence = workspace.problem.equivalence
        self.scorer = workspace.new_scorer()
        self.stream = island_stream(self.settings.seed, index)
        self.epoch = -1
        self.generation = 0
        self.listed = np.empty((0, 2), np.int64)
        self.best = Find(np.empty((0, 2), np.uint16), NO_SCORE, 0, index)
        self._best_before_epoch = NO_SCORE
        self._improvements: list[Improvement] = []
        self._optima: list[Optimum] = []
        self._reported: Outbox | None = None
        self._last_outbox: Outbox | None = None

    def step(self, bulletin: Bulletin, migrants: list[Individual]) -> Outbox:
        """Run an epoch, or as much of it as the stop flag allows.

        Asked for the same epoch again, the island carries on with it and reports all of it. Asked
        for the one before, it repeats that report. So neither a retried call nor an interruption
        changes the search.
        """
        stop = self.workspace.stop
        if bulletin.epoch == self.epoch - 1 and self._last_outbox:
            return self._last_outbox
        if bulletin.epoch > max(self.epoch, 0) and stop[0]:  # an epoch before may be unfinished
            return self._outbox()
        if bulletin.epoch == self.epoch + 1:
            self.epoch, self._last_outbox = self.epoch + 1, self._reported
            self._best_before_epoch, self._improvements, self._optima = self.best.score, [], []
            if self.epoch == 0:
                self._consider(self.scored(self.constraints.start), 0)
            self._note_listed(bulletin.listed)
            self._receive(bulletin, migrants)
        elif bulletin.epoch != self.epoch:
            raise RuntimeError(
                f"Island {self.index} is in epoch {self.epoch}, not {bulletin.epoch}"
            )
        self._evolve(bulletin)
        self._reported = self._outbox()
        return self._reported

    def state(self) -> dict[str, Any]:
        """A copy of all that steers the island, as plain data."""
        return {
            "epoch": self.epoch,
            "generation": self.generation,
            "listed": self.listed,
            "best": self.best,
            "best_before_epoch": self._best_before_epoch,
            "optima": list(self._optima),
            "improvements": list(self._improvements),
            "last_outbox": self._last_outbox,
            "arrays": copy_out(self._arrays()),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.epoch, self.generation = state["epoch"], state["generation"]
        self.listed, self.best = np.array(state["listed"]), Find(*state["best"])
        self._best_before_epoch = state["best_before_epoch"]
        self._optima = rebuilt(list[Optimum], state["optima"])
        self._improvements = [Improvement(*each) for each in state["improvements"]]
        self._last_outbox = rebuilt(Outbox, state["last_outbox"])
        copy_in(state["arrays"], self._arrays())

    def rehearse(self) -> None:
        """Call every kernel once, on an island that is then thrown away."""
        self.step(Bulletin(epoch=0, until=0), [])
        self.step(Bulletin(epoch=1, until=1), [])
        self._list_optimum(self.scored(self.constraints.start), 0)

    def finds(self) -> list[Find]:
        """The population, as candidates for an ensemble."""
        individuals = map(Individual, *self.population())
        return [Find(arcs_of(i.dag), i.score, self.generation, self.index) for i in individuals]

    def scored(self, dag: Array) -> Individual:
        return scored_individual(self.scorer, dag)

    @abstractmethod
    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        """Take in the migrants. `self.listed` already has the new optima."""

    @abstractmethod
    def _evolve(self, bulletin: Bulletin) -> None:
        """Advance `self.generation` to `bulletin.until`, unless stopped."""

    @abstractmethod
    def population(self) -> tuple[Array, Array]:
        """Copies of the DAGs and of their genes' scores, fittest first."""

    def _arrays(self) -> dict[str, Any]:
        """The state that kernels update in place: arrays, records, and named tuples of them."""
        return {"stream": self.stream}

    def _consider(self, individual: Individual, generation: int) -> None:
        """Keep it if it is the island's best so far."""
        if (score := individual.score) > self.best.score:
            self.best = Find(arcs_of(individual.dag), score, generation, self.index)
            self._improvements.append(Improvement(time.time(), generation, score))

    def _list_optimum(self, individual: Individual, generation: int) -> None:
        dag = individual.dag
        find = Find(arcs_of(dag), individual.score, generation, self.index)
        key, signature = self.equivalence.key(find.arcs), self.equivalence.signature(dag)
        self._optima.append(Optimum(key, signature, find))
        self._note_listed(listing(self._optima[-1:]))

    def _is_listed(self, individual: Individual) -> bool:
        return is_listed(self.equivalence.signature(individual.dag), individual.score, self.listed)

    def _note_listed(self, new: Array) -> None:
        if len(new):
            self.listed = merge_listings(self.listed, new, list_capacity(self.settings))

    def _outbox(self) -> Outbox:
        dags, scores = self.population()
        leaving = slice(self.settings.migrants if self.epoch else 0)
        return Outbox(
            generation=self.generation,
            stopped=bool(self.workspace.stop[0]),
            best_score=self.best.score,
            best=self.best if self.best.score > self._best_before_epoch else None,
            improvements=list(self._improvements),
            emigrants=list(map(Individual, dags[leaving].copy(), scores[leaving].copy())),
            optima=list(self._optima),
            mean_score=float(scores.sum(axis=1).mean()) if len(dags) else self.best.score,
            diversity=float((scores != scores[0]).mean()) if len(dags) else 0.0,
            age=self.generation,
        )


def scored_individual(scorer: Scorer, dag: Array) -> Individual:
    individual = Individual(dag.copy(), np.empty(len(dag), np.int64))
    score_genes(scorer, np.arange(len(dag)), individual.dag, individual.scores)
    return individual


@kernel
def score_genes(scorer: Scorer, children: Array, genes: Array, scores: Array) -> None:
    for row, child in enumerate(children):
        scores[row] = family_score(scorer, child, parents_of(genes[row]))
