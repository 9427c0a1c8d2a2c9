"""The plan of a run: all that the user gave, read and checked before anything starts."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from islands.errors import InputError, listed
from islands.graphs.knowledge import read_knowledge
from islands.networks.given_graphs import graph_in
from islands.networks.origin import source_of
from islands.networks.voting import check_rule_target
from islands.preparation.prepare import check_columns_of_numbers, prepared_table
from islands.settings.base import without_unset
from islands.settings.config_file import ConfigFile, with_config
from islands.settings.methods import STOP_RULES, make_settings
from islands.settings.search import SearchSettings
from islands.settings.tables import TableSettings
from islands.tables import Label, Note, Table
from islands.tables.aliases import names_and_aliases
from islands.tables.columns import without_cells
from islands.tables.encode.special_columns import columns_in
from islands.tables.limits import check_paired
from islands.tables.notices import log_notices
from islands.tables.read.sources import Data
from islands.tables.roots import roots_by_name
from islands.tables.waves import tiers_by_wave

FLEXIBLE = {*STOP_RULES, "checkpoint_every"}  # the settings that a resumed run may change
_LEAST_TUNED_ROWS = 10
_ALL_DEFAULTS = TableSettings.model_construct()


class Run(NamedTuple):
    """All that defines a search. Its `settings` go to every island, and its `reading` to none."""

    table: Table
    settings: SearchSettings
    reading: TableSettings = _ALL_DEFAULTS  # how the table was made from the user's data
    source: str | None = None  # the data file, from which a finished run's rows are read again
    auto: Mapping[str, Any] | None = None  # the settings as given, if they leave `islands` open
    reading_seconds: float = 0.0  # which count toward a time limit
    keeps_rows: bool = False  # once it has finished, as a run that began in format 1 does
    given: list[str] | None = None  # the settings that the user set, unless an old run does not say
    without_extremes: bool = False  # in a tall table's totals, as before format 3 of the settings

    def config(self, **dumping: Any) -> dict[str, Any]:
        """Every setting, as a config file would give it."""
        parts = self.reading, self.settings
        return {k: v for part in parts for k, v in part.model_dump(mode="json", **dumping).items()}

    def identity(self) -> dict[str, Any]:
        """Ties a checkpoint to the table, and to the settings that a resumed run cannot change."""
        own = self.config(exclude=FLEXIBLE) | {"table": self.table.fingerprint}
        if totals := self.table.totals:
            own["totals"] = hashlib.sha256(totals.covariances.tobytes()).hexdigest()
        return own

    def with_budget(self, budget: Mapping[str, Any]) -> "Run":
        """The same run, with all its stopping rules replaced by those in `budget`, if any."""
        if not without_unset(budget):
            return self
        values = self.settings.model_dump() | dict.fromkeys(STOP_RULES) | dict(budget)
        given = self.given and [name for name in self.given if name not in STOP_RULES]
        given = None if given is None else [*given, *without_unset(budget)]
        return self._replace(settings=make_settings(values), given=given)

    def for_cpus(self, free_cpus: int) -> "Run":
        """Settle `islands="auto"` for a cluster."""
        if self.auto is None:
            return self
        settings = make_settings({**self.auto, "islands": max(free_cpus, 1)}, self.table.shape)
        return self._replace(settings=settings, auto=None)


def gather_settings(data: Data, config: ConfigFile, given: Mapping[str, Any]) -> dict[str, Any]:
    """Merge a config file with the keywords. Any graph or knowledge file becomes its arcs."""
    values = with_config(config, given)
    if "start" in values:
        values["start"] = graph_in(values["start"]).arcs()
    for name in ("require", "forbid"):
        if name in values and not isinstance(values[name], list | tuple | set):
            values[name] = graph_in(values[name]).pairs
    if knowledge := values.pop("knowledge", None):
        stated = read_knowledge(
            knowledge, lambda: prepared_table(data, TableSettings.pick(values)).names
        )
        for name, added in stated.items():
            if name == "tiers" and added and values.get(name):
                raise InputError("Give tiers either by `tiers=` or in `knowledge=`, not in both.")
            values[name] = [*values.get(name, ()), *added]
    return values


def plan_run(data: Data, config: ConfigFile, given: Mapping[str, Any]) -> Run:
    from islands.graphs.constraints import make_constraints  # loads numba
    from islands.search.scored_tables import check_score

    values = gather_settings(data, config, given)
    given_settings = make_settings(values)  # a mistake in them is told before a large table is read
    began, reading = time.monotonic(), TableSettings.pick(values)
    noticing = given_settings.aim == "structure" and given_settings.method != "pc"
    mentioned = chain(*given_settings.tiers, *given_settings.require, *given_settings.forbid)
    mentioned = chain(mentioned, given_settings.roots)
    needed = _named(given_settings)
    read = partial(prepared_table, noticing=noticing, mentioned=mentioned)
    table = read(data, reading, (), needed, scored=scores_all_rows(given_settings))
    values = _without_ids(values, given_settings, table, reading)
    given_settings = make_settings(values)
    stated, says_order = sorted(values), given_settings.tiers or given_settings.require
    if noticing and not (says_order or given_settings.start or table.lags):
        table, values = _with_waves(table, values)
    if given_settings.seeks_structure and "roots" not in values:
        table, values = _with_roots(table, values, given_settings)
    log_notices(table)
    table = replace(table, notes=tuple(map(without_cells, table.notes)), notices=())
    seconds, reading = time.monotonic() - began, reading.model_copy(update=table.settled)
    settings = make_settings(values, table.shape)
    if settings.method == "pc" and (
        table.forced is not None or table.structure.price_factors is not None
    ):
        what = "rows that are alike" if table.forced is None else "`intervened=`"
        raise InputError(f"pc's tests cannot allow for {what}. Choose another method.")
    if settings.method != "memetic" or settings.aim == "prediction":
        check_paired(len(table.names), "for this method or aim")
    if settings.hidden_causes:
        _check_hidden_causes(table)
    check_score(table, settings)
    make_constraints(table, settings)
    for name in filter(None, (getattr(settings, "target", None), *getattr(settings, "hidden", ()))):
        table.index(name, "target or hidden")
    if settings.aim == "prediction":
        _check_prediction(table)
    elif target := getattr(settings, "target", None):
        check_rule_target(table.variables[table.index(target, "target")])
    auto = values if values.get("islands") == "auto" else None
    return Run(table, settings, reading, source_of(data), auto, seconds, given=stated)


def _without_ids(
    values: dict[str, Any], given: SearchSettings, table: Table, reading: TableSettings
) -> dict[str, Any]:
    """An id is no variable, but is easily among "all the other columns" of a tier."""
    names = names_and_aliases(table.variables)
    noted = {str(note.column) for note in table.notes if note.column is not None}
    noted.update(columns_in(table.settled.get("subject", reading.subject), ()))
    gone = {name for name in noted if name not in names}
    if required := sorted(gone.intersection(map(str, chain(*given.require)))):
        raise InputError(
            f"Column {required[0]!r} looks like an identifier or free text, so no arc can be "
            "required of it. `categorical=` makes it a variable."
        )
    if gone.isdisjoint(map(str, chain(*given.tiers, *given.forbid))):
        return values
    tiers = [[name for name in tier if str(name) not in gone] for tier in given.tiers]
    forbid = [arc for arc in given.forbid if gone.isdisjoint(map(str, arc))]
    left = {"tiers": list(filter(None, tiers)), "forbid": forbid}
    return values | {key: own for key, own in left.items() if key in values}


def _with_waves(table: Table, values: dict[str, Any]) -> tuple[Table, dict[str, Any]]:
    if not (tiers := tiers_by_wave(table.names)):
        return table, values
    text = (
        f"The names of the columns show {len(tiers)} waves, from {tiers[0][0]!r} to "
        f"{tiers[-1][0]!r}, so no arc points back in time. `tiers=` changes that."
    )
    return table.with_notes([Note(None, text)]), values | {"tiers": tiers}


def _with_roots(
    table: Table, values: dict[str, Any], given: SearchSettings
) -> tuple[Table, dict[str, Any]]:
    """By their names, unless the user lets something come before one, or it has a past."""
    names = names_and_aliases(table.variables)
    caused = {
        names.index(name, f"tier {n}") for n, t in enumerate(given.tiers[1:], 2) for name in t
    }
    caused |= {child for _, child in names.arcs(given.require, "require")}
    caused |= {child for _, child in names.arcs(given.start, "the starting network")}
    free = (
        variable.name
        for index, variable in enumerate(table.variables)
        if index not in caused and not (table.lags and variable.series)
    )
    if not (roots := roots_by_name(free)):
        return table, values
    text = f"By their names, nothing else causes {listed(roots)}. `roots=` changes that."
    return table.with_notes(last=[Note(None, text)]), values | {"roots": roots}


def scores_all_rows(settings: SearchSettings) -> bool:
    """Of a tall table. Resamples, folds and PC's tests need the rows themselves."""
    return not (settings.bootstrap or settings.aim == "prediction" or settings.method == "pc")


