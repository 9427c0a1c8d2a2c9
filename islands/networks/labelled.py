"""What every question to a model rests on: its variables' labels, and inference on their codes."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from islands.errors import InputError
from islands.networks.cautions import CausalGraph, cautions
from islands.networks.evidence import Evidence, is_vague
from islands.networks.inference.inferred import Inferred
from islands.tables.arrays import Codes
from islands.tables.columns import Column, Label, Names
from islands.tables.variable import Variable, gaps_in, put, unobserved

logger = logging.getLogger(__name__)


class Labelled(ABC):
    def __init__(self, variables: Sequence[Variable]) -> None:
        self._variables = tuple(variables)
        self._names = Names(self.variables, "The network has no variable")
        # After `do`: the variables that are forced, and the graphs as they were before.
        self._forced: tuple[list[int], list[CausalGraph]] | None = None

    @property
    def variables(self) -> list[Label]:
        """The names of the variables, as a list."""
        return [variable.name for variable in self._variables]

    @property
    def states(self) -> dict[Label, list[Label]]:
        """A dict from each variable to the list of its states. A continuous one has none."""
        return {variable.name: list(variable.states) for variable in self._variables}

    @property
    def continuous(self) -> list[Label]:
        """The names of the continuous variables, which take numbers instead of states."""
        return [variable.name for variable in self._variables if variable.continuous]

    @property
    def cuts(self) -> dict[Label, list[float]]:
        """A dict from each binned variable to the ascending numbers that separate its bins.

        A binned variable is a numeric column that was cut into ranges. A number that equals a cut
        belongs to the lower bin.
        """
        return {variable.name: list(variable.cuts) for variable in self._variables if variable.cuts}

    @abstractmethod
    def _infer(
        self, codes: Codes, target: int | None, seed: int, relative: bool = False
    ) -> Inferred:
        """ln P(target's state, the row). With `relative`, each row may be off by a constant."""

    def _caution(self, targets: Iterable[int]) -> None:
        if self._forced:
            causes, graphs = self._forced
            for text in cautions(graphs, self.variables, causes, set(targets)):
                logger.warning("%s", text)

    def _encode(self, evidence: Evidence, where: str) -> Codes:
        """As one row."""
        codes = unobserved(self._variables, 1)
        for name, value in evidence.items():
            index = self._names.index(name, where)
            if is_vague(self._variables[index], value):
                raise InputError(f"In {where}, {name!r} needs one value; got {value!r}.")
            put(codes, index, self._variables[index].encode(Column.of(name, [value])))
            if gaps_in(codes[index]):
                raise InputError(
                    f"In {where}, {name!r} has a gap for a value. Give a value, or omit it."
                )
        return codes
