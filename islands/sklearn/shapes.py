"""Cross-validate the shapes that a classifier's network may have."""

from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
from sklearn.metrics import roc_auc_score

from islands.graphs.hubs import Shape
from islands.networks.blend import Blend
from islands.prediction.recipes import Recipe
from islands.runs.host import Host
from islands.runs.members import Member
from islands.runs.tasks import cross_validation
from islands.search.findings import Findings
from islands.settings.search import SearchSettings
from islands.tables import Floats, Table, with_gaps
from islands.tables.folds import Folds

_FOLDS = 5
_FEW_MISRANKED = 0.01  # of the pairs of rows. Below this, ranking hardly tells shapes apart


class Verdict(NamedTuple):
    log_loss: float
    auc: float

    @property
    def badness(self) -> float:
        """Log loss alone would favour a sparse network, which gives many rows the same answer."""
        return self.log_loss * (1 - self.auc + _FEW_MISRANKED)


def judge_shapes(
    table: Table, settings: SearchSettings, target: str, host: Host
) -> dict[Shape, Verdict]:
    """By brief memetic searches, whatever the method. Together they take any time limit once."""
    shapes: tuple[Shape, ...] = get_args(Shape)
    if table.row_count < 2:
        return dict.fromkeys(shapes, Verdict(0.0, 1.0))
    folds = Folds(table, count := min(_FOLDS, table.row_count), settings.seed)
    each = settings.time_limit and settings.time_limit / count / len(shapes)
    searching = settings.as_memetic(time_limit=each).changed(target=target)
    place = table.index(target, "y")

    def learner(shape: Shape, rows: Table, _fold: int) -> Member:
        return Member(shape, rows, searching, Recipe(shape=shape))

    tasks = cross_validation(folds, shapes, learner, partial(_class_logs, place))
    logs = dict(host.search_all(tasks))
    classes = np.concatenate([rows.codes[place] for rows in folds.held_out]).astype(int)
    mass = np.concatenate([rows.mass for rows in folds.held_out])
    joined = {shape: np.hstack([logs[shape, fold] for fold in range(count)]) for shape in shapes}
    return {shape: _verdict(own, classes, mass) for shape, own in joined.items()}


def _class_logs(place: int, model: Blend, rows: Table, _found: Findings) -> Floats:
    codes = with_gaps(rows.codes, [place])
    return np.maximum(model.infer(codes, place, 0, True).given_evidence().logs, -700)


def _verdict(logs: Floats, classes: Any, mass: Floats) -> Verdict:
    """`logs` is [classes, rows]. The AUC is the mean for one class against the rest."""
    loss = -np.average(logs[classes, np.arange(len(classes))], weights=mass)
    seen = np.unique(classes)
    aucs = [roc_auc_score(classes == c, logs[c], sample_weight=mass) for c in seen if len(seen) > 1]
    return Verdict(float(loss), float(np.mean(aucs or [1])))
