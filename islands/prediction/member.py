"""One member of an ensemble: the search that its recipe asks for, its fit, and its test."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from islands.graphs.constraints import make_constraints
from islands.graphs.hubs import with_hub
from islands.networks.fitting import fit_distribution
from islands.networks.network import Network
from islands.prediction.clustering import find_clusters, with_cluster
from islands.prediction.recipes import Recipe
from islands.settings.methods import STOP_RULES
from islands.settings.search import MemeticSettings
from islands.tables.arrays import Floats
from islands.tables.columns import Names
from islands.tables.table import Table
from islands.tables.variable import gap_for, gaps_in
from scoring.jit import Array

_MOST_MB = 256
# No gain counts as progress, so a search ends once it has a whole network and has polished it.
# A longer one fits the training rows better, and new rows hardly so.
_BRIEF = {"patience": 25, "tolerance": 1e9}


class Member(NamedTuple):
    table: Table  # with its clusters, if it has any
    searched: Table  # the rows of that on which to learn the arcs
    settings: MemeticSettings  # of that search
    constrained: MemeticSettings  # the same, without the arcs that only its shape asks for

    @classmethod
    def planned(cls, recipe: Recipe, table: Table, settings: MemeticSettings) -> "Member":
        seeds = np.random.SeedSequence(settings.seed).generate_state(4)
        random = np.random.RandomState(seeds)  # unlike a Generator's, the same under every numpy
        target, settings = settings.target, brief(recipe.scoring(table, settings))
        if recipe.clusters > 1:
            table = with_cluster(
                table, find_clusters(table, recipe.clusters, random), recipe.clusters
            )
        constrained = shaped = settings
        if target is not None:
            shaped = with_hub(table, _apart(table, settings), _place(table, target), recipe.shape)
        if recipe.clusters > 1:
            constrained, shaped = (_below_cluster(table, each) for each in (settings, shaped))
        counts = random.binomial(table.counts, recipe.share)
        # A required regression needs its rows, and a tiny table has none to spare.
        some = recipe.share < 1 and counts.sum() > 2 * table.arities.clip(1).max() + 20
        return cls(table, table.recounted(counts) if some else table, shaped, constrained)

    def fitted(self, arcs: Array, guesses: dict[str, Any] | None) -> Network:
        """The `guesses` are at the gaps of the rows that were searched."""
        settings, guesses = self.settings, guesses if self.searched is self.table else None
        fitted = fit_distribution(self.table, arcs, settings.smoothing, settings.seed, guesses)
        cpdag = make_constraints(self.table, self.constrained).equivalence.cpdag(arcs)
        return Network(fitted, self.table.named(list(cpdag.edges())))


def brief(settings: MemeticSettings) -> MemeticSettings:
    """Those of a short search on one core. They keep the `time_limit`."""
    unset = (*STOP_RULES, "ensemble", "target", "clusters")
    return settings.changed(**dict.fromkeys(unset) | _BRIEF).changed(
        **{"aim": "score", "tune_score": False, "hidden": (), "start": (), "islands": 1},
        time_limit=settings.time_limit,
        memory_mb=min(settings.memory_mb, _MOST_MB),
    )


def testable(table: Table, counts: Array, settings: MemeticSettings) -> Table:
    """The rows that `counts` holds out, less any that lack the target."""
    if settings.target is not None:
        counts = counts * ~gaps_in(table.codes[_place(table, settings.target)])
    return table.recounted(counts)


def tested(network: Network, rows: Table, settings: MemeticSettings) -> Floats:
    """The logarithm of each row's probability or, with a target, of its value given the rest."""
    if not rows.row_count:
        return np.zeros(0)

    def logs_without(names: Iterable[str]) -> Floats:
        codes = rows.codes.copy()
        codes[[_place(rows, name) for name in names]] = gap_for(codes)
        return np.asarray(network._infer(network._padded(codes), None, settings.seed).logs[0])

    if settings.target is None:
        return logs_without(())
    rest = logs_without([*settings.hidden, settings.target])
    return logs_without(set(settings.hidden) - {settings.target}) - np.maximum(rest, -1e300)


def _place(table: Table, name: str) -> int:
    return Names(table.names).index(name, "target or hidden")


def _apart(table: Table, settings: MemeticSettings) -> MemeticSettings:
    """A hidden cluster has no parents."""
    if not (last := table.variables[-1]).latent:
        return settings
    arcs = ((str(name), str(last.name)) for name in table.names[:-1])
    return settings.changed(forbid=(*settings.forbid, *arcs))


def _below_cluster(table: Table, settings: MemeticSettings) -> MemeticSettings:
    """The cluster does not count against a limit on parents."""
    limit = None if settings.max_parents is None else settings.max_parents + 1
    return with_hub(table, _apart(table, settings).changed(max_parents=limit), len(table.names) - 1)
