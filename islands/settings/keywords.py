"""The keywords of each call, for editors. `scripts/keywords.py` writes this file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict


class InspectKeywords(TypedDict, total=False):
    separator: str | None
    """The character between cells, or tab."""
    encoding: str | None
    """The text encoding, such as cp1251."""
    decimal: Literal[".", ","] | None
    """The decimal mark."""
    sheet: str | int | None
    """The worksheet (the first that has cells, unless set)."""
    na: Iterable[Any] | float | None
    """A label that means a gap."""
    counts: str | int | None
    """A column that says how many times each row occurred."""
    columns: Iterable[Any] | float | None
    """Use only these columns."""
    drop: Iterable[Any] | float | None
    """Leave these columns out."""
    categorical: Iterable[Any] | float | None
    """Take every value of these columns as a state."""
    numeric: Iterable[Any] | float | None
    """Bin these columns, whatever they look like."""
    states: Mapping[Any, Sequence[Any]] | None
    """A column's states, in order, seen or not."""
    cuts: Mapping[Any, Sequence[Any]] | None
    """Bin a column at these upper bounds."""
    bins: int | None
    """The bins of a numeric column with over 20 values. [3]"""
    binning: Literal["quantile", "width"] | None
    """Equal counts, or equal widths. [quantile]"""
    merge_case: bool | None
    """Merge labels that differ only in letter case, width or a final full stop. [false]"""
    missing: Literal["em", "state", "drop", "error"] | None
    """For gaps: structural EM, a state of their own, drop those rows, or refuse. [em]"""


class ScoreKeywords(InspectKeywords, total=False):
    seed: int | None
    """The same seed gives the same result. [0]"""
    sample_size: float | None
    """BDeu's equivalent sample size. [1.0]"""


class FitKeywords(InspectKeywords, total=False):
    seed: int | None
    """The same seed gives the same result. [0]"""
    smoothing: float | None
    """Added to every count when fitting; 0 gives maximum likelihood. [1.0]"""


class LearnKeywords(FitKeywords, total=False):
    score: Literal["bic", "aic", "bdeu", "k2", "dirichlet"] | None
    """The score to maximise, in natural logs. [bic; dirichlet for speciated]"""
    sample_size: float | None
    """BDeu's equivalent sample size. [1.0]"""
    method: str | None
    """The search method. [memetic]"""
    time_limit: float | None
    """Stop after this many seconds."""
    max_parents: int | None
    """The most parents a variable may have (15 unless the given arcs need more)."""
    max_cells: int | None
    """The largest table that a variable may have (set from the table's size)."""
    require: Iterable[Sequence[Any]] | None
    """An arc that the network must have."""
    forbid: Iterable[Sequence[Any]] | None
    """An arc that the network must not have."""
    tiers: Iterable[Sequence[Any]] | None
    """Groups of variables, earliest first. No arc points to an earlier tier."""
    start: Any | None
    """A network to start from: an arcs file, a network or a result folder."""
    memory_mb: int | None
    """The bound on all islands' caches and pools, in MiB. [512]"""
    checkpoint_every: float | None
    """Seconds between checkpoints. [30.0]"""
    bootstrap: int | None
    """Learn on this many resamples too, for each arc's strength."""
    threshold: float | None
    """The least strength of an arc in the consensus (automatic unless set)."""
    generations: int | None
    """Stop after this many generations."""
    optima: int | None
    """Stop once this many optima are listed."""
    patience: int | None
    """Stop on convergence: no progress for this many generations, or half the run."""
    tolerance: float | None
    """The gain per variable that counts as progress. [0.02]"""
    islands: int | Literal["auto"] | None
    """N_isl, or auto for one per free CPU. [1; 4 for memetic; 30 for ga-hn]"""
    population: int | None
    """Individuals on each island (I_size). [150; 4 for memetic; 30 for ga-hn; 50 for speciated]"""
    crossover_rate: float | None
    """P_cross, the chance of a crossover. [0.8; 0.5 for speciated]"""
    niching: bool | None
    """List local optima and penalise their equivalence classes. [false; true for memetic, ga-sn,
    ga-hn]"""
    stall_generations: int | None
    """Ite_opt, the generations without gain that make an optimum. [20]"""
    migration_interval: int | None
    """I_mig, the generations between migrations. [20]"""
    migration_rate: float | None
    """R_mig, the share that migrates. [0.1]"""
    topology: Literal["ring", "random", "full"] | None
    """Where migrants go. [ring]"""
    ensemble: int | None
    """Keep this many networks that differ."""
    cluster_bits: float | None
    """Or keep one for each cluster, where networks this close are joined."""
    target: str | int | None
    """Fit the ensemble's Bayesian rule for this variable."""
    hidden: Iterable[Any] | float | None
    """Variables that the rule will not see."""
    resample_generations: int | None
    """The budget of each bootstrap resample (an early convergence unless set)."""
    pool_size: int | None
    """The most parent sets pooled per variable, memory allowing. [256]"""
    restart_rate: float | None
    """The chance that an individual starts from nothing, not from parents. [0.0]"""
    elites: int | None
    """The best parents kept each generation. [5]"""
    mutation_rate: float | None
    """P_mute (1/variables unless set); for speciated, each bit's chance to flip."""
    adaptive_mutation: bool | None
    """Learn which arcs to mutate (Eqs. 7 to 11). [false; true for ga-am]"""
    gamma: float | None
    """How fast adaptive mutation learns. [0.5]"""
    adaptive_rate: bool | None
    """Give each individual its own mutation rate (Fig. 4). [false; true for ga-ar]"""
    rate_shrink: float | None
    """Fig. 4's factor below one. [0.9]"""
    rate_growth: float | None
    """Fig. 4's factor above one. [1.1]"""
    rate_floor: float | None
    """Mute_min, as a multiple of the mutation rate. [0.5]"""
    rate_ceiling: float | None
    """Mute_max, as a multiple of the mutation rate. [3.0]"""
    selection_rate: float | None
    """The share of the fittest that may breed. [0.8]"""
    sharing: bool | None
    """Share fitness among similar networks; off is the paper's control. [true]"""
    alpha: float | None
    """The level of PC's tests. [0.05]"""
    max_conditioning: int | None
    """The most variables that PC conditions on."""


class AskKeywords(TypedDict, total=False):
    seed: int | None
    """For random draws. [0]"""
    separator: str | None
    """The character between cells, or tab."""
    encoding: str | None
    """The text encoding, such as cp1251."""
    decimal: Literal[".", ","] | None
    """The decimal mark."""
    sheet: str | int | None
    """The worksheet (the first that has cells, unless set)."""
    na: Iterable[Any] | float | None
    """A label that means a gap."""
    counts: str | int | None
    """A column that says how many times each row occurred."""
    unknown: Literal["error", "gap"] | None
    """What to do with a label that is no state. [error]"""


class PredictKeywords(AskKeywords, total=False):
    rule: Literal["mixture", "bayes"] | None
    """How an ensemble's members combine. [mixture]"""
