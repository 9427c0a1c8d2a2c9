"""How to read a file, and what to make of its columns."""

import codecs
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from islands.dates import as_days
from islands.settings.base import JoinedNames, Name, NameList, RowNumbers, Settings, without_unset
from scoring.scores import SCORES

Shape = Literal["ordered", "count", "proportion", "units", "ranks", "curved", "straight"]


class FileSettings(Settings):
    """How a file is written. These are needed only where that cannot be detected."""

    section = "Reading the file"
    separator: str | None = None
    """The character between cells, or the word tab. It is detected unless set."""
    encoding: str | None = None
    """The text encoding, such as cp1251. UTF-8, UTF-16, UTF-32 and cp1252 are detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers. It is detected unless set."""
    sheet: Name | None = None
    """The worksheet to read, or the file in a zip. Unless set, it is the first sheet that has
    cells."""
    na: NameList = ()
    """Read this label as a gap, that is, a missing value."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read a date such as 01/02/2024. It is detected unless set."""
    skip_rows: RowNumbers = ()
    """Leave out these rows, numbered from 1 as a spreadsheet shows the file. Rows under the header
    that are unlike the rest are left out anyway, unless you give 0."""
    no_header: bool = False
    """The file has no row of names. Its columns are then named V1, V2 and so on."""
    transpose: bool = False
    """Each row is a variable, named in the first column, and each other column is a case."""

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise ValueError("should be one ASCII character, or tab")
        return separator

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("should be a name such as utf-8, cp1252 or shift_jis") from None


class RowSettings(FileSettings):
    counts: Name | None = None
    """A column that says how many times each row occurred."""
    weights: Name | None = None
    """A column of survey weights, which may be fractions. They are scaled to a mean of 1."""

    @property
    def special(self) -> dict[str, str]:
        """The columns that describe rows and are no variables, by the setting that names each."""
        roles = "counts", "weights", "intervened", "subject", "time"
        return {role: name for role in roles if (name := getattr(self, role, None))}

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        if len(set(self.special.values())) < len(self.special):
            raise ValueError(f"{', '.join(self.special)} must name different columns")
        return self


class PlaceSettings(RowSettings):
    section = "Repeated measures and series"
    subject: JoinedNames | None = None
    """A column that says whose each row is, such as a patient's id, or several, as in
    centre,patient. Differences between subjects then make no arcs. To learn with the aim of
    structure, a column that is named as an id is taken unless set."""
    time: JoinedNames | None = None
    """A column of numbers or dates that says when each row was. With it, a dynamic network is
    learned, which has arcs from the past. With two, as in day,beep, none crosses from one day to
    the next."""


class SeriesSettings(PlaceSettings):
    lags: Annotated[int, Field(ge=0, le=1000)] | Literal["auto"] | None = None
    """How many steps back an arc may reach; auto finds that out, and is the default with time.
    Without time, the rows are taken in their own order. With 0, rows may resemble their neighbours,
    but no arcs from the past are learned."""
    independent: bool | None = None
    """The rows are independent cases, whatever they look like. Otherwise, with the aim of
    structure, an arc between columns that drift with the rows must also show from row to row."""

    @property
    def wanted_lags(self) -> int | Literal["auto"] | None:
        return "auto" if self.time and self.lags is None else self.lags

    @property
    def places_rows(self) -> bool:
        return bool(self.subject) or self.wanted_lags is not None

    @model_validator(mode="after")
    def _one_row_each(self) -> Self:
        if self.counts and self.places_rows:
            raise ValueError("counts does not apply with subject, time or lags")
        if self.independent and self.places_rows:
            raise ValueError("independent does not apply with subject, time or lags")
        return self


