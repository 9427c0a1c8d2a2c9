"""What to make of each column: leave it out, bin it, or take it as states or as numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.settings.tables import TableSettings
from islands.tables.binning import choose_cuts
from islands.tables.columns import Column, Label, Note, folded, plain
from islands.tables.joint_binning import in_bins, joint_cuts
from islands.tables.limits import MAX_STATES, check_limit
from islands.tables.measurements import Measurements
from islands.tables.notices import ColumnNote
from islands.tables.numbers import MOST_STATES, as_numbers, to_number
from islands.tables.ranks import Curve
from islands.tables.sheet import AnyColumn
from islands.tables.variable import Variable

_ID_NAME = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$")
_PERHAPS_GAPS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "?")
_LEAST_SPREAD = 1e-100  # of a continuous variable that is not constant
_MANY_STATES = 50
_SAMPLE = 2000  # rows, enough to show its commonest value


class Decisions:
    """Decides about one column at a time, and keeps a note of each decision for the user."""

    def __init__(self, settings: TableSettings, mark: str | None) -> None:
        self.notes: list[ColumnNote] = []
        self._options, self._mark = settings, mark
        self._cuts: dict[str, Sequence[float]] = dict(settings.cuts)

    def typed(self, column: AnyColumn) -> AnyColumn:
        """Turn the labels into numbers, if all are numeric and no states were declared."""
        name, settings = str(column.name), self._options
        if isinstance(column, Measurements) or name in settings.states:
            return column
        if column.declared and not self._said_numeric(column):
            return column
        if numeric := as_numbers(column, self._mark):
            return numeric
        if self._said_numeric(column):
            odd = [label for label in column.labels if to_number(label) is None]
            kind = "continuous" if settings.may_be_continuous(name) else "binned"
            held = listed(odd or column.labels, 3) or "nothing"
            raise InputError(
                f"Column {name!r} cannot be {kind}: it holds {held}. "
                "Give `na=` for a label that means a gap."
            )
        return column

    def keeps(self, column: AnyColumn, counts: NDArray[Any]) -> bool:
        name, settings = str(column.name), self._options
        if isinstance(column, Measurements) or self._said_numeric(column):
            return True
        if name in (*settings.categorical, *settings.states):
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

    def variables(self, columns: list[AnyColumn], counts: NDArray[Any]) -> list[Variable]:
        if self._options.binning == "joint":
            self._choose_joint_cuts([each for each in columns if isinstance(each, Column)], counts)
        return [self._variable(column, counts) for column in columns]

    def _choose_joint_cuts(self, columns: list[Column], counts: NDArray[Any]) -> None:
        measured, others = [], []
        for column in columns:
            if not self._is_measured(column, counts):
                others += [column] if 0 < len(column.labels) <= _MANY_STATES else []
            elif cuts := self._cuts.get(str(column.name)):
                others.append(in_bins(column, cuts))
            elif not self._options.may_be_continuous(str(column.name)):
                measured.append(column)
        if measured:
            chosen = joint_cuts(measured, others, counts, self._options.bins)
            self._cuts |= {str(c.name): cuts for c, cuts in zip(measured, chosen, strict=True)}

    def _variable(self, column: AnyColumn, counts: NDArray[Any]) -> Variable:
        if isinstance(column, Measurements):
            variable = self._continuous(column, counts)
        elif not self._is_measured(column, counts):
            variable = self._labelled(column, counts)
        elif self._options.may_be_continuous(str(column.name)):
            variable = self._continuous(Measurements.of(column), counts)
        else:
            variable = self._binned(column, counts)
        return replace(variable, gap_labels=self._options.na)

    def doubt_beside_numbers(self, variable: Variable) -> None:
        """For a table that has continuous variables."""
        if len(variable.states) > _MANY_STATES:
            advice = (
                "each with coefficients of its own. Dates and amounts are better as plain numbers."
            )
            text = f"it has {len(variable.states)} states, {advice}"
            self._note(variable, text, f"have very many states, {advice}")

    def _said_numeric(self, column: Column) -> bool:
        settings = self._options
        return str(column.name) in (*settings.numeric, *settings.cuts, *settings.continuous)

    def _is_measured(self, column: Column, counts: NDArray[Any]) -> bool:
        name, settings, labels = str(column.name), self._options, column.labels
        if self._said_numeric(column):
            return True
        labelled = column.declared or name in (*settings.categorical, *settings.states)
        if labelled or not all(map(_is_number, labels)):
            return False
        # A short table cannot have many values, but fractions that hardly repeat are no states.
        fractions = any(isinstance(label, float) for label in labels)
        unrepeated = 2 * len(labels) > column.frequencies(counts).sum()
        short = fractions and unrepeated and settings.may_be_continuous(name)
        return short or len(labels) > MOST_STATES

    def _continuous(self, column: Measurements, counts: NDArray[Any]) -> Variable:
        seen = ~column.gaps & (counts > 0)
        values, variable = column.finite()[seen], Variable(column.name, (), continuous=True)
        if not len(values) or 0 < (spread := np.ptp(values)) < _LEAST_SPREAD:
            fault = f"varies by less than {_LEAST_SPREAD:g}" if len(values) else "has no value"
            raise InputError(f"Column {column.name!r} {fault}. Mend it, or give `drop=`.")
        if spread == 0:
            self._note(column, "it is constant, so it gets no arcs.", "are constant, without arcs.")
            return variable
        if 2 * counts[seen].sum() < counts.sum():
            risk = "mostly gaps, so arcs may be missed, and standard errors may be too small."
            self._note(column, f"it is {risk}", f"are {risk}")
        some = values[:: 1 + len(values) // _SAMPLE]
        if len(some) > MOST_STATES and 2 * np.unique(some, return_counts=True)[1].max() > len(some):
            risk = "one value in most rows, which no normal curve fits. `cuts=` may serve better."
            self._note(column, f"it has {risk}", f"have {risk}")
        if self._options.transform == "rank":
            knots = np.concatenate(Curve.fitted(values, counts[seen]))
            return replace(variable, knots=tuple(knots.tolist()))
        return variable

    def _binned(self, column: Column, counts: NDArray[Any]) -> Variable:
        settings = self._options
        cuts = self._cuts.get(str(column.name)) or choose_cuts(
            np.array(column.labels, float),
            column.frequencies(counts),
            settings.bins,
            settings.binning,
        )
        variable = Variable.binned(column.name, cuts)
        hint = "`bins=`, `cuts=` or `categorical=` changes that"
        if str(column.name) not in settings.cuts:
            hint += ', and `numbers="continuous"` keeps the numbers as they are'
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

    def _note(self, column: AnyColumn | Variable, text: str, of_many: str) -> None:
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
