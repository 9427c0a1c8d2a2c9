"""The part of an island that first takes one network as far as it readily goes."""

from islands.evolution.memetic.schedules import POLISH, Schedule
from scoring.jit import new_record

_IDLE_POLISHES = 3
_HEAT = 0.025  # of the later polishes
_MOST_TURNS = 2000  # in one polish, unless that leaves fewer sweeps than `POLISH` has
# For one island, and for all. There is no checkpoint, and no progress is shown, until it is done.
_MOST_WORK, _MOST_WORK_IN_ALL = 10_000_000_000, 40_000_000_000


class Opening:
    """It belongs to no generation. Islands have nothing to tell each other during it.

    So where they outnumber the cores, the first has a good network before the last has begun, and
    not all of them a poor one.
    """

    def __init__(self, islands: int) -> None:
        self.budget = min(_MOST_WORK, _MOST_WORK_IN_ALL // islands)
        self.record = new_record(under_way=1, work=0)

    @property
    def under_way(self) -> bool:
        return bool(self.record["under_way"])

    def end(self, work: int) -> None:
        self.record["under_way"], self.record["work"] = False, work

    def has_settled(self, idle: int) -> bool:
        return self.under_way and idle >= _IDLE_POLISHES

    def polish(self, variables: int, arcs: int, made: int) -> Schedule:
        """They grow longer, since a dense network has many optima that only slow cooling leaves."""
        most = min(1.5 * (arcs / variables) ** 2, _MOST_TURNS / variables)
        sweeps = int(min(POLISH.stages * 3 ** min(made - 2, 4), most))
        return POLISH._replace(heat=_HEAT, stages=sweeps) if sweeps > POLISH.stages else POLISH
