"""What a result holds. Its files and its report are both made from this."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, TypeVar

from islands.graphs.arcs import NamedArc
from islands.networks.ensemble import Ensemble
from islands.networks.network import Network
from islands.networks.origin import Origin
from islands.networks.pag import Pag
from islands.search.progress import HistoryRow
from islands.storage.migrations import current_config, handling_of_result
from islands.tables import Label, Note, Table
from islands.tables.handling import Handling, handling_from

Held = TypeVar("Held", bound="Contents")
FORMAT_VERSION = 1
_IN_OTHER_FILES = (
    *("optima", "history", "trace", "network", "ensemble", "bootstrap", "tallies"),
    "resampled_arcs",
)
_LEFT_OUT_IF_EMPTY = (
    *("intervened", "member_scores", "table_sha256", "pag", "proven", "version", "agreeing"),
    "handling",
)


class Cpdag(NamedTuple):
    """The equivalence class of a network: all the graphs that imply the same independences.

    These graphs join the same pairs of variables, and differ only in the directions of some arcs.
    No table of observations can tell them apart. CPDAG stands for completed partially directed
    acyclic graph.

    Attributes
    ----------
    directed : list of tuple
        The (parent, child) arcs that point the same way in every graph of the class.
    undirected : list of tuple
        The pairs whose arc points one way in some graphs of the class, and the other way in others.
        The order within a pair has no meaning.
    """

    directed: list[NamedArc]
    undirected: list[NamedArc]


class ListedOptimum(NamedTuple):
    """A local optimum: a network that the search could not improve for some generations.

    The search lists such a network, and then avoids it and its equivalents in order to look
    elsewhere. This is called niching.

    Attributes
    ----------
    score : float
        The network's score.
    generation : int
        The generation in which it was listed.
    island : int
        The island that listed it, counted from 0.
    arcs : list of tuple
        Its (parent, child) arcs. This one graph stands for its whole equivalence class.
    """

    score: float
    generation: int
    island: int
    arcs: list[NamedArc]


class ArcStrength(NamedTuple):
    """How often two variables were joined in the networks learned from resamples of the table.

    Attributes
    ----------
    parent : label
        The variable that the arc starts from, in its more frequent direction.
    child : label
        The variable that the arc points to, in that direction.
    strength : float
        The share of the resamples whose network joins the two, in either direction.
    direction : float
        Among those resamples, the share in which the arc points from `parent` to `child`. An arc
        that could point either way counts as half. So 0.5, the least value, means that neither
        direction is favoured.
    """

    parent: Label
    child: Label
    strength: float
    direction: float


class Confidence(NamedTuple):
    """How strongly the data supports each arc, and how far its direction can be trusted.

    A resample is a table of the same size whose rows are drawn from the original with replacement.
    A network is learned from each resample, and an arc that appears in most of them is unlikely to
    be an accident of the sample.

    Attributes
    ----------
    resamples : int
        The number of resamples that were finished.
    threshold : float
        The least strength that an arc needs to enter `consensus`. Unless the `threshold` setting
        was given, it is chosen to admit every arc of strength above 0.5.
    strengths : list of ArcStrength
        An entry for each pair of variables that any resample joined, strongest first.
    dropped : list of tuple
        The (parent, child) arcs that reached the threshold but were left out of `consensus`,
        because with the stronger arcs they would close a cycle or break a limit such as
        `max_parents`.
    consensus : Network
        The network of the arcs that reached the threshold, with probabilities estimated from the
        whole table.
    verdicts : list of str
        For each of `strengths`, the verdict on its direction. It is "given" if tiers, constraints,
        time or an experiment fix it, "stable" if the rows bear it out, and otherwise "open". The
        list is empty in a result of version 0.3 or earlier.
    quick : bool
        Whether they were quick resamples, which start from the best network and refit nothing, and
        not searches of their own.
    """

    resamples: int
    threshold: float
    strengths: list[ArcStrength]
    dropped: list[NamedArc]
    consensus: Network
    verdicts: Sequence[str] = ()
    quick: bool = False


class Tally(NamedTuple):
    """What the rows themselves show of one variable.

    Attributes
    ----------
    gaps : int
        The number of its missing values that were filled.
    seen : list of float
        The number of rows, with their weights, that have each state or, if it is continuous, that
        lie in each of ten equal parts of `span`. A constant has one part.
    span : list of float or None
        Round numbers just outside the least and the greatest value of a continuous variable.
    cases : list of int
        For each row of its `probability_table`, the rows of the data that have those parents'
        states. Rows do not count if they have a gap in it or in a parent, or if it was set. The
        list is empty if it has coefficients.
    usual : list of float or None
        For a continuous variable, three round numbers: its median is about the second, and few of
        its values lie below the first or above the third. It is None before version 0.4.
    """

    gaps: int
    seen: list[float]
    span: list[float] | None
    cases: list[int]
    usual: list[float] | None = None


@dataclass(frozen=True)
class Contents:
    """The fields of a result. They are described in the docstring of its subclass, `Result`."""

    method: str
    seed: int
    score: float
    variables: list[Label] = field(repr=False)
    rows: int = field(repr=False)
    arcs: list[NamedArc] = field(repr=False)
    cpdag: Cpdag = field(repr=False)
    generations: int
    best_generation: int = field(repr=False)
    repair_rate: float = field(repr=False)
    search_seconds: float
    stop_reason: str
    ran_on: str
    data: str | None = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    notes: list[Note] = field(repr=False)
    optima: list[ListedOptimum] = field(repr=False)
    history: list[HistoryRow] = field(repr=False)
    trace: list[HistoryRow] = field(repr=False)
    network: Network = field(repr=False)
    ensemble: Ensemble | None = field(repr=False)
    confidence: Confidence | None = field(repr=False)
    bootstrap: Ensemble | None = field(default=None, repr=False)
    resampled_arcs: list[list[NamedArc]] = field(default_factory=list, repr=False)
    intervened: list[list[Label]] = field(default_factory=list, repr=False)
    member_scores: list[float] = field(default_factory=list, repr=False)
    tallies: list[Tally] = field(default_factory=list, repr=False)
    table_sha256: str | None = field(default=None, repr=False)
    pag: Pag | None = field(default=None, repr=False)
    proven: bool = field(default=False, repr=False)
    agreeing: int = field(default=0, repr=False)
    handling: Handling | None = field(default=None, repr=False)
    given: list[str] | None = field(default=None, repr=False, compare=False)
    version: str | None = field(default=None, repr=False, compare=False)

    def summary(self) -> dict[str, Any]:
        """Collect the content of the file `result.json`.

        Returns
        -------
        dict
            A `format_version`, and every field except `optima`, `history`, `trace`, `network`,
            `ensemble`, `bootstrap`, `resampled_arcs` and `tallies`, as values that `json.dumps`
            accepts. `intervened`, `member_scores`, `table_sha256`, `pag`, `proven`, `agreeing` and
            `handling` are left out if they are empty, false or 0.
        """
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in _IN_OTHER_FILES}
        own |= {"cpdag": self.cpdag._asdict(), "notes": [note._asdict() for note in self.notes]}
        own["pag"] = self.pag and self.pag.to_dict()
        own["handling"] = self.handling and self.handling._asdict()
        for name in _LEFT_OUT_IF_EMPTY:
            if not own[name]:
                del own[name]
        if self.given is None:
            del own["given"]
        if self.confidence:
            arcs = self.confidence.consensus.arcs
            own["confidence"] = self.confidence._asdict() | {"consensus": arcs}
            if not (
                self.confidence.verdicts or self.confidence.quick
            ):  # as an earlier version stored it
                del own["confidence"]["verdicts"], own["confidence"]["quick"]
        return {"format_version": FORMAT_VERSION} | own


def handling_of(result: Contents) -> Handling:
    """For an earlier version's, as much of it as can still be told."""
    if result.handling:
        return result.handling
    variables = zip(result.network.blend.variables, result.tallies, strict=False)
    gaps = sum(tally.gaps for variable, tally in variables if not variable.is_given)
    stored = current_config(result.config), result.notes, result.variables
    return handling_from(handling_of_result(*stored))._replace(rows=result.rows, gaps=gaps)


def origin_of(result: Contents) -> Origin:
    held: Origin | None = vars(result).get("_origin")
    return held or Origin(result.data, current_config(result.config), result.table_sha256)


def holding(result: Held, table: Table) -> Held:
    """It has these rows for as long as it stays in this process. They are no field of it."""
    vars(result)["_origin"] = replace(origin_of(result), table=table)
    return result
