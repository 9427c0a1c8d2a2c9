"""Series and panels from known networks, for the tests and the benchmarks."""

from typing import Any

import numpy as np
import pandas as pd

from scripts.synthetic import Sample

_BURN_IN = 100
UNRELATED = (
    *("walks", "persistent", "trends", "seasons", "prices", "short walks", "some walks", "chains"),
    *("subjects", "subjects with traits", "subjects' labels", "subjects' walks", "uneven subjects"),
)


def dynamic_sample(
    series: int,
    steps: int,
    memory: float = 0.6,
    seed: int = 0,
    *,
    lags: int = 2,
    subjects: int = 1,
    levels: float = 0.0,
    kind: str = "straight",
) -> Sample:
    """Each series follows its own last value by up to `memory`, and has 1.5 links from others.

    A third of the links lie within a step, and their weights are ±[0.15, 0.5]. `levels` is the
    spread of the subjects' own means. A `kind` is "straight", "curved" or "labels". The columns `t`
    and, for several subjects, `id` place the rows.
    """
    rng = np.random.default_rng([seed, series, steps, lags])
    weights = _stable_weights(rng, series, memory, lags)
    names = [f"v{number}" for number in rng.permutation(series)]
    values = np.zeros((lags + _BURN_IN + steps, series, subjects))
    links = [np.argwhere(weights[:, child]) for child in range(series)]
    for step in range(lags, len(values)):
        values[step] = rng.normal(size=(series, subjects))
        for child, own in enumerate(links):
            given, slopes = (
                values[step - own[:, 0], own[:, 1]],
                weights[own[:, 0], child, own[:, 1]],
            )
            if kind == "curved":
                bent = np.where((own[:, 1] + child) % 2, 1, 0)[:, None] * (own[:, 1:] != child)
                given = np.where(bent, 3 * np.tanh(given**2 / 2) - 1, given)
            values[step, child] += slopes @ given
            if kind == "labels":
                values[step, child] = 1.7 * np.digitize(values[step, child], [-0.6, 0.6]) - 1.7
    values = values[-steps:] + levels * rng.normal(size=(series, subjects))
    frame = pd.DataFrame(values.transpose(2, 0, 1).reshape(-1, series), columns=names)
    if kind == "labels":
        frame = frame.map(lambda value: "abc"[int(np.sign(value))])
    frame = frame.assign(t=np.tile(np.arange(steps), subjects))
    arcs = [
        (names[parent] + f"[t-{lag}]" * bool(lag), names[child])
        for lag, child, parent in np.argwhere(weights)
    ]
    return Sample(
        frame.assign(id=np.arange(subjects).repeat(steps)) if subjects > 1 else frame, arcs
    )


def _stable_weights(rng: np.random.Generator, series: int, memory: float, lags: int) -> Any:
    """[lag, child, parent]. Links lead only onward through the series, so nothing explodes."""
    weights = np.zeros((lags + 1, series, series))
    weights[1] = np.diag(rng.uniform(max(memory - 0.4, 0.2), memory, series))
    for number in range(series * 3 // 2):
        parent, child = np.sort(rng.choice(series, 2, replace=False))
        lag = 0 if number % 3 == 2 else lags - number % lags
        weights[lag, child, parent] = rng.uniform(0.15, 0.5) * rng.choice([-1, 1])
    return weights


def alike_sample(kind: str, seed: int, link: float = 0.0, count: int = 5) -> pd.DataFrame:
    """Rows of one of the `UNRELATED` kinds. With a `link`, v1 follows v0, and v2 follows v1."""
    rng = np.random.default_rng([seed, UNRELATED.index(kind)])
    rows = 60 if kind == "short walks" else 600 if "subjects" in kind else 400
    noise, time = rng.normal(size=(count, rows)), np.arange(rows)
    groups = np.sort(rng.integers(0, 90, rows)) if kind == "uneven subjects" else time // 10
    levels = 2 * rng.normal(size=(count, groups.max() + 1))[:, groups]

    def remembered(slope: float) -> Any:
        sums = pd.DataFrame(noise.T).ewm(alpha=1 - slope, adjust=False).mean() / (1 - slope)
        return sums.to_numpy().T - np.outer(noise[:, 0], slope**time) * slope / (1 - slope)

    if "subjects" in kind:
        walks = noise.reshape(count, -1, 10).cumsum(axis=2).reshape(count, -1)
        values = levels + (walks if "walks" in kind else noise)
        if "traits" in kind:
            values[-2:] = levels[-2:]
    elif kind == "trends":
        values = noise + rng.uniform(3, 9, (count, 1)) * (time / rows) ** rng.uniform(
            1, 3, (count, 1)
        )
    elif kind == "seasons":
        values = noise + 2 * np.sin(2 * np.pi * time / 12 + rng.uniform(0, 6, (count, 1)))
    elif kind in ("persistent", "chains"):
        values = remembered(0.9 if kind == "persistent" else 0.95).copy()
    else:
        values = noise.cumsum(axis=1)
        if kind == "some walks":
            values[1::2] = noise[1::2]
    values[1] += link * values[0]
    values[2] += link * values[1]
    values = 100 * np.exp(0.03 * values + time / 300) if kind == "prices" else values
    frame = pd.DataFrame(values.T, columns=[f"v{number}" for number in range(count)])
    if kind in ("chains", "subjects' labels"):
        frame = (frame > 0).replace({True: "yes", False: "no"})
    if kind in ("trends", "seasons"):  # without a time, these cannot be told from a sorted table
        return frame.assign(day=time)
    return frame.assign(patient_id=groups + 101) if "subjects" in kind else frame
