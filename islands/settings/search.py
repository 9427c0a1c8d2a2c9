"""The settings of a search: those of every method, and those of each family of methods."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from islands.settings.aims import MOST_PRICE, very_wide
from islands.settings.base import Name, NameGroups, NameList, NamePairs, Settings
from scoring.scores import SCORES

if TYPE_CHECKING:
    ScoreName = str
else:
    ScoreName = Literal[*SCORES]
DEFAULT_METHOD = "memetic"
USUAL_RESAMPLES, _VERY_WIDE_RESAMPLES = 64, 32
_DIVIDING_PAYS = {1: 3000, 4: 1500, 8: 128}  # with so many islands, from so many variables on
_MOST_BREEDING = 32  # islands of a divided search
_ABOUT_SCORES = (
    "How a graph is judged, in natural logs; higher is better. "
    "Where the aim is the structure, it is adaptive or mixed unless set."
)
_SCORE_LIST = "; ".join(f"{name} is {score.description}" for name, score in SCORES.items())


class SeedSettings(Settings):
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed of the random draws. The same seed gives the same result."""


class ScoreSettings(SeedSettings):
    score: ScoreName = Field(default="bic", description=f"{_ABOUT_SCORES} {_SCORE_LIST}.")
    sample_size: float = Field(default=1.0, ge=1e-6, le=1e6)
    """The weight of the bdeu or bge score's prior, as a number of imaginary rows."""
    penalty: float = Field(default=1.0, gt=0, le=MOST_PRICE)
    """Multiply the bic score's penalty by this. A higher one gives fewer arcs."""
    arc_penalty: Annotated[float, Field(ge=0, le=MOST_PRICE)] | Literal["auto"] = 0.0
    """Take this many nats (units of the natural logarithm) off any score for each arc; auto is the
    logarithm of the number of variables or, for the mixed score, its own prices. A higher one gives
    fewer arcs."""
    aim: Literal["score", "structure", "prediction"] = "score"
    """What the run is for: the graph that is closest to the true one (structure), the best score by
    the other settings (score), or an ensemble that predicts new rows best (prediction). It only
    picks other settings, and any that you give win. To learn, it is structure, unless you name a
    score, a penalty, a sample size or another method than memetic."""

    def arc_price(self, variables: int) -> float:
        return math.log(variables) if self.arc_penalty == "auto" else self.arc_penalty

    @model_validator(mode="after")
    def _penalty_needs_bic(self) -> Self:
        if self.penalty != 1 and self.score != "bic":
            raise ValueError(f"penalty applies only to the bic score, not to {self.score}")
        return self


