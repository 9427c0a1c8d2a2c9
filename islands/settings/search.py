"""The settings of a search: those of every method, and those of each family of methods.

The order of the fields and their defaults are part of the checkpoint format; see `Run.key`.
"""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import model_validator

from islands.settings.base import Name, NameGroups, NameList, NamePairs, Settings, setting
from scoring.scores import SCORES

if TYPE_CHECKING:
    ScoreName = str
else:
    ScoreName = Literal[*SCORES]
DEFAULT_METHOD = "memetic"


class SeedSettings(Settings):
    seed: int = setting(0, "The same seed gives the same result.", ge=0, lt=2**63)


class ScoreSettings(SeedSettings):
    score: ScoreName = setting("bic", "The score to maximise, in natural logs.")
    sample_size: float = setting(1.0, "BDeu's equivalent sample size.", ge=1e-6, le=1e6)


class FitSettings(SeedSettings):
    smoothing: float = setting(
        1.0, "Added to every count when fitting; 0 gives maximum likelihood.", ge=0, le=1e9
    )


class SearchSettings(FitSettings, ScoreSettings):
    """What every method takes."""

    method: str = setting(DEFAULT_METHOD, "The search method.")
    time_limit: float | None = setting(None, "Stop after this many seconds.", gt=0, le=1e9)
    max_parents: int | None = setting(
        None, "The most parents a variable may have (15 unless the given arcs need more).", ge=0
    )
    max_cells: int | None = setting(
        None,
        "The largest table that a variable may have (set from the table's size).",
        ge=1,
        le=2**24,
    )
    require: NamePairs = setting((), "An arc that the network must have.")
    forbid: NamePairs = setting((), "An arc that the network must not have.")
    tiers: NameGroups = setting(
        (), "Groups of variables, earliest first. No arc points to an earlier tier."
    )
    start: NamePairs = setting(
        (), "A network to start from: an arcs file, a network or a result folder."
    )
    memory_mb: int = setting(512, "The bound on all islands' caches and pools, in MiB.", ge=1)
    checkpoint_every: float = setting(30.0, "Seconds between checkpoints.", ge=0)
    bootstrap: int | None = setting(
        None, "Learn on this many resamples too, for each arc's strength.", ge=1, le=100_000
    )
    threshold: float | None = setting(
        None, "The least strength of an arc in the consensus (automatic unless set).", gt=0, le=1
    )

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @model_validator(mode="after")
    def _threshold_needs_bootstrap(self) -> Self:
        if self.threshold and not self.bootstrap:
            raise ValueError("threshold applies only with bootstrap")
        return self


class BaselineSettings(SearchSettings):
    """The classic learners, which run to their own end."""

    @model_validator(mode="after")
    def _can_be_honoured(self) -> Self:
        if self.start and self.method not in ("gs", "ges"):
            raise ValueError(f"{self.method} cannot start from a network; gs and ges can")
        if self.method == "ges" and not SCORES[self.score].equivalent:
            raise ValueError(
                f"ges needs a score that is equal for equivalent DAGs; {self.score} is not"
            )
        return self


class PcSettings(BaselineSettings):
    section = "PC"
    alpha: float = setting(0.05, "The level of PC's tests.", gt=0, lt=1)
    max_conditioning: int | None = setting(None, "The most variables that PC conditions on.", ge=0)


