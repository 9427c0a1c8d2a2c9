"""The record of what was done to a table. Notices, the methods paragraph and the report tell it."""

from collections.abc import Sequence
from typing import NamedTuple

from islands.tables.columns import Codes, Label


class Handling(NamedTuple):
    """What was done to a table before the search, as each step recorded it.

    A row counts as often as it occurred.

    Attributes
    ----------
    rows : int
        The rows that were held, and have a value in some column that is used.
    empty : int
        The rows that were left out for having no value at all.
    gaps : int
        The missing values in `rows`.
    rows_with_gaps : int
        The rows that have any.
    missing : str
        What became of those, as in the setting of that name.
    left_out : list
        The columns that were read, and became no variable, no part of one, and had no other role.
    design_effect : float or None
        With weights: how many rows say as much as one of equal weight would.
    sampled_from : int
        The rows of a tall table, of which `rows` are a random sample. It is 0 if all were held.
    decided_on : int
        Of a tall table: the rows on which its columns' kinds were chosen.
    totalled : int
        Of a tall table: the rows that the score's regressions used, if more than the sample.
    thinning : float
        The number by which all counts were divided, so that each gap could be filled on its own.
    subject : str or None
        The column that says whose each row is.
    time : str or None
        The column that puts the rows in order.
    noticed : list of str
        Which of "subject", "time" and "lags" were chosen without being given.
    subjects : int
        The number of subjects, or 0 if the rows were not grouped or put in order.
    fixed_effects : bool
        Whether each subject's own level was removed.
    detrended : bool
        Without lags: whether trends, seasons and autocorrelation were removed.
    with_past : int
        With lags: the rows that have all of them, and were learned from.
    uneven : bool
        With lags: whether the times were uneven, so that each row counted as one step.
    drifting : list
        Without a time: the columns in which each row is like the one before.
    barred : int
        The pairs that could get no arc, since that drift might explain their tie.
    remarks : list of str
        In a result of version 0.3 or earlier, which has no such record: its notes on the rows.
    """

    rows: int = 0
    empty: int = 0
    gaps: int = 0
    rows_with_gaps: int = 0
    missing: str = "em"
    left_out: Sequence[Label] = ()
    design_effect: float | None = None
    sampled_from: int = 0
    decided_on: int = 0
    totalled: int = 0
    thinning: float = 1.0
    subject: str | None = None
    time: str | None = None
    noticed: Sequence[str] = ()
    subjects: int = 0
    fixed_effects: bool = False
    detrended: bool = False
    with_past: int = 0
    uneven: bool = False
    drifting: Sequence[Label] = ()
    barred: int = 0
    remarks: Sequence[str] = ()


def handling_from(fields: dict[str, object] | None) -> Handling:
    """From what `_asdict` gave, once JSON has held it. An earlier format has none."""
    own = {key: tuple(x) if isinstance(x, list) else x for key, x in (fields or {}).items()}
    return Handling(**own)  # type: ignore[arg-type]


def count_gaps(gaps: Codes, counts: Codes) -> dict[str, int]:
    """Fields of a `Handling`, from each row's number of gaps."""
    totals = counts.sum(), counts @ gaps, counts @ (gaps > 0)
    return dict(zip(("rows", "gaps", "rows_with_gaps"), map(int, totals), strict=True))


def rows_kept(handling: Handling) -> int:
    return handling.rows - (handling.rows_with_gaps if handling.missing == "drop" else 0)
