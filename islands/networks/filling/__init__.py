"""Fill a table's gaps with seeded draws from a network, and fit one to them. It loads numba."""

from islands.networks.filling.loop import Filling, Guesses
from islands.networks.filling.numbers import NumberFilling
from islands.networks.filling.states import StateFilling
from islands.tables import Table


def new_filling(table: Table, seed: int, saved: Guesses | None = None) -> Filling:
    return (NumberFilling if table.linear else StateFilling)(table, seed, saved or {})
