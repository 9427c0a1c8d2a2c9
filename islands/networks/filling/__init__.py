"""Fill a table's gaps with seeded draws from a network, and fit one to them. It loads numba."""

from collections.abc import Iterator
from itertools import chain, repeat

from islands.networks.distribution import Parents
from islands.networks.filling.loop import Filling, Guesses
from islands.networks.filling.numbers import NumberFilling
from islands.networks.filling.states import StateFilling
from islands.tables import Table


def new_filling(table: Table, seed: int, saved: Guesses | None = None) -> Filling:
    return (NumberFilling if table.linear else StateFilling)(table, seed, saved or {})


def filled_tables(table: Table, parents: Parents, seed: int) -> Iterator[Table]:
    """Endlessly, each with its gaps drawn afresh under this graph."""
    filling = new_filling(table, seed)
    for steps in chain([filling.usual_steps(0.3)], repeat(2)):
        filling.settle(parents, steps)
        yield filling.table()
