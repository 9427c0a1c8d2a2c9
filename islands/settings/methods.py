"""The methods. Each is a model of settings, with the defaults that it changes."""

from collections.abc import Mapping
from typing import Any

from islands.cores import usable_cpus
from islands.errors import InputError, suggestion
from islands.settings.aims import SCORING, TableShape, with_aim
from islands.settings.base import Settings, refuse_unknown, without_unset
from islands.settings.search import (
    DEFAULT_METHOD,
    BaselineSettings,
    GaSettings,
    MemeticSettings,
    PcSettings,
    SearchSettings,
    SpeciatedSettings,
)
from islands.settings.tables import TableSettings

METHODS: dict[str, tuple[type[SearchSettings], dict[str, Any]]] = {
    "memetic": (MemeticSettings, {"niching": True, "islands": 4, "population": 4}),
    "ga": (GaSettings, {}),
    "ga-sn": (GaSettings, {"niching": True}),
    "ga-am": (GaSettings, {"adaptive_mutation": True}),
    "ga-ar": (GaSettings, {"adaptive_rate": True}),
    "ga-hn": (GaSettings, {"niching": True, "islands": 30, "population": 30}),
    "speciated": (
        SpeciatedSettings,
        {"score": "dirichlet", "population": 50, "crossover_rate": 0.5},
    ),
    **dict.fromkeys(("mwst", "k2-t", "k2-r", "gs", "ges"), (BaselineSettings, {})),
    "pc": (PcSettings, {}),
}
DEFAULT_STOP: dict[type[SearchSettings], dict[str, float]] = {
    GaSettings: {"generations": 1000},
    MemeticSettings: {"patience": 100},
    SpeciatedSettings: {"generations": 1000},
}
_QUICK_PATIENCE, _LINEAR_PATIENCE = 60, 20  # on a linear table, the opening does nearly all
# Counts leave many near ties, so their last small gains still remove errors.
_ROWS_PER_NAT, _ROWS_PER_COUNTED_NAT, _MOST_TOLERANCE = 5000, 20_000, 4
_QUICK_ISLANDS, _WIDE = 2, 3000  # more mostly repeat each other, unless they divide the work
_FOR_LONG_SEARCH = {"ensemble", "cluster_bits", "optima"}
_ISLAND_MB = 128  # what each memetic island has, unless the user bounds the total
_SPECIES = 5  # the size of the ensemble that Kim et al. found (section 4)
BUDGETS = ("generations", "time_limit", "patience")  # any of them replaces the default stop
STOP_RULES = (*BUDGETS, "optima", "agreement")
_SEARCH_MODELS = dict.fromkeys(model for model, _ in METHODS.values())
LEARN_MODELS: tuple[type[Settings], ...] = (TableSettings, *_SEARCH_MODELS)
LEARN_NAMES = dict.fromkeys(name for model in LEARN_MODELS for name in model.model_fields).keys()


def make_settings(values: Mapping[str, Any], table: TableShape | None = None) -> SearchSettings:
    """Check the settings of a search, and fill in its method's defaults.

    `values` may say how to read the table too. Those are left to `TableSettings.pick`.
    Without the `table`, the choices that depend on it are not made.
    """
    given = without_unset(values)
    method = given.setdefault("method", DEFAULT_METHOD)
    if method == DEFAULT_METHOD and given.keys().isdisjoint(SCORING):
        given.setdefault("aim", "structure")
    given = with_aim(given, table)
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"There is no method {method!r}. {suggestion(str(method), METHODS)}")
    model, preset = METHODS[method]
    refuse_unknown(given, LEARN_NAMES)
    for name in given:
        users = [other for other, (kind, _) in METHODS.items() if name in kind.model_fields]
        if users and method not in users:
            raise InputError(f"{name} does not apply to {method}, only to {', '.join(users)}.")
    if given.get("islands") == "auto":
        given["islands"] = usable_cpus()
    if model is SpeciatedSettings and "cluster_bits" not in given:
        given.setdefault("ensemble", _SPECIES)
    if table and table.linear:
        given.setdefault("score", "bic")  # speciated's own is for counts
    stop = {} if given.keys() & BUDGETS else DEFAULT_STOP.get(model, {})
    plain = given.get("aim") == "structure" and given.keys().isdisjoint(_FOR_LONG_SEARCH)
    if "patience" in stop and table and plain:
        stop = _quick_search(table)
    if isinstance(agreeing := given.get("agreement"), int):
        stop = stop | {"islands": max(agreeing, (preset | stop).get("islands", 1))}
    settings = model.pick(preset | stop | given)
    if isinstance(settings, MemeticSettings) and "memory_mb" not in given:
        return settings.changed(memory_mb=max(settings.memory_mb, _ISLAND_MB * settings.islands))
    return settings


def _quick_search(table: TableShape) -> dict[str, float]:
    """It ends once two starts agree, or else once its gains are negligible for each row."""
    rows_per_nat = _ROWS_PER_COUNTED_NAT if table.has_labels else _ROWS_PER_NAT
    quick = {
        "agreement": 2,
        "patience": _LINEAR_PATIENCE if table.linear else _QUICK_PATIENCE,
        "tolerance": min(table.rows / rows_per_nat, _MOST_TOLERANCE),
    }
    return quick | ({"islands": _QUICK_ISLANDS} if table.linear or table.variables < _WIDE else {})
