"""What to make of each column: leave it out, bin it, or take it as states or as numbers."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.settings.tables import TableSettings
from islands.tables.cells.amounts import is_word, split_limit
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import MOST_STATES, as_numbers, is_gap_among_numbers
from islands.tables.cells.quantities import Quantity, as_quantity, is_quantity
from islands.tables.cells.sheet import AnyColumn, as_measurements, without_labels
from islands.tables.columns import Column, Label, Note, folded, plain
from islands.tables.encode.binning import choose_cuts
from islands.tables.encode.joint_binning import in_bins, joint_cuts
from islands.tables.encode.looks import (
    has_only_numbers,
    is_serial,
    is_varied,
    stamp_kind,
    stray_text,
    useless_kind,
)
from islands.tables.encode.missing_codes import likely_codes
from islands.tables.encode.shapes import with_ranks
from islands.tables.limits import MAX_LINEAR_STATES, MAX_STATES, check_limit, most_linear_columns
from islands.tables.notices import ColumnNote
from islands.tables.ranks import span_of
from islands.tables.variable import Variable

_PERHAPS_GAPS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "?", "*")
_LEAST_SPREAD = 1e-100  # of a continuous variable that is not constant
_MANY_STATES = 50
_FEW_VALUES = 4  # so few fractions are states, even in a short table
_CODE_SAMPLE = 50_000  # rows, among which to look for missing codes
_SAMPLE = 2000  # rows, enough to show its commonest value


class Decisions:
    """Decides about one column at a time, and keeps a note of each decision for the user."""

    def __init__(self, settings: TableSettings, notation: Notation) -> None:
        self.notes: list[ColumnNote] = []
        self._options, self._notation = settings, notation
        self._cuts: dict[str, Sequence[float]] = dict(settings.cuts)
        self._times: dict[Label, str] = {}  # as `Variable.time`
        self._units: dict[Label, str] = {}
        self._strays: dict[Label, list[Label]] = {}

    def typed(self, column: AnyColumn, counts: NDArray[Any]) -> AnyColumn:
        """Turn the labels into numbers, if all are numeric and no states were declared."""
        name, settings = str(column.name), self._options
        if isinstance(column, Measurements) or name in settings.states:
            return column
        if not (said := self._said_numeric(column)) and column.declared:
            return column
        measured = True if said else False if name in settings.categorical else None
        if numeric := as_numbers(column, self._notation.mark, measured):
            if measured is False and len(numeric.labels) < len(column.labels):
                self._note_lost_labels(column, numeric)
            return without_labels(numeric, settings.na)  # 999 may have been written 999,0
        wanted = said or (measured is None and is_varied(column, counts))
        quantity = as_quantity(column, self._notation) if wanted else None
        if quantity and not (said and quantity.strays):
            numeric = self._noted(quantity)
            if limits := [label for label in column.labels if split_limit(label)[0] in ("<", ">")]:
                why = "past a limit, and each is taken as a value on that side of it."
                self._note(column, f"{listed(limits, 3)} is {why}", f"have cells that are {why}")
            return numeric if column.name in self._times else without_labels(numeric, settings.na)
        if said:
            odd = [x for x in column.labels if not (is_quantity(x) or is_gap_among_numbers(x))]
            odd = quantity.strays if quantity else odd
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
        if name in settings.named_columns:
            return True
        useless = stamp_kind if column.name in self._times else useless_kind
        if not column.labels:
            reason = "it is empty"
        elif column.declared or not (kind := useless(column, counts)):
            return True
        else:
            keeping = "`numeric=`" if has_only_numbers(column) else "`categorical=`"
            reason = f"it looks like {kind}{stray_text(column)}. {keeping} keeps it"
        of_many = "are left out, as empty or as identifiers or free text. `categorical=` keeps one."
        self._note(column, f"left out, since {reason}.", of_many)
        return False

    def _note_lost_labels(self, column: Column, numeric: Column) -> None:
        became = dict(zip(column.codes.tolist(), numeric.codes.tolist(), strict=True))
        shared = Counter(new for old, new in became.items() if old >= 0)
        gone = (old for old, new in became.items() if old >= 0 and (new < 0 or shared[new] > 1))
        lost = [column.labels[old] for old in gone]
        how = "are read as numbers or gaps, so some are no states of their own."
        how += " `states=` keeps them."
        self._note(column, f"labels such as {listed(lost, 4)} {how}", f"have labels that {how}")

    def _noted(self, quantity: Quantity) -> Column:
        column, unit, strays = quantity
        if unit in ("dates", "times"):
            self._times[column.name] = unit
        elif unit:
            self._units[column.name] = unit * is_word(unit)
            text = f"read as numbers, without the unit {unit!r}."
            self._note(column, text, "are read as numbers, without their units.")
        if strays:
            self._strays[column.name] = strays
            text = f"{listed(strays)} is read as a gap, since all other cells are measurements."
            self._note(column, text, "have a few words among their measurements, which are gaps.")
        return column

    def variables(
        self, columns: list[AnyColumn], counts: NDArray[Any], with_gap_state: Container[Label] = ()
    ) -> list[Variable]:
        """Under `numbers="auto"`, a measurement is binned only if its gaps are to be a state, or if
        the other columns have too many states for regressions.
        """
        if self._options.binning == "joint":
            self._choose_joint_cuts([each for each in columns if isinstance(each, Column)], counts)
        crowded = self._options.numbers == "auto" and self._is_too_wide(columns, counts)
        return [self._variable(c, counts, crowded or c.name in with_gap_state) for c in columns]

    def _is_too_wide(self, columns: list[AnyColumn], counts: NDArray[Any]) -> bool:
        labels = (c for c in columns if isinstance(c, Column) and not self._is_measured(c, counts))
        states = [len(column.labels) for column in labels]
        width = sum(states) + len(columns) - len(states)
        return (
            width > most_linear_columns(len(columns)) or max(states, default=0) > MAX_LINEAR_STATES
        )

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

    def _variable(self, column: AnyColumn, counts: NDArray[Any], cut: bool) -> Variable:
        name = str(column.name)
        if isinstance(column, Column) and not self._is_measured(column, counts):
            variable = self._labelled(column, counts)
        elif not self._options.may_be_continuous(name) or (cut and self._is_auto(name)):
            labels = column if isinstance(column, Column) else Column.of(column.name, column.values)
            variable = self._binned(labels, counts)
        else:
            variable = self._continuous(as_measurements(column), counts)
        self._doubt_codes(column, counts)
        gap_labels = (*self._options.na, *map(str, self._strays.get(column.name, ())))
        return replace(variable, gap_labels=gap_labels, unit=self._units.get(column.name, ""))

    def _doubt_codes(self, column: AnyColumn, counts: NDArray[Any]) -> None:
        if isinstance(column, Measurements):
            values, often = np.unique(column.values[:_CODE_SAMPLE], return_counts=True)
        elif len(column.labels) > 2 and has_only_numbers(column):
            values, often = np.array(column.labels, float), np.ones(len(column.labels), int)
            often = column.frequencies(counts) if len(values) > MOST_STATES else often
        else:
            return
        if column.name not in self._times and (codes := likely_codes(values, often)):
            texts = [f"{code:.15g}" for code in codes]
            hint = " and ".join(f'`na=["{text}"]`' for text in texts) + " would make it a gap."
            doubt = f"{' and '.join(texts)} far from the rest, perhaps a code for no answer. {hint}"
            self._note(column, f"it has {doubt}", f"have {doubt}")

    def doubt_beside_numbers(self, variable: Variable) -> None:
        """For a table that has continuous variables."""
        if len(variable.states) > _MANY_STATES:
            advice = "each with coefficients of its own. Fewer would serve better."
            text = f"it has {len(variable.states)} states, {advice}"
            self._note(variable, text, f"have very many states, {advice}")

    def _is_auto(self, name: str) -> bool:
        return self._options.numbers == "auto" and name not in self._options.continuous

    def _said_numeric(self, column: Column) -> bool:
        settings = self._options
        words = {*settings.shapes.get(name := str(column.name), ())} - {
            "ordered",
            "curved",
            "straight",
        }
        return bool(words) or name in (*settings.numeric, *settings.cuts, *settings.continuous)

    def _is_measured(self, column: Column, counts: NDArray[Any]) -> bool:
        name, settings, labels = str(column.name), self._options, column.labels
        if self._said_numeric(column) or column.name in self._times:
            return True
        labelled = column.declared or name in (*settings.categorical, *settings.states)
        if labelled or "ordered" in settings.shapes.get(name, ()) or not has_only_numbers(column):
            return False
        # A short table cannot have many values, but fractions that hardly repeat are no states.
        fractions = any(isinstance(label, float) for label in labels)
        unrepeated = fractions and 2 * len(labels) > column.frequencies(counts).sum()
        asked = settings.may_be_continuous(name) and not self._is_auto(name)
        enough = asked or len(labels) > max(settings.bins, _FEW_VALUES)
        if len(labels) > MOST_STATES or (unrepeated and enough):
            return True
        return is_varied(column, counts) and not is_serial(column, counts)

    def _continuous(self, column: Measurements, counts: NDArray[Any]) -> Variable:
        seen = ~column.gaps & (counts > 0)
        values, time = column.finite()[seen], self._times.get(column.name, "")
        variable = Variable(column.name, (), continuous=True, time=time)
        if time:
            unit = "days since 1970-01-01." if time == "dates" else "hours since midnight."
            self._note(column, f"its {time} count as {unit}", f"have {time}, which count as {unit}")
        if not len(values) or 0 < (spread := np.ptp(values)) < _LEAST_SPREAD:
            fault = f"varies by less than {_LEAST_SPREAD:g}" if len(values) else "has no value"
            raise InputError(f"Column {column.name!r} {fault}. Mend it, or give `drop=`.")
        if spread == 0:
            self._note(column, "it is constant, so it gets no arcs.", "are constant, without arcs.")
            return variable
        variable = replace(variable, span=span_of(values))
        if 2 * counts[seen].sum() < counts.sum():
            risk = "mostly gaps, so arcs may be missed, and standard errors may be too small."
            self._note(column, f"it is {risk}", f"are {risk}")
        if self._is_auto(str(column.name)):
            return variable
        some = values[:: 1 + len(values) // _SAMPLE]
        if len(some) > MOST_STATES and 2 * np.unique(some, return_counts=True)[1].max() > len(some):
            risk = 'one value in most rows, which no normal curve fits. `numbers="auto"` can.'
            self._note(column, f"it has {risk}", f"have {risk}")
        if self._options.transform == "rank":
            return with_ranks(variable, values, counts[seen])
        return variable

    def _binned(self, column: Column, counts: NDArray[Any]) -> Variable:
        settings = self._options
        if not (cuts := self._cuts.get(str(column.name))):
            values, often = np.array(column.labels, float), column.frequencies(counts)
            cuts = choose_cuts(values, often, settings.bins, settings.binning)
        variable = Variable.binned(column.name, cuts, self._times.get(column.name, ""))
        hint = "`bins=`, `cuts=` or `categorical=` changes that"
        if str(column.name) not in settings.cuts and settings.numbers == "bins":
            hint += ', and `numbers="auto"` keeps the numbers as they are'
        text = f"its {len(column.labels):,} distinct values are binned as {listed(variable.states)}"
        self._note(column, f"{text}. {hint}.", f"are binned. {hint}.")
        return variable

    def _labelled(self, column: Column, counts: NDArray[Any]) -> Variable:
        name, settings = str(column.name), self._options
        advice = "Bin it or drop it."
        check_limit(len(column.labels), MAX_STATES, "states", f"Column {name!r}", advice)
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
                of_many = f"have the state {label!r}. {hint}"
                self._note(column, f"{label!r} is a state. {hint}", of_many)
        if stray := stray_text(column):
            of_many = "look like numbers, but some words make their values states."
            self._note(column, f"its {len(states):,} values are states{stray}.", of_many)
        return Variable(column.name, tuple(states), ignore_case=settings.merge_case)

    def _note(self, column: AnyColumn | Variable, text: str, of_many: str) -> None:
        self.notes.append(ColumnNote(Note(column.name, text), of_many))


def _alike(labels: list[Label]) -> Iterator[list[Label]]:
    spellings: dict[str, list[Label]] = {}
    for label in labels:
        spellings.setdefault(folded(label), []).append(label)
    return (group for group in spellings.values() if len(group) > 1)
