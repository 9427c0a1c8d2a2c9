"""Cross-validate the shapes that a classifier's network may have."""

from collections.abc import Iterator
from typing import get_args

from islands.graphs.hubs import Shape
from islands.prediction.member import testable
from islands.prediction.recipes import Recipe
from islands.runs.host import Host, Task
from islands.settings.search import SearchSettings
from islands.tables.folds import split_rows
from islands.tables.table import Table

_FOLDS = 5


def log_loss_of_shapes(
    table: Table, settings: SearchSettings, target: str, host: Host
) -> dict[Shape, float]:
    """By brief memetic searches, whatever the method. Together they take any time limit once."""
    shapes: tuple[Shape, ...] = get_args(Shape)
    if table.row_count < 2:
        return dict.fromkeys(shapes, 0.0)
    folds = list(split_rows(table.counts, min(_FOLDS, table.row_count), settings.seed))
    each = settings.time_limit and settings.time_limit / len(folds) / len(shapes)
    searching = settings.as_memetic(time_limit=each).changed(target=target)
    held_out = [testable(table, counts, searching) for counts in folds]

    def tasks() -> Iterator[Task]:
        for fold, counts in enumerate(folds):
            task = Task(
                None, table.recounted(table.counts - counts), searching, held_out=held_out[fold]
            )
            yield from (task._replace(key=(s, fold), recipe=Recipe(shape=s)) for s in shapes)

    trials = {key: found.trial[0] for key, found in host.search_all(tasks()) if found.trial}
    total = sum(rows.mass.sum() for rows in held_out)
    return {
        shape: -float(sum(trials[shape, f] @ rows.mass for f, rows in enumerate(held_out)) / total)
        for shape in shapes
    }
