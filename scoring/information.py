"""Mutual information between every two variables (Eq. 6)."""

import numpy as np

from scoring.extensions import Extender, score_extensions
from scoring.families import Scorer
from scoring.jit import Array, kernel


@kernel
def fill_information(scorer: Scorer, extender: Extender, variable: int, information: Array) -> None:
    """Fill in float32[variables, variables], in nats, between `variable` and those before it.

    `scorer` must use the plain likelihood, which one parent raises by N times the information.
    """
    for other in range(len(information)):
        extender.wanted[other] = other < variable
    alone, _ = score_extensions(scorer, extender, variable, extender.family[:0])
    scale = scorer.formula.unit * extender.onehot.row_count
    for other in range(variable):
        nats = np.float32(max(extender.scores[other] - alone, 0) / scale)
        information[variable, other] = information[other, variable] = nats
