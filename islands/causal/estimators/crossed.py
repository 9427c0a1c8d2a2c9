"""The effect of a cause that two other variables settle between them, as a group and a period do.

No like cases differ in such a cause. Its effect is what the two's own effects do not add up to: a
difference in differences, in which each row may be another case.
"""

from collections.abc import Sequence

import numpy as np

from islands.causal.covariates import Covariates
from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.causal.estimators.confounders import confounders, unexplained_share
from islands.causal.estimators.regression import Regression
from islands.errors import listed
from islands.stats.arrays import indicators
from islands.stats.intervals import t_interval


def estimate(estimand: Estimand, candidates: Sequence[int], outcome: Outcome) -> Estimate:
    rows, treated, used = (
        estimand.rows,
        estimand.treatment,
        estimand.contrast.compared(estimand.rows),
    )
    others = [each for each in candidates if each not in estimand.crossed]
    found = confounders(estimand, others, treated[None], outcome.values)
    variables = sorted([*found.variables, *estimand.crossed])
    levels = (indicators(cells, np.unique(cells)) for cells in rows.codes[[*estimand.crossed]])
    columns = np.vstack([found.covariates.straight, *levels])
    found = found._replace(variables=variables, covariates=Covariates(rows, variables))
    unexplained_share(estimand, found._replace(columns=columns), treated, used)
    regression = Regression(estimand, np.vstack([treated, columns]), used)
    [size], errors = regression.sums(np.eye(1, len(columns) + 1), outcome.values)

    cause, names = rows.names[estimand.contrast.cause], [rows.names[i] for i in estimand.crossed]
    both = " and ".join([*map(repr, names), "the subject"][:2])
    return Estimate(
        t_interval(size, float((errors.scores**2).sum()), errors.df[0], estimand.question.level),
        float(np.average(outcome.values, weights=rows.mass * treated) - size),
        variables,
        "a difference in differences",
        whom=f"in the {rows.counts @ treated:,.0f} rows that have the value after",
        notes=[
            f"{cause!r} follows exactly from {both}. So this assumes that their own effects add "
            "up, as when two groups would have moved in parallel. If "
            f"{listed(names)} should not be held fixed, say so with `adjust=`."
        ],
        is_doubtful=not estimand.adjustment.is_stated,
    )
