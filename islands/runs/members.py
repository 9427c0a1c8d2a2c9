"""One member of an ensemble: the search that its recipe asks for, its fit, and its test."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from islands.graphs.hubs import with_hub
from islands.networks.blend import Blend
from islands.networks.fitting import stored_size
from islands.prediction.clustering import find_clusters, with_cluster
from islands.prediction.recipes import Recipe
from islands.prediction.tuning import Trial
from islands.runs.building import fit_learned
from islands.runs.tasks import Learner
from islands.search.findings import Findings
from islands.settings.methods import STOP_RULES
from islands.settings.search import MemeticSettings, SearchSettings
from islands.tables import Floats, Table, with_gaps

_MOST_MB = 256
# No gain counts as progress, so a search ends once it has a whole network and has polished it.
# A longer one fits the training rows better, and new rows hardly so.
_BRIEF = {"patience": 25, "tolerance": 1e9}


@dataclass
class Member(Learner):
    settings: MemeticSettings
    recipe: Recipe

    def likeness(self) -> tuple[Table, SearchSettings]:
        table, clusters = self.table, self.recipe.clusters
        if clusters > 1:  # the number of variables can decide which kernels it needs
            table = with_cluster(table, np.zeros_like(table.counts), clusters)
        return table, _brief(self.settings)

    def searched(self) -> tuple[Table, SearchSettings]:
        table, recipe, target = self.table, self.recipe, self.settings.target
        seeds = np.random.SeedSequence(self.settings.seed).generate_state(4)
        random = np.random.RandomState(seeds)  # unlike a Generator's, the same under every numpy
        constrained = shaped = settings = _brief(recipe.scoring(table, self.settings))
        if recipe.clusters > 1:
            clusters = find_clusters(table, recipe.clusters, random)
            table = with_cluster(table, clusters, recipe.clusters)
        if target is not None:
            hub = table.index(target, "target")
            shaped = with_hub(table, _apart(table, settings), hub, recipe.shape)
        if recipe.clusters > 1:
            constrained, shaped = (_below_cluster(table, each) for each in (settings, shaped))
        counts = random.binomial(table.counts, recipe.share).astype(np.int64)  # 32 bits on Windows
        # A required regression needs its rows, and a tiny table has none to spare.
        self._thinned = recipe.share < 1 and counts.sum() > 2 * table.arities.clip(1).max() + 20
        # It is fitted to all rows, and its shape says nothing of which directions are open.
        self._clustered, self._constrained = table, constrained
        return table.recounted(counts) if self._thinned else table, shaped

    def model(self, found: Findings) -> Blend:
        guesses = None if self._thinned else found.guesses
        return fit_learned(self._clustered, self._constrained, found.best.arcs, guesses).blend


def _brief(settings: MemeticSettings) -> MemeticSettings:
    """Those of a short search on one core. They keep the `time_limit`."""
    unset = (*STOP_RULES, "ensemble", "target", "clusters")
    return settings.changed(**dict.fromkeys(unset) | _BRIEF).changed(
        **{"aim": "score", "tune_score": False, "hidden": (), "start": (), "islands": 1},
        time_limit=settings.time_limit,
        memory_mb=min(settings.memory_mb, _MOST_MB),
    )


def tested(settings: MemeticSettings, model: Blend, rows: Table, found: Findings) -> Trial:
    """By each row's probability or, with a target, by that of its value given the rest."""
    size = stored_size(model.members[0].arities, found.best.arcs)
    if not rows.row_count:
        return Trial(np.zeros(0), size)

    def logs_without(names: Iterable[str]) -> Floats:
        codes = with_gaps(rows.codes, (rows.index(name, "hidden") for name in names))
        return np.asarray(model.infer(codes, None, settings.seed).logs[0])

    if settings.target is None:
        return Trial(logs_without(()), size)
    rest = logs_without([*settings.hidden, settings.target])
    both = logs_without(set(settings.hidden) - {settings.target})
    return Trial(both - np.maximum(rest, -1e300), size)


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
