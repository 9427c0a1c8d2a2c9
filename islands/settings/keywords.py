"""The keywords of each call, for editors. `scripts/keywords.py` writes this file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict


class RowsKeywords(TypedDict, total=False):
    separator: str | None
    """The character between cells, or the word tab. It is detected unless set."""
    encoding: str | None
    """The text encoding, such as cp1251. UTF-8, UTF-16, UTF-32 and cp1252 are detected."""
    decimal: Literal[".", ","] | None
    """The decimal mark of numbers. It is detected unless set."""
    sheet: str | int | None
    """The worksheet to read, or the file in a zip. Unless set, it is the first sheet that has
    cells."""
    na: Iterable[Any] | float | None
    """Read this label as a gap, that is, a missing value."""
    dates: Literal["day-first", "month-first"] | None
    """How to read a date such as 01/02/2024. It is detected unless set."""
    skip_rows: Iterable[int] | int | None
    """Leave out these rows, numbered from 1 as a spreadsheet shows the file. Rows under the header
    that are unlike the rest are left out anyway, unless you give 0."""
    no_header: bool | None
    """The file has no row of names. Its columns are then named V1, V2 and so on. [false]"""
    transpose: bool | None
    """Each row is a variable, named in the first column, and each other column is a case.
    [false]"""
    counts: str | int | None
    """A column that says how many times each row occurred."""
    weights: str | int | None
    """A column of survey weights, which may be fractions. They are scaled to a mean of 1."""


class InspectKeywords(RowsKeywords, total=False):
    subject: str | int | None
    """A column that says whose each row is, such as a patient's id, or several, as in
    centre,patient. Differences between subjects then make no arcs. To learn with the aim of
    structure, a column that is named as an id is taken unless set."""
    time: str | int | None
    """A column of numbers or dates that says when each row was. With it, a dynamic network is
    learned, which has arcs from the past. With two, as in day,beep, none crosses from one day to
    the next."""
    lags: int | Literal["auto"] | None
    """How many steps back an arc may reach; auto finds that out, and is the default with time.
    Without time, the rows are taken in their own order. With 0, rows may resemble their neighbours,
    but no arcs from the past are learned."""
    independent: bool | None
    """The rows are independent cases, whatever they look like. Otherwise, with the aim of
    structure, an arc between columns that drift with the rows must also show from row to row."""
    columns: Iterable[Any] | float | None
    """Use only these columns."""
    drop: Iterable[Any] | float | None
    """Leave these columns out."""
    categorical: Iterable[Any] | float | None
    """Keep these columns, with every distinct value as a state (a category). The result then has
    all their labels, even ids and rare ones."""
    numeric: Iterable[Any] | float | None
    """Take these columns as measurements, even with few values or the look of identifiers."""
    numbers: Literal["auto", "bins", "continuous"] | None
    """What to make of numeric columns. auto takes each as the data show it: a measurement, a count
    or an ordered scale, straight or curved. The others apply to columns with over 20 distinct
    values: cut them into ranges (bins), or take them as straight and normal (continuous). It is
    bins if you give only bins, binning, max_cells or a score that is for discrete tables. [auto]"""
    shapes: Mapping[Any, Sequence[Any]] | None
    """Overrule what auto chooses for a column, with some of these words: ordered, count,
    proportion, units (as it is), ranks, curved, straight."""
    continuous: Iterable[Any] | float | None
    """Take these columns as straight and normal numbers, as they are."""
    transform: Literal["none", "rank"] | None
    """Model continuous columns as they are (none), or by their ranks, made normal (rank), which
    suits skewed columns. Answers are in the columns' own units either way. [none]"""
    states: Mapping[Any, Sequence[Any]] | None
    """Declare a column's states, in order. They may include states that no row has."""
    cuts: Mapping[Any, Sequence[Any]] | None
    """Cut a column into bins at these numbers, or dates such as 2024-03-01. A bin includes its
    upper cut."""
    bins: int | None
    """Cut each numeric column that has over 20 distinct values into this many bins. [3]"""
    binning: Literal["quantile", "width", "joint"] | None
    """Give the bins equal numbers of rows (quantile) or equal widths (width), or choose those that
    keep the most of what the columns say about each other (joint). [quantile]"""
    merge_case: bool | None
    """Merge labels that differ only in letter case or a final full stop. [false]"""
    missing: Literal["em", "state", "drop", "error"] | None
    """What to do with gaps: fill them from the network as it is learned (em), make them a state of
    their own (state), leave out their rows (drop), or refuse the table (error). [em]"""
    max_rows: int | None
    """A table with more rows is read in batches. A seeded sample of an eighth as many then decides
    how its numbers are taken and, if any is continuous, is what the network is fitted to.
    [2000000]"""
    intervened: str | int | None
    """A column that names, in each row, the variables that an experimenter set, parted by
    semicolons. It is empty where none was."""


