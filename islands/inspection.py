"""`inspect`: what a search would make of a table, without running one."""

from typing import NamedTuple, Unpack

from islands.preparation.prepare import prepared_table
from islands.preparation.shapes import in_words
from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile, for_models
from islands.settings.keywords import InspectKeywords
from islands.settings.tables import TableSettings
from islands.tables import Label, Note, gaps_in
from islands.tables.read.sources import Data


class _Seen(NamedTuple):
    rows: int
    states: dict[Label, list[Label]]
    gaps: dict[Label, int]
    notes: list[Note]


class Inspection(_Seen):
    """How a table would be read for a search, as `inspect` returns it.

    Attributes
    ----------
    rows : int
        The number of rows that would be used. With the `counts` setting, a row counts as often as
        it occurred.
    states : dict
        For each variable, the list of its states, which is empty if it is continuous. Columns that
        would be left out are absent.
    gaps : dict
        For each variable, the number of missing values that the search would have to fill.
    notes : list of Note
        The decisions and doubts about the data, such as which columns were binned or left out.
    kinds : dict
        For each variable, in a few words, what it is taken for, such as "labels", "ordered scale"
        or "measurement, on ranks, curved".
    """

    kinds: dict[Label, str]  # outside the tuple, which programs unpack


@takes_settings("inspect")
def inspect(
    data: Data, *, config: ConfigFile = None, **settings: Unpack[InspectKeywords]
) -> Inspection:
    """Show how `learn` would read a table, without running a search.

    Parameters
    ----------
    data : table
        The table, in any form that `learn` takes.
    config : path, optional
        A file of settings, as for `learn`. Keywords override it.
    **settings
        The keywords of `learn` that control the reading of the table, such as `bins` and `drop`. A
        value of None means unset.

    Returns
    -------
    Inspection
        The variables with their states and missing values, and notes on what was decided.

    Raises
    ------
    InputError
        If the table or a setting cannot be used.

    Examples
    --------
    >>> import islands
    >>> rows = islands.load("asia").sample(100)
    >>> inspection = islands.inspect(rows, columns=["smoke", "lung"])
    >>> inspection.rows, inspection.states
    (100, {'lung': ['yes', 'no'], 'smoke': ['yes', 'no']})
    """
    reading = TableSettings.pick(for_models(config, settings, TableSettings))
    table = prepared_table(data, reading, noticing=True)
    gaps = dict(
        zip(table.names, (int(gaps_in(c) @ table.counts) for c in table.codes), strict=True)
    )
    states = {variable.name: list(variable.states) for variable in table.variables}
    seen = Inspection(table.row_count, states, gaps, list(table.notes))
    seen.kinds = {variable.name: in_words(variable) for variable in table.variables}
    return seen
