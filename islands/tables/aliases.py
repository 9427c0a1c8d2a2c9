"""Columns that stand for a variable of another name: its copies, and its columns of 0 and 1."""

from collections.abc import Mapping, Sequence

from islands.errors import InputError
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.sheet import AnyColumn
from islands.tables.columns import Column, Names
from islands.tables.encode.twins import as_one, is_zero_or_one
from islands.tables.variable import Variable


def names_and_aliases(variables: Sequence[Variable]) -> Names:
    """For arcs and tiers, in which an alias means its variable."""
    aliases = {str(name): i for i, variable in enumerate(variables) for name in variable.aliases}
    aliases |= {f"{v.series}[t]": i for i, v in enumerate(variables) if v.series and not v.role}
    return Names((variable.name for variable in variables), aliases=aliases)


def column_for(
    variable: Variable, columns: Mapping[str, AnyColumn], notation: Notation
) -> AnyColumn | None:
    """Its own, or else one that is made of those that stand for it."""
    if (own := columns.get(str(variable.name))) is not None:
        return own
    for name, offset, slope in variable.copies:
        if (copy := columns.get(str(name))) is not None:
            numbers = Variable(name, (), continuous=True).encode(copy, notation)
            return Measurements(variable.name, offset + slope * numbers)
    parts = [columns.get(str(name)) for name in variable.parts]
    if not any(parts):
        return None
    rows, group = len(next(filter(None, parts)).gaps), []
    for name, part in zip(variable.parts, parts, strict=True):
        part = part or Column.of(name, [""] * rows)
        if not (isinstance(part, Column) and is_zero_or_one(part)):
            raise InputError(f"Column {name!r} is a part of {variable.name!r}, so it takes 0 or 1.")
        group.append(part)
    return as_one(variable.name, group)
