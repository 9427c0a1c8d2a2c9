"""What to make of each column: leave it out, bin it, or take its labels as states."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.settings.tables import TableSettings
from islands.tables.binning import choose_cuts
from islands.tables.columns import Column, Label, Note, folded, plain
from islands.tables.limits import MAX_STATES, check_limit
from islands.tables.notices import ColumnNote
from islands.tables.numbers import MOST_STATES, as_numbers, to_number
from islands.tables.variable import Variable

_ID_NAME = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$")
_PERHAPS_GAPS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "?")


class Decisions:
    """Decides about one column at a time, and keeps a note of each decision for the user."""

    def __init__(self, settings: TableSettings, mark: str | None) -> None:
        self.notes: list[ColumnNote] = []
        self._options, self._mark = settings, mark

    def typed(self, column: Column) -> Column:
        """Turn the labels into numbers, if all are numeric and no states were declared."""
        name, settings = str(column.name), self._options
        if name in settings.states or (column.declared and not self._must_bin(column)):
            return column
        if numeric := as_numbers(column, self._mark):
            return numeric
        if self._must_bin(column):
            odd = [label for label in column.labels if to_number(label) is None]
            raise InputError(
                f"Column {name!r} cannot be binned: it holds {listed(odd or column.labels, 3)}. "
                "Give `na=` for a label that means a gap."
            )
        return column

    def keeps(self, column: Column, counts: NDArray[Any]) -> bool:
        name, settings = str(column.name), self._options
        if name in (*settings.categorical, *settings.states) or self._must_bin(column):
            return True
        if not column.labels:
            reason = "it is empty"
        elif column.declared or not (kind := _useless_kind(column, counts)):
            return True
        else:
            reason = (
                f"it looks like {kind}{_stray_text(column)}. `categorical=` or `numeric=` keeps it"
            )
        of_many = "are left out, as empty or as identifiers or free text. `categorical=` keeps one."
        self._note(column, f"left out, since {reason}.", of_many)
        return False

    def variable(self, column: Column, counts: NDArray[Any]) -> Variable:
        name, settings = str(column.name), self._options
        numeric = all(map(_is_number, column.labels)) and not column.declared
        labelled = name in (*settings.categorical, *settings.states)
        if self._must_bin(column) or (
            numeric and len(column.labels) > MOST_STATES and not labelled
        ):
            variable = self._binned(column, counts)
        else:
            variable = self._labelled(column, counts)
        return replace(variable, gap_labels=settings.na)

    def _must_bin(self, column: Column) -> bool:
        return str(column.name) in (*self._options.numeric, *self._options.cuts)

    def _binned(self, column: Column, counts: NDArray[Any]) -> Variable:
        settings = self._options
        cuts = settings.cuts.get(str(column.name)) or choose_cuts(
            np.array(column.labels, float),
            column.frequencies(counts),
            settings.bins,
            settings.binning,
        )
        variable = Variable.binned(column.name, cuts)
        hint = "`bins=`, `cuts=` or `categorical=` changes that"
        text = f"{len(column.labels):,} values binned as {listed(variable.states)}. {hint}."
        self._note(column, text, f"are binned. {hint}.")
        return variable

    def _labelled(self, column: Column, counts: NDArray[Any]) -> Variable:
        name, settings = str(column.name), self._options
        check_limit(
            len(column.labels), MAX_STATES, "states", f"Column {name!r}", "Bin it or drop it."
        )
        if name in settings.states:
            states = [plain(state) for state in settings.states[name]]
            if "" in states or not states or len(set(map(str, states))) < len(states):
                raise InputError(
                    f"The states declared for {name!r} must be distinct, and not empty."
                )
            return Variable(column.name, tuple(states), ignore_case=settings.merge_case)
        states = [plain(label) for label in column.labels]
        if not column.declared:
            states.sort(key=lambda label: (isinstance(label, str), label))
        for spellings in _alike(states):
            if settings.merge_case:
                frequency = dict(zip(column.labels, column.frequencies(counts), strict=True))
                usual = max(spellings, key=frequency.__getitem__)
                states = [state for state in states if state == usual or state not in spellings]
                text = f"{listed(spellings)} are merged as {usual!r}."
                self._note(column, text, "have spellings that are merged.")
            else:
                apart = "are kept apart. `merge_case=True` merges them."
                self._note(column, f"{listed(spellings)} {apart}", f"have spellings that {apart}")
        for label in _PERHAPS_GAPS:
            if label in states:
                hint = f'`na=["{label}"]` would make it a gap.'
                self._note(
                    column, f"{label!r} is a state. {hint}", f"have the state {label!r}. {hint}"
                )
        if stray := _stray_text(column):
            of_many = "look like numbers, but a few words or a unit make their values states."
            self._note(column, f"its {len(states):,} values are states{stray}.", of_many)
        return Variable(column.name, tuple(states), ignore_case=settings.merge_case)

    def _note(self, column: Column, text: str, of_many: str) -> None:
        self.notes.append(ColumnNote(Note(column.name, text), of_many))


def _is_number(label: Label) -> bool:
    return not isinstance(label, str)


def _alike(labels: list[Label]) -> Iterator[list[Label]]:
    spellings: dict[str, list[Label]] = {}
    for label in labels:
        spellings.setdefault(folded(label), []).append(label)
    return (group for group in spellings.values() if len(group) > 1)


def _useless_kind(column: Column, counts: NDArray[Any]) -> str | None:
    labels = column.labels
    if len(labels) <= MOST_STATES:
        return None
    share = len(labels) / max(column.frequencies(counts).sum(), 1)
    if all(map(_is_number, labels)):
        whole = [label for label in labels if isinstance(label, int)]
        named = _ID_NAME.search(str(column.name))
        serial = len(whole) == len(labels) and max(whole) - min(whole) < 1.2 * len(whole)
        return (
            "an identifier"
            if (named and len(whole) == len(labels)) or (serial and share > 0.95)
            else None
        )
    if share > 0.3 and sum(str(label).count(" ") for label in labels) >= 3 * len(labels):
        return "free text"
    return "an identifier" if share > 0.8 else None


def _stray_text(column: Column) -> str:
    """Names the few words that keep a measurement from being numeric, if that is the case."""
    if len(column.labels) <= MOST_STATES or column.declared:
        return ""
    words = [x for x in column.labels if to_number(x) is None and to_number(x, ",") is None]
    if words and all(to_number(str(word).strip("%$€£ ")) is not None for word in words):
        return f", though only a unit, as in {words[0]!r}, keeps them from being numbers"
    if not words or len(words) > len(column.labels) / 4:
        return ""
    return f", though all are numbers but {listed(words, 3)} (`na=` makes a gap of a label)"
