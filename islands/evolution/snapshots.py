"""From an island's state to plain data for a checkpoint, and back."""

from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np


def rebuilt(kind: Any, saved: Any) -> Any:
    """A checkpoint holds named tuples as lists. This makes them a `kind` again, at any depth."""
    if saved is None:
        return None
    if get_origin(kind) is UnionType:
        return rebuilt(get_args(kind)[0], saved)
    if get_origin(kind) is list:
        return [rebuilt(get_args(kind)[0], item) for item in saved]
    if hasattr(kind, "_fields"):
        return kind(*map(rebuilt, kind.__annotations__.values(), saved))
    return saved


def copy_out(live: Any) -> Any:
    """`live` is what kernels update in place: arrays, records, and tuples or dicts of them."""
    if isinstance(live, np.ndarray):
        return live.copy()
    if isinstance(live, np.void):
        return {name: live[name].item() for name in live.dtype.names or ()}
    return {name: copy_out(part) for name, part in _parts(live).items()}


def copy_in(saved: Any, live: Any) -> None:
    if isinstance(live, np.ndarray):
        live[...] = saved
    elif isinstance(live, np.void):
        for name in live.dtype.names or ():
            live[name] = saved[name]
    else:
        for name, part in _parts(live).items():
            copy_in(saved[name], part)


def _parts(live: Any) -> dict[str, Any]:
    return live if isinstance(live, dict) else live._asdict()
