"""The columns that describe rows and are no variables: counts, weights and interventions."""

import re
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed, suggestion
from islands.settings.tables import RowSettings
from islands.tables.cells.numbers import MOST_STATES, as_numbers, is_gap_among_numbers
from islands.tables.cells.sheet import AnyColumn, Sheet
from islands.tables.columns import Column, Floats, Label, Names, Note, plain
from islands.tables.limits import MAX_ROWS, check_limit

_COUNTS = re.compile(r"(?i)freq(uency)?|counts?|cnt|n|num(ber)?|cases|total")
# Not a plain "weight" or "wt", which is more often a body's.
_WEIGHTS = re.compile(
    r"(?i).*wgt.*|wt(mec|int|ss|fa).*|(p|per|hh|final|sampl\w*|survey|svy|design)[\W_]*(wt|weights?)"
)


class AboutRows(NamedTuple):
    counts: NDArray[np.int64]  # 0 for a row that is not to be used
    weights: Floats | None  # as they were written
    intervened: Column | None


def columns_in(setting: str | None, names: Container[str]) -> list[str]:
    """Several columns may make a subject or a time together, as in day,beep."""
    if not setting:
        return []
    return [setting] if setting in names else [name.strip() for name in setting.split(",")]


def split_special(sheet: Sheet, settings: RowSettings, mark: str | None) -> tuple[Sheet, AboutRows]:
    if not sheet.columns or not len(sheet.columns[0].gaps):
        raise InputError(f"{sheet.source} has column names but no rows.")
    by_name = {str(column.name): column for column in sheet.columns}
    special: dict[str, Any] = {}
    for role, name in settings.special.items():
        names = columns_in(name, by_name)
        for each in names[-1:] if role == "subject" else names:  # a patient's centre is a variable
            special[role] = by_name.pop(each)
    counts, weights, notes = np.ones(len(sheet.columns[0].gaps)), sheet.weights, list(sheet.notes)
    if "counts" in special:
        counts = _numbers(special["counts"], sheet, mark)
        if (unusable := ~(counts >= 0) | (counts % 1 > 0)).any():
            raise InputError(
                f"Column {settings.counts!r} must hold whole numbers, 0 or more; data row "
                f"{unusable.argmax() + 1} does not. For survey weights, give `weights=` instead."
            )
        check_limit(counts.sum(), MAX_ROWS, "rows by its counts", sheet.source, "Scale them down.")
    if "weights" in special:
        weights = _numbers(special["weights"], sheet, mark)
        if (unusable := ~(weights >= 0)).any():
            raise InputError(
                f"Column {settings.weights!r} must hold a weight, 0 or more, in every row; data "
                f"row {unusable.argmax() + 1} does not."
            )
        if unused := int(counts[(weights == 0) & ~special["weights"].gaps].sum()):
            notes.append(Note(None, f"{unused:,} rows have a weight of 0, and are left out."))
    if weights is not None:
        counts[weights == 0] = 0
    rest = sheet._replace(columns=list(by_name.values()), notes=notes)
    return rest, AboutRows(counts.astype(np.int64), weights, special.get("intervened"))


def scaled_weights(weights: Floats | None, counts: NDArray[np.int64]) -> Floats | None:
    """With a mean of 1. None if they are all equal, since they then change nothing."""
    if weights is None or len(np.unique(weights[counts > 0])) < 2:
        return None
    weights = weights / weights.max()
    return weights / np.average(weights, weights=counts)


def doubts_about_weights(columns: Sequence[AnyColumn]) -> list[Note]:
    names = [column.name for column in columns if _WEIGHTS.fullmatch(str(column.name))]
    return [
        Note(None, f'{name!r} is a variable. If it holds survey weights, give `weights="{name}"`.')
        for name in names[:1]
    ]


def doubts_about_counts(columns: Sequence[AnyColumn]) -> list[Note]:
    """A column named like a count, beside columns that list each combination once."""
    labelled = [column for column in columns if isinstance(column, Column)]
    for counts in (column for column in labelled if _COUNTS.fullmatch(str(column.name))):
        others = [column.codes for column in labelled if column is not counts]
        is_whole = all(isinstance(label, int) and label >= 0 for label in counts.labels)
        are_states = sum(len(c.labels) <= MOST_STATES for c in labelled if c is not counts)
        if not (is_whole and 0 < are_states == len(columns) - 1):
            continue
        if np.unique(others, axis=1).shape[1] == len(counts.codes):
            text = (
                f"{counts.name!r} seems to say how often each row occurred. If so, give "
                f'`counts="{counts.name}"`, since each row now counts once.'
            )
            return [Note(None, text)]
    return []


def forced_cells(
    column: Column | None, variables: list[Label], in_file: list[Label]
) -> NDArray[np.bool_] | None:
    """[variables, rows]: those that the experimenter set. None if there are none."""
    if column is None:
        return None
    used, known = Names(variables), Names(in_file)
    by_label = np.zeros((len(variables), len(column.labels) + 1), bool)  # the last is for a gap
    for place, label in enumerate(column.labels):
        for name in [label] if label in known else filter(None, map(plain, str(label).split(";"))):
            if name in used:
                by_label[used.index(name, "intervened"), place] = True
            elif name not in known and not is_gap_among_numbers(name):
                raise InputError(
                    f"Column {column.name!r} says that {listed([name])} was set, which is no "
                    "column. Part several names by ;, and leave the cell empty where nothing was "
                    f"set (or give `na=` for such a label). {suggestion(str(name), known.texts)}"
                )
    forced = by_label[:, column.codes]
    return forced if forced.any() else None


def _numbers(column: Column, sheet: Sheet, mark: str | None) -> Floats:
    """NaN where there is no finite number, but 0 in an empty row."""
    numeric = as_numbers(column, mark, measured=True) or column
    labels = [np.nan if isinstance(label, str) else label for label in numeric.labels]
    numbers = np.array([*labels, np.nan], float)[numeric.codes]
    numbers[np.isinf(numbers)] = np.nan
    numbers[np.all([each.gaps for each in sheet.columns], axis=0)] = 0
    return numbers
