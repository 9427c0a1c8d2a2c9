"""What to make of each column: leave it out, bin it, or take it as states or as numbers."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed
from islands.settings.tables import TableSettings
from islands.stats.ranks import span_of
from islands.tables.cells.amounts import is_word, split_limit
from islands.tables.cells.decimal_mark import Notation
from islands.tables.cells.measurements import Measurements
from islands.tables.cells.numbers import MOST_STATES, as_numbers, is_gap_among_numbers
from islands.tables.cells.quantities import Quantity, as_quantity, is_quantity
from islands.tables.cells.sheet import AnyColumn, as_measurements, without_labels
from islands.tables.cells.times import past_midnight, start_of_day
from islands.tables.columns import Codes, Column, Label, Note, folded, narrowed, plain, quoting
from islands.tables.encode.binning import choose_cuts
from islands.tables.encode.identifiers import is_identifier
from islands.tables.encode.joint_binning import in_bins, joint_cuts
from islands.tables.encode.looks import (
    has_only_numbers,
    is_serial,
    is_varied,
    stamp_kind,
    useless_kind,
    with_strays,
)
from islands.tables.encode.missing_codes import likely_codes
from islands.tables.encode.rare_labels import FEW_CASES, rare_labels
from islands.tables.encode.spellings import in_order, spellings_among, with_one_spelling
from islands.tables.limits import MAX_LINEAR_STATES, MAX_STATES, check_limit, most_linear_columns
from islands.tables.notices import ColumnNote
from islands.tables.variable import RARE_STATE, Variable

_PERHAPS_GAPS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "?", "*")
_LEAST_SPREAD = 1e-100  # of a continuous variable that is not constant
_MANY_STATES = 50  # with more, a column has no say in joint binning, for the cost
_FEW_VALUES = 4  # so few fractions are states, even in a short table
_CODE_SAMPLE = 50_000  # rows, among which to look for missing codes
_SAMPLE = 2000  # rows, enough to show its commonest value


class Decisions:
    """Decides about one column at a time, and keeps a note of each decision for the user."""

    def __init__(
        self,
        settings: TableSettings,
        notation: Notation,
        known: Sequence[Variable],
        needed: Container[str],
    ) -> None:
        """The states of `known` variables are in the user's network already, so are no secret."""
        self._public = {str(variable.name): variable.states for variable in known}
        self._needed = needed
        self._pooled: set[Label] = set()
        self.notes: list[ColumnNote] = []
        self._options, self._notation = settings, notation
        self._cuts: dict[str, Sequence[float]] = dict(settings.cuts)
        self._times: dict[Label, str] = {}  # as `Variable.time`
        self._units: dict[Label, str] = {}
        self._usual_strays: dict[Label, list[Label]] = {}
        self._with_rare_strays: set[Label] = set()

    def typed(self, column: AnyColumn, counts: NDArray[Any]) -> AnyColumn:
        """Turn the labels into numbers, if all are numeric and no states were declared."""
        name, settings = str(column.name), self._options
        if isinstance(column, Measurements) or name in settings.states:
            return column
        if not (said := self._said_numeric(column)) and column.declared:
            return column
        written, column = column, column.narrowed()
        measured = True if said else False if name in settings.categorical else None
        if numeric := as_numbers(column, self._notation.mark, measured):
            if measured is False and len(numeric.labels) < len(column.labels):
                self._note_lost_labels(column, numeric)
            return without_labels(numeric, settings.na)  # 999 may have been written 999,0
        wanted = said or (measured is None and is_varied(column, counts))
        quantity = as_quantity(column, self._notation) if wanted else None
        if quantity and not (said and quantity.strays):
            numeric = self._noted(quantity, column)
            if limits := [label for label in column.labels if split_limit(label)[0] in ("<", ">")]:
                why = "past a limit, and each is taken as a value on that side of it."
                text = quoting(f"some cells are {why}", limits)
                self._note(column, text, f"have cells that are {why}")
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
        return written

    def keeps(self, column: AnyColumn, counts: NDArray[Any], people: Codes | None) -> bool:
        """`people` numbers each row's person, if the table says who that is."""
        if isinstance(column, Measurements) or str(column.name) in self._options.named_columns:
            return True
        if not column.labels:
            text = "left out, since it is empty."
        elif kind := self._useless_kind(column, counts, people):
            keeping = "`numeric=`" if has_only_numbers(column) else "`categorical=`"
            text = with_strays(f"left out, since it looks like {kind}. {keeping} keeps it.", column)
        else:
            return True
        of_many = "are left out, as empty or as identifiers or free text. `categorical=` keeps one."
        self._note(column, text, of_many)
        return False

    def _useless_kind(
        self, column: Column, counts: NDArray[Any], people: Codes | None
    ) -> str | None:
        if column.name in self._times:
            return stamp_kind(column, counts)
        if str(column.name) in self._public:
            return None
        if kind := useless_kind(column, counts):
            return kind
        if is_identifier(column):
            return "an identifier"
        if len(self._rare_labels(column, counts, people)) == len(column.labels):
            return f"an identifier, with under {FEW_CASES} cases for each label"
        return None

    def _rare_labels(
        self, column: Column, counts: NDArray[Any], people: Codes | None
    ) -> set[Label]:
        name = str(column.name)
        is_numbers = has_only_numbers(column) and not column.declared
        if is_numbers or name in self._options.named_columns:
            return set()
        return rare_labels(column, counts, people).difference(self._public.get(name, ()))

    def settled(
        self,
        columns: list[AnyColumn],
        counts: NDArray[Any],
        people: Codes | None,
        as_they_are: Container[str],
    ) -> list[AnyColumn]:
        """With the labels that are to be states, and without a column that has too many."""
        columns = [
            c if str(c.name) in as_they_are else self._as_states(c, counts, people) for c in columns
        ]
        if self._options.numbers != "auto" or not any(self._is_number(c, counts) for c in columns):
            return columns
        return [
            c for c in columns if str(c.name) in as_they_are or self._fits_beside_numbers(c, counts)
        ]

    def _is_number(self, column: AnyColumn, counts: NDArray[Any]) -> bool:
        return isinstance(column, Measurements) or self._is_measured(column, counts)

    def _fits_beside_numbers(self, column: AnyColumn, counts: NDArray[Any]) -> bool:
        """Or else the user wants it, and the numbers must be cut into bins."""
        name = str(column.name)
        if isinstance(column, Measurements) or len(column.labels) <= MAX_LINEAR_STATES:
            return True
        if (
            self._is_measured(column, counts)
            or name in self._options.named_columns
            or name in self._needed
        ):
            return True
        why = (
            f"since beside numbers the limit is {MAX_LINEAR_STATES} labels. Give `subject=` if it "
            'is an id, or `numbers="bins"` to keep it.'
        )
        text = f"left out with its {len(column.labels):,} labels, {why}"
        self._note(column, text, f"are left out, {why}")
        return False

    def _as_states(
        self, column: AnyColumn, counts: NDArray[Any], people: Codes | None
    ) -> AnyColumn:
        """With one spelling of each label, and with the rare ones pooled."""
        name = str(column.name)
        if isinstance(column, Measurements) or name in self._options.states:
            return column
        if self._is_measured(column, counts):
            return column
        advice = "Bin it or drop it."
        check_limit(len(column.labels), MAX_STATES, "states", f"Column {name!r}", advice)
        if (text := with_strays(plainly := "its values are states.", column)) != plainly:
            self._note(column, text, "look like numbers, but some words make their values states.")
        column, merged = with_one_spelling(
            column, counts, folded if self._options.merge_case else narrowed
        )
        for spellings in merged:
            text = quoting("some spellings of a label are merged.", spellings)
            self._note(column, text, "have spellings that are merged.")
        if not (rare := self._rare_labels(column, counts, people)):
            return column
        self._pooled.add(column.name)
        how = f"pooled as {RARE_STATE!r}, so that they name nobody. `categorical=` keeps them."
        text = f"the labels that under {FEW_CASES} cases have ({len(rare):,} of them) are {how}"
        self._note(column, text, f"have rare labels, which are {how}")
        pooled = column.relabelled(RARE_STATE if x in rare else x for x in column.labels)
        return pooled._replace(ordered=False)

    def _note_lost_labels(self, column: Column, numeric: Column) -> None:
        became = dict(zip(column.codes.tolist(), numeric.codes.tolist(), strict=True))
        shared = Counter(new for old, new in became.items() if old >= 0)
        gone = (old for old, new in became.items() if old >= 0 and (new < 0 or shared[new] > 1))
        lost = [column.labels[old] for old in gone]
        how = "are read as numbers or gaps, so some are no states of their own."
        how += " `states=` keeps them."
        self._note(column, f"labels such as {listed(lost, 4)} {how}", f"have labels that {how}")

    def _noted(self, quantity: Quantity, as_read: Column) -> Column:
        column, unit, strays = quantity
        if unit in ("dates", "times"):
            self._times[column.name] = unit
        elif unit:
            self._units[column.name] = unit * is_word(unit)
            text = f"read as numbers, without the unit {unit!r}."
            self._note(column, text, "are read as numbers, without their units.")
        if strays:
            cells = dict(zip(as_read.labels, as_read.frequencies(), strict=True))
            usual = [label for label in strays if cells[label] >= FEW_CASES]
            self._usual_strays[column.name] = usual
            if len(usual) < len(strays):
                self._with_rare_strays.add(column.name)
            text = "a few words are read as gaps, since all other cells are measurements."
            self._note(
                column,
                quoting(text, strays),
                "have a few words among their measurements, which are gaps.",
            )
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
            variable = self._labelled(column)
        elif not self._options.may_be_continuous(name) or (cut and self._is_auto(name)):
            labels = column if isinstance(column, Column) else Column.of(column.name, column.values)
            variable = self._binned(labels, counts)
        else:
            variable = self._continuous(as_measurements(column), counts)
        self._doubt_codes(column, counts)
        gap_labels = (*self._options.na, *map(str, self._usual_strays.get(column.name, ())))
        return replace(
            variable,
            gap_labels=gap_labels,
            has_strays=column.name in self._with_rare_strays,
            pooled=column.name in self._pooled,
            unit=self._units.get(column.name, ""),
        )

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
        if time == "times" and len(values) and self._is_auto(str(column.name)):
            variable = replace(variable, day_starts=start_of_day(values))
            values = past_midnight(values, variable.day_starts)
        if time:
            unit = "days since 1970-01-01." if time == "dates" else "hours since midnight."
            if variable.day_starts:
                unit += f" Those before {variable.day_starts:.0f}:00 are the next day's, past 24."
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
            return variable.with_ranks(values, counts[seen])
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

    def _labelled(self, column: Column) -> Variable:
        name, settings = str(column.name), self._options
        if name in settings.states:
            states = [plain(state) for state in settings.states[name]]
            if "" in states or not states or len(set(map(str, states))) < len(states):
                raise InputError(
                    f"The states declared for {name!r} must be distinct, and not empty."
                )
            return Variable(column.name, tuple(states), ignore_case=settings.merge_case)
        states = in_order(column)
        for spellings in spellings_among(states, folded):
            apart = "are kept apart. `merge_case=True` merges them."
            self._note(column, f"{listed(spellings)} {apart}", f"have spellings that {apart}")
        for label in _PERHAPS_GAPS:
            if label in states:
                hint = f'`na=["{label}"]` would make it a gap.'
                of_many = f"have the state {label!r}. {hint}"
                self._note(column, f"{label!r} is a state. {hint}", of_many)
        return Variable(column.name, tuple(states), ignore_case=settings.merge_case)

    def _note(self, column: AnyColumn | Variable, text: str, of_many: str) -> None:
        self.notes.append(ColumnNote(Note(column.name, text), of_many))
