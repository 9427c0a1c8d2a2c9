"""What inference returns, for one network or for a mixture of several."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from islands.networks.inference.mixture import Mixture
from islands.networks.logs import log_sum
from islands.tables import Floats


class Inferred(NamedTuple):
    logs: Floats  # [a discrete target's states, or 1; rows]
    exact: bool
    mixture: Mixture | None = None  # for a continuous target

    def given_evidence(self) -> Self:
        """With the probability of each row's evidence divided out, unless it is 0."""
        return self._replace(logs=self.logs - np.maximum(log_sum(self.logs), -1e300))

    @classmethod
    def averaged(cls, answers: Sequence[Self], weights: Sequence[float] | None) -> Self:
        """That of a mixture of networks, whose weights are equal unless they are given."""
        if weights is not None:
            relative = np.log(np.multiply(weights, len(answers)))
            answers = [a._replace(logs=a.logs + r) for a, r in zip(answers, relative, strict=True)]
        total = log_sum(np.array([answer.logs for answer in answers]))
        parts = []
        for logs, _, mixture in answers:
            if mixture:
                shares = np.exp(logs[0] - np.maximum(total[0], -1e300))
                parts.append(mixture._replace(weights=mixture.weights * shares[mixture.rows]))
        exact = all(answer.exact for answer in answers)
        return cls(total - np.log(len(answers)), exact, Mixture.joined(parts) if parts else None)
