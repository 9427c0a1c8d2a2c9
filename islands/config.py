"""The settings of a search. The methods are presets of them.

These models are the one source of the Python keywords, the config file's keys and the flags.
"""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from islands.errors import InputError, suggestion

Name = Annotated[str, BeforeValidator(lambda name: str(name).strip())]
Arcs = tuple[tuple[Name, Name], ...]
Score = Literal["bic", "aic", "bdeu", "k2", "dirichlet"]
DEFAULT_METHOD = "memetic"


def _setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Scoring(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    score: Score = _setting("bic", "The score to maximise, in natural logs.")
    sample_size: float = _setting(1.0, "BDeu's equivalent sample size.", ge=1e-6, le=1e6)


class Settings(Scoring):
    """What every method takes."""

    method: str = _setting(DEFAULT_METHOD, "The search method.")
    seed: int = _setting(0, "The same seed gives the same network.", ge=0, lt=2**63)
    time_limit: float | None = _setting(None, "Stop after this many seconds.", gt=0, le=1e9)
    max_parents: int | None = _setting(
        None, "The most parents a variable may have (15 unless the given arcs need more).", ge=0
    )
    require: Arcs = _setting((), "An arc that the network must have.")
    forbid: Arcs = _setting((), "An arc that the network must not have.")
    tiers: tuple[tuple[Name, ...], ...] = _setting(
        (), "Groups of variables, earliest first. No arc points to an earlier tier."
    )
    start: Arcs = _setting((), "A network to start from: an arcs file or a result folder.")
    memory_mb: int = _setting(512, "The bound on all islands' caches and pools, in MiB.", ge=1)
    checkpoint_every: float = _setting(30.0, "Seconds between checkpoints.", ge=0)


class IslandSettings(Settings):
    """What the island methods share. The defaults are the chapter's Table 1."""

    generations: int | None = _setting(None, "Stop after this many generations.", ge=1, lt=2**62)
    optima: int | None = _setting(None, "Stop once this many optima are listed.", ge=1, le=100_000)
    patience: int | None = _setting(
        None, "Stop on convergence: no progress for this many generations, or half the run.", ge=1
    )
    tolerance: float = _setting(0.02, "The gain per variable that counts as progress.", ge=0)
    islands: int = _setting(1, "N_isl, or auto for one per free CPU.", ge=1, le=10_000)
    population: int = _setting(150, "Individuals on each island (I_size).", ge=1, le=100_000)
    crossover_rate: float = _setting(0.8, "P_cross, the chance of a crossover.", ge=0, le=1)
    niching: bool = _setting(False, "List local optima and penalise their equivalence classes.")
    stall_generations: int = _setting(
        20, "Ite_opt, the generations without gain that make an optimum.", ge=1, lt=2**62
    )
    migration_interval: int = _setting(20, "I_mig, the generations between migrations.", ge=1)
    migration_rate: float = _setting(0.1, "R_mig, the share that migrates.", ge=0, le=1)
    topology: Literal["ring", "random", "full"] = _setting("ring", "Where migrants go.")

    @property
    def migrants(self) -> int:
        """R_mig * I_size, rounded, and at least one unless migration is off."""
        if self.islands == 1 or self.migration_rate == 0:
            return 0
        return max(1, int(self.migration_rate * self.population + 0.5))

    @model_validator(mode="after")
    def _optima_need_niching(self) -> Self:
        if self.optima and not self.niching:
            raise ValueError("optima are listed only with niching: turn it on, or use ga-sn")
        return self


class GaSettings(IslandSettings):
    """The genetic algorithm of Brouard, Delaplace and Cardot. Its strategies combine freely."""

    elites: int = _setting(5, "The best parents kept each generation.", ge=0)
    mutation_rate: float | None = _setting(
        None, "P_mute, each variable's chance to mutate (1/variables unless set).", ge=0, le=1
    )
    adaptive_mutation: bool = _setting(False, "Learn which arcs to mutate (Eqs. 7 to 11).")
    gamma: float = _setting(0.5, "How fast adaptive mutation learns.", ge=0, le=100)
    adaptive_rate: bool = _setting(False, "Give each individual its own mutation rate (Fig. 4).")
    rate_shrink: float = _setting(0.9, "Fig. 4's factor below one.", gt=0, le=1)
    rate_growth: float = _setting(1.1, "Fig. 4's factor above one.", ge=1)
    rate_floor: float = _setting(0.5, "Mute_min, as a multiple of the mutation rate.", gt=0, le=1)
    rate_ceiling: float = _setting(3.0, "Mute_max, as a multiple of the mutation rate.", ge=1)

    @model_validator(mode="after")
    def _elites_leave_room(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(f"elites ({self.elites}) must be below population ({self.population})")
        return self


class MemeticSettings(IslandSettings):
    """GA-HN with a gene pool, order-based refinement and block crossover."""

    pool_size: int = _setting(
        256, "The most parent sets pooled per variable, memory allowing.", ge=8, le=60_000
    )
    restart_rate: float = _setting(
        0.0, "The chance that an individual starts from nothing, not from parents.", ge=0, le=1
    )


METHODS: dict[str, tuple[type[IslandSettings], dict[str, Any]]] = {
    "memetic": (MemeticSettings, {"niching": True, "islands": 4, "population": 4}),
    "ga": (GaSettings, {}),
    "ga-sn": (GaSettings, {"niching": True}),
    "ga-am": (GaSettings, {"adaptive_mutation": True}),
    "ga-ar": (GaSettings, {"adaptive_rate": True}),
    "ga-hn": (GaSettings, {"niching": True, "islands": 30, "population": 30}),
}
DEFAULT_STOP: dict[type[Settings], dict[str, int]] = {
    GaSettings: {"generations": 1000},
    MemeticSettings: {"patience": 100},
}
BUDGETS = ("generations", "time_limit", "patience")  # any of them replaces the default stop
STOP_RULES = (*BUDGETS, "optima")
OPTIONS = {
    name: field for model, _ in METHODS.values() for name, field in model.model_fields.items()
}


def make_settings(options: Mapping[str, Any]) -> IslandSettings:
    """Check `options`, where None means unset, and fill in the method's defaults."""
    given = {name: value for name, value in options.items() if value is not None}
    method = given.setdefault("method", DEFAULT_METHOD)
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"There is no method {method!r}. {suggestion(str(method), METHODS)}")
    model, preset = METHODS[method]
    for name in given:
        if name not in OPTIONS:
            raise InputError(f"There is no setting {name!r}. {suggestion(name, OPTIONS)}")
        if name not in model.model_fields:
            users = [other for other, (kind, _) in METHODS.items() if name in kind.model_fields]
            raise InputError(f"{name} does not apply to {method}, only to {', '.join(users)}.")
    if given.get("islands") == "auto":
        given["islands"] = usable_cpus()
    stop = {} if given.keys() & BUDGETS else DEFAULT_STOP[model]
    return validate(model, preset | stop | given)


def validate(model: type[BaseModel], values: Mapping[str, Any]) -> Any:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if not first["loc"]:
            raise InputError(f"{message}.") from None
        name = first["loc"][0]
        if name in ("require", "forbid", "start"):
            message = "should be a list of (from, to) pairs"
        elif name == "tiers":
            message = "should be a list of lists of names"
        raise InputError(f"{name} {message}; got {first['input']!r}.") from None


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings in a TOML file. Keys may be spelt as flags are, with hyphens."""
    try:
        values = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not UTF-8 TOML: {error}.") from None
    if isinstance(values.get("start"), str):
        values["start"] = Path(path).parent / values["start"]
    return {key.replace("-", "_"): value for key, value in values.items()}


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
