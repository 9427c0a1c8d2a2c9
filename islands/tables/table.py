"""The encoded table: labels at the edge, integer codes inside."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError

MAX_VARIABLES = 10_000
MAX_STATES = 65_535
Label = str | int | float | bool

logger = logging.getLogger(__name__)


class Column(NamedTuple):
    """A column as read: cell i is `labels[codes[i]]`, and a code of -1 is a gap."""

    name: object
    labels: Sequence[object]
    codes: NDArray[Any]
    declared: bool = False  # whether the labels' order is the user's


@dataclass(frozen=True)
class Table:
    """Variables are sorted by name, so that the order of the columns changes nothing."""

    names: tuple[Label, ...]
    states: tuple[tuple[Label, ...], ...]
    codes: NDArray[np.uint16]  # [variables, rows]

    @property
    def arities(self) -> NDArray[np.int64]:
        return np.array([len(states) for states in self.states], np.int64)

    def named(self, arcs: NDArray[Any]) -> list[tuple[Label, Label]]:
        return [(self.names[parent], self.names[child]) for parent, child in arcs.tolist()]

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.names, self.states)).encode())
        digest.update(self.codes.data)
        return digest.hexdigest()


def check_names(names: Iterable[object], source: str) -> None:
    texts = [str(_plain(name)) for name in names]
    if not texts:
        raise InputError(f"{source} has no columns.")
    if len(texts) > MAX_VARIABLES:
        raise InputError(f"{source} has {len(texts):,} columns; the limit is {MAX_VARIABLES:,}.")
    if "" in texts:
        raise InputError(f"Column {texts.index('') + 1} of {source} has no name. Name or drop it.")
    name, count = Counter(texts).most_common(1)[0]
    if count > 1:
        places = " and ".join([str(i) for i, text in enumerate(texts, 1) if text == name][:2])
        raise InputError(f"Columns {places} of {source} are both named {name!r}. Rename one.")


def encode(columns: Iterable[Column], source: str) -> Table:
    encoded = [(_plain(column.name), *_encode_column(column, source)) for column in columns]
    names, states, codes = zip(*sorted(encoded, key=lambda column: str(column[0])), strict=True)
    table = Table(names, states, np.array(codes))
    rows = table.codes.shape[1]
    if crowded := [n for n, s in zip(names, states, strict=True) if len(s) > max(20, rows / 2)]:
        logger.warning(
            "Most values differ in %s. Every value counts as a state: bin measurements, "
            "and drop identifiers.",
            ", ".join(map(repr, crowded[:5])) + (" and others" if crowded[5:] else ""),
        )
    return table


def _encode_column(column: Column, source: str) -> tuple[tuple[Label, ...], NDArray[np.uint16]]:
    where = f"Column {_plain(column.name)!r} of {source}"
    if len(column.codes) == 0:
        raise InputError(f"{source} has column names but no rows.")
    if len(column.labels) > MAX_STATES:
        raise InputError(
            f"{where} has {len(column.labels):,} states; the limit is {MAX_STATES:,}. "
            "Bin it or drop it."
        )
    labels = [_plain(label) for label in column.labels]
    states = [label for label in dict.fromkeys(labels) if label != ""]
    if not column.declared:
        states.sort(key=lambda label: (isinstance(label, str), label))
    code_of = {label: code for code, label in enumerate(states)}
    recode = np.array([code_of.get(label, MAX_STATES) for label in [*labels, ""]], np.uint16)
    codes = recode[column.codes]
    if len(gaps := np.flatnonzero(codes == MAX_STATES)):
        raise InputError(
            f"{where} has a gap in data row {gaps[0] + 1} ({len(gaps):,} in all). "
            "Fill the gaps with a label, or drop those rows."
        )
    return tuple(states), codes


def _plain(label: object) -> Label:
    """A value that JSON holds as it is."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, int) or (isinstance(label, float) and np.isfinite(label)):
        return label
    return str(label).strip()
