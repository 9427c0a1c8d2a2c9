"""Put a run's stages together. Each is a `Searcher` that wraps the next.

Bootstrap              if resamples are wanted: the main search, and then the network of each
or Prediction          for that aim: the main search, and then the trials and members of an ensemble
  HiddenCauses         if they are sought: the main search, and then one among ancestral graphs
    StructuralEm       if the table has gaps: fill them, and then search the filled table
      FillingRounds
      IslandSearch or BaselineSearch
"""

from functools import partial

from islands.baselines.methods import BaselineSearch
from islands.evolution.archipelago import ThreadArchipelago
from islands.evolution.loop import IslandSearch
from islands.runs import hidden_causes
from islands.runs.bootstrap import FULL, FullBootstrap, QuickBootstrap
from islands.runs.follow_up import main_settings
from islands.runs.gaps import FillingRounds, StructuralEm
from islands.runs.host import Host
from islands.runs.prediction import Prediction, plain_settings
from islands.search.checkpoints import Checkpoints
from islands.search.searcher import Searcher
from islands.settings.search import IslandSettings, MemeticSettings, SearchSettings
from islands.tables import Table

# What the usual resamples get of a time limit: seconds, and more for each variable, up to a share.
_RESAMPLING_SECONDS, _SECONDS_EACH, _MOST_RESAMPLING = 2.0, 0.005, 0.25
_BEFORE_FITS = 0.5  # the main search's share of it, where quick resamples start from its network


def whole_stage(
    table: Table, settings: SearchSettings, host: Host, checkpoints: Checkpoints | None = None
) -> Searcher:
    """The whole run, ready to start. It continues from whatever `checkpoints` has saved."""
    checkpoints, limit = checkpoints or Checkpoints(), settings.time_limit
    if not settings.resamples(len(table.names)):
        return stage(table, settings, host, checkpoints)
    if not settings.bootstrap:
        needed = _RESAMPLING_SECONDS + _SECONDS_EACH * len(table.names)
        left = limit and limit - min(needed, _MOST_RESAMPLING * limit)
        main = stage(table, settings.changed(time_limit=left), host, checkpoints)
        return QuickBootstrap(table, settings, main, host, checkpoints)
    needs_searches = settings.hidden_causes or getattr(settings, "resample_generations", None)
    if settings.seeks_structure and not (needs_searches or FULL in checkpoints.saved):
        main = stage(table, main_settings(settings, _BEFORE_FITS), host, checkpoints)
        return QuickBootstrap(table, settings, main, host, checkpoints)
    main = stage(table, main_settings(settings), host, checkpoints)
    return FullBootstrap(table, settings, main, host, checkpoints)


def stage(
    table: Table, settings: SearchSettings, host: Host, checkpoints: Checkpoints | None = None
) -> Searcher:
    """The same without resamples, as a task has it too."""
    checkpoints = checkpoints or Checkpoints()
    if isinstance(settings, MemeticSettings) and settings.aim == "prediction":
        main = stage(table, plain_settings(settings), host, checkpoints)
        return Prediction(table, settings, main, host, checkpoints)
    if settings.hidden_causes and table.linear:  # an earlier version's run may have only labels
        plain = main_settings(settings.changed(hidden_causes=False), hidden_causes.MAIN_SHARE)
        main = stage(table, plain, host, checkpoints)
        return hidden_causes.HiddenCauses(
            table, settings, main, partial(_search, host), checkpoints
        )

    def search(complete: Table, seconds: float) -> Searcher:
        return _search(host, complete, settings, checkpoints, seconds)

    if table.has_gaps and not table.totals:
        rounds = host.on_one_core(partial(FillingRounds, table, settings), checkpoints)
        return StructuralEm(table, rounds, search, checkpoints)
    return search(table, 0.0)


def _search(
    host: Host, table: Table, settings: SearchSettings, checkpoints: Checkpoints, seconds: float
) -> Searcher:
    if isinstance(settings, IslandSettings) and settings.islands > 1:
        exhaustive = _is_exhaustive(settings)
        return IslandSearch(table, settings, host.archipelago(), checkpoints, seconds, exhaustive)
    return host.on_one_core(partial(_lone_search, table, settings, seconds), checkpoints)


def _lone_search(
    table: Table, settings: SearchSettings, seconds: float, checkpoints: Checkpoints
) -> Searcher:
    if isinstance(settings, IslandSettings):
        exhaustive = _is_exhaustive(settings)
        return IslandSearch(table, settings, ThreadArchipelago(1), checkpoints, seconds, exhaustive)
    return BaselineSearch(table, settings, seconds)


def _is_exhaustive(settings: SearchSettings) -> bool:
    """To try every network cannot be cut short, and an ensemble needs islands that start apart."""
    if not isinstance(settings, MemeticSettings) or settings.aim != "structure":
        return False
    return not (settings.time_limit or settings.wants_ensemble)
