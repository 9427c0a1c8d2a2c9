"""From findings to a result: names, fitted networks, the ensemble and the consensus."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from islands.cores import one_blas_thread
from islands.deadlines import OverdueError, give_up_if_overdue, in_a_hurry
from islands.errors import listed
from islands.evolution.species import cluster, distinct_classes
from islands.graphs.arcs import Arc
from islands.graphs.constraints import Constraints, limiting_arities, make_constraints
from islands.graphs.equivalence import Equivalence
from islands.networks.ensemble import Dendrogram, Ensemble
from islands.networks.fitting import fit_distribution
from islands.networks.network import Network
from islands.result import Result
from islands.result.contents import ArcStrength, Confidence, Cpdag, ListedOptimum
from islands.runs.chance import doubts_about_chance
from islands.runs.consensus import Support, count_support, find_consensus
from islands.runs.plan import Run
from islands.runs.tallies import tally_variables
from islands.search.findings import Findings, Tuned
from islands.search.progress import HistoryRow
from islands.settings.search import IslandSettings, SearchSettings
from islands.storage.packing import unpack
from islands.tables.columns import Label, Note
from islands.tables.table import Table
from scoring.units import RIDGE, least_usable

_ROWS_PER_CELL = 5  # fewer, and a pair of variables can hardly show that they are related
_EXACT = 3 * RIDGE**0.5  # a share of a standard deviation
_HURRIED = (
    "To end in time, the fit drew the gaps fewer times than usual, so its figures are rougher, and "
    "standard errors may be too small. Resuming with more time mends that."
)
Fit = Callable[[Any], Network]  # from arcs


@one_blas_thread
def make_result(run: Run, found: Findings, ran_on: str) -> Result:
    """Under a deadline, the fits may be rougher, and an ensemble may lack some of its parts."""
    table, settings = run.table, run.settings
    constraints = make_constraints(table, settings)
    best, score = found.best, found.best.score / found.unit
    last = HistoryRow(
        max(found.generations, found.history[-1].generation), found.seconds, score, best.island
    )
    fit = partial(_fit, table, settings, constraints, found.guesses)
    supports = count_support([each.arcs for each in found.resamples], constraints.equivalence)
    strong = partial(fit, supports=supports) if found.resamples else fit
    network, notes = strong(best.arcs), list(table.notes)
    confidence = (
        _confidence(table, settings, constraints, found, supports, strong)
        if found.resamples
        else None
    )
    member_scores: list[float] = []
    if found.tuned:
        ensemble: Ensemble | None = _tuned_ensemble(found.tuned, network, settings)
        notes += (Note(None, text) for text in _about_tuning(found.tuned))
    else:
        ensemble, member_scores, lacking = _ensemble(table, settings, constraints, found, fit)
        notes += (Note(None, text) for text in lacking)
    if table.has_gaps and in_a_hurry():
        notes.append(Note(None, _HURRIED))
    notes += _exact_fits(table, network) + doubts_about_chance(table, settings, len(best.arcs))
    if not len(best.arcs):
        notes.append(
            Note(
                None, f"The network has no arcs. {_why_empty(table, settings, constraints, found)}"
            )
        )
    notes += (Note(None, text) for text in _about_resamples(settings, found))
    for parent, child in confidence.dropped if confidence else ():
        reason = "it would close a cycle, or pass a limit"
        notes.append(Note(None, f"The consensus leaves out {parent!r} -> {child!r}: {reason}."))
    return Result(
        method=settings.method,
        seed=settings.seed,
        score=score,
        variables=list(table.names),
        rows=table.row_count,
        arcs=table.named(best.arcs),
        cpdag=_cpdag(table, constraints.equivalence, best.arcs),
        generations=found.generations,
        best_generation=best.generation,
        repair_rate=found.repair_rate,
        search_seconds=found.seconds,
        stop_reason=found.stop_reason,
        ran_on=ran_on,
        data=run.source,
        config=run.config(),
        notes=notes,
        optima=[
            ListedOptimum(f.score / found.unit, f.generation, f.island, table.named(f.arcs))
            for f in found.optima
        ],
        history=[*found.history, last],
        trace=list(found.trace),
        network=network,
        ensemble=ensemble,
        confidence=confidence,
        bootstrap=_bootstrap(table, constraints, found),
        intervened=_intervened(table),
        member_scores=member_scores,
        tallies=tally_variables(table, network._distribution),
    )


def _cpdag(table: Table, equivalence: Equivalence, arcs: Iterable[Arc]) -> Cpdag:
    cpdag = equivalence.cpdag(arcs)
    by_higher_end = sorted(cpdag.edges(), key=lambda edge: edge[::-1])
    return Cpdag(table.named(cpdag.arcs()), table.named(by_higher_end))


def _fit(
    table: Table,
    settings: SearchSettings,
    constraints: Constraints,
    guesses: Any,
    arcs: Any,
    supports: list[Support] | None = None,
) -> Network:
    fitted = fit_distribution(table, arcs, settings.smoothing, settings.seed, guesses)
    by_pair = {frozenset(support[:2]): support.strength for support in supports or ()}
    pairs = (frozenset((p, child)) for child, some in enumerate(fitted.parents) for p in some)
    strengths = [] if supports is None else [by_pair.get(pair, 0.0) for pair in pairs]
    return Network(fitted, _cpdag(table, constraints.equivalence, arcs).undirected, strengths)


def _bootstrap(table: Table, constraints: Constraints, found: Findings) -> Ensemble | None:
    members = []
    for arcs, network, _ in found.resamples:
        if network:
            learned = {"undirected": _cpdag(table, constraints.equivalence, arcs).undirected}
            members.append(Network.from_dict(unpack(network, "A resample") | learned))
    return Ensemble(members, resampled=True) if members else None


def _about_resamples(settings: SearchSettings, found: Findings) -> Iterator[str]:
    done, kept = len(found.resamples), sum(bool(each.network) for each in found.resamples)
    if settings.bootstrap and done < settings.bootstrap:
        yield f"Only {done} of {settings.bootstrap} resamples are done."
    if hurried := sum(each.hurried for each in found.resamples):
        yield (
            f"To finish in time, the search was cut short on {hurried:,} of the resamples, "
            "so strengths may be too low."
        )
    if kept < done:
        yield f"The networks of {kept:,} resamples are kept for intervals. All count for strengths."


def _intervened(table: Table) -> list[list[Label]]:
    groups: dict[int, list[Label]] = {}
    for index in () if table.forced is None else np.flatnonzero(table.forced.any(axis=1)):
        groups.setdefault(table.experiments[index], []).append(table.names[index])
    return list(groups.values())


def _exact_fits(table: Table, network: Network) -> list[Note]:
    exact = [
        variable.name
        for variable, values, own in zip(
            table.variables, table.codes, network._distribution.conditionals, strict=True
        )
        if variable.continuous
        and network.parents(variable.name)
        and (own.sd or np.inf) < _EXACT * (1 if variable.knots else np.nanstd(values))
    ]
    text = (
        f"Their parents determine these exactly, as with copies or sums: {listed(exact, 5)}. The "
        "data cannot show which came first, so it is better to leave such columns out with `drop=`."
    )
    return [Note(None, text)] if exact else []


def _ensemble(
    table: Table, settings: SearchSettings, constraints: Constraints, found: Findings, fit: Fit
) -> tuple[Ensemble | None, list[float], list[str]]:
    """With the score of each member, and in words what it lacks."""
    if not isinstance(settings, IslandSettings) or not settings.wants_ensemble:
        return None, [], []
    variables = len(table.names)
    least = least_usable(found.best.score, variables)
    usable = [find for find in (*found.optima, *found.population) if find.score > least]
    candidates = distinct_classes([found.best, *usable], constraints.equivalence)
    species = cluster(candidates, variables, settings.ensemble, settings.cluster_bits)
    members, chosen, lacking = [], species.chosen, []
    if len(chosen) < (settings.ensemble or 0):
        lacking.append(f"The search kept few distinct networks: the ensemble has {len(chosen)}.")
    with suppress(OverdueError):
        for index in chosen:
            members.append(fit(candidates[index].arcs))
            give_up_if_overdue()
    if len(members) < len(chosen):
        lacking.append(f"To end in time, only {len(members)} of {len(chosen)} members were fitted.")
    chosen = chosen[: len(members)]
    ensemble = Ensemble(members, Dendrogram(species.merges.tolist(), chosen))
    try:
        if settings.target:
            ensemble = ensemble._with_rule(table, settings.target, settings.hidden)
    except OverdueError:
        lacking.append("To end in time, the Bayesian rule was left out. `with_rule` adds it.")
    scores = [int(candidates[index].score) / found.unit for index in chosen]
    return ensemble, scores, lacking


def _tuned_ensemble(tuned: Tuned, plain: Network, settings: SearchSettings) -> Ensemble:
    members = [Network.from_dict(unpack(m.network, "A member")) for m in tuned.members if m.network]
    target = getattr(settings, "target", None)
    return Ensemble(members or [plain], weights=tuned.weights or None, target=target)


def _about_tuning(tuned: Tuned) -> Iterator[str]:
    if not tuned.members:
        yield "The run ended before any member was learned, so the ensemble is the plain network."
    else:
        yield tuned.summary or "There was no time to tune the ensemble. Raise `time_limit=`."
    if hurried := sum(each.hurried for each in tuned.members):
        yield f"To finish in time, the search was cut short for {hurried:,} of the members."


def _confidence(
    table: Table,
    settings: SearchSettings,
    constraints: Constraints,
    found: Findings,
    supports: list[Support],
    fit: Fit,
) -> Confidence:
    names = table.names
    consensus = find_consensus(supports, settings.threshold, constraints)
    return Confidence(
        resamples=len(found.resamples),
        threshold=consensus.threshold,
        strengths=[
            ArcStrength(names[s.parent], names[s.child], s.strength, s.direction) for s in supports
        ],
        dropped=table.named(consensus.dropped),
        consensus=fit(consensus.arcs),
    )


def _why_empty(
    table: Table, settings: SearchSettings, constraints: Constraints, found: Findings
) -> str:
    varying = np.sort((arities := limiting_arities(table))[arities > 1])
    if len(varying) < 2:
        return "Fewer than two columns vary."
    if table.linear and varying[:2].sum() - 2 > constraints.most_cells:
        return f"{table.row_count:,} rows are too few for any regression."
    if (
        not table.linear
        and (smallest := int(varying[0]) * int(varying[1])) > constraints.most_cells
    ):
        return (
            f"Any arc would need a table of {smallest:,} cells or more, and the limit is "
            f"{constraints.most_cells:,}. Raise `max_cells=`, or use fewer states."
        )
    if settings.max_parents == 0 or not constraints.rules.any():
        return "The constraints allow none."
    if found.stop_reason != "completed" and not found.generations:
        return "The search had hardly begun."
    if not table.linear and table.row_count < _ROWS_PER_CELL * np.median(varying) ** 2:
        return (
            f"{table.row_count:,} rows are too few for columns of about "
            f"{np.median(varying):.0f} states. "
            'Use more rows, fewer bins or states, or `score="aic"`.'
        )
    return f"In these {table.row_count:,} rows, the columns look independent."
