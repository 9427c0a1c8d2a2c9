"""Copy the arrays that kernels update out to plain data, and back in."""

from typing import Any

import numpy as np


def copy_out(live: Any) -> Any:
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
