"""How often the intervals of `effect` hold the truth, for each design of study.

Every draw is learned with the defaults, and then asked with only the flags that its design needs.
"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.random import Generator

import islands
from scripts.measuring import Rows, run_parts

_DRAWS = 400


class Study(NamedTuple):
    """Its cause is x, and its target y."""

    rows: pd.DataFrame
    truths: dict[str, float]  # by their names in an `Effect`
    learn: dict[str, Any] = {}  # noqa: RUF012
    ask: dict[str, Any] = {}  # noqa: RUF012
    values: tuple[float, float] = 0, 1

    def effect(self, **more: Any) -> Any:
        result = islands.learn(self.rows, address="none", progress=False, **self.learn)
        return islands.effect(result, "x", *self.values, "y", **self.ask, **more)


def cluster_trial(random: Generator, clusters: int) -> Study:
    """Of uneven sizes, with an intraclass correlation of 0.2."""
    site = np.arange(clusters).repeat(random.integers(10, 60, clusters))
    x, age = (random.permutation(clusters) % 2)[site], random.normal(size=len(site))
    y = x + 0.5 * age + 0.5 * random.normal(size=clusters)[site] + random.normal(size=len(site))
    rows = pd.DataFrame({"site": site, "age": age, "x": x, "y": y})
    return Study(rows, {"effect": 1}, {"subject": "site"})


def within_clusters(random: Generator, clusters: int) -> Study:
    """Each cluster has both arms, and an effect of its own."""
    site = np.arange(clusters).repeat(40)
    x, (level, gain) = random.integers(2, size=len(site)), random.normal(size=(2, clusters))
    y = level[site] + (1 + 0.4 * gain[site]) * x + random.normal(size=len(site))
    return Study(pd.DataFrame({"site": site, "x": x, "y": y}), {"effect": 1}, {"subject": "site"})


def rare_outcome(random: Generator) -> Study:
    """A risk of 2% in 900 untreated rows, which treatment doubles in 100."""
    x, age = 1 * (np.arange(1000) % 10 == 0), random.uniform(20, 80, 1000)
    y = 1 * (random.random(1000) < 0.02 * (1 + x) * age / 50)
    rows = pd.DataFrame({"age": age, "x": x, "y": y}).sample(frac=1, random_state=random)
    return Study(rows, {"effect": 0.02, "ratio": 2})


def bent_dose(random: Generator, count: int) -> Study:
    def curve(dose: Any) -> Any:
        return 10 * -np.expm1(-dose / 12) - (dose / 50) ** 3

    age = random.normal(size=count)
    x = 100 * scipy.special.ndtr(0.6 * age + 0.8 * random.normal(size=count))
    rows = pd.DataFrame({"age": age, "x": x, "y": curve(x) - 3 * age + random.normal(0, 2, count)})
    return Study(rows, {"effect": curve(30) - curve(10)}, values=(10, 30))


def _wandering(random: Generator, shape: tuple[int, int], memory: float) -> Any:
    """[subjects, steps] of stationary AR(1) noise with variance 1."""
    noise = random.normal(size=shape)
    for step in range(1, shape[1]):
        noise[:, step] = memory * noise[:, step - 1] + np.sqrt(1 - memory**2) * noise[:, step]
    return noise


def _panel(x: Any, y: Any) -> pd.DataFrame:
    unit, year = np.indices(x.shape).reshape(2, -1)
    return pd.DataFrame({"unit": unit, "year": year, "x": x.ravel(), "y": y.ravel()})


_PANEL = {"subject": "unit", "time": "year"}


def adoption(random: Generator, starts: list[int]) -> Study:
    """Twelve years, with an effect that grows. A start of 12 is never."""
    since = np.arange(12) - np.c_[starts]
    gains = np.where(since >= 0, 1 + 0.3 * since, 0)
    levels = random.normal(size=(len(starts), 1)) - 0.2 * np.c_[starts] + random.normal(size=12)
    y = levels + gains + _wandering(random, since.shape, 0.6)
    return Study(_panel(1 * (since >= 0), y), {"effect": gains[since >= 0].mean()}, _PANEL)


def slow_cause(random: Generator, units: int, steps: int, feedback: float) -> Study:
    """The target keeps 0.6 of its last value, and the cause may react to it."""
    (of_x, of_y), shocks = (
        random.normal(size=(2, units)),
        random.normal(size=(steps + 30, 2, units)),
    )
    x, y = np.zeros((2, steps + 30, units))
    for step in range(1, steps + 30):
        x[step] = 0.7 * x[step - 1] + feedback * y[step - 1] + 0.3 * of_x + shocks[step, 0]
        y[step] = 0.6 * y[step - 1] - 0.4 * x[step] + of_x + of_y + shocks[step, 1]
    truths = {"effect": -(1 - 0.6 ** min(steps, 12)), "same_step": -0.4}
    return Study(_panel(x[30:].T, y[30:].T), truths, _PANEL)


def step_in_a_series(random: Generator, steps: int, memory: float) -> Study:
    day = np.arange(steps)
    x, noise = 1 * (day >= steps // 2), _wandering(random, (1, steps), memory)[0]
    y = 5 * x + day / steps + np.sin(2 * np.pi * day / 7) + noise + random.normal(size=steps)
    return Study(pd.DataFrame({"day": day, "x": x, "y": y}), {"effect": 5}, {"time": "day"})


def censored(random: Generator) -> Study:
    """Two fifths of the times, more so in the old and the treated. The old are treated more."""

    def hazard(age: Any, x: Any) -> Any:
        return 0.05 * np.exp(0.6 * age - 0.5 * x)

    age = random.normal(size=600)
    x = 1 * (age * 0.7 + random.logistic(size=600) > 0)
    times = random.exponential(1 / hazard(age, x))
    ends = random.exponential(1 / (0.021 * np.exp(0.3 * age + 0.4 * x)))
    rows = {"age": age, "x": x, "y": np.minimum(times, ends), "died": 1 * (times <= ends)}
    rates = hazard(scipy.special.ndtri(np.arange(0.0005, 1, 0.001)), np.c_[[0, 1]])
    risks = -np.expm1(-24 * rates)
    truths = {"effect": np.diff((risks / rates).mean(1))[0], "risk": np.diff(risks.mean(1))[0]}
    return Study(pd.DataFrame(rows), truths, ask={"event": "died=1", "horizon": 24})


def instrument(random: Generator, strength: float) -> Study:
    """`strength` is about the F of the first stage."""
    z, age, hidden, *noise = random.normal(size=(5, 500))
    x = np.sqrt(strength * 2 / 500) * z + age + hidden + noise[0]
    rows = pd.DataFrame({"z": z, "age": age, "x": x, "y": x + age + 2 * hidden + noise[1]})
    return Study(rows, {"effect": 1}, ask={"instrument": "z"})


def mediator(random: Generator) -> Study:
    age, *noise = random.normal(size=(3, 300))
    x = 1 * (age + random.logistic(size=300) > 0)
    m = 0.8 * x + 0.5 * age + noise[0]
    y = 0.4 * x + 0.5 * m + 0.25 * x * m + age + noise[1]
    truths = {"effect": 1, "direct": 0.4, "indirect": 0.6}
    return Study(pd.DataFrame({"age": age, "x": x, "m": m, "y": y}), truths, ask={"through": "m"})


STUDIES: dict[str, Callable[[Generator], Study]] = {
    **{f"{n} clusters": partial(cluster_trial, clusters=n) for n in (6, 12, 40)},
    "both arms in each of 6 clusters": partial(within_clusters, clusters=6),
    "a 2% outcome": rare_outcome,
    **{f"a bent dose, {n} rows": partial(bent_dose, count=n) for n in (100, 800)},
    "one treated unit of 20": partial(adoption, starts=[6] + [12] * 19),
    "three cohorts of 10": partial(adoption, starts=[3, 6, 9, 12] * 10),
    "eight cohorts of 1": partial(adoption, starts=[*range(3, 11)] + [12] * 12),
    "a panel of 7 steps": partial(slow_cause, units=48, steps=7, feedback=0),
    "a panel of 20 steps, with feedback": partial(slow_cause, units=20, steps=20, feedback=0.2),
    "one series, with feedback": partial(slow_cause, units=1, steps=300, feedback=0.2),
    "a step in 730 days": partial(step_in_a_series, steps=730, memory=0.9),
    "a step in 60 days": partial(step_in_a_series, steps=60, memory=0.6),
    "40% censored": censored,
    "a weak instrument (F = 5)": partial(instrument, strength=5),
    "a strong instrument (F = 50)": partial(instrument, strength=50),
    "a mediator": mediator,
}


def coverage(_data: Path, only: str = "", draws: int = _DRAWS) -> Rows:
    """The bias is that of the mean or, where that has none, as for an instrument, of the median."""
    for name, simulated in STUDIES.items():
        if only not in name:
            continue
        studies = [simulated(np.random.default_rng(seed)) for seed in range(draws)]
        found = [study.effect() for study in studies]
        for figure, truth in studies[0].truths.items():
            own = [each[:3] if figure == "effect" else getattr(each, figure) for each in found]
            effects, lows, highs = np.transpose(own)
            middle = np.median(effects) if "instrument" in studies[0].ask else effects.mean()
            yield (
                f"{name}: {figure}",
                f"covers {np.mean((lows <= truth) & (truth <= highs)):.1%}; "
                f"bias {middle / truth - 1:+.1%}; median width {np.median(highs - lows):.3g}",
            )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    run_parts(__doc__, coverage)
