"""Answers from the whole joint table of a small discrete network."""

import itertools
import math

import pandas as pd


def joint(network):
    """Every assignment, with its probability in the column `p`."""
    states = network.states
    rows = pd.DataFrame(itertools.product(*states.values()), columns=list(states))
    codes = {name: pd.Index(states[name]).get_indexer(rows[name]) for name in states}
    factors = (
        network.probabilities(name)[tuple(codes[v] for v in [*network.parents(name), name])]
        for name in states
    )
    return rows.assign(p=math.prod(factors))


def matching(rows, evidence):
    """Each value of the evidence is a state, or a list of states."""
    for name, value in evidence.items():
        rows = rows[rows[name].isin(value if isinstance(value, list) else [value])]
    return rows


def posterior(rows, target, evidence):
    sums = matching(rows, evidence).groupby(target).p.sum()
    return (sums / sums.sum()).to_dict()
