"""Doubt about the arcs near a few variables, for a network that was learned without resamples."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from islands.graphs.constraints import make_constraints
from islands.graphs.paths import Links, children_of
from islands.networks.background import unrolled
from islands.networks.cautions import CausalGraph
from islands.networks.distribution import Distribution
from islands.networks.filling import filled_tables
from islands.runs.bootstrap import Resample, lighter
from islands.runs.in_process import ProcessHost
from islands.search.scored_tables import is_stepwise
from islands.search.status_line import StatusLine
from islands.settings.methods import make_settings
from islands.tables import Table, gaps_in
from islands.tables.aliases import names_and_aliases

RESAMPLES, _MOST_VARIABLES = 30, 20


def resampled_nearby(
    table: Table, network: Distribution, config: Mapping[str, Any], ends: Iterable[int], seed: int
) -> tuple[frozenset[int], list[CausalGraph]]:
    """The variables nearest to the `ends`, and the arcs among them in each resample.

    It is always the default search, on few variables, so a wide table or a slow method costs
    little more.
    """
    near = _nearest(network.causes, ends)
    series = {table.variables[each].series for each in near} - {""}
    near = sorted({*near, *(i for i, v in enumerate(table.variables) if v.series in series)})
    stated = _stated_about(set(near), table, config)
    settings = make_settings(stated | {"seed": seed}, table.shape)
    if gaps_in(table.codes[near]).any():  # once for all, as filling takes longer than searching
        table = next(filled_tables(table, network.causes, seed))
    part = table.of_variables(near)
    settings = lighter(settings, is_stepwise(part, settings))
    equivalence, graphs = make_constraints(part, settings).equivalence, {}

    def in_whole(pairs: Any) -> list[tuple[int, int]]:
        return unrolled(table.variables, [(near[one], near[other]) for one, other in pairs])

    tasks = (Resample(number, part, settings, kept=False) for number in range(RESAMPLES))
    with StatusLine() as line:
        line.show(f"learning the arcs again, on {RESAMPLES} resamples")
        for number, learned in ProcessHost().search_all(tasks):
            arcs, edges = map(in_whole, (learned.arcs, equivalence.cpdag(learned.arcs).edges()))
            graphs[number] = CausalGraph.of(len(table.names), arcs, edges)
    return frozenset(near), [graphs[number] for number in range(RESAMPLES)]


def _nearest(parents: Links, ends: Iterable[int]) -> list[int]:
    """By the number of arcs between, whichever way they point. Unconnected ones come last."""
    children, found = children_of(parents), list(ends)
    for each in found:  # which grows meanwhile
        if len(found) < _MOST_VARIABLES:
            found += sorted({*parents[each], *children[each]}.difference(found))
    return list(dict.fromkeys(chain(found, range(len(parents)))))[:_MOST_VARIABLES]


def _stated_about(near: set[int], table: Table, config: Mapping[str, Any]) -> dict[str, Any]:
    """The user's constraints on those variables."""
    names = names_and_aliases(table.variables)

    def is_near(name: object) -> bool:
        return names.index(name, "the constraints") in near

    tiers = ([*filter(is_near, tier)] for tier in config.get("tiers", ()))
    stated = {key: config.get(key) for key in ("max_parents", "max_cells")}
    for key in "require", "forbid":
        stated[key] = [pair for pair in config.get(key, ()) if all(map(is_near, pair))]
    return stated | {"tiers": [*filter(None, tiers)]}
