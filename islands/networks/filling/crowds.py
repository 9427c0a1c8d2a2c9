"""Rows with gaps that each occur very often, filled without making a copy for each occurrence.

Copies that agree on all their other cells face the same odds for a gap. So one multinomial draw
shares them out among its states, just as drawing for each copy would.
"""

from typing import NamedTuple

import numpy as np

from islands.networks.distribution import Distribution
from scoring.jit import Array


class Crowds(NamedTuple):
    """Each entry is one way of filling a row, and how many of its copies are filled so."""

    gaps: Array  # bool[entries, variables]
    guesses: Array  # uint16[entries, variables]
    counts: Array  # int64[entries]

    def redrawn(self, network: Distribution, random: np.random.Generator) -> "Crowds":
        crowds = self
        for variable in np.flatnonzero(self.gaps.any(axis=0)).tolist():
            unknown = crowds.gaps[:, variable]
            gaps, guesses, counts = crowds._take(unknown)._merged_but_for(variable)
            shares = random.multinomial(counts, _chances(network, guesses, variable))
            entries, states = shares.nonzero()
            drawn = Crowds(gaps[entries], guesses[entries], shares[entries, states])
            drawn.guesses[:, variable] = states
            crowds = Crowds(*map(np.concatenate, zip(crowds._take(~unknown), drawn, strict=True)))
        return crowds

    def _take(self, entries: Array) -> "Crowds":
        return Crowds(*(part[entries] for part in self))

    def _merged_but_for(self, variable: int) -> "Crowds":
        keys = np.hstack([np.packbits(self.gaps, axis=1), self.guesses])
        keys[:, variable - self.guesses.shape[1]] = 0
        whole_keys = np.ascontiguousarray(keys).view(f"V{keys[0].nbytes}").ravel()
        _, firsts, merged = np.unique(whole_keys, return_index=True, return_inverse=True)
        return self._take(firsts)._replace(counts=np.bincount(merged, self.counts).astype(np.int64))


def _chances(network: Distribution, rows: Array, variable: int) -> Array:
    """[rows, states]: the chance of each state of the variable, given the rest of the row."""
    states = np.arange(network.tables[variable].shape[-1])
    chances = np.ones((len(rows), len(states)))
    for child, parents in enumerate(network.parents):
        if variable in (family := (*parents, child)):
            cells = tuple(states if each == variable else rows[:, each, None] for each in family)
            chances *= network.tables[child][cells]
            chances /= chances.sum(axis=1, keepdims=True)
    return chances
