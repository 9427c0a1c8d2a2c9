"""Mutual information between every two variables (Eq. 6)."""

import numpy as np

from scoring.extensions import Extender, new_extender, score_extensions
from scoring.families import Scorer, new_scorer
from scoring.jit import Array, kernel
from scoring.onehot import OneHot
from scoring.rows import Rows


def fill_information(rows: Rows, onehot: OneHot, information: Array, stop: Array) -> bool:
    """Fill in float32[variables, variables], in nats. False if the stop flag cut that short."""
    scorer, extender = new_scorer(rows, "likelihood"), new_extender(onehot)
    for variable in range(len(information)):
        if stop[0]:
            return False
        _fill_row(scorer, extender, variable, information)
    return True


@kernel
def _fill_row(scorer: Scorer, extender: Extender, variable: int, information: Array) -> None:
    """Between `variable` and those before it.

    `scorer` must use the plain likelihood, which one parent raises by N times the information.
    """
    for other in range(len(information)):
        extender.wanted[other] = other < variable
    alone, _ = score_extensions(scorer, extender, variable, extender.family[:0])
    scale = scorer.formula.unit * extender.onehot.row_count
    for other in range(variable):
        nats = np.float32(max(extender.scores[other] - alone, 0) / scale)
        information[variable, other] = information[other, variable] = nats