def _check_hidden_causes(table: Table) -> None:
    check_paired(len(table.names), "with `hidden_causes=True`")
    check_columns_of_numbers(table.variables)
    if table.forced is not None or table.lags:
        what = "lags" if table.lags else "`intervened=`"
        raise InputError(f"`hidden_causes=True` does not apply with {what}.")
    if not table.linear:
        raise InputError(
            "`hidden_causes=True` needs a column of numbers, and all of this table's are taken as "
            "labels, among which hidden causes cannot be found reliably. Leave it out to learn the "
            "ordinary network. Or, if a column holds measurements or a scale, do not cut it into "
            "bins, and name it in `continuous=`."
        )


def _check_prediction(table: Table) -> None:
    if table.forced is not None:
        raise InputError('`intervened=` does not apply with `aim="prediction"`.')
    if table.lags:
        raise InputError(
            'Lags do not apply with `aim="prediction"`. Any dynamic network forecasts.'
        )
    if table.row_count < _LEAST_TUNED_ROWS:
        raise InputError(
            f'`aim="prediction"` holds rows out to test on, so it needs {_LEAST_TUNED_ROWS} or '
            f"more. The table has {table.row_count}."
        )


def _named(settings: SearchSettings) -> list[Label]:
    """The columns that must stay variables of their own."""
    return [getattr(settings, "target", None) or "", *chain(*settings.start)]
