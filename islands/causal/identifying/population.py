"""The rows among which an effect is wanted."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from islands.causal.identifying.adjustment import Graphs
from islands.causal.question import Question
from islands.errors import InputError, counted, listed
from islands.graphs.paths import children_of, reach
from islands.networks.evidence import Range, is_vague, sensor_for, spelled_out
from islands.tables import Codes, Column, Table, gaps_in
from islands.tables.cells.decimal_mark import Notation
from islands.tables.lags import with_first_steps
from islands.tables.moments import moments_in
from islands.tables.subjects import names_a_time


def population(
    question: Question,
    table: Table,
    graphs: Graphs,
    following: set[int],
    instruments: Sequence[int],
) -> tuple[Table, list[str]]:
    """Those of the subgroup that show all that the question names, as it came about."""
    table = with_first_steps(table)
    inside = np.ones(len(table.counts), bool)
    for name, value in spelled_out(table.variables, question.among).items():
        if name == graphs.config.get("time") and table.structure.moments is not None:
            inside &= _at_times(table.structure.moments[0], name, value)
            continue
        index = table.index(name, "among")
        if index in following and not _is_a_visit(table, index):
            raise InputError(
                f"A subgroup must be settled before the cause is, and {name!r} may not be. If it "
                "is, name it in `adjust=`, or learn with it in an earlier one of the `tiers=`."
            )
        inside &= _with_value(table, graphs, index, value)
    if not inside.any():
        raise InputError("No row is in that subgroup.")

    cause, target = question.contrast.cause, question.contrast.target
    named = [cause, *sorted(question.following), *instruments]
    useful: Any = inside & ~gaps_in(table.codes[named]).any(axis=0)
    why = f"they lack one of {listed(table.names[each] for each in dict.fromkeys(named))}"
    if table.forced is not None:
        causes = graphs.best.causes
        between = reach(children_of(causes), [cause]) & reach(causes, [target])
        useful &= ~table.forced[sorted((between | {target}) - {cause})].any(axis=0)
        why += ", or the target or a variable on the way to it was set"
    if not useful.any():
        raise InputError("No row shows both the cause and the target, as it came about.")
    left_out = int(table.counts @ (inside & ~useful))
    notes = [
        f"{counted(left_out, 'row')} {'is' if left_out == 1 else 'are'} left out, since {why}."
    ]
    return table.recounted(table.counts * useful), notes if left_out else []


def _is_a_visit(table: Table, index: int) -> bool:
    """A time that tells each subject's rows apart, which no cause moves."""
    subjects = table.structure.subjects
    if not (table.structure.is_placed and names_a_time(table.names[index])):
        return False
    return np.unique([subjects, table.codes[index]], axis=1).shape[1] == len(table.counts)


def _at_times(moments: Codes, name: str, value: Any) -> Codes:
    if isinstance(value, Range):
        return (value.low <= moments) & (moments <= value.high)
    values = list(value) if isinstance(value, list | tuple | set) else [value]
    return np.isin(moments, moments_in(Column.of(name, values), Notation())[0])


def _with_value(table: Table, graphs: Graphs, index: int, value: Any) -> Codes:
    variable, cells = table.variables[index], table.codes[index]
    if is_vague(variable, value):
        if variable.continuous and not isinstance(value, Range):
            return np.any([_with_value(table, graphs, index, each) for each in value], axis=0)
        seen = ~gaps_in(cells)
        given = [variable.to_normal(np.where(seen, cells, 0))]
        return seen & (sensor_for(variable, value).log_density(given, np.ones(1)) == 0)
    matches = cells == graphs.blend.encode({variable.name: value}, "among")[index, 0]
    if variable.continuous and matches.sum() < 2:
        raise InputError(f"{variable.name!r} is continuous, so a subgroup needs a range of it.")
    return matches
