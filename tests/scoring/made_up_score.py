"""A second kind of score, which knows nothing of rows and is above zero, as densities can be.

Run as a program, it searches with each method, and prints the arcs and what was compiled.
"""

import copy
import json
import sys
from typing import NamedTuple

import numpy as np
from numba.core import event

import islands.search.problem
from islands.preparation.prepare import prepared_table
from islands.runs.in_process import stage_task
from islands.runs.tasks import Task
from islands.settings.methods import make_settings
from scoring.jit import Array, helper
from scoring.scorer import ScoredTable, compute_extensions, compute_family
from scoring.units import fixed_point_unit
from tests.support import briefly, random_frame


class Gains(NamedTuple):
    of_arc: Array  # int64[child, parent]


@compute_family.register(Gains)
@helper
def add_gains(own, child, parents):
    total = 1  # the value that a cache of negative scores might take for a miss
    for parent in parents:
        total += own.of_arc[child, parent]
    return total


@compute_extensions.register(Gains)
@helper
def add_one_more(own, extender, child, parents):
    base = add_gains(own, child, parents)
    for parent in range(len(extender.scores)):
        extender.scores[parent] = base + own.of_arc[child, parent]
    return base, 1000


class ChainTable(ScoredTable):
    """Each arc from a variable to the next gains 5 nats, and any other loses 3."""

    sweep_work = 1000

    def __init__(self, table, *_):
        self.variables, self.row_count = len(table.names), table.row_count
        self.unit = fixed_point_unit(self.variables, self.row_count)
        self._gains = Gains((8 * np.eye(self.variables, k=-1, dtype=int) - 3) * int(self.unit))

    def exact_score(self, child, parents):
        return 1 + int(self._gains.of_arc[child, parents].sum())

    def by_likelihood(self):
        return self

    def part(self, variables):
        part = copy.copy(self)
        part.variables = len(variables)
        part._gains = Gains(self._gains.of_arc[np.ix_(variables, variables)])
        return part, 0

    def _for_scorer(self):
        return self._gains

    def _for_extender(self):
        return 0


if __name__ == "__main__":
    islands.search.problem.scored_table = ChainTable
    table, arcs = prepared_table(random_frame(0, 6)), {}
    with event.install_recorder("numba:compile") as compiled:
        runs = {method: briefly(method) for method in sys.argv[1:]}
        for name, settings in (runs | {"divided": briefly("memetic", divide=True)}).items():
            search = stage_task(Task(0, table, make_settings(settings)))
            search.run()
            arcs[name] = search.findings().best.arcs.tolist()
    modules = {each.data["dispatcher"].py_func.__module__ for _, each in compiled.buffer}
    print(json.dumps([arcs, sorted(modules)]))
