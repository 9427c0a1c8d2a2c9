"""Make one variable a parent of all the others, as the class is in naive Bayes."""

from typing import Literal, TypeVar

from islands.graphs.constraints import make_constraints
from islands.graphs.dag import arcs_of
from islands.graphs.paths import parents_in, reach
from islands.graphs.rules import FREE
from islands.settings.search import SearchSettings
from islands.tables import Table

Shape = Literal["free", "naive", "tan", "augmented"]
S = TypeVar("S", bound=SearchSettings)
_MOST_PARENTS = {"naive": 1, "tan": 2}  # the hub included
_NO_PENALTY = 1e-6


def with_hub(table: Table, settings: S, hub: int, shape: Shape = "augmented") -> S:
    """Require an arc from the hub to every variable for which the user's constraints allow one."""
    if shape == "free":
        return settings
    constraints = make_constraints(table, settings := settings.changed(start=()))
    parents = parents_in(arcs_of(constraints.required), len(table.names))
    above = reach(parents, [hub])
    arcs = [
        (str(table.names[hub]), str(table.names[child]))
        for child in range(len(parents))
        if constraints.rules.on(hub, child) == FREE
        and child not in above
        and constraints.has_room_for(child, [*parents[child], hub])
    ]
    settings = settings.changed(require=(*settings.require, *arcs))
    if shape == "augmented":
        return settings
    needed = max(map(len, parents)) + 1
    most = min(max(_MOST_PARENTS[shape], needed), constraints.most_parents)
    if shape == "tan" and (settings.score, settings.penalty, settings.arc_penalty) == ("bic", 1, 0):
        settings = settings.changed(penalty=_NO_PENALTY)  # a whole tree, as Friedman et al. have it
    return settings.changed(max_parents=most)
