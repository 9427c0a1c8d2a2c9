"""The part of an island that first takes one network as far as it readily goes."""

from islands.evolution.memetic.schedules import POLISH, Schedule
from scoring.jit import new_record

_IDLE_POLISHES = 3
_HEAT = 0.025  # of the later polishes
_MOST_TURNS = 2000  # in one polish, unless that leaves fewer sweeps than `POLISH` has
_FREE_WORK = 3_000_000_000  # there is no checkpoint, and no progress is shown, until it is done


class Opening:
    """Its first seconds belong to no generation, as islands have nothing to tell each other yet.

    So where they outnumber the cores, the first has a good network before the last has begun, and
    not all of them a poor one.
    """

    def __init__(self, divided: bool) -> None:
        self.budget = 0 if divided else _FREE_WORK
        self.record = new_record(under_way=1, work=0)  # the work that was free, once that is over

    @property
    def under_way(self) -> bool:
        return bool(self.record["under_way"])

    @property
    def free(self) -> bool:
        return bool(self.budget and not self.record["work"])

    def note_individual(self, idle: int) -> None:
        self.record["under_way"] &= idle < _IDLE_POLISHES

    def polish(self, variables: int, arcs: int, made: int) -> Schedule:
        """They grow longer, since a dense network has many optima that only slow cooling leaves."""
        most = min(1.5 * (arcs / variables) ** 2, _MOST_TURNS / variables)
        sweeps = int(min(POLISH.stages * 3 ** min(made - 2, 4), most))
        return POLISH._replace(heat=_HEAT, stages=sweeps) if sweeps > POLISH.stages else POLISH
