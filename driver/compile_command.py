"""The command that compiles ahead."""

import logging
from collections.abc import Iterator
from typing import Any

import click

import islands
from islands.errors import logger

_ROWS = 200


@click.command("compile")
def compile_ahead() -> None:
    """Compile now all that the default search needs, so that no later run waits for it.

    This takes about half a minute, and is needed once for each version and kind of processor.
    """
    for what, table, settings in _rehearsals():
        logger.warning("Compiling for %s.", what)
        logging.disable(logging.WARNING)
        try:
            islands.learn(table, address="none", progress=False, generations=1, **settings)
        finally:
            logging.disable(logging.NOTSET)


def _rehearsals() -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Each kind of table has kernels of its own, and so has the divided search of a wide one."""
    import numpy as np
    import pyarrow as pa

    draws = np.random.default_rng(0).normal(size=(4, _ROWS)).cumsum(axis=0)
    numbers = {f"number {place}": column for place, column in enumerate(draws)}
    labels = {f"label {place}": np.where(c > 0, "yes", "no") for place, c in enumerate(draws)}
    gappy = {"gappy": np.where(np.arange(_ROWS) % 10, labels["label 0"], "")}
    for what, columns in ("labels", labels), ("numbers", numbers), ("both", labels | numbers):
        yield f"tables of {what}", pa.table(columns), {}
        yield f"wide tables of {what}", pa.table(columns), {"divide": True}
    yield "tables with gaps", pa.table(labels | gappy), {}
    yield "hidden causes", pa.table(labels | numbers), {"hidden_causes": True}


COMMANDS = (compile_ahead,)
