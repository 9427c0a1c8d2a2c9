"""How hot and how long to anneal, chosen by what each choice has gained per counted work."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scoring.jit import Array, Record, new_record
from scoring.random_streams import draw_uniform


class Schedule(NamedTuple):
    heat: float  # the first temperature, as a multiple of what the average arc gains
    stages: int
    sweeps: int  # of moves, in each stage
    cold_stages: int = 3


SKETCH = Schedule(0.0, 0, 0, cold_stages=1)  # an island's first: a usable network at once
POLISH = Schedule(0.05, 3, 2)  # its second, which turns the sketch into a good network
FRESH = (Schedule(2.0, 10, 4), Schedule(0.5, 10, 4))  # in turn, for individuals made from nothing

_HEATS = (0.03, 0.1, 0.3, 1.0)
_LENGTHS = ((6, 3), (10, 4), (16, 12))  # stages and sweeps
_GROWTH_COST = 6  # of a stage's growth, in sweeps
_LEAST_CREDIT = 0.15  # against 1 for the best option, so that none is given up


class Tuner(NamedTuple):
    """Learns which heat, and which length of refinement, gain most for their work."""

    heats: Array  # float64[options, 2]: fading sums of reward and of work
    lengths: Array
    last: Record  # the options on trial, and the size of a usual gain

    def choose(self, stream: Array, costs: Sequence[int]) -> tuple[int, int]:
        """The places of a heat and of a length, which is one of those that have `costs`."""
        self.last["heat"] = heat = _draw(self.heats, [1] * len(self.heats), stream)
        self.last["length"] = length = _draw(self.lengths[: len(costs)], costs, stream)
        return heat, length

    def credit(self, gain: int, work: int, memory: float) -> None:
        """Gains shrink as a search matures, so each is measured against recent ones.

        `memory` is the share of an option's earlier trials that still counts.
        """
        reward, usual = 0.0, float(self.last["gain"])
        if gain > 0:
            reward = gain / (gain + usual)
            self.last["gain"] = math.sqrt(usual * gain) if usual else gain
        heat, length = self.heats[self.last["heat"]], self.lengths[self.last["length"]]
        heat[:] = memory * heat + (reward, 1)
        length[:] = memory * length + (reward, work)


def new_tuner(heats: int = len(_HEATS), lengths: int = len(_LENGTHS)) -> Tuner:
    last = new_record(heat=0, length=0, gain=0.0)
    return Tuner(np.zeros((heats, 2)), np.zeros((lengths, 2)), last)


def offspring_schedule(tuner: Tuner, stream: Array) -> Schedule:
    costs = [stages * (_GROWTH_COST + sweeps) for stages, sweeps in _LENGTHS]
    heat, length = tuner.choose(stream, costs)
    return Schedule(_HEATS[heat], *_LENGTHS[length])


def _draw(options: Array, costs: Sequence[int], stream: Array) -> int:
    """Share the work out by reward per work. An untried option counts as the best."""
    rates = [reward / work if work else None for reward, work in options.tolist()]
    best = max((rate for rate in rates if rate), default=0.0)
    credits = [rate / best if best and rate is not None else 1.0 for rate in rates]
    bounds = np.cumsum([(_LEAST_CREDIT + c) / cost for c, cost in zip(credits, costs, strict=True)])
    return int(np.searchsorted(bounds, draw_uniform(stream) * bounds[-1]))
