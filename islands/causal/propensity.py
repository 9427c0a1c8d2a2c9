"""The propensity score: each row's chance of being treated, given its covariates."""

from dataclasses import replace

import numpy as np

from islands.causal.covariates import NUMBER, family_of
from islands.networks.conditionals import fit_conditional
from islands.tables import Codes, Floats, Table, Variable

_TREATED = Variable("", (0, 1))


def propensity_score(rows: Table, columns: Floats, treated: Floats, compared: Codes) -> Floats:
    """By logistic regression with a weak prior. The first of the `columns` is the intercept.

    It is fitted to the rows that are `compared`, which have one of the cause's two values.
    """
    if len(columns) == 1:
        return np.full(len(treated), np.average(treated, weights=rows.mass * compared))
    parents = [replace(NUMBER, shape="")] * (len(columns) - 1)
    family = family_of(rows, [*parents, _TREATED], [*columns[1:], treated]).on_rows(compared)
    return np.exp(fit_conditional(family, "auto").log_chances(list(columns[1:]), 2)[:, 1])