class FitSettings(SeedSettings):
    smoothing: Annotated[float, Field(ge=0, le=1e9)] | Literal["auto"] = "auto"
    """Add this to every count when probabilities are fitted; 0 gives maximum likelihood. With auto,
    each table is instead pulled toward simpler ones, as far as predicts its rows best."""

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class SearchSettings(FitSettings, ScoreSettings):
    """What every method takes."""

    method: str = DEFAULT_METHOD
    """The search method. memetic, speciated and the ga methods evolve a population of networks; the
    others are classic learners, for comparison."""
    time_limit: float | None = Field(default=None, gt=0, le=1e9)
    """End the run after about this many seconds, which reading, the search, the fit and the report
    share. Compiling and waiting for a cluster do not count."""
    max_parents: int | None = Field(default=None, ge=0)
    """The most parents that a variable may have. Unless set it is 15, or 200 if any variable is
    continuous (30 among over 10,000 variables), or more if the required or starting arcs need
    more."""
    max_cells: int | None = Field(default=None, ge=1, le=2**24)
    """The most cells that one variable's table of probabilities may have. Unless set, it follows
    from the numbers of rows and variables. It is for tables that are all discrete."""
    require: NamePairs = ()
    """An arc that the network must have, from the first variable to the second."""
    forbid: NamePairs = ()
    """An arc that the network must not have. The opposite arc is still allowed."""
    tiers: NameGroups = ()
    """Put groups of variables in order, earliest first. No arc may point to an earlier group."""
    roots: NameList = ()
    """The variables that nothing else in the table causes, so that no arc may enter them. Where
    memetic aims at the structure, they are the columns called age, sex, gender, race or ethnicity,
    unless your tiers or arcs say otherwise. An empty list means none."""
    start: NamePairs = ()
    """Start the search from this graph: a file of arcs, a network or a result folder."""
    memory_mb: int = Field(default=512, ge=1)
    """The most memory, in MiB, for the scores and parent sets that the whole search remembers.
    Unless set, memetic with more than four islands has 128 for each."""
    checkpoint_every: float = Field(default=30.0, ge=0)
    """Save the state of the search this often, in seconds, so that it can be resumed."""
    bootstrap: int | None = Field(default=None, ge=0, le=100_000)
    """Learn a network on each of this many resamples (tables drawn from the rows, with
    replacement), and keep them for intervals. An arc's strength is the share of the resamples that
    join its two variables. Unless set, memetic has 64 where it aims at the structure (32 among over
    10,000 variables), and keeps only their arcs. 0 turns resampling off."""
    threshold: float | None = Field(default=None, gt=0, le=1)
    """With bootstrap, the consensus network keeps the arcs of at least this strength. Unless set,
    it keeps those above 0.5."""
    hidden_causes: bool = False
    """Also search for common causes that are not in the table. The answer is a partial ancestral
    graph (PAG), which effects then respect. The table must have a column of numbers."""
    knowledge: str | None = None
    """A knowledge file of Tetrad, whose tiers and required and forbidden arcs are added."""

    @property
    def seeks_structure(self) -> bool:
        """Whether it is the default search, with the default aim."""
        return self.method == DEFAULT_METHOD and self.aim == "structure"

    def resamples(self, variables: int) -> int:
        if self.bootstrap is not None or not self.seeks_structure:
            return self.bootstrap or 0
        return _VERY_WIDE_RESAMPLES if very_wide(variables) else USUAL_RESAMPLES

    def as_memetic(self, **own: Any) -> "MemeticSettings":
        """For a small search on one core, with the same score and constraints."""
        shared = {name: getattr(self, name) for name in SearchSettings.model_fields}
        small = {"method": "memetic", "hidden_causes": False, "islands": 1, "population": 4}
        return MemeticSettings.check(shared | small | own)

    @model_validator(mode="after")
    def _threshold_needs_bootstrap(self) -> Self:
        if self.threshold and not self.bootstrap:
            raise ValueError("threshold applies only with bootstrap")
        return self

    @model_validator(mode="after")
    def _prediction_stands_alone(self) -> Self:
        if self.aim == "prediction" and self.method != "memetic":
            raise ValueError(f'`aim="prediction"` needs the memetic method, not {self.method}')
        others = {
            "bootstrap": self.bootstrap,
            "cluster_bits": getattr(self, "cluster_bits", None) is not None,
            "hidden_causes": self.hidden_causes,
        }
        for name, is_given in others.items():
            if is_given and self.aim == "prediction":
                raise ValueError(f'{name} does not apply with `aim="prediction"`')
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
    section = "Advanced: the pc method"
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The significance level of the independence tests. A lower one tends to keep fewer arcs."""
    max_conditioning: int | None = Field(default=None, ge=0)
    """The most variables that an independence test may condition on. There is no limit unless
    set."""


class IslandSettings(SearchSettings):
    """What the island methods share. The defaults are from Brouard et al., Table 1."""

    section = "Advanced: evolutionary methods"
    generations: int | None = Field(default=None, ge=1, lt=2**62)
    """Stop after this many generations (rounds of breeding). If no limit is set, the ga methods and
    speciated stop after 1,000."""
    optima: int | None = Field(default=None, ge=1, le=100_000)
    """With niching, stop once this many local optima are listed."""
    patience: int | None = Field(default=None, ge=1)
    """Stop when there has been no progress for this many generations, or for the last half of the
    run if that is longer. If no limit is set, memetic has a patience of 100. Where it aims at the
    structure, that is 60, or 20 on a table with numbers."""
    tolerance: float = Field(default=0.02, ge=0)
    """For patience, progress means that the best or the mean score has gained more than this much
    per variable. Where memetic aims at the structure and no limit is set, it is the number of rows
    over 20,000 (over 5,000 on a table without labels), and at most 4."""
    agreement: int | None = Field(default=None, ge=2)
    """Also stop once this many islands have reached the best score, each in a network that it built
    from nothing or in an optimum that it listed. Where memetic aims at the structure and no limit
    is set, it is 2."""
    islands: int = Field(default=1, ge=1, le=10_000)
    """The number of islands, which are populations that evolve side by side; auto gives one to each
    CPU that is free, or that an autoscaling cluster can add. Where memetic aims at the structure
    and no limit is set, it has 2, or 4 on 3,000 discrete variables or more."""
    population: int = Field(default=150, ge=1, le=100_000)
    """The number of individuals (candidate networks) on each island."""
    crossover_rate: float = Field(default=0.8, ge=0, le=1)
    """The chance that a new individual is bred from two others, rather than copied from one."""
    niching: bool = False
    """When a population stops improving, list its best network as a local optimum, and steer the
    search away from that network and its equivalents."""
    stall_generations: int = Field(default=20, ge=1, lt=2**62)
    """With niching, a population has stopped improving after this many generations without gain."""
    migration_interval: int = Field(default=20, ge=1)
    """The islands send each other copies of their best networks once in this many generations. A
    divided search does so more often at first, and up to five times less often late on."""
    migration_rate: float = Field(default=0.1, ge=0, le=1)
    """The share of its population that an island sends at each migration; 0 turns migration off."""
    topology: Literal["ring", "random", "full"] = "ring"
    """Where an island's migrants go: to the next island (ring), to the next in a ring that is
    shuffled each time (random), or to all the others, which take the best (full)."""
    ensemble: int | None = Field(default=None, ge=1, le=200)
    """Also keep an ensemble of this many good networks that differ from one another. Unless set,
    only speciated keeps one, of 5, and the aim of prediction chooses the number."""
    cluster_bits: float | None = Field(default=None, ge=0)
    """Size the ensemble by distance instead: group the networks that are within this many bits of
    each other, and keep the best of each group. Among n variables, each differing arc counts
    log2(n(n-1)) bits."""
    target: Name | None = None
    """With the aim of prediction, tune the ensemble to predict this variable. With any other
    ensemble, also fit the Bayesian rule, which predicts it from the networks' votes."""
    hidden: NameList = ()
    """The variables that will not be observed when the target is predicted."""
    resample_generations: int | None = Field(default=None, ge=1)
    """With bootstrap, search each resample afresh for this many generations. Unless set, memetic
    uses quick resamples where it aims at the structure. Any other search stops with a patience of
    20, or of 5 where memetic searches a table with numbers."""

    @property
    def wants_ensemble(self) -> bool:
        return self.ensemble is not None or self.cluster_bits is not None

    @property
    def migrants(self) -> int:
        """How many individuals each island sends: at least one, unless migration is off."""
        if self.islands == 1 or self.migration_rate == 0:
            return 0
        return max(1, int(self.migration_rate * self.population + 0.5))

    def breeding_islands(self, variables: int) -> int:
        """How many islands, counted from the first, have a population."""
        return self.islands

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        predicts = self.wants_ensemble or self.aim == "prediction"
        if (self.target and not predicts) or (self.hidden and not self.target):
            raise ValueError(
                "hidden applies only with target, and target only with ensemble or "
                '`aim="prediction"`'
            )
        if self.ensemble and self.cluster_bits is not None:
            raise ValueError("give either ensemble or cluster_bits, not both")
        if self.optima and not self.niching:
            raise ValueError("optima are listed only with niching: turn it on, or use ga-sn")
        return self


