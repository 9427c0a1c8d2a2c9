"""From findings to a result: names, fitted networks, the ensemble and the consensus."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from islands import __version__
from islands.cores import one_blas_thread
from islands.deadlines import OverdueError, give_up_if_overdue, in_a_hurry
from islands.errors import listed
from islands.evolution.species import cluster, distinct_classes
from islands.graphs.arcs import Arc
from islands.graphs.constraints import Constraints, limiting_arities, make_constraints
from islands.graphs.equivalence import Equivalence
from islands.graphs.marked import MarkedGraph
from islands.networks.conditionals import Conditional, fit_conditional
from islands.networks.conditionals.family import Family
from islands.networks.conditionals.smoothing import Smoothing
from islands.networks.ensemble import Dendrogram, Ensemble
from islands.networks.fitting import fit_distribution
from islands.networks.formats import native
from islands.networks.network import Network
from islands.networks.voting import fit_rule
from islands.result import Result
from islands.result.contents import Cpdag, ListedOptimum, holding
from islands.runs.chance import doubts_about_chance
from islands.runs.confidence import measure_confidence
from islands.runs.pags import about_pag, make_pag
from islands.runs.plan import Run
from islands.runs.tallies import tally_variables
from islands.search.findings import Findings, Learned, Tuned
from islands.search.progress import HistoryRow
from islands.settings.aims import MOST_PAIRED
from islands.settings.search import USUAL_RESAMPLES, IslandSettings, SearchSettings
from islands.storage.packing import unpack
from islands.tables import Label, Note, Table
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
    last = max(found.generations, found.history[-1].generation)
    fit = partial(fit_learned, table, settings, guesses=found.guesses, constraints=constraints)
    network, notes, confidence = fit(best.arcs), list(table.notes), None
    if found.resamples:
        fit_consensus = partial(fit, rough=True, like=network)
        network, confidence = measure_confidence(
            table, constraints, network, found, settings.threshold, fit_consensus
        )
    resampled = _unpacked(found.resamples, constraints.equivalence)
    member_scores: list[float] = []
    if found.tuned:
        members, weights = _unpacked(found.tuned.members) or [network], found.tuned.weights or None
        target = getattr(settings, "target", None)
        ensemble: Ensemble | None = Ensemble(members, weights=weights, target=target)
        notes += (Note(None, text) for text in _about_tuning(found.tuned))
    else:
        ensemble, member_scores, lacking = _ensemble(table, settings, constraints, found, fit)
        notes += (Note(None, text) for text in lacking)
    if table.has_gaps and in_a_hurry():
        notes.append(Note(None, _HURRIED))
    notes += _exact_fits(table, network) + doubts_about_chance(table, settings, len(best.arcs))
    if not len(best.arcs):
        why = _why_empty(table, settings, constraints, found)
        notes.append(Note(None, f"The network has no arcs. {why}"))
    notes += (Note(None, text) for text in _about_resamples(settings, len(table.names), found))
    for parent, child in confidence.dropped if confidence and settings.bootstrap else ():
        reason = "it would close a cycle, or pass a limit"
        notes.append(Note(None, f"The consensus leaves out {parent!r} -> {child!r}: {reason}."))
    notes += (Note(None, text) for text in about_pag(table, found) if settings.hidden_causes)
    cpdag = constraints.equivalence.cpdag(best.arcs)
    result = Result(
        method=settings.method,
        seed=settings.seed,
        score=score,
        variables=list(table.names),
        rows=table.totals.rows if table.totals else table.row_count,
        arcs=table.named(best.arcs),
        cpdag=Cpdag(table.named(cpdag.arcs()), table.named(_edges(cpdag))),
        generations=found.generations,
        best_generation=best.generation,
        repair_rate=found.repair_rate,
        search_seconds=found.seconds,
        stop_reason=found.stop_reason,
        proven=found.proven,
        agreeing=found.agreeing,
        handling=table.handling if table.handling.rows else None,
        ran_on=ran_on,
        data=run.source,
        config=run.config(),
        given=run.given,
        version=__version__,
        notes=notes,
        optima=[
            ListedOptimum(f.score / found.unit, f.generation, f.island, table.named(f.arcs))
            for f in found.optima
        ],
        history=[*found.history, HistoryRow(last, found.seconds, score, best.island)],
        trace=list(found.trace),
        network=network,
        ensemble=ensemble,
        confidence=confidence,
        bootstrap=Ensemble(resampled, resampled=True) if resampled else None,
        resampled_arcs=[table.named(each.arcs) for each in found.resamples[:USUAL_RESAMPLES]],
        intervened=_intervened(table),
        member_scores=member_scores,
        tallies=tally_variables(table, network.distribution),
        table_sha256=table.fingerprint,
        pag=make_pag(table, constraints.rules, found) if settings.hidden_causes else None,
    )
    return holding(result, table)


def fit_learned(
    table: Table,
    settings: SearchSettings,
    arcs: Any,
    guesses: Any,
    constraints: Constraints | None = None,
    rough: bool = False,
    like: Network | None = None,
) -> Network:
    """It knows which of its arcs could point either way.

    It shares what it can with a network that it is `like`, which has the same rows and settings.
    """

    def fit(family: Family, smoothing: Smoothing) -> Conditional:
        *parents, child = family.members
        if like and list(like.distribution.parents[child]) == parents:
            return like.distribution.conditionals[child]
        return fit_conditional(family, smoothing)

    fitted = fit_distribution(table, arcs, settings.smoothing, settings.seed, guesses, rough, fit)
    cpdag = (constraints or make_constraints(table, settings)).equivalence.cpdag(arcs)
    return Network(replace(fitted, undirected=_edges(cpdag)))


def _edges(cpdag: MarkedGraph) -> list[Arc]:
    return sorted(cpdag.edges(), key=lambda edge: edge[::-1])


def _unpacked(outputs: Iterable[Learned], equivalence: Equivalence | None = None) -> list[Network]:
    """A resample's open directions are those that the whole table's `equivalence` leaves."""
    networks = []
    for arcs, packed, *_ in (each for each in outputs if each.network):
        own = native.distribution_in(unpack(packed or b"", "A network in a checkpoint"))
        edges = _edges(equivalence.cpdag(arcs)) if equivalence else own.undirected
        networks.append(Network(replace(own, undirected=edges)))
    return networks


def _about_resamples(settings: SearchSettings, variables: int, found: Findings) -> Iterator[str]:
    done, kept = len(found.resamples), sum(bool(each.network) for each in found.resamples)
    wanted = settings.resamples(variables)
    if done < wanted:
        yield f"Only {done} of {wanted} resamples are done."
    elif 0 < wanted < USUAL_RESAMPLES and not settings.bootstrap:
        yield f"With over {MOST_PAIRED:,} variables, strengths rest on only {wanted} resamples."
    if hurried := sum(each.hurried for each in found.resamples):
        yield (
            f"To finish in time, the search was cut short on {hurried:,} of the resamples, "
            "so strengths may be too low."
        )
    if settings.bootstrap and kept < done:
        yield f"The networks of {kept:,} resamples are kept for intervals. All count for strengths."


def _intervened(table: Table) -> list[list[Label]]:
    groups: dict[int, list[Label]] = {}
    for index in () if table.forced is None else np.flatnonzero(table.forced.any(axis=1)):
        groups.setdefault(table.experiments[index], []).append(table.names[index])
    return list(groups.values())


def _exact_fits(table: Table, network: Network) -> list[Note]:
    exact, fitted = [], network.distribution
    for index, variable in enumerate(table.variables):
        if (
            fitted.parents[index]
            and not variable.is_given
            and (sd := fitted.conditionals[index].sd)
        ):
            spread = 1 if variable.knots else np.nanstd(table.codes[index])
            exact += [variable.name] * bool(sd < _EXACT * spread)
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
            ensemble.rule = fit_rule(ensemble.blend, table, settings.target, settings.hidden)
    except OverdueError:
        lacking.append("To end in time, the Bayesian rule was left out. `with_rule` adds it.")
    scores = [int(candidates[index].score) / found.unit for index in chosen]
    return ensemble, scores, lacking


def _about_tuning(tuned: Tuned) -> Iterator[str]:
    if not tuned.members:
        yield "The run ended before any member was learned, so the ensemble is the plain network."
    else:
        yield tuned.summary or "There was no time to tune the ensemble. Raise `time_limit=`."
    if hurried := sum(each.hurried for each in tuned.members):
        yield f"To finish in time, the search was cut short for {hurried:,} of the members."


def _why_empty(
    table: Table, settings: SearchSettings, constraints: Constraints, found: Findings
) -> str:
    varying = np.sort((arities := limiting_arities(table))[arities > 1])
    if len(varying) < 2:
        return "Fewer than two columns vary."
    if table.linear and varying[:2].sum() - 2 > constraints.most_cells:
        return f"{table.row_count:,} rows are too few for any regression."
    if not table.linear and (smallest := math.prod(varying[:2].tolist())) > constraints.most_cells:
        return (
            f"Any arc would need a table of {smallest:,} cells or more, and the limit is "
            f"{constraints.most_cells:,}. Raise `max_cells=`, or use fewer states."
        )
    is_free = settings.max_parents != 0 and not (settings.forbid or settings.tiers)
    if is_free and (table.structure.spurious or table.structure.whitened is not None):
        return (
            "No tie is left, once it is allowed for that the rows depend on each other. If they "
            "do not, give `independent=True`."
        )
    if settings.max_parents == 0 or constraints.rules.roots().all():
        return "The constraints allow none."
    if found.stop_reason != "completed" and not found.generations:
        return "The search had hardly begun."
    if not table.linear and table.row_count < _ROWS_PER_CELL * np.median(varying) ** 2:
        return (
            f"{table.row_count:,} rows are too few for columns of about "
            f"{np.median(varying):.0f} states. "
            'Use more rows, fewer bins or states, or `score="aic"`.'
        )
    return f"In these {table.row_count:,} rows, no tie is strong enough to be told from chance."
