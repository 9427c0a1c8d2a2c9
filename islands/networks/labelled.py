"""The variables of a model, as users see them."""

from islands.networks.blend import Blend
from islands.tables import Label


class Labelled:
    def __init__(self, blend: Blend) -> None:
        self.blend, self._variables, self._names = blend, blend.variables, blend.names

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