class GaSettings(IslandSettings):
    """The genetic algorithm of Brouard, Delaplace and Cardot. Its strategies combine freely."""

    section = "Advanced: the ga methods (genetic algorithms)"
    elites: int = Field(default=5, ge=0)
    """This many of the best individuals survive unchanged into the next generation."""
    mutation_rate: float | None = Field(default=None, ge=0, le=1)
    """The chance that each variable of a new individual has one arc added, removed or reversed;
    unless set, 1 over the number of variables. For speciated, it is the chance that each pair of
    variables is joined or parted; unless set, 0.01 or 1 over the number of pairs, whichever is
    less."""
    adaptive_mutation: bool = False
    """Try more often the changes of arcs that have raised the score, and less often those that have
    lowered it."""
    gamma: float = Field(default=0.5, ge=0, le=100)
    """How fast adaptive mutation learns: a success multiplies the weight of that change by 1 +
    gamma, and a failure divides it by the same."""
    adaptive_rate: bool = False
    """Give each individual its own mutation rate, which falls for the fitter and rises for the less
    fit."""
    rate_shrink: float = Field(default=0.9, gt=0, le=1)
    """With an adaptive rate, this multiplies the rate of the fitter of an individual and its
    mutated copy, and the rates of the elites."""
    rate_growth: float = Field(default=1.1, ge=1)
    """With an adaptive rate, this multiplies the rate of the less fit of an individual and its
    mutated copy."""
    rate_floor: float = Field(default=0.5, gt=0, le=1)
    """An adaptive rate never falls below this multiple of the mutation rate."""
    rate_ceiling: float = Field(default=3.0, ge=1)
    """An adaptive rate never rises above this multiple of the mutation rate."""

    @model_validator(mode="after")
    def _elites_leave_room(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(f"elites ({self.elites}) must be below population ({self.population})")
        return self


class MemeticSettings(IslandSettings):
    """The default search: the islands of `ga-hn`, with a local search in place of mutation."""

    section = "Advanced: the memetic method"
    pool_size: int = Field(default=256, ge=8, le=60_000)
    """The most candidate parent sets that an island keeps for each variable, if memory allows."""
    restart_rate: float = Field(default=0.0, ge=0, le=1)
    """The chance that a new individual is built from scratch, rather than bred from the
    population."""
    divide: bool | None = None
    """Let the islands refine different regions of one shared network, as well as whole networks of
    their own. Unless set, they do from 3,000 variables on, from 1,500 with 4 islands or more, and
    from 128 with 8 or more, provided that migration and crossover are on. With over 10,000
    variables they always do."""
    overlap: bool = True
    """Let the islands work on while their messages travel, so that they hear of each other one
    exchange later and never wait."""

    clusters: int | None = Field(default=None, ge=1, le=250)
    """With the aim of prediction, each network of the ensemble sorts the rows into this many hidden
    clusters, on which all its variables depend; 1 means none. It is tuned unless set."""
    tune_score: bool = False
    """With the aim of prediction, try several scores and penalties for the ensemble. That aim turns
    it on, unless you give a score or a penalty."""

    @model_validator(mode="after")
    def _tuning_needs_its_aim(self) -> Self:
        if (self.clusters or self.tune_score) and self.aim != "prediction":
            raise ValueError('clusters and tune_score apply only with `aim="prediction"`')
        return self

    def divides(self, variables: int) -> bool:
        wide = any(self.islands >= n and variables >= least for n, least in _DIVIDING_PAYS.items())
        usually = wide and self.migration_rate > 0 and self.crossover_rate > 0
        return very_wide(variables) or (usually if self.divide is None else self.divide)

    def breeding_islands(self, variables: int) -> int:
        """More would only repeat each other, and fill the checkpoints and the messages."""
        if very_wide(variables):
            return 1
        return min(self.islands, _MOST_BREEDING) if self.divides(variables) else self.islands


class SpeciatedSettings(IslandSettings):
    """The speciated GA of Kim, Yoo and Cho, with the values of their section 4."""

    section = "Advanced: the speciated method"
    selection_rate: float = Field(default=0.8, gt=0, le=1)
    """This share of the population, taken from the fittest down, may breed."""
    mutation_rate: float | None = Field(default=None, ge=0, le=1)
    """The chance that each pair of variables is joined or parted."""
    sharing: bool = True
    """Lower the fitness of networks that resemble many others, to keep the population diverse.
    Without it, speciated is a plain genetic algorithm."""

    @model_validator(mode="after")
    def _no_niching(self) -> Self:
        if self.niching:
            raise ValueError("speciated shares fitness, and has no niching")
        return self


class AncestralSettings(IslandSettings):
    """The search for hidden causes. A run makes these from its own, and no user gives them."""

    origins: tuple[tuple[tuple[int, int], ...], ...] = ((),)  # the arcs that the islands start from


class DrawingSettings(AncestralSettings):
    """The walk that follows that search, and draws graphs which fit about as well as its best."""
