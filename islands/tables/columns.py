"""Columns as they were read, before anything is decided about them."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from islands.errors import InputError, listed, suggestion
from islands.stats.arrays import Codes as Codes
from islands.stats.arrays import Floats as Floats

Label = str | int | float | bool

_INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # a soft hyphen, and spaces that have no width
_UNSTORED = " Shown here, and not stored: "


class Note(NamedTuple):
    """A remark about the data or a result, such as that a column was binned or left out.

    `str(note)` gives the column and the text as one message.

    Attributes
    ----------
    column : label or None
        The name of the column that it concerns, or None if it concerns no single column.
    text : str
        What was decided or noticed. Where an option would change that, the text usually names it.
    """

    column: Label | None
    text: str

    def __str__(self) -> str:
        return self.text if self.column is None else f"Column {self.column!r}: {self.text}"


def quoting(text: str, cells: Iterable[object]) -> str:
    """The text of a note, with some cells that the user may see and a result must not keep."""
    return f"{text}{_UNSTORED}{listed(cells, 5)}."


def without_cells(note: Note) -> Note:
    return note._replace(text=note.text.partition(_UNSTORED)[0])


class Column(NamedTuple):
    """Cell i is `labels[codes[i]]`, and a code of -1 is a gap."""

    name: Label
    labels: list[Label]
    codes: NDArray[Any]
    declared: bool = False  # whether the labels, and their order, are the user's
    ordered: bool = False  # whether that order is meant to go from least to most
    elsewhere: Codes | None = None  # in a sample: how many of the other rows have each label

    @classmethod
    def of(cls, name: Label, cells: Iterable[object]) -> Self:
        values = [plain(cell) for cell in cells]
        return cls(name, values, np.arange(len(values))).relabelled(values)

    @property
    def gaps(self) -> NDArray[np.bool_]:
        return self.codes < 0

    def cells(self, gap: object = "") -> NDArray[np.object_]:
        return np.array([*self.labels, gap], object)[self.codes]

    def relabelled(self, labels: Iterable[Label]) -> Self:
        """With a new label for each old one. Equal ones merge, and "" is a gap."""
        code_of: dict[Label, int] = {"": -1}
        recode = [code_of.setdefault(label, len(code_of) - 1) for label in labels]
        codes = np.array([*recode, -1], np.min_scalar_type(-len(code_of)))[self.codes]
        elsewhere = self.elsewhere
        if elsewhere is not None:
            elsewhere = np.bincount(np.array(recode, int) + 1, elsewhere, len(code_of))[1:]
        return self._replace(labels=list(code_of)[1:], codes=codes, elsewhere=elsewhere)

    def narrowed(self) -> Self:
        if "".join([label for label in self.labels if isinstance(label, str)]).isascii():
            return self
        return self.relabelled(map(narrowed, self.labels))

    def without(self, is_gap: Callable[[Label], bool]) -> Self:
        gaps = set(filter(is_gap, self.labels))
        return self.relabelled("" if x in gaps else x for x in self.labels) if gaps else self

    def frequencies(self, counts: NDArray[Any] | None = None) -> NDArray[Any]:
        """Of each label, in the whole table."""
        here = np.bincount(self.codes.astype(int) + 1, counts, len(self.labels) + 1)[1:]
        return here if self.elsewhere is None else here + self.elsewhere

    def take(self, rows: NDArray[Any]) -> Self:
        taken = self._replace(codes=self.codes[rows])
        seen = taken.frequencies().astype(bool) | self.declared
        if seen.all():
            return taken
        labels = zip(self.labels, seen, strict=True)
        return taken.relabelled(label if kept else "" for label, kept in labels)


def plain(value: object) -> Label:
    """A value that JSON holds as it is; "" for a gap."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if isinstance(value, bytes):
        return plain(value.decode(errors="backslashreplace"))
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return value if isinstance(value, int) else str(value)


def narrowed(label: Label) -> Label:
    """Without what a reader cannot see or would not count: the width of characters, and the kind
    of a space. Unicode's own NFKC goes too far, since it makes 102 of 10².
    """
    if not isinstance(label, str) or label.isascii():
        return label
    letters = (_usual_form(letter) for letter in label if letter not in _INVISIBLE)
    return plain("".join(letters))


def _usual_form(letter: str) -> str:
    is_space = unicodedata.category(letter) == "Zs"
    is_variant = unicodedata.decomposition(letter).startswith(("<wide>", "<narrow>", "<noBreak>"))
    return unicodedata.normalize("NFKC", letter) if is_space or is_variant else letter


def folded(label: Label) -> str:
    """Without what typing varies: letter case, the width of characters and a final full stop."""
    return unicodedata.normalize("NFKC", str(narrowed(label))).casefold().removesuffix(".")


def check_names(names: Sequence[Label], chosen: Sequence[int], source: str) -> None:
    """Only those of the `chosen` columns must differ."""
    texts = [str(name) for name in names]
    counts = Counter(filter(None, (texts[i] for i in chosen)))
    if name := next((name for name, count in counts.items() if count > 1), None):
        places = " and ".join([str(i) for i, text in enumerate(texts, 1) if text == name][:2])
        raise InputError(
            f"Columns {places} of {source} are both named {name!r}. Rename one, or leave them "
            "out with `drop=`. If the file has no header, give `no_header=True`."
        )


class Names:
    """Turns names into indices and back. Names match as text, so 2 and "2" are one name."""

    def __init__(
        self,
        names: Iterable[object],
        what: str = "The table has no column",
        aliases: Mapping[str, int] | None = None,
        hints: Mapping[str, str] | None = None,
    ) -> None:
        """`hints` say what has become of some names that are none of these."""
        self.texts, self._what, self._hints = [str(name) for name in names], what, hints or {}
        self._indices = {**(aliases or {}), **{name: i for i, name in enumerate(self.texts)}}

    def __contains__(self, name: object) -> bool:
        return str(plain(name)) in self._indices

    def index(self, name: object, where: str) -> int:
        text = str(plain(name))
        if text not in self._indices:
            hint = self._hints.get(text) or suggestion(text, self.texts)
            raise InputError(f"{self._what} {text!r}, named in {where}. {hint}")
        return self._indices[text]

    def arcs(self, arcs: Iterable[Sequence[object]], where: str) -> set[tuple[int, int]]:
        return {(self.index(parent, where), self.index(child, where)) for parent, child in arcs}

    def path(self, variables: Iterable[int]) -> str:
        return " -> ".join(repr(self.texts[variable]) for variable in variables)
