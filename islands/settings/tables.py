"""How to read a file, and what to make of its columns."""

import codecs
from itertools import pairwise
from typing import Literal

from pydantic import field_validator

from islands.settings.base import Name, NameList, Settings, setting


class FileSettings(Settings):
    """Needed only where a file leaves them in doubt."""

    section = "Reading the file"
    separator: str | None = setting(None, "The character between cells, or tab.")
    encoding: str | None = setting(None, "The text encoding, such as cp1251.")
    decimal: Literal[".", ","] | None = setting(None, "The decimal mark.")
    sheet: Name | None = setting(None, "The worksheet (the first that has cells, unless set).")
    na: NameList = setting((), "A label that means a gap.")

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator is not None and not (
            len(separator.encode()) == 1 and separator not in '"\r\n'
        ):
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
    counts: Name | None = setting(None, "A column that says how many times each row occurred.")


class TableSettings(RowSettings):
    section = "Columns and gaps"
    columns: NameList = setting((), "Use only these columns.")
    drop: NameList = setting((), "Leave these columns out.")
    categorical: NameList = setting((), "Take every value of these columns as a state.")
    numeric: NameList = setting((), "Bin these columns, whatever they look like.")
    states: dict[Name, tuple[str | bool | int | float, ...]] = setting(
        {}, "A column's states, in order, seen or not."
    )
    cuts: dict[Name, tuple[float, ...]] = setting({}, "Bin a column at these upper bounds.")
    bins: int = setting(3, "The bins of a numeric column with over 20 values.", ge=2, le=1000)
    binning: Literal["quantile", "width"] = setting("quantile", "Equal counts, or equal widths.")
    merge_case: bool = setting(
        False, "Merge labels that differ only in letter case, width or a final full stop."
    )
    missing: Literal["em", "state", "drop", "error"] = setting(
        "em", "For gaps: structural EM, a state of their own, drop those rows, or refuse."
    )

    @field_validator("cuts")
    @classmethod
    def _ascending(cls, cuts: dict[str, tuple[float, ...]]) -> dict[str, tuple[float, ...]]:
        if not all(bounds and all(a < b for a, b in pairwise(bounds)) for bounds in cuts.values()):
            raise ValueError("should list ascending numbers for each column")
        return cuts
