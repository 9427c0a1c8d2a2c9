"""A recipe says how to learn one member of an ensemble. Tuning moves from recipe to recipe."""

from typing import NamedTuple

from islands.graphs.hubs import Shape
from islands.settings.aims import with_aim
from islands.settings.search import MemeticSettings
from islands.tables import Table

_LEAST_PENALTY, _MOST_PENALTY = 1 / 16, 2.0
_MOST_CLUSTERS, _CLUSTER_STEP, _ROWS_PER_CLUSTER = 64, 4, 20
_SOME_ROWS = 0.6


class Recipe(NamedTuple):
    penalty: float = 1.0  # of BIC. 0 stands for the score that the aim of structure picks
    clusters: int = 1
    shape: Shape = "free"  # around the target
    share: float = 1.0  # of the rows, on which the arcs are learned

    def scoring(self, table: Table, settings: MemeticSettings) -> MemeticSettings:
        if not settings.tune_score:
            return settings
        if self.penalty:
            return settings.changed(score="bic", penalty=self.penalty, arc_penalty=0.0)
        return settings.changed(**{"penalty": 1.0} | with_aim({"aim": "structure"}, table.shape))


def first_recipes(table: Table, settings: MemeticSettings) -> list[Recipe]:
    """The plain network, and then some that are far apart, the likeliest to do well first."""
    others = [Recipe(1 / 4, 16), Recipe(0, share=_SOME_ROWS), Recipe(1 / 4), Recipe(1 / 2, 4)]
    if settings.target is not None:
        around = [Recipe(1, 1, "augmented"), Recipe(1, 1, "naive"), Recipe(1 / 4, 1, "tan")]
        others = [*around, Recipe(1 / 4), Recipe(1 / 2, 4, "augmented")]
    return _allowed([Recipe(), *others], table, settings)


def neighbours(recipe: Recipe, table: Table, settings: MemeticSettings) -> list[Recipe]:
    """Those that differ from it in one respect."""
    penalty, clusters, shape, share = recipe
    near = [recipe._replace(penalty=p) for p in ((penalty / 2, penalty * 2) if penalty else [1])]
    for count in clusters * _CLUSTER_STEP, clusters // _CLUSTER_STEP:
        near.append(recipe._replace(clusters=count))
    if clusters == 1:  # clusters make the members differ enough
        near.append(recipe._replace(share=1.0 if share < 1 else _SOME_ROWS))
        near.append(recipe._replace(penalty=0))
    if settings.target is not None:
        near.append(recipe._replace(shape="free" if shape == "augmented" else "augmented"))
    return _allowed(near, table, settings)


def _allowed(recipes: list[Recipe], table: Table, settings: MemeticSettings) -> list[Recipe]:
    """Within the bounds and the user's settings, and with only one of any that would act alike."""
    most, kept = 1, []
    while most < _MOST_CLUSTERS and most * _CLUSTER_STEP * _ROWS_PER_CLUSTER <= len(table.counts):
        most *= _CLUSTER_STEP
    for penalty, clusters, shape, share in recipes:
        clusters = settings.clusters or min(max(clusters, 1), most)
        penalty = penalty and min(max(penalty, _LEAST_PENALTY), _MOST_PENALTY)
        if shape == "naive" or not settings.tune_score:
            penalty = 1.0
        share = 1.0 if shape == "naive" or clusters > 1 else share
        kept.append(Recipe(float(penalty), clusters, shape, share))
    return list(dict.fromkeys(kept))
