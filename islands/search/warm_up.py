"""Load a method's kernels before its clock starts, by rehearsing it on a toy table."""

from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from islands.search.problem import Problem, TableKind, make_problem
from islands.search.progress import Notify
from islands.settings.methods import make_settings
from islands.tables import Table, Variable
from scoring.jit import UNCACHED, announcing_compilation
from scoring.scores import MIXED

COMPILING = "Compiling the search kernels. This takes some seconds, and happens only once."
_COMPILING_AGAIN = (
    "Compiling the search kernels, which takes some seconds. There is nowhere to keep them, "
    "so it happens every time. To keep them, set NUMBA_CACHE_DIR to a folder that you may write in."
)
_BINARY, _NUMBER = Variable("b", (0, 1)), Variable("a", (), continuous=True)
TOY = Table((Variable("a", (0, 1)), _BINARY), np.array([[0, 1], [0, 1]], np.uint16), np.full(2, 9))


LINEAR_TOY = Table((_NUMBER, _BINARY), np.array([[0, 1, 2], [0, 1, 1]], float), np.full(3, 9))


def telling_of_compilation(notify: Notify) -> AbstractContextManager[None]:
    """`notify` hears once if a kernel that is called inside has to be compiled."""
    text = _COMPILING_AGAIN if UNCACHED else COMPILING
    return announcing_compilation(lambda number: number == 1 and notify(text))


def toy_table(shape: TableKind) -> Table:
    table = LINEAR_TOY if shape.linear else TOY
    return replace(table, forced=np.eye(2, len(table.counts)) > 0) if shape.experiments else table


def toy_problem(method: str, shape: TableKind, **settings: Any) -> Problem:
    given = {"method": method, "aim": "score", "score": MIXED if shape.mixed else None}
    return make_problem(toy_table(shape), make_settings(given | settings))


@cache
def rehearse_enumeration(shape: TableKind) -> None:
    scored = toy_problem("memetic", shape).scored
    scored.every_family()
    scored.exact_score(1, [0])
