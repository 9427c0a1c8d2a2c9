"""An estimator for each design. It takes an estimand, the variables to adjust for, and an outcome.

arms, dose      a cause with labels, or a number, by `standardising` a `regression`
crossed         a cause that a group and a period settle
instrument      two-stage least squares
mediation       the direct and the indirect part
dynamic         a cause that varies from step to step
adoption        a policy that subjects adopt, beside others that have not
step            the same in one series

survival        not a design: it makes outcomes of censored times, for any of those
"""

from collections.abc import Callable, Sequence

from islands.causal.estimand import Design, Estimand, Estimate, Outcome
from islands.causal.estimators import (
    adoption,
    arms,
    crossed,
    dose,
    dynamic,
    instrument,
    mediation,
    step,
)

Estimator = Callable[[Estimand, Sequence[int], Outcome], Estimate]

ESTIMATORS: dict[Design, Estimator] = {
    "arms": arms.estimate,
    "dose": dose.estimate,
    "crossed": crossed.estimate,
    "instrument": instrument.estimate,
    "mediation": mediation.estimate,
    "dynamic": dynamic.estimate,
    "adoption": adoption.estimate,
    "step": step.estimate,
}