class ScoreKeywords(InspectKeywords, total=False):
    seed: int | None
    """The seed of the random draws. The same seed gives the same result. [0]"""
    sample_size: float | None
    """The weight of the bdeu or bge score's prior, as a number of imaginary rows. [1.0]"""
    penalty: float | None
    """Multiply the bic score's penalty by this. A higher one gives fewer arcs. [1.0]"""
    arc_penalty: float | Literal["auto"] | None
    """Take this many nats (units of the natural logarithm) off any score for each arc; auto is the
    logarithm of the number of variables or, for the mixed score, its own prices. A higher one gives
    fewer arcs. [0.0]"""
    aim: Literal["score", "structure", "prediction"] | None
    """What the run is for: the graph that is closest to the true one (structure), the best score by
    the other settings (score), or an ensemble that predicts new rows best (prediction). It only
    picks other settings, and any that you give win. To learn, it is structure, unless you name a
    score, a penalty, a sample size or another method than memetic. [score]"""


class FitKeywords(InspectKeywords, total=False):
    seed: int | None
    """The seed of the random draws. The same seed gives the same result. [0]"""
    smoothing: float | Literal["auto"] | None
    """Add this to every count when probabilities are fitted; 0 gives maximum likelihood. With auto,
    each table is instead pulled toward simpler ones, as far as predicts its rows best. [auto]"""