class TableSettings(SeriesSettings):
    section = "Columns and gaps"
    columns: NameList = ()
    """Use only these columns."""
    drop: NameList = ()
    """Leave these columns out."""
    categorical: NameList = ()
    """Keep these columns, with every distinct value as a state (a category). The result then has
    all their labels, even ids and rare ones."""
    numeric: NameList = ()
    """Take these columns as measurements, even with few values or the look of identifiers."""
    numbers: Literal["auto", "bins", "continuous"] = "auto"
    """What to make of numeric columns. auto takes each as the data show it: a measurement, a count
    or an ordered scale, straight or curved. The others apply to columns with over 20 distinct
    values: cut them into ranges (bins), or take them as straight and normal (continuous). It is
    bins if you give only bins, binning, max_cells or a score that is for discrete tables."""
    shapes: dict[Name, tuple[Shape, ...]] = Field(default={})
    """Overrule what auto chooses for a column, with some of these words: ordered, count,
    proportion, units (as it is), ranks, curved, straight."""
    continuous: NameList = ()
    """Take these columns as straight and normal numbers, as they are."""
    transform: Literal["none", "rank"] = "none"
    """Model continuous columns as they are (none), or by their ranks, made normal (rank), which
    suits skewed columns. Answers are in the columns' own units either way."""
    states: dict[Name, tuple[str | bool | int | float, ...]] = Field(default={})
    """Declare a column's states, in order. They may include states that no row has."""
    cuts: dict[Name, tuple[float, ...]] = Field(default={})
    """Cut a column into bins at these numbers, or dates such as 2024-03-01. A bin includes its
    upper cut."""
    bins: int = Field(default=3, ge=2, le=1000)
    """Cut each numeric column that has over 20 distinct values into this many bins."""
    binning: Literal["quantile", "width", "joint"] = "quantile"
    """Give the bins equal numbers of rows (quantile) or equal widths (width), or choose those that
    keep the most of what the columns say about each other (joint)."""
    merge_case: bool = False
    """Merge labels that differ only in letter case or a final full stop."""
    missing: Literal["em", "state", "drop", "error"] = "em"
    """What to do with gaps: fill them from the network as it is learned (em), make them a state of
    their own (state), leave out their rows (drop), or refuse the table (error)."""
    max_rows: int = Field(default=2_000_000, ge=10_000)
    """A table with more rows is read in batches. A seeded sample of an eighth as many then decides
    how its numbers are taken and, if any is continuous, is what the network is fitted to."""
    intervened: Name | None = None
    """A column that names, in each row, the variables that an experimenter set, parted by
    semicolons. It is empty where none was."""

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        given, score = without_unset(values), SCORES.get(str(values.get("score")))
        for_bins = given.keys() & {"bins", "binning", "max_cells"} or (score and not score.linear)
        return super().pick({"numbers": "bins"} | given if for_bins else given)

    @property
    def named_columns(self) -> set[str]:
        """Those whose kind the user has settled."""
        kinds = self.categorical, self.numeric, self.continuous, self.states, self.cuts, self.shapes
        return set().union(*kinds)

    def may_be_continuous(self, column: str) -> bool:
        """Whether the column of this name is continuous, if it holds measurements."""
        special = [*self.special.values()]
        special += [part.strip() for name in special for part in name.split(",")]
        otherwise = ("", *special, *self.categorical, *self.states, *self.cuts)
        if "ordered" in self.shapes.get(column, ()):
            return False
        return column not in otherwise and (self.numbers != "bins" or column in self.continuous)

    @model_validator(mode="after")
    def _transform_needs_numbers(self) -> Self:
        if self.transform != "none" and self.numbers == "bins" and not self.continuous:
            raise ValueError(
                'transform applies only to continuous columns: give `numbers="continuous"` too'
            )
        return self

    @model_validator(mode="after")
    def _shapes_can_be(self) -> Self:
        if self.shapes and self.numbers != "auto":
            raise ValueError('shapes applies only with `numbers="auto"`')
        for column, words in self.shapes.items():
            clash = len({*words} - {"curved", "straight"}) > 1 or {*words} >= {"curved", "straight"}
            if clash or column in (*self.categorical, *self.continuous, *self.cuts):
                raise ValueError(f"Column {column!r} is given two kinds that exclude each other")
        return self

    @field_validator("shapes", mode="before")
    @classmethod
    def _one_word_or_more(cls, shapes: Any) -> Any:
        if not isinstance(shapes, Mapping):
            return shapes
        return {name: [own] if isinstance(own, str) else own for name, own in shapes.items()}

    @field_validator("cuts", mode="before")
    @classmethod
    def _dates_as_days(cls, cuts: Any) -> Any:
        with suppress(AttributeError, TypeError):  # then the field's own check says what is wrong
            lists = {name: some for name, some in cuts.items() if not isinstance(some, str)}
            return dict(cuts) | {name: list(map(as_days, some)) for name, some in lists.items()}
        return cuts

    @field_validator("cuts")
    @classmethod
    def _ascending(cls, cuts: dict[str, tuple[float, ...]]) -> dict[str, tuple[float, ...]]:
        if not all(bounds and all(a < b for a, b in pairwise(bounds)) for bounds in cuts.values()):
            raise ValueError("should list ascending numbers for each column")
        return cuts
