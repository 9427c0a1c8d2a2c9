"""Tables sampled from random networks, for benchmarks that need a size or shape at will."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd


class Sample(NamedTuple):
    frame: pd.DataFrame
    arcs: list[tuple[str, str]]  # of the generating network


def random_network_sample(
    variables: int, rows: int, arities: Sequence[int] = (2, 3, 4), most_parents: int = 3
) -> Sample:
    """Each variable has up to `most_parents` parents, and probabilities from Dirichlet(1/2)."""
    rng = np.random.default_rng(0)
    names = [f"v{number}" for number in rng.permutation(variables)]  # names must not hint at order
    states = rng.choice(arities, variables)
    codes, arcs = np.zeros((variables, rows), np.int16), []
    for child in range(variables):
        parents = rng.choice(child, min(rng.integers(most_parents + 1), child), replace=False)
        configuration = np.ravel_multi_index((codes[child], *codes[parents]), (1, *states[parents]))
        table = rng.dirichlet(np.full(states[child], 0.5), states[parents].prod())
        codes[child] = (table.cumsum(axis=1)[configuration, :-1] < rng.random((rows, 1))).sum(
            axis=1
        )
        arcs += [(names[parent], names[child]) for parent in parents]
    return Sample(pd.DataFrame(codes.T, columns=names), arcs)


def parity_sample(variables: int, rows: int, families: int, parents: int) -> Sample:
    """Fair coins, of which `families` are the parity of `parents` others, wrong one time in ten."""
    rng = np.random.default_rng(0)
    names = [f"v{number}" for number in rng.permutation(variables)]
    codes, arcs = rng.integers(2, size=(variables, rows)), []
    for child in range(variables - families, variables):
        chosen = rng.choice(variables - families, parents, replace=False)
        codes[child] = (codes[chosen].sum(axis=0) + (rng.random(rows) < 0.1)) % 2
        arcs += [(names[parent], names[child]) for parent in chosen]
    return Sample(pd.DataFrame(codes.T, columns=names), arcs)
