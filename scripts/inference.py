"""How long all marginals take: beside pyAgrum's lazy propagation, and along a chain."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyagrum

import islands
from scripts.measuring import print_table
from scripts.synthetic import published_network

_CASES, _OBSERVED = 5, 0.1  # sets of evidence for each network, and their share of the variables


def for_pyagrum(network: islands.Network) -> Any:
    """Built in memory, since pyAgrum reads files in single precision."""
    theirs = pyagrum.BayesNet()
    for name, states in network.states.items():
        theirs.add(pyagrum.LabelizedVariable(name, name, list(map(str, states))))
    for name in network.variables:
        for parent in reversed(network.parents(name)):  # its first axis changes fastest
            theirs.addArc(parent, name)
        theirs.cpt(name).fillWith(network.probabilities(name).ravel().tolist())
    return theirs


def _beside_pyagrum() -> Iterator[list[str]]:
    for name in ("andes", "pigs", "munin2"):
        network, rng = published_network(name), np.random.default_rng(0)
        theirs, times, gap = for_pyagrum(network), [], 0.0
        for _, row in network.sample(_CASES).iterrows():
            evidence = row.sample(frac=_OBSERVED, random_state=rng).astype(str).to_dict()
            ours, our_time = _timed(partial(network.marginals, evidence=evidence))
            lazy, their_time = _timed(partial(_lazy_propagation, theirs, evidence))
            gap = max(gap, *(abs(lazy[v] - [*ours[v].values()]).max() for v in ours))
            times.append((our_time, their_time))
        medians = (f"{statistics.median(each):.3f} s" for each in zip(*times, strict=True))
        yield [name, *medians, f"{max(a / b for a, b in times):.2f}", f"{gap:.0e}"]


def _lazy_propagation(theirs: Any, evidence: dict[Any, Any]) -> dict[str, Any]:
    engine = pyagrum.LazyPropagation(theirs)
    engine.setEvidence(evidence)
    engine.makeInference()
    return {name: engine.posterior(name).toarray() for name in theirs.names()}


def _chains() -> Iterator[list[str]]:
    for length in (100, 1000, 10_000):
        chain = islands.Network.from_tables(
            dict.fromkeys(range(length), (0, 1)),
            {link: [link - 1] for link in range(1, length)},
            {0: [0.5, 0.5]} | dict.fromkeys(range(1, length), ((0.9, 0.1), (0.2, 0.8))),
        )
        ask = partial(chain.marginals, evidence={length - 1: 1})
        yield [f"{length:,}", f"{statistics.median(_timed(ask)[1] for _ in range(_CASES)):.3f} s"]


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


if __name__ == "__main__":
    header = "Network", "Ours", "pyAgrum", "Worst ratio", "Greatest difference"
    print_table(header, _beside_pyagrum())
    print_table(("Variables in a chain", "Time"), _chains())
