"""The effect on a time that may be censored: on its mean up to a horizon, and on the risk by then.

Pseudo-observations turn both into plain outcomes, which any estimator can take.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from islands.causal.covariates import Covariates
from islands.causal.estimand import Estimand, Estimate, Outcome
from islands.stats.arrays import standardised
from islands.stats.selection import Stepwise
from islands.stats.survival import PseudoObservations, pseudo_observations

_EVENTS_PER_COLUMN = 10  # of a Cox model, as is usual
_LEAST_SQUARED_Z = 4  # for a column to be in it
_SHOWN_TIMES = 8  # in a picture

Estimator = Callable[[Estimand, Sequence[int], Outcome], Estimate]


def estimate(
    estimator: Estimator,
    estimand: Estimand,
    candidates: Sequence[int],
) -> Estimate:
    wants_curve, estimand = estimand.wants_curve, replace(estimand, wants_curve=False)
    pseudo = uncensored(estimand, candidates)
    of_time = estimator(estimand, candidates, Outcome(pseudo.time, False))
    of_risk = estimator(estimand, candidates, Outcome(pseudo.event, True))
    ratios = {name: own for name, own in of_risk.figures.items() if "ratio" in name}
    return replace(
        of_time,
        method=f"{of_time.method}, on pseudo-observations of the censored times",
        when=f"up to a time of {estimand.horizon:g}",
        figures={**of_time.figures, **ratios, "risk": of_risk.effect},
        risk_before=of_risk.before,
        risk_by_time=_risks(estimator, estimand, candidates, of_risk) if wants_curve else {},
        notes=[
            *of_time.notes,
            "This assumes that, among like cases, the end of follow-up says nothing of the event.",
        ],
    )


def _risks(
    estimator: Estimator, estimand: Estimand, candidates: Sequence[int], at_horizon: Estimate
) -> dict[float, tuple[float, float]]:
    """Each time has an estimate of its own, which is lowered if a later one is less."""
    assert estimand.horizon is not None
    assert estimand.question.event is not None
    came = estimand.contrast.outcome(estimand.rows)[estimand.question.event.came(estimand.rows)]
    times = np.linspace(0, estimand.horizon, _SHOWN_TIMES + 1).tolist()
    risks = np.zeros((len(times), 2))
    for place, time in enumerate(times):
        if time == estimand.horizon:
            own = at_horizon
        elif time and (came <= time).any():
            earlier = replace(estimand, horizon=time)
            own = estimator(
                earlier, candidates, Outcome(uncensored(earlier, candidates).event, True)
            )
        else:
            continue
        risks[place] = own.before, own.before + own.effect.effect
    rising = np.minimum.accumulate(risks.clip(0, 1)[::-1])[::-1]
    return dict(zip(times, map(tuple, rising.tolist()), strict=True))


def uncensored(estimand: Estimand, candidates: Sequence[int]) -> PseudoObservations:
    """Each label of the cause has its own curves, of the event and of censoring."""
    rows, contrast, event = estimand.rows, estimand.contrast, estimand.question.event
    assert event is not None
    assert estimand.horizon is not None
    times, came = contrast.outcome(rows), event.came(rows)
    variables = [*candidates, *estimand.question.through, *estimand.adjustment.instruments]
    columns = standardised(Covariates(rows, variables).straight[1:])

    # Those that tell who has the event by the horizon, or who is lost before it.
    early = times < estimand.horizon
    ends = standardised(1.0 * np.array([came & early, ~came & early]))
    stepwise, picked = Stepwise(np.vstack([ends, columns])), set()
    allowed = np.arange(2 + len(columns)) >= 2
    most = int(rows.counts @ (came & early)) // _EVENTS_PER_COLUMN // 2
    for end in range(2):
        picked.update(stepwise.begin(end).grow(allowed, _LEAST_SQUARED_Z, most).taken)
    columns = columns[[each - 2 for each in sorted(picked)]]

    strata = np.unique(rows.codes[contrast.cause], return_inverse=True)[1]
    if rows.variables[contrast.cause].measured:
        strata = np.zeros(len(times), np.intp)
        columns = np.vstack([columns, standardised(estimand.treatment[None])])
    return pseudo_observations(times, came, estimand.horizon, columns, strata, 1.0 * rows.mass)
