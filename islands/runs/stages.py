"""Put a run's stages together. Each is a `Searcher` that wraps the next.

Bootstrap              if resamples are wanted: the main search, and then one on each resample
  StructuralEm         if the table has gaps: fill them, and then search the filled table
    IslandSearch or BaselineSearch
"""

from islands.baselines.methods import BaselineSearch
from islands.evolution.loop import IslandSearch
from islands.runs.bootstrap import Bootstrap, main_settings
from islands.runs.gaps import StructuralEm
from islands.runs.host import Host
from islands.search.checkpoints import Checkpoints
from islands.search.searcher import Searcher
from islands.settings.search import IslandSettings, SearchSettings
from islands.tables.table import Table


def stage(
    table: Table, settings: SearchSettings, host: Host, checkpoints: Checkpoints | None = None
) -> Searcher:
    """The whole run, ready to start. It continues from whatever `checkpoints` has saved."""
    checkpoints = checkpoints or Checkpoints()
    if settings.bootstrap:
        main = stage(table, main_settings(settings), host, checkpoints)
        return Bootstrap(table, settings, main, host, checkpoints)

    def search(complete: Table, seconds: float) -> Searcher:
        if isinstance(settings, IslandSettings):
            archipelago = host.archipelago(settings)
            return IslandSearch(complete, settings, archipelago, checkpoints, seconds)
        return BaselineSearch(complete, settings, seconds)

    if table.has_gaps:
        return StructuralEm(table, settings, search, checkpoints)
    return search(table, 0.0)
