"""How soon a run returns after its time limit, and after Ctrl-C, beside a busy process.

./run python -m scripts.stopping
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import islands
from scripts.measuring import COMMAND, print_table
from scripts.synthetic import linear_sample

_AIMS = (), ("--bootstrap=100",), ("--aim=prediction",), ("--ensemble=5",)
_MOMENTS = 4, 10, 20, 40  # seconds after the command starts


def mixed_table() -> pd.DataFrame:
    """20,000 rows of 14 measurements and 6 labels, with a fifth of the cells missing."""
    frame = linear_sample(20, 4, rows=20_000).frame
    for name in frame.columns[::3][:6]:
        frame[name] = pd.qcut(frame[name], 3, labels=["low", "middle", "high"])
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)


def _run(data: Path, *flags: str, stop_after: float | None = None) -> str:
    """The seconds from its start or from Ctrl-C to the end of the whole command, and its arcs."""
    out = tempfile.mkdtemp(dir=data.parent)
    command = [COMMAND, "learn", data, "--numbers=continuous", "--address=none", f"--out={out}"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "8"}
    began = time.perf_counter()
    with subprocess.Popen(
        [*command, "-q", *flags], stdout=subprocess.DEVNULL, env=environment
    ) as run:
        if stop_after:
            time.sleep(stop_after)
            began = time.perf_counter()
            run.send_signal(signal.SIGINT)
    return f"{time.perf_counter() - began:.1f} s, {len(islands.Result.load(out).arcs)} arcs"


def measure(data: Path) -> Iterator[tuple[str, ...]]:
    for flags in _AIMS:
        stopped = (_run(data, *flags, "--time-limit=3600", stop_after=each) for each in _MOMENTS)
        yield " ".join(flags) or "None", _run(data, *flags, "--time-limit=5"), *stopped


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    with tempfile.TemporaryDirectory() as folder:
        mixed_table().to_csv(data := Path(folder, "mixed.csv"), index=False)
        _run(data, "--time-limit=1")  # compiles
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                header = ["Flags", "A limit of 5 s", *(f"Ctrl-C at {each} s" for each in _MOMENTS)]
                print_table(header, measure(data))
            finally:
                busy.kill()


if __name__ == "__main__":
    main()
