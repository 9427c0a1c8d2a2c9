"""The islands of the search for hidden causes, and those that then draw its rivals."""

from typing import Any

import numpy as np

from islands.evolution.ancestral.annealing import anneal, metropolis, new_journal
from islands.evolution.ancestral.changes import (
    APART,
    BACKWARD,
    FORWARD,
    HIDDEN,
    REFUSED,
    Graph,
    attempt_once,
    new_changer,
    whole_score,
)
from islands.evolution.island import Island
from islands.evolution.messages import NO_SCORE, Bulletin, Individual, Optimum
from islands.evolution.workspace import Workspace
from islands.graphs.ancestral import (
    both_ways,
    class_of,
    differing_parts,
    split_pairs,
)
from islands.graphs.arcs import Arc
from islands.graphs.dag import arcs_of, dag_from_arcs, parents_of
from islands.search.findings import Find
from islands.settings.search import AncestralSettings
from scoring.jit import Array, new_record
from scoring.random_streams import draw_uniform
from scoring.scorer import extend_one_family

TOLL = 1.0  # nats on each edge with two arrows
_REGION, _STEPS = 12, 6000  # variables, and steps for them
_HEATS = 1.5, 3.0, 6.0  # the first temperatures, in nats
_VARIABLES_PER_ANNEALING, _LEAST_ANNEALINGS = 5, 10  # in a generation: of all islands, and of each
_SPARE_LINKS = 24
_DRAW_STEPS, _LEAST_DRAW_STEPS = 120, 12_000  # for each variable, and in all
_NEAR_MISS, _MOST_NEAR_MISSES = 4.0, 3  # the nats that such an arc may lose, and how many per child


