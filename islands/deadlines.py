"""When slow work in Python should end. A kernel has its stop flag instead.

The work is often far below the code that sets its deadline, as a fit is below a run. So a deadline
holds for all that a thread does inside `with deadline:`, and is not passed down.
"""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Self, TypeVar

T = TypeVar("T")
_in_force: ContextVar[tuple["Deadline", ...]] = ContextVar("deadlines", default=())


class OverdueError(Exception):
    """Work that has no use until it is whole was given up."""


class Deadline:
    def __init__(self, seconds: float | None = None, patience: float = 0.0) -> None:
        """Work is hurried after `seconds`, if ever, and given up `patience` seconds later."""
        self.at, self.patience = math.inf, patience
        self.shorten(seconds)

    def shorten(self, seconds: float | None) -> None:
        """Leave at most so many. Any thread may call this."""
        if seconds is not None:
            self.at = min(self.at, time.monotonic() + seconds)

    @property
    def seconds_left(self) -> float:
        return self.at - time.monotonic()

    def run(self, work: Callable[[], T]) -> T:
        with self:
            return work()

    def __enter__(self) -> Self:
        _in_force.set((*_in_force.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _in_force.set(_in_force.get()[:-1])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has another clock."""
        return Deadline, (self.seconds_left, self.patience)


def in_a_hurry() -> bool:
    """Whether work that can end early with a rougher outcome should do so."""
    return any(deadline.seconds_left <= 0 for deadline in _in_force.get())


def give_up_if_overdue() -> None:
    if any(deadline.seconds_left <= -deadline.patience for deadline in _in_force.get()):
        raise OverdueError
