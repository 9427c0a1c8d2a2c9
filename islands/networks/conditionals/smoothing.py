"""From one variable's counts to its probabilities, with something left for what was not seen."""

from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from islands.tables import Codes, Floats

Smoothing = float | Literal["auto"]
_LOG_STRENGTHS = np.log(2.0) * np.arange(-4, 11)  # of imaginary rows
_LOG_PRIOR = -(((_LOG_STRENGTHS - np.log(2)) / 2) ** 2) / 2  # weak: it decides where rows are few


class _Estimate(NamedTuple):
    chances: Floats
    unseen: Floats  # each cell's probability, had one of the rows in that cell been left out


def smoothed(counts: Codes, smoothing: Smoothing) -> Floats:
    """A number is added to every cell. With 0, a configuration never seen is uniform."""
    if smoothing == "auto":
        return _shrunk_in_steps(counts).chances
    counts = counts + (smoothing or (counts.sum(axis=-1, keepdims=True) == 0))
    return counts / counts.sum(axis=-1, keepdims=True)


def _shrunk_in_steps(counts: Floats) -> _Estimate:
    """Toward the mean of the tables with one parent fewer, and those toward the margin."""
    parents, uniform = range(counts.ndim - 1), np.array(1 / counts.shape[-1])
    base = _Estimate(uniform, uniform)
    if len(parents) > 0:
        base = _shrunk(counts.sum(axis=tuple(parents), keepdims=True), base)
    if len(parents) > 1:
        fewer = [_shrunk(counts.sum(axis=parent, keepdims=True), base) for parent in parents]
        means = (reduce(np.add, parts) / len(parents) for parts in zip(*fewer, strict=True))
        base = _Estimate(*means)
    return _shrunk(counts, base)


def _shrunk(counts: Floats, base: _Estimate) -> _Estimate:
    """With imaginary rows from `base`: as many as best predict each row from all the others."""
    totals, one = counts.sum(axis=-1, keepdims=True), np.minimum(counts, 1)
    others, all_others, seen = counts - one, totals - one, counts > 0
    strengths = np.exp(_LOG_STRENGTHS)[:, None]
    predicted = others[seen] + strengths * np.broadcast_to(base.unseen, seen.shape)[seen]
    logs = (np.log(predicted / (all_others[seen] + strengths)) * counts[seen]).sum(axis=1)
    shares = np.exp(logs + _LOG_PRIOR - (logs + _LOG_PRIOR).max())
    strength = np.exp((shares * _LOG_STRENGTHS).sum() / shares.sum())
    chances = (counts + strength * base.chances) / (totals + strength)
    return _Estimate(chances, (others + strength * base.unseen) / (all_others + strength))