class AncestralIsland(Island):
    """An individual's genes list spouses as parents, and its first score is the whole graph's."""

    settings: AncestralSettings

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        settings, scored = self.settings, workspace.problem.scored
        self._variables, origin = scored.variables, settings.origins[index % len(settings.origins)]
        links = _SPARE_LINKS + max(
            np.bincount(np.ravel([(0, 0), *a])).max() for a in settings.origins
        )
        self._graph = Graph(*(dag_from_arcs([], scored.variables, links) for _ in Graph._fields))
        space, toll = scored.new_district_space(), int(TOLL * scored.unit)
        self._changer = new_changer(self._graph, self.scorer, space, toll)
        self._rules = self.constraints.rules
        self._life = new_record(score=0, annealings=0, before=NO_SCORE, listed=NO_SCORE)
        share = scored.variables // _VARIABLES_PER_ANNEALING // settings.islands
        self._annealings = max(share, _LEAST_ANNEALINGS)
        self._adopt(np.array(origin))

    def population(self) -> tuple[Array, Array]:
        own = self._individual()
        return own.dag[None], own.scores[None]

    def rehearse(self) -> None:
        self._anneal()
        self._merge(np.array([(0, 1), (1, 0)]))
        draw_uniform(self.stream)
        guide = self._new_guide()
        metropolis(self._changer, guide, self._rules, self.stream, 1, new_journal(1))

    def _arrays(self) -> dict[str, Any]:
        return super()._arrays() | {"graph": self._graph, "life": self._life}

    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        """The better of two graphs takes from the other."""
        self._life["before"] = self._life["score"]
        for migrant in migrants:
            pairs = arcs_of(migrant.dag)
            if migrant.score > self._life["score"]:
                pairs, better = arcs_of(self._individual().dag), pairs
                self._adopt(better)
            self._merge(pairs)

    def _evolve(self, bulletin: Bulletin) -> None:
        life = self._life
        while life["annealings"] < bulletin.until * self._annealings and not self.workspace.stop[0]:
            self._anneal()
        self.generation = min(int(life["annealings"]) // self._annealings, bulletin.until)
        self._consider(own := self._individual(), self.generation)
        stalled = self.generation == bulletin.until and life["before"] == own.score
        if stalled and life["listed"] != own.score:
            life["listed"], pairs = own.score, arcs_of(own.dag)
            key = repr(class_of(self._variables, pairs).written()).encode()
            self._optima.append(
                Optimum(key, 0, Find(pairs, own.score, self.generation, self.index))
            )

    def _anneal(self) -> None:
        heat, region = _HEATS[int(draw_uniform(self.stream) * len(_HEATS))], np.empty(_REGION, int)
        steps = min(_STEPS, 50 * self._variables**2)
        gain = anneal(self._changer, self._rules, self.stream, region, heat, new_journal(steps))
        self._life["score"] += gain
        self._life["annealings"] += 1

    def _individual(self) -> Individual:
        pairs = np.concatenate([arcs_of(self._graph.parents), arcs_of(self._graph.spouses)])
        scores = np.zeros(self._variables, np.int64)
        scores[0] = self._life["score"]
        return Individual(dag_from_arcs(pairs, self._variables), scores)

    def _adopt(self, pairs: Array) -> None:
        arcs, confounded = split_pairs(pairs)
        turned = [arc[::-1] for arc in arcs]
        for genes, links in zip(self._graph, (arcs, turned, both_ways(confounded)), strict=True):
            genes[:] = dag_from_arcs(links, len(genes), genes.shape[1] - 1)
        everyone = np.arange(self._variables).repeat(3).reshape(-1, 3)
        self._life["score"] = whole_score(self._changer, everyone)

    def _merge(self, pairs: Array) -> None:
        """Try each connected part of what is otherwise in that graph."""
        theirs = _edges(pairs)
        for part in differing_parts(arcs_of(self._individual().dag), pairs):
            own = sorted({(min(pair), max(pair)) for pair in part})
            changes = np.array([(*pair, theirs.get(pair, APART)) for pair in own])
            if (gain := attempt_once(self._changer, changes, self._changer.toll // 100)) != REFUSED:
                self._life["score"] += gain

    def _new_guide(self) -> Graph:
        """A copy of the graph as it is now, in which the pairs that it nearly joins are spouses.

        A chain seldom proposes a pair that is far apart in its guide, so it would be slow to give
        those edges their share.
        """
        graph, extender = self._graph, self.workspace.problem.scored.new_extender()
        spouses = {(one, other) for one, other in arcs_of(graph.spouses).tolist()}
        for child in range(self._variables):
            extender.wanted[:] = True
            extender.wanted[child] = False
            for genes in graph:
                extender.wanted[parents_of(genes[child])] = False
            parents = parents_of(graph.parents[child])
            score = extend_one_family(self.scorer, extender, child, parents)
            is_near = extender.scores > score - _NEAR_MISS * self.scorer.unit
            misses = np.flatnonzero(extender.wanted & is_near)
            best_first = misses[np.argsort(-extender.scores[misses], kind="stable")].tolist()
            spouses.update(both_ways((other, child) for other in best_first[:_MOST_NEAR_MISSES]))
        spouse_genes = dag_from_arcs(spouses, self._variables)
        return Graph(graph.parents.copy(), graph.children.copy(), spouse_genes)


class DrawingIsland(AncestralIsland):
    """A Markov chain from the origin. Each generation reports one draw on the optima list."""

    def __init__(self, workspace: Workspace, index: int) -> None:
        super().__init__(workspace, index)
        self._guide = self._new_guide()  # from the origin, so a resumed chain has the same one

    def _receive(self, bulletin: Bulletin, migrants: list[Individual]) -> None:
        """It takes none, so that the islands' draws are independent."""

    def _evolve(self, bulletin: Bulletin) -> None:
        self._consider(self._individual(), self.generation)
        while self.generation < bulletin.until and not self.workspace.stop[0]:
            least = min(_LEAST_DRAW_STEPS, 30 * self._variables**2)
            steps = max(_DRAW_STEPS * self._variables, least)
            self._life["score"] += metropolis(
                self._changer, self._guide, self._rules, self.stream, steps, new_journal(1)
            )
            self.generation += 1
            own, key = self._individual(), f"{self.index} {self.generation}".encode()
            find = Find(arcs_of(own.dag), own.score, self.generation, self.index)
            self._optima.append(Optimum(key, 0, find))


def _edges(pairs: Array) -> dict[Arc, int]:
    """By pair, with the lower variable first."""
    arcs, confounded = split_pairs(pairs)
    edges = {(min(arc), max(arc)): FORWARD if arc[0] < arc[1] else BACKWARD for arc in arcs}
    return edges | dict.fromkeys(confounded, HIDDEN)
