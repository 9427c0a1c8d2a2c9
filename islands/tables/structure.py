"""How the rows of a table depend on each other."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from islands.tables.columns import Label

_LEAST_SUBJECTS = 8  # for resamples of them to vary enough. With fewer, blocks of steps serve
_LEAST_BLOCKS = 20  # likewise


class RowStructure(NamedTuple):
    """With every field at its default, the rows are independent cases.

    Otherwise they come in order of subject and step.
    """

    subjects: NDArray[np.int64] | None = None  # [rows]
    steps: NDArray[np.int64] | None = None  # [rows], if there is a time
    moments: NDArray[np.float64] | None = None  # [lags + 1, rows]: those times, as numbers
    in_file_order: bool = False  # whether they are one subject's only since they drift in the file
    # The rest is what `islands.preparation.rows` makes of that, for a score.
    whitened: NDArray[np.float32] | None = None  # [`Table.widths`, rows]: what it sees instead
    levelled: bool = False  # whether the subjects' fixed effects are taken out of `whitened`
    price_factors: NDArray[np.float32] | None = None  # [variables, variables]: on each arc's price
    spurious: Sequence[Sequence[Label]] = ()  # pairs that only the order of the rows ties together

    @property
    def is_placed(self) -> bool:
        """Whether subjects or times give the rows their order."""
        return self.subjects is not None and not self.in_file_order

    def clusters(self, lags: int) -> NDArray[np.int64] | None:
        """[rows]: numbers for those that stay together, which are subjects or blocks of steps."""
        if self.subjects is None:
            return None
        subjects = np.unique(self.subjects, return_inverse=True)[1]
        if subjects.max() + 1 >= _LEAST_SUBJECTS:
            return subjects
        rows = len(subjects)
        length = max(min(round(2 * rows ** (1 / 3)) + lags, rows // _LEAST_BLOCKS), 1)
        places = np.arange(rows) if self.steps is None else self.steps - self.steps.min()
        return np.unique(subjects * (places.max() + 1) + places // length, return_inverse=True)[1]

    def taken(self, rows: NDArray[Any]) -> Self:
        arrays: Any = {name: own.take(rows, axis=-1) for name, own in self._arrays().items()}
        return self._replace(**arrays)

    def joined(self, other: Self) -> Self:
        both = {name: [own, getattr(other, name)] for name, own in self._arrays().items()}
        arrays: Any = {name: np.concatenate(parts, axis=-1) for name, parts in both.items()}
        return self._replace(**arrays)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        """Those that have an entry for each row."""
        names = "subjects", "steps", "moments", "whitened"
        return {name: own for name in names if (own := getattr(self, name)) is not None}
