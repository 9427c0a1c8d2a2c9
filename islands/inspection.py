"""`inspect`: what a search would make of a table, without running one."""

from typing import NamedTuple, Unpack

from islands.settings.catalogue import takes_settings
from islands.settings.config_file import ConfigFile, for_models
from islands.settings.keywords import InspectKeywords
from islands.settings.tables import TableSettings
from islands.tables.columns import Label, Note
from islands.tables.reading import read_table
from islands.tables.sources import Data
from islands.tables.variable import GAP


class Inspection(NamedTuple):
    rows: int
    states: dict[Label, list[Label]]
    gaps: dict[Label, int]
    notes: list[Note]


@takes_settings("inspect")
def inspect(
    data: Data, *, config: ConfigFile = None, **settings: Unpack[InspectKeywords]
) -> Inspection:
    """What a search would make of a table. It takes the table settings of `learn`."""
    table = read_table(data, TableSettings.pick(for_models(config, settings, TableSettings)))
    gaps = {
        name: int((codes == GAP) @ table.counts)
        for name, codes in zip(table.names, table.codes, strict=True)
    }
    states = {variable.name: list(variable.states) for variable in table.variables}
    return Inspection(table.row_count, states, gaps, list(table.notes))
