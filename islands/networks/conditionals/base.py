"""What every kind of conditional does: it fits, gives a density, draws, and stores itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from islands.networks.conditionals.family import Family
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.logs import Random
from islands.slow import pd
from islands.tables import Floats, Variable

Given = Sequence[Any]  # an array of values for each parent. The arrays broadcast together
Fields = dict[str, Any]
KINDS: list[type["Conditional"]] = []  # the last to be defined comes first


class Conditional(ABC):
    """How one variable depends on its parents. Values are states, or numbers on the normal scale.

    To add a kind, subclass this with a `field` of its own, and write the abstract methods. The
    others have slow or empty defaults.
    """

    field: ClassVar[str]  # a key by which a file shows that it holds this kind
    table: Floats | None = None  # if it is one: an axis for each parent, and then its own
    sd: float | None = None  # of its noise, if it has just one
    all_possible = False  # whether it is known to give no value a probability of 0

    @property
    def curves(self) -> bool:
        """Whether it has curves or products of its parents, besides trends and seasons."""
        return False

    def __init_subclass__(cls) -> None:
        if "field" in vars(cls):
            KINDS.insert(0, cls)

    @classmethod
    @abstractmethod
    def suits(cls, family: Family) -> bool:
        """Whether the family is to have this kind, unless one that was defined later takes it."""

    @classmethod
    @abstractmethod
    def fit(cls, family: Family, smoothing: Smoothing) -> Self: ...

    @abstractmethod
    def log_density(self, given: Given, own: Floats) -> Floats: ...

    @abstractmethod
    def draw(self, given: Given, rows: int, random: Random) -> Floats: ...

    @abstractmethod
    def to_fields(self) -> Fields:
        """Plain values, which stand beside those of its variable in a network's file."""

    @classmethod
    @abstractmethod
    def from_fields(cls, variable: Variable, parents: Sequence[Variable], fields: Fields) -> Self:
        """Raises an InputError if they do not fit the variables."""

    @classmethod
    def sketched(cls, family: Family) -> Self:
        """Good enough to draw gaps for a search, and so with no curve that its score cannot see."""
        return cls.fit(family, 1.0)

    def refitted(self, family: Family, smoothing: Smoothing) -> Self:
        """To another filling of the same table's gaps, with any choices of this fit kept."""
        return self.fit(family, smoothing)

    def is_like(self, other: "Conditional") -> bool:
        """Whether the two can be `pooled`."""
        return type(other) is type(self)

    @classmethod
    def pooled(cls, fits: Sequence[Self], smoothing: Smoothing) -> Self:
        """One that stands for the fits to several fillings of a table's gaps."""
        return fits[-1]

    def log_chances(self, given: Given, states: int) -> Floats:
        """Of a discrete variable, with an axis for its states at the end."""
        beside_states = [np.asarray(each)[..., None] for each in given]
        return self.log_density(beside_states, np.arange(states * 1.0))

    def log_factor(self, values: Sequence[Any], arities: Sequence[int]) -> Floats:
        """With an axis for each member whose `values` are None, and a last one for the rows."""
        shape = [arity for each, arity in zip(values, arities, strict=True) if each is None]
        axes = iter(np.indices((*shape, 1), float, sparse=True))
        *given, own = (next(axes) if each is None else each for each in values)
        logs = self.log_density(given, own)
        return np.broadcast_to(logs, np.broadcast_shapes(logs.shape, (*shape, 1)))

    @property
    def bent(self) -> frozenset[int]:
        """The places of the parents that it is known to curve in."""
        return frozenset()

    @property
    def size(self) -> int:
        """About how many numbers it holds."""
        return sum(np.size(value) for value in self.to_fields().values())

    def coefficient_frame(self, variable: Variable) -> "pd.DataFrame | None":
        return None

    def for_report(self, most: int) -> Fields:
        """What the report's scripts need to show and use it, in about `most` numbers."""
        return {}


def shortened(numbers: Any) -> list[float]:
    """With so many digits that rounding them again, to be shown, gives the same."""
    return [float(f"{number:.10g}") for number in np.ravel(numbers).tolist()]
