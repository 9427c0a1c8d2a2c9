"""What the islands of a divided search share, and how the coordinator merges their changes."""

from typing import NamedTuple

import numpy as np

from islands.evolution.memetic.crossover import differences, merge_patches, new_crosser
from islands.evolution.messages import Changes, Individual, Patch
from islands.search.problem import Problem
from islands.settings.search import MemeticSettings
from scoring.jit import Array, Record, new_record

MOST_PARTNERS = 14


class Shared(NamedTuple):
    """An island's copy, which the bulletins keep up to date."""

    network: Individual
    partners: Array  # uint16[variables, 1 + most partners]: their number, then the latest first
    wear: Array  # int64[variables]: visits by regions less changes; regions start at the least
    total: Record  # all the visits so far

    def update(self, changes: Changes, own: slice) -> None:
        """`own` are the variables whose partners this island decides, and so knows better."""
        patch = changes.patches  # the coordinator sends only one
        self.network.dag[patch.variables] = patch.genes
        self.network.scores[patch.variables] = patch.scores
        self.wear[patch.variables] -= 1
        kept = self.partners[own].copy()
        self.partners[changes.partners[:, 0]] = changes.partners[:, 1:]
        self.partners[own] = kept
        self.wear[changes.visits[:, 0]] += changes.visits[:, 1]
        self.total["visits"] += changes.visits[:, 1].sum()

    @property
    def passes(self) -> int:
        """How many regions the average variable has been in."""
        return int(self.total["visits"]) // len(self.wear)


def new_shared(start: Individual, most_partners: int) -> Shared:
    partners = np.zeros((len(start.dag), 1 + most_partners), start.dag.dtype)
    return Shared(start, partners, np.zeros(len(start.dag), np.int64), new_record(visits=0))


def is_divided(problem: Problem) -> bool:
    settings = problem.settings
    return isinstance(settings, MemeticSettings) and settings.divides(problem.scored.variables)


def merge_changes(network: Individual, reports: list[Changes | None]) -> tuple[Changes, int]:
    """Improve `network` by each island's patches, in island order.

    Returns all the changes as one, and the island whose patch was the last to gain.
    """
    before, crosser, gainer = network.copy(), new_crosser(len(network.dag)), 0
    some = [(island, report) for island, report in enumerate(reports) if report]
    for island, report in some:
        if len(report.ends):  # copies, because Ray's arrays are read-only
            gain, _ = merge_patches(network, report.patches.copy(), report.ends.copy(), crosser)
            gainer = island if gain else gainer
    partners = np.concatenate([report.partners for _, report in some])
    visits = np.concatenate([report.visits for _, report in some])
    counts = np.bincount(visits[:, 0], visits[:, 1], len(network.dag))
    return new_changes([differences(before, network)], network, partners, counts), gainer


def patched(network: Individual, reports: list[Changes | None]) -> Individual:
    """A copy, with every gene of the patches as it is, whether or not it gains."""
    network = network.copy()
    for patch in (report.patches for report in reports if report):
        network.dag[patch.variables], network.scores[patch.variables] = patch.genes, patch.scores
    return network


def new_changes(
    patches: list[Patch], network: Individual, partners: Array, visits: Array
) -> Changes:
    """`visits` has a count for every variable."""
    [visited], nothing = visits.nonzero(), Patch.of(network, np.arange(0))
    return Changes(
        Patch.joined([nothing, *patches]),
        np.cumsum([len(patch.variables) for patch in patches], dtype=np.int64),
        partners,
        np.column_stack([visited, visits[visited]]).astype(np.int32),
    )