class LearnKeywords(FitKeywords, ScoreKeywords, total=False):
    time_limit: float | None
    """End the run after about this many seconds, which reading, the search, the fit and the report
    share. Compiling and waiting for a cluster do not count."""
    max_parents: int | None
    """The most parents that a variable may have. Unless set it is 15, or 200 if any variable is
    continuous (30 among over 10,000 variables), or more if the required or starting arcs need
    more."""
    require: Any | None
    """An arc that the network must have, from the first variable to the second."""
    forbid: Any | None
    """An arc that the network must not have. The opposite arc is still allowed."""
    tiers: Iterable[Sequence[Any]] | None
    """Put groups of variables in order, earliest first. No arc may point to an earlier group."""
    roots: Iterable[Any] | float | None
    """The variables that nothing else in the table causes, so that no arc may enter them. Where
    memetic aims at the structure, they are the columns called age, sex, gender, race or ethnicity,
    unless your tiers or arcs say otherwise. An empty list means none."""
    start: Any | None
    """Start the search from this graph: a file of arcs, a network or a result folder."""
    bootstrap: int | None
    """Learn a network on each of this many resamples (tables drawn from the rows, with
    replacement), and keep them for intervals. An arc's strength is the share of the resamples that
    join its two variables. Unless set, memetic has 64 where it aims at the structure (32 among over
    10,000 variables), and keeps only their arcs. 0 turns resampling off."""
    threshold: float | None
    """With bootstrap, the consensus network keeps the arcs of at least this strength. Unless set,
    it keeps those above 0.5."""
    hidden_causes: bool | None
    """Also search for common causes that are not in the table. The answer is a partial ancestral
    graph (PAG), which effects then respect. The table must have a column of numbers. [false]"""
    knowledge: Any | None
    """A knowledge file of Tetrad, whose tiers and required and forbidden arcs are added."""
    islands: int | Literal["auto"] | None
    """The number of islands, which are populations that evolve side by side; auto gives one to each
    CPU that is free, or that an autoscaling cluster can add. Where memetic aims at the structure
    and no limit is set, it has 2, or 4 on 3,000 discrete variables or more. [1; 4 for memetic; 30
    for ga-hn]"""
    ensemble: int | None
    """Also keep an ensemble of this many good networks that differ from one another. Unless set,
    only speciated keeps one, of 5, and the aim of prediction chooses the number."""
    target: str | int | None
    """With the aim of prediction, tune the ensemble to predict this variable. With any other
    ensemble, also fit the Bayesian rule, which predicts it from the networks' votes."""
    hidden: Iterable[Any] | float | None
    """The variables that will not be observed when the target is predicted."""
    clusters: int | None
    """With the aim of prediction, each network of the ensemble sorts the rows into this many hidden
    clusters, on which all its variables depend; 1 means none. It is tuned unless set."""
    score: Literal["bic", "aic", "bdeu", "k2", "dirichlet", "adaptive", "mixed", "bge"] | None
    """How a graph is judged, in natural logs; higher is better. Where the aim is the structure, it
    is adaptive or mixed unless set. bic is the log-likelihood less ln(rows) / 2 for each free
    parameter; aic is the log-likelihood less 1 for each free parameter; bdeu is the marginal
    likelihood, with the sample size spread evenly over each table as its prior; k2 is the marginal
    likelihood, with a prior count of 1 in each cell; dirichlet is the marginal likelihood, with a
    prior count of 10 in each cell; adaptive is the marginal likelihood, where the data choose how
    strong each table's prior is; mixed is adaptive for the labels, plus a regression of the numbers
    on them; bge is the marginal likelihood of continuous variables, under a normal-Wishart prior.
    [bic; dirichlet for speciated]"""
    method: str | None
    """The search method. memetic, speciated and the ga methods evolve a population of networks; the
    others are classic learners, for comparison. [memetic]"""
    max_cells: int | None
    """The most cells that one variable's table of probabilities may have. Unless set, it follows
    from the numbers of rows and variables. It is for tables that are all discrete."""
    memory_mb: int | None
    """The most memory, in MiB, for the scores and parent sets that the whole search remembers.
    Unless set, memetic with more than four islands has 128 for each. [512]"""
    checkpoint_every: float | None
    """Save the state of the search this often, in seconds, so that it can be resumed. [30.0]"""
    generations: int | None
    """Stop after this many generations (rounds of breeding). If no limit is set, the ga methods and
    speciated stop after 1,000."""
    optima: int | None
    """With niching, stop once this many local optima are listed."""
    patience: int | None
    """Stop when there has been no progress for this many generations, or for the last half of the
    run if that is longer. If no limit is set, memetic has a patience of 100. Where it aims at the
    structure, that is 60, or 20 on a table with numbers."""
    tolerance: float | None
    """For patience, progress means that the best or the mean score has gained more than this much
    per variable. Where memetic aims at the structure and no limit is set, it is the number of rows
    over 20,000 (over 5,000 on a table without labels), and at most 4. [0.02]"""
    agreement: int | None
    """Also stop once this many islands have reached the best score, each in a network that it built
    from nothing or in an optimum that it listed. Where memetic aims at the structure and no limit
    is set, it is 2."""
    population: int | None
    """The number of individuals (candidate networks) on each island. [150; 4 for memetic; 30 for
    ga-hn; 50 for speciated]"""
    crossover_rate: float | None
    """The chance that a new individual is bred from two others, rather than copied from one. [0.8;
    0.5 for speciated]"""
    niching: bool | None
    """When a population stops improving, list its best network as a local optimum, and steer the
    search away from that network and its equivalents. [false; true for memetic, ga-sn, ga-hn]"""
    stall_generations: int | None
    """With niching, a population has stopped improving after this many generations without gain.
    [20]"""
    migration_interval: int | None
    """The islands send each other copies of their best networks once in this many generations. A
    divided search does so more often at first, and up to five times less often late on. [20]"""
    migration_rate: float | None
    """The share of its population that an island sends at each migration; 0 turns migration off.
    [0.1]"""
    topology: Literal["ring", "random", "full"] | None
    """Where an island's migrants go: to the next island (ring), to the next in a ring that is
    shuffled each time (random), or to all the others, which take the best (full). [ring]"""
    cluster_bits: float | None
    """Size the ensemble by distance instead: group the networks that are within this many bits of
    each other, and keep the best of each group. Among n variables, each differing arc counts
    log2(n(n-1)) bits."""
    resample_generations: int | None
    """With bootstrap, search each resample afresh for this many generations. Unless set, memetic
    uses quick resamples where it aims at the structure. Any other search stops with a patience of
    20, or of 5 where memetic searches a table with numbers."""
    pool_size: int | None
    """The most candidate parent sets that an island keeps for each variable, if memory allows.
    [256]"""
    restart_rate: float | None
    """The chance that a new individual is built from scratch, rather than bred from the population.
    [0.0]"""
    divide: bool | None
    """Let the islands refine different regions of one shared network, as well as whole networks of
    their own. Unless set, they do from 3,000 variables on, from 1,500 with 4 islands or more, and
    from 128 with 8 or more, provided that migration and crossover are on. With over 10,000
    variables they always do."""
    overlap: bool | None
    """Let the islands work on while their messages travel, so that they hear of each other one
    exchange later and never wait. [true]"""
    tune_score: bool | None
    """With the aim of prediction, try several scores and penalties for the ensemble. That aim turns
    it on, unless you give a score or a penalty. [false]"""
    elites: int | None
    """This many of the best individuals survive unchanged into the next generation. [5]"""
    mutation_rate: float | None
    """The chance that each variable of a new individual has one arc added, removed or reversed;
    unless set, 1 over the number of variables. For speciated, it is the chance that each pair of
    variables is joined or parted; unless set, 0.01 or 1 over the number of pairs, whichever is
    less."""
    adaptive_mutation: bool | None
    """Try more often the changes of arcs that have raised the score, and less often those that have
    lowered it. [false; true for ga-am]"""
    gamma: float | None
    """How fast adaptive mutation learns: a success multiplies the weight of that change by 1 +
    gamma, and a failure divides it by the same. [0.5]"""
    adaptive_rate: bool | None
    """Give each individual its own mutation rate, which falls for the fitter and rises for the less
    fit. [false; true for ga-ar]"""
    rate_shrink: float | None
    """With an adaptive rate, this multiplies the rate of the fitter of an individual and its
    mutated copy, and the rates of the elites. [0.9]"""
    rate_growth: float | None
    """With an adaptive rate, this multiplies the rate of the less fit of an individual and its
    mutated copy. [1.1]"""
    rate_floor: float | None
    """An adaptive rate never falls below this multiple of the mutation rate. [0.5]"""
    rate_ceiling: float | None
    """An adaptive rate never rises above this multiple of the mutation rate. [3.0]"""
    selection_rate: float | None
    """This share of the population, taken from the fittest down, may breed. [0.8]"""
    sharing: bool | None
    """Lower the fitness of networks that resemble many others, to keep the population diverse.
    Without it, speciated is a plain genetic algorithm. [true]"""
    alpha: float | None
    """The significance level of the independence tests. A lower one tends to keep fewer arcs.
    [0.05]"""
    max_conditioning: int | None
    """The most variables that an independence test may condition on. There is no limit unless
    set."""


class AskKeywords(RowsKeywords, total=False):
    seed: int | None
    """The seed of the random draws. The same seed gives the same result. [0]"""
    unknown: Literal["error", "gap"] | None
    """What to do with a label that is not one of its variable's states: refuse the table (error),
    or read it as a missing value (gap). [error]"""


class PredictKeywords(AskKeywords, total=False):
    rule: Literal["mixture", "bayes"] | None
    """How an ensemble's networks make one prediction: as a mixture of them all (mixture), or by the
    voting rule that was fitted for this target (bayes). [mixture]"""


class ForecastKeywords(AskKeywords, total=False):
    level: float | None
    """The share of outcomes that an interval is to hold. [0.9]"""