class IslandSettings(SearchSettings):
    """What the island methods share. The defaults are the chapter's Table 1."""

    section = "Evolutionary methods"
    generations: int | None = setting(None, "Stop after this many generations.", ge=1, lt=2**62)
    optima: int | None = setting(None, "Stop once this many optima are listed.", ge=1, le=100_000)
    patience: int | None = setting(
        None, "Stop on convergence: no progress for this many generations, or half the run.", ge=1
    )
    tolerance: float = setting(0.02, "The gain per variable that counts as progress.", ge=0)
    islands: int = setting(1, "N_isl, or auto for one per free CPU.", ge=1, le=10_000)
    population: int = setting(150, "Individuals on each island (I_size).", ge=1, le=100_000)
    crossover_rate: float = setting(0.8, "P_cross, the chance of a crossover.", ge=0, le=1)
    niching: bool = setting(False, "List local optima and penalise their equivalence classes.")
    stall_generations: int = setting(
        20, "Ite_opt, the generations without gain that make an optimum.", ge=1, lt=2**62
    )
    migration_interval: int = setting(20, "I_mig, the generations between migrations.", ge=1)
    migration_rate: float = setting(0.1, "R_mig, the share that migrates.", ge=0, le=1)
    topology: Literal["ring", "random", "full"] = setting("ring", "Where migrants go.")
    ensemble: int | None = setting(None, "Keep this many networks that differ.", ge=1, le=200)
    cluster_bits: float | None = setting(
        None, "Or keep one for each cluster, where networks this close are joined.", ge=0
    )
    target: Name | None = setting(None, "Fit the ensemble's Bayesian rule for this variable.")
    hidden: NameList = setting((), "Variables that the rule will not see.")
    resample_generations: int | None = setting(
        None, "The budget of each bootstrap resample (an early convergence unless set).", ge=1
    )

    @property
    def wants_ensemble(self) -> bool:
        return self.ensemble is not None or self.cluster_bits is not None

    @property
    def migrants(self) -> int:
        """R_mig * I_size, rounded, and at least one unless migration is off."""
        if self.islands == 1 or self.migration_rate == 0:
            return 0
        return max(1, int(self.migration_rate * self.population + 0.5))

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if (self.target and not self.wants_ensemble) or (self.hidden and not self.target):
            raise ValueError("hidden applies only with target, and target only with ensemble")
        if self.ensemble and self.cluster_bits is not None:
            raise ValueError("give either ensemble or cluster_bits, not both")
        if self.optima and not self.niching:
            raise ValueError("optima are listed only with niching: turn it on, or use ga-sn")
        return self


class GaSettings(IslandSettings):
    """The genetic algorithm of Brouard, Delaplace and Cardot. Its strategies combine freely."""

    section = "The chapter's GA"
    elites: int = setting(5, "The best parents kept each generation.", ge=0)
    mutation_rate: float | None = setting(
        None,
        "P_mute (1/variables unless set); for speciated, each bit's chance to flip.",
        ge=0,
        le=1,
    )
    adaptive_mutation: bool = setting(False, "Learn which arcs to mutate (Eqs. 7 to 11).")
    gamma: float = setting(0.5, "How fast adaptive mutation learns.", ge=0, le=100)
    adaptive_rate: bool = setting(False, "Give each individual its own mutation rate (Fig. 4).")
    rate_shrink: float = setting(0.9, "Fig. 4's factor below one.", gt=0, le=1)
    rate_growth: float = setting(1.1, "Fig. 4's factor above one.", ge=1)
    rate_floor: float = setting(0.5, "Mute_min, as a multiple of the mutation rate.", gt=0, le=1)
    rate_ceiling: float = setting(3.0, "Mute_max, as a multiple of the mutation rate.", ge=1)

    @model_validator(mode="after")
    def _elites_leave_room(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(f"elites ({self.elites}) must be below population ({self.population})")
        return self


class MemeticSettings(IslandSettings):
    """GA-HN with a gene pool, order-based refinement and block crossover."""

    section = "Memetic"
    pool_size: int = setting(
        256, "The most parent sets pooled per variable, memory allowing.", ge=8, le=60_000
    )
    restart_rate: float = setting(
        0.0, "The chance that an individual starts from nothing, not from parents.", ge=0, le=1
    )


class SpeciatedSettings(IslandSettings):
    """The speciated GA of Kim, Yoo and Cho, with the values of their section 4."""

    section = "Speciated"
    selection_rate: float = setting(0.8, "The share of the fittest that may breed.", gt=0, le=1)
    mutation_rate: float | None = setting(None, "Each bit's chance to flip.", ge=0, le=1)
    sharing: bool = setting(
        True, "Share fitness among similar networks; off is the paper's control."
    )

    @model_validator(mode="after")
    def _no_niching(self) -> Self:
        if self.niching:
            raise ValueError("speciated shares fitness, and has no niching")
        return self
