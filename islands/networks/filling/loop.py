"""Stochastic EM: fit a network to the guesses at a table's gaps, and draw them again, in turn."""

from abc import ABC, abstractmethod
from collections import deque
from typing import Any

import numpy as np

from islands.deadlines import in_a_hurry
from islands.networks.conditionals import kind_for
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.distribution import Distribution, Parents
from islands.tables import Codes, Table
from islands.tables.thinning import thinned, thinning

Guesses = dict[str, Any]
_LEAST_STEPS, _MOST_NUMBERS = 4, 1 << 26  # the latter in all the fits that are held for pooling
_ROUGH_SHARE = 0.2


class Filling(ABC):
    """Holds the current guess at each gap. A subclass stores the guesses, and draws them."""

    def __init__(self, table: Table, saved: Guesses) -> None:
        self.steps = 0  # that `settle` last took
        self._thinning = saved.get("thinning", thinning(table))
        self._source = thinned(table, self._thinning)

    def state(self) -> Guesses:
        return {"thinning": self._thinning}

    def usual_steps(self, share: float = 1.0) -> int:
        return max(int(share * self._steps_for_a_fit()), _LEAST_STEPS)

    def rough_steps(self) -> int:
        """For a fit that is one of many, or from which the guesses will move on."""
        return self.usual_steps(_ROUGH_SHARE)

    def settle(
        self, parents: Parents, steps: int, smoothing: Smoothing = 1.0, sketch: bool = False
    ) -> Distribution:
        """Returns the fits of the later half of the steps, pooled.

        In a hurry it takes fewer steps, but at least one. A `sketch` serves only a search.
        """
        variables, families = self._source.variables, self._begin(parents)
        fits: deque[list[Any]] = deque()
        for step in range(steps):
            if step == 0 or step == steps // 2 > 1:  # the choice of curves is the slow part
                kinds = zip(map(kind_for, families), families, strict=True)
                fits.append([kind.sketched(f) if sketch else kind.fit(f, 1.0) for kind, f in kinds])
            else:
                fits.append(
                    [own.refitted(f, 1.0) for own, f in zip(fits[-1], families, strict=True)]
                )
            if not step:
                most = max(_MOST_NUMBERS // sum(own.size for own in fits[0]), 2)
            families = self._redraw(Distribution(variables, parents, fits[-1]))
            self.steps = step + 1
            if len(fits) > min(self.steps - self.steps // 2, most):
                fits.popleft()
            if in_a_hurry():
                break
        alike = ([f for f in own if own[-1].is_like(f)] for own in zip(*fits, strict=True))
        return Distribution(variables, parents, [own[-1].pooled(own, smoothing) for own in alike])

    def redraw(self, network: Distribution) -> None:
        """Draw every gap once more, from a network that is fitted already."""
        self._begin(network.parents)
        self._redraw(network)

    @abstractmethod
    def table(self) -> Table:
        """With the guesses in place of the gaps."""

    @abstractmethod
    def _steps_for_a_fit(self) -> float:
        """A table with many gaps needs fewer to average out."""

    @abstractmethod
    def _begin(self, parents: Parents) -> list[Family]:
        """Get ready for this graph, and return what its first conditionals are to be fitted to."""

    @abstractmethod
    def _redraw(self, network: Distribution) -> list[Family]:
        """Draw every gap again, and return what the next conditionals are to be fitted to."""


def canonical_order(table: Table) -> Codes:
    """So that the order of the rows in the file changes nothing."""
    forced = () if table.forced is None else table.forced
    return np.lexsort([*forced, *([] if table.weights is None else [table.weights]), *table.codes])
