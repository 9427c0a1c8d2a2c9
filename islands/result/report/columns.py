"""What was done to each column of the table."""

from itertools import zip_longest
from typing import NamedTuple

from islands.errors import listed
from islands.preparation.shapes import in_words
from islands.result.contents import Contents, handling_of
from islands.tables import Variable
from islands.tables.notices import texts_by_column

_ROLES = {
    "counts": "It says how often each row occurred, and is no variable.",
    "weights": "It weights the rows, and is no variable.",
    "intervened": "It says which variables were set in each row, and is no variable.",
    "subject": "It says whose each row is, and is no variable.",
    "time": "It puts the rows in order, and is no variable.",
}


class Used(NamedTuple):
    name: str
    how: str
    gaps: int | None  # None if the result does not say
    notes: list[str]


def describe_columns(result: Contents) -> list[Used]:
    notes, variables = texts_by_column(result.notes), result.network.blend.variables
    gaps = [tally.gaps for tally in result.tallies]
    return [
        Used(str(variable.name), _how(variable), count, notes.get(variable.name, []))
        for variable, count in zip_longest(variables, gaps)
        if not variable.is_given
    ]


def left_out(result: Contents) -> dict[str, str]:
    """Why each column that is no variable is none, as far as the result names them."""
    config, used = result.config, set(map(str, result.variables))
    gone = dict.fromkeys(map(str, handling_of(result).left_out), "Left out.")
    noted = {str(name): " ".join(texts) for name, texts in texts_by_column(result.notes).items()}
    return (
        gone
        | {name: text[0].upper() + text[1:] for name, text in noted.items() if name not in used}
        | dict.fromkeys(config["drop"], "Left out, as `drop=` asked.")
        | {config[role]: text for role, text in _ROLES.items() if config.get(role)}
    )


def _how(variable: Variable) -> str:
    what = variable.time or "numbers"
    if variable.shape:
        states = f": {listed(variable.states, 8)}" if variable.states else ""
        return f"{in_words(variable).capitalize()}{states}."
    if variable.continuous:
        return f"Continuous: its {what} are used {'by rank' if variable.knots else 'as they are'}."
    if variable.cuts:
        return f"Its {what} are cut into {len(variable.cuts) + 1:,} ranges, called bins."
    if len(variable.states) == 1:
        return f"Constant, so without arcs: {listed(variable.states)}."
    return f"{len(variable.states):,} states: {listed(variable.states, 8)}."
