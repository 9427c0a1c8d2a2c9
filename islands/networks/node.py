"""One variable with its parents and probabilities, as network files read and write it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from islands.errors import InputError
from islands.networks.distribution import Floats
from islands.tables.columns import Label
from islands.tables.limits import MAX_FAMILY_CELLS, MAX_PARENTS, MAX_STATES
from islands.tables.variable import Variable

ROUNDING = 0.02  # published tables have few digits


class FittedNode(NamedTuple):
    """A variable of a network, as a format writes it. A `Node` becomes one by being checked."""

    variable: Variable
    parents: list[Label]
    # An axis for each parent, and then one for the variable's own states. In a network with
    # continuous variables, which only some formats take, it may be a `Regression` or a `Softmax`.
    table: Any
    strengths: Sequence[float] = ()  # of the arc from each parent, if there was a bootstrap


class Node(NamedTuple):
    """A variable as a file describes it."""

    variable: Variable
    parents: Sequence[Label]
    # In any shape; the last parent, then the state, changes fastest. Or else `linear_fields`.
    probabilities: ArrayLike | dict[str, Any]


def arcs_among(nodes: Iterable[FittedNode]) -> Iterator[tuple[Label, Label, float | None]]:
    """Each parent and child, with the arc's strength if it has one."""
    for node in nodes:
        for parent, strength in zip_longest(node.parents, node.strengths):
            yield parent, node.variable.name, strength


def check_table_size(name: Label, shape: Sequence[int]) -> None:
    cells = np.prod([int(length) for length in shape], dtype=object)
    if cells > MAX_FAMILY_CELLS or len(shape) > MAX_PARENTS + 1:
        raise InputError(
            f"With its {len(shape) - 1} parents, the table of {name!r} would have {cells:,} cells. "
            f"The limits are {MAX_PARENTS} parents and {MAX_FAMILY_CELLS:,} cells."
        )


def check_node(node: Node) -> None:
    name, states = node.variable.name, node.variable.states
    if node.variable.continuous and states:
        raise InputError(f"{name!r} is continuous, so it cannot have states.")
    if not (
        node.variable.continuous or 0 < len(set(map(str, states))) == len(states) <= MAX_STATES
    ):
        raise InputError(f"{name!r} needs 1 to {MAX_STATES:,} states, all different.")
    if len(set(node.parents)) < len(node.parents):
        raise InputError(f"{name!r} has a parent twice.")


def checked_table(node: Node, parent_arities: list[int]) -> Floats:
    name, states = node.variable.name, node.variable.states
    if not states or not all(parent_arities):
        raise InputError(f"{name!r} or a parent is continuous, so it needs coefficients.")
    shape = (*parent_arities, len(states))
    check_table_size(name, shape)
    table = np.array(node.probabilities, float)
    if table.size != np.prod(shape):
        raise InputError(
            f"{name!r} needs {np.prod(shape):,} probabilities, and has {table.size:,}."
        )
    table = table.reshape(shape)
    sums = table.sum(axis=-1, keepdims=True)
    if not ((table >= 0).all() and (abs(sums - 1) <= ROUNDING).all()):
        raise InputError(
            f"The probabilities of {name!r} must be at least 0, and sum to 1 in each row."
        )
    return np.where(abs(sums - 1) < 1e-12, table, table / sums)
