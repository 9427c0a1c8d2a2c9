"""Mutual information between every two variables (Brouard et al., Eq. 6)."""

import numpy as np

from scoring.jit import Array, kernel
from scoring.scorer import Extender, ScoredTable, Scorer, score_extensions


def fill_information(table: ScoredTable, information: Array, stop: Array) -> bool:
    """Fill in float32[variables, variables], in nats. False if the stop flag cut that short."""
    plain, no_parents = table.by_likelihood(), np.empty(0, np.uint16)
    scorer, extender = plain.new_scorer(), plain.new_extender()
    for variable in range(len(information)):
        if stop[0]:
            return False
        _fill_row(scorer, extender, variable, no_parents, table.row_count, information)
    return True


@kernel
def _fill_row(
    scorer: Scorer,
    extender: Extender,
    variable: int,
    no_parents: Array,
    rows: int,
    information: Array,
) -> None:
    """Between `variable` and those before it.

    One parent raises the log-likelihood by the number of rows times the mutual information.
    """
    for other in range(len(information)):
        extender.wanted[other] = other < variable
    alone, _ = score_extensions(scorer, extender, variable, no_parents)
    for other in range(variable):
        nats = np.float32(max(extender.scores[other] - alone, 0) / (scorer.unit * rows))
        information[variable, other] = information[other, variable] = nats
